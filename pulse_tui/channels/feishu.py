"""Feishu and Lark: events over the long connection, messages through the open API."""

from __future__ import annotations

import asyncio
import json
import time
from typing import Any
from urllib.parse import parse_qs, urlsplit

import httpx2
from websockets.asyncio.client import ClientConnection, connect

from pulse_tui.channels.channel import Busy, Receive, Secrets, Undeliverable, Update
from pulse_tui.channels.feishu_frames import CONTROL, DATA, Frame, frame
from pulse_tui.config import settings as config
from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.net.http import Http
from pulse_tui.net.proxies import websocket_options

_TOO_FAST = (99991400, 230020, 11232)
_STALE_TOKEN = (99991661, 99991663)
_MESSAGE_ERRORS = range(230000, 231000)


class Feishu:
    # A request holds 30 KB, and a card is JSON inside JSON, where a quotation mark takes four bytes.
    name = "feishu"
    longest = 7000
    gap = 0.2

    def __init__(self, settings: config.Feishu, http: Http, secrets: Secrets) -> None:
        self._http = http
        self._url = settings.base_url
        self._app = settings.app_id
        self._secret = secrets(settings.app_secret)
        self._token = ""
        self._token_until = 0.0

    async def listen(self, receive: Receive) -> None:
        login = {"AppID": self._app, "AppSecret": await self._secret()}
        opening = (await self._call("POST", "/callback/ws/endpoint", login))["data"]
        service = int(parse_qs(urlsplit(opening["URL"]).query)["service_id"][0])
        async with connect(opening["URL"], **websocket_options(opening["URL"])) as socket, asyncio.TaskGroup() as tasks:
            tasks.create_task(_ping(socket, service, (opening.get("ClientConfig") or {}).get("PingInterval", 120)))
            parts: dict[str, dict[int, bytes]] = {}
            while True:
                received = Frame.FromString(await socket.recv())
                headers = {each.key: each.value for each in received.headers}
                if received.method != DATA or headers.get("type") != "event":
                    continue
                got = parts.setdefault(headers["message_id"], {})  # a large event comes in several frames
                got[int(headers.get("seq", 0))] = received.payload
                if len(got) == int(headers.get("sum", 1)):
                    del parts[headers["message_id"]]
                    event = json.loads(b"".join(got[number] for number in sorted(got)))
                    if update := _update(event):
                        await receive(update)
                    received.payload = b'{"code": 200}'
                    await socket.send(received.SerializeToString())

    async def send(self, account: str, text: str, action: int | None) -> str:
        message = {"receive_id": account, "msg_type": "interactive", "content": _card(text, action)}
        sent = await self._call(
            "POST", "/open-apis/im/v1/messages?receive_id_type=open_id", message, await self._bearer()
        )
        return str(sent["data"]["message_id"])

    async def settle(self, account: str, sent_as: str, text: str, outcome: str) -> None:
        content = {"content": _card(f"{text}\n\n{outcome}", None)}
        await self._call("PATCH", f"/open-apis/im/v1/messages/{sent_as}", content, await self._bearer())

    async def _bearer(self) -> dict[str, str]:
        if time.monotonic() > self._token_until:
            login = {"app_id": self._app, "app_secret": await self._secret()}
            granted = await self._call("POST", "/open-apis/auth/v3/tenant_access_token/internal", login)
            self._token = granted["tenant_access_token"]
            self._token_until = time.monotonic() + granted["expire"] - 300
        return {"authorization": f"Bearer {self._token}"}

    async def _call(self, method: str, path: str, body: JsonObject, headers: dict[str, str] | None = None) -> Any:
        try:
            response = await self._http.client.request(method, self._url + path, json=body, headers=headers)
            answer = response.json()
        except (httpx2.HTTPError, ValueError) as error:
            raise PulseError(f"Could not reach Feishu ({type(error).__name__}).") from error
        if (code := answer.get("code")) == 0:
            return answer
        if code in _STALE_TOKEN:
            self._token_until = 0
        if code in (*_TOO_FAST, *_STALE_TOKEN):
            raise Busy(float(response.headers.get("x-ogw-ratelimit-reset", 1)))
        kind = Undeliverable if code in _MESSAGE_ERRORS else PulseError
        raise kind(f"Feishu answered {code}: {answer.get('msg')}.")


async def _ping(socket: ClientConnection, service: int, seconds: float) -> None:
    while True:
        await socket.send(frame(CONTROL, service, type="ping"))
        await asyncio.sleep(seconds)


def _update(envelope: JsonObject) -> Update | None:
    header = envelope.get("header", {})
    event = envelope.get("event", {})
    if header.get("event_type") == "card.action.trigger":
        command = (event["action"].get("value") or {}).get("command", "")
        return Update(header["event_id"], event["operator"]["open_id"], str(command))
    if header.get("event_type") != "im.message.receive_v1" or event["message"]["chat_type"] != "p2p":
        return None
    # A redelivered message can have a new event id, and keeps its own.
    return Update(event["message"]["message_id"], event["sender"]["sender_id"]["open_id"], _text(event["message"]))


def _text(message: JsonObject) -> str:
    """Text with a list or any formatting arrives as a 'post': lines, each made of spans."""
    if message["message_type"] not in ("text", "post"):
        return ""
    content = json.loads(message["content"])
    if message["message_type"] == "text":
        return str(content["text"])
    lines = ["".join(map(_span, line)) for line in content.get("content", ())]
    return "\n".join([content.get("title") or "", *lines]).strip()


def _span(span: JsonObject) -> str:
    text = span.get("text", "")
    link = span.get("href")
    return f"{text} ({link})" if link and link != text else str(text)


def _card(text: str, action: int | None) -> str:
    """A card's plain text is literal, where a text message would act on <at> tags and links."""
    buttons = [
        {
            "tag": "button",
            "text": {"tag": "plain_text", "content": verb.capitalize()},
            "value": {"command": f"/{verb} {action}"},
        }
        for verb in ("approve", "deny")
    ]
    elements: list[JsonObject] = [{"tag": "div", "text": {"tag": "plain_text", "content": text}}]
    elements += [{"tag": "action", "actions": buttons}] if action else []
    return json.dumps({"config": {"update_multi": True}, "elements": elements}, ensure_ascii=False)
