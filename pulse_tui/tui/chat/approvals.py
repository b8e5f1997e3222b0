"""The approval pane. It never takes the focus, and words meant for the chat pass through it."""

from __future__ import annotations

import json
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.containers import VerticalScroll
from textual.message import Message
from textual.timer import Timer
from textual.widgets import OptionList, Static

from pulse_tui.actions.describing import fields_of
from pulse_tui.actions.permissions import Permission
from pulse_tui.actions.records import Action, Status
from pulse_tui.agent.agent import Answer
from pulse_tui.app.decisions import Decisions
from pulse_tui.core.errors import BadInput
from pulse_tui.timing.durations import rough
from pulse_tui.tui.chat.transcript import TranscriptView
from pulse_tui.tui.dialogs import Confirm, Reader
from pulse_tui.tui.forms import Editor, Question
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.rows import Rows
from pulse_tui.tui.shell import Shell
from pulse_tui.tui.text import DIM, Fields, field_table, literal

BY = "dashboard"
HOLD_SECONDS = 0.5
"""A key acts only if no other comes this close to it. One that does is part of a word."""


class BatchItem(Reader):
    """One action of a batch, shown whole. It ends with True to approve, False to deny, or None."""

    def __init__(self, title: str, fields: Fields) -> None:
        super().__init__(title, fields, {"y": "approve", "n": "deny", "space": "skip", "esc": "stop"})
        self.skipped = False
        self.armed = False

    def on_mount(self) -> None:
        self._arm_soon()

    def _arm_soon(self) -> None:
        self.armed = False
        self._arming = self.set_timer(HOLD_SECONDS, partial(setattr, self, "armed", True))

    def on_key(self, event: events.Key) -> None:
        if not event.is_printable:
            return
        event.stop()
        scroll = self.query_one(VerticalScroll)
        if not self.armed or event.key not in ("y", "n", "space"):  # a key held down, or words, must decide nothing
            self._arming.stop()
            self._arm_soon()
        elif event.key == "y" and scroll.scroll_y < scroll.max_scroll_y:
            scroll.scroll_page_down(animate=False)
        else:
            self.skipped = event.key == "space"
            self.dismiss(None if self.skipped else event.key == "y")


class _PaneDecisions(Decisions):
    def __init__(self, app: Shell, transcript: TranscriptView) -> None:
        super().__init__(app.pulse, BY)
        self._app = app
        self._transcript = transcript

    async def show_outcome(self, action: Action) -> None:
        here = self._transcript.conversation
        has_receipt_here = here and action.caller.conversation == here
        await self._app.reload({"action"})
        if action.status is Status.DONE or action.called_off:
            if not has_receipt_here:
                await self._transcript.show_receipt(action)
            if not self._transcript.display:
                self._app.tell(f"{action.state.capitalize()}: {action.summary}")
        else:
            why = action.reason if action.status is Status.PENDING else action.summary
            self._app.tell(f"{action.status.capitalize()}: {why}", warn=action.status is not Status.DENIED)

    async def show_answer(self, answer: Answer) -> bool:
        return answer.run.conversation == self._transcript.conversation


