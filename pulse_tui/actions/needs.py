"""Kinds of request, each with the tools that it calls for."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from pathlib import Path

from pulse_tui.core.messages import ToolSpec
from pulse_tui.formats.decoding import decode

EXAMPLES = "examples.txt"
NO_TOOL = "none"
LOAD_SKILL = "load_skill"


@dataclass(frozen=True)
class Need:
    tools: tuple[str, ...]
    texts: tuple[str, ...]
    """Example requests or, for want of them, a description."""
    skill: str = ""

    @property
    def is_small_talk(self) -> bool:
        """Or anything else that a model answers by itself."""
        return not self.tools

    @classmethod
    def of_tool(cls, name: str, description: str, skill: str) -> Need:
        return cls((name,), (name.replace("_", " "), description), skill)

    @classmethod
    def of_skill(cls, name: str, description: str) -> Need:
        return cls((LOAD_SKILL,), (name, description), name)


@dataclass(frozen=True)
class Listing:
    """What a source of skills can do, as far as that is known without loading or starting them."""

    needs: tuple[Need, ...] = ()
    specs: tuple[ToolSpec, ...] = ()
    """Those of tools that can be offered without their skill being loaded."""


def examples_in(folder: Path, skill: str = "") -> list[Need]:
    """Each line that starts with # names tools, and the lines under it are requests that call for them."""
    if not (file := folder / EXAMPLES).is_file():
        return []
    return _read(file, file.stat().st_mtime_ns, skill)


@functools.lru_cache(maxsize=256)
def _read(file: Path, changed_at: int, skill: str) -> list[Need]:
    groups: list[tuple[tuple[str, ...], list[str]]] = []
    for line in map(str.strip, (decode(file.read_bytes()) or "").splitlines()):
        if line.startswith("#"):
            names = line.lstrip("#").replace(",", " ").split()
            groups.append((tuple(name for name in names if name != NO_TOOL), []))
        elif line and groups:
            groups[-1][1].append(line)
    return [Need(tools, tuple(requests), skill) for tools, requests in groups if requests]
