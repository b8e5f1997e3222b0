"""Keeping Pulse's reminders in step with a pack's rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from pulse_tui.sdk.context import Context
from pulse_tui.sdk.records import Records, Ref, Table
from pulse_tui.sdk.tool import Call

Wanted = tuple[datetime, str]


@dataclass(frozen=True)
class _Set:
    row: int
    name: str
    text: str


class LinkedReminders(Table):
    """The pack's migration creates the table, where `owner` is the column that holds the id of the pack's own row:

    (id INTEGER PRIMARY KEY, OWNER INTEGER NOT NULL, due REAL NOT NULL, text TEXT NOT NULL, name TEXT,
     UNIQUE (OWNER, due, text))
    """

    def __init__(self, name: str, *, owner: str, of: Records[Any] | None = None) -> None:
        """With `of`, the table of those rows, a reminder that has fired can open its row."""
        super().__init__(name, personal=("text",))
        self._owner = owner
        self._of = of

    async def records_of(self, ctx: Context, reminders: Sequence[str]) -> dict[str, Ref]:
        """By the reminder's name, for those of them that are this table's."""
        if not (self._of and reminders):
            return {}
        sql = f"SELECT name, {self._owner} AS owner FROM {self.name} WHERE name IN (SELECT value FROM json_each(?))"
        return {row["name"]: self._of.ref(row["owner"]) for row in await ctx.db.all(sql, list(reminders))}

    async def owners(self, ctx: Context) -> list[int]:
        return await ctx.db.column(f"SELECT DISTINCT {self._owner} FROM {self.name}")

    async def align(self, ctx: Context, owner: int, wanted: Sequence[Wanted]) -> str:
        """Set, move and cancel a row's reminders until they are the wanted times and texts. Returns any problem.

        It is safe to repeat after a crash. A reminder whose text stays the same is moved, and keeps its name.
        """
        missing, stale = await self._compared(ctx, owner, wanted)
        problems = [await self._retire(ctx, row, missing) for row in stale]
        for due, text in missing:
            sql = f"INSERT OR IGNORE INTO {self.name} ({self._owner}, due, text) VALUES (?, ?, ?) RETURNING id"
            for row in await ctx.db.write(sql, owner, due, text):
                receipt = await ctx.submit(Call("remind", {"text": text, "when": due.isoformat()}))
                if receipt.status != "done":
                    return f"Its reminder is not set ({receipt.status})."
                await self.update(ctx, row["id"], name=receipt.result["name"])
        return " ".join(filter(None, problems))

    async def _compared(self, ctx: Context, owner: int, wanted: Sequence[Wanted]) -> tuple[list[Wanted], list[_Set]]:
        """Those that are not set, and those that are set and should not be."""
        missing = list(wanted)
        stale = []
        for row in await ctx.db.all(f"SELECT * FROM {self.name} WHERE {self._owner} = ?", owner):
            due = datetime.fromtimestamp(row["due"], UTC)
            text = row["text"]
            name = row["name"] or await _already_set(ctx, due, text)
            if not name or due <= ctx.now():
                await self.delete(ctx, row["id"])
            elif (due, text) not in missing:
                stale.append(_Set(row["id"], name, text))
            else:
                missing.remove((due, text))
                await self.update(ctx, row["id"], name=name)
        return missing, stale

    async def _retire(self, ctx: Context, stale: _Set, missing: list[Wanted]) -> str:
        """Move it to a time that lacks one, and strike that from `missing`; or else cancel it."""
        if due := next((due for due, text in missing if text == stale.text), None):
            moved = await ctx.submit(Call("reminders_move", {"name": stale.name, "when": due.isoformat()}))
            if moved.status == "done":
                missing.remove((due, stale.text))
                await self.update(ctx, stale.row, name=stale.name, due=due)
                return ""
        receipt = await ctx.submit(Call("reminders_cancel", {"name": stale.name}))
        await self.delete(ctx, stale.row)
        return f"Cancelling its reminder waits for approval {receipt.id}." if receipt.status == "pending" else ""


async def _already_set(ctx: Context, due: datetime, text: str) -> str | None:
    """Pulse may have been killed between setting a reminder and noting its name."""
    listed = await ctx.submit(Call("reminders_list", {}))
    for each in listed.result if listed.status == "done" else ():
        if each["text"] == text and each["next_run"] and datetime.fromisoformat(each["next_run"]) == due:
            return str(each["name"])
    return None
