"""Feishu and Lark: events over the long connection, messages through the open API."""

from __future__ import annotations

import asyncio
import json
import time
from typing import Any
from urllib.parse import parse_qs, urlsplit

from websockets.asyncio.client import ClientConnection, connect

from pulse_tui.channels.channel import Busy, ChatChannel, File, Host, Outgoing, Receive, Update, Upload
from pulse_tui.channels.feishu_frames import CONTROL, DATA, Frame, frame
from pulse_tui.channels.styled_text import ADDRESS, Span, Style, StyledText
from pulse_tui.channels.transport import FILE_SECONDS, afterwards, fetch_file, json_in, refusal, request
from pulse_tui.config import settings as config
from pulse_tui.core.messages import JsonObject
from pulse_tui.net.proxies import websocket_options

LARGEST_SENT = 30_000_000
_TOO_FAST = (99991400, 230020, 11232)
_STALE_TOKEN = (99991661, 99991663)
_MESSAGE_ERRORS = range(230000, 235000)
_NO_PERMISSION = 99991672
_CONTENT_BYTES = 28_000
_MESSAGES = "/open-apis/im/v1/messages"
_STYLES = {Style.BOLD: "bold", Style.ITALIC: "italic", Style.STRUCK: "lineThrough"}


class Feishu(ChatChannel):
    name = "feishu"
    longest = 7000
    gap = 0.2
    largest_out = LARGEST_SENT
    first_step = "While Pulse runs, choose the long connection for the app's events and callbacks, and publish it."

    def __init__(self, settings: config.Feishu, host: Host) -> None:
        self._settings = settings
        self._host = host
        self._token = ""
        self._token_until = 0.0

    def fits(self, text: StyledText) -> bool:
        """A request holds 30 KB, and its content is JSON inside JSON, where a quotation mark takes four bytes."""
        content = _post(text) if text.is_formatted else _card(Outgoing(text, ""))
        return len(json.dumps(content, ensure_ascii=False).encode()) <= _CONTENT_BYTES

    async def log_in(self) -> str:
        await self._bearer()
        return "your app's bot"

    async def listen(self, receive: Receive) -> None:
        login = {"AppID": self._settings.app_id, "AppSecret": await self._host.secret(self._settings.app_secret)}
        opening = (await self._request("POST", "/callback/ws/endpoint", json=login))["data"]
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

    async def send(self, account: str, message: Outgoing) -> str:
        if message.text.is_formatted and not message.buttons:
            return await self._send(account, "post", _post(message.text), message.key)
        return await self._send(account, "interactive", _card(message), message.key)

    async def edit(self, account: str, sent_as: str, message: Outgoing) -> None:
        await self._call("PATCH", f"{_MESSAGES}/{sent_as}", json={"content": _card(message)})

    async def send_file(self, account: str, file: File, key: str) -> None:
        stored = await self._call(
            "POST",
            "/open-apis/im/v1/files",
            data={"file_type": "stream", "file_name": file.name},
            files={"file": (file.name, file.data, file.media_type)},
            timeout=FILE_SECONDS,
        )
        await self._send(account, "file", json.dumps({"file_key": stored["file_key"]}), key)

    async def download(self, upload: Upload) -> File:
        source = upload.source
        path = f"{_MESSAGES}/{source['message']}/resources/{source['key']}?type={source['type']}"
        address = self._settings.base_url + path
        fetched = await fetch_file(self._host.http, "Feishu", address, self.largest_in, **await self._bearer())
        return File(upload.name, fetched.content)

    async def show_typing(self, update: Update) -> None:
        """A bot cannot be shown as typing, so it puts the emoji of that name on the message."""
        if not update.id.startswith("om"):  # a pressed button
            return
        reactions = f"{_MESSAGES}/{update.id}/reactions"
        adding = asyncio.create_task(self._call("POST", reactions, json={"reaction_type": {"emoji_type": "Typing"}}))

        async def take_away() -> None:
            await self._call("DELETE", f"{reactions}/{(await adding)['reaction_id']}")

        async with afterwards(take_away):
            await asyncio.Future()

    async def _send(self, account: str, kind: str, content: str, key: str) -> str:
        message = {"receive_id": account, "msg_type": kind, "content": content, "uuid": key}
        return str((await self._call("POST", f"{_MESSAGES}?receive_id_type=open_id", json=message))["message_id"])

    async def _bearer(self) -> dict[str, str]:
        if time.monotonic() > self._token_until:
            login = {"app_id": self._settings.app_id, "app_secret": await self._host.secret(self._settings.app_secret)}
            granted = await self._request("POST", "/open-apis/auth/v3/tenant_access_token/internal", json=login)
            self._token = granted["tenant_access_token"]
            self._token_until = time.monotonic() + granted["expire"] - 300
        return {"authorization": f"Bearer {self._token}"}

    async def _call(self, method: str, path: str, **options: Any) -> Any:
        return (await self._request(method, path, headers=await self._bearer(), **options)).get("data")

    async def _request(self, method: str, path: str, **options: Any) -> Any:
        response = await request(self._host.http, "Feishu", method, self._settings.base_url + path, **options)
        answer = json_in(response, "Feishu")
        if (code := answer.get("code")) == 0:
            return answer
        if code in _STALE_TOKEN:
            self._token_until = 0
        if code in (*_TOO_FAST, *_STALE_TOKEN):
            raise Busy(float(response.headers.get("x-ogw-ratelimit-reset", 1)))
        is_final = code in _MESSAGE_ERRORS or code == _NO_PERMISSION
        raise refusal("Feishu", f"{code}: {answer.get('msg')}", is_final=is_final)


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
    message = event["message"]
    content = _content_of(message)
    # A redelivered message can have a new event id, and keeps its own.
    return Update(
        message["message_id"],
        event["sender"]["sender_id"]["open_id"],
        _text(message["message_type"], content),
        uploads=tuple(_uploads(message, content)),
    )


