"""WebDAV's questions and answers, which CalDAV and CardDAV share."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, TypeAlias
from urllib.parse import quote, unquote, urljoin, urlsplit

from pulse_tui.net.http import HttpError, Response

Request: TypeAlias = Callable[..., Awaitable[Response]]
"""Like `Http.request`, with the account's login."""
NAMESPACES = {"d": "DAV:", "cal": "urn:ietf:params:xml:ns:caldav", "card": "urn:ietf:params:xml:ns:carddav"}
LARGEST_ANSWER = 100_000_000
MISDIRECTED = 421
"""The status of a request that was not sent, since its address may not be given the login."""
_PATIENCE_SECONDS = 120
"""Some servers read every item of a collection before they answer."""


@dataclass(frozen=True)
class Resource:
    """One entry of a multistatus answer. Its properties are named by XPath, with the prefixes of NAMESPACES."""

    url: str
    status: int
    element: Any

    def find(self, path: str) -> list[Any]:
        answered = "d:propstat[contains(d:status, ' 200')]/d:prop"
        return list(self.element.xpath(f"{answered}/{path}", namespaces=NAMESPACES))

    def text(self, path: str) -> str:
        return next((each.text or "" for each in self.find(path)), "").strip()

    def hrefs(self, path: str) -> list[str]:
        return [urljoin(self.url, each.text.strip()) for each in self.find(f"{path}/d:href") if each.text]

    @property
    def name(self) -> str:
        """Of a collection. Radicale gives the path as the name of one that has none."""
        path = unquote(path_of(self.url)).strip("/")
        stated = self.text("d:displayname")
        return path.rpartition("/")[2] if stated in ("", path) else stated


@dataclass(frozen=True)
class Multistatus:
    resources: list[Resource]
    sync_token: str
    headers: Any


def path_of(url: str) -> str:
    """In one spelling. Servers escape a path differently from one answer to the next, and iCloud changes the host."""
    return "/".join(quote(unquote(part), safe="@") for part in urlsplit(url).path.split("/"))


async def propfind(request: Request, url: str, properties: Sequence[str], *, depth: int) -> Multistatus:
    return await _ask(request, "PROPFIND", url, "d:propfind", _wanted(properties), depth)


async def find_principal(request: Request, url: str, protocol: str) -> str:
    """The address that stands for the person: `url` itself, if it speaks DAV and names no other.

    `url` may be a site's front page, which then points to DAV from its well-known address.
    """
    refusals = {}
    for place in (url, urljoin(url, f"/.well-known/{protocol}")):
        try:
            answer = await propfind(request, place, ["d:current-user-principal"], depth=0)
        except HttpError as error:
            if error.transient or error.status in (401, MISDIRECTED):
                raise
            refusals[place] = error
            continue
        for resource in answer.resources:
            if principals := resource.hrefs("d:current-user-principal"):
                return principals[0]
    if url in refusals:
        raise refusals[url]
    return url


async def sync_report(request: Request, url: str, token: str) -> Multistatus:
    """It sets no limit, since Nextcloud then skips the rest."""
    body = f"<d:sync-token>{escape(token)}</d:sync-token><d:sync-level>1</d:sync-level>{_wanted(['d:getetag'])}"
    return await _ask(request, "REPORT", url, "d:sync-collection", body, 0)


async def multiget(request: Request, url: str, report: str, data: str, paths: Iterable[str]) -> Multistatus:
    hrefs = "".join(f"<d:href>{escape(path)}</d:href>" for path in paths)
    return await _ask(request, "REPORT", url, report, _wanted(["d:getetag", data]) + hrefs, 1)


def _wanted(properties: Sequence[str]) -> str:
    return f"<d:prop>{''.join(f'<{name}/>' for name in properties)}</d:prop>"


async def _ask(request: Request, method: str, url: str, root: str, body: str, depth: int) -> Multistatus:
    prefixes = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    content = f'<?xml version="1.0" encoding="utf-8"?><{root} {prefixes}>{body}</{root}>'.encode()
    headers = {"depth": str(depth), "content-type": "application/xml; charset=utf-8"}
    return _parsed(
        await request(
            method, url, content=content, headers=headers, max_bytes=LARGEST_ANSWER, timeout=_PATIENCE_SECONDS
        )
    )


def _parsed(answer: Response) -> Multistatus:
    """Strictly: half of a listing must not pass for the whole."""
    from lxml import etree

    # XML forbids these, and servers pass them on from what people have pasted into an event.
    content = answer.content.translate(None, bytes({*range(32)} - {9, 10, 13}))
    try:
        root = etree.fromstring(content.lstrip(), etree.XMLParser(resolve_entities=False, huge_tree=True))
    except etree.XMLSyntaxError:
        root = None
    if root is None or root.tag != "{DAV:}multistatus":
        raise HttpError(f"{urlsplit(answer.url).hostname} did not answer as a DAV server does.", answer.status)
    resources = []
    for element in root.iterfind("{DAV:}response"):
        status = re.search(r" (\d{3})\b", element.findtext("{DAV:}status", ""))
        url = urljoin(answer.url, element.findtext("{DAV:}href", "").strip())
        resources.append(Resource(url, int(status[1]) if status else 200, element))
    return Multistatus(resources, root.findtext("{DAV:}sync-token", "").strip(), answer.headers)
