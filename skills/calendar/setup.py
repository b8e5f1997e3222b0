"""Adding a calendar, starting the briefing, and the pack's sample data."""

from __future__ import annotations

from pulse_tui.sdk import FormField, Pack, Samples, Setup

from .tools.briefing import brief_at
from .tools.editing import add
from .tools.importing import import_file
from .tools.subscriptions import subscribe

part = Pack()


@part.setup(
    "Add a calendar",
    about="follow an address, or read a file",
    intro="Pulse reads an address in iCal format every hour, and cannot change what is there. "
    "To move and add events in your own calendar too, add its account instead, with /start account.",
    fields=[FormField("Address or file", example="https://… or ~/calendar.ics")],
    meanwhile="Reading it…",
)
async def add_calendar(setup: Setup, source: str) -> str:
    call = subscribe(source) if "://" in source else import_file(setup.path_in(source))
    return (await setup.call(call)).summary


@part.setup(
    "Morning briefing",
    about="and a Sunday review; both free",
    intro="Your day arrives as a notification each morning, and the week on Sunday at 18:00. No model is asked.",
    fields=[FormField("Time", "07:30")],
)
async def start_briefing(setup: Setup, time: str) -> str:
    said = (await setup.call(brief_at(time))).summary
    await setup.start("review")
    return said


@part.sample
async def sample(samples: Samples) -> None:
    await samples.call(add("Stand-up", "today 9:30", end="15m"))
    await samples.call(add("Physio", "today 15:00", location="Canal Street"))
    await samples.call(add("Seed swap", "tomorrow 18:00", location="Village hall"))
    await samples.call(add("Swimming", "in 2 days at 7:30", repeat="weekly"))
