"""Reaching the skills and tools that are not in every prompt."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator, Mapping
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from pulse_tui.actions.catalog import tools_of
from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.needs import LOAD_SKILL
from pulse_tui.actions.registry import Skill
from pulse_tui.core.text import excerpt, one_line
from pulse_tui.formats.decoding import decode
from pulse_tui.sdk import BadInput, Call, Effect, Pack, Result
from pulse_tui.search.keywords import terms_of
from pulse_tui.tools.versions import read_bytes

# Small models often send the object as JSON text.
Arguments = Annotated[
    dict[str, Any], BeforeValidator(lambda value: json.loads(value) if isinstance(value, str) else value)
]
MOST_SCHEMA_BYTES = 14_000
MOST_MATCHES = 6
LONGEST_TEXT = 60_000

pack = Pack()


@pack.tool(effect=Effect.READ, title="Find tools for {task}")
async def find_tools(ctx: LiveContext, task: str) -> Result:
    """Get more tools, if none of yours fits what the person wants done. Not for sums, knowledge or writing."""
    await ctx.services.list_new_servers()
    catalog = await ctx.services.catalog()
    needs = catalog.choose(task)
    names = [spec.name for spec in await catalog.specs(tools_of(needs))]
    if advice := await ctx.services.search_advice(task):
        return Result(names, advice)
    if not names:
        return Result([], "No tool fits that. If it only takes words, write them yourself.")
    skills = [need.skill for need in needs if LOAD_SKILL in need.tools]
    also = f" These skills may fit: {', '.join(skills)}." if skills else ""
    return Result(names, f"These tools can now be called: {', '.join(names)}.{also}")


def best_matches(query: str, described: Mapping[str, str]) -> list[str]:
    """A word counts for more in a name, and for less the more entries hold it."""
    scores = dict.fromkeys(described, 0.0)
    for term in terms_of(query):
        stem = term.removesuffix("s") if len(term) > 3 else term
        holding = [name for name, text in described.items() if stem in f"{name} {text}".lower()]
        for name in holding:
            scores[name] += (2 if stem in name.lower() else 1) / len(holding)
    return sorted((name for name in scores if scores[name]), key=lambda name: -scores[name])[:MOST_MATCHES]


@pack.tool(effect=Effect.READ, title="Load the skill {name}")
async def load_skill(ctx: LiveContext, name: str, query: str = "", file: str = "") -> Result:
    """Get a skill's instructions and tools; any other name searches the skills. query picks among many tools, and
    file reads one of the skill's files. Not needed twice."""
    registry = ctx.services.registry
    if name not in (known := registry.descriptions()):
        if matches := best_matches(f"{name} {query}", known):
            lines = [f"- {each}: {one_line(known[each], 300)}" for each in matches]
            return Result(
                "\n".join([f"No skill is named '{name}'. Load one of these:", *lines]),
                f"Searched the skills for {name}",
            )
        await registry.skill(name)  # it says why not
    skill = await registry.skill(name)
    if file:
        return Result(excerpt(_own_file(ctx, skill, file), LONGEST_TEXT, "[too long: the middle is left out]"))
    instructions = excerpt(
        skill.instructions.strip() or skill.description, LONGEST_TEXT, "[too long: the middle is left out]"
    )
    return Result("\n".join([instructions, *_files(skill), *_tools(skill, query)]))


def _tools(skill: Skill, query: str) -> list[str]:
    tools = {tool.name: tool for tool in skill.pack.tools.values()}
    schemas = {
        name: json.dumps(vars(tool.spec), separators=(",", ":"), ensure_ascii=False) for name, tool in tools.items()
    }
    if sum(map(len, schemas.values())) <= MOST_SCHEMA_BYTES:
        return ["Call these with use_tool:", *schemas.values()] if schemas else []
    if chosen := best_matches(query, {name: tool.description for name, tool in tools.items()}):
        return ["Call these with use_tool; another query finds others:", *(schemas[name] for name in chosen)]
    return [
        f"It has {len(tools)} tools. Load it again with a query to get some of them: {one_line(', '.join(tools), 4000)}"
    ]


def _files(skill: Skill) -> list[str]:
    if skill.folder is None or skill.pack.tools:
        return []
    names = [name for name in islice(_names_in(skill.folder), 2000) if name != "SKILL.md"]
    if not names:
        return []
    return [f"Its files, in {skill.folder}; load_skill with file reads one: {one_line(', '.join(names), 2000)}"]


def _names_in(root: Path) -> Iterator[str]:
    for parent, folders, files in os.walk(root):
        folders[:] = sorted(name for name in folders if name[0] != "." and name != "node_modules")
        yield from (str(Path(parent, name).relative_to(root)) for name in sorted(files) if name[0] != ".")


def _own_file(ctx: LiveContext, skill: Skill, file: str) -> str:
    if skill.folder is None:
        raise BadInput(f"The skill '{skill.name}' has no files.")
    path = ctx.guard.resolve(skill.folder / file)
    root = skill.folder.resolve()
    # A clone's .git/config can hold the token that it was cloned with.
    if not path.is_relative_to(root) or ".git" in path.relative_to(root).parts or ctx.guard.refusal(path):
        raise BadInput(f"'{file}' is not one of the files of the skill '{skill.name}'.")
    if (text := decode(read_bytes(path))) is None:
        raise BadInput(f"'{file}' is not text.", f"It is at {path}.")
    return text


@pack.tool(effect=Effect.READ)
async def use_tool(ctx: LiveContext, name: str, arguments: Arguments) -> Call:
    """Call a tool of a loaded skill. Not for the tools that you have directly."""
    return Call(name, arguments)
