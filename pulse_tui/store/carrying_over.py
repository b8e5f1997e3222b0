"""What a restore keeps of the present, so that going back in time never loosens anything.

A backup gives back what Pulse knew. What Pulse may do, and what it has done or spent, come from the present. Where the
present cannot be read, nothing is allowed.
"""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from datetime import datetime, timedelta
from pathlib import Path

import apsw

from pulse_tui.core.text import count
from pulse_tui.store import copies
from pulse_tui.store.driver import IN_LIST, Row

# Patterns of keys in `state`. The first kind is never taken from a backup; the second only where the present has none.
_PRESENT_STATE = (
    "pairing",
    "budget.raised",
    "diary.consent",
    "channels.cursor",
    "channels.place.*",
    "files.watch.*",
    "forgetting.unfinished",
)
_NEWEST_STATE = ("browser.blocked", "copy.*")
_COUNTED_FOR = timedelta(days=2)
"""A rule's daily count starts at a local midnight, which is never longer ago than this."""
_WAS_OPEN = "It was open in a restored backup."


def carry_over(present: Path, backup: apsw.Connection, now: datetime) -> list[str]:
    """Change `backup`, which is about to take the place of `present`. Returns what the person should be told."""
    with ExitStack() as closing:
        reader = None
        with suppress(apsw.Error):
            reader = closing.enter_context(copies.opened(present))
        carrier = _Carrier(reader, backup)
        with backup:
            carrier.sequences()
            carrier.permissions()
            carrier.paired_accounts()
            carrier.spending()
            carrier.actions(now)
            carrier.patrols()
            carrier.patrol_runs(now)
            carrier.programs()
            carrier.marks()
            carrier.switches()
            backup.execute("INSERT INTO events VALUES (NULL, ?, 'store.restored', '{}')", (now.timestamp(),))
        return carrier.notes


