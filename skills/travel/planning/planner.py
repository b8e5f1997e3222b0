"""Making a plan, and changing one. No model takes part, so no place, hour or distance can be made up."""

from __future__ import annotations

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

from pulse_tui.sdk import BadInput, NotFound, one_line

from ..services import openstreetmap
from ..services.asking import Unavailable
from ..services.sights import Sight
from ..settings import Ctx
from . import scheduling
from .commitments import Commitments, commitments
from .gathering import Material, gather
from .plans import Content, Day, Stop, Visit
from .scheduling import Frame
from .tastes import Tastes, tastes_of

_GENERIC = "the visit stop to 参观"


class Planner:
    """Holds each day's visits while they are chosen or changed. `finish` measures the walks and sets the times."""

    def __init__(
        self, ctx: Ctx, material: Material, days: Sequence[date], tastes: Tastes, taken: Commitments, wishes: str
    ) -> None:
        self._ctx = ctx
        self._material = material
        self._tastes = tastes
        self._commitments = taken
        self._wishes = wishes
        self._visits: dict[date, list[Visit]] = {day: [] for day in days}
        self.unwanted: list[str] = []
        self.remarks: list[str] = []
        self.freed_day: date | None = None
        """The day from which a stop was last taken out."""

    @classmethod
    async def open(cls, ctx: Ctx, material: Material, days: Sequence[date], wishes: str) -> Planner:
        tastes = await tastes_of(ctx, wishes)
        await gather(ctx, material, days, tastes.diet)
        return cls(ctx, material, days, tastes, await commitments(ctx, material.town, days[0], days[-1]), wishes)

    def _frame(self, day: date) -> Frame:
        weather = self._material.weather.get(day)
        return Frame(
            day=day,
            country=self._material.town.country,
            base=self._material.town.position,
            taken=self._commitments.taken_on(day),
            is_wet=bool(weather and weather.is_wet),
            tastes=self._tastes,
        )

    async def fill(self) -> None:
        """Wet days choose first, so that they get what is indoors."""
        for day in sorted(self._visits, key=lambda day: not self._frame(day).is_wet):
            used = {*self.unwanted, *(visit.sight.name for visits in self._visits.values() for visit in visits)}
            sights = [sight for sight in self._material.sights if sight.name not in used]
            self._visits[day] = list(await asyncio.to_thread(scheduling.fill, self._frame(day), sights))

    def take_over(self, days: Sequence[Day]) -> None:
        for day in days:
            self._visits[day.day] = list(day.stops)

    def _planned(self, words: str) -> list[tuple[date, Visit]]:
        visits = [(day, visit) for day, visits in self._visits.items() for visit in visits]
        names = {index: f"{visit.title} {visit.sight.other_name}" for index, (_, visit) in enumerate(visits)}
        exact = [index for index, (_, visit) in enumerate(visits) if words in (visit.title, visit.sight.name)]
        return [visits[index] for index in exact or self._ctx.named(words, names, generic=_GENERIC)]

    def remove(self, words: str, only_on: date | None) -> None:
        fitting = [(day, visit) for day, visit in self._planned(words) if only_on in (None, day)]
        if not fitting:
            raise NotFound(
                f"The plan has no stop '{words}'.",
                "Call travel_show to see it.",
                for_person="See it with: pulse travel show",
            )
        for day, visit in fitting:
            self._visits[day].remove(visit)
            self.freed_day = day
            self.unwanted += filter(None, [visit.sight.name])
            self.remarks.append(f"Took out {visit.title}.")

    def add(self, words: str, only_on: date | None) -> None:
        """A place that is in the plan already is moved. One that no source knows is taken at the person's word."""
        planned = self._planned(words)[:1]
        sight = planned[0][1].sight if planned else self._sight_named(words)
        for day, visit in planned:
            self._visits[day].remove(visit)
        days = [only_on] if only_on else list(self._visits)
        verb = "Moved {} to {:%A}." if planned else "Added {} on {:%A}."
        if placed_on := self._fit_in(sight, days):
            self.remarks.append(verb.format(sight.name, placed_on))
        else:
            self._make_room(sight, days, verb)
        self.unwanted = [name for name in self.unwanted if name != sight.name]
        if not sight.source:
            self.remarks.append("No source knows it, so it has no hours or distance.")

    def _fit_in(self, sight: Sight, days: Sequence[date]) -> date | None:
        """On the emptiest of the days where it pushes nothing out. A restaurant takes the place of a meal's."""
        options: list[tuple[date, list[Stop]]] = []
        for day in days:
            for meal in ("Lunch", "Dinner") if sight.is_meal else ("",):
                others = [visit for visit in self._visits[day] if not meal or visit.meal != meal]
                if stops := scheduling.with_visit(self._frame(day), others, Visit(sight, meal)):
                    options.append((day, stops))
        if not options:
            return None
        day, stops = min(options, key=lambda option: (len(option[1]), sum(stop.metres or 0 for stop in option[1])))
        self._visits[day] = list(stops)
        return day

    def _make_room(self, sight: Sight, days: Sequence[date], verb: str) -> None:
        """The least known sight gives way, and goes to another day if it can."""
        standing = [(day, visit) for day in days for visit in self._visits[day] if not visit.meal]
        for day, visit in sorted(standing, key=lambda each: (not each[1].sight.source, each[1].sight.fame)):
            before = self._visits[day]
            self._visits[day] = [each for each in before if each is not visit]
            if self._fit_in(sight, [day]):
                instead = self._fit_in(visit.sight, [each for each in self._visits if each != day])
                fate = f"is now on {instead:%A}" if instead else "was left out"
                self.remarks += [verb.format(sight.name, day), f"To make room, {visit.title} {fate}."]
                return
            self._visits[day] = before
        named = f"on {days[0]:%A}" if len(days) == 1 else "on any day"
        message = f"That place does not fit {named}: it is closed, or you have no time left then."
        raise BadInput(message, "Try another day, or give the plan more days.")

    def _sight_named(self, words: str) -> Sight:
        sights: Mapping[int, Sight] = dict(enumerate(self._material.sights))
        names = {index: f"{sight.name} {sight.other_name} {sight.features}" for index, sight in sights.items()}
        fitting = self._ctx.named(words, names, generic=_GENERIC)
        return sights[min(fitting)] if fitting else Sight(name=one_line(words, 100))

    async def finish(self) -> Content:
        material = self._material
        visited = [visit.sight.position for visits in self._visits.values() for visit in visits]
        points = [point for point in (material.town.position, *visited) if point]
        walks = {}
        try:
            if len(set(points)) > 1:
                walks = await openstreetmap.walks_between(self._ctx, points)
        except Unavailable as error:
            material.lacks.append(f"measured walks, so its distances are estimates. {error}")
        if walks:
            material.credits.append(openstreetmap.WALKING_CREDIT)
        days = []
        for day, visits in self._visits.items():
            stops, left_out = scheduling.timetable(replace(self._frame(day), walks=walks), visits)
            self.remarks += [f"There is no time left for {visit.title} on {day:%A}." for visit in left_out]
            days.append(Day(day, material.weather.get(day), stops, self._commitments.appointments_on(day)))
        return Content(
            town=material.town,
            days=days,
            wishes=self._wishes,
            reasons=self._tastes.reasons,
            lacks=material.lacks,
            credits=material.credits,
            unwanted=self.unwanted,
        )
