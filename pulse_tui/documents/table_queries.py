"""Read-only SQL over a document's tables, in a database of their own, in a child process."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal, InvalidOperation
from itertools import islice

import apsw

from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.core.text import count
from pulse_tui.documents.cell_values import DateOrder, DecimalMark
from pulse_tui.documents.child_process import ChildProcess, Stopped
from pulse_tui.documents.document import Cell, Document, DocumentTable, cell_text
from pulse_tui.documents.formats.spreadsheets import delimited_table
from pulse_tui.documents.typed_tables import TypedTable, typed_table
from pulse_tui.formats.words import words_in

LONGEST_QUERY_SECONDS = 30
MOST_ROWS = 200
LARGEST_VALUE = 1_000_000
_READING = (apsw.SQLITE_SELECT, apsw.SQLITE_READ, apsw.SQLITE_FUNCTION, apsw.SQLITE_RECURSIVE)
_FILE_NAME = re.compile(r"\b(from)\s+[\w/.-]+\.(?:csv|tsv|xlsx?|ods|pdf)\b", re.IGNORECASE)
_QUOTED = re.compile(r"""'(?:[^']|'')*'|"([^"]+)"|`([^`]+)`|\[([^\]]+)\]""")


@dataclass(frozen=True)
class QueryResult:
    rows: list[dict[str, object]]
    summary: str
    """Plain sentences: what was found, and what was left out or guessed."""


async def query_tables(
    document: Document, sql: str = "", *, decimal_mark: DecimalMark | None = None, dates: DateOrder | None = None
) -> QueryResult:
    """Run one SELECT, with exact sums. The first table is `t`. Without `sql`, describe and add up every column."""
    try:
        async with ChildProcess(LONGEST_QUERY_SECONDS) as child:
            result = await child.run(run_query, document, sql.strip(), decimal_mark, dates)
    except Stopped as error:
        raise BadInput(f"The query was stopped: {error.message}.", "Ask for less.") from error
    return replace(result, summary=" ".join([result.summary, *document.notes]))


def _joined(document: Document) -> list[DocumentTable]:
    """A table that goes on over the page repeats its header there, or else has none. Sheets stay apart."""
    joined: list[DocumentTable] = []
    for page in document.pages:
        for at, table in enumerate(each for each in page.tables if each.rows):
            if joined and at == 0 and document.unit == "page" and _goes_on(joined[-1], table):
                joined[-1] = DocumentTable(joined[-1].rows + table.rows)
            else:
                joined.append(table)
    return joined


def _goes_on(earlier: DocumentTable, table: DocumentTable) -> bool:
    if len(table.rows[0]) != len(earlier.rows[0]):
        return False
    return table.rows[0] in earlier.rows[:5] or not any(typed_table(DocumentTable(table.rows[:3])).columns)


def run_query(
    document: Document, sql: str, decimal_mark: DecimalMark | None = None, dates: DateOrder | None = None
) -> QueryResult:
    """With no limit on time or memory. A text file is taken for a table, whatever its name."""
    tables = [delimited_table(document.text)] if document.format == "text" else _joined(document)
    if not tables or not tables[0].rows:
        raise BadInput("No table was found in it.", "Read it, and give its numbers to calculate_number.")
    database = _Database()
    for table in tables:
        database.add(table.name, typed_table(table, decimal_mark=decimal_mark, dates=dates))
    return database.query(sql) if sql else database.describe()


class _ExactSum:
    """In decimals: ten times 0.1 is 1. SQLite's own sum would also take any text for 0."""

    def __init__(self) -> None:
        self.total = Decimal()
        self.count = 0

    def step(self, value: float | str | None, sign: int = 1) -> None:
        if value is None:
            return
        try:
            self.total += sign * Decimal(str(value))
        except InvalidOperation:
            raise BadInput(f"{str(value)[:60]!r} is not a number, so its column cannot be added up.") from None
        self.count += sign

    def inverse(self, value: float | str | None) -> None:
        self.step(value, -1)

    def value(self) -> float | None:
        return float(self.total) if self.count else None

    def final(self) -> float | None:
        return self.value()


class _ExactAverage(_ExactSum):
    def value(self) -> float | None:
        return float(self.total / self.count) if self.count else None


