"""Pulse explaining itself, from its own manual."""

from __future__ import annotations

import asyncio
import re
from contextlib import closing
from pathlib import Path
from typing import Annotated

import apsw
from pydantic import Field

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.registry import Skill
from pulse_tui.core.text import excerpt
from pulse_tui.sdk import Effect, Pack, Result
from pulse_tui.search.keywords import any_of, indexed, terms_of
from pulse_tui.tools import settings

CONNECT = "pulse_connect"
LONGEST_ANSWER = 2400
LONGEST_PASSAGE = 900
_PACKAGE = Path(__file__).parents[1]
FOLDER = _PACKAGE / "manual" if (_PACKAGE / "manual").is_dir() else _PACKAGE.with_name("docs")
"""Inside the package when it came from a wheel; beside it in a checkout."""
_CONNECTING = "connecting"
_NOT_SEARCHED = ("README", "architecture", "performance", "sdk", "limits")
_HEADING = re.compile(r"#{1,3} (.+)")
_BLOCK = re.compile(r"```.*?```|[^\n]+(?:\n(?!```)[^\n]+)*", re.DOTALL)

pack = Pack()
pack.include(settings.part)
skill = Skill.built_in(
    "pulse",
    pack,
    "Answer questions about Pulse from pulse_manual, and never from memory. Keys and passwords are typed into a form "
    "or a shell, never into chat.",
    FOLDER,
)


@pack.tool(effect=Effect.READ, title="Read the manual on {question}")
async def manual(ctx: LiveContext, question: Annotated[str, Field(description="In English.")]) -> Result:
    """Look up how to do something in Pulse itself, or how it works."""
    return Result(await asyncio.to_thread(passages_on, question))


@pack.tool(effect=Effect.READ, title="Show how to connect {what}")
async def connect(ctx: LiveContext, what: Annotated[str, Field(description="Such as Telegram or mail.")]) -> Result:
    """Get the steps to connect an account, a chat app or a model to Pulse. Only the person can carry them out."""
    steps = await asyncio.to_thread(passages_on, what, page=_CONNECTING)
    return Result(steps, f"Not connected yet. These are the steps for {what}.", hint="(/start lists the forms)")


def form_named_in(steps: str) -> tuple[str, str] | None:
    """The dashboard's command, with its word, if the steps are those of one section on connecting."""
    found = re.search(r"`/(start|setup) ?(\w*)`", steps)
    is_one_section = re.findall(r"([\w-]+)\.md\)\n", steps) == [_CONNECTING]
    return (found[1], found[2]) if found and is_one_section else None


def passages_on(question: str, page: str = "") -> str:
    """The best that fit in an answer. If `page` has a section whose heading names the question, that alone."""
    if not (terms := terms_of(question)):
        return "Ask with a few words."
    with closing(apsw.Connection(":memory:")) as index:
        index.execute(
            "CREATE VIRTUAL TABLE passages USING fts5(heading, body, page UNINDEXED, shown UNINDEXED, tokenize=porter)"
        )
        index.executemany("INSERT INTO passages VALUES (?, ?, ?, ?)", _passages())
        sql = "SELECT shown FROM passages WHERE passages MATCH ? AND page GLOB ? ORDER BY bm25(passages, 4, 1) LIMIT ?"
        named = index.execute(sql, (f"heading: ({any_of(terms)})", page, 1)).fetchall()
        found = [str(row[0]) for row in named or index.execute(sql, (any_of(terms), "*", 3))]
    return excerpt("\n\n".join(found), LONGEST_ANSWER) or "The manual says nothing of that."


def _passages() -> list[tuple[str, str, str, str]]:
    """Each section, cut between paragraphs where it is long."""
    passages = []
    for file in sorted(FOLDER.rglob("*.md")):
        if file.stem in _NOT_SEARCHED:
            continue
        name = file.relative_to(FOLDER).as_posix()
        for heading, body in _sections(file.read_text("utf-8")):
            passages.append((indexed(heading), indexed(body), file.stem, f"{heading} ({name})\n{body}"))
    return passages


def _sections(page: str) -> list[tuple[str, str]]:
    sections: list[tuple[str, str]] = []
    heading = ""
    for block in _BLOCK.findall(page):
        if found := _HEADING.fullmatch(block):
            heading = found[1]
        elif sections and sections[-1][0] == heading and len(sections[-1][1]) + len(block) < LONGEST_PASSAGE:
            sections[-1] = (heading, f"{sections[-1][1]}\n{block}")
        else:
            sections.append((heading, block))
    return sections
