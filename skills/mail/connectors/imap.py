"""An IMAP session, which changes no message. The library blocks, so each step runs in a thread."""

from __future__ import annotations

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from typing import Any, Self, TypeVar

from pulse_tui.sdk import PulseError, one_line

from ..accounts import Server
from .credentials import PATIENCE, Login, Refused, unreachable

Value = TypeVar("Value")
_FULL = "The mailbox is full: empty its bin in your mail program, or get more room."


class Declined(PulseError):
    """The server refused one command, and the session is still good."""


@dataclass(frozen=True)
class Folder:
    validity: int
    last_uid: int | None
    """No message has a higher one. None where the server does not say."""
    stamp: str
    """It changes with anything in the folder. Empty where the server does not count changes."""


@dataclass(frozen=True)
class Envelope:
    uid: int
    size: int
    arrived: datetime | None
    flags: set[str]


class Session:
    def __init__(self, server: Server, login: Login) -> None:
        self._server = server
        self._login = login
        self._client: Any = None
        self._examined: tuple[str, int | None] = "", None

    async def __aenter__(self) -> Self:
        try:
            await self._do(self._open)
        except BaseException:
            await asyncio.to_thread(self._close, False)
            raise
        return self

    async def __aexit__(self, kind: type[BaseException] | None, *_: object) -> None:
        await asyncio.to_thread(self._close, kind is None)

    async def _do(self, step: Callable[[], Value], thread: Executor | None = None) -> Value:
        from imapclient import exceptions

        try:
            return await asyncio.get_running_loop().run_in_executor(thread, step)
        except (OSError, UnicodeError, exceptions.IMAPClientAbortError) as error:
            raise unreachable(self._server.host, error) from error
        except exceptions.IMAPClientError as error:
            hint = _FULL if "[OVERQUOTA]" in str(error) else ""
            raise Declined(f"{self._server.host} said: {_said(error)}.", hint) from error

    def _open(self) -> None:
        from imapclient import IMAPClient, exceptions

        server = self._server
        login = self._login
        tls = server.security == "tls"
        self._client = IMAPClient(server.host, server.port, ssl=tls, ssl_context=login.trust, timeout=PATIENCE)
        self._client.normalise_times = False
        if server.security == "starttls":
            self._client.starttls(login.trust)
        self._log_in(login)
        # 163 opens no folder for a client that has not named itself.
        if self._client.has_capability("ID"):
            self._client.id_({"name": "pulse-tui"})
        if self._client.has_capability("ENABLE") and self._client.has_capability("CONDSTORE"):
            with suppress(exceptions.IMAPClientError):
                self._client.enable("CONDSTORE")

    def _log_in(self, login: Login) -> None:
        from imapclient import exceptions

        try:
            if login.is_token:
                self._client.oauth2_login(login.user, login.secret)
            elif (login.user + login.secret).isascii():
                self._client.login(login.user, login.secret)
            else:
                self._client.plain_login(login.user, login.secret)
        except exceptions.LoginError as error:
            if isinstance(error.__context__, exceptions.IMAPClientAbortError):
                raise error.__context__ from None
            said = _said(error).replace(login.secret, "…") if len(login.secret) > 7 else _said(error)
            message = f"{self._server.host} refused the login: {said}."
            if any(code in said for code in ("[UNAVAILABLE]", "[INUSE]", "[LIMIT]")):
                raise PulseError(message, "Try again later.") from None
            raise Refused(message) from None

    def _close(self, politely: bool) -> None:
        from imapclient import exceptions

        if self._client is None:
            return
        for step in (self._client.logout, self._client.shutdown) if politely else (self._client.shutdown,):
            with suppress(OSError, exceptions.IMAPClientError):
                step()

    def _fetch(self, uids: Sequence[int], item: str) -> Any:
        from imapclient import exceptions

        try:
            return self._client.fetch(uids, [item])
        except exceptions.IMAPClientAbortError as error:
            if "socket error" in str(error):
                raise
            # Dovecot says why and hangs up when it cannot read a message.
            self._close(politely=False)
            self._open()
            name, validity = self._examined
            if self._client.select_folder(name, readonly=True).get(b"UIDVALIDITY") != validity:
                raise
            raise exceptions.IMAPClientError(str(error).rpartition("=> ")[2]) from error

    async def examine(self, name: str) -> Folder:
        state = await self._do(lambda: self._client.select_folder(name, readonly=True))
        self._examined = name, state.get(b"UIDVALIDITY")
        counters = [state.get(each) for each in (b"UIDVALIDITY", b"UIDNEXT", b"EXISTS", b"HIGHESTMODSEQ")]
        stamp = " ".join(map(str, counters)) if state.get(b"HIGHESTMODSEQ") else ""
        return Folder(state.get(b"UIDVALIDITY", 0), state[b"UIDNEXT"] - 1 if b"UIDNEXT" in state else None, stamp)

    async def since(self, day: date) -> list[int]:
        return sorted(await self._do(lambda: self._client.search(["SINCE", day])))

    async def after(self, uid: int) -> list[int]:
        # 'N:*' names the last message even when its UID is below N.
        found = await self._do(lambda: self._client.search(["UID", f"{uid + 1}:*"]))
        return sorted(each for each in found if each > uid)

    async def last_uid(self) -> int:
        return max(await self._do(lambda: self._client.search(["UID", "*"])), default=0)

    async def envelopes(self, uids: Sequence[int]) -> list[Envelope]:
        found = await self._do(lambda: self._client.fetch(uids, ["RFC822.SIZE", "INTERNALDATE", "FLAGS"]))
        return [_envelope(uid, each) for uid, each in sorted(found.items()) if b"RFC822.SIZE" in each]

    async def contents(self, uids: Sequence[int], section: str = "") -> dict[int, bytes]:
        """A message that was deleted meanwhile is left out."""
        found = await self._do(lambda: self._fetch(uids, f"BODY.PEEK[{section}]")) if uids else {}
        return {uid: data for uid, each in found.items() if (data := each.get(f"BODY[{section}]".encode())) is not None}


def flag_names(flags: Sequence[bytes]) -> set[str]:
    return {flag.decode(errors="replace") for flag in flags} - {r"\Recent"}


def _envelope(uid: int, fields: dict[bytes, Any]) -> Envelope:
    flags = fields.get(b"FLAGS", ())
    size = fields.get(b"RFC822.SIZE", 0)
    return Envelope(uid, size, fields.get(b"INTERNALDATE"), flag_names(flags))


def _said(error: Exception) -> str:
    return one_line(str(error).removeprefix("b'").removesuffix("'"), 160).rstrip(".")
