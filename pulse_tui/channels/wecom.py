"""WeCom's AI bot, over its long connection. Approvals are answered by command."""

from __future__ import annotations

import asyncio
import json
import os
import re

from websockets.asyncio.client import ClientConnection, connect

from pulse_tui.channels.channel import Busy, Receive, Secrets, Undeliverable, Update
from pulse_tui.config import settings as config
from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.net.http import Http
from pulse_tui.net.proxies import websocket_options

PING_SECONDS = 30
ANSWER_SECONDS = 15
_TOO_FAST = (45009, 45033, 846607)
_BUSY = -1
_NOT_SUBSCRIBED = 846609


class WeCom:
    name = "wecom"
    longest = 4000
    gap = 2.0

    def __init__(self, settings: config.WeCom, http: Http, secrets: Secrets) -> None:
        self._url = settings.url
        self._bot = settings.bot_id
        self._secret = secrets(settings.secret)
        self._socket: ClientConnection | None = None
        self._ready = asyncio.Event()
        self._answers: dict[str, asyncio.Future[JsonObject]] = {}

    async def listen(self, receive: Receive) -> None:
        login = {"bot_id": self._bot, "secret": await self._secret()}
        try:
            async with (
                connect(self._url, ping_interval=None, **websocket_options(self._url)) as self._socket,
                asyncio.TaskGroup() as tasks,
            ):
                tasks.create_task(self._read(self._socket, receive))
                await self._request("aibot_subscribe", login)
                self._ready.set()
                while True:
                    await asyncio.sleep(PING_SECONDS)
                    await self._request("ping", {})
        finally:
            self._ready.clear()

    async def _read(self, socket: ClientConnection, receive: Receive) -> None:
        while True:
            received = json.loads(await socket.recv())
            body = received.get("body") or {}
            if received.get("cmd") == "aibot_msg_callback" and body.get("chattype") == "single":
                text = (body.get("text") or body.get("voice") or {}).get("content", "")
                await receive(Update(body["msgid"], body["from"]["userid"], text))
                continue
            waiting = self._answers.get(received.get("headers", {}).get("req_id"))
            if waiting and not waiting.done():
                waiting.set_result(received)

    async def send(self, account: str, text: str, action: int | None) -> str:
        await self._ready.wait()
        # It takes only Markdown, so the text goes inside a fence that nothing in it can close.
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        await self._request(
            "aibot_send_msg",
            {"chatid": account, "msgtype": "markdown", "markdown": {"content": f"{fence}\n{text}\n{fence}"}},
        )
        return "sent"

    async def settle(self, account: str, sent_as: str, text: str, outcome: str) -> None:
        await self.send(account, outcome, None)  # a sent message cannot be changed

    async def _request(self, command: str, body: JsonObject) -> None:
        assert self._socket
        ticket = f"{command}_{os.urandom(8).hex()}"
        self._answers[ticket] = waiting = asyncio.get_running_loop().create_future()
        request: JsonObject = {"cmd": command, "headers": {"req_id": ticket}}
        if body:
            request["body"] = body
        try:
            await self._socket.send(json.dumps(request))
            answer = await asyncio.wait_for(waiting, ANSWER_SECONDS)
        finally:
            self._answers.pop(ticket, None)
        if (code := answer.get("errcode")) in _TOO_FAST:
            raise Busy(60)
        if code == _NOT_SUBSCRIBED:  # the socket stays open, and is of no more use
            self._ready.clear()
            await self._socket.close()
            raise PulseError("WeCom dropped the bot's subscription.")
        if code:
            kind = Undeliverable if command == "aibot_send_msg" and code != _BUSY else PulseError
            raise kind(f"WeCom answered {code}: {answer.get('errmsg')}.")
