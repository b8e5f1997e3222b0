"""Discord: direct messages and button presses over the gateway, and the rest through its HTTP API."""

from __future__ import annotations

import asyncio
import json
import re
import sys
from contextlib import suppress
from typing import Any

from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed

from pulse_tui import __version__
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
from pulse_tui.channels.styled_text import ADDRESS, Span, Style, StyledText, with_marks
from pulse_tui.channels.transport import FILE_SECONDS, fetch_file, json_in, refusal, request
from pulse_tui.config import settings as config
from pulse_tui.core.errors import HandOver, PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.net.proxies import websocket_options

LARGEST_SENT = 10_000_000
_HEARTBEAT = 1
_IDENTIFY = 2
_RECONNECT = 7
_INVALID_SESSION = 9
_HEARTBEAT_ANSWER = 11
_FINAL_CLOSE_CODES = range(4010, 4015)
_DIRECT_MESSAGES = 1 << 12
_NO_PREVIEWS = 1 << 2
_VOICE_MESSAGE = 1 << 13
_TYPED_BY_A_PERSON = (0, 19)
"""A message and a reply. The other types tell of calls, pins and the like."""
_BUTTON_PRESS = 3
_UPDATE_LATER = 6
_PAGE = 100
_TYPING_SECONDS = 8
_MARKUP = re.compile(r"[\\*_~`|<>\[\]@]|(?<!\S)[#-]")


class Discord(ChatChannel):
    name = "discord"
    longest = 1700
    gap = 1.0
    largest_out = LARGEST_SENT

    def __init__(self, settings: config.Discord, host: Host) -> None:
        self._settings = settings
        self._host = host
        self._sequence: int | None = None
        self._is_answered = True

    def fits(self, text: StyledText) -> bool:
        """A message holds 2,000 characters."""
        return len(_markdown(text).encode("utf-16-le")) // 2 <= self.longest

    async def log_in(self) -> str:
        bot = await self._call("GET", "/users/@me")
        app = await self._call("GET", "/oauth2/applications/@me")
        invitation = f"https://discord.com/oauth2/authorize?client_id={app['id']}&scope=bot"
        self.first_step = f"Add the bot to a server of yours:\n{invitation}"
        return str(bot["username"])

    async def listen(self, receive: Receive) -> None:
        # A wrong token fails here. Discord forbids trying one on the gateway again and again.
        address = f"{(await self._call('GET', '/gateway/bot'))['url']}/?v=10&encoding=json"
        about = {"os": sys.platform, "browser": "pulse-tui", "device": "pulse-tui"}
        token = await self._host.token(self._settings.token)
        login = {"token": token, "intents": _DIRECT_MESSAGES, "properties": about}
        async with connect(address, **websocket_options(address)) as socket, asyncio.TaskGroup() as tasks:
            hello = json.loads(await socket.recv())
            self._sequence = None
            beating = tasks.create_task(self._keep_beating(socket, hello["d"]["heartbeat_interval"] / 1000))
            await socket.send(json.dumps({"op": _IDENTIFY, "d": login}))
            try:
                await self._read(socket, receive)
            except ConnectionClosed as closed:
                if closed.rcvd and closed.rcvd.code in _FINAL_CLOSE_CODES:
                    raise HandOver(f"Discord will not take this connection: {closed.rcvd}.") from None
                raise
            beating.cancel()

    async def _keep_beating(self, socket: ClientConnection, seconds: float) -> None:
        self._is_answered = True
        while True:
            await asyncio.sleep(seconds)
            if not self._is_answered:
                raise PulseError("Discord has stopped answering.")
            self._is_answered = False
            await socket.send(json.dumps({"op": _HEARTBEAT, "d": self._sequence}))

    async def _read(self, socket: ClientConnection, receive: Receive) -> None:
        """Until Discord asks for a new connection. What comes between two is fetched, so no session is resumed."""
        bot = ""
        while (frame := json.loads(await socket.recv()))["op"] != _RECONNECT:
            self._sequence = frame.get("s") or self._sequence
            if frame["op"] == _INVALID_SESSION:
                raise PulseError("Discord ended the session.")
            if frame["op"] == _HEARTBEAT:
                await socket.send(json.dumps({"op": _HEARTBEAT, "d": self._sequence}))
            elif frame["op"] == _HEARTBEAT_ANSWER:
                self._is_answered = True
            elif frame.get("t") == "READY":
                bot = frame["d"]["user"]["id"]
                await self._pass_on(bot, await self._missed(bot), receive)
            elif frame.get("t") == "MESSAGE_CREATE" and not frame["d"].get("guild_id"):
                await self._pass_on(bot, [frame["d"]], receive)
            elif frame.get("t") == "INTERACTION_CREATE":
                await self._pressed(frame["d"], receive)

    async def _missed(self, bot: str) -> list[JsonObject]:
        """Oldest first. An id grows with time, in every chat alike."""
        if not (place := await self._host.place(bot)):
            return []
        missed: list[JsonObject] = []
        for account in await self._host.paired_accounts():
            with suppress(Undeliverable):  # a closed account must not keep the others out
                path = f"/channels/{await self._chat_with(account)}/messages"
                after = int(place)
                while page := await self._call("GET", path, params={"after": after, "limit": _PAGE}):
                    missed += page
                    after = max(int(message["id"]) for message in page)
        return sorted(missed, key=lambda message: int(message["id"]))

    async def _pass_on(self, bot: str, messages: list[JsonObject], receive: Receive) -> None:
        for message in messages:
            if not message["author"].get("bot") and message["type"] in _TYPED_BY_A_PERSON:
                await receive(_update(message))
        if messages:
            await self._host.keep_place(bot, messages[-1]["id"])

    async def _pressed(self, press: JsonObject, receive: Receive) -> None:
        if press["type"] == _BUTTON_PRESS and "user" in press:  # on a server, it has a `member`
            await receive(Update(press["id"], press["user"]["id"], press["data"]["custom_id"]))
            with suppress(PulseError):  # it only stops the button's spinner
                await self._call(
                    "POST", f"/interactions/{press['id']}/{press['token']}/callback", json={"type": _UPDATE_LATER}
                )

    async def send(self, account: str, message: Outgoing) -> str:
        body = _content(message) | {"nonce": message.key, "enforce_nonce": True}
        sent = await self._call("POST", f"/channels/{await self._chat_with(account)}/messages", json=body)
        return str(sent["id"])

    async def edit(self, account: str, sent_as: str, message: Outgoing) -> None:
        path = f"/channels/{await self._chat_with(account)}/messages/{sent_as}"
        await self._call("PATCH", path, json=_content(message))

    async def send_file(self, account: str, file: File, key: str) -> None:
        body = {"attachments": [{"id": 0, "filename": file.name}], "nonce": key, "enforce_nonce": True}
        await self._call(
            "POST",
            f"/channels/{await self._chat_with(account)}/messages",
            data={"payload_json": json.dumps(body)},
            files={"files[0]": (file.name, file.data, file.media_type)},
            timeout=FILE_SECONDS,
        )

    async def download(self, upload: Upload) -> File:
        fetched = await fetch_file(self._host.http, "Discord", upload.source["url"], self.largest_in)
        return File(upload.name, fetched.content)

    async def show_typing(self, update: Update) -> None:
        while True:
            await self._call("POST", f"/channels/{await self._chat_with(update.account)}/typing")
            await asyncio.sleep(_TYPING_SECONDS)

    async def _chat_with(self, account: str) -> str:
        chats = self._host.direct_chats
        if account not in chats:
            chats[account] = (await self._call("POST", "/users/@me/channels", json={"recipient_id": account}))["id"]
        return chats[account]

    async def _call(self, method: str, path: str, **options: Any) -> Any:
        token = await self._host.token(self._settings.token)
        headers = {"authorization": f"Bot {token}", "user-agent": f"DiscordBot (pulse-tui, {__version__})"}
        address = self._settings.base_url + path
        response = await request(self._host.http, "Discord", method, address, headers=headers, **options)
        if response.status_code == 401:
            self._host.forget_token()
            raise PulseError("Discord does not know the token.", "Check channels.discord.token.")
        answer = json_in(response, "Discord") if response.content else {}
        if response.is_success:
            return answer
        if response.status_code == 429:
            raise Busy(float(answer.get("retry_after", 5)))
        raise refusal("Discord", f"{response.status_code}: {answer.get('message')}", is_final=response.is_client_error)