def _content_of(message: JsonObject) -> JsonObject:
    """That of other kinds, such as forwarded history, is not always JSON."""
    is_known = message["message_type"] in ("text", "post", "image", "file", "audio")
    return dict(json.loads(message["content"])) if is_known else {}


def _text(kind: str, content: JsonObject) -> str:
    """Text with a list, a picture or any formatting arrives as a 'post': lines, each made of spans."""
    if kind != "post":
        return str(content.get("text", ""))
    lines = ["".join(map(_words_of, line)) for line in content.get("content", ())]
    return "\n".join([content.get("title") or "", *lines]).strip()


def _words_of(span: JsonObject) -> str:
    text = span.get("text", "")
    link = span.get("href")
    return f"{text} ({link})" if link and link != text else str(text)


def _uploads(message: JsonObject, content: JsonObject) -> list[Upload]:
    def upload(name: str, kind: str, key: str) -> Upload:
        source = {"message": message["message_id"], "type": kind, "key": key}
        return Upload(name, source, is_voice_note=message["message_type"] == "audio")

    if "file_key" in content:
        return [upload(content.get("file_name", "voice.opus"), "file", content["file_key"])]
    spans = [content, *(span for line in content.get("content", ()) for span in line)]
    return [upload("picture", "image", span["image_key"]) for span in spans if "image_key" in span]


def _card(message: Outgoing) -> str:
    """A card's plain text is literal, where a text message would act on <at> tags and links."""
    buttons = [
        {"tag": "button", "text": {"tag": "plain_text", "content": each.label}, "value": {"command": each.command}}
        for each in message.buttons
    ]
    elements: list[JsonObject] = [{"tag": "div", "text": {"tag": "plain_text", "content": message.text.plain}}]
    if buttons:
        elements.append({"tag": "action", "actions": buttons})
    return json.dumps({"config": {"update_multi": True}, "elements": elements}, ensure_ascii=False)


def _post(text: StyledText) -> str:
    """Lines of spans, whose text is literal too. A block of code is a line by itself."""
    lines: list[list[JsonObject]] = [[]]
    for span in text.spans:
        if Style.BLOCK in span.style:
            if lines[-1]:
                lines.append([])
            lines[-1].append({"tag": "code_block", "text": span.text})
            continue
        first, *others = span.text.split("\n")
        lines[-1] += _elements(Span(first, span.style))
        lines += [_elements(Span(line, span.style)) for line in others]
    filled = [line or [{"tag": "text", "text": ""}] for line in lines]
    return json.dumps({"zh_cn": {"content": filled}}, ensure_ascii=False)


def _elements(span: Span) -> list[JsonObject]:
    styles = [name for style, name in _STYLES.items() if style in span.style]
    return [
        ({"tag": "a", "href": part} if number % 2 else {"tag": "text"}) | {"text": part, "style": styles}
        for number, part in enumerate(ADDRESS.split(span.text))
        if part
    ]
