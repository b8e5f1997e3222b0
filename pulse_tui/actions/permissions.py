"""Standing permissions: approvals that the person has made last."""

from __future__ import annotations

import json
import os
import re
from dataclasses import dataclass

from pulse_tui.actions.records import Action
from pulse_tui.config.settings import Config
from pulse_tui.core.effects import Decision
from pulse_tui.core.errors import NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.safety.rules import Rule, as_typed
from pulse_tui.store.database import Database


@dataclass(frozen=True)
class Permission:
    id: int
    tool: str
    origin: str
    destinations: tuple[str, ...]
    per_day: int | None

    @classmethod
    def like(cls, action: Action, per_day: int | None = None) -> Permission:
        """The narrowest one that would have let the action through."""
        return cls(0, action.tool, action.caller.origin, action.destinations, per_day)

    @property
    def scope(self) -> str:
        target = f"for exactly: {', '.join(self.destinations)}" if self.destinations else "with any arguments"
        return f"{self.tool}, from {self.origin}, {f'{self.per_day} a day, ' if self.per_day else ''}{target}"


def _spellings(destination: str, decision: Decision) -> tuple[str, ...]:
    """Rules are matched against resolved paths, so one that stops a path must also stop where its links lead."""
    forms = [os.path.expanduser(each) for each in (destination, _unpasted(destination))]
    if decision is not Decision.ALLOW:
        forms += [os.path.realpath(each) for each in forms if os.path.isabs(each)]
    return tuple(dict.fromkeys(forms))


def _unpasted(condition: str) -> str:
    """YAML takes curly quotes, and straight ones after a no-break space, for part of the text."""
    typed = as_typed(condition)
    is_quoted = re.fullmatch(r"\"[^\"]+\"|'[^']+'", typed) and typed[0] != condition[0]
    return typed[1:-1] if is_quoted else typed


class Permissions:
    def __init__(self, db: Database) -> None:
        self._db = db

    async def all(self) -> list[Permission]:
        rows = await self._db.all("SELECT id, tool, origin, destinations, per_day FROM permissions")
        return [Permission(destinations=tuple(json.loads(row.pop("destinations"))), **row) for row in rows]

    async def grant(self, permission: Permission) -> None:
        async with self._db.transaction():
            columns = vars(permission) | {"id": None, "created_at": self._db.clock.now()}
            granted = await self._db.insert("permissions", **columns)
            await self._db.emit(EventKind.PERMISSION_GRANTED, permission=granted, tool=permission.tool)

    async def revoke(self, permission: int) -> None:
        async with self._db.transaction():
            if not await self._db.write("DELETE FROM permissions WHERE id = ? RETURNING id", permission):
                raise NotFound(f"There is no permission {permission}.", "List them with: pulse permissions list")
            await self._db.emit(EventKind.PERMISSION_REVOKED, permission=permission)

    async def with_rules(self, config: Config) -> list[Rule]:
        """The configuration's rules, then the permissions, as the policy takes them."""
        rules = []
        for each in config.rules:
            # Named by content, so that its daily count survives a reordering of the list.
            terms = ", ".join(f"{key}: {value}" for key, value in each if value and key not in ("decision", "per_day"))
            targets = _spellings(each.destination, each.decision) if each.destination else ()
            tool = each.tool and _unpasted(each.tool)
            origin = each.origin and _unpasted(each.origin)
            conditions = (tool, each.effect, origin, targets, each.per_day)
            rules.append(Rule(f"the rule ({terms})", each.decision, *conditions, sandbox=each.sandbox))
        return rules + [
            Rule(f"permission {it.id}", Decision.ALLOW, it.tool, None, it.origin, it.destinations, it.per_day, True)
            for it in await self.all()
        ]
