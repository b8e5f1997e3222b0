"""Who may ask: the Host, the Origin and the token are checked before any route. There is no cookie to borrow."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pulse_tui.config.settings import Api
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import PulseError
from pulse_tui.core.text import one_line
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.web.addresses import host_name, own_names
from pulse_tui.web.tokens import can_approve, is_token

OPEN = ("/health", "/pair", "/", "/worker.js")
PAGE_FILES = "/app/"
"""The page's own files hold nothing of the person's. It asks for the token itself."""
ALIASES = {"/calendar.ics": ("calendar", "feed.ics")}
"""Released addresses of what are now packs' routes."""
RECHECK_SECONDS = 0.5
Refusal = tuple[int, str]
"""A status, and its reason."""


def bearer_token(asked: HTTPConnection) -> str:
    """A browser can give a WebSocket no header but its subprotocols."""
    for protocol in asked.scope.get("subprotocols", ()):
        if protocol.startswith("bearer."):
            return str(protocol.removeprefix("bearer."))
    return asked.headers.get("authorization", "").partition(" ")[2]


def refusal(asked: HTTPConnection, pulse: Pulse, settings: Callable[[], Api]) -> Refusal | None:
    host = asked.headers.get("host", "")
    name = one_line(host_name(host), 100)
    if name not in own_names(settings()):
        return 400, f"That Host, {name}, is not one of Pulse's. Add it to api.hosts, which needs no restart."
    if asked.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
        return 403, "Requests from other origins are refused. Open Pulse at its own address."
    try:
        is_allowed = _has_its_token(asked, pulse)
    except PulseError:  # its words would name a path to a stranger
        return 503, "Pulse cannot read its keys or its devices. `pulse devices` and `pulse serve token` say why."
    return None if is_allowed else (401, "The token is missing or wrong. `pulse serve token` shows it.")


def _has_its_token(asked: HTTPConnection, pulse: Pulse) -> bool:
    path = asked.scope["path"]
    given = bearer_token(asked)
    in_address = asked.query_params.get("token", given)  # some programs can be given only an address
    if path in OPEN or path.startswith(PAGE_FILES):
        return True
    if path in ALIASES:
        return is_token(pulse.secrets, ALIASES[path][0], in_address)
    if path == "/mcp":
        return is_token(pulse.secrets, "mcp", given)
    if path.startswith("/packs/") and is_token(pulse.secrets, path.split("/")[2], in_address):
        return True  # the route itself says whether its pack's token will do
    return can_approve(pulse, given)


def guarded(app: ASGIApp, pulse: Pulse, settings: Callable[[], Api]) -> ASGIApp:
    async def check(scope: Scope, receive: Receive, send: Send) -> None:
        await _Connection(scope, receive, send, partial(refusal, HTTPConnection(scope), pulse, settings)).serve(app)

    return check


class _Connection:
    """One request or socket. Its token is checked for as long as it is open, since the person may replace it."""

    def __init__(self, scope: Scope, receive: Receive, send: Send, refused: Callable[[], Refusal | None]) -> None:
        self._scope = scope
        self._receive = receive
        self._send = send
        self._refused = refused
        self._is_socket = scope["type"] == "websocket"
        self._has_answered = False

    async def serve(self, app: ASGIApp) -> None:
        if refused := self._refused():
            await self._turn_away(refused)
        elif self._is_socket or self._scope["method"] == "GET":
            await self._serve_while_allowed(app)
        else:  # it may have begun an action, which must not be cut short
            await app(self._scope, self._receive_if_allowed, self._send)

    async def _serve_while_allowed(self, app: ASGIApp) -> None:
        serving = asyncio.ensure_future(app(self._scope, self._receive_if_allowed, self._send_noting))
        try:
            while not serving.done() and not self._refused():
                await asyncio.wait([serving], timeout=RECHECK_SECONDS)
        finally:
            await cancel_all([serving])
        has_ended = not serving.cancelled()
        if has_ended:
            serving.result()
        if (self._is_socket or not has_ended) and (refused := self._refused()):
            with suppress(OSError, RuntimeError):  # the client may have gone first
                await self._turn_away(refused)

    async def _receive_if_allowed(self) -> Message:
        message = await self._receive()
        if not self._refused():
            return message
        return {"type": "websocket.disconnect", "code": 1008} if self._is_socket else {"type": "http.disconnect"}

    async def _send_noting(self, message: Message) -> None:
        self._has_answered = True
        await self._send(message)

    async def _turn_away(self, refused: Refusal) -> None:
        status, reason = refused
        if self._is_socket:
            await self._send({"type": "websocket.close", "code": 1008})
        elif self._has_answered:
            await self._send({"type": "http.response.body"})
        else:
            await JSONResponse({"error": reason}, status)(self._scope, self._receive, self._send)
