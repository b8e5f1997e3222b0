"""Hosted pages and apps, and the address at which a device can open one."""

from __future__ import annotations

from functools import partial
from urllib.parse import urlsplit

from starlette.requests import Request

from pulse_tui.core.errors import BadInput, NotFound, PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.web.addresses import LOOPBACK, host_name, plain_address
from pulse_tui.web.guard import bearer_token
from pulse_tui.web.routing import endpoint
from pulse_tui.web.server_state import server_state
from pulse_tui.web.tokens import can_approve

_START = "Ask in a chat to have it started."


@endpoint("GET", "/sites")
async def sites(pulse: Pulse, request: Request) -> list[JsonObject]:
    """List the pages and apps that have been started. `url` is an address on Pulse's own machine."""
    return [
        {"name": each.name, "state": each.state, "url": each.url, "problem": each.problem}
        for each in await pulse.sites.sites()
    ]


@endpoint("POST", "/sites/{name}/open")
async def open_site(pulse: Pulse, request: Request) -> JsonObject:
    """An address at which the asking device can open a site. On another machine it works once."""
    name = request.path_params["name"]
    site = next((each for each in await pulse.sites.sites() if each.name == name), None)
    if site is None:
        raise NotFound(f"No page or app named '{name}' has been started.", _START)
    if not site.url:
        raise PulseError(f"{name} is not running: its state is {site.state}.", f"{site.problem} {_START}".strip())
    state = server_state(request)
    settings = state.settings()
    host = request.headers["host"]
    is_direct = host.endswith(f":{settings.port}")
    is_local = host_name(host) in LOOPBACK
    if is_local and settings.host in LOOPBACK and (is_direct or not settings.apps_url):
        return {"url": site.url}
    if settings.apps_url and not (is_direct and is_local):
        origin = _origin_for_apps(settings.apps_url, host)
        await state.gateway.listen(settings.host, settings.apps_port, or_any=False)
    elif is_direct:
        port = await state.gateway.listen(settings.host, settings.apps_port, or_any=True)
        origin = plain_address(host_name(host), port).rstrip("/")
    else:
        raise PulseError(
            "Pages and apps need a second address, so that none of them can approve anything.",
            f"Have your tunnel offer port {settings.apps_port} too, and write that address in api.apps_url.",
        )
    return {"url": origin + state.gateway.way_in(name, partial(can_approve, pulse, bearer_token(request)))}


def _origin_for_apps(written: str, own_host: str) -> str:
    """A folder of the web app's own address would give a site the web app's token."""
    address = urlsplit(written.strip() if "://" in written else f"https://{written.strip()}")
    is_own = _without_usual_port(address.netloc) == _without_usual_port(own_host)
    if is_own or address.path.strip("/") or address.scheme not in ("http", "https") or "@" in address.netloc:
        raise BadInput(
            "api.apps_url must have another name or port than the web app, and no path.",
            "Write it like https://pulse.example.org:8443.",
        )
    return f"{address.scheme}://{address.netloc}"


def _without_usual_port(host: str) -> str:
    return host.lower().removesuffix(":443").removesuffix(":80")
