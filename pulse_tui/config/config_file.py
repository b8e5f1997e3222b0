"""config.yaml on disk: read again when it changes, and edited without losing comments."""

from __future__ import annotations

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pulse_tui.config.home import replace_file, require_person
from pulse_tui.config.provider_presets import PRESETS
from pulse_tui.config.settings import Config, PatrolSettings, Price
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.formats.decoding import decode
from pulse_tui.formats.yaml_file import SECRET_NAME, Document, edited

_LOGIN = re.compile(r"(?<=://)[^/@\s]+@")


class ConfigFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.problem: BadInput | None = None
        """Why the file as it now stands is not in use. A running Pulse keeps the last good version."""
        self._stamp = self._stat()
        self._load()

    def __call__(self) -> Config:
        if (stamp := self._stat()) != self._stamp:
            self._stamp = stamp
            try:
                self._load()
            except BadInput as error:
                self.problem = error
        return self._config

    def _stat(self) -> tuple[int, ...]:
        try:
            found = self.path.stat()
        except OSError:
            return ()
        return found.st_mtime_ns, found.st_size, found.st_ino

    def _load(self) -> None:
        document = Document.read(self.path, variables=True) if self._stamp else Document(str(self.path))
        self._config = validated(document)
        self.document = document
        self.problem = None


def change(path: Path, changes: Mapping[tuple[str, ...], object]) -> None:
    """Set keys, or remove those given as None. The file is written only if the result is valid."""
    require_person("change the configuration")
    tried(path, changes)
    replace_file(path, _edited(path, changes).encode(), mode=0o600)


def tried(path: Path, changes: Mapping[tuple[str, ...], object]) -> Config:
    """The settings as they would be. Nothing is written."""
    return validated(Document.parse(_edited(path, changes), str(path), variables=True))


def _edited(path: Path, changes: Mapping[tuple[str, ...], object]) -> str:
    return edited((decode(path.read_bytes()) or "") if path.exists() else "", changes)


def value_at(config: Config, key: str) -> str:
    """As a person would write it."""
    value = shown(config)
    for step in steps_of(key):
        value = value.get(step) if isinstance(value, dict) else None
    if isinstance(value, list):
        return ", ".join(value) or "not set"
    if isinstance(value, float):
        return f"{value:g}"
    return "not set" if value is None else str(value)


def steps_of(key: str) -> tuple[str, ...]:
    """'budget.daily_usd' as its parts. The name of a model or a patrol may itself hold dots."""
    section, _, rest = key.partition(".")
    name, _, field = rest.rpartition(".")
    if section in ("prices", "patrols"):
        known = (Price if section == "prices" else PatrolSettings).model_fields
        return tuple(filter(None, (section, name, field) if field in known else (section, rest)))
    return tuple(key.split("."))


def shown(config: Config) -> Any:
    """The settings as plain data, without any secret that is written out."""

    def hidden(value: Any, key: str) -> Any:
        if isinstance(value, dict):
            return {name: hidden(inner, name) for name, inner in value.items()}
        if isinstance(value, list):
            return [hidden(inner, key) for inner in value]
        if not isinstance(value, str) or value.startswith(("${", "secret:")):
            return value
        # A notification's address is its own key, and any address may hold a login.
        return "[redacted]" if SECRET_NAME.search(key) or key == "notify" else _LOGIN.sub("[redacted]@", value)

    return hidden(config.model_dump(mode="json"), "")


def write_example(path: Path) -> bool:
    """False if there is a file already."""
    if path.exists():
        return False
    package = Path(__file__).parents[1]  # the example is inside it in a wheel, and beside it in a checkout
    example = next(each for folder in (package, package.parent) if (each := folder / "config.example.yaml").exists())
    replace_file(path, example.read_bytes(), mode=0o600)
    return True


def validated(document: Document) -> Config:
    config = document.validate(Config)
    for name, provider in config.providers.items():
        where = document.where(("providers", name))
        if not provider.kind and name not in PRESETS:
            hint = "Add kind: openai, anthropic, openai-compatible, ollama or local."
            raise BadInput(f"{where}: the provider '{name}' has no kind.", hint)
        if provider.kind == "openai-compatible" and not provider.base_url and name not in PRESETS:
            raise BadInput(
                f"{where}: the provider '{name}' has no base_url.", "Add one, like http://127.0.0.1:8080/v1."
            )
    for index, rule in enumerate(document.data["rules"] if config.rules else ()):
        if empty := next((key for key, value in rule.items() if not value), None):  # dropping it would widen the rule
            where = document.where(("rules", index, empty))
            raise BadInput(f"{where}: this rule's '{empty}' is empty.", "Give it a value, or remove the key.")
    for route, models in config.models:
        for model in models:
            check_model_name(config, model, document.where(("models", route)) + ": ")
    check_model_name(config, config.voice.model, document.where(("voice", "model")) + ": ")
    if config.memory.embedder not in ("local", "none"):
        check_model_name(config, config.memory.embedder, document.where(("memory", "embedder")) + ": ")
    return config


def check_model_name(config: Config, name: str, where: str = "") -> None:
    provider, _, model = name.partition("/")
    if not model:
        raise BadInput(f"{where}'{name}' is not a model's name.", "Write provider/model, like ollama/qwen3:8b.")
    if provider not in config.providers and provider not in PRESETS:
        raise BadInput(f"{where}unknown provider '{provider}'.", did_you_mean(provider, {*config.providers, *PRESETS}))
