"""A person's own SQL, on a connection that cannot write."""

from __future__ import annotations

import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import apsw

from pulse_tui.core.errors import BadInput

VIEWS = ("messages", "llm_logs", "tool_logs", "memory", "events")
LONGEST_SECONDS = 30
_READING = (apsw.SQLITE_SELECT, apsw.SQLITE_READ, apsw.SQLITE_FUNCTION, apsw.SQLITE_RECURSIVE)


@dataclass(frozen=True)
class Table:
    columns: list[str]
    rows: list[tuple[Any, ...]]


def run_query(path: Path, sql: str, limit: int) -> Table:
    """The documented views are temporary ones, which hide the tables of the same name and can outlast them."""
    db = apsw.Connection(str(path), flags=apsw.SQLITE_OPEN_READONLY)
    deadline = time.monotonic() + LONGEST_SECONDS
    columns = []

    def note_columns(cursor: apsw.Cursor, *_: object) -> bool:
        columns.append([name for name, _ in cursor.get_description()])
        if len(columns) > 1:
            raise BadInput("Give one statement at a time.")
        return True

    try:
        db.set_busy_timeout(5000)
        db.execute(Path(__file__).with_name("views.sql").read_text())
        db.authorizer = lambda operation, *_: apsw.SQLITE_OK if operation in _READING else apsw.SQLITE_DENY
        db.set_progress_handler(lambda: time.monotonic() > deadline, 10_000)
        db.exec_trace = note_columns
        rows = list(islice(db.execute(sql.strip().rstrip(";")), limit or None))
        return Table(columns[0] if columns else [], rows)
    except apsw.AuthError as error:
        raise BadInput("Only SELECT is allowed here.", "Change things with Pulse's own commands.") from error
    except apsw.InterruptError as error:
        raise BadInput(
            f"The query was stopped after {LONGEST_SECONDS} seconds.", "Narrow it with WHERE or LIMIT."
        ) from error
    except apsw.Error as error:
        raise BadInput(f"The query failed: {error}.", f"The views are {', '.join(VIEWS)}.") from error
    finally:
        db.close(True)
