"""WeCom's AI bot, over its long connection."""

from __future__ import annotations

import asyncio
import hashlib
import json
import os
import re
from base64 import b64decode, b64encode
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from email.message import EmailMessage
from typing import Any
from urllib.parse import unquote

from cryptography.hazmat.primitives import ciphers, padding
from websockets.asyncio.client import ClientConnection, connect

from pulse_tui.channels.channel import (
    Busy,
    ChatChannel,
    File,
    Host,
    Outgoing,
    Quotation,
    Receive,
    Undeliverable,
    Update,
    Upload,
)
from pulse_tui.channels.styled_text import Span, Style, StyledText, with_marks
from pulse_tui.channels.transport import fetch_file, refusal
from pulse_tui.config import settings as config
from pulse_tui.core.errors import HandOver, PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line
from pulse_tui.net.proxies import websocket_options

LARGEST_SENT = 20_000_000
PING_SECONDS = 30
ANSWER_SECONDS = 15
_TOO_FAST = (45009, 45033, 846607)
_BUSY = -1
_NOT_SUBSCRIBED = 846609
_CHUNK = 512 * 1024
_MARKUP = re.compile(r"[*`<\\~|]|\][(:]|\b_|_\b|&#?\w+;|^\s*[#>=-]", re.MULTILINE)


class WeCom(ChatChannel):
    name = "wecom"
    longest = 4000
    gap = 2.0
    largest_out = LARGEST_SENT
    can_edit = False

    def __init__(self, settings: config.WeCom, host: Host) -> None:
        self._settings = settings
        self._host = host
        self._socket: ClientConnection | None = None
        self._ready = asyncio.Event()
        self._answers: dict[str, asyncio.Future[JsonObject]] = {}

    def fits(self, text: StyledText) -> bool:
        return len(_markdown(text).encode()) <= 20_000

    async def log_in(self) -> str:
        async def ignore(update: Update) -> None:
            return

        async with self._subscribed(ignore):
            return "your bot"

    async def listen(self, receive: Receive) -> None:
        async with self._subscribed(receive):
            while True:
                await asyncio.sleep(PING_SECONDS)
                await self._request("ping", {})

    @asynccontextmanager
    async def _subscribed(self, receive: Receive) -> AsyncIterator[None]:
        login = {"bot_id": self._settings.bot_id, "secret": await self._host.secret(self._settings.secret)}
        address = self._settings.url
        try:
            async with (
                connect(address, ping_interval=None, **websocket_options(address)) as self._socket,
                asyncio.TaskGroup() as tasks,
            ):
                reading = tasks.create_task(self._read(self._socket, receive))
                await self._request("aibot_subscribe", login)
                self._ready.set()
                yield
                reading.cancel()
        finally:
            self._ready.clear()

    async def _read(self, socket: ClientConnection, receive: Receive) -> None:
        while True:
            received = json.loads(await socket.recv())
            body = received.get("body") or {}
            event = body.get("event", {})
            waiting = self._answers.get(received.get("headers", {}).get("req_id"))
            if event.get("eventtype") == "disconnected_event":  # connecting again would throw the other one out
                raise HandOver("Another program has connected as this WeCom bot, and a bot takes only one.")
            if event.get("eventtype") == "template_card_event" and body.get("chattype") != "group":
                command = event.get("template_card_event", event).get("event_key", "")
                await receive(Update(body["msgid"], body["from"]["userid"], command))
            elif received.get("cmd") == "aibot_msg_callback" and body.get("chattype") == "single":
                await receive(_update(body))
            elif waiting and not waiting.done():
                waiting.set_result(received)

    async def send(self, account: str, message: Outgoing) -> str:
        await self._send(account, "markdown", {"content": _markdown(message.text)})
        if message.buttons:
            with suppress(PulseError):  # the text has gone, and it names the commands
                await self._send(account, "template_card", _card(message))
        return "sent"

    async def send_file(self, account: str, file: File, key: str) -> None:
        await self._ready.wait()
        starts = range(0, len(file.data), _CHUNK)
        about = {"type": "file", "filename": file.name, "total_size": len(file.data), "total_chunks": len(starts)}
        digest = hashlib.md5(file.data, usedforsecurity=False).hexdigest()
        upload = {"upload_id": (await self._request("aibot_upload_media_init", about | {"md5": digest}))["upload_id"]}
        for number, start in enumerate(starts):
            chunk = {"chunk_index": number, "base64_data": b64encode(file.data[start : start + _CHUNK]).decode()}
            await self._request("aibot_upload_media_chunk", upload | chunk)
        stored = await self._request("aibot_upload_media_finish", upload)
        await self._send(account, "file", {"media_id": stored["media_id"]})

    async def download(self, upload: Upload) -> File:
        """Only the answer tells a file's name."""
        fetched = await fetch_file(self._host.http, "WeCom", upload.source["url"], self.largest_in)
        headers = EmailMessage()
        headers["content-disposition"] = fetched.headers.get("content-disposition", "attachment")
        name = unquote(headers.get_filename(upload.name))
        return File(name, _decrypted(fetched.content, upload.source["key"]))

    async def _send(self, account: str, kind: str, content: JsonObject) -> None:
        await self._ready.wait()
        await self._request("aibot_send_msg", {"chatid": account, "msgtype": kind, kind: content})

    async def _request(self, command: str, body: JsonObject) -> Any:
        assert self._socket
        ticket = f"{command}_{os.urandom(8).hex()}"
        self._answers[ticket] = waiting = asyncio.get_running_loop().create_future()
        request: JsonObject = {"cmd": command, "headers": {"req_id": ticket}}
        if body:
            request["body"] = body
        try:
            await self._socket.send(json.dumps(request))
            async with asyncio.timeout(ANSWER_SECONDS):
                answer = await waiting
        finally:
            self._answers.pop(ticket, None)
        if (code := answer.get("errcode")) in _TOO_FAST:
            raise Busy(60)
        if code == _NOT_SUBSCRIBED:  # the socket stays open, and is of no more use
            self._ready.clear()
            await self._socket.close()
            raise PulseError("WeCom dropped the bot's subscription.")
        if code:
            may_pass = command in ("aibot_subscribe", "ping") or code == _BUSY
            raise refusal("WeCom", f"{code}: {answer.get('errmsg')}", is_final=not may_pass)
        return answer.get("body")


