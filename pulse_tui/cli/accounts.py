"""pulse accounts"""

from __future__ import annotations

import os
import re
from dataclasses import replace
from functools import partial
from typing import Annotated

import typer

from pulse_tui.accounts.draft import Draft
from pulse_tui.accounts.trial import Finding
from pulse_tui.app.account_setup import AccountSetup, Connected
from pulse_tui.cli.commands import Json, Limit, Yes, group, with_pulse
from pulse_tui.cli.output import agrees, confirm, note, print_either, print_rows, say
from pulse_tui.cli.sign_in import ShellGuide, ask_line, ask_secret
from pulse_tui.config.account_presets import ACCOUNT_PRESETS
from pulse_tui.core.errors import BadInput
from pulse_tui.kernel.pulse import Pulse

ByCode = Annotated[bool, typer.Option("--code", help="Sign in with a code on another device.")]
ClientId = Annotated[str, typer.Option(help="Of your own OAuth client.")]
Trust = Annotated[bool, typer.Option("--yes", "-y", help="Log in at other sites that the address or server points to.")]

app = group("Connect your mail, calendars, tasks and contacts.")


@app.command("list")
@with_pulse
async def list_accounts(pulse: Pulse, limit: Limit = 0, as_json: Json = False) -> None:
    """List the accounts, without asking any server."""
    rows = (await AccountSetup(pulse).listed())[: limit or None]
    empty = "There are none. Add one with: pulse accounts add ADDRESS"
    print_rows(rows, ("name", "address", "has", "state"), pulse.config().zone, as_json=as_json, empty=empty)


@app.command()
@with_pulse
async def add(
    pulse: Pulse,
    address: Annotated[str, typer.Argument(help="Your mail address, or a CalDAV or Nextcloud server's address.")],
    name: Annotated[str, typer.Option(help="What to call the account.")] = "",
    preset: Annotated[str, typer.Option(help=", ".join(ACCOUNT_PRESETS))] = "",
    user: Annotated[str, typer.Option(help="The login, if it is not the address.")] = "",
    imap: Annotated[str, typer.Option(metavar="HOST[:PORT]")] = "",
    smtp: Annotated[str, typer.Option(metavar="HOST[:PORT]")] = "",
    dav: Annotated[str, typer.Option(metavar="URL", help="The CalDAV and CardDAV server.")] = "",
    use: Annotated[str, typer.Option(help="Any of mail, calendar and contacts. Default: all.")] = "",
    ca_file: Annotated[str, typer.Option(metavar="FILE", help="The certificate of a private authority.")] = "",
    oauth: Annotated[bool, typer.Option("--oauth", help="Sign in to Google, and use no app password.")] = False,
    client_id: ClientId = "",
    by_code: ByCode = False,
    yes: Trust = False,
    as_json: Json = False,
) -> None:
    """Find an address's servers, log in and list what is there. The password is typed or piped."""
    setup = AccountSetup(pulse)
    ca_file = ca_file and os.path.abspath(os.path.expanduser(ca_file))
    draft = await setup.find(address, preset=preset, user=user, imap=imap, smtp=smtp, dav=dav, use=use, ca_file=ca_file)
    if name and name != draft.name:
        _check_new_name(name, draft, pulse)
        draft = replace(draft, name=name)
    if draft.other_sites:
        confirm(draft.question, given=yes)
    if not draft.has_servers:
        raise BadInput(f"No server was found for {draft.title}.", "Give --imap and --smtp, --dav, or a --preset.")
    if not (draft.shown("address") or draft.shown("user")):
        draft = draft.changed(user=ask_line("User name"))
        if not draft.shown("user"):
            raise BadInput("The server needs a user name.", "Give --user.")
    signs_in = oauth or by_code or bool(client_id) or "oauth" in draft.written or not draft.takes_password
    await _connect(pulse, draft, signs_in, client_id, by_code=by_code, yes=yes, as_json=as_json)


@app.command()
@with_pulse
async def login(
    pulse: Pulse,
    name: str,
    client_id: ClientId = "",
    by_code: ByCode = False,
    yes: Trust = False,
    as_json: Json = False,
) -> None:
    """Give an account's password again, or sign in again."""
    draft = AccountSetup(pulse).draft_of(name)
    signs_in = bool(client_id) or "oauth" in draft.written
    await _connect(pulse, draft, signs_in, client_id, by_code=by_code, yes=yes, as_json=as_json)


