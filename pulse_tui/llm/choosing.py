"""Getting a first model, and switching to another."""

from __future__ import annotations

import re
from contextlib import AbstractContextManager, suppress

from pulse_tui.config import config_file
from pulse_tui.config.config_file import ConfigFile, check_model_name
from pulse_tui.config.provider_presets import PRESETS
from pulse_tui.config.secrets import STORED, Secrets
from pulse_tui.config.settings import Provider
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.llm import local
from pulse_tui.llm.endpoints import endpoint_of, providers_with_keys
from pulse_tui.llm.failures import KeyRefused
from pulse_tui.llm.models import Models
from pulse_tui.llm.request import ModelError
from pulse_tui.net.download import HubFile, Progress, download
from pulse_tui.net.http import Http

LOCAL_MODEL = f"local/{PRESETS['local'].chat}"
_NOT_FOR_CHAT = re.compile(r"embed|rerank|moderation|whisper|transcribe|\btts\b|dall-e|\bimage", re.IGNORECASE)


def _as_pasted(key: str) -> str:
    if not (key := key.strip().strip("\"'")):
        raise BadInput("The key is empty.", "Paste it again.")
    return key


class ModelChoice:
    def __init__(self, config: ConfigFile, secrets: Secrets, models: Models, http: Http) -> None:
        self._config = config
        self._secrets = secrets
        self._models = models
        self._http = http

    async def ollama_models(self) -> list[str]:
        """Those of a running Ollama's models that can call tools; none if it does not answer."""
        address = endpoint_of("ollama", self._config(), self._secrets).base_url
        with suppress(PulseError):
            # An adapter takes a second to load, which is wasted if nothing is there.
            await self._http.get(f"{address.removesuffix('/v1')}/v1/models", timeout=4)
            listed = await (await self._models.connections.adapter("ollama")).models()
            return [f"ollama/{model}" for model in listed if not _NOT_FOR_CHAT.search(model)]
        return []

    async def candidates(self) -> list[str]:
        """Models that would work now, the one in use first."""
        config = self._config()
        names = [*self._models.names("chat"), *self._models.names("cheap"), *config.prices]
        for provider in providers_with_keys(config, self._secrets):
            names += [f"{provider}/{model}" for model in (PRESETS[provider].chat, PRESETS[provider].cheap) if model]
        names += [f"local/{model}" for model, file in local.CATALOGUE.items() if file.path.exists()]
        return list(dict.fromkeys([*names, *await self.ollama_models()]))

    def download_for(self, name: str) -> HubFile | None:
        """What must be fetched before the model can be used."""
        provider, _, model = name.partition("/")
        file = local.CATALOGUE.get(model) if provider == "local" else None
        return file if file and not file.path.exists() else None

    async def use(self, name: str, progress: Progress = lambda done, total: None) -> None:
        """Make it the chat model. The route's fallbacks stay behind it."""
        check_model_name(self._config(), name)
        provider, _, model = name.partition("/")
        if endpoint_of(provider, self._config(), self._secrets).kind == "local":
            local.require_engine()
            if file := self.download_for(name):
                await download(file, self._http, progress)
            local.model_file(model)
        current = self._config().models.chat
        route = list(dict.fromkeys([name, *(current if name in current else current[1:])]))
        config_file.change(self._config.path, {("models", "chat"): route if route[1:] else name})

    def store_key(self, name: str, key: str, *, in_file: bool = False) -> str:
        """Keep a secret and, if it is named after a provider, point that provider at it. Says where it went."""
        place = self._secrets.store(name, _as_pasted(key), in_file=in_file)
        if name in PRESETS or name in self._config().providers:
            config_file.change(self._config.path, {("providers", name, "api_key"): STORED + name})
        return place

    async def models_of(self, provider: str, key: str = "", address: str = "") -> list[str]:
        """What a provider offers to a key that is not yet stored, with Pulse's own choice first."""
        preset = PRESETS.get(provider)
        with self._on_trial(provider, key, address):
            try:
                listed = await (await self._models.connections.adapter(provider)).models()
            except ModelError as error:
                if isinstance(error, KeyRefused) or error.status is None:
                    raise
                listed = [preset.chat] if preset and preset.chat else []  # it may chat, though it does not list
            names = sorted({name for name in listed if not _NOT_FOR_CHAT.search(name)})
            if preset and preset.chat in names:
                names.remove(preset.chat)
                names.insert(0, preset.chat)
            if preset and preset.key_variable and names:
                await self._check_key(f"{provider}/{names[0]}")
        return names

    async def use_key(self, provider: str, key: str, model: str = "", address: str = "") -> str:
        """Try a key with a model. Only if that works, store the key and switch to the model. Says what was done."""
        preset = PRESETS[provider]
        chat = f"{provider}/{model or preset.chat}"
        cheap = f"{provider}/{preset.cheap}" if preset.cheap else None
        with self._on_trial(provider, key, address):
            warning = await self._models.try_out(chat, "setup")
            try:
                if cheap:
                    await self._models.try_out(cheap, "setup", for_chat=False)
            except ModelError:
                warning += f" {cheap} did not answer, so {chat} also does the small jobs."
                cheap = None
        place = self.store_key(provider, key)
        changes: dict[tuple[str, ...], object] = {("models", "chat"): chat, ("models", "cheap"): cheap}
        if address:
            changes["providers", provider, "base_url"] = address
        config_file.change(self._config.path, changes)
        return f"The key works. It is kept in {place}. {warning.strip()}".strip()

    async def _check_key(self, model: str) -> None:
        """Some providers list their models for any key. Whatever else is wrong, another model may still work."""
        try:
            await self._models.try_out(model, "setup", for_chat=False)
        except KeyRefused:
            raise
        except ModelError:
            pass

    def _on_trial(self, provider: str, key: str, address: str) -> AbstractContextManager[None]:
        stored = self._config().providers.get(provider) or Provider()
        if provider in PRESETS and PRESETS[provider].key_variable:
            key = _as_pasted(key)
        trial = {"api_key": key or "none", "base_url": address or stored.base_url}
        if provider not in PRESETS:
            trial["kind"] = "openai-compatible"
        return self._models.connections.on_trial(provider, stored.model_copy(update=trial))
