"""One SDK client for each server, made when it is first needed."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from pulse_tui.core.config_file import ConfigFile
from pulse_tui.core.errors import BadInput
from pulse_tui.core.secrets import Secrets
from pulse_tui.llm.endpoints import Endpoint, endpoint_of
from pulse_tui.llm.request import Adapter

if TYPE_CHECKING:
    from pulse_tui.llm.chat_api import OpenAiClient
    from pulse_tui.llm.local import LocalServers


class Connections:
    def __init__(self, config: ConfigFile, secrets: Secrets) -> None:
        self._config, self._secrets = config, secrets
        self._adapters: dict[Endpoint, Adapter] = {}
        self._local: LocalServers | None = None
        self._lock = asyncio.Lock()
        self.on_trial: dict[str, str] = {}
        """By provider, a key that is being tried before it is stored."""

    async def adapter(self, name: str) -> Adapter:
        provider, _, model = name.partition("/")
        async with self._lock:
            endpoint = endpoint_of(provider, self._config(), self._secrets, self.on_trial.get(provider, ""))
            if endpoint.kind == "local":
                from pulse_tui.llm.local import LocalServers

                self._local = self._local or LocalServers()
                endpoint = await self._local.serve(endpoint, model, self._config().providers.get(provider))
            if endpoint not in self._adapters:
                # Importing an SDK takes a second, for which the screen must not freeze.
                self._adapters[endpoint] = await asyncio.to_thread(new_adapter, endpoint)
            return self._adapters[endpoint]

    async def embedder(self, name: str) -> OpenAiClient:
        adapter = await self.adapter(name)
        from pulse_tui.llm.chat_api import OpenAiClient

        if not isinstance(adapter, OpenAiClient):
            raise BadInput(f"{name} offers no embeddings.", "Set memory.embedder to local.")
        return adapter

    async def close(self) -> None:
        for adapter in self._adapters.values():
            await adapter.close()
        if self._local:
            await self._local.close()


def new_adapter(endpoint: Endpoint) -> Adapter:
    if endpoint.kind == "anthropic":
        from pulse_tui.llm.messages_api import MessagesApi

        return MessagesApi(endpoint)
    if endpoint.kind == "openai":
        from pulse_tui.llm.responses_api import ResponsesApi

        return ResponsesApi(endpoint)
    from pulse_tui.llm.chat_api import ChatApi

    return ChatApi(endpoint)
