"""An IMAP session that also finds, flags, moves and adds messages, and waits for new ones. It erases none."""

from __future__ import annotations

import re
import selectors
import socket
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from ..accounts import Server
from .credentials import PATIENCE, Login
from .imap import Declined, Session, flag_names

SEEN = r"\Seen"
FLAGGED = r"\Flagged"
ANSWERED = r"\Answered"
DELETED = r"\Deleted"
DRAFT = r"\Draft"
RENEW_IDLE = 9 * 60
"""Seconds. Servers allow 29 minutes, but a router forgets a silent connection sooner."""
_GMAIL = "X-GM-EXT-1"
_SEARCHABLE = re.compile(r"[\w@.+'=$/:#&-]+")
"""The library leaves the other punctuation unquoted, where IMAP gives it a meaning."""


class Role(StrEnum):
    """A folder's use, as its flag in RFC 6154."""

    ALL = r"\all"
    ARCHIVE = r"\archive"
    BIN = r"\trash"
    DRAFTS = r"\drafts"
    JUNK = r"\junk"
    SENT = r"\sent"


USUAL_NAMES: dict[Role, tuple[str, ...]] = {
    Role.ALL: (),
    Role.ARCHIVE: ("archive", "archives", "archiv", "归档"),
    Role.BIN: ("trash", "bin", "deleted items", "deleted messages", "papierkorb", "已删除"),
    Role.DRAFTS: ("drafts", "entwürfe", "草稿箱"),
    Role.JUNK: ("junk", "spam", "junk email", "junk e-mail", "垃圾邮件"),
    Role.SENT: ("sent", "sent items", "sent messages", "sent mail", "gesendet", "gesendete elemente", "已发送"),
}
"""For a server without the flags. A missing folder is made with the first."""


@dataclass(frozen=True)
class Listed:
    name: str
    plain_name: str
    """In lower case, and without the 'INBOX.' that some servers put before every name."""
    marks: frozenset[str]


def keyword_of(label: str) -> str:
    """An IMAP keyword is ASCII without spaces, so other letters are written as in a folder's name."""
    from imapclient import imap_utf7

    return str(imap_utf7.encode(label.replace(" ", "_")).decode())


def label_of(keyword: str) -> str:
    from imapclient import imap_utf7

    with suppress(UnicodeError):
        keyword = imap_utf7.decode(keyword.encode())
    return keyword.replace("_", " ")


