"""Searching the servers for mail that Pulse has not fetched, and keeping what is found."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime

from pulse_tui.sdk import PulseError, count, in_worker, one_line

from . import places, store
from .accounts import Account
from .connectors.folders import FolderSession, Role
from .connectors.imap import Declined, Envelope
from .formats.mime import Unreadable
from .formats.parsing import parse
from .mailboxes import accounts_of
from .sessions import cursor_of, has_been_fetched, in_session
from .settings import Ctx
from .store import Stage

PATIENCE = 20
"""Seconds for one account."""
MOST_FETCHED = 20
"""In one search of one account."""
MOST_LOOKED_AT = 200
"""The newest matches of one folder."""
_MOST_NAMED = 6


@dataclass
class AccountSearch:
    ctx: Ctx
    name: str
    account: Account
    words: list[str]
    is_forgotten: Callable[[str], bool]
    ids: list[int] = field(default_factory=list)
    searched: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    fetched: int = 0
    left: int = 0

    async def run(self) -> None:
        if not await has_been_fetched(self.ctx, self.account):
            self.problems.append(f"The server of {self.name} was not searched, since it has never been synced.")
            return
        try:
            async with asyncio.timeout(PATIENCE):
                await in_session(self.ctx, self.name, self._search)
        except TimeoutError:
            self.problems.append(f"The search of {self.name}'s server was stopped after {PATIENCE} seconds.")
        except PulseError as error:
            self.problems.append(f"The server of {self.name} could not be searched. {error}")

    @property
    def coverage(self) -> str:
        names = ", ".join(one_line(each, 40) for each in self.searched[:_MOST_NAMED])
        if len(self.searched) > _MOST_NAMED:
            names += f" and {len(self.searched) - _MOST_NAMED} more folders"
        sentences = [f"On the server of {self.name}, it covered all of {names}."] if names else []
        if self.left:
            sentences.append(f"{count(self.left, 'more message')} there may match: add a word, or search again.")
        return " ".join([*sentences, *self.problems])

    async def _search(self, session: FolderSession) -> None:
        sent_folder = self.account.sent_folder or await session.folder_for(Role.SENT)
        for folder in await session.searchable():
            try:
                await self._search_folder(session, folder, is_sent=folder == sent_folder)
                self.searched.append(folder)
            except Declined as error:
                self.problems.append(f"{one_line(folder, 40)} of {self.name} could not be searched. {error}")

    async def _search_folder(self, session: FolderSession, folder: str, *, is_sent: bool) -> None:
        validity = (await session.examine(folder)).validity
        uids = await session.with_words(self.words)
        self.left += len(uids[:-MOST_LOOKED_AT])
        if not (uids := uids[-MOST_LOOKED_AT:]):
            return
        heads = await session.contents(uids, "HEADER")
        fingerprints = await in_worker(_fingerprints, heads)
        for envelope in reversed(await session.envelopes(uids)):
            if id := await self._stored(fingerprints.get(envelope.uid, "")):
                self.ids.append(id)
            elif self.fetched >= MOST_FETCHED:
                self.left += 1
            else:
                try:
                    await self._fetch(session, folder, validity, envelope, is_sent=is_sent)
                except (Declined, Unreadable) as error:
                    self.problems.append(f"A match in {one_line(folder, 40)} was skipped: {error}")

    async def _stored(self, fingerprint: str) -> int:
        return int(await self.ctx.db.value("SELECT id FROM mail_messages WHERE fingerprint = ?", fingerprint) or 0)

    async def _fetch(
        self, session: FolderSession, folder: str, validity: int, envelope: Envelope, *, is_sent: bool
    ) -> None:
        ctx = self.ctx
        if envelope.size > ctx.settings.max_bytes:
            raise Unreadable("it is larger than max_megabytes.")
        if (data := (await session.contents([envelope.uid])).get(envelope.uid)) is None:
            return
        message = await in_worker(parse, data)
        if self.is_forgotten("\n".join((message.sender_name, message.sender, message.subject, message.body))):
            return
        fetched_validity, last = await ctx.cursor(cursor_of(self.account, folder), (None, 0))
        is_new = fetched_validity == validity and envelope.uid > last
        async with ctx.db.transaction():
            if is_sent:
                id = await store.add_sent(ctx, message, self.name, arrived=envelope.arrived)
            else:
                id = await store.add(ctx, message, self.name, arrived=envelope.arrived)
            # Old mail is no news: it is not sorted or announced, and its dates stay out of the calendar.
            if id and not is_new:
                await ctx.db.update("mail_messages", id, stage=Stage.FILED, done=True)
            await places.note(ctx, message.fingerprint, self.account, folder, validity, envelope.uid, envelope.flags)
        self.fetched += bool(id)
        self.ids.append(await self._stored(message.fingerprint))


def _fingerprints(heads: dict[int, bytes]) -> dict[int, str]:
    return {uid: _fingerprint(head) for uid, head in heads.items()}


def _fingerprint(head: bytes) -> str:
    """Empty if the headers alone do not give it."""
    with suppress(Unreadable):
        if (message := parse(head)).message_id:
            return message.fingerprint
    return ""


async def search_servers(ctx: Ctx, words: list[str]) -> list[AccountSearch]:
    is_forgotten = await ctx.forgotten_topics()
    accounts = {name: account for name, account in accounts_of(ctx).items() if account.incoming}
    searches = [AccountSearch(ctx, name, account, words, is_forgotten) for name, account in accounts.items()]
    await asyncio.gather(*(each.run() for each in searches))
    return searches


async def local_coverage(ctx: Ctx) -> str:
    oldest = await ctx.db.value("SELECT min(time) FROM mail_messages")
    if oldest is None:
        return "No mail is kept here."
    day = datetime.fromtimestamp(oldest, ctx.zone)
    return f"The search covered the mail kept here, of which the oldest is from {day.day} {day:%b %Y}."
