"""Hashes that stand for what was forgotten."""

from __future__ import annotations

import hashlib

from pulse_tui.memory.facts import digest_of

SHORT = 24
"""Words as short as 'ok, thanks' are said again and again, so they are told apart by when they were said."""


def turn_mark(text: str, time: float | None) -> str:
    """Stands for these words wherever they are said."""
    return digest_of(text) if len(text) > SHORT else moment_mark(text, time)


def moment_mark(text: str, time: float | None) -> str:
    """Stands for one turn, and not for the same words said at another time."""
    return digest_of(f"{round(time or 0)} {text}")


def session_mark(name: str) -> str:
    return digest_of(f"session {name}")


def word_mark(word: str) -> str:
    return hashlib.blake2s(word.encode(errors="replace"), digest_size=16, person=b"topic").hexdigest()
