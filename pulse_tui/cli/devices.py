"""pulse devices"""

from __future__ import annotations

import io
import socket
import sys
from contextlib import suppress
from typing import Annotated

import segno
import typer

from pulse_tui.cli.commands import Json, Limit, Yes, group, with_pulse
from pulse_tui.cli.output import confirm, note, print_json, print_rows, say
from pulse_tui.config import config_file
from pulse_tui.config.home import require_person
from pulse_tui.core.messages import JsonObject
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.state import State
from pulse_tui.timing.durations import exact
from pulse_tui.web.addresses import LISTENING, LOOPBACK, address_for_devices, host_name, own_names, plain_address
from pulse_tui.web.devices import CODE_LASTS, Devices

app = group("Sign a phone or a browser in to the web app, and out again.")
_WHITE_ON_BLACK = "\x1b[97;40m{}\x1b[0m"


@app.command("list")
@with_pulse
async def list_devices(pulse: Pulse, limit: Limit = 0, as_json: Json = False) -> None:
    """List the paired devices."""
    rows = [each.as_json() for each in Devices(pulse).all()[: limit or None]]
    empty = "No device is paired. Run: pulse devices pair"
    print_rows(rows, ("id", "name", "paired_at", "last_seen"), pulse.config().zone, as_json=as_json, empty=empty)


@app.command()
@with_pulse
async def pair(
    pulse: Pulse,
    name: Annotated[str, typer.Option(help="Default: what the device says it is.")] = "",
    url: Annotated[str, typer.Option(help="The web app's address. Default: the first of api.hosts.")] = "",
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """Show a one-time code, and a QR code that holds it. If nothing serves the web app, switch that on."""
    require_person("pair a device")
    served_at = await _served_at(pulse)
    settings = pulse.config().api.model_copy(update=served_at)
    if url and host_name(url) not in own_names(settings):
        confirm(f"Pulse refuses the name {host_name(url)} so far. Add it to api.hosts?", given=yes)
        config_file.change(pulse.config.path, {("api", "hosts"): [*settings.hosts, url]})
    address = address_for_devices(settings.model_copy(update={"hosts": (url,)}) if url else settings)
    code = Devices(pulse).new_code(name)
    link = f"{address}#code={code}"
    if as_json:
        print_json({"code": code, "url": link, "expires_at": pulse.clock.now() + CODE_LASTS}, pulse.config().zone)
        return
    is_for_this_machine = host_name(address) in LOOPBACK
    if not is_for_this_machine:
        _print_qr_code(link)
    say(f"Within {exact(CODE_LASTS)}, open {link}\nOr open {address} and type: {code}")
    if is_for_this_machine:
        note("Only this machine can open that address. For a phone, put a tunnel in front and give that as --url.")
    if not served_at:
        _have_it_served(pulse)


async def _served_at(pulse: Pulse) -> JsonObject:
    """The host and port, which flags may have chosen. Empty if nothing answers there any more."""
    last: JsonObject = await State(pulse.db).get(LISTENING, {})
    if last:
        name = host_name(plain_address(last["host"], last["port"]))
        with suppress(OSError), socket.create_connection((name, last["port"]), timeout=2):
            return last
    return {}


def _have_it_served(pulse: Pulse) -> None:
    if not pulse.config().api.enabled:
        config_file.change(pulse.config.path, {("api", "enabled"): True})
        note("The dashboard and the daemon now serve the web app: api.enabled is on.")
    if not pulse.presence.resident_runs():
        note("Nothing is serving it yet. Run `pulse`, or `pulse daemon install` to keep it up.")


def _print_qr_code(text: str) -> None:
    """Its blocks are the light parts, so the colours are set whatever the terminal's own are."""
    drawn = io.StringIO()
    segno.make_qr(text).terminal(drawn, compact=True)
    for line in drawn.getvalue().splitlines():
        print(_WHITE_ON_BLACK.format(line) if sys.stdout.isatty() else line)


@app.command()
@with_pulse
async def revoke(pulse: Pulse, id: int) -> None:
    """Sign a device out, and close its connections."""
    require_person("revoke a device")
    device = await Devices(pulse).revoke(id)
    say(f"Revoked {device.id}, {device.name}.")
