"""The SDK's Context, made of the real parts."""

from __future__ import annotations

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import replace
from datetime import date, datetime, tzinfo
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pulse_tui.actions.cards import card_slots
from pulse_tui.actions.changes import ChangeNotes
from pulse_tui.actions.file_marks import FileMarks
from pulse_tui.actions.naming import named
from pulse_tui.actions.public_web import fetch_public, intent_to_fetch, post_public
from pulse_tui.actions.records import Action, ActionLog
from pulse_tui.actions.services import Services
from pulse_tui.actions.typed_messages import typed_messages
from pulse_tui.core.effects import Caller, Effect, Intent
from pulse_tui.core.errors import BadInput
from pulse_tui.core.events import Event, EventKind
from pulse_tui.core.origin import DESK
from pulse_tui.core.text import one_line
from pulse_tui.net.http import Response
from pulse_tui.safety.addresses import host_of, is_private
from pulse_tui.safety.paths import PathGuard
from pulse_tui.sdk.browser import Browser
from pulse_tui.sdk.cards import Card, CardLine
from pulse_tui.sdk.context import Check, Key, Needed, PatrolState, Receipt, Row, Shape, TypedMessage
from pulse_tui.sdk.hosting import Hosting
from pulse_tui.sdk.pack import Pack
from pulse_tui.sdk.records import Records, RecordSummary, Ref
from pulse_tui.sdk.tool import Call, Undoable
from pulse_tui.search.records import RecordIndex
from pulse_tui.store.events import BATCH, EventLog
from pulse_tui.store.notifications import Outbox, Subject
from pulse_tui.store.state import State

if TYPE_CHECKING:
    from pulse_tui.accounts.account import LiveAccount
    from pulse_tui.actions.workspace_memory import WorkspaceMemory

Submit = Callable[[Call, Caller, str | None, Sequence[str]], Awaitable[Action]]


def _subject(line: CardLine, redact: Callable[[str], str]) -> Subject:
    if line.ref is None:
        return Subject(redact(str(line)), line.outside, id=str(line.id or ""))
    kind = f"{line.ref.pack} {line.ref.kind}"
    return Subject(redact(str(line)), line.outside, str(line.ref), str(line.id or line.ref.id), kind)


class _CurrentPatrols:
    """Packs' patrols are stored when they are first asked for, so they are there even if no resident has run."""

    def __init__(self, services: Services) -> None:
        self._services = services

    async def states(self) -> list[PatrolState]:
        await self._services.declare_patrols(dormant_too=True)
        return await self._services.patrols.states()

    async def state(self, name: str) -> PatrolState | None:
        await self._services.declare_patrol(name)
        return await self._services.patrols.state(name)

    async def switch(self, name: str, enabled: bool) -> PatrolState:
        await self._services.declare_patrol(name)
        return await self._services.patrols.switch(name, enabled)

    async def trigger(self, name: str) -> PatrolState:
        await self._services.declare_patrol(name)
        return await self._services.patrols.trigger(name)


