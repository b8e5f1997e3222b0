"""pulse diary"""

from __future__ import annotations

from datetime import date, timedelta
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, Yes, group, with_pulse
from pulse_tui.cli.output import confirm, note, print_fields, print_json, say
from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import Origin
from pulse_tui.core.text import count, dollars, excerpt
from pulse_tui.diary import describing
from pulse_tui.diary.cards import Card
from pulse_tui.diary.narration import RECENT_DAYS
from pulse_tui.kernel.pulse import Pulse

Day = Annotated[str, typer.Argument(help="A date, today or yesterday. Default: the last day with any turns.")]
Days = Annotated[int, typer.Option(min=1, max=3660, help="How many days, counting back.")]
WEEKS = 26

app = group(
    "Read a day's card, a review, or patterns to confirm. `pulse diary DAY` shows that day.",
    default="show",
    open_ended=True,
)


def _as_json(card: Card) -> dict[str, object]:
    return vars(card) | {"story": card.story and card.story.model_dump()}


async def _day(pulse: Pulse, words: str) -> date:
    return pulse.diary.days.day_named(words) if words else await pulse.diary.days.latest_day()


@app.command()
@with_pulse
async def show(pulse: Pulse, day: Day = "", as_json: Json = False) -> None:
    """Show the activity calendar and a day's card."""
    card = await pulse.diary.days.card(await _day(pulse, day))
    if as_json:
        return print_json(_as_json(card), pulse.config().zone)
    activity = await pulse.diary.days.activity(card.day - timedelta(weeks=WEEKS), card.day)
    say("\n".join([*describing.calendar_lines(activity, card.day, WEEKS), ""]))
    return print_fields(describing.card_fields(card))


@app.command()
@with_pulse
async def review(
    pulse: Pulse,
    day: Day = "",
    week: Annotated[bool, typer.Option("--week", help="Seven days.")] = False,
    as_json: Json = False,
) -> None:
    """Gather cards, changed memories, the inbox and pattern candidates."""
    zone = pulse.config().zone
    found = await pulse.diary.review(await _day(pulse, day), 7 if week else 1)
    if as_json:
        print_json(vars(found) | {"cards": [_as_json(card) for card in found.cards]}, zone)
    else:
        print_fields(describing.review_fields(found, zone))


@app.command()
@with_pulse
async def write(pulse: Pulse, day: Day = "", days: Days = 1) -> None:
    """Have the extract model write the stories that are missing, and look for patterns."""
    narrator = pulse.diary.narrator
    caller = Caller(Origin("diary"))
    if not (unwritten := await narrator.unwritten(await _day(pulse, day), days)):
        return say("There is nothing new to write about.")
    for each in unwritten:
        say(f"Wrote about {each}; {count(await narrator.write(each, caller), 'suggestion')} for the inbox.")
    if found := await narrator.find_patterns(caller):
        say(f"Found {count(found, 'pattern')}. See: pulse diary patterns")
    return None


@app.command()
@with_pulse
async def consent(
    pulse: Pulse,
    days: Days = RECENT_DAYS,
    whole: Annotated[bool, typer.Option("--whole", help="Print everything that would leave.")] = False,
    revoke: Annotated[bool, typer.Option("--revoke", help="Take consent back.")] = False,
    yes: Yes = False,
) -> None:
    """See what writing the diary would send to a hosted model and what it would cost, and allow it."""
    narrator = pulse.diary.narrator
    if revoke:
        await narrator.consent(given=False)
        return say("Imported text is no longer sent for the diary.")
    found = await narrator.disclosure(await narrator.unwritten(await _day(pulse, ""), days))
    if not found.models:
        return say("The extract model runs on your own machines, so nothing leaves and no consent is needed.")
    for each in found.days if whole else found.days[-1:]:
        say(f"{each.day}:\n{each.text if whole else excerpt(each.text, 1500)}\n")
    cost = "an unknown price" if found.usd is None else f"about {dollars(found.usd)}"
    note(f"{count(len(found.days), 'day')} like this: {count(found.tokens, 'token')}, at {cost}. --whole prints all.")
    confirm(f"Send imported text to {', '.join(found.models)}, now and for later days?", given=yes)
    await narrator.consent(given=True)
    return say(f"Allowed. The nightly patrol writes recent days; `pulse diary write --days {days}` does it now.")


@app.command()
@with_pulse
async def patterns(pulse: Pulse, as_json: Json = False) -> None:
    """List the patterns that wait for you, with their evidence."""
    waiting = await pulse.diary.patterns.all()
    zone = pulse.config().zone
    if as_json:
        return print_json(waiting, zone)
    if not waiting:
        return note("None is waiting.")
    return print_fields(field for each in waiting for field in describing.pattern_fields(each, zone))


@app.command("confirm")
@with_pulse
async def confirm_pattern(
    pulse: Pulse, id: int, text: Annotated[str, typer.Argument(help="Your own wording.")] = ""
) -> None:
    """Keep a pattern as a reflective memory."""
    say(f"Kept as memory {await pulse.diary.patterns.confirm(id, text)}.")


@app.command()
@with_pulse
async def reject(pulse: Pulse, id: int) -> None:
    """Turn a pattern down. It does not come back."""
    await pulse.diary.patterns.reject(id)
    say(f"Rejected pattern {id}.")


@app.command()
@with_pulse
async def pairs(pulse: Pulse) -> None:
    """Print what the extract model was given and what it wrote, as training pairs in JSON Lines."""
    for pair in await pulse.diary.narrator.training_pairs():
        print_json(pair, pulse.config().zone)
