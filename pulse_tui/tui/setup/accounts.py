"""Adding an account, and mending or removing one that is there."""

from __future__ import annotations

import os
from functools import partial

from pulse_tui.accounts.draft import Draft
from pulse_tui.app.account_setup import AccountSetup
from pulse_tui.config.account_presets import ACCOUNT_PRESETS
from pulse_tui.oauth.redirect import has_browser
from pulse_tui.sdk.setup import FormField
from pulse_tui.tui.dialogs import Confirm, Menu
from pulse_tui.tui.forms import Form, Working
from pulse_tui.tui.setup.sign_in import DashboardGuide
from pulse_tui.tui.shell import Shell
from pulse_tui.tui.text import DIM, WAITING, literal

TITLE = "Add an account"
ABOUT = "mail, calendars, contacts"
ALSO = " ".join(["mailbox mail email gmail login caldav carddav", *(each.title for each in ACCOUNT_PRESETS.values())])
_NEW = " new"
_BY_HAND = "by hand"
_KEPT_SAFE = "It is kept in your keyring or a private file, once it works."
_LOGGING_IN = "Logging in…"
_IN_BROWSER = "in a browser"
_BY_CODE = "with a code"
_CERTIFICATE = FormField("Certificate file", example="only for a private authority", optional=True)


async def manage_accounts(app: Shell) -> str | None:
    """Returns what was done, unless the person backed out."""
    setup = AccountSetup(app.pulse)
    if not (accounts := await setup.listed()):
        return await _add(app, setup)
    rows = {_NEW: (TITLE, literal(ABOUT, DIM))}
    for each in accounts:
        rows[each.name] = (each.address, literal(each.has, DIM) if each.state == "ok" else literal(each.state, WAITING))
    at = next((each.name for each in accounts if each.state != "ok"), _NEW)
    while chosen := await app.ask(Menu("Accounts", "", rows, leave="back", at=at)):
        if said := await (_add(app, setup) if chosen == _NEW else _tend(app, setup, chosen)):
            return said
    return None


async def _tend(app: Shell, setup: AccountSetup, name: str) -> str | None:
    async def check() -> str:
        return "\n".join(map(str, await setup.try_again(name)))

    draft = setup.draft_of(name)
    rows = {
        "login": ("Log in again", literal("a new sign-in" if "oauth" in draft.written else "a new password", DIM)),
        "check": ("Check it", literal("list what is there", DIM)),
        "remove": ("Remove it", literal("from Pulse only", DIM)),
    }
    match await app.ask(Menu(draft.title, "", rows, leave="back")):
        case "login":
            return await app.ask(_sign_in_form(app, draft) if "oauth" in draft.written else _password_form(app, draft))
        case "check":
            return await app.ask(Working(draft.title, check, _LOGGING_IN))
        case "remove" if await app.ask(
            Confirm("Remove the account", f"Pulse forgets {draft.title}'s login.", "remove")
        ):
            return await setup.remove(name)
    return None


async def _add(app: Shell, setup: AccountSetup) -> str | None:
    intro = (
        "Give your mail address, and Pulse finds your mail, calendars, tasks and contacts. "
        "For Nextcloud or another CalDAV server, give its web address."
    )
    typed = ""
    while draft := await app.ask(
        Form(TITLE, intro, [FormField("Address", typed, "you@example.org")], setup.find, "Looking for its servers…")
    ):
        typed = draft.shown("address") or draft.shown("dav")
        if draft.other_sites and not await _consent(app, draft.question):
            draft = draft.undiscovered()
        if said := await _log_in(app, draft):
            return said
    return None


