"""Web pages: GitHub Trending, and the feeds that any other page names."""

from __future__ import annotations

import re
from typing import Any

from pulse_tui.sdk import PulseError

from .entries import Entry, Listing, link

_FEED_TYPE = re.compile(r"application/((rss|atom|rdf)\+xml|feed\+json)")
_FEED_PATH = re.compile(r"(/(feed|rss|atom)(\.xml|\.json|/)?|\.(rss|atom))$", re.IGNORECASE)
_REPOSITORY = re.compile(r"(?:https://github\.com)?/([\w.-]+/[\w.-]+)/?")
_GAINED = re.compile(r"[\d,.]+k? stars? (today|this week|this month)")
_TRENDING = "GitHub Trending"


def read(text: str, url: str) -> Listing:
    import lxml.html

    page = lxml.html.document_fromstring(
        b"<p></p>" + text.encode(errors="replace"), parser=lxml.html.HTMLParser(encoding="utf-8")
    )
    rows = page.xpath("//article[contains(@class, 'Box-row')]")
    if repositories := tuple(filter(None, map(_repository, rows))):
        return Listing("feed", _TRENDING, repositories)
    if url.startswith("https://github.com/trending"):
        if page.xpath("//*[contains(@class, 'blankslate')]"):  # a small language, on a quiet day
            return Listing("feed", _TRENDING, ())
        raise PulseError("No repositories were found on the page. Its layout may have changed.")
    return Listing("page", _words(page, "//title"), _feeds(page, url))


def _repository(row: Any) -> Entry | None:
    names = (_REPOSITORY.fullmatch(href) for href in row.xpath("(.//h1|.//h2|.//h3)//a/@href"))
    if not (name := next((found[1] for found in names if found), "")):
        return None
    about = _words(row, ".//p")
    gained = _GAINED.search(" ".join(" ".join(row.itertext()).split()))
    facts = ", ".join(filter(None, (_words(row, ".//*[@itemprop='programmingLanguage']"), gained and gained[0])))
    return Entry.tidied(name, f"https://github.com/{name}", f"{about} ({facts})" if facts else about)


def _feeds(page: Any, url: str) -> tuple[Entry, ...]:
    """Those that the page declares come first, and among them the comments come last."""
    base = link(next(iter(page.xpath("//base/@href")), ""), url) or url
    declared = [each for each in page.iter("link") if _FEED_TYPE.match(each.get("type", "").lower())]
    declared.sort(key=lambda each: "comments" in f"{each.get('title')} {each.get('href')}".lower())
    linked = [each for each in page.iter("a") if _FEED_PATH.search(each.get("href", ""))]
    addresses = (link(each.get("href", ""), base) for each in (*declared, *linked))
    return tuple(Entry(address, address) for address in dict.fromkeys(addresses) if address)


def _words(element: Any, path: str) -> str:
    return " ".join(str(element.xpath(f"string({path})")).split())
