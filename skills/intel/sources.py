"""Where a topic's items come from, as the person writes it."""

from __future__ import annotations

import re
from typing import Annotated, Any, Literal, Self
from urllib.parse import quote, urlsplit

from pydantic import Field, model_validator

from pulse_tui.sdk import BadInput, Settings, one_line, parsed_by

_KIND = re.compile(r"(search|trending)(?::(.*))?", re.IGNORECASE | re.DOTALL)


def web_address(written: str) -> str:
    """Takes example.org and feed:// addresses too."""
    url = re.sub(r"(?i)^feed:(//)?", "", written.strip())
    bare = "://" not in url
    url = f"https://{url}" if bare else url
    try:
        parts = urlsplit(url)
        host = parts.hostname or ""
        port = parts.port
    except ValueError:
        host = ""
        port = None
    named = re.fullmatch(r"[\w:-][\w.:-]*", host) and (not bare or "." in host or port)
    if not named or parts.scheme not in ("http", "https") or re.search(r"[\\\s]", parts.netloc):
        hint = "Give a feed's or a site's address, 'trending: LANGUAGE' or 'search: WORDS'."
        raise BadInput(f"'{one_line(written, 80)}' is not a web address.", hint)
    return url


def shorthand(written: str) -> dict[str, str]:
    """The keys that a source written as one line stands for."""
    if not (kind := _KIND.fullmatch(written.strip())):
        return {"url": web_address(written)}
    name = kind[1].lower()
    value = " ".join((kind[2] or "").split())
    if name == "search" and not value:
        raise BadInput("A search needs words.", "Write 'search: WORDS'.")
    return {name: value or "all"}


class Source(Settings):
    url: Annotated[str, parsed_by(web_address)] = ""
    trending: str = ""
    """A language on GitHub Trending, or 'all'."""
    since: Literal["daily", "weekly", "monthly"] = "daily"
    search: str = ""
    name: str = ""
    weight: Annotated[float, Field(gt=0, le=10)] = 1
    private: bool = False
    """The name may resolve to a private network."""

    @model_validator(mode="before")
    @classmethod
    def _from_one_line(cls, data: Any) -> Any:
        try:
            return shorthand(data) if isinstance(data, str) else data
        except BadInput as error:
            raise ValueError(str(error)) from error

    @model_validator(mode="after")
    def _of_one_kind(self) -> Self:
        if sum(map(bool, (self.url, self.trending, self.search))) != 1:
            raise ValueError("a source needs exactly one of url, trending and search")
        return self

    @property
    def address(self) -> str:
        """What its history is kept under, and for all but a search, what is fetched."""
        if self.trending:
            language = "" if self.trending.lower() == "all" else "/" + quote(self.trending.lower().replace(" ", "-"))
            return f"https://github.com/trending{language}?since={self.since}"
        return self.url or f"search: {self.search}"

    def label(self, own_title: str = "") -> str:
        """Never with the address's login or query, which may hold a key."""
        parts = urlsplit(self.address)
        place = self.address if self.search else parts.netloc.rpartition("@")[2] + parts.path.rstrip("/")
        return one_line(self.name or own_title or place, 60)
