"""How events are synced: what a server's item means for a row, and whom a write reaches."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from pulse_tui.sdk import (
    Account,
    Arrival,
    Collection,
    Component,
    ItemMapping,
    PulseError,
    Server,
    Sync,
    SyncCommands,
    differences,
)

from . import meetings, reminders, store
from .connectors.graph import GraphServer
from .entry import Entry, local
from .formats.patching import entries_in, patched, says_the_same
from .series import Series
from .settings import Ctx
from .store import EVENTS, StoredEvent
from .tools import exporting


@dataclass(frozen=True)
class ServerEvent:
    series: Series
    is_marked: bool


class EventMapping(ItemMapping[StoredEvent, ServerEvent]):
    component = "VEVENT"
    collection_kind = "calendar"

    def server(self, ctx: Ctx, account: Account) -> Server | None:
        return GraphServer(ctx, account, account.graph) if account.graph else super().server(ctx, account)

    def read(self, ctx: Ctx, text: str) -> ServerEvent:
        return ServerEvent(Series().holding(entries_in(text, ctx.zone)), f"\n{self.OUTSIDE}:" in text)

    async def twin(self, ctx: Ctx, item: ServerEvent) -> int | None:
        """Such as an invitation that came by mail first."""
        sql = "SELECT id FROM calendar_events WHERE subscription = 0 AND uid = ?"
        row: int | None = await ctx.db.value(sql, item.series.main.uid)
        return row

    async def columns(self, ctx: Ctx, arrival: Arrival[StoredEvent, ServerEvent]) -> Mapping[str, object]:
        collection = arrival.collection
        old = arrival.row.series if arrival.row else Series()
        known = old if arrival.earlier else Series()
        new = _with_cancelled_occurrences(arrival.item.series, known)
        me = meetings.me_in(new.entries, collection.addresses)
        if arrival.earlier and (old.calendar, old.me) == (collection.id, me) and _is_same(old, new):
            return {}
        columns = store.columns_of(
            replace(
                new,
                source=_author(new, me, collection) or ("" if known.source == me else known.source),
                marked=known.marked or arrival.item.is_marked,
                remind=old.remind,
                calendar=collection.id,
                me=me,
            )
        )
        if arrival.row:
            del columns["uid"]
        elif await self.twin(ctx, arrival.item):
            number = await ctx.db.value("SELECT max(id) FROM calendar_events")
            columns["uid"] = f"{new.main.uid}\n{number}"
        return columns

    def patched(self, ctx: Ctx, row: StoredEvent, text: str, collection: Collection) -> str:
        new = patched(text, row.series, ctx.zone, ctx.now())
        if new and row.is_outside and not row.series.main.organizer and differences(text, new):
            item = Component.parse(new)
            item.parts_named("VEVENT")[0].put_value(self.OUTSIDE, "TRUE")
            return str(item)
        return new

    def home(
        self, ctx: Ctx, row: StoredEvent, collections: Sequence[Collection], present: Collection | None, *, is_new: bool
    ) -> Collection | None:
        return next((each for each in collections if each.id == row.calendar and (present or not each.gone)), None)

    def described(self, ctx: Ctx, item: ServerEvent) -> dict[str, str]:
        series = item.series
        main = series.main

        def exception(entry: Entry) -> str:
            return f"{entry.title}, {'cancelled' if entry.cancelled else entry.times(ctx.now(), ctx.zone)}"

        return {
            "title": main.title,
            "when": "cancelled" if main.cancelled else main.times(ctx.now(), ctx.zone),
            "repeats": main.rule,
            "not on": ", ".join(f"{local(each, ctx.zone):%F}" for each in main.skipped),
            "exceptions": ", ".join(exception(each) for each in series.entries if each is not main),
            "place": main.location,
            "notes": main.notes,
            "attendees": ", ".join(meetings.in_words(main.attendees, "")),
        }

    def recipients(self, collection: Collection, before: str, after: str) -> Sequence[str]:
        if not (everybody := super().recipients(collection, before, after)):
            return ()
        own = set(collection.addresses)
        organizers = self.people("ORGANIZER", before, after)
        were_invited, are_invited = ({*self.people("ATTENDEE", text)} for text in (before, after))
        if organizers and own.isdisjoint(organizers):
            return organizers if own & (were_invited | are_invited) else everybody
        # The person may note what somebody has answered by mail.
        is_only_answers = were_invited == are_invited and differences(before, after) == {"ATTENDEE"}
        return () if is_only_answers and not collection.schedules else everybody

    async def also_told(self, ctx: Ctx, before: StoredEvent | None, after: StoredEvent | None) -> Sequence[str]:
        return await to_mail(ctx, before.series if before else None, after.series if after else None)

    async def after_undo(self, ctx: Ctx, before: StoredEvent | None, after: StoredEvent | None) -> str:
        old = before.series if before else None
        new = after.series if after else None
        if not (recipients := await to_mail(ctx, old, new)):
            return ""
        if old and new:  # their programs pass over a version that is not counted higher than the one they have
            sequence = max(each.sequence for each in old.entries) + 1
            new = new.holding([replace(each, sequence=sequence) for each in new.entries])
            await store.save(ctx, new)
        try:
            await meetings.mail_change(ctx, old, new)
        except PulseError as error:
            return f"The mail to {', '.join(recipients)} was not sent: {error}"
        return f"Mailed {', '.join(recipients)}."

    async def after_sync(self, ctx: Ctx) -> None:
        await reminders.align_all(ctx)
        if problem := await exporting.keep_current(ctx):
            ctx.degrade(problem)

    async def own_addresses(self, ctx: Ctx) -> Sequence[str]:
        return await meetings.own_addresses(ctx)

    def is_read_only(self, ctx: Ctx, collection: Collection) -> bool:
        return collection.read_only or any(map(collection.is_named, ctx.settings.read_only))


def _author(series: Series, me: str, collection: Collection) -> str:
    """Empty if it is the person."""
    organizers = (each.organizer for each in series.entries if each.organizer not in ("", me))
    return next(organizers, collection.outside)


def _with_cancelled_occurrences(new: Series, old: Series) -> Series:
    """The server has only a gap where Pulse keeps a cancelled occurrence, by which it can be restored."""
    cancelled = [each for each in old.entries if each.cancelled and each.replaces in new.main.skipped]
    gaps = {each.replaces for each in cancelled}
    main = replace(new.main, skipped=tuple(each for each in new.main.skipped if each not in gaps))
    others = [each for each in new.entries if each is not new.main and each.replaces not in gaps]
    return new.holding([main, *others, *cancelled])


def _is_same(old: Series, new: Series) -> bool:
    if len(old.entries) != len(new.entries):
        return False
    for known, arrived in zip(old.entries, new.entries, strict=True):
        is_counted_up = arrived.attendees and arrived.sequence > known.sequence
        if is_counted_up or not says_the_same(known, arrived):
            return False
    return True


SYNC = Sync(EVENTS, "calendar", EventMapping())
COMMANDS = SyncCommands(SYNC)


async def calendar_of(ctx: Ctx, series: Series) -> Collection | None:
    """The synced one that it is in, or is about to be put in."""
    calendars = await SYNC.known_collections(ctx) if series.calendar else []
    return next((each for each in calendars if each.id == series.calendar), None)


async def chosen_calendar(ctx: Ctx, name: str) -> Collection | None:
    """For a new event: the one that is named, or else the default."""
    return SYNC.default_among(await SYNC.known_collections(ctx), name.strip() or ctx.settings.default)


async def is_scheduled_by_server(ctx: Ctx, series: Series) -> bool:
    calendar = await calendar_of(ctx, series)
    return bool(calendar and calendar.schedules and not calendar.gone)


async def to_mail(ctx: Ctx, before: Series | None, after: Series | None) -> list[str]:
    """Those whom Pulse must itself tell of a change, and can."""
    series = after or before
    if series is None or not (recipients := meetings.concerned(before, after)):
        return []
    return recipients if not await is_scheduled_by_server(ctx, series) and await meetings.senders(ctx) else []