def _update(body: JsonObject) -> Update:
    """WeCom does not say who wrote a quotation."""
    quoted = body.get("quote") or {}
    return Update(
        body["msgid"],
        body["from"]["userid"],
        _text_of(body),
        quotation=Quotation(_text_of(quoted), is_own=False) if _text_of(quoted) else None,
        uploads=(*_uploads(body), *_uploads(quoted)),
        heard_by="WeCom" if "voice" in body else "",
    )


def _items(message: JsonObject) -> list[JsonObject]:
    """Text that is sent with pictures is 'mixed'."""
    return list(message["mixed"]["msg_item"]) if "mixed" in message else [message]


def _text_of(message: JsonObject) -> str:
    return "\n".join(item[kind]["content"] for item in _items(message) for kind in ("text", "voice") if kind in item)


def _uploads(message: JsonObject) -> list[Upload]:
    files = [(kind, item[kind]) for item in _items(message) for kind in ("image", "file") if kind in item]
    return [Upload(kind, {"url": file["url"], "key": file.get("aeskey", "")}) for kind, file in files]


def _decrypted(data: bytes, written_key: str) -> bytes:
    """AES-256-CBC, started from the key's first half and padded to 32 bytes."""
    if not written_key:
        return data
    try:
        key = b64decode(written_key + "==")
        cipher = ciphers.Cipher(ciphers.algorithms.AES(key), ciphers.modes.CBC(key[:16])).decryptor()
        padded = cipher.update(data) + cipher.finalize()
        unpadding = padding.PKCS7(256).unpadder()
        return unpadding.update(padded) + unpadding.finalize()
    except ValueError:
        raise Undeliverable("WeCom's key does not open it.", "Send it again.") from None


def _card(message: Outgoing) -> JsonObject:
    return {
        "card_type": "button_interaction",
        "main_title": {"title": one_line(message.text.plain.partition("\n")[0], 26)},
        "button_list": [{"text": button.label, "key": button.command} for button in message.buttons],
        "task_id": os.urandom(12).hex(),
    }


def _markdown(text: StyledText) -> str:
    """WeCom takes only Markdown, and names no way to escape it. Text that could be taken for markup is fenced whole."""
    if any(map(_is_risky, text.spans)):
        return _fenced(text.plain)
    return "".join(map(_span, text.spans))


def _is_risky(span: Span) -> bool:
    if Style.CODE in span.style:
        return "`" in span.text
    return Style.EXACT in span.style or (Style.BLOCK not in span.style and bool(_MARKUP.search(span.text)))


def _span(span: Span) -> str:
    if Style.BLOCK in span.style:
        return f"\n{_fenced(span.text)}\n"
    return f"`{span.text}`" if Style.CODE in span.style else with_marks(span.text, span.style)


def _fenced(text: str) -> str:
    """In a fence that nothing in it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}\n{text}\n{fence}"
