"""A table whose rows are also items on the person's servers."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import replace
from shlex import quote
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pulse_tui.core.errors import BadInput, NotFound, PulseError, did_you_mean
from pulse_tui.core.text import count
from pulse_tui.sdk.records import Records, Table
from pulse_tui.sdk.syncing.arrivals import Tally
from pulse_tui.sdk.syncing.exchange import HAS_LISTED, Exchange
from pulse_tui.sdk.syncing.links import Collections, Link, Links, LinkState, digest, uid_digest_of
from pulse_tui.sdk.syncing.mapping import ItemMapping
from pulse_tui.sdk.syncing.merging import differences
from pulse_tui.sdk.syncing.server import Collection
from pulse_tui.sdk.tool import Call

if TYPE_CHECKING:
    from pulse_tui.sdk.context import Context, Receipt

Row = TypeVar("Row")
NOT_YET = "It is not yet on the server."
DELIVERY_SECONDS = 15
"""How long a tool waits for the server before it says that its change is not yet there."""


class Sync(Generic[Row]):
    """Every change that goes through the table's `insert`, `update` or `delete` is noted in the same transaction.

    The pack's migration creates PREFIX_collections and PREFIX_links, as the tasks pack's does, and the pack lists
    `tables` among its own. With SyncCommands it declares the tools `sync`, `unsynced` and `settle`.
    """

    def __init__(self, records: Records[Row], prefix: str, mapping: ItemMapping[Row, Any]) -> None:
        self.records = records
        self.mapping = mapping
        self.collections = Collections(f"{prefix}_collections")
        self.links = Links(f"{prefix}_links")
        records.sync = self

    @property
    def tables(self) -> tuple[Table, Table]:
        return self.collections, self.links

    def is_set_up(self, ctx: Context) -> bool:
        return any(self.mapping.server(ctx, account) for account in ctx.accounts.values())

    async def known_collections(self, ctx: Context) -> list[Collection]:
        """As of the last sync. One that the person has made read-only counts as that."""
        found = await self.collections.all(ctx)
        return [replace(each, read_only=self.mapping.is_read_only(ctx, each)) for each in found]

    async def collection_named(self, ctx: Context, name: str) -> Collection:
        return self.named_among(await self.known_collections(ctx), name)

    def named_among(self, collections: Sequence[Collection], name: str) -> Collection:
        """By its name or, where two accounts have one of that name, as ACCOUNT/NAME."""
        kind = self.mapping.collection_kind
        fitting = [each for each in collections if each.is_named(name)]
        fitting = [each for each in fitting if not each.gone] or fitting
        if not fitting:
            hint = did_you_mean(name, {each.name for each in collections}) or f"Run: pulse {self.records.pack} sync"
            raise NotFound(f"There is no {kind} '{name}'.", hint)
        if len({each.account for each in fitting}) > 1:
            raise BadInput(f"Several accounts have a {kind} '{name}'.", f"Write it like {fitting[0].account}/{name}.")
        return fitting[0]

    def default_among(self, collections: Sequence[Collection], chosen: str) -> Collection | None:
        """Where new items go. `chosen` is the person's setting: a name, 'none', or empty to leave it to Pulse."""
        if chosen.lower() == "none" or not collections:
            return None
        if chosen:
            return self.named_among(collections, chosen)
        own = [each for each in collections if not (each.read_only or each.shared or each.gone)]
        return max(own, key=self.mapping.is_preferred, default=None)

    async def row_changed(self, ctx: Context, id: int, *, is_new: bool) -> None:
        """The table calls it, in the transaction of the change. It raises if the change cannot be synced."""
        if not await self.collections.all(ctx):
            return
        row = await self.row_or_none(ctx, id)
        for link in await self._planned(ctx, id, row, is_new=is_new):
            await self.links.save(ctx, replace(link, approved=ctx.approved_recipients))

    async def row_or_none(self, ctx: Context, id: int) -> Row | None:
        return next(iter(await self.records.select(ctx, "id = ?", id)), None)

    async def _planned(self, ctx: Context, id: int, row: Row | None, *, is_new: bool) -> list[Link]:
        """The links that must be stored if the row is to be like this."""
        collections = {each.id: each for each in await self.known_collections(ctx)}
        link = await self.links.first(ctx, "row = ?", id) if collections else None
        if not collections or (link and link.state == LinkState.FORGOTTEN):
            return []
        present = collections[link.collection] if link else None
        home = present
        if row is not None:
            home = self.mapping.home(ctx, row, list(collections.values()), present, is_new=is_new)
        text = (link.mine or link.original) if link else ""
        planned = []
        if link and home != present:
            if link.state == LinkState.CONFLICT:
                raise BadInput(f"It has been changed on the server too. {self.how_to_settle(id)}")
            planned.append(replace(link, row=None, wanted="", state=LinkState.WAITING))
            link = None
        if home:
            wanted = "" if row is None else self.mapping.patched(ctx, row, text, home)
            link = link or Link(collection=home.id, row=id, href=self._new_href(home), original=text)
            if differences(link.mine, wanted):
                planned.append(_wanting(link, wanted))
        for collection in (collections[each.collection] for each in planned):
            if collection.read_only:
                kind = self.mapping.collection_kind
                raise BadInput(f"The {kind} {collection.name} is read-only.", "Change it where it comes from.")
        return planned

    def _new_href(self, collection: Collection) -> str:
        from pulse_tui.sdk.syncing.dav_server import new_href

        return new_href(collection, os.urandom(16).hex(), self.mapping.component)

    async def recipients(self, ctx: Context, id: int, row: Row | None) -> tuple[str, ...]:
        """For a tool's `inspect`: whom it would reach to store this row, or with None to delete it. `id` may be 0."""
        before = await self.row_or_none(ctx, id)
        collections = {each.id: each for each in await self.known_collections(ctx)}
        found = list(await self.mapping.also_told(ctx, before, row))
        for link in await self._planned(ctx, id, row, is_new=before is None):
            found += self.mapping.recipients(collections[link.collection], link.base, link.wanted)
        return tuple(dict.fromkeys(found))

    def unapproved(self, collection: Collection, link: Link) -> list[str]:
        """No write is made while it would reach anybody whom the person was not shown."""
        return [
            each for each in self.mapping.recipients(collection, link.base, link.wanted) if each not in link.approved
        ]

    async def recipients_of_undoing(self, ctx: Context, states: Sequence[tuple[int, Any]]) -> tuple[str, ...]:
        """Undoing is a change like any other. `states` are the columns that it would put back."""
        recipients: list[str] = []
        for id, state in states:
            recipients += await self.recipients(ctx, id, state and self.records.typed(state))
        return tuple(dict.fromkeys(recipients))

    async def after_undo(self, ctx: Context, before: Mapping[int, Row | None]) -> str:
        remarks = []
        for id, row in before.items():
            remarks.append(await self.deliver(ctx, id))
            remarks.append(await self.mapping.after_undo(ctx, row, await self.row_or_none(ctx, id)))
        return " ".join(filter(None, dict.fromkeys(remarks)))

    async def deliver(self, ctx: Context, row: int) -> str:
        """Call it after a change, outside any transaction. Returns what to add to the receipt, if it is not there."""
        ours = "state = 'waiting' AND (row = ? OR row IS NULL) ORDER BY id"
        trouble = ""
        tally = Tally()
        if waiting := await self.links.select(ctx, ours, row):
            try:
                async with asyncio.timeout(DELIVERY_SECONDS), self.lock(ctx):
                    for link in waiting:
                        trouble = await self._push(ctx, link, tally)
            except TimeoutError:
                trouble = "The server is slow, or a sync is running. The next sync tries again."
        if tally.counts["changed"] or tally.counts["removed"]:
            await self.mapping.after_sync(ctx)
        return await self.standing(ctx, row, trouble)

    async def _push(self, ctx: Context, link: Link, tally: Tally) -> str:
        collection = await self.collections.with_id(ctx, link.collection)
        if not (exchange := await self.exchange_for(ctx, collection, tally)):
            return ""
        try:
            await exchange.check_rest()
            await exchange.push(collection, link.id)
        except PulseError as error:
            return await exchange.explain(error)
        return ""

    async def refresh(self, ctx: Context, row: int) -> None:
        """Fetch one row's item again. Raises PulseError if the server cannot be asked."""
        link = await self.links.first(ctx, "row = ? AND state != 'forgotten'", row)
        collection = link and await self.collections.with_id(ctx, link.collection)
        if link and collection and (exchange := await self.exchange_for(ctx, collection, Tally())):
            async with self.lock(ctx):
                await exchange.check_rest()
                await exchange.refresh(collection, [link.href])

    async def href_of(self, ctx: Context, row: int) -> str:
        """The address of a row's item, for what else a server can do with it."""
        return str(await ctx.db.value(f"SELECT href FROM {self.links.name} WHERE row = ?", row) or "")

    async def exchange_for(self, ctx: Context, collection: Collection, tally: Tally) -> Exchange | None:
        account = ctx.accounts.get(collection.account)
        server = self.mapping.server(ctx, account) if account and not collection.gone else None
        return Exchange(ctx, self, account, server, tally) if account and server else None

    async def standing(self, ctx: Context, row: int, trouble: str = "") -> str:
        """Why a row is not as on the server, with the remedy. Empty if it is, or if it is in Pulse alone."""
        link = await self.links.first(ctx, "row = ?", row)
        if link is None and self.is_set_up(ctx) and not await ctx.cursor(HAS_LISTED, False):
            return "It is in Pulse only, since the server has not been reached yet."
        if link is None or link.state == LinkState.SYNCED:
            return ""
        if link.state == LinkState.FORGOTTEN:
            return "It is changed only in Pulse: syncing it stopped when a part of it was forgotten."
        collection = await self.collections.with_id(ctx, link.collection)
        if link.state == LinkState.WAITING and not collection.gone and self.unapproved(collection, link):
            asked = await self.ask_to_send(ctx, link)
            if asked.status == "done":  # a rule has let it through
                return await self.why_not_synced(ctx, row)
            if asked.status == "pending":
                trouble = f"It would mail its attendees, and waits for approval {asked.id}."
        return f"{NOT_YET} {trouble or self.why_unsettled(collection, link)}".strip()

    async def is_in_conflict(self, ctx: Context, row: int) -> bool:
        return bool(await self.links.first(ctx, "row = ? AND state = 'conflict'", row))

    async def why_not_synced(self, ctx: Context, row: int) -> str:
        """For showing a row. Unlike `standing`, it asks for nothing."""
        if not (link := await self.links.first(ctx, "row = ? AND state IN ('waiting', 'conflict')", row)):
            return ""
        return f"{NOT_YET} {self.why_unsettled(await self.collections.with_id(ctx, link.collection), link)}".strip()

    async def unsettled_rows(self, ctx: Context) -> dict[int, str]:
        """For lists: a few words about each row that is not as on the server."""
        sql = f"SELECT row, state FROM {self.links.name} WHERE state IN ('waiting', 'conflict')"
        notes = {LinkState.WAITING: "not yet on the server", LinkState.CONFLICT: "changed on the server too"}
        return {each["row"]: notes[each["state"]] for each in await ctx.db.all(sql)}

    def why_unsettled(self, collection: Collection, link: Link) -> str:
        if link.state == LinkState.CONFLICT:
            happened = "changed" if link.theirs else "deleted"
            return f"It was {happened} there meanwhile, so nothing was overwritten. {self.how_to_settle(link.row)}"
        if collection.gone:
            return f"The account {collection.account} no longer has the {self.mapping.collection_kind}."
        if recipients := self.unapproved(collection, link):
            return f"It would mail {', '.join(recipients)}, which needs your approval. {self.how_to_settle(link.row)}"
        return link.problem

    async def ask_to_send(self, ctx: Context, link: Link) -> Receipt:
        """For a change that would mail people, and came by a way that did not show them."""
        call = Call(f"{self.records.pack}_settle", {"id": str(link.row), "keep": "mine"})
        return await ctx.submit(call, dedupe=f"send {link.id} {link.etag} {digest(link.wanted)}")

    def how_to_settle(self, what: object) -> str:
        pack = self.records.pack
        settle = f"pulse {pack} settle {quote(str(what))}"
        return f"Compare with `pulse {pack} unsynced`, then run `{settle} mine` or `{settle} theirs`."

    @asynccontextmanager
    async def lock(self, ctx: Context) -> AsyncIterator[None]:
        """One process talks to the servers at a time. The system releases it however that process ends."""
        from filelock import AsyncFileLock

        ctx.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        # Not in a thread, which could still take the lock after the wait has been cancelled.
        async with AsyncFileLock(ctx.folder / "sync.lock", run_in_executor=False):
            yield

    async def after_forgetting(self, ctx: Context) -> None:
        """For the pack's `reconcile`. Forgetting reaches no server, and the person must know that."""
        await self.links.forget_orphans(ctx, self.records.name)
        sql = f"UPDATE {self.links.name} SET etag = '' WHERE state = 'forgotten' AND etag != '' RETURNING id"
        async with ctx.db.transaction():
            if forgotten := await ctx.db.write(sql):
                things = count(len(forgotten), self.records.kind)
                await ctx.notify(
                    f"Your server still holds {things} that Pulse has forgotten and will not fetch again. "
                    "To be rid of them there too, delete them in another program."
                )


def _wanting(link: Link, wanted: str) -> Link:
    link = replace(link, problem="", uid_digest=uid_digest_of(wanted) if wanted else link.uid_digest)
    if link.state == LinkState.CONFLICT and differences(link.theirs, wanted):
        return replace(link, wanted=wanted)
    if link.state == LinkState.WAITING and link.sent is None and not differences(link.base, wanted):
        return replace(link, state=LinkState.SYNCED, wanted="", original=link.base or link.wanted)
    return replace(link, state=LinkState.WAITING, wanted=wanted)
