"""The requests of a sync with one account: what is new there comes in, and what waits here goes out."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from pulse_tui.core.clock import spoken
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.text import count, one_line
from pulse_tui.net.http import HttpError
from pulse_tui.sdk.syncing.arrivals import Arrivals, Tally
from pulse_tui.sdk.syncing.links import UNKNOWN_ETAG, WAITING_IN, Link, LinkState, digest
from pulse_tui.sdk.syncing.server import ChangedMeanwhile, Changes, Collection, RemoteItem, Server

if TYPE_CHECKING:
    from pulse_tui.sdk.accounts import Account
    from pulse_tui.sdk.context import Context
    from pulse_tui.sdk.syncing.sync import Sync

FETCHED_AT_ONCE = 100
MOST_EMPTIED = 10
"""If a server says that it has deleted every item of a collection, and they are more, the person is asked."""
MOST_TRIES = 3
USUAL_REST = timedelta(minutes=5)
LONGEST_REST = timedelta(hours=6)
HAS_LISTED = "has_listed"
"""A cursor: a server has said which collections it has."""
_IS_FULL = 507


class Exchange:
    """Use it under the pack's sync lock."""

    def __init__(self, ctx: Context, sync: Sync[Any], account: Account, server: Server, tally: Tally) -> None:
        self._ctx = ctx
        self._sync = sync
        self._links = sync.links
        self._account = account
        self._server = server
        self._tally = tally
        self._rest_cursor = f"rest.{account.name}"

    async def everything(self) -> None:
        """Raises if the account as a whole fails. One collection's failure does not stop the others."""
        for collection, token in await self.list_collections():
            try:
                await self._pull(collection, token)
                for link in await self._links.select(self._ctx, f"{WAITING_IN} ORDER BY +id", collection.id):
                    await self.push(collection, link.id)
            except HttpError as error:
                if error.status in (None, 429, 503):
                    raise
                self._tally.problems.append(f"{collection.name}: {await self.explain(error)}")

    async def list_collections(self) -> list[tuple[Collection, str]]:
        """Each as it is stored, with the token that the server has now."""
        await self.check_rest()
        ctx = self._ctx
        table = self._sync.collections
        listed = await self._server.collections()
        logins = [self._account.address, self._account.user, *await self._sync.mapping.own_addresses(ctx)]
        own = [each.lower() for each in logins if "@" in each]
        found = []
        async with ctx.item(HAS_LISTED, True):
            known = await table.all(ctx)
            for each in listed:
                addresses = tuple(dict.fromkeys([*each.addresses, *own]))
                found.append((await self._stored(replace(each, addresses=addresses), known), each.token))
            present = {collection.id for collection, _ in found}
            for each in known:
                if each.account == self._account.name and each.id not in present and not each.gone:
                    await ctx.db.update(table.name, each.id, gone=True)
        return found

    async def _stored(self, listed: Collection, known: Sequence[Collection]) -> Collection:
        """One stays the same when its account is renamed, or its server moves to another host."""
        name = self._account.name
        path = listed.url.split("/", 3)[-1]
        alike = [each for each in known if each.url.split("/", 3)[-1] == path]
        old = next((each for each in alike if each.account == name), None)
        old = old or next((each for each in alike if each.gone and each.url == listed.url), None)
        new = replace(listed, account=name, id=old.id if old else 0, token=old.token if old else "")
        columns = {column: value for column, value in vars(new).items() if column != "id"}
        if old is None:
            return replace(new, id=await self._ctx.db.insert(self._sync.collections.name, **columns))
        if new != old:
            await self._ctx.db.update(self._sync.collections.name, old.id, **columns)
        if set(new.addresses) - set(old.addresses):
            await Arrivals(self._ctx, self._sync, new, self._tally).read_meetings_again()
        return new

    async def _pull(self, collection: Collection, token: str) -> None:
        """The token is stored last, so what a kill interrupts is asked for again."""
        is_unchanged = bool(token) and token == collection.token
        changes = Changes({}, token) if is_unchanged else await self._server.changes(collection)
        for hrefs in await self._to_fetch(collection, changes):
            for first in range(0, len(hrefs), FETCHED_AT_ONCE):
                await self.refresh(collection, hrefs[first : first + FETCHED_AT_ONCE])
        if (reached := changes.token or token) != collection.token:
            await self._ctx.db.update(self._sync.collections.name, collection.id, token=reached)

    async def _to_fetch(self, collection: Collection, changes: Changes) -> tuple[list[str], list[str]]:
        """Those that seem to be gone, and the rest. Nextcloud calls an item deleted that has been made again."""
        ctx = self._ctx
        table = self._links.name
        in_doubt = f"""SELECT href FROM {table} WHERE +collection = ? AND (
                       state = 'synced' AND problem > ''
                       OR state IN ('synced', 'waiting') AND etag = '{UNKNOWN_ETAG}'
                       OR state = 'skipped' AND problem > '' AND etag = '')"""
        doubtful = await ctx.db.column(in_doubt, collection.id)
        if not (changes.etags or changes.removed or changes.is_whole):
            return [], doubtful
        sql = f"SELECT href_digest, href, state, etag, their_etag FROM {table} WHERE collection = ?"
        known = {row["href_digest"]: row for row in await ctx.db.all(sql, collection.id)}

        def is_news(href: str, etag: str) -> bool:
            row = known.get(digest(href))
            if row is None:
                return True
            seen = row["their_etag"] if row["state"] == LinkState.CONFLICT else row["etag"]
            return row["state"] != LinkState.FORGOTTEN and (not etag or etag != seen)

        there = {row["href"] for row in known.values() if row["href"] and (row["etag"] or row["their_etag"])}
        missing = there - changes.etags.keys() if changes.is_whole else there & {*changes.removed}
        is_emptied = missing == there and not changes.etags
        is_believable = missing <= {*changes.removed} and len(missing) <= MOST_EMPTIED
        if is_emptied and not is_believable:
            await self._keep_all(collection)
            return [], []
        news = [href for href, etag in changes.etags.items() if is_news(href, etag)]
        return sorted(missing), [href for href in dict.fromkeys([*news, *doubtful]) if href not in missing]

    async def _keep_all(self, collection: Collection) -> None:
        """A server that has lost its disk looks just like this. Each item becomes a conflict with a deletion."""
        sql = f"""UPDATE {self._links.name} SET wanted = iif(state = 'synced', original, wanted), state = 'conflict'
                  WHERE collection = ? AND etag != '' AND (state = 'synced' OR state = 'waiting' AND wanted != '')
                  RETURNING id"""
        if kept := await self._ctx.db.write(sql, collection.id):
            things = count(len(kept), self._sync.records.kind)
            problem = f"The server lists {collection.name} as empty. Pulse keeps its {things}."
            remedy = self._sync.how_to_settle(collection.name)
            self._tally.problems.append(f"{problem} {remedy}")
            await self._ctx.notify(f"{problem} {remedy}")

    async def refresh(self, collection: Collection, hrefs: Sequence[str]) -> None:
        items = await self._server.fetch(collection, hrefs)
        await Arrivals(self._ctx, self._sync, collection, self._tally).take(items)

    async def push(self, collection: Collection, link_id: int) -> None:
        """If the server refuses this one item, the link says why. Any other failure is raised."""
        refusal: PulseError = ChangedMeanwhile()
        is_stale = False
        for _ in range(MOST_TRIES):
            link = await self._waiting(link_id)
            if link and (is_stale or link.sent is not None or link.etag == UNKNOWN_ETAG):
                await self.refresh(collection, [link.href])
            if not (link := await self._claim(collection, link_id)):
                return
            try:
                await self._write(collection, link)
            except ChangedMeanwhile:
                is_stale = True
                continue
            except HttpError as error:
                if error.transient and error.status != _IS_FULL:
                    raise
                refusal = error
                break
            except BadInput as error:
                refusal = error
                break
            return
        problem = await self.explain(refusal)
        self._tally.problems.append(f"{self._sync.records.kind.capitalize()} {link and link.row}: {problem}")
        await self._ctx.db.write(
            f"UPDATE {self._links.name} SET problem = ? WHERE id = ? AND state = 'waiting'", problem, link_id
        )

    async def _waiting(self, link_id: int) -> Link | None:
        return await self._links.first(self._ctx, "id = ? AND state = 'waiting'", link_id)

    async def _claim(self, collection: Collection, link_id: int) -> Link | None:
        """What is sent is stored first, so that after a kill Pulse knows its own write from somebody else's."""
        async with self._ctx.db.transaction():
            link = await self._waiting(link_id)
            if link is None or link.sent is not None or link.etag == UNKNOWN_ETAG:
                return None
            if await self._links.forget_orphans(self._ctx, self._sync.records.name, link):
                return None
            if self._sync.unapproved(collection, link) or self._sync.mapping.is_read_only(self._ctx, collection):
                return None
            await self._links.save(self._ctx, replace(link, sent=link.wanted))
            return link

    async def _write(self, collection: Collection, link: Link) -> None:
        ctx = self._ctx
        try:
            href = await self._server.write(collection, RemoteItem(link.href, link.etag, link.base), link.wanted)
        except HttpError as error:
            if error.never_sent:
                await ctx.db.update(self._links.name, link.id, sent=None)
            raise
        self._tally.counts["sent"] += 1
        async with ctx.db.transaction():
            now = await self._links.first(ctx, "id = ?", link.id)
            if now is None or now.state == LinkState.FORGOTTEN:
                await ctx.db.update(self._links.name, link.id, href_digest=digest(href))
                return
            if now.row is None and not link.wanted:
                await self._links.drop(ctx, now)
                return
            if now.wanted == link.wanted:  # it has not been changed again meanwhile
                now = replace(now, state=LinkState.SYNCED, wanted="", approved=())
            etag = UNKNOWN_ETAG if link.wanted else ""
            original = link.wanted or link.original
            await self._links.save(ctx, replace(now, href=href, etag=etag, original=original, sent=None, problem=""))
        if link.wanted:  # servers rewrite what they are given
            await self.refresh(collection, [href])

    async def check_rest(self) -> None:
        until = await self._ctx.cursor(self._rest_cursor, 0)
        if (left := until - self._ctx.now().timestamp()) > 0:
            raise PulseError(self._resting(timedelta(seconds=left)))

    def _resting(self, left: timedelta) -> str:
        now = self._ctx.now()
        until = spoken(now + left, now, self._ctx.zone)
        return f"The server asked Pulse to slow down (429). Pulse goes on by itself after {until}."

    async def explain(self, error: PulseError) -> str:
        """With the remedy. A server that has asked for a rest is given one."""
        if not isinstance(error, HttpError):
            return str(error)
        if error.status == 429:
            asked = error.response.headers.get("retry-after", "") if error.response else ""
            rest = min(timedelta(seconds=int(asked[:9])), LONGEST_REST) if asked.isdecimal() else USUAL_REST
            await self._ctx.move_cursor(self._rest_cursor, (self._ctx.now() + rest).timestamp())
            return self._resting(rest)
        if error.status == _IS_FULL:
            return "The server is full (507). Free some space in the account; the next sync tries again."
        if error.transient:
            return f"{one_line(error.message, 200)} The next sync tries again."
        if error.status == 403:
            return "The server does not allow it (403). Check what this account may change."
        return f"{one_line(str(error), 300)} If it goes on, run: pulse doctor"