class _Carrier:
    def __init__(self, present: apsw.Connection | None, backup: apsw.Connection) -> None:
        self._present = present
        self._backup = backup
        self.notes: list[str] = []

    def sequences(self) -> None:
        """Ids go on rising, since other processes follow and hold them."""
        for row in self._read("SELECT name, seq FROM sqlite_sequence"):
            missing = "INSERT INTO sqlite_sequence SELECT ?1, 0 WHERE ?1 NOT IN (SELECT name FROM sqlite_sequence)"
            self._write(missing, row["name"])
            self._write("UPDATE sqlite_sequence SET seq = max(seq, ? + 100) WHERE name = ?", row["seq"], row["name"])

    def permissions(self) -> None:
        if dropped := self._replace("permissions", "tool, origin, destinations"):
            self.notes.append(f"Left out {count(dropped, 'standing permission')} that only the backup had.")

    def paired_accounts(self) -> None:
        if dropped := self._replace("peers", "channel, account"):
            self.notes.append(f"Left out {count(dropped, 'paired account')} that only the backup had.")
        self._write("UPDATE peers SET conversation = NULL WHERE conversation NOT IN (SELECT id FROM conversations)")
        # What waited to be sent may have gone since, and what came in since must not be obeyed twice.
        self._write("DELETE FROM letters; DELETE FROM channel_runs; DELETE FROM channel_inbox")
        self._insert("channel_updates", self._read("SELECT * FROM channel_updates"))

    def spending(self) -> None:
        if not self._read("SELECT count(*) FROM requests NOT INDEXED"):
            self.notes.append("What was spent since the backup could not be read, so the budget does not count it.")
        self._merge("requests", self._read("SELECT * FROM requests"), ("time", "model", "origin"))

    def actions(self, now: datetime) -> None:
        """Those that a daily limit counts or a key keeps from being repeated, and the outcomes of those that waited."""
        is_open = "status IN ('pending', 'approved', 'running')"
        waited = [row[0] for row in self._write(f"SELECT created_at FROM actions WHERE {is_open}")]
        counted = "created_at >= ? AND reason = '' AND (rule GLOB 'permission *' OR rule GLOB 'the rule *')"
        sql = f"SELECT * FROM actions WHERE dedupe IS NOT NULL OR {counted} OR created_at {IN_LIST}"
        rows = self._read(sql, (now - _COUNTED_FOR).timestamp(), json.dumps(waited))
        self._merge("actions", rows, ("created_at", "tool", "origin"))
        self._write("UPDATE actions SET replaced_by = NULL WHERE replaced_by NOT IN (SELECT id FROM actions)")
        # What is still open may have run unseen, or belongs to a run that the backup lacks. It must not run again.
        self._write(
            f"""UPDATE actions SET status = iif(status = 'running', 'unknown', 'expired'),
                                   receipt = '{_WAS_OPEN}' WHERE {is_open};
                UPDATE runs SET status = 'dismissed' WHERE status IN ('queued', 'running', 'waiting')"""
        )

    def patrols(self) -> None:
        """One that was stopped or removed comes back switched off. A reminder only tells, so it comes back whole."""
        stops = self._read("SELECT * FROM events WHERE kind IN ('patrol.disabled', 'patrol.removed')")
        self._insert("events", stops, "IGNORE")  # a later restore needs them too
        present = self._read("SELECT * FROM patrols")
        stopped = {json.loads(event["data"])["patrol"] for event in stops}
        stopped |= {row["name"] for row in present if not row["enabled"] and "." not in row["name"]}
        stopped -= {row["name"] for row in present if row["enabled"]}
        sql = f"UPDATE patrols SET enabled = 0, again_at = NULL WHERE enabled AND kind != 'reminder' AND name {IN_LIST}"
        self._switched_off("patrols", self._write(f"{sql} RETURNING name", json.dumps(sorted(stopped))))
        # Work that fell due since has been done, and a patrol that was handed over still needs the person.
        sql = """UPDATE patrols SET next_due = ?, again_at = ?, handover = ?
                 WHERE name = ? AND schedule = ? AND kind != 'reminder'"""
        for row in present:
            self._write(sql, row["next_due"], row["again_at"], row["handover"], row["name"], row["schedule"])

    def patrol_runs(self, now: datetime) -> None:
        """One that was under way has ended since, and must not be tried again. A reminder is, by whoever finds it."""
        self._write("UPDATE patrol_runs SET owner = NULL WHERE status = 'running'")
        sql = """UPDATE patrol_runs SET status = 'interrupted', ended_at = ?, output = ?
                 WHERE status = 'running' AND patrol IN (SELECT id FROM patrols WHERE kind != 'reminder')"""
        self._write(sql, now.timestamp(), _WAS_OPEN)

    def programs(self) -> None:
        """Generated tools and sites run only if they run now, and a server's tools are trusted as they are now."""
        in_use = [row["approved"] for row in self._read("SELECT approved FROM generated_tools WHERE active")]
        sql = f"UPDATE generated_tools SET active = 0 WHERE active AND approved NOT {IN_LIST} RETURNING name"
        self._switched_off("generated tools", self._write(sql, json.dumps(in_use)))
        is_up = "state IN ('starting', 'running')"
        served = self._read(f"SELECT * FROM sites WHERE {is_up}")
        sql = f"UPDATE sites SET state = 'stopped' WHERE {is_up} AND name NOT {IN_LIST} RETURNING name"
        self._switched_off("sites", self._write(sql, json.dumps([row["name"] for row in served])))
        self._insert("sites", served)
        self._insert("mcp_tools", self._read("SELECT * FROM mcp_tools"))

    def marks(self) -> None:
        """Files are not restored, so what is known of them stays. So do the hashes of what was forgotten."""
        for table in ("written_files", "tombstones"):
            self._insert(table, self._read(f"SELECT * FROM {table}"))

    def switches(self) -> None:
        for pattern in _PRESENT_STATE:
            self._write("DELETE FROM state WHERE key GLOB ?", pattern)
        for pattern in (*_PRESENT_STATE, *_NEWEST_STATE):
            self._insert("state", self._read("SELECT * FROM state WHERE key GLOB ?", pattern))
        self._insert("state", self._read("SELECT * FROM state WHERE key = 'paused' AND value = 'true'"))

    def _switched_off(self, what: str, names: list[tuple[object, ...]]) -> None:
        if names:
            self.notes.append(f"These {what} stay off: {', '.join(str(name) for (name,) in names)}.")

    def _replace(self, table: str, identity: str) -> int:
        """Put the present's rows in place of the backup's. Returns how many only the backup had."""
        before = set(self._write(f"SELECT {identity} FROM {table}"))
        self._write(f"DELETE FROM {table}")
        self._insert(table, self._read(f"SELECT * FROM {table}"))
        return len(before - set(self._write(f"SELECT {identity} FROM {table}")))

    def _merge(self, table: str, rows: list[Row], identity: Sequence[str]) -> None:
        """Add these, in place of their earlier states. A backup from another home may use their ids for other rows."""
        same = {tuple(row[column] for column in identity) for row in rows}
        known = self._write(f"SELECT id, {', '.join(identity)} FROM {table}")
        earlier = {row[0] for row in known if row[1:] in same}
        taken = {row[0] for row in known} - earlier
        self._write(f"DELETE FROM {table} WHERE id {IN_LIST}", json.dumps(list(earlier)))
        self._insert(table, [row for row in rows if row["id"] not in taken])
        self._insert(table, [row | {"id": None} for row in rows if row["id"] in taken])

    def _insert(self, table: str, rows: list[Row], on_conflict: str = "REPLACE") -> None:
        """By the columns that both have, since the present may be of another format."""
        if not rows:
            return
        known = {name for (name,) in self._write("SELECT name FROM pragma_table_info(?)", table)}
        columns = [name for name in rows[0] if name in known]
        places = ", ".join("?" * len(columns))
        sql = f"INSERT OR {on_conflict} INTO {table} ({', '.join(columns)}) VALUES ({places})"
        self._backup.executemany(sql, ([row[name] for name in columns] for row in rows))

    def _read(self, sql: str, *arguments: str | float) -> list[Row]:
        """From the present: as much as can be read of it."""
        rows: list[Row] = []
        if self._present:
            with suppress(apsw.CorruptError, apsw.NotADBError, apsw.SQLError):
                cursor = self._present.execute(sql, arguments)
                for row in cursor:
                    names = [name for name, _ in cursor.get_description()]
                    rows.append(dict(zip(names, row, strict=True)))
        return rows

    def _write(self, sql: str, *arguments: str | float | None) -> list[tuple[object, ...]]:
        return list(self._backup.execute(sql, arguments))
