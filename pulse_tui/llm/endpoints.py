"""From a route to model names, and from a name to the server that answers for it."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from pulse_tui.config.provider_presets import PRESETS, Kind, Preset, vendor_of
from pulse_tui.config.secrets import Secrets
from pulse_tui.config.settings import Config, Provider, Route
from pulse_tui.core.errors import BadInput
from pulse_tui.safety.addresses import is_private

if TYPE_CHECKING:
    import httpx2

_FALLS_BACK_TO: dict[Route, Route] = {"cheap": "chat", "judge": "cheap", "extract": "cheap"}
_UNKNOWN = Preset("", "openai-compatible")


@dataclass(frozen=True)
class Endpoint:
    provider: str
    kind: Kind
    base_url: str
    key: str = field(repr=False)
    timeout: float
    local: bool
    """It runs on the person's own machines."""
    vendor: str = ""
    """The preset whose habits it has, if any."""
    window: int | None = None
    """In tokens, if the person has stated it."""
    sees: bool | None = None
    """Whether its models take pictures, if the person has stated it."""

    @property
    def is_ollama(self) -> bool:
        return "ollama" in (self.kind, self.vendor)


def models_for(route: Route, config: Config, secrets: Secrets) -> tuple[str, ...]:
    """The models of a route, in the order to try them. Empty when no model is set up."""
    if named := getattr(config.models, route):
        return tuple(named)
    if route == "vision":  # a picture goes to no model that the person has not named
        return ()
    if route == "cheap" and not config.models.chat and (provider := _first_with_key(config, secrets)):
        return (f"{provider}/{PRESETS[provider].cheap or PRESETS[provider].chat}",)
    if route != "chat":
        return models_for(_FALLS_BACK_TO[route], config, secrets)
    provider = _first_with_key(config, secrets)
    return (f"{provider}/{PRESETS[provider].chat}",) if provider else ()


def providers_with_keys(config: Config, secrets: Secrets) -> list[str]:
    return [
        name
        for name, preset in PRESETS.items()
        if preset.key_variable
        and (os.environ.get(preset.key_variable) or name in secrets.names() or _settings(config, name).api_key)
    ]


def _first_with_key(config: Config, secrets: Secrets) -> str | None:
    return next(iter(providers_with_keys(config, secrets)), None)


def _settings(config: Config, provider: str) -> Provider:
    return config.providers.get(provider) or Provider.model_construct()


def endpoint_of(provider: str, config: Config, secrets: Secrets, on_trial: str = "") -> Endpoint:
    """`on_trial` is a key to use in place of the stored one."""
    settings = _settings(config, provider)
    kind = settings.kind or PRESETS[provider].kind
    preset = PRESETS.get(provider) or PRESETS.get(kind, _UNKNOWN)
    base_url = settings.base_url or preset.base_url
    if on_trial:
        key = on_trial
    elif settings.api_key:
        key = secrets.resolve(settings.api_key, f"The key of '{provider}'")
    elif provider in PRESETS or base_url == preset.base_url:
        key = os.environ.get(preset.key_variable, "").strip() or secrets.stored(provider) or ""
    else:  # a vendor's key must not travel to some other server that speaks its protocol
        key = secrets.stored(provider) or ""
    if not key and preset.key_variable and base_url == preset.base_url:
        hint = f"Set {preset.key_variable}, or run: pulse config key {provider}"
        raise BadInput(f"There is no key for {preset.label}.", hint)
    if not key.isascii() or not key.isprintable():
        raise BadInput(f"The key of '{provider}' holds characters that no key has.", "Copy it again.")
    timeout = settings.timeout.total_seconds()
    local = is_local(provider, config)
    habits = vendor(provider, config)
    return Endpoint(provider, kind, base_url, key or "none", timeout, local, habits, settings.context, settings.vision)


def http_client(endpoint: Endpoint) -> httpx2.AsyncClient:
    """A model on the person's own machines is never reached through a proxy."""
    import httpx2

    from pulse_tui.net.proxies import ProxyTransport

    transport = httpx2.AsyncHTTPTransport() if endpoint.local else ProxyTransport()
    return httpx2.AsyncClient(transport=transport, timeout=endpoint.timeout, follow_redirects=True)


def vendor(provider: str, config: Config) -> str:
    settings = _settings(config, provider)
    return vendor_of(provider, settings.base_url or "") or vendor_of(settings.kind or "", "")


def is_free(provider: str, config: Config) -> bool:
    stated = _settings(config, provider).free
    return is_local(provider, config) if stated is None else stated


def is_local(provider: str, config: Config) -> bool:
    """Whether the model runs on the person's own machines. `free: false` marks a gateway to a hosted one."""
    settings = _settings(config, provider)
    preset = PRESETS.get("ollama" if settings.kind == "ollama" else provider, _UNKNOWN)
    if settings.free is False:
        return False
    if (settings.kind or preset.kind) == "local":
        return True
    host = urlsplit(settings.base_url or preset.base_url).hostname
    return host is not None and is_private(host)
