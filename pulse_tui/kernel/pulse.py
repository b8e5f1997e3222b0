"""One running Pulse: every part, connected.

Importing every part takes longer than most commands do. So only what any tool call needs is made at once, and each
other part is imported and made when it is first used.
"""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from pulse_tui.actions.approvals import Approvals
from pulse_tui.actions.file_marks import FileMarks
from pulse_tui.actions.gate import Gate
from pulse_tui.actions.permissions import Permissions
from pulse_tui.actions.registry import Registry, Source
from pulse_tui.actions.services import Services
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home
from pulse_tui.config.secrets import Secrets
from pulse_tui.conversations.records import Conversations
from pulse_tui.core.clock import Clock
from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import Origin
from pulse_tui.generated.skill import Generated
from pulse_tui.kernel.built_in import BUILT_IN, RESERVED
from pulse_tui.net.http import Http
from pulse_tui.packs.loader import PackLoader
from pulse_tui.privacy.unfinished import has_unfinished_work
from pulse_tui.sdk.context import Check
from pulse_tui.search.keywords import respell
from pulse_tui.store.database import Database
from pulse_tui.store.events import EventLog
from pulse_tui.store.migrations import migrate
from pulse_tui.store.notifications import Outbox
from pulse_tui.store.presence import Presence

if TYPE_CHECKING:
    from pulse_tui.agent.agent import Agent
    from pulse_tui.agent.scheduled import Unattended
    from pulse_tui.browser.browsers import Browsers
    from pulse_tui.conversations.transcript import Transcript
    from pulse_tui.diary.review import Diary
    from pulse_tui.hosting.sites import Sites
    from pulse_tui.llm.budget import Budget
    from pulse_tui.llm.choosing import ModelChoice
    from pulse_tui.llm.ledger import Ledger
    from pulse_tui.llm.models import Models
    from pulse_tui.llm.reader import ModelReader
    from pulse_tui.mcp_client.servers import Servers
    from pulse_tui.memory.memory import Memory
    from pulse_tui.patrol.history import History
    from pulse_tui.patrol.records import Patrols
    from pulse_tui.patrol.scheduler import Scheduler
    from pulse_tui.privacy.forgetting import Forgetting
    from pulse_tui.search.embedder import Embedder

_MEMORY = Caller(Origin("memory"))


