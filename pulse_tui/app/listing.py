"""The rows that a view has given, and which of them pass the person's filters."""

from __future__ import annotations

from collections.abc import Sequence

from pulse_tui.app.times import Times
from pulse_tui.app.view_values import in_table
from pulse_tui.core.messages import JsonObject
from pulse_tui.formats.words import folded
from pulse_tui.packs.desk import columns_of

Filter = tuple[str, str]
"""A column, and the text that it must show."""


class Listing:
    """Making one takes a while for a long table, and is meant for a thread. Narrowing it is then quick."""

    def __init__(
        self, rows: Sequence[JsonObject], filters: Sequence[str], times: Times, keys: Sequence[str] = ()
    ) -> None:
        keys = keys or [str(row.get("id", f"row {number}")) for number, row in enumerate(rows)]
        self.rows = dict(zip(keys, rows, strict=True))
        self.columns = columns_of(rows)
        self._words = {
            key: folded(" ".join(_text_of(row.get(name), times) for name in (*self.columns, "_words")))
            for key, row in self.rows.items()
        }
        self._values = {
            key: [(column, text) for column in filters if (text := in_table(row.get(column), times))]
            for key, row in self.rows.items()
        }

    @property
    def filters(self) -> list[Filter]:
        return list(dict.fromkeys(each for values in self._values.values() for each in values))

    def narrowed(self, typed: str, only: Filter | None) -> dict[str, JsonObject]:
        """The rows that have every word somewhere, in any case and with or without accents."""
        keys = [key for key in self.rows if only is None or only in self._values[key]]
        for word in folded(typed).split():
            keys = [key for key in keys if word in self._words[key]]
        return {key: self.rows[key] for key in keys}


def _text_of(value: object, times: Times) -> str:
    return value if isinstance(value, str) else in_table(value, times)
