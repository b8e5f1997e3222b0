"""Outlook's calendars, through Microsoft Graph.

To the sync they look like any others: each event is given as iCalendar text, and a changed text is sent as the
properties in which it differs.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, timedelta
from hashlib import sha256
from typing import Any
from urllib.parse import quote

from pulse_tui.sdk import (
    Account,
    BadInput,
    ChangedMeanwhile,
    Changes,
    Collection,
    HttpError,
    RemoteItem,
    Response,
    describe,
    differences,
    one_line,
)

from ..entry import ACCEPTED, DECLINED, TENTATIVE, Entry, When, later
from ..formats.patching import entries_in, says_the_same
from ..formats.writing import calendar_text, events_text
from ..series import Series
from ..settings import Ctx
from . import graph_events
from .graph_events import Json

WATCHED_BEHIND = timedelta(days=30)
WATCHED_AHEAD = timedelta(days=365)
"""Graph reports changes only within a span of days. Any change there, and each new day, has all events compared."""
_PREFER = 'outlook.body-content-type="text", odata.maxpagesize=500'
_PROPERTIES = (
    "id,uid,iCalUId,transactionId,type,subject,body,start,end,isAllDay,location,showAs,isCancelled,isOnlineMeeting,"
    "organizer,isOrganizer,attendees,responseStatus,recurrence,originalStartTimeZone,originalStart"
)
_WHOLE_SERIES = {
    "$select": f"{_PROPERTIES},cancelledOccurrences,exceptionOccurrences",
    "$expand": "exceptionOccurrences",
}
_ANSWERING = {ACCEPTED: "accept", DECLINED: "decline", TENTATIVE: "tentativelyAccept"}
_SERIES = "seriesMaster"
_LARGEST_PAGE = 50_000_000


class GraphServer:
    """An item's address is its event's id."""

    def __init__(self, ctx: Ctx, account: Account, root: str) -> None:
        self._ctx = ctx
        self._account = account
        self._root = root
        self._listed: dict[str, Json] = {}
        """Single events that a listing has just given whole."""

    async def collections(self) -> list[Collection]:
        calendars, _ = await self._pages(f"{self._root}/me/calendars", {"$top": 100})
        owners = {each["id"]: str((each.get("owner") or {}).get("address") or "").lower() for each in calendars}
        defaults = (owners[each["id"]] for each in calendars if each.get("isDefaultCalendar"))
        me = next(defaults, "") or self._account.address.lower() or self._account.user.lower()
        return [
            Collection(
                url=f"{self._root}/me/calendars/{quote(each['id'], safe='')}",
                name=one_line(each.get("name") or "Calendar", 60),
                read_only=not each.get("canEdit", True),
                shared=owners[each["id"]] not in ("", me),
                preferred=bool(each.get("isDefaultCalendar")),
                schedules=True,
                addresses=(me,),
            )
            for each in calendars
        ]

    async def changes(self, collection: Collection) -> Changes:
        """The token is a day, and the link that asks for what has changed since."""
        now = self._ctx.now().astimezone(UTC)
        day, _, link = collection.token.partition(" ")
        news = None
        if link:
            try:
                news, link = await self._pages(link)
            except HttpError as error:
                if error.status not in (400, 404, 410):
                    raise
        if news == [] and day == f"{now:%F}":
            return Changes({}, f"{day} {link}")
        if news is None or day[:7] != f"{now:%Y-%m}":
            span = graph_events.window(now - WATCHED_BEHIND, now + WATCHED_AHEAD)
            _, link = await self._pages(f"{collection.url}/calendarView/delta", span)
        etags = await self._etags(collection, news)
        removed = [each["id"] for each in news or () if "@removed" in each]
        return Changes(etags, f"{now:%F} {link}", removed, is_whole=True)

    async def _etags(self, collection: Collection, news: list[Json] | None) -> dict[str, str]:
        """A series' ETag need not change with one of its occurrences, so a series that may have changed gets none."""
        asked = {"$select": "id,type" if collection.token else _PROPERTIES, "$top": 500}
        events, _ = await self._pages(f"{collection.url}/events", asked)
        if not collection.token:
            self._listed = {each["id"]: each for each in events if each.get("type") != _SERIES}
        named = {each.get("seriesMasterId") or each["id"] for each in news or ()}
        any_series = news is None or any("@removed" in each for each in news)

        def etag(event: Json) -> str:
            is_in_doubt = event.get("type") == _SERIES and (any_series or event["id"] in named)
            return "" if is_in_doubt else str(event.get("@odata.etag", ""))

        return {each["id"]: etag(each) for each in events}

    async def fetch(self, collection: Collection, hrefs: Sequence[str]) -> list[RemoteItem]:
        return [self._item(collection, href, self._listed.pop(href, None) or await self._event(href)) for href in hrefs]

    async def _event(self, href: str) -> Json | None:
        if "/" in href and href.endswith(".ics"):  # Pulse's name for one that Graph has not been given yet
            return None
        try:
            event = await self._json("GET", self._url(href), params={"$select": _PROPERTIES})
            if event.get("type") == _SERIES:
                event = await self._json("GET", self._url(href), params=_WHOLE_SERIES)
        except HttpError as error:
            if error.status == 404:
                return None
            raise
        return event

    def _item(self, collection: Collection, href: str, event: Json | None) -> RemoteItem:
        if event is None:
            return RemoteItem(href)
        etag = event.get("@odata.etag", "")
        try:
            entries = graph_events.entries_of(event, collection.addresses)
            return RemoteItem(href, etag, calendar_text([events_text(entries)], [], heading=""))
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            return RemoteItem(href, etag, problem=one_line(f"{event.get('subject')}: {describe(error)}", 200))

    async def write(self, collection: Collection, old: RemoteItem, text: str) -> str:
        try:
            if old.etag:
                await self._change(collection, old, text)
                return old.href
            return await self._create(collection, old.href, self._series(text))
        except HttpError as error:
            if error.status in (409, 412) or (old.etag and error.status == 404):
                raise ChangedMeanwhile from error
            raise

    async def _create(self, collection: Collection, name: str, series: Series) -> str:
        """Graph makes one event for a transaction's id, however often it is asked."""
        main = series.main
        if main.organizer not in ("", *collection.addresses):
            raise BadInput("Outlook cannot take somebody else's meeting.", "Answer its invitation there.")
        transaction = f"{sha256(name.encode()).hexdigest()[:16]} {main.uid}"
        properties = graph_events.properties(None, main, {}) | {"transactionId": transaction}
        href = str((await self._json("POST", f"{collection.url}/events", json=properties))["id"])
        await self._change_occurrences(collection, href, Series((replace(main, skipped=()),)), series)
        return href

    async def _change(self, collection: Collection, old: RemoteItem, text: str) -> None:
        """An occurrence is written by itself, and an answer takes no condition. So the whole is compared first."""
        event = await self._event(old.href)
        present = self._item(collection, old.href, event)
        if event is None or present.etag != old.etag or not present.text or differences(present.text, old.text):
            raise ChangedMeanwhile
        if not text:
            await self._request("DELETE", self._url(old.href), headers={"if-match": old.etag})
            return
        before = self._series(old.text)
        after = self._series(text)
        if set(before.main.skipped) - set(after.main.skipped) and before.main.start == after.main.start:
            raise BadInput("Outlook cannot bring back an occurrence that was cancelled.", "Add it as a new event.")
        if "recurrence" in await self._change_event(collection, event, before.main, after.main):
            before = Series((replace(after.main, skipped=()),))  # Outlook drops the exceptions of a series that moves
        await self._change_occurrences(collection, old.href, before, after)

    async def _change_event(self, collection: Collection, event: Json, old: Entry, new: Entry) -> Json:
        """Returns the properties that it has changed."""
        url = self._url(event["id"])
        if properties := graph_events.properties(old, new, event):
            await self._request("PATCH", url, json=properties, headers={"if-match": event["@odata.etag"]})
        if new.organizer in collection.addresses:
            return properties
        for me in collection.addresses:
            if new.answer_of(me) != old.answer_of(me) and new.answer_of(me) in _ANSWERING:
                await self._request("POST", f"{url}/{_ANSWERING[new.answer_of(me)]}", json={"sendResponse": True})
        return properties

    async def _change_occurrences(self, collection: Collection, href: str, before: Series, after: Series) -> None:
        main = after.main

        def occurrence(series: Series, slot: When) -> Entry:
            usual = replace(main, start=slot, end=later(slot, main.length), rule="", skipped=(), replaces=slot)
            return next((each for each in series.entries if each.replaces == slot), usual)

        gaps = [slot for slot in main.skipped if slot not in before.main.skipped]
        exceptions = [each.replaces for each in (*after.entries, *before.entries) if each.replaces is not None]
        for slot in dict.fromkeys([*gaps, *exceptions]):
            old = occurrence(before, slot)
            new = occurrence(after, slot)
            if slot not in gaps and says_the_same(old, new):
                continue
            if not (event := await self._occurrence(href, main, old)):
                continue
            if slot in gaps:
                await self._request("DELETE", self._url(event["id"]), headers={"if-match": event["@odata.etag"]})
            else:
                await self._change_event(collection, event, old, new)

    async def _occurrence(self, href: str, main: Entry, entry: Entry) -> Json | None:
        asked = graph_events.window_around(entry.start) | {"$select": f"{_PROPERTIES},occurrenceId"}
        near, _ = await self._pages(f"{self._url(href)}/instances", asked)
        return next((each for each in near if graph_events.slot_of(each, main) == entry.replaces), None)

    async def propose(self, href: str, entry: Entry, proposed: Entry, note: str) -> None:
        """Graph takes a new time only with an answer, which is 'maybe'."""
        if entry.replaces is not None:
            if not (event := await self._occurrence(href, replace(entry, start=entry.replaces), entry)):
                raise BadInput("Outlook no longer has that occurrence.", "Run: pulse calendar sync")
            href = event["id"]
        answer = {"comment": note, "sendResponse": True, "proposedNewTime": graph_events.time_slot(proposed)}
        await self._request("POST", f"{self._url(href)}/tentativelyAccept", json=answer)

    def _series(self, text: str) -> Series:
        return Series().holding(entries_in(text, self._ctx.zone))

    def _url(self, href: str) -> str:
        return f"{self._root}/me/events/{quote(href, safe='')}"

    async def _pages(self, url: str, parameters: Json | None = None) -> tuple[list[Json], str]:
        """All that is listed, and the link for the next changes if there is one."""
        found = []
        while True:
            page = await self._json("GET", url, **({"params": parameters} if parameters else {}))
            if not isinstance(page.get("value"), list):
                raise HttpError("Microsoft Graph answered with no list.", 502)
            found += page["value"]
            if "@odata.nextLink" not in page:
                return found, page.get("@odata.deltaLink", "")
            url = page["@odata.nextLink"]
            parameters = None

    async def _json(self, method: str, url: str, **options: Any) -> Json:
        return dict((await self._request(method, url, **options)).json())

    async def _request(self, method: str, url: str, headers: dict[str, str] | None = None, **options: Any) -> Response:
        headers = {"prefer": _PREFER, **(headers or {})}
        try:
            return await self._account.request(method, url, headers=headers, max_bytes=_LARGEST_PAGE, **options)
        except HttpError as error:
            with suppress(HttpError, KeyError, TypeError):
                if error.response and (reason := error.response.json()["error"]["code"]):
                    error.message = f"Outlook answered {error.status} ({one_line(reason, 60)})."
            raise
