"""Choosing the pace, and the sample reading with its cards."""

from __future__ import annotations

import re

from pulse_tui.sdk import BadInput, FormField, Pack, PageText, Samples, Setup, count

from . import drawing
from .store import READINGS
from .tools.anki_files import import_file
from .tools.readings import save
from .tools.reviewing import grade

part = Pack()


@part.setup(
    "Learn with cards",
    about="a reading list, and flashcards",
    intro='Then say "save this to my reading list", or "quiz me". Pulse nudges once a day, if cards are due.',
    fields=[
        FormField("New cards a day", "20"),
        FormField("Nudge at", "18:00"),
        FormField("Anki notes, as text", example="~/Downloads/Spanish.txt", optional=True),
    ],
)
async def choose_pace(setup: Setup, new_per_day: str, nudge_at: str, file: str) -> str:
    if not re.fullmatch(r"\d{1,4}", new_per_day):
        raise BadInput(f"'{new_per_day}' is not a number of cards.", "Give a whole number, such as 20.")
    if not re.fullmatch(r"([01]?[0-9]|2[0-3]):[0-5][0-9]", nudge_at):
        raise BadInput(f"'{nudge_at}' is not a time of day.", "Write it like 18:00.")
    others = setup.context().settings.model_dump(mode="json", exclude_unset=True)
    said = f"Up to {count(int(new_per_day), 'new card')} a day, and a nudge at {nudge_at}."
    with setup.trying((), others | {"new_per_day": int(new_per_day), "nudge_at": nudge_at}):
        if file:
            path = setup.path_in(file)
            said += f" {(await setup.call(import_file(path))).summary}"
        await setup.start("nudge")
    return said


@part.sample
async def sample(samples: Samples) -> None:
    """The demo may have no model, so what one would draw is in a file. It is checked as a model's answer is."""
    ctx = samples.context()
    saved = await samples.call(save(str(samples.folder / "compost.md"), cards=False))
    reading = await READINGS.get(ctx, saved.result["id"])
    drawn = drawing.Drawn.model_validate_json((samples.folder / "compost.json").read_bytes())
    await drawing.keep(ctx, reading.id, 0, PageText(reading.text), drawn, drawing.Tally())
    await samples.call(import_file(samples.folder / "dutch.txt"))
    await samples.call(grade("volkstuin", "again"))
