"""pulse channels"""

from __future__ import annotations

import json
import sys
from typing import Annotated

import typer

from pulse_tui.app.channel_registry import configured_chat_channels, last_failures
from pulse_tui.channels.connecting import FORMS, SLACK_MANIFEST
from pulse_tui.channels.peers import CODE_LASTS, Peers
from pulse_tui.cli.commands import Json, Limit, group, with_pulse
from pulse_tui.cli.output import note, print_either, print_rows, say
from pulse_tui.cli.sign_in import ask_line, ask_secret
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.formats.cells import cell
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.setup import FormField
from pulse_tui.timing.durations import exact

app = group("Connect a chat app, to talk and approve from there.")


@app.command("list")
@with_pulse
async def list_peers(pulse: Pulse, limit: Limit = 0, as_json: Json = False) -> None:
    """List paired accounts, and each channel's last failure."""
    zone = pulse.config().zone
    peers = Peers(pulse.db)
    rows = [
        {
            "id": each.id,
            "channel": each.channel,
            "account": each.account,
            "paired_at": each.paired_at,
            "unsent": await peers.unsent(each.id),
        }
        for each in (await peers.all())[: limit or None]
    ]
    print_rows(
        rows,
        ("id", "channel", "account", "paired_at", "unsent"),
        zone,
        as_json=as_json,
        empty="Nobody is paired. Run: pulse channels pair",
    )
    for name, failure in (await last_failures(pulse)).items():
        if failure:
            note(f"{name} last failed {cell(failure.time, zone)}: {failure.text}")


@app.command()
@with_pulse
async def connect(pulse: Pulse, name: Annotated[str, typer.Argument(help=", ".join(FORMS))]) -> None:
    """Try a chat app's keys, keep them, and show a pairing code. Answers are typed, or piped one to a line."""
    if not (form := FORMS.get(name.lower())):
        raise BadInput(f"There is no channel '{name}'.", did_you_mean(name.lower(), FORMS))
    note(form.intro)
    say(await form.connect(pulse, *map(_answer_to, form.fields)))
    _warn_if_unheard(pulse)


def _answer_to(field: FormField) -> str:
    about = " or ".join(field.choices) or field.example
    label = f"{field.label} ({about})" if about else field.label
    is_typed_openly = sys.stdin.isatty() and not field.secret
    answer = (ask_line(label) if is_typed_openly else ask_secret(label)).strip() or field.value
    if not (answer or field.optional):
        raise BadInput(f"{field.label} is needed.", "Run the command again, and type it or pipe it in.")
    if not field.choices:
        return answer
    if chosen := [choice for choice in field.choices if choice.lower() == answer.lower()]:
        return chosen[0]
    raise BadInput(f"{field.label} must be {about}.")


@app.command()
def manifest() -> None:
    """Print the manifest from which Slack makes Pulse's app."""
    say(json.dumps(SLACK_MANIFEST, indent=2))


@app.command()
@with_pulse
async def pair(pulse: Pulse, as_json: Json = False) -> None:
    """Show a one-time code. The account that sends it to your bot is admitted."""
    if not configured_chat_channels(pulse.config()):
        raise BadInput("No channel is set up.", f"Run: pulse channels connect {'|'.join(FORMS)}")
    code = await Peers(pulse.db).new_code()
    told = f"Within {exact(CODE_LASTS)}, send your bot: /pair {code}"
    if pulse.config().channels.slack or pulse.config().channels.matrix:
        told += f"\nOn Slack or Matrix, send the code alone: {code}"
    print_either({"code": code}, told, pulse.config().zone, as_json=as_json)
    _warn_if_unheard(pulse)


def _warn_if_unheard(pulse: Pulse) -> None:
    if not pulse.presence.resident_runs():
        note("No dashboard or daemon is running. Start one, or the bot will not hear it.")


@app.command()
@with_pulse
async def unpair(pulse: Pulse, id: int) -> None:
    """Stop admitting an account."""
    await Peers(pulse.db).remove(id)
    say(f"Unpaired {id}.")
