"""The shared parts of one running Pulse, which tools reach through their context."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from pulse_tui.actions.catalog import Catalog
from pulse_tui.actions.registry import Registry
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home
from pulse_tui.config.secrets import Secrets
from pulse_tui.diary.review import Diary
from pulse_tui.llm.models import Models
from pulse_tui.memory.memory import Memory
from pulse_tui.net.http import Http
from pulse_tui.privacy.forgetting import Forgetting
from pulse_tui.sdk.browser import Browser
from pulse_tui.sdk.context import Check, PatrolControl
from pulse_tui.sdk.hosting import Hosting
from pulse_tui.store.database import Database
from pulse_tui.store.presence import Presence


@dataclass(frozen=True, kw_only=True)
class Services:
    home: Home
    config: ConfigFile
    secrets: Secrets
    db: Database
    presence: Presence
    http: Http
    models: Models
    memory: Memory
    diary: Diary
    forgetting: Forgetting
    registry: Registry
    patrols: PatrolControl
    hosting: Hosting
    browser: Browser
    health: Callable[[bool], Awaitable[list[Check]]]
    """Given whether dormant packs are to be loaded and checked too."""
    declare_all_patrols: Callable[[], Awaitable[object]]
    declare_patrol: Callable[[str], Awaitable[None]]
    refresh_skills: Callable[[], Awaitable[object]]
    list_new_servers: Callable[[], Awaitable[None]]

    async def catalog(self) -> Catalog:
        await self.refresh_skills()
        return await Catalog.of(self.registry, self.can_offer)

    def can_offer(self, tool: str) -> bool:
        return tool != "web_search" or self.config().can_search
