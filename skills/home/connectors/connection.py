"""Home Assistant's WebSocket and REST APIs, behind one login."""

from __future__ import annotations

import asyncio
import json
from collections import deque
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from pulse_tui.sdk import BadInput, HandOver, HttpError, PulseError, one_line

from ..settings import Ctx

if TYPE_CHECKING:
    from websockets.asyncio.client import ClientConnection

LARGEST_ANSWER = 32_000_000
LONGEST_ANSWER_SECONDS = 30
SET_UP = "Open `pulse` and type /start home assistant, or set packs.home.url and packs.home.token."
_NEW_TOKEN = (
    "In an administrator's profile there, make a long-lived access token under Security, and give it in /start."
)


class Refusal(PulseError):
    """The server understood, and said no."""


class ConnectionLost(PulseError):
    """What was last sent may or may not have arrived."""

    def __init__(self, message: str) -> None:
        super().__init__(message, "Check that Home Assistant is running, and try again.")


class Connection:
    """It asks one thing at a time. Events that arrive meanwhile are kept for `next_event`."""

    def __init__(self, ctx: Ctx, socket: ClientConnection, token: str) -> None:
        self._ctx = ctx
        self._socket = socket
        self._token = token
        self._last_id = 0
        self._events: deque[dict[str, Any]] = deque()

    @classmethod
    @asynccontextmanager
    async def open(cls, ctx: Ctx) -> AsyncIterator[Connection]:
        settings = ctx.settings
        if not (settings.url and settings.token):
            raise BadInput("Home Assistant is not connected.", SET_UP)
        token = ctx.secret(settings.token)
        address = f"ws{settings.url.removeprefix('http')}/api/websocket"
        try:
            socket = await ctx.http.trusting(settings.ca_file).websocket(address, max_bytes=LARGEST_ANSWER)
        except HttpError as error:
            raise PulseError(error.message, f"Is Home Assistant running at {settings.url}?") from error
        try:
            connection = cls(ctx, socket, token)
            await connection._log_in()
            yield connection
        finally:
            await socket.close()

    async def _log_in(self) -> None:
        if (await self._receive(LONGEST_ANSWER_SECONDS)).get("type") != "auth_required":
            raise PulseError(f"{self._ctx.settings.url} is not a Home Assistant.", SET_UP)
        await self._send({"type": "auth", "access_token": self._token})
        if (await self._receive(LONGEST_ANSWER_SECONDS)).get("type") != "auth_ok":
            raise HandOver("Home Assistant refused the token.", _NEW_TOKEN)

    async def ask(self, kind: str, /, **fields: object) -> Any:
        self._last_id += 1
        await self._send({"id": self._last_id, "type": kind, **fields})
        while True:
            message = await self._receive(LONGEST_ANSWER_SECONDS)
            if message.get("type") == "event":
                self._events.append(message["event"])
            elif message.get("id") == self._last_id:
                break
        if message["success"]:
            return message["result"]
        if message["error"]["code"] == "unauthorized":
            raise HandOver("Home Assistant tells only an administrator what is exposed.", _NEW_TOKEN)
        raise Refusal(
            f"Home Assistant says: {one_line(str(message['error']['message'])).rstrip('.')}.",
            for_person="Look in Home Assistant's own log for more.",
        )

    async def next_event(self) -> dict[str, Any]:
        """It may be cancelled without losing one."""
        while not self._events:
            message = await self._receive(None)
            if message.get("type") == "event":
                self._events.append(message["event"])
        return self._events.popleft()

    async def get(self, *path: str) -> Any:
        """From the REST API. None if there is no such thing."""
        settings = self._ctx.settings
        url = "/".join([settings.url, "api", *(quote(each, safe="") for each in path)])
        headers = {"authorization": f"Bearer {self._token}"}
        try:
            return (await self._ctx.http.trusting(settings.ca_file).get(url, headers=headers)).json()
        except HttpError as error:
            if error.status == 404:
                return None
            raise ConnectionLost(error.message) from error

    async def _send(self, message: dict[str, object]) -> None:
        from websockets.exceptions import ConnectionClosed

        try:
            await self._socket.send(json.dumps(message))
        except ConnectionClosed as error:
            raise ConnectionLost("Home Assistant closed the connection.") from error

    async def _receive(self, seconds: float | None) -> dict[str, Any]:
        from websockets.exceptions import ConnectionClosed

        try:
            async with asyncio.timeout(seconds):
                return dict(json.loads(await self._socket.recv()))
        except ConnectionClosed as error:
            raise ConnectionLost("Home Assistant closed the connection.") from error
        except TimeoutError as error:
            raise ConnectionLost(f"Home Assistant did not answer within {seconds} seconds.") from error
        except (ValueError, TypeError) as error:
            raise ConnectionLost(f"{self._ctx.settings.url} does not answer as Home Assistant does.") from error
