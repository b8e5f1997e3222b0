"""Who may ask: the Host, the Origin and the token are checked before any route. There is no cookie to borrow."""

from __future__ import annotations

from collections.abc import Collection
from urllib.parse import urlsplit

from starlette.requests import HTTPConnection
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from pulse_tui.core.secrets import Secrets
from pulse_tui.web.tokens import is_token

OPEN = ("/health", "/", "/chat.js", "/chat.css")
"""The page's own files hold nothing of the person's. It asks for the token itself."""


def host_name(address: str) -> str:
    """Of a name, a name with a port or a whole address, in lower case."""
    try:
        return urlsplit(address if "://" in address else f"//{address}").hostname or address
    except ValueError:
        return address


def _token(asked: HTTPConnection) -> str:
    """A browser can give a WebSocket no header but its subprotocols."""
    for protocol in asked.scope.get("subprotocols", ()):
        if protocol.startswith("bearer."):
            return str(protocol.removeprefix("bearer."))
    return asked.headers.get("authorization", "").partition(" ")[2]


def refusal(asked: HTTPConnection, hosts: Collection[str], secrets: Secrets) -> tuple[int, str] | None:
    host, path, given = asked.headers.get("host", ""), asked.scope["path"], _token(asked)
    if host_name(host) not in hosts:
        return 400, "That Host is not one of Pulse's. Add it to api.hosts."
    if asked.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
        return 403, "Requests from other origins are refused."
    if path == "/calendar.ics":  # a calendar program gives only an address
        allowed = is_token(secrets, "calendar", asked.query_params.get("token", given))
    else:
        allowed = path in OPEN or is_token(secrets, "mcp" if path == "/mcp" else "api", given)
    return None if allowed else (401, "The token is missing or wrong. `pulse serve token` shows it.")


def guarded(app: ASGIApp, hosts: Collection[str], secrets: Secrets) -> ASGIApp:
    async def check(scope: Scope, receive: Receive, send: Send) -> None:
        if not (refused := refusal(HTTPConnection(scope), hosts, secrets)):
            await app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close", "code": 1008})
        else:
            await JSONResponse({"error": refused[1]}, refused[0])(scope, receive, send)

    return check