async def _log_in(app: Shell, draft: Draft) -> str | None:
    if not draft.has_servers:
        rows = {name: (preset.title,) for name, preset in ACCOUNT_PRESETS.items()} | {_BY_HAND: ("Another server",)}
        menu = Menu(draft.title, "Pulse did not find its servers. Who hosts it?", rows, leave="back", at=_BY_HAND)
        if (host := await app.ask(menu)) is None:
            return None
        draft = draft if host == _BY_HAND else draft.changed(preset=host)
    provider = draft.provider
    signs_in = not draft.takes_password or "oauth" in draft.written
    if provider and provider.oauth and not signs_in:
        ways = {
            "password": ("An app password", literal("quick; mail only", DIM)),
            "oauth": (f"Sign in to {provider.title}", literal("calendars too; takes ten minutes", DIM)),
        }
        if (way := await app.ask(Menu(draft.title, "How should Pulse log in?", ways, leave="back"))) is None:
            return None
        signs_in = way == "oauth"
    return await app.ask(_sign_in_form(app, draft) if signs_in else _password_form(app, draft))


async def _consent(app: Shell, question: str) -> bool:
    return bool(await app.ask(Confirm("Another site", question, "log in there")))


def _password_form(app: Shell, draft: Draft) -> Form[str]:
    """A provider's servers are known. Any others are shown, and can be corrected."""
    provider = draft.provider
    has_address = bool(draft.shown("address"))
    fields = {"password": FormField("Password", example="an app password", secret=True)}
    if not provider or provider.dav_path:
        example = "if it is not the address" if has_address else ""
        user = FormField("User name", draft.shown("user"), example, optional=has_address)
        fields = fields | {"user": user} if has_address else {"user": user} | fields
        if has_address and not provider:
            fields["imap"] = FormField("IMAP server", draft.shown("imap"), "mail.example.org:993", True)
            fields["smtp"] = FormField("SMTP server", draft.shown("smtp"), "mail.example.org:587", True)
        fields["dav"] = FormField("Calendar server", draft.shown("dav"), "https://dav.example.org", not provider)
    if not provider or provider.dav_path or provider.starttls:
        example = "cert.pem, from Bridge's settings" if provider and provider.starttls else _CERTIFICATE.example
        fields["ca_file"] = FormField(_CERTIFICATE.label, draft.shown("ca_file"), example, True)

    async def submit(*texts: str) -> str:
        typed = dict(zip(fields, texts, strict=True))
        password = typed.pop("password")
        if typed.get("ca_file"):
            typed["ca_file"] = os.path.abspath(os.path.expanduser(typed["ca_file"].strip("'\"")))
        setup = AccountSetup(app.pulse)
        return str(await setup.use_password(draft.changed(**typed), password, partial(_consent, app)))

    found = "Pulse found these servers. " if draft.was_discovered else ""
    advice = provider.password_advice if provider else f"{found}Give the password."
    return Form(draft.title, f"{advice} {_KEPT_SAFE}", list(fields.values()), submit, _LOGGING_IN)


def _sign_in_form(app: Shell, draft: Draft) -> Form[str]:
    usual = draft.provider.oauth if draft.provider else None
    own = draft.written.get("oauth", {})
    fields = {"client_id": FormField("Client id", own.get("client_id", ""))}
    if usual and usual.has_client_secret:
        is_kept = "client_secret" in own
        fields["client_secret"] = FormField("Client secret", "", "as before" if is_kept else "", is_kept, secret=True)
    if own.get("device_url") or (usual and usual.device_url):
        way = _IN_BROWSER if has_browser() else _BY_CODE
        fields["way"] = FormField("Sign in", way, choices=(_IN_BROWSER, _BY_CODE))

    async def submit(*texts: str) -> str:
        typed = dict(zip(fields, texts, strict=True))
        connected = await AccountSetup(app.pulse).sign_in(
            draft,
            DashboardGuide(app),
            partial(_consent, app),
            client_id=typed["client_id"],
            client_secret=typed.get("client_secret", ""),
            by_code=typed.get("way") == _BY_CODE,
        )
        return str(connected)

    intro = "Enter starts the sign-in."
    if usual and not own:
        steps = [f"{number}. {step}" for number, step in enumerate(usual.steps, 1)]
        intro = "\n".join(["Pulse signs in as a client of your own. To make one:", *steps])
    return Form(draft.title, intro, list(fields.values()), submit, "Signing in…")
