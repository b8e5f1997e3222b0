"""Dialogs that are typed into. Each stays open, with its text intact, for as long as what was typed is refused."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import HorizontalGroup, VerticalScroll
from textual.widgets import Input, Static, TextArea
from textual.worker import Worker

from pulse_tui.core.errors import describe
from pulse_tui.core.text import visible
from pulse_tui.sdk.setup import FormField
from pulse_tui.tui.dialogs import Dialog
from pulse_tui.tui.text import BAD, DIM, literal

T = TypeVar("T")


class _Saving(Dialog[T]):
    """It ends with what saving returned. Esc stops saving that is under way."""

    closes_on_click_outside = False

    def __init__(self, title: str, hints: Mapping[str, str], intro: str = "") -> None:
        super().__init__(title, hints, intro)
        self._status = Static(classes="status")
        self._status.display = False
        self._work: Worker[None] | None = None

    def report(self, text: str, colour: str = DIM) -> None:
        self._status.display = bool(text)
        self._status.update(literal(text, colour))

    def save(self, saving: Callable[[], Awaitable[T]], meanwhile: str = "") -> None:
        async def work() -> None:
            try:
                self.dismiss(await saving())
            except Exception as error:
                self.report(describe(error), BAD)

        if self._work is None or self._work.is_finished:
            self.report(meanwhile)
            self._work = self.run_worker(work(), exit_on_error=False)


class Working(_Saving[T]):
    """Work that needs nothing typed. It starts at once."""

    def __init__(self, title: str, work: Callable[[], Awaitable[T]], meanwhile: str) -> None:
        super().__init__(title, {"esc": "cancel"})
        self._start = partial(self.save, work, meanwhile)

    def body(self) -> ComposeResult:
        yield self._status

    def on_mount(self) -> None:
        self._start()


class Form(_Saving[T]):
    """One line for each field. `submit` is given their texts, in order."""

    BINDINGS = [
        # With priority, so that what is typed right behind the key goes to the next field.
        Binding("tab,down", "app.focus_next", priority=True),
        Binding("shift+tab,up", "app.focus_previous", priority=True),
        Binding("enter", "submit"),
    ]

    def __init__(
        self,
        title: str,
        intro: str,
        fields: Sequence[FormField],
        submit: Callable[..., Awaitable[T]],
        meanwhile: str = "",
    ) -> None:
        super().__init__(
            title, {"enter": "ok", **({"tab": "next field"} if fields[1:] else {}), "esc": "cancel"}, intro
        )
        self._submit = submit
        self._meanwhile = meanwhile
        self._fields = {Input(each.value, each.example, password=each.secret, compact=True): each for each in fields}

    def body(self) -> ComposeResult:
        width = max((len(each.label) for each in self._fields.values()), default=0)
        for box, field in self._fields.items():
            yield HorizontalGroup(Static(field.label.ljust(width), classes="label"), box, classes="field")
        yield self._status

    @on(Input.Submitted)
    def action_submit(self) -> None:
        missing = [box for box, field in self._fields.items() if not (field.optional or box.value.strip())]
        if not missing:
            self.save(lambda: self._submit(*(box.value.strip() for box in self._fields)), self._meanwhile)
        elif self.focused is missing[0]:
            self.report(f"Fill in the {self._fields[missing[0]].label.lower()}.", BAD)
        else:
            self.report("")
            self.set_focus(missing[0])


class Question(Form[str]):
    """It ends with the answer, which may be empty."""

    def __init__(self, title: str, intro: str, label: str) -> None:
        async def answer(text: str) -> str:
            return text

        super().__init__(title, intro, [FormField(label, optional=True)], answer)


class Editor(_Saving[bool]):
    """Named texts of any length."""

    BINDINGS = [Binding("ctrl+s", "save", priority=True)]

    def __init__(
        self, title: str, texts: Mapping[str, str], save: Callable[[dict[str, str]], Awaitable[object]]
    ) -> None:
        super().__init__(
            title, {"ctrl+s": "save", **({"tab": "next field"} if len(texts) > 1 else {}), "esc": "cancel"}
        )
        self._texts = texts
        self._save = save
        self._areas = {
            name: TextArea(visible(text), compact=True, highlight_cursor_line=False) for name, text in texts.items()
        }

    def body(self) -> ComposeResult:
        with VerticalScroll(can_focus=False):
            for name, area in self._areas.items():
                yield Static(literal(name), classes="heading")
                yield area
        yield self._status

    def action_save(self) -> None:
        self.save(self._save_texts)

    async def _save_texts(self) -> bool:
        """A text that was not touched is passed on as it came, with any character that had to be spelt out."""
        untouched = {name: text for name, text in self._texts.items() if self._areas[name].text == visible(text)}
        await self._save({name: area.text for name, area in self._areas.items()} | untouched)
        return True
