"""docs/reference/cli.md, made from the commands themselves."""

import typer

from pulse_tui.cli.main import COMMANDS, app

_OPENING = """# Command reference

This page is generated: run `python -m tests.release` after changing a command.
[Using the shell](../using/commands.md) has the conventions, and `--help` has each option's details.
"""


def every_command():
    """Each command that can be run, with the words that name it."""
    root = typer.main.get_command(app)
    yield "pulse", root
    for name in COMMANDS:
        command = root.resolve_command(None, [name])[1]
        verbs = {f"{name} {verb}": each for verb, each in getattr(command, "commands", {}).items()}
        yield from ((f"pulse {words}", each) for words, each in (verbs or {name: command}).items())


def _usage(parameter):
    if parameter.param_type_name != "argument":
        return f"[{max(parameter.opts, key=len)}{''.join(f' / {each}' for each in parameter.secondary_opts)}]"
    name = parameter.name.upper() + ("..." if parameter.nargs == -1 else "")
    return name if parameter.required else f"[{name}]"


def _tool_usage(skill, tool):
    required = tool.spec.parameters.get("required", ())
    flags = [f"[--{name.replace('_', '-')}]" for name in tool.spec.parameters["properties"] if name not in required]
    return " ".join(["pulse", skill.name, tool.short_name.replace("_", "-"), *map(str.upper, required), *flags])


def _table(title, rows):
    lines = (f"| `{usage}` | {' '.join(text.split())} |" for usage, text in rows)
    return "\n".join(["", f"## {title}", "", "| Command | Does |", "|---|---|", *lines, ""])


async def reference(pulse):
    rows = [(" ".join([words, *map(_usage, each.params)]), each.help) for words, each in every_command()]
    page = _OPENING + _table("Commands", rows)
    page += "\nEach tool below is a command too, and takes `--json`. Its description is the one that the model reads.\n"
    for name in sorted(pulse.registry.descriptions().keys() - COMMANDS.keys()):
        skill = await pulse.registry.skill(name)
        page += _table(name, [(_tool_usage(skill, each), each.description) for each in skill.pack.tools.values()])
    return page
