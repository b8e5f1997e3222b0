"""Printing. Stored text is always literal: never markup, never a terminal escape."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import tzinfo
from typing import Any

from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import visible, well_formed
from pulse_tui.formats.cells import cell, json_text, label


def say(text: str) -> None:
    print(visible(text), flush=True)


def note(text: str) -> None:
    """For the person rather than for a pipe."""
    print(visible(text), file=sys.stderr, flush=True)


def print_json(value: object, zone: tzinfo) -> None:
    text = well_formed(json_text(value, zone, ascii_only=False))
    safe = text == visible(text) and "utf" in (sys.stdout.encoding or "").lower()
    print(text if safe else json_text(value, zone), flush=True)


def print_either(value: object, text: str, zone: tzinfo, *, as_json: bool) -> None:
    if as_json:
        print_json(value, zone)
    else:
        say(text)


def print_rows(
    rows: Sequence[Any], columns: Sequence[str], zone: tzinfo, *, as_json: bool = False, empty: str = ""
) -> None:
    """Rows are dicts or dataclasses. JSON gets all of their fields; people get `columns`."""
    if as_json:
        return print_json(rows, zone)
    if not rows:
        return note(empty) if empty else None
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    fields = [row if isinstance(row, Mapping) else vars(row) for row in rows]
    cells = [[cell(row.get(name), zone) for name in columns] for row in fields]
    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, name in enumerate(columns):
        short = max(len(row[index]) for row in cells) <= 22
        table.add_column(Text(label(name)), overflow="fold", no_wrap=short and len(columns) <= 6)
    for row in cells:
        table.add_row(*map(Text, row))
    console = Console(width=None if sys.stdout.isatty() else 100_000, highlight=False)
    with console.capture() as drawn:
        console.print(table)
    print("\n".join(line.rstrip() for line in drawn.get().splitlines()))
    return None


def print_fields(fields: Iterable[tuple[str, str]], *, to_person: bool = False) -> None:
    """Further lines of a value are indented, so that none can pass for a field of its own."""
    listed = list(fields)
    width = max((len(name) for name, _ in listed), default=0) + 2
    for name, value in listed:
        (note if to_person else say)(f"{name:{width}}" + value.replace("\n", "\n" + " " * width))


def print_value(value: Any, zone: tzinfo) -> None:
    """A tool's result, whatever its shape."""
    if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
        print_rows(value, list(dict.fromkeys(key for row in value for key in row)), zone)
    elif isinstance(value, dict):
        print_fields(
            (label(name), inner if "\n" in str(inner) else cell(inner, zone, 2000)) for name, inner in value.items()
        )
    elif value == []:
        note("Nothing to show.")
    elif isinstance(value, list):
        say("\n".join(map(str, value)))
    elif value not in (None, ""):
        say(str(value).removesuffix("\n"))


def agrees(question: str) -> bool:
    """False where nobody is there to ask."""
    if not sys.stdin.isatty():
        return False
    print(visible(f"{question} [y/N] "), end="", file=sys.stderr, flush=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def confirm(question: str, *, given: bool) -> None:
    if given or agrees(question):
        return
    if sys.stdin.isatty():
        raise BadInput("Nothing was done.")
    raise BadInput(f"{question} Nothing was done.", "Add --yes to confirm.")