def _update(message: JsonObject) -> Update:
    account = message["author"]["id"]
    snapshots = message.get("message_snapshots")
    shown = snapshots[0]["message"] if snapshots else message
    is_voice_note = bool(shown.get("flags", 0) & _VOICE_MESSAGE)
    uploads = [
        Upload(file["filename"], {"url": file["url"]}, file["size"], is_voice_note)
        for file in shown.get("attachments", ())
    ]
    quotation = None
    if (earlier := message.get("referenced_message")) and earlier["content"]:
        quotation = Quotation(earlier["content"], is_own=earlier["author"]["id"] == account)
    return Update(message["id"], account, shown["content"], bool(snapshots), quotation, tuple(uploads))


def _content(message: Outgoing) -> JsonObject:
    """It pings nobody, and has Discord fetch no address."""
    buttons = [{"type": 2, "style": 2, "label": each.label, "custom_id": each.command} for each in message.buttons]
    return {
        "content": _markdown(message.text),
        "components": [{"type": 1, "components": buttons}] if buttons else [],
        "allowed_mentions": {"parse": []},
        "flags": _NO_PREVIEWS,
    }


def _markdown(text: StyledText) -> str:
    """Discord has no plain text, so whatever could be markup is escaped."""
    return "".join(map(_span, text.spans))


def _span(span: Span) -> str:
    if Style.EXACT in span.style:
        return re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", span.text)
    if Style.BLOCK in span.style:
        return "```\n" + re.sub("`(?=`)", "`\u200b", span.text) + "\n```"  # nothing can be escaped in there
    if Style.CODE in span.style and "`" not in span.text:
        return f"`{span.text}`"
    # In angle brackets an address is taken as it stands, where a backslash would become a part of it.
    parts = ADDRESS.split(span.text)
    escaped = [f"<{part}>" if number % 2 else _MARKUP.sub(r"\\\g<0>", part) for number, part in enumerate(parts)]
    return with_marks("".join(escaped), span.style)
