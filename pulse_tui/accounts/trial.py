"""Logging in to each of an account's servers while the person watches, and listing what is there."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from pulse_tui.accounts.account import LiveAccount
from pulse_tui.accounts.mail_logins import imap_folders, try_smtp
from pulse_tui.accounts.requests import OtherSite
from pulse_tui.config.accounts import MailServer, Use
from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import count, one_line
from pulse_tui.net import webdav
from pulse_tui.net.http import HttpError
from pulse_tui.oauth.grants import SignedOut
from pulse_tui.sdk.accounts import Credentials, LoginRefused, Service

T = TypeVar("T")
_MOST_NAMED = 6
PARTS: dict[str, tuple[str, Use, Service]] = {
    "imap": ("Mail", "mail", "mail"),
    "smtp": ("Sending", "mail", "mail"),
    "caldav": ("Calendars", "calendar", "dav"),
    "carddav": ("Contacts", "contacts", "dav"),
    "graph": ("Calendars", "calendar", "graph"),
}
"""For each protocol: what people call it, the use that it serves, and the login that it takes."""


@dataclass(frozen=True)
class Finding:
    protocol: str
    found: str = ""
    error: PulseError | None = None

    @property
    def part(self) -> str:
        return PARTS[self.protocol][0]

    def __str__(self) -> str:
        return f"✗ {self.part}: {self.error}" if self.error else f"✓ {self.part}: {self.found}"


class AccountOnTrial(LiveAccount):
    """The person sees each refusal, so none is stored or notified, and none that is stored stands in the way."""

    untried: Mapping[Service, str] = {}
    """Passwords and tokens that are not kept until they have worked."""

    async def credentials(self, service: Service, *, instead_of: Credentials | None = None) -> Credentials:
        if service in self.untried:
            return Credentials(self.user, self.untried[service], is_token=self.settings.oauth is not None)
        try:
            return await self._stored_credentials(service, instead_of)
        except SignedOut as error:
            raise LoginRefused(error.message) from error

    async def refused(self, service: Service, reason: str) -> LoginRefused:
        return LoginRefused(reason)

    async def accepted(self, service: Service) -> None:
        pass

    async def findings(self) -> list[Finding]:
        """One for each protocol that it speaks."""
        groups: list[dict[str, Callable[[], Awaitable[str]]]] = [
            {"imap": self._folders, "smtp": self._sending},
            {"caldav": self._calendars, "carddav": self._address_books},
            {"graph": self._graph_calendars},
        ]
        return [finding for found in await asyncio.gather(*map(self._in_turn, groups)) for finding in found]

    async def _in_turn(self, trials: Mapping[str, Callable[[], Awaitable[str]]]) -> list[Finding]:
        """A login that one server refuses is not tried at its sibling: providers count the failures together."""
        findings: list[Finding] = []
        for protocol, trial in trials.items():
            if protocol not in self.settings.protocols:
                continue
            if findings and isinstance(findings[0].error, LoginRefused):
                findings.append(Finding(protocol, error=findings[0].error))
                continue
            try:
                findings.append(Finding(protocol, await trial()))
            except PulseError as error:
                findings.append(Finding(protocol, error=error))
        return findings

    async def _folders(self) -> str:
        assert self.imap
        return f"{count(len(await self._at(self.imap, imap_folders)), 'folder')} at {self.imap.host}"

    async def _sending(self) -> str:
        assert self.smtp
        await self._at(self.smtp, try_smtp)
        return f"through {self.smtp.host}"

    async def _at(self, server: MailServer, log_in: Callable[..., T]) -> T:
        attempt = partial(asyncio.to_thread, log_in, server, trust=await self.trust())
        credentials = await self.credentials("mail")
        try:
            return await attempt(credentials)
        except LoginRefused:
            renewed = await self.credentials("mail", instead_of=credentials)
            if renewed == credentials:
                raise
        return await attempt(renewed)

    async def _calendars(self) -> str:
        calendars = await self._collections(self.caldav or "", "caldav", "cal:calendar-home-set", "cal:calendar")
        return _listed([each.name + " (tasks)" * _holds_only_tasks(each) for each in calendars])

    async def _address_books(self) -> str:
        books = await self._collections(self.carddav or "", "carddav", "card:addressbook-home-set", "card:addressbook")
        return _listed([book.name for book in books])

    async def _collections(self, url: str, protocol: str, home_property: str, kind: str) -> list[webdav.Resource]:
        principal = await self._principal(url, protocol)
        answer = await webdav.propfind(self.request, principal, [home_property], depth=0)
        homes = [home for resource in answer.resources for home in resource.hrefs(home_property)]
        if not homes:
            raise PulseError(
                "The server does not keep any.", "Check its address, or leave this part out of the account's `use`."
            )
        asked = ["d:resourcetype", "d:displayname", "cal:supported-calendar-component-set"]
        listings = [await webdav.propfind(self.request, home, asked, depth=1) for home in homes]
        return [each for listing in listings for each in listing.resources if each.find(f"d:resourcetype/{kind}")]

    async def _principal(self, url: str, protocol: str) -> str:
        try:
            return await webdav.find_principal(self.request, url, protocol)
        except HttpError as error:
            if error.transient or isinstance(error, OtherSite):
                raise
            hint = "This login is not allowed there." if error.status == 403 else "Check the server's CalDAV address."
            raise PulseError(error.message, hint) from error

    async def _graph_calendars(self) -> str:
        answer = (await self.request("GET", f"{self.graph}/me/calendars")).json()
        calendars = answer.get("value") if isinstance(answer, dict) else None
        if not isinstance(calendars, list):
            raise PulseError(
                f"{self.graph} did not answer as Microsoft Graph does.", "Check the account's `graph` address."
            )
        return _listed([str(each.get("name")) for each in calendars])


def _holds_only_tasks(calendar: webdav.Resource) -> bool:
    return calendar.find("cal:supported-calendar-component-set/cal:comp/@name") == ["VTODO"]


def _listed(names: list[str]) -> str:
    named = ", ".join(one_line(name, 40) for name in sorted(names)[:_MOST_NAMED])
    return f"{named} and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else named or "none yet"
