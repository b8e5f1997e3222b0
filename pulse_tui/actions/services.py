"""The shared parts of one running Pulse, which tools reach through their context."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING

from pulse_tui.actions.registry import Registry
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home
from pulse_tui.config.secrets import Secrets
from pulse_tui.net.http import Http
from pulse_tui.sdk.browser import Browser
from pulse_tui.sdk.context import Check, PatrolControl
from pulse_tui.sdk.hosting import Hosting
from pulse_tui.store.database import Database
from pulse_tui.store.presence import Presence

if TYPE_CHECKING:
    from pulse_tui.actions.catalog import Catalog
    from pulse_tui.diary.review import Diary
    from pulse_tui.llm.models import Models
    from pulse_tui.memory.memory import Memory
    from pulse_tui.privacy.forgetting import Forgetting

_WEB_SEARCH = "web_search"


class Services(ABC):
    """The kernel makes most of these parts when they are first used, so do not touch one before it is needed."""

    home: Home
    config: ConfigFile
    secrets: Secrets
    db: Database
    presence: Presence
    http: Http
    registry: Registry

    @property
    @abstractmethod
    def models(self) -> Models: ...

    @property
    @abstractmethod
    def memory(self) -> Memory: ...

    @property
    @abstractmethod
    def diary(self) -> Diary: ...

    @property
    @abstractmethod
    def forgetting(self) -> Forgetting: ...

    @property
    @abstractmethod
    def patrols(self) -> PatrolControl: ...

    @property
    @abstractmethod
    def sites(self) -> Hosting: ...

    @property
    @abstractmethod
    def browser(self) -> Browser: ...

    @abstractmethod
    async def health(self, dormant_too: bool = True) -> list[Check]: ...

    @abstractmethod
    async def declare_patrols(self, *, dormant_too: bool = False) -> dict[str, str]: ...

    @abstractmethod
    async def declare_patrol(self, name: str) -> None: ...

    @abstractmethod
    async def refresh_skills(self) -> None: ...

    @abstractmethod
    async def list_new_servers(self) -> None: ...

    async def catalog(self) -> Catalog:
        from pulse_tui.actions.catalog import Catalog

        await self.refresh_skills()
        return await Catalog.of(self.registry, self.can_offer)

    def can_offer(self, tool: str) -> bool:
        return tool != _WEB_SEARCH or self.config().can_search

    async def search_advice(self, request: str) -> str:
        """When a request calls for a web search and the person has not chosen a service."""
        from pulse_tui.actions.catalog import Catalog, tools_of
        from pulse_tui.net.web_search import HOW_TO_CHOOSE

        if self.can_offer(_WEB_SEARCH):
            return ""
        everything = await Catalog.of(self.registry, lambda tool: True)
        if _WEB_SEARCH not in tools_of(everything.choose(request)[:1]):
            return ""
        return f"Web search is off until a search service is chosen. {HOW_TO_CHOOSE}"
