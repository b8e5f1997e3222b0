"""Keeping what Pulse wrote for the model out of what the model says to the person."""

from __future__ import annotations

import re
from collections.abc import Iterable

from pulse_tui.actions.results import HINTS
from pulse_tui.agent.written_calls import TAG

_MARKER = re.compile(r"\[(?:Pulse|Outside content from [^\]\n]*|cut from [^\]\n]*|the rest: [^\]\n]*)\]:? ?")
_CALL_BEGINS = re.compile(rf'{TAG.pattern}|\{{\s*"(?:name|tool|tool_name|tool_calls|function)"')
_MAY_BE_MARKER = r"\[(?:Pulse\]:?|(?:Outside|cut|the) [^\]\n]{0,160}|[A-Za-z_]{0,10})"
_MAY_BE_CALL = r'<[^>\s]{0,16}|\{\s*(?:"\w{0,12})?'
_UNDECIDED = re.compile(rf"(?:{_MAY_BE_MARKER}|{_MAY_BE_CALL})\Z")


def without_markers(reply: str, sent: Iterable[str] = (), asides: Iterable[str] = ()) -> str:
    """`sent` is what Pulse told the model. A line of it that comes back, marker and all, goes whole.

    `asides` go wherever they stand.
    """
    own = {line.strip() for text in sent for line in text.splitlines() if line.startswith("[Pulse]")}
    text = "".join(line for line in reply.splitlines(keepends=True) if line.strip() not in own)
    for hint in filter(None, (*HINTS, *asides)):
        text = text.replace(f" {hint}", "").replace(hint, "")
    return _MARKER.sub("", text).strip()


class Draft:
    """A reply as it streams. What may turn out to be a marker or a call is held back until that is clear."""

    def __init__(self) -> None:
        self.shown = ""
        self._held = ""
        self._stopped = False

    def add(self, piece: str) -> str:
        """What can be shown now."""
        if self._stopped:
            return ""
        text = self._held + piece
        end = len(text)
        if call := _CALL_BEGINS.search(text):
            self._stopped = True
            end = call.start()
        elif undecided := _UNDECIDED.search(text):
            end = undecided.start()
        self._held = text[end:]
        ready = _MARKER.sub("", text[:end])
        self.shown += ready
        return ready
