"""RSS, Atom and JSON Feed."""

from __future__ import annotations

import json
import re
from calendar import timegm
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from io import BytesIO
from typing import Any

from pulse_tui.sdk import PulseError, html_to_text

from . import markup
from .entries import Entry, Listing, check_number, link

MOST_TAGS = 250_000
LONGEST_HTML = 30_000
_ENTRY = re.compile(r"<(?:item|entry)[\s/>]", re.IGNORECASE)
_END = re.compile(r"</(?:\w+:)?(?:rss|feed|rdf|channel)\s*>", re.IGNORECASE)


def from_xml(text: str, url: str) -> Listing:
    import feedparser

    if text.count("<") > MOST_TAGS:
        raise PulseError(f"It has more than the limit of {MOST_TAGS:,} tags.")
    text = markup.mended(text)
    check_number(len(_ENTRY.findall(text)))
    # As a stream: given text, feedparser would open it if it looked like an address or a file's name.
    stream = BytesIO(text.encode(errors="replace"))
    headers = {"content-type": "application/xml; charset=utf-8"}
    try:
        parsed = feedparser.parse(stream, response_headers=headers, sanitize_html=False, resolve_relative_uris=False)
    except Exception as error:  # its lenient parser lets many kinds through
        raise PulseError("It is a feed, but too damaged to read.") from error
    cut_short = bool(parsed.bozo) and not _END.search(text)
    if cut_short and not parsed.entries:
        raise PulseError("It is a feed, but it breaks off before its first entry.")
    base = url or next((each["href"] for each in parsed.feed.get("links", ()) if link(each.get("href", ""), "")), "")
    entries = tuple(_xml_entry(entry, base) for entry in parsed.entries)
    return Listing("feed", _plain(parsed.feed.get("title_detail")), entries, cut_short)


def _xml_entry(entry: Any, base: str) -> Entry:
    guid = entry.get("id", "")
    written = entry.get("link", "")
    # feedparser offers any guid as the link, and one such as "42" is not a relative address.
    addresses = [link(written, "" if written == guid and not entry.get("links") else base), link(guid, "")]
    addresses += [link(each.get("href", ""), base) for each in entry.get("enclosures", ())]
    texts = [_plain(detail) for detail in (entry.get("summary_detail"), *entry.get("content", ())[:1])]
    text = max(texts, key=len) or html_to_text(entry.get("summary", "")[:LONGEST_HTML])
    url = next(filter(None, addresses), "")
    return Entry.tidied(_plain(entry.get("title_detail")), url, text, guid, _dated(entry))


def _dated(entry: Any) -> datetime | None:
    # As a plain dict, since feedparser's own warns when it offers one of these for the other.
    if when := dict.get(entry, "published_parsed") or dict.get(entry, "updated_parsed"):
        with suppress(ValueError, OverflowError):
            return datetime.fromtimestamp(0, UTC) + timedelta(seconds=timegm(when))
    return None


def _plain(detail: Any) -> str:
    value = str(detail.get("value", ""))[:LONGEST_HTML] if detail else ""
    return html_to_text(value) if value and "html" in detail.get("type", "") else value


def from_json(text: str, url: str) -> Listing:
    try:
        feed = json.loads(text, strict=False)
    except json.JSONDecodeError as error:
        raise PulseError(f"Its JSON is broken on line {error.lineno}: {error.msg}.") from error
    except (ValueError, RecursionError) as error:
        raise PulseError("Its JSON cannot be read.") from error
    if not isinstance(feed.get("items"), list):
        raise PulseError("It is JSON, but not a JSON Feed: it has no list of items.")
    check_number(len(feed["items"]))
    base = url or _field(feed, "feed_url", "home_page_url")
    entries = tuple(_json_entry(item, base) for item in feed["items"] if isinstance(item, dict))
    return Listing("feed", _field(feed, "title"), entries)


def _json_entry(item: dict[str, Any], base: str) -> Entry:
    guid = _field(item, "id")
    dated = None
    with suppress(ValueError, OverflowError):
        when = datetime.fromisoformat(_field(item, "date_published", "date_modified").upper())
        dated = when.replace(tzinfo=when.tzinfo or UTC).astimezone(UTC)
    body = _field(item, "content_text") or html_to_text(_field(item, "content_html")[:LONGEST_HTML])
    url = link(_field(item, "url", "external_url"), base) or link(guid, "")
    return Entry.tidied(_field(item, "title"), url, max(_field(item, "summary"), body, key=len), guid, dated)


def _field(item: dict[str, Any], *names: str) -> str:
    """The first that is set. Numbers are common where the specification asks for text."""
    return next((str(item[name]) for name in names if isinstance(item.get(name), str | int) and item[name] != ""), "")