@app.command()
@with_pulse
async def check(pulse: Pulse, name: Annotated[str, typer.Argument()] = "", as_json: Json = False) -> int:
    """Log in to one account or to all, and list what is there."""
    setup = AccountSetup(pulse)
    names = [name] if name else list(pulse.config().accounts)
    found = {each: await setup.try_again(each) for each in names}
    rows = [{"account": account, **_as_json(each)} for account, findings in found.items() for each in findings]
    text = "\n".join(f"{account}  {each}" for account, findings in found.items() for each in findings)
    print_either(rows, text or "There are no accounts.", pulse.config().zone, as_json=as_json)
    return 0 if all(row["ok"] for row in rows) else 1


@app.command()
@with_pulse
async def remove(pulse: Pulse, name: str, yes: Yes = False) -> None:
    """Remove an account with its password or tokens."""
    setup = AccountSetup(pulse)
    confirm(f"Remove the account '{setup.draft_of(name).name}'?", given=yes)
    say(await setup.remove(name))


def _as_json(finding: Finding) -> dict[str, object]:
    return {"part": finding.part, "ok": not finding.error, "detail": str(finding.error or finding.found)}


def _check_new_name(name: str, draft: Draft, pulse: Pulse) -> None:
    if not re.fullmatch(r"[\w-]{1,40}", name):
        raise BadInput(f"'{name}' cannot be an account's name.", "Use letters, digits and dashes.")
    if draft.name or name in pulse.config().accounts:
        taken = draft.name or name
        raise BadInput(f"There is already an account '{taken}'.", f"Remove it first: pulse accounts remove {taken}")


async def _consent(given: bool, question: str) -> bool:
    return given or agrees(question)


async def _connect(
    pulse: Pulse, draft: Draft, signs_in: bool, client_id: str, *, by_code: bool, yes: bool, as_json: bool
) -> None:
    setup = AccountSetup(pulse)
    consent = partial(_consent, yes)
    if signs_in:
        client_id, secret = _client_for(draft, client_id)
        connected = await setup.sign_in(
            draft, ShellGuide(), consent, client_id=client_id, client_secret=secret, by_code=by_code
        )
    else:
        draft.settings({"password": "asked next"})
        if provider := draft.provider:
            note(provider.password_advice)
            if provider.dav_needs_oauth:
                note("A password opens only your mail. For calendars and contacts too, add --oauth.")
        connected = await setup.use_password(draft, ask_secret(f"Password for {draft.title}"), consent)
    parts = list(map(_as_json, connected.findings))
    print_either({"name": connected.name, "parts": parts}, str(connected), pulse.config().zone, as_json=as_json)
    await _first_sync(pulse, connected)


def _client_for(draft: Draft, client_id: str) -> tuple[str, str]:
    """Its id and secret. Both are empty where the account keeps the client that it has."""
    usual = draft.provider.oauth if draft.provider else None
    if "oauth" in draft.written and not client_id:
        return "", ""
    if usual is None and "oauth" not in draft.written:
        hint = "Write its oauth addresses with `pulse config edit`, and then run: pulse accounts login NAME"
        raise BadInput(f"Pulse knows no sign-in for {draft.title}.", hint)
    if usual and not client_id:
        note("Pulse signs in as a client of your own. To make one:")
        note("\n".join(f"{number}. {step}" for number, step in enumerate(usual.steps, 1)))
        client_id = ask_line("Client id")
        if not client_id:
            raise BadInput("No client id was given.", "Give --client-id.")
    return client_id, ask_secret("Client secret") if usual and usual.has_client_secret else ""


async def _first_sync(pulse: Pulse, connected: Connected) -> None:
    if pulse.presence.resident_runs():
        note("The running Pulse is syncing it now.")
        return
    for patrol in AccountSetup(pulse).syncs(connected.name):
        note(f"Running {patrol}…")
        run = await pulse.scheduler.run_now(patrol)
        note(f"  {run.output or 'Nothing new.'}")
    note("It stays in step while `pulse` or `pulse daemon` runs.")
