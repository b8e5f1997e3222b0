"""A CalDAV or CardDAV server."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin

from pulse_tui.core.text import one_line
from pulse_tui.formats.content_lines import Component
from pulse_tui.net import webdav
from pulse_tui.net.http import HttpError
from pulse_tui.net.webdav import Request, Resource, path_of
from pulse_tui.sdk.syncing.links import digest
from pulse_tui.sdk.syncing.server import ChangedMeanwhile, Changes, Collection, RemoteItem

if TYPE_CHECKING:
    from pulse_tui.sdk.context import Context

_MAY_WRITE = "d:current-user-privilege-set/d:privilege/*[self::d:all or self::d:write or self::d:write-content]"
_NOT_HERE = (403, 404, 405)
_TOKEN_REFUSED = (400, 403, 409, 410, 412, 415, 501)
_TRUNCATED = 507


@dataclass(frozen=True)
class _Dialect:
    well_known: str
    home_property: str
    resource_type: str
    report: str
    data: str
    media_type: str
    suffix: str


_CALDAV = _Dialect(
    "caldav", "cal:calendar-home-set", "cal:calendar", "cal:calendar-multiget", "cal:calendar-data", "calendar", "ics"
)
_CARDDAV = _Dialect(
    "carddav",
    "card:addressbook-home-set",
    "card:addressbook",
    "card:addressbook-multiget",
    "card:address-data",
    "vcard",
    "vcf",
)


class DavServer:
    """An item's address is its path, which is looked for on its collection's host."""

    def __init__(self, ctx: Context, request: Request, url: str, login: str, component: str) -> None:
        self._ctx = ctx
        self._request = request
        self._url = url
        self._component = component
        self._dialect = _CARDDAV if component == "VCARD" else _CALDAV
        self._cursor = f"principal.{digest(f'{login} {url}')}"

    async def collections(self) -> list[Collection]:
        """What the server says of the person is asked once a day."""
        today = self._ctx.now().date().isoformat()
        principal = await self._ctx.cursor(self._cursor, {})
        if principal.get("day") == today:
            try:
                return await self._collections_of(principal)
            except HttpError as error:
                if error.status not in _NOT_HERE:
                    raise
        principal = await self._principal() | {"day": today}
        await self._ctx.move_cursor(self._cursor, principal)
        return await self._collections_of(principal)

    async def _principal(self) -> dict[str, Any]:
        url = await webdav.find_principal(self._request, self._url, self._dialect.well_known)
        asked = [self._dialect.home_property, "cal:calendar-user-address-set", "cal:schedule-inbox-URL"]
        answer = await webdav.propfind(self._request, url, asked, depth=0)
        found = {name: [href for each in answer.resources for href in each.hrefs(name)] for name in asked}
        homes, addresses, inboxes = found.values()
        mail_addresses = [each[7:].lower() for each in addresses if each.lower().startswith("mailto:")]
        says_it_schedules = bool(inboxes) or "calendar-auto-schedule" in answer.headers.get("dav", "")
        return {
            "path": path_of(url),
            "homes": homes or ([url] if url == self._url else []),
            "addresses": mail_addresses,
            "schedules": says_it_schedules and bool(mail_addresses),
            "preferred": await self._preferred(inboxes[0]) if inboxes and self._component == "VEVENT" else [],
        }

    async def _preferred(self, inbox: str) -> list[str]:
        name = "cal:schedule-default-calendar-URL"
        try:
            answer = await webdav.propfind(self._request, inbox, [name], depth=0)
        except HttpError as error:
            if error.status not in _NOT_HERE:
                raise
            return []
        return [path_of(href).rstrip("/") for each in answer.resources for href in each.hrefs(name)]

    async def _collections_of(self, principal: dict[str, Any]) -> list[Collection]:
        asked = ["d:resourcetype", "d:displayname", "d:sync-token", "d:current-user-privilege-set", "d:owner"]
        asked.append("cal:supported-calendar-component-set")
        found = []
        for home in principal["homes"]:
            answer = await webdav.propfind(self._request, home, asked, depth=1)
            found += [self._collection(each, principal) for each in answer.resources if self._fits(each)]
        return found

    def _fits(self, resource: Resource) -> bool:
        components = resource.find("cal:supported-calendar-component-set/cal:comp/@name")
        takes_it = self._dialect is _CARDDAV or not components or self._component in components
        return takes_it and bool(resource.find(f"d:resourcetype/{self._dialect.resource_type}"))

    def _collection(self, resource: Resource, principal: dict[str, Any]) -> Collection:
        path = path_of(resource.url).rstrip("/")
        owners = [path_of(each).rstrip("/") for each in resource.hrefs("d:owner")]
        return Collection(
            url=urljoin(resource.url, f"{path}/"),
            name=one_line(resource.name, 60),
            read_only=bool(resource.find("d:current-user-privilege-set")) and not resource.find(_MAY_WRITE),
            shared=bool(owners) and principal["path"].rstrip("/") not in owners,
            preferred=path in principal["preferred"],
            schedules=principal["schedules"],
            addresses=tuple(principal["addresses"]),
            token=resource.text("d:sync-token"),
        )

    async def changes(self, collection: Collection) -> Changes:
        if collection.token:
            try:
                return await self._changes_since(collection)
            except HttpError as error:
                if error.status not in _TOKEN_REFUSED:
                    raise
        answer = await webdav.propfind(self._request, collection.url, ["d:getetag", "d:resourcetype"], depth=1)
        return Changes(_etags(collection, answer.resources), "", is_whole=True)

    async def _changes_since(self, collection: Collection) -> Changes:
        token = collection.token
        etags: dict[str, str] = {}
        removed = []
        while True:
            answer = await webdav.sync_report(self._request, collection.url, token)
            etags |= _etags(collection, answer.resources)
            removed += [path_of(each.url) for each in answer.resources if each.status == 404]
            has_more = answer.sync_token != token and any(each.status == _TRUNCATED for each in answer.resources)
            token = answer.sync_token
            if not has_more:
                return Changes(etags, token, removed)

    async def fetch(self, collection: Collection, hrefs: Sequence[str]) -> list[RemoteItem]:
        dialect = self._dialect
        answer = await webdav.multiget(self._request, collection.url, dialect.report, dialect.data, hrefs)
        found = {path_of(each.url): each for each in answer.resources}
        return [await self._item(collection, href, found.get(href)) for href in hrefs]

    async def _item(self, collection: Collection, href: str, resource: Resource | None) -> RemoteItem:
        """Only a plain 'not found' means that an item is gone. For one that was left out, the server is asked again."""
        if resource and resource.status in (404, 410):
            return RemoteItem(href)
        if resource and (text := resource.text(self._dialect.data)):
            return RemoteItem(href, resource.text("d:getetag"), text)
        try:
            answer = await self._request("GET", urljoin(collection.url, href))
        except HttpError as error:
            if error.status in (404, 410):
                return RemoteItem(href)
            if error.status not in (403, 500):
                raise
            return RemoteItem(href, problem=f"the server answered {error.status}")
        if not answer.text:
            return RemoteItem(href, problem="the server gave no text")
        return RemoteItem(href, answer.headers.get("etag", ""), answer.text)

    async def write(self, collection: Collection, old: RemoteItem, text: str) -> str:
        url = urljoin(collection.url, old.href)
        condition = {"if-match": old.etag} if old.etag else {"if-none-match": "*"}
        try:
            if text:
                headers = condition | {"content-type": f"text/{self._dialect.media_type}; charset=utf-8"}
                await self._request("PUT", url, content=Component.parse(text).folded().encode(), headers=headers)
            else:
                await self._request("DELETE", url, headers=condition)
        except HttpError as error:
            if error.status == 412 or (old.etag and error.status in (404, 410)):
                raise ChangedMeanwhile from error
            raise
        return old.href


def new_href(collection: Collection, name: str, component: str) -> str:
    """An address at which nothing is yet."""
    return f"{path_of(collection.url)}{name}.{(_CARDDAV if component == 'VCARD' else _CALDAV).suffix}"


def _etags(collection: Collection, resources: list[Resource]) -> dict[str, str]:
    own = path_of(collection.url).rstrip("/")
    items = (each for each in resources if each.status == 200 and not each.find("d:resourcetype/d:collection"))
    return {path_of(each.url): each.text("d:getetag") for each in items if path_of(each.url).rstrip("/") != own}
