"""Getting a first model, and switching to another."""

from __future__ import annotations

from contextlib import suppress

from pulse_tui.core import config_file
from pulse_tui.core.config_file import ConfigFile, check_model_name
from pulse_tui.core.download import HubFile, Progress, download
from pulse_tui.core.errors import BadInput
from pulse_tui.core.http import Http, HttpError
from pulse_tui.core.presets import PRESETS
from pulse_tui.core.secrets import STORED, Secrets
from pulse_tui.llm import local
from pulse_tui.llm.endpoints import endpoint_of, providers_with_keys
from pulse_tui.llm.models import Models

LOCAL_MODEL = f"local/{PRESETS['local'].chat}"


def _as_pasted(key: str) -> str:
    if not (key := key.strip().strip("\"'")):
        raise BadInput("The key is empty.")
    return key


class ModelChoice:
    def __init__(self, config: ConfigFile, secrets: Secrets, models: Models, http: Http) -> None:
        self._config, self._secrets, self._models, self._http = config, secrets, models, http

    async def ollama_models(self) -> list[str]:
        """The models of a running Ollama; none if it does not answer."""
        address = endpoint_of("ollama", self._config(), self._secrets).base_url
        with suppress(HttpError, LookupError, TypeError):
            listed = (await self._http.get(f"{address}/models", timeout=1.5)).json()["data"]
            return [f"ollama/{model['id']}" for model in listed if "embed" not in model["id"]]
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

    async def use_key(self, provider: str, key: str) -> str:
        """Try a provider's key with one tiny request. Only if it works, store it and switch to its models."""
        preset, on_trial = PRESETS[provider], self._models.connections.on_trial
        on_trial[provider] = _as_pasted(key)
        try:
            await self._models.greet(f"{provider}/{preset.cheap or preset.chat}", "setup")
        finally:
            on_trial.pop(provider, None)
        place = self.store_key(provider, key)
        cheap = f"{provider}/{preset.cheap}" if preset.cheap else None
        config_file.change(
            self._config.path, {("models", "chat"): f"{provider}/{preset.chat}", ("models", "cheap"): cheap}
        )
        return place
