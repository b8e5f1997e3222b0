"""The files that could steer a program: showing the marked ones with its approval, and noticing that any changed."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pulse_tui.actions.context import LiveContext
from pulse_tui.core.effects import Intent
from pulse_tui.core.text import count, file_size, one_line, well_formed
from pulse_tui.formats.decoding import decode
from pulse_tui.safety.file_state import content_state, named_files, short_hash

LONGEST_SHOWN = 40_000
"""Bytes of one file."""
MOST_SHOWN = 200_000
"""Characters of all the files that one approval shows."""
MOST_NAMED = 300
_SHOWN = "shown:"


async def with_steering_files(intent: Intent, context: LiveContext) -> Intent:
    """For a call that runs a program. Its destinations are read as shell lines, as the rules read them."""
    named = await asyncio.to_thread(_state_of_named, intent.destinations, context.workspace)
    intent = replace(intent, fingerprint=f"{intent.fingerprint} {named}".strip())
    if intent.sandboxed:
        return intent
    # A program may read any file, whether or not its command line says so: `git status` obeys .git/config.
    folders = None if intent.steered_by is None else [Path(each) for each in intent.steered_by]
    if not (marked := await context.file_marks.marked(folders)):
        return intent
    return await asyncio.to_thread(_showing, intent, marked, context)


def is_as_shown(shown: str, now: str) -> bool:
    """Compares two fingerprints. A marked file that was shown may since have lost its mark to another approval."""
    shown_words = shown.split(" ")
    now_words = now.split(" ")
    return _others(shown_words) == _others(now_words) and _marks(now_words) <= _marks(shown_words)


async def lift_shown_marks(fingerprint: str, context: LiveContext) -> None:
    """The person has approved an action that showed these files."""
    if shown := _marks(fingerprint.split(" ")):
        marked = await context.file_marks.marked()
        seen = await asyncio.to_thread(lambda: [path for path in marked if _word_for(path) in shown])
        await context.file_marks.lift(seen)


def _marks(words: Sequence[str]) -> set[str]:
    return {word for word in words if word.startswith(_SHOWN)}


def _others(words: Sequence[str]) -> list[str]:
    return [word for word in words if word and not word.startswith(_SHOWN)]


def _word_for(path: Path) -> str:
    return _SHOWN + content_state(path)


def _state_of_named(commands: Sequence[str], workspace: Path) -> str:
    states = [content_state(path) for command in commands for path in named_files(command, workspace)]
    return short_hash(*states) if states else ""


def _showing(intent: Intent, marked: list[Path], context: LiveContext) -> Intent:
    # Taken before the files are read, so that a change in between makes Pulse ask again.
    fingerprint = " ".join([intent.fingerprint, *map(_word_for, marked)]).strip()
    parents = {parent for path in marked for parent in path.parents}
    files = [path for path in marked if path not in parents]
    named = {path for command in intent.destinations for path in named_files(command, context.workspace)}
    files.sort(key=lambda path: path not in named)
    lines = ["Written after outside content was read, and not yet seen by you:"]
    room = MOST_SHOWN
    for path in files[:MOST_NAMED]:
        text = _text_of(path, min(room, LONGEST_SHOWN), context)
        room -= len(text)
        if "\n" in text and text in intent.preview and not intent.fields:
            text = "(as above)"
        lines += [f"== {_name(path, context)}", text]
    if rest := files[MOST_NAMED:]:
        lines.append(f"… and {count(len(rest), 'file')} more, under {_name(Path(os.path.commonpath(rest)), context)}")
    which = _name(files[0], context) + (f" and {len(files) - 1:,} more" if files[1:] else "")
    reason = f"{one_line(which)}, written after outside content was read, could steer it"
    return replace(
        intent,
        preview="\n".join(filter(None, [intent.preview, *lines])),
        fields=(*intent.fields, ("Files", "\n".join(lines))) if intent.fields else (),
        fingerprint=fingerprint,
        must_ask="; ".join(filter(None, [intent.must_ask, reason])),
    )


def _name(path: Path, context: LiveContext) -> str:
    return well_formed(context.guard.shown(path)).replace("\n", "\\n")


def _text_of(path: Path, longest: int, context: LiveContext) -> str:
    try:
        if path.is_symlink():
            return f"(a link to {well_formed(os.readlink(path))})"
        if not path.is_file():
            return "(a folder)" if path.is_dir() else "(not an ordinary file)"
        size = path.stat().st_size
        text = None if size > longest or context.guard.refusal(path) else decode(path.read_bytes())
    except OSError as error:
        return f"(it cannot be read: {error.strerror})"
    return f"({file_size(size)}, not shown here: look at it before you approve)" if text is None else text
