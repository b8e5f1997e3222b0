"""The pipeline as CSV, in which text stays text."""

from __future__ import annotations

import csv
import io
import re
from pathlib import Path

from pulse_tui.sdk import BadInput, Effect, Intent, Pack, Result, count, replace_file

from .. import store
from ..settings import Ctx
from ..store import POSTINGS

_COLUMNS = ("id", "stage", "score", "title", "company", "place", "pay", "reason", "source", "url")
_SIGN = r"[=+\-@＝＋－＠]"
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+"
_FORMULA = re.compile(rf"\s*{_SIGN}|[\t\r]")
_VALUE = re.compile(rf"(?=.*\d)([\d\s.,:/%e+$€£¥()年月日-]|{_MONTH}|[ap]m)++|true|false|#\S+", re.IGNORECASE)
"""What a spreadsheet would turn into a number, a date, a truth or an error."""
_LATER_FORMULA = re.compile(rf"(?<=[;\n])(?=[ \t\"]*{_SIGN})")
"""Where semicolons part the cells, a spreadsheet ignores these quotes, and starts a cell in the middle of one."""

part = Pack()


@part.tool(effect=Effect.STORE, silences=False, title="Export the jobs to {path}")
async def export(ctx: Ctx, path: Path) -> Result:
    """Write every posting, with its history, to a CSV file."""
    found = await POSTINGS.select(ctx, "true ORDER BY id")
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow([*_COLUMNS, "history"])
    for posting in found:
        cells = [*posting.fields(*_COLUMNS).values(), await store.history(ctx, posting.id)]
        writer.writerow([as_text(each) if isinstance(each, str) else each for each in cells])
    replace_file(path, text.getvalue().encode("utf-8-sig"))  # without the mark, Excel garbles Chinese
    return Result({"path": str(path), "rows": len(found)}, f"Wrote {count(len(found), 'posting')} to {path}.")


@export.inspect
async def overwriting(ctx: Ctx, path: Path) -> Intent:
    if path.is_dir():
        raise BadInput(f"{path} is a folder.", "Name a file.")
    return Intent(effect=Effect.DESTROY if path.exists() else None)


def as_text(cell: str) -> str:
    cell = _LATER_FORMULA.sub("'", cell)
    return f"'{cell}" if _FORMULA.match(cell) or _VALUE.fullmatch(cell) else cell
