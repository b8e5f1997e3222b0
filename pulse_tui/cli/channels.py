"""pulse channels"""

from __future__ import annotations

from pulse_tui.app.channel_registry import configured_chat_channels, last_failures
from pulse_tui.channels.peers import CODE_LASTS, Peers
from pulse_tui.cli.commands import Json, Limit, group, with_pulse
from pulse_tui.cli.output import note, print_either, print_rows, say
from pulse_tui.core.errors import BadInput
from pulse_tui.formats.cells import cell
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.timing.durations import exact

app = group("Pair Telegram, Feishu or WeCom, to chat and approve from there.")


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
async def pair(pulse: Pulse, as_json: Json = False) -> None:
    """Show a one-time code. The account that sends it to your bot is admitted."""
    if not configured_chat_channels(pulse.config()):
        raise BadInput(
            "No channel is set up.",
            "For Telegram: pulse config key telegram; pulse config set channels.telegram.token secret:telegram",
        )
    code = await Peers(pulse.db).new_code()
    told = f"Within {exact(CODE_LASTS)}, send your bot: /pair {code}"
    print_either({"code": code}, told, pulse.config().zone, as_json=as_json)
    if not pulse.presence.resident_runs():
        note("No dashboard or daemon is running. Start one, or the bot will not hear it.")


@app.command()
@with_pulse
async def unpair(pulse: Pulse, id: int) -> None:
    """Stop admitting an account."""
    await Peers(pulse.db).remove(id)
    say(f"Unpaired {id}.")
