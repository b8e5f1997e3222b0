"""Above the input: this conversation's checklist, and what runs in the background. With neither, it takes no room."""

from __future__ import annotations

from collections.abc import Callable

from textual.app import ComposeResult
from textual.content import Content
from textual.widgets import Static

from pulse_tui.agent.checklist import Checklist, Step
from pulse_tui.agent.progress import Progress
from pulse_tui.agent.runs import RunStatus
from pulse_tui.core.text import one_line
from pulse_tui.tui.pane import Pane
from pulse_tui.tui.text import ACCENT, DIM, GOOD, WAITING, literal, show_text

LINES_PER_STEP = 6
"""A step is shown for each so many lines of the screen."""
MOST_IN_BACKGROUND = 2


class WorkPane(Pane):
    watches = frozenset({"message", "run", "action"})
    DEFAULT_CSS = """
    WorkPane { height: auto; padding: 0 2; display: none; }
    WorkPane Static { text-wrap: nowrap; text-overflow: ellipsis; }
    """

    def __init__(self, conversation: Callable[[], int | None]) -> None:
        super().__init__(id="work")
        self._conversation = conversation
        self._lines = Static()

    def compose(self) -> ComposeResult:
        yield self._lines

    async def reload(self) -> None:
        progress = self.pulse.agent.progress
        here = await progress.of_conversation(self._conversation())
        lines = self._of_this_conversation(here) if here else []
        elsewhere = [each for each in await progress.in_background() if each.run.conversation != self._conversation()]
        lines += map(_background_line, elsewhere[:MOST_IN_BACKGROUND])
        if more := elsewhere[MOST_IN_BACKGROUND:]:
            lines.append(literal(f"and {len(more)} more in the background: /work", DIM))
        show_text(self._lines, Content("\n").join(lines))
        self.display = bool(lines)

    def _of_this_conversation(self, here: Progress) -> list[Content]:
        run = here.run
        is_in_background = run.background and bool(here.doing)
        heading = [f"Background (/stop {run.id})"] if is_in_background else []
        heading += [f"Checklist: {here.checklist.tally}"] if here.checklist else []
        heading += [one_line(here.detail, 70)] if here.detail else []
        if not heading:
            return []
        can_leave = run.status is RunStatus.RUNNING and not run.background
        key = literal(" · ctrl+b background" if can_leave else "", DIM)
        most = max(2, self.screen.size.height // LINES_PER_STEP)
        steps = _steps_in_sight(here.checklist, most) if here.checklist else []
        return [Content.assemble(literal(" · ".join(heading), ACCENT), key), *steps]


def _steps_in_sight(checklist: Checklist, most: int) -> list[Content]:
    """Those around the next one. A finished checklist is only its heading."""
    if not (next_step := checklist.next_step):
        return []
    start = max(0, min(next_step.number - 2, len(checklist.steps) - most))
    return [_step_line(step, is_next=step is next_step) for step in checklist.steps[start : start + most]]


def _step_line(step: Step, *, is_next: bool) -> Content:
    if step.done:
        return Content.assemble(literal("✓ ", GOOD), literal(step.text, DIM))
    return literal(f"▸ {step.text}") if is_next else literal(f"☐ {step.text}", DIM)


def _background_line(progress: Progress) -> Content:
    run = progress.run
    key = f"/continue {run.id}" if run.status is RunStatus.INTERRUPTED else f"/stop {run.id}"
    colour = DIM if run.status is RunStatus.RUNNING else WAITING
    return Content.assemble(
        literal(f"Background ({key}) ", ACCENT),
        literal(one_line(run.title, 30)),
        literal(f" · {progress.line}", colour),
    )
