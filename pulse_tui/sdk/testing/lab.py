"""A throwaway Pulse for one test."""

from __future__ import annotations

import json
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing
from pathlib import Path
from typing import Any

from pulse_tui.actions.records import Action
from pulse_tui.config.home import Home
from pulse_tui.core.effects import Caller
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import SHELL
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.kernel.resident import Resident
from pulse_tui.packs.desk import views_of
from pulse_tui.sdk.context import Receipt
from pulse_tui.sdk.testing.clock import ManualClock
from pulse_tui.sdk.testing.model import ScriptedModel
from pulse_tui.sdk.tool import Call
from pulse_tui.store.pack_tables import tables_of_pack
from pulse_tui.tools.search import search_everything


def _receipt(action: Action) -> Receipt:
    return Receipt(action.id, action.tool, action.status, action.result, action.summary)


def _raise(problem: str) -> None:
    raise AssertionError(problem)


class Lab:
    def __init__(self, pulse: Pulse, clock: ManualClock, model: ScriptedModel) -> None:
        self.clock = clock
        self.model = model
        self.home = pulse.home.root
        self.pulse = pulse
        """Pulse's own parts. Unlike the rest of this class, they may change in any release."""
        self._resident = Resident(pulse, _raise)

    def configure(self, **sections: Any) -> None:
        """Replace whole sections of the configuration."""
        file = self.pulse.home.config
        file.write_text(json.dumps(json.loads(file.read_text()) | sections, indent=1))
        self.pulse.config()
        if self.pulse.config.problem:
            raise self.pulse.config.problem

    async def call(self, tool: str, /, **arguments: object) -> Receipt:
        """Call a tool by its whole name, as a person would from the command line."""
        call = Call(tool, json.loads(json.dumps(arguments, default=str)))
        return _receipt(await self.pulse.gate.submit(call, Caller(SHELL, typed=True)))

    async def pending(self) -> list[Receipt]:
        return [_receipt(action) for action in await self.pulse.approvals.pending()]

    async def approve(self, action: int) -> Receipt:
        return _receipt(await self.pulse.approvals.approve(action, "test"))

    async def deny(self, action: int) -> Receipt:
        return _receipt(await self.pulse.approvals.deny(action, "test"))

    async def run_patrol(self, name: str) -> tuple[str, str]:
        """Run PACK.NAME once. Returns its outcome and its output."""
        await self.pulse.declare_patrol(name)
        run = await self.pulse.scheduler.run_now(name)
        return run.status, run.output

    async def pass_time(self, duration: str | None = None) -> None:
        """Move the clock, and let the resident do everything that is then due."""
        if duration:
            self.clock.advance(duration)
        self.pulse.presence.become_resident()
        await self._resident.step(sweep=True)
        await self._resident.idle()

    async def notifications(self) -> list[str]:
        """Oldest first."""
        return [each.text for each in reversed(await self.pulse.outbox.latest(0))]

    async def search(self, query: str) -> list[JsonObject]:
        """What `pulse search --json` gives."""
        return [vars(hit) for hit in await search_everything(self.pulse.services, query, 20)]

    async def forget(self, topic: str) -> str:
        """Returns what the person is told, which names any table or file that still holds it."""
        forgetting = self.pulse.forgetting
        return str(await forgetting.erase(await forgetting.plan(topic=topic)))

    async def undeclared_tables(self) -> list[str]:
        """Packs' tables that do not say how they are forgotten."""
        undeclared = []
        for skill in (await self.pulse.packs.load_all())[0]:
            present = await tables_of_pack(self.pulse.db, skill.pack.name, with_indexes=True)
            undeclared += sorted(set(present) - {table.name for table in skill.pack.tables})
        return undeclared

    async def view(self, title: str) -> list[JsonObject]:
        views = views_of((await self.pulse.packs.load_all())[0], self.pulse.gate)
        return await {each.view.title: each for each in views}[title].rows()


@asynccontextmanager
async def open_lab(*folders: Path, with_model: bool = True, **config: Any) -> AsyncIterator[Lab]:
    """`folders` are packs to enable; bundled ones are always there. `config` gives sections of config.yaml."""
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedModel()) as model:
        home = Home(Path(folder).resolve())
        clock = ManualClock()
        home.create()
        for pack in folders:
            (home.skills / pack.name).symlink_to(pack.resolve(), target_is_directory=True)
        quiet = {"timezone": "UTC", "memory": {"embedder": "none"}, "notifications": {"desktop": False}}
        sections = quiet | (model.config if with_model else {}) | {"enabled_packs": [pack.name for pack in folders]}
        home.config.write_text(json.dumps(sections | config, indent=1))
        async with Pulse.open(home, clock) as pulse:
            yield Lab(pulse, clock, model)
