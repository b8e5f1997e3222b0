"""Working out what a call would do, before anything runs."""

from __future__ import annotations

import asyncio
import hashlib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.steering import with_steering_files
from pulse_tui.core.effects import Effect, Intent
from pulse_tui.core.errors import BadInput, PulseError, describe
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line
from pulse_tui.sdk.claims import Claim
from pulse_tui.sdk.tool import Tool


@dataclass(frozen=True)
class Inspected:
    values: dict[str, Any]
    """The arguments as the tool's function takes them, paths resolved."""
    effect: Effect
    intent: Intent
    failure: str = ""
    """Why the call cannot work, if that is already clear."""
    bad_input: bool = False
    claims: frozenset[Claim] | None = None
    writes: tuple[Path, ...] = ()
    """The files and folders that it may change."""


async def inspect(tool: Tool, arguments: JsonObject, context: LiveContext) -> Inspected:
    """Raises BadInput for arguments that do not fit the tool."""
    given = tool.validated(arguments)
    guard = context.guard
    values = {name: _resolved(value, context) for name, value in given.items()}
    paths = [each for value in values.values() for each in _listed(value) if isinstance(each, Path)]
    shown = {name: guard.shown(value) if isinstance(value, Path) else value for name, value in values.items()}
    title = one_line(tool.title.format(**shown) if tool.title else " ".join([tool.name, *map(str, arguments.values())]))
    if refusal := next(filter(None, map(guard.refusal, paths)), ""):
        return Inspected(values, tool.effect, Intent(title=title, destinations=tuple(map(str, paths)), refusal=refusal))
    try:
        intent = await tool.intent(context, values)
    except (PulseError, OSError) as error:
        failure = context.caller.words_for(error)
        return Inspected(values, tool.effect, Intent(title=title), failure, isinstance(error, BadInput))
    except Exception as error:
        intent = Intent(must_ask=f"Pulse could not work out what it would do ({describe(error)})")
    effect = intent.effect or tool.effect
    stray = next((path for path in paths if not guard.is_allowed(path) and not context.caller.typed), None)
    state = [str(path) if effect is Effect.READ else await asyncio.to_thread(_state_of, path) for path in paths]
    writes = () if effect is Effect.READ else (*paths, *map(Path, intent.writes))
    intent = replace(
        intent,
        title=one_line(intent.title) or title,
        # A rule for a recipient must not also let out a file from anywhere.
        destinations=(*intent.destinations, *(str(path) for path in paths if stray or not intent.destinations)),
        fingerprint=" ".join([intent.fingerprint, *state]).strip(),
        concern=intent.concern or (f"{stray} is outside the workspace and the allowed folders" if stray else ""),
        silences=tool.silences if intent.silences is None else intent.silences,
        must_ask=intent.must_ask or await _why_not_to_write(writes, context),
    )
    if effect is Effect.EXECUTE:
        intent = await with_steering_files(intent, context)
    return Inspected(values, effect, intent, writes=writes)


async def _why_not_to_write(paths: tuple[Path, ...], context: LiveContext) -> str:
    """Some files take effect as soon as they are written."""
    if any(map(context.guard.is_skill, paths)):
        return "it changes a skill"
    if paths and context.caller.outside:
        for site in await context.hosting.sites():
            if site.state in ("starting", "running") and any(path.is_relative_to(site.folder) for path in paths):
                return f"it changes {site.name}, which is being served"
    return ""


def _listed(value: object) -> list[object]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _resolved(value: object, context: LiveContext) -> object:
    if isinstance(value, list | tuple):
        return type(value)(_resolved(each, context) for each in value)
    return context.guard.resolve(value) if isinstance(value, Path) else value


def _state_of(path: Path) -> str:
    try:
        if path.is_file():
            with path.open("rb") as file:
                return f"{path}:{hashlib.file_digest(file, 'sha256').hexdigest()}"
    except OSError:
        pass  # the tool itself reports a file that cannot be read
    return str(path)
