"""pulse soul"""

from __future__ import annotations

from typing import Annotated, Literal

import typer

from pulse_tui.cli.commands import Json, Limit, group, with_pulse
from pulse_tui.cli.output import note, print_either, print_json, print_rows, say
from pulse_tui.config.home import require_person
from pulse_tui.core.errors import BadInput
from pulse_tui.formats.cells import cell
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.memory.facts import Layer
from pulse_tui.memory.soul import FIXED, Change, Section, Soul

Reason = Annotated[str, typer.Option(help="Kept with the change.")]

app = group("Read and change core memory, which is in every prompt, and rate replies.")


def _own(pulse: Pulse) -> Soul:
    require_person("change the soul")
    return pulse.memory.soul


def _as_json(change: Change) -> dict[str, object]:
    return vars(change) | {"diff": change.diff}


def _print(pulse: Pulse, change: Change, as_json: bool = False) -> None:
    when = cell(change.time, pulse.config().zone)
    heading = f"Change {change.id}, {change.status}: {change.section}, {when}. {change.reason}"
    print_either(_as_json(change), f"{heading}\n{change.diff}", pulse.config().zone, as_json=as_json)


async def _line(pulse: Pulse, fact: int) -> int:
    if (await pulse.memory.facts.get(fact)).layer is not Layer.CORE:
        raise BadInput(f"Memory {fact} is not in core memory.", "`pulse soul` lists what is.")
    return fact


@app.command("list")
@with_pulse
async def list_beliefs(pulse: Pulse, as_json: Json = False) -> None:
    """List beliefs, preferences and the rest of core memory."""
    rows = [
        {
            "id": each.id,
            "section": each.holder,
            "label": "CORE" if each.category == FIXED else "MUTABLE",
            "text": each.text,
        }
        for each in await pulse.memory.soul.beliefs()
    ]
    empty = 'Core memory is empty. Try: pulse soul add "[CORE] Tell me when you disagree"'
    print_rows(rows, ("id", "section", "label", "text"), pulse.config().zone, as_json=as_json, empty=empty)
    if queued := await pulse.memory.soul.changes(status="queued"):
        note(f"Waiting for accept or reject: {', '.join(f'change {each.id}' for each in queued)}. See: pulse soul log")


@app.command()
@with_pulse
async def add(pulse: Pulse, text: str, section: Section = "soul", reason: Reason = "", as_json: Json = False) -> None:
    """Add a line. Start it with [CORE] if only you may ever change it."""
    _print(pulse, await _own(pulse).set(section, text, reason=reason), as_json)


@app.command()
@with_pulse
async def edit(pulse: Pulse, id: int, text: str, reason: Reason = "", as_json: Json = False) -> None:
    """Reword or relabel a line."""
    _print(pulse, await _own(pulse).set("", text or " ", await _line(pulse, id), reason), as_json)


@app.command()
@with_pulse
async def remove(pulse: Pulse, id: int, reason: Reason = "", as_json: Json = False) -> None:
    """Take a line out."""
    _print(pulse, await _own(pulse).set("", "", await _line(pulse, id), reason), as_json)


@app.command()
@with_pulse
async def log(pulse: Pulse, limit: Limit = 20, as_json: Json = False) -> None:
    """Show each change with its diff and its reason, oldest first."""
    changes = (await pulse.memory.soul.changes(limit))[::-1]
    if as_json:
        print_json([_as_json(each) for each in changes], pulse.config().zone)
    elif changes:
        for change in changes:
            _print(pulse, change)
    else:
        note("Core memory has not been changed yet.")


@app.command()
@with_pulse
async def accept(pulse: Pulse, change: int, as_json: Json = False) -> None:
    """Apply a queued change."""
    _print(pulse, await _own(pulse).accept(change), as_json)


@app.command()
@with_pulse
async def reject(pulse: Pulse, change: int, as_json: Json = False) -> None:
    """Turn a queued change down."""
    _print(pulse, await _own(pulse).reject(change), as_json)


@app.command()
@with_pulse
async def rollback(pulse: Pulse, change: int, as_json: Json = False) -> None:
    """Undo a change."""
    _print(pulse, await _own(pulse).roll_back(change), as_json)


@app.command()
@with_pulse
async def feedback(
    pulse: Pulse,
    rating: Literal["good", "bad"],
    rule: Annotated[str, typer.Argument(help="What to do from now on; it becomes a preference.")] = "",
    better: Annotated[str, typer.Option(help="The reply that you would have wanted.")] = "",
    message: Annotated[int | None, typer.Option(metavar="ID", help="Default: the last reply.")] = None,
) -> None:
    """Rate a reply."""
    require_person("rate a reply")
    reply = message or await pulse.memory.feedback.last_reply(None)
    change = await pulse.memory.feedback.give(reply, good=rating == "good", note=rule, better=better)
    if change:
        _print(pulse, change)
    else:
        say("Noted.")


@app.command()
@with_pulse
async def pairs(pulse: Pulse) -> None:
    """Print feedback as preference pairs in JSON Lines: prompt, chosen, rejected."""
    found = await pulse.memory.feedback.pairs()
    for pair in found:
        print_json(pair, pulse.config().zone)
    if not found:
        note("There are none. A pair needs a reply rated bad, and a better one: from --better, or from asking again.")
