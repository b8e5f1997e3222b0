"""Times in words. Every word is understood, or the time is refused.

`reading` turns a text into a `Phrase`: other languages are put into English first, so there is one grammar.
`moments` finds the point in time that a phrase names.
"""

from __future__ import annotations

from datetime import datetime, tzinfo


def parse_when(text: str, now: datetime, zone: tzinfo) -> datetime:
    """The moment that `text` names, preferring the future. What could mean two things is refused."""
    # Most commands read no time, and should not pay for compiling the grammar.
    from pulse_tui.core.when.moments import read_moment

    return read_moment(text, now, zone)
