"""One field of a form: its label, where it is typed or chosen, and what is wrong with it."""

from __future__ import annotations

from collections.abc import Sequence

from textual import events, on
from textual.app import ComposeResult
from textual.containers import HorizontalGroup, VerticalGroup
from textual.message import Message
from textual.timer import Timer
from textual.widgets import Input, Static, TextArea

from pulse_tui.core.errors import explain
from pulse_tui.core.text import visible
from pulse_tui.sdk.setup import FormField
from pulse_tui.tui.flow import Flow
from pulse_tui.tui.text import ACCENT, BAD, DIM, literal

CHECK_AFTER_SECONDS = 0.3


class Choice(Flow, can_focus=True):
    """All the choices are in sight. The arrows, a first letter or a click picks one."""

    BINDINGS = [("left", "step(-1)", ""), ("right,space", "step(1)", "")]

    class Changed(Message):
        pass

    def __init__(self, choices: Sequence[str], value: str) -> None:
        super().__init__()
        self._choices = list(choices)
        self.value = value
        self._draw()

    def _draw(self) -> None:
        self.show(
            [
                literal(f"● {each or 'none'}", f"bold {ACCENT}")
                if each == self.value
                else literal(f"○ {each or 'none'}", DIM)
                for each in self._choices
            ]
        )

    def clicked(self, at: int) -> None:
        self.value = self._choices[at]
        self._draw()
        self.post_message(self.Changed())

    @property
    def _at(self) -> int:
        return self._choices.index(self.value) if self.value in self._choices else -1

    def action_step(self, step: int) -> None:
        self.clicked((self._at + step) % len(self._choices))

    def on_key(self, event: events.Key) -> None:
        letter = (event.character or "").casefold()
        fitting = [at for at, each in enumerate(self._choices) if letter and each.casefold().startswith(letter)]
        if fitting:
            self.clicked(next((at for at in fitting if at > self._at), fitting[0]))


class FieldRow(HorizontalGroup):
    def __init__(self, field: FormField, label_width: int) -> None:
        super().__init__(classes="field")
        self.field = field
        self.box = _box_for(field)
        self._label = Static(literal(field.label).truncate(label_width, pad=True), classes="label")
        self._note = Static(classes="note")
        self._note.display = False
        self._pause: Timer | None = None

    def compose(self) -> ComposeResult:
        yield self._label
        yield VerticalGroup(self.box, self._note)

    @property
    def text(self) -> str:
        """A text that was not touched is passed on as it came, with any character that had to be spelt out."""
        shown = self.box.text if isinstance(self.box, TextArea) else self.box.value
        return (self.field.value if shown == visible(self.field.value) else shown).strip()

    def has_line(self, step: int) -> bool:
        """Whether there is a line of text below the cursor or, with a negative step, above it."""
        if not isinstance(self.box, TextArea):
            return False
        wrapped = self.box.wrapped_document
        return 0 <= wrapped.location_to_offset(self.box.cursor_location).y + step < wrapped.height

    def check(self, *, must_be_filled: bool = False, quietly: bool = False) -> bool:
        """Whether the text will do. Under it goes how it was understood or, unless `quietly`, what is wrong."""
        if self._pause:
            self._pause.stop()
        if not self.text:
            is_lacking = must_be_filled and not self.field.optional
            self._say("This is needed." if is_lacking else "", BAD)
            return self.field.optional
        if self.field.optional and self.text == self.field.value.strip():
            self._say("", DIM)
            return True
        try:
            understood = self.field.check(self.text) if self.field.check else None
        except Exception as error:  # a pack's own code
            self._say("" if quietly else explain(error), BAD)
            return False
        self._say(f"→ {understood}" if understood else "", DIM)
        return True

    def _say(self, text: str, colour: str) -> None:
        self._note.display = bool(text)
        self._note.update(literal(text, colour))

    @on(Input.Changed)
    @on(TextArea.Changed)
    @on(Choice.Changed)
    def _changed(self) -> None:
        """Half a word is not yet a mistake."""
        if self._pause:
            self._pause.stop()
        self._pause = self.set_timer(CHECK_AFTER_SECONDS, lambda: self.check(quietly=self.box.has_focus))

    def on_descendant_focus(self) -> None:
        self._label.add_class("current")

    def on_descendant_blur(self) -> None:
        self._label.remove_class("current")
        self.check()

    def on_click(self) -> None:
        self.box.focus()


def _box_for(field: FormField) -> Input | TextArea | Choice:
    if field.choices:
        return Choice(field.choices, field.value)
    text = visible(field.value)
    if field.multiline:
        size = "" if field.optional else "roomy"
        return TextArea(text, compact=True, highlight_cursor_line=False, placeholder=field.example, classes=size)
    # A text that ends in a space is a beginning, which typing goes on from.
    return Input(text, field.example, password=field.secret, compact=True, select_on_focus=not text.endswith(" "))