class LiveContext:
    """Pulse's own tools also use `services`, `config`, `caller`, `guard` and `file_marks`; packs may not."""

    def __init__(self, services: Services, submit: Submit, pack: Pack, caller: Caller) -> None:
        self.services = services
        self.config = services.config()
        self.caller = caller
        self.db = services.db
        self.http = services.http
        self.patrols = _CurrentPatrols(services)
        self.workspace = services.home.workspace
        self.folder = pack.folder_in(services.home)
        self.file_marks = FileMarks(self.db, services.presence)
        self.shortfalls: list[str] = []
        self.submitted: list[Action] = []
        self.action: int | None = None
        """The one that is being carried out, if any is."""
        self.change_notes = ChangeNotes()
        self.approved_recipients: tuple[str, ...] = ()
        self._submit = submit
        self._pack = pack
        self._first_caller = caller

    @cached_property
    def memory(self) -> WorkspaceMemory:
        from pulse_tui.actions.workspace_memory import WorkspaceMemory

        return WorkspaceMemory(self.services, self._pack.name, self._first_caller)

    @property
    def hosting(self) -> Hosting:
        return self.services.sites

    @property
    def browser(self) -> Browser:
        return self.services.browser

    @cached_property
    def settings(self) -> Any:
        return self.services.config.document.validate(self._pack.settings, ("packs", self._pack.name))

    @cached_property
    def accounts(self) -> dict[str, LiveAccount]:
        if not self.config.accounts:
            return {}
        from pulse_tui.accounts.account import LiveAccount

        services = self.services
        return {
            name: LiveAccount(name, settings, services.home, services.secrets, self.db, self.http)
            for name, settings in self.config.accounts.items()
        }

    @cached_property
    def guard(self) -> PathGuard:
        return PathGuard.allowing(self.services.home, (*self.config.folders, *self.caller.folders))

    @property
    def zone(self) -> tzinfo:
        return self.config.zone

    @property
    def has_model(self) -> bool:
        return self.services.models.available

    @property
    def can_search(self) -> bool:
        return self.config.can_search

    @property
    def resident_runs(self) -> bool:
        return self.services.presence.resident_runs()

    @property
    def typed(self) -> bool:
        return self.caller.typed

    @property
    def by_model(self) -> bool:
        return self.caller.run is not None and not self.caller.by_pack

    @property
    def outside(self) -> str:
        return self.caller.outside[-1] if self.caller.outside else ""

    def now(self) -> datetime:
        return self.db.clock.now()

    def today(self) -> date:
        return self.now().astimezone(self.zone).date()

    async def sleep(self, seconds: float) -> None:
        self._outside_transaction("sleep")
        await self.db.clock.sleep(seconds)

    def secret(self, written: str) -> str:
        return self.services.secrets.resolve(written, f"A setting of the pack '{self._pack.name}'")

    def store_secret(self, name: str, value: str) -> None:
        self.services.secrets.store(f"{self._pack.name}.{name}", value)

    def stored_secret(self, name: str) -> str | None:
        return self.services.secrets.stored(f"{self._pack.name}.{name}")

    def named(self, words: str, texts: Mapping[Key, str], *, generic: str = "") -> list[Key]:
        return named(words, texts, generic)

    def for_pack(self, pack: Pack) -> LiveContext:
        return LiveContext(self.services, self._submit, pack, self.caller)

    def mark_outside(self, source: str) -> None:
        if source and source != self.outside:
            self.caller = replace(self.caller, outside=(*self.caller.outside, source))

    async def changing(self, thing: Undoable, key: object) -> None:
        await self.change_notes.changing(self, thing, key)

    def created(self, thing: Undoable, key: object) -> None:
        self.change_notes.created(thing, key)

    async def done_changing(self, thing: Undoable, key: object) -> None:
        await self.change_notes.done_changing(self, thing, key)

    async def search(self, records: Records[Row], query: str, limit: int) -> list[Row]:
        return [match.row for match in await RecordIndex(self.db).search([records], query, limit)]

    async def forgotten_topics(self) -> Callable[[str], bool]:
        from pulse_tui.privacy.forgotten_topics import on_forgotten_topic

        return await on_forgotten_topic(self.db)

    async def look_up(self, ref: Ref) -> RecordSummary | None:
        with suppress(BadInput):
            records = await self.services.registry.records_of(ref)
            return records.summary(await records.get(self, ref.id))
        return None

    async def records_with(self, words: str, kind: str, limit: int) -> list[RecordSummary]:
        sensitive = self.services.registry.folders.sensitive()
        packs = [pack for pack in await self._open_packs() if pack is self._pack or pack.name not in sensitive]
        kinds = [records for pack in packs for records in pack.records if records.kind == kind]
        matches = await RecordIndex(self.db).search(kinds, words, limit)
        return [match.records.summary(match.row) for match in matches if match.has_all_words]

    async def typed_messages(self, *, after: int, since: datetime, limit: int) -> list[TypedMessage]:
        return await typed_messages(self.db, after, since, limit)

    async def consult(self, pack: str, lookup: str, /, **arguments: object) -> Any:
        provider = next((each for each in await self._open_packs() if each.name == pack), None)
        if provider is None or lookup not in provider.lookups:
            return None
        return await provider.lookups[lookup](self.for_pack(provider), **arguments)

    def closed_packs(self) -> list[str]:
        """For an MCP client, the sensitive packs of which it is served no tool."""
        if self.caller.mcp_client is None:
            return []
        sensitive = self.services.registry.folders.sensitive()
        return [pack for pack in sensitive if not any(tool.startswith(f"{pack}_") for tool in self.caller.served)]

    async def _open_packs(self) -> list[Pack]:
        """Those in use. For an MCP client, only those of which it is served a tool that reads."""
        packs = [skill.pack for skill in await self.services.registry.folders.awake()]
        if self.caller.mcp_client is None:
            return packs
        tools = (tool for pack in packs for tool in pack.tools.values())
        return list({tool.pack for tool in tools if tool.effect is Effect.READ and tool.name in self.caller.served})

    def provider_of(self, contract: type[Needed]) -> Needed | None:
        provider = self.services.registry.folders.provider_of(contract.NAME)
        return contract(self, provider) if provider else None

    async def cards(self, *, weekly: bool = False) -> list[Card]:
        sensitive = self.services.registry.folders.sensitive()
        slots = [slot for slot in await card_slots(self.services, weekly=weekly) if slot.pack.name not in sensitive]
        filled = await asyncio.gather(*(slot.fill(self.for_pack) for slot in slots))
        return [Card(each.title, each.lines_or_problem) for each in filled if each.lines_or_problem]

    async def town(self) -> str:
        if self.config.weather.place:
            return self.config.weather.place
        from pulse_tui.memory.profile import Profile

        return await Profile(self.db).town()

    def degrade(self, reason: str) -> None:
        self.shortfalls.append(reason)

    def is_private(self, url: str) -> bool:
        return is_private(host_of(url))

    def intent_to_fetch(self, *urls: str, private: bool = False, schedules: bool = False) -> Intent:
        concerns = [intent_to_fetch(url, private=private).concern for url in urls]
        concern = "" if self.typed else max(concerns, default="")
        # The gate weighs one address, so several cannot pass on the strength of the first.
        if urls[1:] and self.caller.outside and not schedules:
            concern = concern or "it fetches several addresses"
        return Intent(url=urls[0] if urls else "", destinations=urls, concern=concern, schedules=schedules)

    def locate(self, name: str) -> Path:
        return self.guard.resolve(Path(os.path.abspath(os.path.expanduser(name)) if self.typed else name))

    def intent_to_read(self, path: Path) -> Intent:
        stray = not (self.typed or self.guard.is_allowed(path))
        concern = f"{path} is outside the workspace and the allowed folders" if stray else ""
        return Intent(effect=Effect.READ, destinations=(str(path),), concern=concern, refusal=self.guard.refusal(path))

    async def fetch(self, url: str, *, private: bool = False, headers: dict[str, str] | None = None) -> Response:
        self._outside_transaction("fetch")
        return await fetch_public(self.http, url, self.config.limits.fetch_bytes, private=private, headers=headers)

    async def post_form(self, url: str, form: Mapping[str, str]) -> Response:
        self._outside_transaction("post_form")
        return await post_public(self.http, url, form, self.config.limits.fetch_bytes)

    async def extract(self, shape: type[Shape], task: str, text: str) -> Shape:
        from pulse_tui.llm.structured import extract

        self._outside_transaction("extract")
        return await extract(
            self.services.models, "cheap", shape, task, self.services.secrets.redact(text), self.caller
        )

    async def window(self) -> int | None:
        return await self.services.models.window("cheap")

    async def progress(self, text: str) -> None:
        """It stands as the action's receipt until the real one replaces it."""
        line = one_line(self.services.secrets.redact(text))
        sql = "UPDATE actions SET receipt = ? WHERE id = ? AND status = 'running' RETURNING tool, run"
        async with self.db.transaction():
            for row in await self.db.write(sql, line, self.action):
                await self.db.emit(EventKind.ACTION_PROGRESS, action=self.action, **row)

    async def notify(
        self,
        text: str,
        *,
        once: str | None = None,
        urgent: bool = False,
        about: Sequence[CardLine] = (),
        can_wait: bool = False,
    ) -> None:
        outbox = Outbox(self.db)
        redact = self.services.secrets.redact
        outside = bool(self.caller.outside) or any(line.outside for line in about)
        async with self.db.transaction():
            added = await outbox.add(
                redact(text),
                self._pack.name,
                once=once,
                urgent=urgent,
                about=[_subject(line, redact) for line in about],
                outside=outside,
                markdown=not (outside or about),
                can_wait=can_wait,
            )
            deadlines = [line for line in about if line.is_deadline]
            if added and can_wait and deadlines and await outbox.hold():
                await self.notify("\n".join(["Due:", *map(str, deadlines)]), about=deadlines)

    async def submit(self, call: Call, *, dedupe: str | None = None) -> Receipt:
        self._outside_transaction("submit")
        key = None if dedupe is None else f"{self._pack.name}:{dedupe}"
        links = [link for earlier in self.submitted for link in earlier.links]
        action = await self._submit(call, replace(self.caller, typed=False, by_pack=True), key, links)
        self.submitted.append(action)
        self.mark_outside(action.source)
        return Receipt(action.id, action.tool, action.status, action.result, action.summary)

    async def cursor(self, name: str, default: Any = None) -> Any:
        return await State(self.db).get(f"cursor.{self._pack.name}.{name}", default)

    async def move_cursor(self, name: str, position: object) -> None:
        await State(self.db).set(f"cursor.{self._pack.name}.{name}", position)

    @asynccontextmanager
    async def item(self, cursor: str, position: object) -> AsyncIterator[None]:
        async with self.db.transaction():
            yield
            await self.move_cursor(cursor, position)

    async def emit(self, verb: str, /, **data: object) -> None:
        await self.db.emit_for_pack(self._pack.name, verb, **data)

    async def events(self, kind: str) -> AsyncIterator[Event]:
        log = EventLog(self.db)
        cursor = f"events.{kind}"
        newest = await log.last_id()
        while batch := await log.after(await self.cursor(cursor, 0), kind):
            for event in batch:
                yield event
                await self.move_cursor(cursor, event.id)
        if newest > await self.cursor(cursor, 0) + BATCH:  # or a rare kind would be sought in the whole log each time
            await self.move_cursor(cursor, newest)

    async def waiting(self) -> list[Receipt]:
        pending = await ActionLog(self.db).select("WHERE status = 'pending' AND expires_at > ? ORDER BY id", self.now())
        return [Receipt(each.id, each.tool, each.status, None, each.title) for each in pending]

    async def health(self) -> list[Check]:
        return await self.services.health(self.caller.patrol is None and self.caller.origin != DESK)

    def _outside_transaction(self, method: str) -> None:
        if self.db.in_transaction:
            raise RuntimeError(f"ctx.{method} was called inside a transaction, which would lock out every other writer")