class FolderSession(Session):
    def __init__(self, server: Server, login: Login) -> None:
        super().__init__(server, login)
        self._listed: list[Listed] | None = None

    async def can(self, capability: str) -> bool:
        return bool(await self._do(lambda: self._client.has_capability(capability)))

    async def folders(self) -> list[Listed]:
        if self._listed is None:
            listed = []
            for flags, delimiter, name in await self._do(self._client.list_folders):
                marks = frozenset(flag.lower() for flag in flag_names(flags))
                plain = str(name).lower().removeprefix(f"inbox{(delimiter or b'/').decode()}")
                if r"\noselect" not in marks:
                    listed.append(Listed(str(name), plain, marks))
            self._listed = listed
        return self._listed

    async def folder_for(self, role: Role) -> str:
        """Empty if there is none."""
        folders = await self.folders()
        found = [each for each in folders if role in each.marks]
        found += [each for each in folders if each.plain_name in USUAL_NAMES[role]]
        if role is Role.ARCHIVE and await self.can(_GMAIL):
            return await self.folder_for(Role.ALL)
        return found[0].name if found else ""

    async def made_for(self, role: Role) -> str:
        return await self.folder_for(role) or await self.create(USUAL_NAMES[role][0].title())

    async def create(self, name: str) -> str:
        """Returns its whole name."""
        personal = (await self._do(self._client.namespace)).personal if await self.can("NAMESPACE") else None
        prefix = personal[0][0] if personal else ""
        whole = prefix + name.removeprefix(prefix)
        await self._do(lambda: self._client.create_folder(whole))
        with suppress(Declined):  # many mail programs show only the folders that are subscribed to
            await self._do(lambda: self._client.subscribe_folder(whole))
        self._listed = None
        return whole

    async def searchable(self) -> list[str]:
        """The folders that hold the person's mail, without the bin, junk and drafts."""
        if await self.can(_GMAIL) and (everything := await self.folder_for(Role.ALL)):
            return [everything]
        left_out = [await self.folder_for(role) for role in (Role.BIN, Role.JUNK, Role.DRAFTS)]
        names = [each.name for each in await self.folders() if each.name not in left_out]
        return sorted(names, key=lambda name: name.upper() != "INBOX")

    async def with_header(self, name: str, value: str) -> list[int]:
        return await self._search([part for piece in _SEARCHABLE.findall(value) for part in ("HEADER", name, piece)])

    async def with_words(self, words: Sequence[str]) -> list[int]:
        criteria = []
        for word in _SEARCHABLE.findall(" ".join(words)):
            criteria += ["OR", "OR", "FROM", word, "TO", word, "OR", "SUBJECT", word, "BODY", word]
        return await self._search(criteria) if criteria else []

    async def _search(self, criteria: list[str]) -> list[int]:
        charset = None if "".join(criteria).isascii() else "UTF-8"
        return sorted(await self._do(lambda: self._client.search([*criteria, "UNDELETED"], charset)))

    async def flags(self, uids: Sequence[int]) -> dict[int, set[str]]:
        """With Gmail's labels as keywords. A message that is gone, or marked as deleted, is left out."""
        found = await self._do(lambda: self._client.get_flags(uids))
        flags = {uid: flag_names(each) for uid, each in found.items()}
        if await self.can(_GMAIL):
            for uid, labels in (await self._do(lambda: self._client.get_gmail_labels(uids))).items():
                flags.get(uid, set()).update(keyword_of(each) for each in labels if not each.startswith("\\"))
        return {uid: each for uid, each in flags.items() if DELETED not in each}

    async def set_flag(self, folder: str, uid: int, flag: str, is_set: bool) -> None:
        client = self._client
        state = await self._select(folder)
        if not flag.startswith("\\") and await self.can(_GMAIL):
            relabel = client.add_gmail_labels if is_set else client.remove_gmail_labels
            await self._do(lambda: relabel([uid], [label_of(flag)], silent=True))
            return
        # A server takes any flag, and forgets at logout those that it does not list.
        kept = flag_names(state.get(b"PERMANENTFLAGS", [flag.encode()]))
        if flag not in kept and r"\*" not in kept:
            raise Declined(f"{self._server.host} keeps no such mark in {folder}.", "Move it to a folder instead.")
        change = client.add_flags if is_set else client.remove_flags
        await self._do(lambda: change([uid], [flag], silent=True))

    async def move(self, folder: str, uid: int, target: str, *, is_copied: bool = False) -> None:
        """Where the server has no MOVE, `is_copied` says that an earlier try got as far as the copy."""
        await self._select(folder)
        if await self.can("MOVE"):
            await self._do(lambda: self._client.move([uid], target))
            return
        if not is_copied:
            await self._do(lambda: self._client.copy([uid], target))
        await self._do(lambda: self._client.add_flags([uid], [DELETED], silent=True))
        # A plain EXPUNGE would also erase whatever other programs have marked as deleted.
        if await self.can("UIDPLUS"):
            await self._do(lambda: self._client.uid_expunge([uid]))

    async def add(self, folder: str, data: bytes, flags: Sequence[str]) -> int:
        """Returns its UID, or 0 if the server does not say."""
        said = await self._do(lambda: self._client.append(folder, data, flags))
        return int(found[1]) if (found := re.search(rb"APPENDUID \d+ (\d+)", said or b"")) else 0

    async def _select(self, folder: str) -> Any:
        state = await self._do(lambda: self._client.select_folder(folder))
        if self._examined != (folder, state.get(b"UIDVALIDITY")):
            raise Declined(f"{folder} was renumbered meanwhile.", "Try again.")
        return state

    async def until_changed(self) -> None:
        """Wait, by IDLE, until the server tells of a change in the examined folder."""
        # A thread of its own, since the shared ones are few. Closing the session ends it.
        waiter = ThreadPoolExecutor(1, "imap-idle")
        try:
            while not await self._do(self._idle, waiter):
                pass
        finally:
            waiter.shutdown(wait=False)

    def _idle(self) -> bool:
        client = self._client
        client.idle()
        connection = client.socket()
        # What came in one packet with the go-ahead is in the library's buffer, where select cannot see it.
        early = b""
        connection.setblocking(False)
        with suppress(OSError):
            early = client._imap.readline()
        connection.settimeout(PATIENCE)
        if not early:
            # Through a copy: the system stops watching a socket that is closed, and this thread would sleep on.
            copy = socket.fromfd(connection.fileno(), connection.family, connection.type)
            with copy, selectors.DefaultSelector() as selector:
                selector.register(copy, selectors.EVENT_READ)
                selector.select(RENEW_IDLE)
        _, told = client.idle_done()
        return bool(early) or any(each[0] != b"OK" for each in told)
