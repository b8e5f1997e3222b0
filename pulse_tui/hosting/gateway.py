"""One port through which a paired device opens the sites, each of which listens only on loopback.

It is another origin than the API's. A site stands under /~NAME/. A one-time ticket from the API becomes a cookie that
opens that site and nothing else, for as long as the device stays paired.
"""

from __future__ import annotations

import asyncio
import re
import secrets
from collections.abc import Callable
from contextlib import AsyncExitStack
from dataclasses import dataclass
from datetime import datetime, timedelta

import httpx2
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from pulse_tui.core.clock import Clock
from pulse_tui.hosting.forwarding import RawHeaders, forward, with_query
from pulse_tui.hosting.sites import Sites
from pulse_tui.net.listening import listening

TICKET_LASTS = timedelta(minutes=2)
MOST_PASSES = 200
_TICKET = "pulse-ticket"
_COOKIE = "pulse-pass"
_IN_A_SITE = re.compile(rb"/~([a-z0-9_-]+)(/.*)", re.DOTALL)
_FROM_A_SITE = re.compile(r"https?://[^/]+/~([a-z0-9_-]+)/")
_COOKIE_PATH = re.compile(rb"(;\s*path=)(?=/)", re.IGNORECASE)
_OPEN_AGAIN = "Open this from Pulse's web app, under Packs."


@dataclass(frozen=True)
class _Pass:
    site: str
    is_valid: Callable[[], bool]
    """Whether the device that asked for it is still paired."""
    made_at: datetime


class Gateway:
    """It listens only once a device has asked for a site."""

    def __init__(self, sites: Sites, clock: Clock) -> None:
        self._sites = sites
        self._clock = clock
        self._tickets: dict[str, _Pass] = {}
        self._passes: dict[str, _Pass] = {}
        self._open = AsyncExitStack()
        self._opening = asyncio.Lock()
        self._asked_for: tuple[str, int, bool] | None = None
        self._port = 0

    async def listen(self, host: str, port: int, *, or_any: bool) -> int:
        async with self._opening:
            if self._asked_for != (host, port, or_any):
                await self.close()
                self._client = await self._open.enter_async_context(httpx2.AsyncClient(timeout=60, trust_env=False))
                self._port = await self._open.enter_async_context(listening(self, host, port, or_any=or_any))
                self._asked_for = (host, port, or_any)
        return self._port

    async def close(self) -> None:
        self._asked_for = None
        await self._open.aclose()

    def way_in(self, site: str, is_valid: Callable[[], bool]) -> str:
        """A path that works once."""
        ticket = _keep(self._tickets, _Pass(site, is_valid, self._clock.now()))
        return f"/~{site}/?{_TICKET}={ticket}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await send({"type": "websocket.close"})
            return
        try:
            response = await self._answer(Request(scope, receive))
        except HTTPException as error:
            response = PlainTextResponse(error.detail, error.status_code)
        await response(scope, receive, send)

    async def _answer(self, asked: Request) -> Response:
        host = asked.headers.get("host", "")
        if asked.headers.get("origin") not in (None, f"http://{host}", f"https://{host}"):
            raise HTTPException(403)
        whole_path = with_query(asked.scope["raw_path"], asked.scope["query_string"])
        if not (found := _IN_A_SITE.fullmatch(whole_path)):
            return _back_into_its_site(asked, whole_path)
        name = found[1].decode()
        if ticket := asked.query_params.get(_TICKET):
            return self._let_in(name, ticket)
        held = self._passes.get(asked.cookies.get(_COOKIE, ""))
        if not (held and held.site == name and held.is_valid()):
            raise HTTPException(403, _OPEN_AGAIN)
        address = next((each.url for each in await self._sites.sites() if each.name == name), "")
        if not address:
            raise HTTPException(503, f"{name} is not running. Ask Pulse to start it.")
        own = httpx2.URL(address)
        response = await forward(self._client, asked, own.copy_with(raw_path=found[2]), _as_if_local(asked, own))
        response.raw_headers = _under_prefix(response.raw_headers, own, f"/~{name}".encode())
        return response

    def _let_in(self, site: str, ticket: str) -> Response:
        """A used ticket leads on too, since it stays in the browser's history. The cookie then decides."""
        response = RedirectResponse(f"/~{site}/", 303, {"cache-control": "no-store"})
        held = self._tickets.pop(ticket, None)
        if held and held.site == site and self._clock.now() - held.made_at <= TICKET_LASTS:
            response.set_cookie(_COOKIE, _keep(self._passes, held), path=f"/~{site}/", httponly=True)
        return response


def _keep(passes: dict[str, _Pass], new: _Pass) -> str:
    if len(passes) >= MOST_PASSES:
        del passes[next(iter(passes))]
    secret = secrets.token_urlsafe(32)
    passes[secret] = new
    return secret


def _back_into_its_site(asked: Request, whole_path: bytes) -> Response:
    """A site takes itself to be at the root, and asks for /count. The page that asks tells which site that is."""
    if not (found := _FROM_A_SITE.match(asked.headers.get("referer", ""))):
        raise HTTPException(404, _OPEN_AGAIN)
    return RedirectResponse(f"/~{found[1]}{whole_path.decode('latin-1')}", 307, {"cache-control": "no-store"})


def _as_if_local(asked: Request, own: httpx2.URL) -> RawHeaders:
    """The site sees its own address, and never the pass."""
    headers = [(b"host", own.netloc)]
    for name, value in asked.headers.raw:
        if name == b"origin":
            value = b"http://" + own.netloc
        elif name == b"cookie":
            others = (each for each in value.split(b";") if not each.strip().startswith(f"{_COOKIE}=".encode()))
            value = b";".join(others).strip()
        if value and name != b"host":
            headers.append((name, value))
    return headers


def _under_prefix(headers: RawHeaders, own: httpx2.URL, prefix: bytes) -> RawHeaders:
    """A site's redirects, cookies and service workers stay inside its own folder."""
    moved = []
    for name, value in headers:
        if name == b"location":
            value = value.removeprefix(b"http://" + own.netloc)
            if value.startswith(b"/") and not value.startswith(b"//"):
                value = prefix + value
        elif name == b"set-cookie":
            value = _COOKIE_PATH.sub(rb"\1" + prefix, value)
        if name != b"service-worker-allowed":
            moved.append((name, value))
    return moved
