"""Adding, checking, mending and removing accounts. Nothing is kept until a login has worked."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import get_args

from pulse_tui.accounts import discovery
from pulse_tui.accounts.account import LiveAccount, oauth_client
from pulse_tui.accounts.draft import Draft
from pulse_tui.accounts.mail_logins import NoTlsGreeting
from pulse_tui.accounts.requests import OtherSite
from pulse_tui.accounts.sites import is_in_the_clear, site_of
from pulse_tui.accounts.trial import PARTS, AccountOnTrial, Finding
from pulse_tui.config import config_file
from pulse_tui.config.account_presets import preset_for
from pulse_tui.config.accounts import AccountSettings, Use, mail_address, preset_name, server_address
from pulse_tui.config.home import require_person
from pulse_tui.config.secrets import STORED
from pulse_tui.core.errors import BadInput, NotFound, PulseError, did_you_mean
from pulse_tui.core.messages import JsonObject
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.oauth.client import Tokens
from pulse_tui.oauth.redirect import SignInGuide
from pulse_tui.oauth.sign_in import sign_in_by_browser, sign_in_by_device
from pulse_tui.packs.account_syncs import start_syncs, syncs_of
from pulse_tui.safety.addresses import host_of
from pulse_tui.sdk.accounts import LoginRefused, Service
from pulse_tui.sdk.context import Check
from pulse_tui.store.state import State

Consent = Callable[[str], Awaitable[bool]]
"""Puts a question to the person."""


@dataclass(frozen=True)
class Listed:
    name: str
    address: str
    has: str
    state: str


@dataclass(frozen=True)
class Connected:
    name: str
    findings: list[Finding]
    left_out: tuple[Use, ...] = ()

    def __str__(self) -> str:
        lines = [f"The account '{self.name}' is connected.", *map(str, self.findings)]
        if self.left_out:
            lines.append(f"It is not used for {' or '.join(self.left_out)}. Once that is mended, add it again.")
        return "\n".join(lines)


class AccountSetup:
    def __init__(self, pulse: Pulse) -> None:
        self._pulse = pulse

    async def listed(self) -> list[Listed]:
        """No server is asked."""
        rows = []
        for name, settings in self._pulse.config().accounts.items():
            uses = dict.fromkeys(PARTS[protocol][1] for protocol in PARTS if protocol in settings.protocols)
            state = "needs you" if await self._problem(self._account(name, settings)) else "ok"
            rows.append(Listed(name, settings.address or settings.user, ", ".join(uses), state))
        return rows

    def draft_of(self, name: str) -> Draft:
        """An account as it stands, by its name or its address."""
        name = self._named(name)
        written = self._pulse.config.document.data["accounts"][name]
        written = {key: value for key, value in written.items() if value is not None}
        if "preset" in written:
            written["preset"] = preset_name(written["preset"])
        if "dav" in written:
            written["dav"] = server_address(written["dav"])
        return Draft(written, name=name)

    async def find(self, address: str, **typed: str) -> Draft:
        """For a mail address or a DAV server's. `typed` are settings that the person gave, which spare the search."""
        typed = {key: text.strip() for key, text in typed.items() if text.strip()}
        if "preset" in typed:
            typed["preset"] = preset_name(typed["preset"])
        if "@" not in address or "://" in address:
            return await self._on_server(address, typed)
        address = mail_address(address.strip().removeprefix("mailto:"))
        for name, settings in self._pulse.config().accounts.items():
            if settings.address.lower() == address.lower():
                return self.draft_of(name).changed(use="").changed(**typed)
        draft = Draft({"address": address, **typed})
        if draft.names_servers or "preset" in typed or preset_for(address):
            return draft
        found = await discovery.servers_of(address, self._pulse.http.trusting(typed.get("ca_file", "")))
        return Draft({"address": address, **found, **typed}, was_discovered=bool(found))

    async def _on_server(self, address: str, typed: JsonObject) -> Draft:
        if not re.search(r"[.:]|^localhost$", address):
            hint = "Give a mail address, or a server's like https://cloud.example.org."
            raise BadInput(f"'{address}' is not an address.", hint)
        url = server_address(address)
        if "preset" not in typed and await discovery.is_nextcloud(url, self._pulse.http):
            typed = {"preset": "nextcloud", **typed}
        return Draft({"dav": url, **typed})

    async def use_password(self, draft: Draft, password: str, consent: Consent) -> Connected:
        require_person("add an account")
        if not password:
            raise BadInput(
                "No password was given.", "Type the account's password, or an app password from its provider."
            )
        name = self._name_for(draft)
        login = {"password": f"{STORED}{name}-password"}
        untried: dict[Service, str] = {"mail": password, "dav": password}
        draft, connected = await self._try(name, draft, login, untried, consent)
        self._pulse.secrets.store(f"{name}-password", password)
        await self._keep(name, draft, login, {})
        return connected

    async def sign_in(
        self,
        draft: Draft,
        guide: SignInGuide,
        consent: Consent,
        *,
        client_id: str = "",
        client_secret: str = "",
        by_code: bool = False,
    ) -> Connected:
        """With the client that the account has, unless another is given."""
        require_person("add an account")
        name = self._name_for(draft)
        oauth = dict(draft.written.get("oauth", {}))
        if client_id and client_id != oauth.get("client_id"):
            oauth = {**oauth, "client_id": client_id}
            oauth.pop("client_secret", None)
        secret = client_secret or self._pulse.secrets.resolve(oauth.get("client_secret", ""), "The client's secret")
        if client_secret:
            oauth["client_secret"] = f"{STORED}{name}-client-secret"
        granted = await self._granted(draft.settings({"oauth": oauth}), secret, guide, by_code)
        untried = {service: tokens.access for service, tokens in granted.items()}
        untried["dav"] = untried.get("mail", "")
        draft, connected = await self._try(name, draft, {"oauth": oauth}, untried, consent)
        if client_secret:
            self._pulse.secrets.store(f"{name}-client-secret", client_secret)
        await self._keep(name, draft, {"oauth": oauth}, granted)
        return connected

    async def _granted(
        self, settings: AccountSettings, secret: str, guide: SignInGuide, by_code: bool
    ) -> dict[Service, Tokens]:
        """Mail and DAV share a sign-in. Graph has a second."""
        purposes: dict[Service, str] = {}
        if settings.protocols - {"graph"}:
            purposes["mail"] = "your mail (1 of 2)" if settings.graph_url else settings.address or settings.user
        if settings.graph_url:
            purposes["graph"] = "your calendar (2 of 2)" if purposes else "your calendar"
        granted = {}
        for service, purpose in purposes.items():
            client = oauth_client(settings, service, secret)
            if by_code or not client.authorize_url:
                granted[service] = await sign_in_by_device(client, purpose, guide, self._pulse.clock)
            else:
                granted[service] = await sign_in_by_browser(client, purpose, guide)
        return granted

    async def _try(
        self, name: str, draft: Draft, login: JsonObject, untried: Mapping[Service, str], consent: Consent
    ) -> tuple[Draft, Connected]:
        """The draft comes back with the sites that were allowed, and without the uses that do not work."""
        declined: set[str] = set()
        while True:
            account = self._account(name, draft.settings(login))
            account.untried = untried
            findings = await account.findings()
            upgrading = draft.with_starttls(each.protocol for each in findings if isinstance(each.error, NoTlsGreeting))
            if upgrading != draft:
                draft = upgrading
                continue
            strangers = [each.error for each in findings if isinstance(each.error, OtherSite)]
            hosts = {each.host for each in strangers if not is_in_the_clear(each.url)}
            if not (host := min(hosts - declined - set(account.settings.sites), default="")):
                break
            if await consent(f"The server sends Pulse on to {host}, another site. Log in there too?"):
                draft = Draft({**draft.without_login(), "sites": [*account.settings.sites, host]}, name=draft.name)
            else:
                declined.add(host)
        _raise_if_unusable(draft, findings, signs_in="oauth" in login)
        working = {PARTS[each.protocol][1] for each in findings if not each.error and each.protocol != "smtp"}
        failing = {PARTS[each.protocol][1] for each in findings if each.error and each.protocol != "smtp"}
        # An outage must not take a use away from an account that has it.
        failing -= working | self._uses_of(name)
        if failing:
            kept = [use for use in account.settings.use if use not in failing]
            draft = Draft({**draft.without_login(), "use": kept})
        return draft, Connected(name, findings, tuple(use for use in get_args(Use) if use in failing))

    async def _keep(self, name: str, draft: Draft, login: JsonObject, granted: Mapping[Service, Tokens]) -> None:
        """Of an account that is there, only what differs is written, so that its comments and variables stay."""
        pulse = self._pulse
        written = {**draft.without_login(), **login}
        account = self._account(name, draft.settings(login))
        for service in ("mail", "graph"):
            grant = account.grant(service)
            await (grant.keep(granted[service]) if service in granted else grant.forget())
        changes: dict[tuple[str, ...], object] = {("accounts", name): written}
        if name in pulse.config().accounts:
            before = self.draft_of(name).written
            differing = [key for key in {**before, **written} if before.get(key) != written.get(key)]
            changes = {("accounts", name, key): written.get(key) for key in differing}
        if changes:
            config_file.change(pulse.config.path, changes)
        await account.refusals.end_all()
        await self._start_syncs(name)

    async def _start_syncs(self, name: str) -> None:
        pulse = self._pulse
        await pulse.declare_patrols()
        await start_syncs(pulse.config().accounts, pulse.packs.usable(), pulse.patrols, State(pulse.db), again=[name])

    def syncs(self, name: str) -> list[str]:
        """The patrols that keep it in step."""
        return syncs_of(self._pulse.config().accounts[name], self._pulse.packs.usable())

    async def try_again(self, name: str) -> list[Finding]:
        """With the login that is kept. What now works is no longer held back by an earlier refusal."""
        name = self._named(name)
        account = self._account(name, self._pulse.config().accounts[name])
        findings = await account.findings()
        for each in findings:
            if isinstance(each.error, LoginRefused):
                each.error.hint = account.remedy
            elif not each.error:
                await account.refusals.end(PARTS[each.protocol][2])
        return findings

    async def checks(self, *, online: bool) -> list[Check]:
        checks = []
        for name, settings in self._pulse.config().accounts.items():
            if not online:
                account = self._account(name, settings)
                problem = await self._problem(account)
                failed = Check(f"account {name}", "failed", problem, account.remedy)
                checks.append(failed if problem else Check(failed.name, "ok", "no login was refused"))
                continue
            for each in await self.try_again(name):
                title = f"account {name}, {each.part.lower()}"
                if each.error:
                    remedy = each.error.hint or f"Check accounts.{name} in the configuration, and your connection."
                    checks.append(Check(title, "failed", each.error.message, remedy))
                else:
                    checks.append(Check(title, "ok", each.found))
        return checks

    async def remove(self, name: str) -> str:
        """With the keys that were stored for it. What it has brought into Pulse is for its packs to keep or drop."""
        pulse = self._pulse
        name = self._named(name)
        account = self._account(name, pulse.config().accounts[name])
        config_file.change(pulse.config.path, {("accounts", name): None})
        for service in ("mail", "graph"):
            await account.grant(service).forget()
        for secret in (f"{name}-password", f"{name}-client-secret"):
            if STORED + secret not in pulse.config.path.read_text("utf-8", "replace"):
                pulse.secrets.remove(secret)
        await account.refusals.end_all()
        return f"Removed the account '{name}' and its login. Nothing on its servers was changed."

    def _account(self, name: str, settings: AccountSettings) -> AccountOnTrial:
        pulse = self._pulse
        return AccountOnTrial(name, settings, pulse.home, pulse.secrets, pulse.db, pulse.http)

    async def _problem(self, account: LiveAccount) -> str:
        if refusals := await account.refusals.all():
            return next(iter(refusals.values())).reason
        is_signed_in = account.grant("mail").exists or account.grant("graph").exists
        return "It is not signed in." if account.settings.oauth and not is_signed_in else ""

    def _uses_of(self, name: str) -> set[Use]:
        settings = self._pulse.config().accounts.get(name)
        return {PARTS[protocol][1] for protocol in settings.protocols} if settings else set()

    def _named(self, words: str) -> str:
        accounts = self._pulse.config().accounts
        if words in accounts:
            return words
        for name, settings in accounts.items():
            if words and words.lower() in (name.lower(), settings.address.lower()):
                return name
        hint = did_you_mean(words, accounts) or "Add one with: pulse accounts add ADDRESS"
        raise NotFound(f"There is no account '{words}'.", hint)

    def _name_for(self, draft: Draft) -> str:
        """After its site, such as 'icloud'. One that is added again keeps its name."""
        if draft.name:
            return draft.name
        accounts = self._pulse.config().accounts
        address = draft.written.get("address", "")
        if not address:
            for name in accounts:
                there = self.draft_of(name)
                if all(there.shown(key) == draft.shown(key) for key in ("dav", "user", "address")):
                    return name
        site = site_of(address.rpartition("@")[2] or host_of(draft.written["dav"]))
        stem = re.sub(r"\W+", "-", site.partition(".")[0]) if site[0].isalpha() else "server"
        numbered = (f"{stem}-{number}" for number in range(2, len(accounts) + 3))
        return next(name for name in (stem, *numbered) if name not in accounts)


def _raise_if_unusable(draft: Draft, findings: list[Finding], *, signs_in: bool) -> None:
    """A server that the person named has to work, so that they can correct it. Of a provider's, one is enough."""
    failed = {each.protocol: each.error for each in findings if each.error}
    works = {each.protocol for each in findings if not each.error}
    named = {"imap", "smtp"} & draft.written.keys()
    if "dav" in draft.written and works.isdisjoint(("caldav", "carddav")):
        named |= {"caldav", "carddav"}
    fatal = [error for protocol, error in failed.items() if protocol in named or works <= {"smtp"}]
    if not fatal:
        return
    error = fatal[0]
    if not isinstance(error, LoginRefused):
        raise PulseError(error.message, error.hint)
    if signs_in:
        raise BadInput(error.message, "Sign in as that user, allow all that is asked, and have IMAP switched on.")
    advice = draft.provider.password_advice if draft.provider else ""
    raise BadInput(error.message, advice or "Check the user name and the password.")