class _Database:
    def __init__(self) -> None:
        self._db = apsw.Connection(":memory:")
        self._db.config(apsw.SQLITE_DBCONFIG_DQS_DML, 0)  # or a misspelt "column" would be taken for a text
        self._db.pragma("temp_store", "memory")
        self._db.limit(apsw.SQLITE_LIMIT_LENGTH, LARGEST_VALUE)
        self._db.create_window_function("sum", _ExactSum, 1)
        self._db.create_window_function("avg", _ExactAverage, 1)
        self._tables: dict[str, TypedTable] = {}
        self._names: dict[str, str] = {}
        """What each sheet and column is called in SQL, by the name that the file has for it."""
        self._read: set[str] = set()

    def add(self, title: str, table: TypedTable) -> None:
        name = self._name(title, f"t{len(self._tables) + 1}" if self._tables else "t", list(self._tables))
        columns: list[str] = []
        for at, header in enumerate(table.columns, 1):
            columns.append(self._name(header, f"column{at}", columns))
        # Whole numbers are REAL too, so that 7 / 2 is 3.5.
        types = ("REAL" if kind == "number" else "TEXT COLLATE NOCASE" for kind in table.kinds)
        declared = ", ".join(f'"{column}" {kind}' for column, kind in zip(columns, types, strict=True))
        with self._db:
            self._db.execute(f'CREATE TABLE "{name}" ({declared})')
            rows = (tuple(map(_stored, row)) for row in table.rows)
            self._db.executemany(f'INSERT INTO "{name}" VALUES ({", ".join("?" * len(columns))})', rows)
        self._tables[name] = replace(table, columns=tuple(columns))

    def describe(self) -> QueryResult:
        rows = []
        for name, table in self._tables.items():
            for at, (column, kind) in enumerate(zip(table.columns, table.kinds, strict=True)):
                cells = [row[at] for row in table.rows if row[at] is not None]
                row: dict[str, object] = {"table": name, "column": column, "type": kind}
                if kind == "number":
                    row["sum"] = _shown(float(sum(cell for cell in cells if isinstance(cell, Decimal))))
                else:
                    row["examples"] = list(dict.fromkeys(cell_text(cell)[:40] for cell in cells))[:3]
                rows.append(row)
        sizes = ", ".join(f"{name} has {count(len(table.rows), 'row')}" for name, table in self._tables.items())
        return QueryResult(rows, " ".join([f"The table {sizes}. These are the columns.", *self._notes(self._tables)]))

    def query(self, sql: str) -> QueryResult:
        sql = _FILE_NAME.sub(r"\1 t", _QUOTED.sub(self._renamed, sql))
        try:
            columns, found = self._select(sql)
        except apsw.AuthError as error:
            raise BadInput("Only a SELECT can be run: the file is never changed.") from error
        except apsw.Error as error:
            missing = re.search(r'no such column: "?([^"]+)', str(error))
            known = {column for table in self._tables.values() for column in table.columns}
            near = did_you_mean(missing[1].lower(), known) if missing else ""
            hint = f"{near} {self._schema()}" if near.startswith("Did") else self._schema()
            raise BadInput(f"The query failed: {error}.", f"{hint} Query it again with these names.") from error
        rows = [dict(zip(columns, map(_shown, row), strict=True)) for row in found[:MOST_ROWS]]
        used = [name for name in self._tables if name in self._read]
        sources = " and ".join(f"the {count(len(self._tables[name].rows), 'row')} of {name}" for name in used)
        sentences = [f"The query gave {count(len(rows), 'row')}{sources and f', from {sources}'}."]
        if len(found) > MOST_ROWS:
            sentences.append(f"There are more than these {MOST_ROWS}: group them, or use LIMIT and OFFSET.")
        if len(used) < len(self._tables) or not any(value for row in rows for value in row.values()):
            sentences.append(self._schema())
        return QueryResult(rows, " ".join([*sentences, *self._notes(used)]))

    def _select(self, sql: str) -> tuple[list[str], list[tuple[object, ...]]]:
        from apsw.ext import query_info

        self._db.authorizer = self._authorize
        try:
            details = query_info(self._db, sql)
        except apsw.SQLError as error:
            # A model takes the file's name for the table's, or makes one up.
            missing = re.fullmatch(r'no such table: ([^"]+)', str(error))
            if not missing or (missing[1] != "t" and len(self._tables) > 1):
                raise
            self._db.authorizer = None
            self._db.execute(f'CREATE VIEW "{missing[1]}" AS SELECT * FROM "{next(iter(self._tables))}"')
            return self._select(sql)
        if (details.query_remaining or "").strip("; \n"):
            raise BadInput("Give one SELECT at a time.")
        columns: list[str] = []
        for column, _ in details.description:
            columns.append(_unique(column, columns))
        return columns, list(islice(self._db.execute(details.first_query), MOST_ROWS + 1))

    def _authorize(self, operation: int, table: str | None, *more: object) -> int:
        if operation == apsw.SQLITE_READ:
            self._read.add((table or "").lower())
        return apsw.SQLITE_OK if operation in _READING else apsw.SQLITE_DENY

    def _name(self, written: str, otherwise: str, taken: Sequence[str]) -> str:
        """One that needs no quotes."""
        name = "_".join(words_in(written.lower())) or otherwise
        try:
            is_plain = self._db.execute(f"SELECT {name} FROM (SELECT 'x' AS \"{name}\")").get == "x"
        except apsw.SQLError:
            is_plain = False
        name = _unique(name if is_plain and not name.startswith("sqlite_") else f"_{name}", taken)
        self._names.setdefault(written.lower(), name)
        return name

    def _renamed(self, quoted: re.Match[str]) -> str:
        """A name in quotes may be spelt as the file has it. What else is compared with is meant as text."""
        written = quoted[1] or quoted[2] or quoted[3]
        if not written:
            return quoted[0]
        if name := self._names.get(written.lower()):
            return f'"{name}"'
        before = quoted.string[: quoted.start()]
        if written.lower() not in self._names.values() and re.search(r"(?i)(=|<|>|like)\s*$", before):
            return "'" + written.replace("'", "''") + "'"
        return quoted[0]

    def _schema(self) -> str:
        listed = (f"{name}({', '.join(table.columns)})" for name, table in self._tables.items())
        return f"Its tables: {'; '.join(listed)}. Dates are written YYYY-MM-DD."

    def _notes(self, names: Sequence[str] | dict[str, TypedTable]) -> list[str]:
        return [note for name in names for note in self._tables[name].notes]


def _unique(name: str, taken: Sequence[str]) -> str:
    candidates = (name, *(f"{name}_{number}" for number in range(2, len(taken) + 2)))
    return next(each for each in candidates if each not in taken)


def _stored(cell: Cell) -> float | str | None:
    return None if cell is None else float(cell) if isinstance(cell, Decimal) else cell_text(cell)


def _shown(value: object) -> object:
    """Without the noise that binary fractions leave after a subtraction or a product."""
    if isinstance(value, bytes):
        return value.hex()
    if not isinstance(value, float):
        return value
    if abs(value) == float("inf"):
        return str(value)
    number = float(f"{round(value, 8) if abs(value) > 1e-3 else round(value, 12):.15g}")
    return int(number) if number.is_integer() else number
