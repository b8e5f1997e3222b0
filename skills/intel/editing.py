"""Writing to a topic's file, which keeps the person's comments and layout."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from pulse_tui.sdk import edit_yaml, one_line, read_yaml

from .sources import Source
from .topics import Topic

Written = Mapping[str, object]
"""A source's keys, as they go into the file."""


def write_topic(file: Path, title: str, changes: Mapping[str, str], sources: Sequence[Written]) -> int:
    """Returns how many of the sources were new."""
    known = read_yaml(file, Topic).by_address if file.exists() else {}
    by_address = {Source.model_validate(each).address: each for each in sources}
    fresh = [_shortest(each) for address, each in by_address.items() if address not in known]
    if fresh or changes:
        with edit_yaml(file) as keys:
            keys.update(changes if known else {"title": one_line(title, 80), "schedule": "08:00", **changes})
            listed: Any = keys.setdefault("sources", [])
            if not isinstance(listed, list):
                keys["sources"] = listed = [listed]
            listed.extend(fresh)
    return len(fresh)


def _shortest(source: Written) -> object:
    keys = {key: value for key, value in source.items() if value}
    return keys["url"] if list(keys) == ["url"] else keys


def drop_sources(file: Path, places: Sequence[int]) -> None:
    with edit_yaml(file) as keys:
        for at in sorted(places, reverse=True):
            del keys["sources"][at]
