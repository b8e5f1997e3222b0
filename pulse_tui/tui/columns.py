"""Fitting a table's columns to the width that there is."""

from __future__ import annotations

from collections.abc import Collection, Sequence

GAP = 2
NARROWEST = 12
NARROWEST_LAST = 18
"""A column that is cut to less than this says nothing."""


def fitted(wanted: Sequence[int], room: int, uncut: Collection[int] = ()) -> list[int]:
    """A width for each column, with 0 for one that is left out.

    The last column is the row's text: it always stays, and gets twice the share of another. The widest are cut first.
    Where that is not enough, columns are left out from the right. Those at the places in `uncut` are whole or left out.
    """
    if not wanted:
        return []
    widths = list(wanted)
    last = len(wanted) - 1
    least = [width if at in uncut else min(width, NARROWEST) for at, width in enumerate(wanted)]
    least[last] = min(wanted[last], NARROWEST_LAST)
    for at in reversed(range(last)):
        if _span(least) > room:
            widths[at] = least[at] = 0
    widths = [min(width, room) for width in widths]
    for _ in range(_span(widths) - room):
        can_give = [at for at, width in enumerate(widths) if width > least[at]]
        widths[max(can_give, key=lambda at: widths[at] / (2 if at == last else 1))] -= 1
    return widths


def _span(widths: Sequence[int]) -> int:
    return sum(width + GAP for width in widths if width) - GAP
