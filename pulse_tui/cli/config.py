"""pulse config. Most verbs work on the file alone, so they can mend one that stops Pulse from starting."""

from __future__ import annotations

import getpass
import sys
from datetime import UTC
from typing import Annotated

import typer
import yaml

from pulse_tui.cli.commands import Json, group, with_pulse
from pulse_tui.cli.editor import open_in_editor
from pulse_tui.cli.output import note, print_either, print_rows, say
from pulse_tui.cli.progress import progress_bar
from pulse_tui.config import config_file
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home, require_person
from pulse_tui.core.errors import NotFound, did_you_mean
from pulse_tui.formats.yaml_file import Document
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.patrol.service import check_secrets

app = group("Show and change the configuration, the model and keys.", default="show")


def _home() -> Home:
    home = Home.locate()
    home.create()
    return home


@app.command()
def show(
    key: Annotated[str, typer.Argument(help="Only this part, such as budget.daily_usd.")] = "", as_json: Json = False
) -> None:
    """Print the settings in force, defaults included and secrets hidden."""
    value = config_file.shown(ConfigFile(_home().config)())
    for step in config_file.steps_of(key) if key else ():
        if not isinstance(value, dict) or step not in value:
            raise NotFound(f"There is no key '{key}'.", did_you_mean(step, value if isinstance(value, dict) else ()))
        value = value[step]
    text = yaml.safe_dump(value, sort_keys=False, allow_unicode=True).removesuffix("...\n").rstrip()
    print_either(value, text, UTC, as_json=as_json)


@app.command()
def path() -> None:
    """Print where the file is."""
    say(str(Home.locate().config))


@app.command()
def init() -> None:
    """Write a file that explains every key. An existing one is left alone."""
    target = _home().config
    say(f"Wrote {target}." if config_file.write_example(target) else f"{target} exists already, and was left as it is.")


@app.command()
def edit() -> None:
    """Open the file in your editor, and check it afterwards."""
    require_person("change the configuration")
    target = _home().config
    config_file.write_example(target)
    open_in_editor(target)
    ConfigFile(target)


@app.command()
def check() -> None:
    """Check the file, and that every secret in it can be found."""
    models = check_secrets(_home())
    say(f"The configuration is valid. {f'The chat model is {models[0]}.' if models else 'No model is set up.'}")


@app.command("set")
def set_value(key: str, value: Annotated[str, typer.Argument(help="Text, or YAML in [] or {}.")]) -> None:
    """Change one key, keeping the file's comments."""
    parsed = Document.parse(value, "the value").data if value.startswith(("[", "{")) else value
    config_file.change(_home().config, {config_file.steps_of(key): parsed})
    say(f"Set {key}.")


@app.command()
def unset(key: str) -> None:
    """Remove one key, so that its default applies."""
    target = _home().config
    value = Document.read(target).data if target.exists() else None
    for step in config_file.steps_of(key):
        if not isinstance(value, dict) or step not in value:
            return note(f"{key} is not set. {did_you_mean(step, value if isinstance(value, dict) else ())}".strip())
        value = value[step]
    config_file.change(target, {config_file.steps_of(key): None})
    return say(f"Unset {key}.")


@app.command()
@with_pulse
async def key(
    pulse: Pulse,
    name: Annotated[str, typer.Argument(help="A provider, such as anthropic, or any name to use as secret:NAME.")],
    in_file: Annotated[bool, typer.Option("--file", help="Use the private file even if there is a keyring.")] = False,
) -> None:
    """Store a key, typed or piped, in the keyring or a private file."""
    secret = getpass.getpass(f"Key for {name}: ") if sys.stdin.isatty() else sys.stdin.read()
    say(f"Stored in {pulse.model_choice.store_key(name, secret, in_file=in_file)}.")


@app.command()
@with_pulse
async def model(
    pulse: Pulse, name: Annotated[str, typer.Argument(help="provider/model")] = "", as_json: Json = False
) -> None:
    """Switch the chat model, downloading a local one if needed. With no name, list those that are ready."""
    if name:
        with progress_bar(name) as progress:
            await pulse.model_choice.use(name, progress)
        note(f"Now using {name}.")
    if as_json or not name:
        current = pulse.models.names("chat")[:1]
        rows = [{"model": each, "in_use": each in current} for each in await pulse.model_choice.candidates()]
        print_rows(
            rows, ("model", "in_use"), UTC, as_json=as_json, empty="No model is ready. Open `pulse` to set one up."
        )
