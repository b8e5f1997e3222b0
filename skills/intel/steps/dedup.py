"""Step 2: keep what has not been seen, and mark what only tells a known story again."""

from __future__ import annotations

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

from ..formats import Entry
from ..store import Item, PackedItems, State
from ..words import in_order, words
from .fetch import Fetched

FIRST_TASTE = 3
"""A source's first reading brings this many entries whatever their age, so that a quiet one shows that it works."""
RETOLD_WITHIN = timedelta(days=30)
REPOSTED_WITHIN = timedelta(days=3)
"""Later than this, a source that repeats a headline is running a series."""
MOST_PER_WORD = 300
"""A headline is compared with no more than this many of the latest that share each of its words."""
_TRACKING = re.compile(
    r"(utm|mc|pk|mtm|at|_hs)_?(source|medium|campaign|term|content|id|cid|eid|enc|mi|name)|utm_\w+|\w*clid|igshid"
    r"|ref|ref_src|ref_url|cmpid|ncid|ocid|smid|spm|amp|mkt_tok",
    re.IGNORECASE,
)
_BYLINE = re.compile(r"\s+[-|–—·]\s+(?:[^\s\d]+\s?){1,4}$")
_NEGATIONS = frozenset(("no", "not", "never", "t", "without"))


def canonical(url: str) -> str:
    """The same for every spelling of one page's address. For comparing only: it may not be fetchable."""
    parts = urlsplit(url)
    host = re.sub(r"^(?:.*@)?(?:(?:www|m|mobile|amp)\.(?=.+\.))?|:(?:80|443)$", "", parts.netloc.lower())
    path = re.sub(r"/(?:amp/?|index\.(?:html?|php))?$", "", unquote(parts.path))
    query = sorted(pair for pair in parse_qsl(parts.query, keep_blank_values=True) if not _TRACKING.fullmatch(pair[0]))
    if host == "youtu.be":
        host = "youtube.com"
        query = [("v", path[1:])]
        path = "/watch"
    route = parts.fragment if parts.fragment.startswith(("/", "!")) else ""
    return f"{host}{path}" + (f"?{urlencode(query)}" if query else "") + (f"#{route}" if route else "")


def unseen(topic: str, fetched: Iterable[Fetched], known: set[str], now: datetime, max_age: timedelta) -> list[Item]:
    """The entries that their own source has not listed before. Weightier sources come first, to be the original."""
    items: dict[str, Item] = {}
    for each in sorted(fetched, key=lambda each: -each.source.weight):
        for place, entry in enumerate(sorted(each.entries, key=lambda entry: entry.dated or now, reverse=True)):
            if (key := _key(topic, each.source.address, entry)) in known or key in items:
                continue
            old = entry.dated and now - entry.dated > max_age and not (each.first and place < FIRST_TASTE)
            items[key] = Item(
                key=key,
                story=key,
                topic=topic,
                address=each.source.address,
                source=each.label,
                title=entry.title,
                url=entry.url,
                text=entry.text,
                dated=entry.dated,
                found=now,
                state=State.OLD if old else State.NEW,
            )
    return list(items.values())


def _key(topic: str, address: str, entry: Entry) -> str:
    # Some feeds give all their entries one guid or one link, so neither is enough alone.
    identity = (topic, address, entry.guid, canonical(entry.url), entry.title)
    return hashlib.sha256("\n".join(identity).encode(errors="replace")).hexdigest()[:24]


def against_history(items: Iterable[Item], history: PackedItems) -> list[Item]:
    return dedup(items, history.unpacked())


def dedup(items: Iterable[Item], history: Iterable[Item]) -> list[Item]:
    items = list(items)
    history = list(history)
    stories = Stories(history, shared=set(_shared_links(items)))
    marked = []
    for item in items:
        if original := stories.original_of(item):
            item = replace(item, story=original.story, state=State.OLD if item.state is State.OLD else State.DUPLICATE)
        stories.add(item)
        marked.append(item)
    return marked


def _shared_links(items: Sequence[Item]) -> Iterator[str]:
    """Links that one reading of a source gave to several headlines, as a changelog or a podcast does."""
    headlines = defaultdict(set)
    for item in items:
        headlines[item.address, item.found, item.url.partition("#")[0]].add(item.title)
    return (canonical(url) for (*_, url), titles in headlines.items() if len(titles) > 1)


class Stories:
    """The items met so far, indexed by link, by their text's opening and by the words of their headline."""

    def __init__(self, history: Sequence[Item], shared: Iterable[str] = ()) -> None:
        self._shared = {"", *shared, *_shared_links(history)}
        self._by_link: dict[str, Item] = {}
        self._by_opening: dict[str, Item] = {}
        self._by_word: defaultdict[str, list[int]] = defaultdict(list)
        self._headlines: list[tuple[Item, frozenset[str]]] = []
        for item in history:
            self.add(item)

    def add(self, item: Item) -> None:
        self._by_link[self._link(item)] = item
        self._by_opening[_opening(item)] = item
        for word in (headline := _headline(item)):
            self._by_word[word].append(len(self._headlines))
        self._headlines.append((item, headline))

    def original_of(self, item: Item) -> Item | None:
        return next((other for other in self._matches(item) if _counts_against(other, item)), None)

    def _link(self, item: Item) -> str:
        link = canonical(item.url)
        return f"{link} {item.title}" if link in self._shared else link

    def _matches(self, item: Item) -> Iterator[Item]:
        if item.url and (other := self._by_link.get(self._link(item))):
            yield other
        # One source's entries often open with the same boilerplate.
        opening = _opening(item)
        if opening and (other := self._by_opening.get(opening)) and other.address != item.address:
            yield other
        headline = _headline(item)
        overlaps = Counter(at for word in headline for at in self._by_word.get(word, [])[-MOST_PER_WORD:])
        for other, theirs in (self._headlines[at] for at, overlap in overlaps.items() if overlap >= len(headline) / 2):
            apart = abs(item.time - other.time)
            if other.address != item.address:
                if apart <= RETOLD_WITHIN and _alike(headline, theirs):
                    yield other
            # Within one source, what looks like a byline may be the name of a part.
            elif apart <= REPOSTED_WITHIN and _alike(words(item.title), words(other.title)):
                yield other


def _counts_against(other: Item, item: Item) -> bool:
    """An old page that another source brings up today was never weighed, and is news now."""
    return other.state is not State.OLD or item.state is State.OLD or other.address == item.address


def _headline(item: Item) -> frozenset[str]:
    """Empty if it is too short to tell one story from another."""
    bare = words(_BYLINE.sub("", item.title))
    telling = bare if len(bare) >= 4 else words(item.title)
    return telling if len(telling) >= 4 else frozenset()


def _opening(item: Item) -> str:
    opening = in_order(item.text[:600])[:30]
    return " ".join(opening) if len(opening) == 30 else ""


def _alike(one: frozenset[str], other: frozenset[str]) -> bool:
    """One headline may add words to the other. A changed word, number or negation makes it another story."""
    short, long = sorted((one, other), key=len)
    decisive = any(word in _NEGATIONS or re.search(r"\d", word) for word in one ^ other)
    return not decisive and len(short - long) <= len(short) // 12 and len(short) >= 0.65 * len(long)
