"""Reading a feed over HTTP, and finding it from its site's address."""

from __future__ import annotations

from dataclasses import replace
from urllib.parse import urljoin, urlsplit

from pulse_tui.sdk import Context, PulseError, in_worker, one_line

from ..bookmarks import Bookmark
from ..formats import Listing, parse

MOST_CANDIDATES = 3
"""Of the feeds that a page names, this many are tried."""
_USUAL_PLACES = ("/feed", "/rss.xml", "/atom.xml", "/feed.xml", "/index.xml")
_ACCEPT = "application/atom+xml, application/rss+xml, application/feed+json, application/xml;q=0.9, */*;q=0.8"


class Server:
    """Leave to reach a private network goes with the one address, and not with those that its page names."""

    def __init__(self, ctx: Context, address: str, *, private: bool) -> None:
        self._ctx = ctx
        self._address = address
        self._private = private

    async def read(self, url: str, before: Bookmark | None = None) -> tuple[Listing, Bookmark]:
        conditions = {"if-none-match": before.etag, "if-modified-since": before.modified} if before else {}
        headers = {"accept": _ACCEPT} | {name: value for name, value in conditions.items() if value}
        private = self._private and urlsplit(url).netloc == urlsplit(self._address).netloc
        answer = await self._ctx.fetch(url, private=private, headers=headers)
        if before and answer.is_unchanged:
            return Listing("feed", before.title, ()), replace(before, problem="")
        listing = await in_worker(parse, answer.content, answer.url, answer.charset)
        if listing.cut_short:
            # Its last entry may be half of one, and would be remembered so.
            problem = "It breaks off, so some entries may be missing."
            return replace(listing, entries=listing.entries[:-1]), Bookmark(url, title=listing.title, problem=problem)
        etag = answer.conditions.get("if-none-match", "")
        modified = answer.conditions.get("if-modified-since", "")
        return listing, Bookmark(url, etag, modified, title=one_line(listing.title))

    async def discover(self) -> tuple[Listing, Bookmark]:
        """The address itself if it is a feed, or else the feed of the site that it belongs to."""
        page, bookmark = await self.read(self._address)
        if page.kind != "page":
            return page, bookmark
        named = [entry.url for entry in page.entries[:MOST_CANDIDATES]]
        failures = []
        for url in dict.fromkeys([*named, *(urljoin(self._address, place) for place in _USUAL_PLACES)]):
            try:
                if (found := await self.read(url))[0].kind == "feed":
                    return found
            except PulseError as error:
                failures.append(error)
        if named and failures:
            raise PulseError(f"The feed that its page names cannot be read. {failures[0]}")
        raise PulseError("It is a web page that names no feed.", "Give the address of the site's RSS or Atom feed.")
