"""The ways to get a model. Each tries the model before it is called done."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial

from textual.app import ComposeResult
from textual.widgets import ProgressBar

from pulse_tui.app.first_steps import OWN_SERVER, FirstSteps
from pulse_tui.config.provider_presets import PRESETS
from pulse_tui.core.text import count, file_size
from pulse_tui.llm.choosing import LOCAL_MODEL
from pulse_tui.sdk.setup import FormField
from pulse_tui.tui.dialogs import Menu, Picker, among
from pulse_tui.tui.forms import Form, Working
from pulse_tui.tui.rows import Row
from pulse_tui.tui.shell import Shell
from pulse_tui.tui.text import DIM, literal

_NEEDS_A_MODEL = "Pulse needs a model to talk. Reminders, watchers and memory work without one."
_WHERE_KEYS_GO = "A key goes to your system keyring or, without one, to a file that only you can read."
_TRYING = "Trying it with a tool call…"
_NO_OLLAMA = "Ollama is not running, or has no model that calls tools. Try: ollama pull qwen3:8b"


@dataclass(frozen=True)
class _Offer:
    """A provider's models, and how to try one and switch to it."""

    models: list[str]
    use: Callable[[str], Awaitable[str]]


async def choose_model(app: Shell, title: str) -> str | None:
    """A line on what was done, which is empty if the person chose to change nothing; None if they left."""
    choice = app.pulse.model_choice
    way = None
    while True:
        ollama = await choice.ollama_models()
        file = choice.download_for(LOCAL_MODEL)
        ways = {
            _by_key: ("Enter an API key", "Anthropic, OpenAI and others"),
            _from_ollama: ("Use Ollama", f"running, {count(len(ollama), 'model')}" if ollama else "not running"),
            _built_in: ("Download a model", f"{file_size(file.size)}, free and private" if file else "already here"),
            _own_server: ("Use another server", "LM Studio, vLLM, llama.cpp"),
            _as_it_is: ("Keep this model" if app.pulse.models.available else "Go on without one", ""),
        }
        rows = {each: (name, literal(detail, DIM)) for each, (name, detail) in ways.items()}
        if (way := await app.ask(Menu(title, _NEEDS_A_MODEL, rows, leave="not now", at=way))) is None:
            return None
        if (said := await way(app)) is not None:
            await app.reload({"model"})
            return said


async def _as_it_is(app: Shell) -> str | None:
    return ""


async def _by_key(app: Shell) -> str | None:
    rows = {name: (each.label, literal(each.chat, DIM)) for name, each in PRESETS.items() if each.key_variable}
    if not (provider := await app.ask(Menu("Whose key?", "", rows, leave="back"))):
        return None
    preset = PRESETS[provider]
    address = ""
    if regions := {url: (name,) for name, url in preset.regions}:
        address = (
            await app.ask(Menu("Which region?", "A key works only where it was made.", regions, leave="back")) or ""
        )
        if not address:
            return None
    choice = app.pulse.model_choice

    async def accept(key: str) -> _Offer:
        models = await choice.models_of(provider, key, address)
        return _Offer(models, lambda model: choice.use_key(provider, key, model, address))

    form = Form(f"Your {preset.label} key", _WHERE_KEYS_GO, [FormField("Key", secret=True)], accept, "Trying the key…")
    return await _pick_and_try(app, await app.ask(form))


async def _pick_and_try(app: Shell, offer: _Offer | None) -> str | None:
    """After a model that fails, the list comes back."""
    if offer is None:
        return None
    listed = among({name: (name,) for name in offer.models})

    async def search(text: str) -> Mapping[str, Row]:
        typed = {text.strip(): (text.strip(), literal("not listed", DIM))} if text.strip() else {}
        return await listed(text) or typed

    while model := await app.ask(Picker("Which model?", search, "It lists none. Type a model's name.")):
        if said := await app.ask(Working(model, partial(offer.use, model), _TRYING)):
            return said
    return None


async def _from_ollama(app: Shell) -> str | None:
    rows = {name: (name,) for name in await app.pulse.model_choice.ollama_models()}
    empty = "Nothing matches." if rows else _NO_OLLAMA
    if not (name := await app.ask(Picker("Ollama's models", among(rows), empty))):
        return None
    return await app.ask(Working(name, partial(FirstSteps(app.pulse).use_model, name), _TRYING))


async def _built_in(app: Shell) -> str | None:
    return await app.ask(Download(app, LOCAL_MODEL))


async def _own_server(app: Shell) -> str | None:
    rows = {name: (PRESETS[name].label,) for name in ("lmstudio", "vllm")} | {OWN_SERVER: ("Another",)}
    if not (provider := await app.ask(Menu("Which server?", "Any with OpenAI's chat API.", rows, leave="back"))):
        return None
    steps = FirstSteps(app.pulse)

    async def accept(address: str, key: str) -> _Offer:
        models = await steps.models_of_server(provider, address, key)
        return _Offer(models, lambda model: steps.use_server(address, model, key, provider))

    fields = [
        FormField("Address", PRESETS[provider].base_url if provider in PRESETS else "", "http://127.0.0.1:8080/v1"),
        FormField("Key", example="if it wants one", optional=True, secret=True),
    ]
    return await _pick_and_try(app, await app.ask(Form("Your server", _WHERE_KEYS_GO, fields, accept, "Asking it…")))


class Download(Working[str]):
    """Fetch a built-in model, switch to it and try it. A download that is stopped resumes the next time."""

    def __init__(self, app: Shell, name: str) -> None:
        super().__init__(name, partial(self._use, app, name), "Connecting…")
        self._bar = ProgressBar()
        self._shown = ""

    def body(self) -> ComposeResult:
        yield self._bar
        yield from super().body()

    async def _use(self, app: Shell, name: str) -> str:
        try:
            await app.pulse.model_choice.use(name, self._advance)
        finally:
            self._bar.display = False
        self.report("Loading it and trying it…")
        return await FirstSteps(app.pulse).try_model(name)

    def _advance(self, done: int, total: int) -> None:
        if (text := f"{file_size(done)} of {file_size(total)}. If you stop, it resumes later.") != self._shown:
            self._shown = text
            self._bar.update(total=total, progress=done)
            self.report(text)
