"""The diary: an activity calendar, each day's card, and reviews."""

from __future__ import annotations

from datetime import date, timedelta

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Static

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import Origin
from pulse_tui.core.text import count
from pulse_tui.diary.describing import calendar_lines, card_fields, review_fields
from pulse_tui.tui.memory.part import ONWARD, Part
from pulse_tui.tui.text import ACCENT, DIM, Fields, literal

LISTED = timedelta(days=730)
MOST_WEEKS = 53


class Calendar(Static):
    """As many weeks as fit."""

    def __init__(self) -> None:
        super().__init__(classes="framed")
        self.border_title = "Turns by day"
        self._activity: dict[date, int] = {}

    def show(self, activity: dict[date, int]) -> None:
        self._activity = activity
        self.set_class(not activity, "unused")
        self.on_resize()

    def on_resize(self) -> None:
        if self._activity:
            weeks = min(MOST_WEEKS, max(1, (self.size.width - len("Mon ") - 1) // 2))
            lines = calendar_lines(self._activity, max(self._activity), weeks)
            self.update(literal("\n".join(lines), DIM).highlight_regex("[░▒▓█]", style=ACCENT))


class DiaryPart(Part[date]):
    hints = {"d": "day review", "w": "week review", "s": "write story", **ONWARD}
    BINDINGS = [
        ("d", "selected('review_day')", ""),
        ("w", "selected('review_week')", ""),
        ("s", "selected('write_story')", ""),
    ]

    def __init__(self) -> None:
        empty = "Days on which you talked to Pulse appear here. /start imports your other AI tools' transcripts."
        super().__init__("Diary", "Days", empty)
        self._calendar = Calendar()

    def compose(self) -> ComposeResult:
        yield self._calendar
        yield Horizontal(self.rows, self.detail)

    async def reload(self) -> None:
        diary = self.pulse.diary.days
        last = await diary.latest_day()
        activity = await diary.activity(last - LISTED, last)
        self._calendar.show(activity)
        days = sorted(activity, reverse=True)
        self.rows.show({day: (f"{day:%a %F}", literal(count(activity[day], "turn"), DIM)) for day in days})
        await self.show_detail()

    async def fields(self, key: date) -> Fields:
        return card_fields(await self.pulse.diary.days.card(key))

    async def review_day(self, day: date) -> None:
        await self._review(day, 1)

    async def review_week(self, day: date) -> None:
        await self._review(day, 7)

    async def _review(self, last: date, days: int) -> None:
        zone = self.times.zone
        await self.read("Review", review_fields(await self.pulse.diary.review(last, days), zone))

    async def write_story(self, day: date) -> None:
        self.dashboard.tell(f"Writing about {day}…")
        await self.pulse.diary.narrator.write(day, Caller(Origin("diary")))
