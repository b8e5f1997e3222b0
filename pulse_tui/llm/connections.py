"""One SDK client for each server, made when it is first needed."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, cast

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.secrets import Secrets
from pulse_tui.config.settings import Provider
from pulse_tui.core.errors import BadInput
from pulse_tui.llm.endpoints import Endpoint, endpoint_of
from pulse_tui.llm.request import Adapter

if TYPE_CHECKING:
    from pulse_tui.llm.adapter_process import AdapterProcess
    from pulse_tui.llm.local import LocalServers
    from pulse_tui.llm.openai_client import OpenAiClient


class Connections:
    def __init__(self, config: ConfigFile, secrets: Secrets, *, sdks_apart: bool = False) -> None:
        """With `sdks_apart`, each client runs in a child process that ends when it is idle."""
        self._sdks_apart = sdks_apart
        self._config = config
        self._secrets = secrets
        self._adapters: dict[Endpoint, Adapter] = {}
        self._local: LocalServers | None = None
        self._lock = asyncio.Lock()
        self._trials: dict[str, Provider] = {}

    @contextmanager
    def on_trial(self, provider: str, settings: Provider) -> Iterator[None]:
        """Use settings that are not yet stored. Their `api_key` is the key itself."""
        self._trials[provider] = settings
        try:
            yield
        finally:
            self._trials.pop(provider, None)

    def endpoint(self, provider: str) -> Endpoint:
        config = self._config()
        if trial := self._trials.get(provider):
            config = config.model_copy(update={"providers": {provider: trial}})
            return endpoint_of(provider, config, self._secrets, trial.api_key or "")
        return endpoint_of(provider, config, self._secrets)

    async def adapter(self, name: str) -> Adapter:
        provider, _, model = name.partition("/")
        async with self._lock:
            endpoint = self.endpoint(provider)
            if endpoint.kind == "local":
                from pulse_tui.llm.local import LocalServers

                self._local = self._local or LocalServers()
                endpoint = await self._local.serve(endpoint, model, self._config().providers.get(provider))
            if endpoint not in self._adapters:
                self._adapters[endpoint] = await self._new_adapter(endpoint)
            return self._adapters[endpoint]

    async def _new_adapter(self, endpoint: Endpoint) -> Adapter:
        if self._sdks_apart:
            from pulse_tui.llm.adapter_process import AdapterProcess

            return AdapterProcess(endpoint)
        # Importing an SDK takes a second, for which the screen must not freeze.
        return await asyncio.to_thread(new_adapter, endpoint)

    async def embedder(self, name: str) -> OpenAiClient | AdapterProcess:
        return await self._openai_client(
            name, BadInput(f"{name} offers no embeddings.", "Set memory.embedder to local.")
        )

    async def transcriber(self, name: str) -> OpenAiClient | AdapterProcess:
        return await self._openai_client(
            name,
            BadInput(f"{name} takes no recordings.", "Set voice.model to one that does, like local/whisper-small."),
        )

    async def _openai_client(self, name: str, otherwise: BadInput) -> OpenAiClient | AdapterProcess:
        if self.endpoint(name.partition("/")[0]).kind == "anthropic":
            raise otherwise
        return cast("OpenAiClient | AdapterProcess", await self.adapter(name))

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
    if endpoint.kind == "local":
        from pulse_tui.llm.local_api import LocalApi

        return LocalApi(endpoint)
    if endpoint.is_ollama:
        from pulse_tui.llm.ollama_api import OllamaApi

        return OllamaApi(endpoint)
    from pulse_tui.llm.chat_api import ChatApi

    return ChatApi(endpoint)