class ApprovalsPane(Pane):
    watches = frozenset({"action", "clock"})
    hints = {
        "a": "approve",
        "e": "edit",
        "d": "deny",
        "s": "always…",
        "b": "batch",
        "enter": "read whole",
        "esc": "back",
    }

    class Left(Message):
        """The focus should go back to the chat, with whatever was typed here."""

        def __init__(self, typed: str = "") -> None:
            super().__init__()
            self.typed = typed

    def __init__(self, transcript: TranscriptView) -> None:
        super().__init__(id="approvals", classes="framed")
        self._transcript = transcript
        self.rows = Rows[int](
            empty="Nothing is waiting. Commands and messages to others wait here; ctrl+g decides them."
        )
        self.pending: dict[int, Action] = {}
        self._fields = Static()
        self._fields_shown: Fields = []
        self.detail = VerticalScroll(self._fields, can_focus=False)
        self._held: tuple[str, Timer] | None = None

    def compose(self) -> ComposeResult:
        yield self.rows
        yield self.detail

    @property
    def _selected(self) -> Action | None:
        return self.pending.get(self.rows.selected or 0)

    def _described(self, action: Action) -> Fields:
        return fields_of(action, self.pulse.clock.now())

    async def reload(self) -> None:
        before = self.rows.selected
        now = self.pulse.clock.now()
        self.pending = {action.id: action for action in await self.pulse.approvals.pending()}
        self.rows.show(
            {each.id: (literal(rough(now - each.created_at), DIM), each.title) for each in self.pending.values()}
        )
        if not self.has_focus_within:
            await self._select_most_recent()
        self.border_title = f"Approvals ({len(self.pending)})" if self.pending else "Approvals"
        self._show_next_key()
        self.set_class(bool(self.pending), "waiting")
        self._show_detail()
        if before is not None and before not in self.pending and self.has_focus_within:
            self.post_message(self.Left())  # the next key must not decide a row that slid under it

    async def enter(self, action: int | None = None) -> None:
        """Take the focus, on that approval or else on the one that was shown last."""
        if await self._most_recent() not in self.pending:  # it came while another screen was in sight
            await self.dashboard.reload({"action"})
        await self._select_most_recent()
        if action is not None and action in self.pending:
            self.rows.select(action)
        self.rows.options.focus()

    async def _most_recent(self) -> int | None:
        return await self.pulse.approvals.most_recent(self._transcript.conversation)

    async def _select_most_recent(self) -> None:
        recent = await self._most_recent()
        if recent is not None and recent in self.pending and not self.has_focus_within:
            self.rows.select(recent)

    @on(events.DescendantFocus)
    @on(events.DescendantBlur)
    def _show_next_key(self) -> None:
        if not self.rows.options.has_focus:
            self.border_subtitle = "ctrl+g to decide" if self.pending else ""
        else:
            has_batch = len({each.tool for each in self.pending.values()}) < len(self.pending)
            self.border_subtitle = "b steps through a batch" if has_batch else ""

    @on(OptionList.OptionHighlighted)
    def _show_detail(self) -> None:
        fields = self._described(self._selected) if self._selected else []
        if fields != self._fields_shown:
            self._fields_shown = fields
            self._fields.update(field_table(fields) if fields else "")

    @on(OptionList.OptionSelected)
    def _read_whole(self) -> None:
        if action := self._selected:
            self.app.push_screen(Reader(f"Approval {action.id}", self._described(action)))

    def on_click(self) -> None:
        if self.pending:
            self.rows.options.focus()

    def on_key(self, event: events.Key) -> None:
        held = self._release()
        typed = event.character if event.is_printable else None
        action = self._selected
        if action and not held and typed in ("a", "e", "d", "s", "b"):
            self._held = (typed, self.set_timer(HOLD_SECONDS, partial(self._act, action)))
        elif typed or held or event.key == "escape":
            self.post_message(self.Left("" if event.key == "escape" else held + (typed or "")))
        else:
            return
        event.stop()
        event.prevent_default()

    def _release(self) -> str:
        if self._held is None:
            return ""
        key, timer = self._held
        self._held = None
        timer.stop()
        return key

    def _act(self, action: Action) -> None:
        if self._held:
            key = self._held[0]
            self._held = None
            steps = {"a": self._approve, "e": self._edit, "d": self._deny, "s": self._always, "b": self._batch}
            self.attempt(steps[key](action))

    async def _approve(self, action: Action) -> None:
        whole = Confirm(f"Approve {action.id}?", self._described(action), "approve")
        is_in_sight = not self.detail.max_scroll_y
        if is_in_sight or await self.dashboard.ask(whole):
            await self._deciding().approve(action.id)

    async def _batch(self, first: Action) -> None:
        """Step through all that wait with the same tool. Each runs while the next is being read."""
        batch = [each for each in self.pending.values() if each.tool == first.tool]
        for number, action in enumerate(batch, 1):
            if action.id not in self.pending:
                continue
            item = BatchItem(f"{number} of {len(batch)}: {action.title}", self._described(action))
            if (approved := await self.dashboard.ask(item)) is not None:
                decisions = self._deciding()
                self.attempt(decisions.approve(action.id) if approved else decisions.deny(action.id))
            elif not item.skipped:
                break

    async def _always(self, action: Action) -> None:
        permission = Permission.like(action)
        fields = [("Always", permission.scope), ("Revoke", "with /permissions"), *self._described(action)]
        if await self.dashboard.ask(Confirm("Allow this from now on?", fields, "allow and run")):
            await self._deciding().approve(action.id, permission)

    async def _deny(self, action: Action) -> None:
        question = Question(f"Deny {action.id}", f"{action.title}\nA note for the assistant is optional.", "Note")
        if (note := await self.dashboard.ask(question)) is not None:
            await self._deciding().deny(action.id, note)

    async def _edit(self, action: Action) -> None:
        plain = {name for name, value in action.arguments.items() if isinstance(value, str)}

        async def save(texts: dict[str, str]) -> None:
            try:
                arguments = {name: text if name in plain else json.loads(text) for name, text in texts.items()}
            except ValueError as error:
                raise BadInput(
                    f"That is not valid JSON: {error}.", "Mend it, or press Esc to keep the old values."
                ) from error
            await self.pulse.approvals.edit(action.id, arguments, BY)

        texts = {
            name: value if name in plain else json.dumps(value, ensure_ascii=False)
            for name, value in action.arguments.items()
        }
        await self.dashboard.ask(Editor(f"Edit {action.tool}; it then waits for approval again", texts, save))

    def _deciding(self) -> Decisions:
        self.post_message(self.Left())
        return _PaneDecisions(self.dashboard, self._transcript)
