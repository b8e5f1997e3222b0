"""pulse skills"""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, Limit, Yes, group, with_pulse
from pulse_tui.cli.main import COMMANDS
from pulse_tui.cli.output import confirm, note, print_fields, print_rows, say
from pulse_tui.core.errors import BadInput, NotFound, did_you_mean
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.packs import installing
from pulse_tui.packs.discovery import Found
from pulse_tui.packs.listing import listing, skill_fields, without_folder

app = group("List, add, write and switch skills and packs.")


@app.command("list")
@with_pulse
async def list_skills(pulse: Pulse, limit: Limit = 0, as_json: Json = False) -> None:
    """List skills, packs and MCP servers, without running any of them."""
    await pulse.generated.refresh()
    listed = listing(pulse.registry, pulse.packs)
    usable = [each for each in listed if not each.problem][: limit or None]
    print_rows(usable, ("name", "origin", "enabled", "description"), pulse.config().zone, as_json=as_json)
    for each in listed:
        if each.problem or each.warnings:
            note(each.problem or f"Warning: {each.name}: {'; '.join(each.warnings)}.")
    for folder in pulse.config().skill_folders:
        if not (pulse.home.root / Path(folder).expanduser()).is_dir():
            note(f"Warning: skill_folders names {folder}, which is not a folder.")


def _named(pulse: Pulse, name: str) -> Found:
    try:
        return pulse.packs.named(name)
    except BadInput:
        if own := pulse.registry.own_descriptions().get(name):
            raise without_folder(name, origin=own[0]) from None
        raise


@app.command()
@with_pulse
async def show(pulse: Pulse, name: str) -> None:
    """Print a skill's instructions and files."""
    print_fields(skill_fields(_named(pulse, name)))


@app.command()
@with_pulse
async def add(
    pulse: Pulse,
    source: Annotated[str, typer.Argument(help="A folder or a git URL.")],
    only: Annotated[list[str] | None, typer.Option(metavar="NAME", help="Take only this skill of several.")] = None,
    yes: Yes = False,
) -> None:
    """Show a skill and, if you agree, copy it in and enable it."""
    with installing.staged(source) as offered:
        names = [each.name for each in offered]
        for name in only or ():
            if name not in names:
                raise NotFound(f"There is no skill '{name}' in {source}.", did_you_mean(name, names))
        chosen = [each for each in offered if not only or each.name in only]
        for each in chosen:
            print_fields([*skill_fields(each), ("", "")])
        if not (sound := [each for each in chosen if not each.problem]):
            raise BadInput(chosen[0].problem)
        confirm(f"Add {', '.join(each.name for each in sound)}?", given=yes)
        for each in sound:
            say(f"Added {pulse.packs.add(each)}.")


@app.command()
@with_pulse
async def new(
    pulse: Pulse,
    name: str,
    pack: Annotated[bool, typer.Option("--pack", help="With Python tools, a table, a view and a test.")] = False,
) -> None:
    """Start a skill of your own."""
    if not pack:
        say(f"Now edit {installing.create(name, pulse.home)}")
        return
    if name in COMMANDS:
        raise BadInput(f"'{name}' is one of Pulse's own commands.", "Choose another name.")
    folder = pulse.packs.create_pack(name)
    say(f"Made and enabled {folder}\nTry it: pulse {name} add Hello\nTest it: python -m pytest {folder / 'tests'}")


@app.command()
@with_pulse
async def enable(pulse: Pulse, name: str) -> None:
    """Use a skill. A pack's code has all of Pulse's rights, so read it first."""
    pulse.packs.switch(_named(pulse, name).name, True)
    has_patrols = (await pulse.registry.skill(name)).pack.patrols
    say(f"Enabled {name}. Its patrols stay off until you enable them." if has_patrols else f"Enabled {name}.")


@app.command()
@with_pulse
async def disable(pulse: Pulse, name: str) -> None:
    """Stop using a skill. Its files and data are kept."""
    pulse.packs.switch(_named(pulse, name).name, False)
    say(f"Disabled {name}.")


@app.command()
@with_pulse
async def remove(pulse: Pulse, name: str, yes: Yes = False) -> None:
    """Delete a skill's folder from Pulse's home."""
    if (found := _named(pulse, name)).origin == "home":
        confirm(f"Delete {found.folder}?", given=yes)
    pulse.packs.remove(name)
    say(f"Removed {name}.")
