"""pulse skills"""

from __future__ import annotations

from pulse_tui.cli.commands import Json, Limit, group, with_pulse
from pulse_tui.cli.output import note, print_rows, say
from pulse_tui.kernel.pulse import BUILT_IN, Pulse

app = group("List skills, and enable packs.")


@app.command("list")
@with_pulse
async def list_skills(pulse: Pulse, limit: Limit = 0, as_json: Json = False) -> None:
    """List skills and packs, without running any of their code."""
    found = pulse.shelf.found(everything=True)
    rows = [
        {"name": each.name, "description": each.description, "origin": "built-in", "enabled": True} for each in BUILT_IN
    ]
    rows += [
        {
            "name": each.name,
            "description": each.description,
            "origin": each.origin,
            "enabled": pulse.shelf.is_enabled(each),
        }
        for each in found
        if not each.problem
    ]
    print_rows(
        rows[: limit or None], ("name", "origin", "enabled", "description"), pulse.config().zone, as_json=as_json
    )
    for each in found:
        if each.problem:
            note(each.problem)


@app.command()
@with_pulse
async def enable(pulse: Pulse, name: str) -> None:
    """Let a pack's code run. It has all of Pulse's rights, so read it first."""
    pulse.shelf.switch(name, True)
    await pulse.registry.skill(name)
    say(f"Enabled {name}. Its patrols stay off until you enable them.")


@app.command()
@with_pulse
async def disable(pulse: Pulse, name: str) -> None:
    """Stop using a pack. Its data is kept."""
    pulse.shelf.switch(name, False)
    say(f"Disabled {name}.")
