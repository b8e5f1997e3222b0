"""Reading all the text in a database, whatever its tables are."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from itertools import islice

import apsw

from pulse_tui.formats.decoding import decode

BATCH = 500


def tables_of(db: apsw.Connection, without: Collection[str] = ()) -> list[str]:
    """Those that hold rows of their own: no index, and none of SQLite's."""
    sql = """SELECT name FROM pragma_table_list WHERE schema = 'main' AND type IN ('table', 'virtual')
             AND name NOT GLOB 'sqlite_*' AND name NOT GLOB '*_vectors*' ORDER BY name"""
    return [str(name) for (name,) in db.execute(sql) if name not in without]


def texts_in(db: apsw.Connection, table: str, without: Collection[str] = ()) -> Iterator[list[str]]:
    """The text of each row, in batches, leaving out these columns."""
    names = db.execute("SELECT name FROM pragma_table_info(?)", (table,))
    columns = ", ".join(quoted(str(name)) for (name,) in names if name not in without)
    rows = db.execute(f"SELECT {columns} FROM {quoted(table)}")
    while batch := list(islice(rows, BATCH)):
        yield ["\n".join(map(text_of, row)) for row in batch]


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


def text_of(value: object) -> str:
    if isinstance(value, bytes):
        return decode(value) or ""
    return value if isinstance(value, str) else ""
