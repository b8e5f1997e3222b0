"""Dialogs that are typed into. Each stays open, with its text intact, for as long as what was typed is refused."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import TypeVar

from rich.cells import cell_len
from textual import on
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import VerticalScroll
from textual.widgets import Input, Static, TextArea
from textual.worker import Worker

from pulse_tui.core.errors import explain
from pulse_tui.core.text import visible
from pulse_tui.sdk.setup import FormField
from pulse_tui.tui.dialogs import Dialog
from pulse_tui.tui.form_fields import FieldRow
from pulse_tui.tui.text import BAD, DIM, WAITING, literal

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
                self.report(explain(error), BAD)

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
    """`submit` is given the fields' texts, in order, once each has passed its check."""

    BINDINGS = [
        # With priority, so that what is typed right behind the key goes to the next field.
        Binding("tab", "app.focus_next", priority=True),
        Binding("shift+tab", "app.focus_previous", priority=True),
        Binding("down", "step(1)", priority=True),
        Binding("up", "step(-1)", priority=True),
        Binding("ctrl+s", "submit", priority=True),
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
        width = max((cell_len(each.label) for each in fields), default=0)
        self._fields = [FieldRow(each, width) for each in fields]
        super().__init__(title, self._keys_in(self._fields[0] if fields else None), intro)
        self._submit = submit
        self._meanwhile = meanwhile
        self._warned_about: list[str] = []

    def body(self) -> ComposeResult:
        yield VerticalScroll(*self._fields, can_focus=False, classes="fields")
        yield self._status

    def on_mount(self) -> None:
        self.call_after_refresh(self.on_resize)

    def on_resize(self) -> None:
        """The fields scroll, so that an error and the keys below them stay in sight."""
        fields = self.query_one(".fields")
        others = sum(each.virtual_region_with_margin.height for each in self._box.displayed_children if each != fields)
        fields.styles.max_height = max(3, self.size.height - self._box.gutter.height - others)

    def report(self, text: str, colour: str = DIM) -> None:
        super().report(text, colour)
        self.call_after_refresh(self.on_resize)

    @property
    def _at(self) -> FieldRow | None:
        return next((each for each in self._fields if each.box is self.focused), None)

    def _keys_in(self, row: FieldRow | None) -> dict[str, str]:
        keys = {"ctrl+s" if row and row.field.multiline else "enter": "ok"}
        if row and row.field.choices:
            keys["←→"] = "choose"
        if self._fields[1:]:
            keys["tab"] = "next field"
        return keys | {"esc": "cancel"}

    def on_descendant_focus(self) -> None:
        self._hints.show(self._keys_in(self._at))

    def action_step(self, step: int) -> None:
        if self._at and self._at.has_line(step):
            raise SkipAction  # the text area moves its cursor
        if step > 0:
            self.focus_next()
        else:
            self.focus_previous()

    @on(Input.Submitted)
    def action_submit(self) -> None:
        # Enter in a filled field leads on to an empty one, without a complaint.
        faulty = [each for each in self._fields if not each.check(must_be_filled=each is self._at)]
        if faulty:
            self.report("")
            self.set_focus(faulty[0].box)
        else:
            self.save(lambda: self._submit(*(each.text for each in self._fields)), self._meanwhile)

    def action_close(self) -> None:
        """A slip of the finger must not cost a letter."""
        written = [each.text for each in self._fields if each.field.multiline and each.text != each.field.value.strip()]
        if any(written) and written != self._warned_about:
            self._warned_about = written
            self.report("Esc again throws away what you wrote.", WAITING)
        else:
            self.dismiss(None)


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
