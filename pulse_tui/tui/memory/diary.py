"""The diary: an activity calendar, each day's card, and reviews."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date, timedelta

from textual.widget import Widget
from textual.widgets import Static

from pulse_tui.core.effects import Caller
from pulse_tui.core.text import count
from pulse_tui.memory.diary.review import calendar_lines, card_fields, review, review_fields
from pulse_tui.tui.dialogs import Reader, field_table
from pulse_tui.tui.memory.shelf import Fields, Shelf
from pulse_tui.tui.pane import literal


class DiaryPane(Shelf[date]):
    hints = (("d", "day review"), ("w", "week review"), ("s", "write story"), ("f3", "next part"))

    def __init__(self) -> None:
        super().__init__(
            "diary", "Days on which you talked to Pulse appear here. `pulse import` adds your other AI tools."
        )
        self._calendar = Static(id="calendar")

    def compose(self) -> Iterator[Widget]:
        yield self._calendar
        yield from super().compose()

    async def reload(self) -> None:
        diary = self.pulse.memory.diary
        last = await diary.latest_day()
        activity, weeks = (
            await diary.activity(last - timedelta(days=730), last),
            min(53, (self.app.size.width - 9) // 2),
        )
        self._calendar.update(literal("\n".join(calendar_lines(activity, last, weeks)), "$text-primary"))
        self.rows.show({day: (f"{day:%a %F}", count(activity[day], "turn")) for day in sorted(activity, reverse=True)})
        await self.show_detail()

    async def fields(self, key: date) -> Fields:
        return card_fields(await self.pulse.memory.diary.card(key))

    async def press(self, letter: str, key: date | None) -> None:
        memory, zone = self.pulse.memory, self.pulse.config().zone
        if key and letter == "s":
            self.dashboard.tell(f"Writing about {key}…")
            await memory.narrator.write(key, Caller("diary"))
        elif key:
            found = await review(memory, key, 7 if letter == "w" else 1, zone)
            await self.app.push_screen(Reader("Review", field_table(review_fields(found, zone))))
