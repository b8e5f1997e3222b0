"""Bringing one account's new messages in. Each batch is committed with its cursor."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from pulse_tui.sdk import file_size, in_worker, one_line

from . import attachments, places, store, tending, uploads
from .accounts import Account, Server
from .attachments import AttachmentReader, attachment_reader
from .connectors.credentials import Login, with_login
from .connectors.folders import ANSWERED, SEEN, FolderSession, Role
from .connectors.imap import Declined, Envelope, Folder, Session
from .formats.mime import Unreadable
from .formats.parsing import Received, parse
from .noticing import notice_changes
from .sessions import cursor_of
from .settings import Ctx

MOST_PER_POLL = 500
_BATCH = 25
_BATCH_BYTES = 4_000_000


@dataclass
class Fetch:
    ctx: Ctx
    name: str
    account: Account
    added: int = 0
    sent: int = 0
    problems: list[str] = field(default_factory=list)
    misconfigured: bool = False
    handed_over: bool = False
    """Its login is refused, and the person has been told."""

    async def run(self, server: Server) -> None:
        await with_login(self.ctx, self.account, partial(self._fetch, server))

    async def _fetch(self, server: Server, login: Login) -> None:
        async with FolderSession(server, login) as session, attachment_reader(self.ctx) as reader:
            await self._send_changes(session)
            sent_folder = await self._sent_folder(session)
            # The Sent folder comes first, so that a copy of its mail in another folder is not taken for incoming.
            for folder in filter(None, dict.fromkeys([sent_folder, *self.account.folders])):
                is_sent = folder == sent_folder
                try:
                    state = await session.examine(folder)
                    is_complete = await self._folder(session, reader, folder, state, is_sent=is_sent)
                    if is_complete and not is_sent:
                        await notice_changes(self.ctx, session, self.name, self.account, folder, state)
                except Declined as error:
                    self.problems.append(f"{self.name}, {folder}: {error}")

    async def _send_changes(self, session: FolderSession) -> None:
        """Those that were decided while the server was away, or that a kill cut short."""
        problems = await tending.send_queued_in(self.ctx, (self.name, self.account.address), session)
        problems += await uploads.upload_in(self.ctx, self.name, self.account, session)
        self.problems += [f"{self.name}: {each}" for each in dict.fromkeys(problems)]

    async def _sent_folder(self, session: FolderSession) -> str:
        if not self.ctx.settings.read_sent:
            return ""
        try:
            return self.account.sent_folder or await session.folder_for(Role.SENT)
        except Declined as error:
            self.problems.append(f"{self.name}: the Sent folder was not found. {error}")
            return ""

    async def _folder(
        self, session: Session, reader: AttachmentReader, folder: str, state: Folder, *, is_sent: bool
    ) -> bool:
        """Of the examined folder. Returns False if more is left for the next check."""
        ctx = self.ctx
        cursor = cursor_of(self.account, folder, is_sent=is_sent)
        validity, last = await ctx.cursor(cursor, (None, 0))
        if validity == state.validity and state.last_uid is not None and state.last_uid <= last:
            return True
        if validity == state.validity:
            uids = await session.after(last)
        else:  # new or renumbered; what is stored already is known by its fingerprint
            top = await session.last_uid() if state.last_uid is None else state.last_uid
            reach = ctx.settings.first_sync_sent if is_sent else ctx.settings.first_sync
            uids = await session.since((ctx.now() - reach).date())
            uids = uids[-ctx.settings.first_sync_messages :]
            last = top
        for batch in _batches(await session.envelopes(uids[:MOST_PER_POLL]) if uids else []):
            read = await self._read(session, batch)
            received = [] if is_sent else [outcome for _, outcome in read if isinstance(outcome, Received)]
            texts = [(message, await reader.read(message)) for message in received]
            async with ctx.item(cursor, (state.validity, batch[-1].uid)):
                for envelope, outcome in read:
                    await self._keep(envelope, outcome, folder, is_sent=is_sent)
                    if isinstance(outcome, Received):
                        where = folder, state.validity, envelope.uid
                        await places.note(ctx, outcome.fingerprint, self.account, *where, envelope.flags)
                for message, of_its_files in texts:
                    await attachments.keep(ctx, message, of_its_files)
        if len(uids) <= MOST_PER_POLL:
            await ctx.move_cursor(cursor, (state.validity, max(last, state.last_uid or 0, *uids)))
        return len(uids) <= MOST_PER_POLL

    async def _read(self, session: Session, batch: list[Envelope]) -> list[tuple[Envelope, Received | str]]:
        """Each message, or why it is skipped."""
        limit = self.ctx.settings.max_bytes
        contents = await _contents(session, [each.uid for each in batch if each.size <= limit])
        heads = await session.contents([each.uid for each in batch if each.size > limit], "HEADER")

        async def outcome(envelope: Envelope) -> Received | str:
            if envelope.uid in heads:
                name = ""
                with suppress(Unreadable):
                    head = await in_worker(parse, heads[envelope.uid])
                    name = f"'{one_line(head.subject, 80)}' from {head.sender} "
                return f"{name or 'it '}is {file_size(envelope.size)}, and the limit is {file_size(limit)}"
            data = contents[envelope.uid]
            try:
                return await in_worker(parse, data) if isinstance(data, bytes) else str(data).rstrip(".")
            except Unreadable as error:
                return str(error)

        present = [each for each in batch if each.uid in contents or each.uid in heads]
        return [(each, await outcome(each)) for each in present]

    async def _keep(self, envelope: Envelope, outcome: Received | str, folder: str, *, is_sent: bool) -> None:
        if isinstance(outcome, str):
            note = f"{self.name}, {folder}: skipped UID {envelope.uid}: {outcome}."
            self.problems.append(note)
            if not is_sent:  # the person knows what they sent
                await self.ctx.notify(note, once=note)
            return
        if is_sent:
            self.sent += bool(await store.add_sent(self.ctx, outcome, self.name, arrived=envelope.arrived))
            return
        flags = {"seen": SEEN in envelope.flags, "answered": ANSWERED in envelope.flags}
        self.added += bool(await store.add(self.ctx, outcome, self.name, arrived=envelope.arrived, **flags))


async def _contents(session: Session, uids: list[int]) -> dict[int, bytes | Declined]:
    """A message that the server cannot give must not hold up those after it. If it gives none, they all wait."""
    try:
        return {**await session.contents(uids)}
    except Declined:
        found: dict[int, bytes | Declined] = {}
        for uid in uids:
            try:
                found |= await session.contents([uid])
            except Declined as error:
                found[uid] = error
        if not any(isinstance(each, bytes) for each in found.values()):
            raise
        return found


def _batches(envelopes: list[Envelope]) -> Iterator[list[Envelope]]:
    batch: list[Envelope] = []
    for each in envelopes:
        batch.append(each)
        if len(batch) == _BATCH or sum(each.size for each in batch) > _BATCH_BYTES:
            yield batch
            batch = []
    if batch:
        yield batch
