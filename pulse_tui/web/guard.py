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


def refusal(asked: HTTPConnection, hosts: Collection[str], secrets: Secrets) -> tuple[int, str] | None:
    host, origin, path = asked.headers.get("host", ""), asked.headers.get("origin"), asked.scope["path"]
    try:
        known, same = urlsplit(f"//{host}").hostname in hosts, origin is None or urlsplit(origin).netloc == host
    except ValueError:
        known = same = False
    if not known:
        return 400, "That Host is not one of Pulse's. Add it to api.hosts."
    if not same:
        return 403, "Requests from other origins are refused."
    # A browser can give a WebSocket no header but its subprotocols, and a calendar program gives only an address.
    offered = [
        each.removeprefix("bearer.") for each in asked.scope.get("subprotocols", ()) if each.startswith("bearer.")
    ]
    given = asked.headers.get("authorization", "").partition(" ")[2] or "".join(offered[:1])
    if path == "/calendar.ics":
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
