"""pulse PACK TOOL: commands made from the tools' signatures, at the moment they are called."""

from __future__ import annotations

import inspect
import json
import keyword
import os
import shlex
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

import typer
from pydantic_core import to_jsonable_python

from pulse_tui.actions.records import Action, Status
from pulse_tui.actions.schema_tool import SchemaTool, plain_name
from pulse_tui.agent.reporting import action_json
from pulse_tui.cli.actions import exit_code_of, print_outcome, submit
from pulse_tui.cli.commands import Json, as_command, group, with_parameters, with_pulse
from pulse_tui.cli.output import note, print_json, say
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import BadInput, NotFound
from pulse_tui.core.messages import JsonObject
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.tool import Call, Tool

_NAMED = inspect.Parameter.KEYWORD_ONLY
_OFTEN_TRIED: dict[str, tuple[str, ...]] = {
    **dict.fromkeys(("setup", "init", "start"), ()),
    "approve": ("approvals", "approve"),
    "deny": ("approvals", "deny"),
    "version": ("--version",),
}
"""Commands that other programs have, with what does the same here."""


def command_for(name: str, commands: Collection[str]) -> Any:
    @with_pulse
    async def pack_command(pulse: Pulse, words: Annotated[list[str] | None, typer.Argument()] = None) -> int:
        known = set(pulse.registry.descriptions())
        if name not in known:
            known |= {each.name for each in pulse.packs.found(everything=True)}
        if name not in known:
            raise _no_such_command(name, words or [], {*commands, *known})
        return await _run(pulse, name, words or [])

    settings = {"ignore_unknown_options": True, "allow_interspersed_args": False}
    return as_command(pack_command, name, context_settings=settings, add_help_option=False)


def _no_such_command(name: str, words: list[str], known: Collection[str]) -> NotFound:
    from difflib import get_close_matches

    message = f"There is no command '{name}'."
    if name in _OFTEN_TRIED:
        return NotFound(message, f"Run: {shlex.join(['pulse', *_OFTEN_TRIED[name], *words])}")
    if nearest := get_close_matches(name, known, n=1):
        message += f" Did you mean '{nearest[0]}'?"
    hint = "`pulse --help` lists the commands."
    if " " in (sentence := " ".join([name, *words])):
        hint += f" To say it in your own words, run: pulse ask {shlex.quote(sentence)}"
    return NotFound(message, hint)


async def _run(pulse: Pulse, name: str, words: list[str]) -> int:
    skill = await pulse.registry.skill(name)
    if not skill.pack.tools:
        say(skill.instructions or skill.description)
        return 0
    app = group(skill.description, default="list" if "list" in skill.pack.tools else "--help")
    words = [word.replace("_", "-") for word in words[:1]] + words[1:]
    tools = {tool.short_name.replace("_", "-"): tool for tool in skill.pack.tools.values()}
    named = [verb for verb in words[:1] if verb in tools]
    for verb in named or tools:  # a parser takes a few milliseconds to make
        app.command(verb, help=tools[verb].description)(_parser_for(tools[verb]))
    command = as_command(app, name)
    with command.make_context(f"pulse {name}", words, help_option_names=["-h", "--help"]) as context:
        call, as_json = command.invoke(context)
    action = await submit(pulse, call, typed=True)
    if not as_json:
        _print_for_people(pulse, action)
    elif action.status is Status.FAILED:
        note(action.receipt)
    else:
        print_json(action.result if action.status is Status.DONE else action_json(action), pulse.config().zone)
    if _has_remark(action):
        note(action.receipt)
    elif action.result == [] and not (words or action.receipt):
        note(f"`pulse {name} --help` lists what it can do.")
    return BadInput.exit_code if action.bad_input else exit_code_of(action)


def _has_remark(action: Action) -> bool:
    """The receipt of a list that was read says what the rows cannot: what was left out, or guessed."""
    is_read = action.status is Status.DONE and action.effect is Effect.READ
    return is_read and bool(action.receipt and action.result) and isinstance(action.result, list)


def _print_for_people(pulse: Pulse, action: Action) -> None:
    """A result's `problems` are the items that it skipped. A receipt is one line, and could not name them all."""
    result = action.result
    problems = result.get("problems") if isinstance(result, dict) and action.receipt else None
    if isinstance(result, list) and all(isinstance(row, dict) for row in result):
        filled = {name for row in result for name, value in row.items() if value not in (None, "", [])}
        action = replace(action, result=[{name: row[name] for name in row if name in filled} for row in result])
    print_outcome(pulse, action, brief=problems is not None or action.effect not in (Effect.READ, Effect.FETCH))
    for problem in problems if isinstance(problems, list) else ():
        note(str(problem))


def _parser_for(tool: Tool) -> Callable[..., tuple[Call, bool]]:
    """Everything is read as text. A signature then gives it its type, or else the schema does."""
    schema = tool.spec.parameters
    properties = {name: each if isinstance(each, dict) else {} for name, each in schema["properties"].items()}
    names = {_identifier(name): name for name in properties}

    def parse(as_json: bool, **values: Any) -> tuple[Call, bool]:
        given = {names[key]: value for key, value in values.items() if value is not None}
        convert = _by_schema if isinstance(tool, SchemaTool) else _from_here
        typed = tool.validated({name: convert(value, properties[name]) for name, value in given.items()})
        return Call(tool.name, to_jsonable_python({name: typed.get(name) for name in given})), as_json

    required = schema.get("required", ())
    parameters = [_parameter(key, properties[name], name in required) for key, name in names.items()]
    return with_parameters(parse, [*parameters, inspect.Parameter("as_json", _NAMED, annotation=Json, default=False)])


def _identifier(name: str) -> str:
    """A server may call a parameter 'from', 'dryRun' or 'max-results'."""
    plain = plain_name(name)
    unusable = keyword.iskeyword(plain) or plain[0].isdigit() or plain in ("as_json", "json", "help")
    return f"arg_{plain}" if unusable else plain


def _by_schema(value: Any, schema: JsonObject) -> Any:
    """What the schema does not take as text is read as JSON: a number, an object, true."""
    if isinstance(value, list):
        items = schema.get("items")
        return [_by_schema(each, items if isinstance(items, dict) else {}) for each in value]
    kinds = str([each.get("type", "string") for each in schema.get("anyOf", [schema]) if isinstance(each, dict)])
    if isinstance(value, str) and "string" not in kinds:
        with suppress(ValueError):
            return json.loads(value)
    return value


def _parameter(name: str, schema: JsonObject, required: bool) -> inspect.Parameter:
    kinds: dict[object, Any] = {"array": list[str], "boolean": bool}
    kind = kinds.get(str(schema.get("type")), str)
    default = f"Default: {schema['default']}." if "default" in schema else ""
    text = " ".join(filter(None, (schema.get("description"), " | ".join(map(str, schema.get("enum", ()))), default)))
    if required:
        return inspect.Parameter(name, _NAMED, annotation=Annotated[kind, typer.Argument(help=text)])
    return inspect.Parameter(name, _NAMED, annotation=Annotated[kind | None, typer.Option(help=text)], default=None)


def _from_here(value: Any, schema: JsonObject) -> Any:
    """A person's relative path starts where they stand, and not in the workspace."""
    if isinstance(value, list):
        return [_from_here(each, schema.get("items", {})) for each in value]
    return os.path.abspath(os.path.expanduser(value)) if schema.get("format") == "path" else value