class Pulse(Services):
    def __init__(self, home: Home, config: ConfigFile, db: Database) -> None:
        self.home = home
        self.config = config
        self.db = db
        self.clock = db.clock
        self.sdks_apart = False
        """Set it before a model is used, to run providers' SDKs in child processes. An idle Pulse is then smaller."""
        self.secrets = Secrets(home, config)
        self.presence = Presence(home.locks)
        self.http = Http()
        self.events = EventLog(db)
        self.outbox = Outbox(db)
        self.conversations = Conversations(db)
        self.packs = PackLoader(home, config, db, reserved=RESERVED)
        self.generated = Generated(db)
        self.registry = Registry(BUILT_IN, self.packs, self._other_sources)
        self.gate = Gate(self)
        self.actions = self.gate.log
        self.permissions = Permissions(db)
        self.approvals = Approvals(self, self.gate)

    @classmethod
    @asynccontextmanager
    async def open(cls, home: Home | None = None, clock: Clock | None = None) -> AsyncIterator[Pulse]:
        home = home or Home.locate()
        home.create()
        config = ConfigFile(home.config)
        db = Database(home.database, clock or Clock())
        await db.open()
        async with AsyncExitStack() as closing:
            closing.push_async_callback(db.close)
            await migrate(db, home.backups)
            await respell(db)
            pulse = cls(home, config, db)
            closing.callback(pulse.presence.close)
            closing.push_async_callback(pulse.http.close)
            for part in ("models", "servers", "embedder", "browser"):
                closing.push_async_callback(pulse._close_if_made, part)
            closing.push_async_callback(pulse._stop_patrols)
            if await db.one("SELECT 1 FROM facts WHERE topic = ''"):
                await pulse.memory.facts.sort_older()
            await pulse.resume_forgetting()
            yield pulse

    @property
    def services(self) -> Services:
        """As much of Pulse as tools see."""
        return self

    @cached_property
    def ledger(self) -> Ledger:
        from pulse_tui.llm.ledger import Ledger

        return Ledger(self.db)

    @cached_property
    def budget(self) -> Budget:
        from pulse_tui.llm.budget import Budget

        return Budget(self.db, self.config, self.ledger, self.outbox)

    @cached_property
    def models(self) -> Models:
        from pulse_tui.llm.models import Models

        return Models(self.db, self.config, self.secrets, self.ledger, self.budget, sdks_apart=self.sdks_apart)

    @cached_property
    def model_choice(self) -> ModelChoice:
        from pulse_tui.llm.choosing import ModelChoice

        return ModelChoice(self.config, self.secrets, self.models, self.http)

    @cached_property
    def _reader(self) -> ModelReader:
        from pulse_tui.llm.reader import ModelReader

        return ModelReader(self.models, self.config)

    @cached_property
    def transcript(self) -> Transcript:
        from pulse_tui.conversations.transcript import Transcript

        return Transcript(self.db)

    @cached_property
    def embedder(self) -> Embedder:
        from pulse_tui.search.embedder import Embedder

        return Embedder(self.config, self.http, lambda name, texts: self.models.embed(name, texts, _MEMORY))

    @cached_property
    def memory(self) -> Memory:
        from pulse_tui.memory.memory import Memory

        return Memory(self.db, self.config, self.secrets, self.embedder, self._reader)

    @cached_property
    def diary(self) -> Diary:
        from pulse_tui.diary.review import Diary

        return Diary(self.db, self.config, self._reader)

    @cached_property
    def forgetting(self) -> Forgetting:
        from pulse_tui.privacy.forgetting import Forgetting

        return Forgetting(self.db, self.home, self.packs.storage_of, self._reconcile)

    @cached_property
    def servers(self) -> Servers:
        from pulse_tui.mcp_client.servers import Servers

        return Servers(self.home, self.config, self.secrets, self.db, self._taken_names)

    @cached_property
    def patrols(self) -> Patrols:
        from pulse_tui.patrol.records import Patrols

        return Patrols(self.db, self.config)

    @cached_property
    def patrol_history(self) -> History:
        from pulse_tui.patrol.history import History

        return History(self.db)

    @cached_property
    def sites(self) -> Sites:
        from pulse_tui.hosting.sites import Sites

        return Sites(self.home, self.config, self.db, FileMarks(self.db, self.presence))

    @cached_property
    def browser(self) -> Browsers:
        from pulse_tui.browser.browsers import Browsers

        return Browsers(self.home, self.config, self.db)

    @cached_property
    def agent(self) -> Agent:
        from pulse_tui.agent.agent import Agent

        return Agent(self, self.gate, self.approvals, self.budget)

    @cached_property
    def unattended(self) -> Unattended:
        from pulse_tui.agent.scheduled import Unattended

        return Unattended(self.db, self.agent)

    @cached_property
    def scheduler(self) -> Scheduler:
        from pulse_tui.kernel.patrols import handlers
        from pulse_tui.patrol.scheduler import Scheduler

        return Scheduler(self.db, self.config, self.secrets, self.presence, handlers(self))

    async def declare_patrols(self, *, dormant_too: bool = False) -> dict[str, str]:
        """Bring the stored patrols in line with the packs in use. Returns what is wrong with each broken one."""
        from pulse_tui.kernel.patrols import declare

        return await declare(self, dormant_too=dormant_too)

    async def declare_patrol(self, name: str) -> None:
        """To name one of a pack's patrols is to ask for the pack."""
        for found in self.packs.usable():
            if name.startswith(f"{found.name}."):
                await self.packs.dormancy.wake(found.key)
        await self.declare_patrols()

    async def health(self, dormant_too: bool = True) -> list[Check]:
        from pulse_tui.patrol.health import probe

        problems = await self.declare_patrols(dormant_too=dormant_too)
        checks = await probe(self, self.budget, self.patrols, problems)
        return [*checks, *await self.browser.checks()]

    async def refresh_skills(self) -> None:
        await self.generated.refresh()

    async def list_new_servers(self) -> None:
        if self.config().mcpServers:
            await self.servers.list_new()

    async def resume_forgetting(self) -> None:
        if await has_unfinished_work(self.db, self.home):
            await self.forgetting.resume()

    async def embed_new(self) -> None:
        """Memory is left unmade while there is nothing new, which keeps an idle daemon small."""
        from pulse_tui.search.vectors import Vectors

        if await Vectors(self.db, self.embedder).behind(1):
            await self.memory.search.tend()

    def _other_sources(self) -> dict[str, Source]:
        sources: dict[str, Source] = {"built-in": self.generated}
        if self.config().mcpServers:
            sources["server"] = self.servers
        return sources

    async def _reconcile(self, owner: str) -> None:
        if pack := await self.packs.load_for_forgetting(owner):
            for reconcile in pack.reconcilers:
                await reconcile(self.gate.context(pack, _MEMORY))

    def _taken_names(self) -> set[str]:
        """What a server's tools must not start with, lest a rule for one of Pulse's own cover them."""
        packs = {found.name.replace("-", "_") for found in self.packs.found() if found.has_code}
        return RESERVED | packs | {name.partition("_")[0] for name in self.registry.core}

    async def _close_if_made(self, part: str) -> None:
        if made := vars(self).get(part):
            await made.close()

    async def _stop_patrols(self) -> None:
        if "scheduler" in vars(self):
            await self.scheduler.stop()
