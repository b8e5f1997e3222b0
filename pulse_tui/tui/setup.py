"""The first screen: three ways to get a model."""

from __future__ import annotations

import asyncio
from typing import TYPE_CHECKING

from textual import on
from textual.app import ComposeResult
from textual.widgets import OptionList, ProgressBar, Static

from pulse_tui.core.presets import PRESETS
from pulse_tui.core.text import count, file_size
from pulse_tui.llm.choosing import LOCAL_MODEL
from pulse_tui.tui.dialogs import Dialog, Picker, Question, among
from pulse_tui.tui.first_steps import first_steps
from pulse_tui.tui.pane import DIM, literal
from pulse_tui.tui.rows import Rows

if TYPE_CHECKING:
    from pulse_tui.tui.app import Dashboard


class Setup(Dialog[None]):
    def __init__(self, dashboard: Dashboard) -> None:
        super().__init__("Welcome to Pulse", "enter choose  esc not now")
        self._dashboard, self._choice, self._rows = dashboard, dashboard.pulse.model_choice, Rows[str]()
        self._choosing = asyncio.Lock()

    def compose(self) -> ComposeResult:
        with self.box:
            yield Static("Pulse needs a model to talk. Reminders, watchers and memory work without one.\n")
            yield self._rows

    def on_mount(self) -> None:
        self._offer("looking…")
        self._dashboard.attempt(self._look_for_ollama())

    async def _look_for_ollama(self) -> None:
        models = await self._choice.ollama_models()
        if self.is_attached:
            self._offer(f"running, {count(len(models), 'model')}" if models else "not running")

    def _offer(self, ollama: str) -> None:
        file = self._choice.download_for(LOCAL_MODEL)
        ways = {
            "key": ("Enter an API key", "Anthropic, OpenAI and others"),
            "ollama": ("Use Ollama", ollama),
            "local": ("Download a model", f"{file_size(file.size)}, free and private" if file else "already here"),
        }
        self._rows.show({way: (name, literal(detail, DIM)) for way, (name, detail) in ways.items()})

    @on(OptionList.OptionSelected)
    def _chosen(self) -> None:
        self._dashboard.attempt(self._follow_once(self._rows.selected))

    async def _follow_once(self, way: str | None) -> None:
        if not self._choosing.locked():
            async with self._choosing:
                await self._follow(way)

    async def _follow(self, way: str | None) -> None:
        if way == "key":
            await self._ask_for_key()
        elif way == "local":
            await use_model(self._dashboard, LOCAL_MODEL)
        else:
            rows = {name: (name,) for name in await self._choice.ollama_models()}
            empty = "Ollama is not running, or has no model. Try: ollama pull qwen3:8b"
            if name := await self.app.push_screen_wait(Picker("Ollama's models", among(rows), empty)):
                await use_model(self._dashboard, name)
        if self._dashboard.pulse.config().models.chat:
            self.dismiss(None)
            await first_steps(self._dashboard)

    async def _ask_for_key(self) -> None:
        rows = {name: (preset.label,) for name, preset in PRESETS.items() if preset.key_variable}
        if not (provider := await self.app.push_screen_wait(Picker("Whose key?", among(rows), "None matches."))):
            return
        explanation = "It goes to your system keyring or, without one, to a file that only you can read."
        if key := await self.app.push_screen_wait(Question(f"{rows[provider][0]} key", explanation, password=True)):
            self._dashboard.tell("Trying the key…")
            self._dashboard.tell(f"The key works. It is kept in {await self._choice.use_key(provider, key)}.")


class Download(Dialog[None]):
    def __init__(self, name: str, work: asyncio.Task[object] | None) -> None:
        super().__init__(f"Downloading {name}", "esc stop; it resumes later")
        self._bar, self._amount, self._work, self._percent = ProgressBar(), Static("Connecting…"), work, -1

    def compose(self) -> ComposeResult:
        with self.box:
            yield self._amount
            yield self._bar

    def advance(self, done: int, total: int) -> None:
        if (percent := done * 200 // max(total, 1)) != self._percent:
            self._percent = percent
            self._bar.update(total=total, progress=done)
            self._amount.update(f"{file_size(done)} of {file_size(total)}")

    def action_close(self) -> None:
        if self._work:
            self._work.cancel()


async def use_model(dashboard: Dashboard, name: str) -> None:
    choice = dashboard.pulse.model_choice
    if choice.download_for(name):
        await dashboard.push_screen(screen := Download(name, asyncio.current_task()))
        try:
            await choice.use(name, screen.advance)
        finally:
            screen.dismiss(None)
    else:
        await choice.use(name)
    dashboard.tell(f"Now using {name}.")
    await dashboard.reload({"model"})
