"""Telegram's Bot API, by long polling."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import Any

from pulse_tui.channels.channel import (
    Busy,
    ChatChannel,
    File,
    Host,
    Outgoing,
    Quotation,
    Receive,
    Update,
    Upload,
)
from pulse_tui.channels.styled_text import Style, StyledText
from pulse_tui.channels.transport import FILE_SECONDS, fetch_file, json_in, refusal, request
from pulse_tui.config import settings as config
from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import JsonObject

LARGEST_RECEIVED = 20_000_000
POLL_SECONDS = 25
_TYPING_SECONDS = 4
_ENTITIES_HEEDED = 100
"""Telegram ignores any more."""
_ENTITIES = {
    Style.BOLD: "bold",
    Style.ITALIC: "italic",
    Style.STRUCK: "strikethrough",
    Style.CODE: "code",
    Style.BLOCK: "pre",
}
_NAMES = {"document": "file", "audio": "audio.mp3", "voice": "voice.ogg", "video_note": "video.mp4", "video": "video"}
_MENU = {
    "today": "Show your day",
    "new": "Start a new conversation",
    "approvals": "Show what is waiting for you",
    "stop": "Interrupt the reply",
    "help": "List the commands",
}


class Telegram(ChatChannel):
    name = "telegram"
    longest = 3700
    gap = 1.0
    largest_in = LARGEST_RECEIVED

    def __init__(self, settings: config.Telegram, host: Host) -> None:
        self._settings = settings
        self._host = host

    def fits(self, text: StyledText) -> bool:
        return len(_entities(text)) <= _ENTITIES_HEEDED

    async def log_in(self) -> str:
        bot = await self._call("getMe")
        menu = [{"command": name, "description": about} for name, about in _MENU.items()]
        with suppress(PulseError):  # the commands work without their menu
            await self._call("setMyCommands", commands=menu)
        return f"@{bot['username']}"

    async def listen(self, receive: Receive) -> None:
        offset = 0
        kinds = ["message", "callback_query"]
        while True:
            updates = await self._call("getUpdates", offset=offset, timeout=POLL_SECONDS, allowed_updates=kinds)
            for update in updates:
                await self._pass_on(update, receive)
            # After a quiet week the next id is random, and an offset above it would discard the message.
            offset = updates[-1]["update_id"] + 1 if updates else 0

    async def _pass_on(self, update: JsonObject, receive: Receive) -> None:
        number = str(update["update_id"])
        message = update.get("message") or {}
        if pressed := update.get("callback_query"):
            await receive(Update(number, str(pressed["from"]["id"]), pressed.get("data", "")))
            with suppress(PulseError):  # it only stops the button's spinner
                await self._call("answerCallbackQuery", callback_query_id=pressed["id"])
        elif message.get("chat", {}).get("type") == "private":
            await receive(_update(number, message))

    async def send(self, account: str, message: Outgoing) -> str:
        fields = _content(message.text)
        if message.buttons:
            row = [{"text": button.label, "callback_data": button.command} for button in message.buttons]
            fields["reply_markup"] = {"inline_keyboard": [row]}
        return str((await self._call("sendMessage", chat_id=account, **fields))["message_id"])

    async def edit(self, account: str, sent_as: str, message: Outgoing) -> None:
        await self._call("editMessageText", chat_id=account, message_id=int(sent_as), **_content(message.text))

    async def send_file(self, account: str, file: File, key: str) -> None:
        """A picture too goes as a document, since Telegram would compress a photo."""
        document = {"document": (file.name, file.data, file.media_type)}
        await self._post("sendDocument", data={"chat_id": account}, files=document, timeout=FILE_SECONDS)

    async def download(self, upload: Upload) -> File:
        found = await self._call("getFile", file_id=upload.source["id"])
        token = await self._host.token(self._settings.token)
        address = f"{self._settings.base_url}/file/bot{token}/{found['file_path']}"
        return File(upload.name, (await fetch_file(self._host.http, "Telegram", address, self.largest_in)).content)

    async def show_typing(self, update: Update) -> None:
        while True:
            await self._call("sendChatAction", chat_id=update.account, action="typing")
            await asyncio.sleep(_TYPING_SECONDS)

    async def _call(self, method: str, **fields: object) -> Any:
        return await self._post(method, json=fields, timeout=POLL_SECONDS + 15)

    async def _post(self, method: str, **options: Any) -> Any:
        token = await self._host.token(self._settings.token)
        address = f"{self._settings.base_url}/bot{token}/{method}"
        try:
            answer = json_in(await request(self._host.http, "Telegram", "POST", address, **options), "Telegram")
        except PulseError:
            self._host.forget_token()  # it may be what spoilt the address
            raise
        if answer.get("ok"):
            return answer["result"]
        if wait := answer.get("parameters", {}).get("retry_after"):
            raise Busy(wait)
        if answer.get("error_code") in (401, 404):
            self._host.forget_token()
            raise PulseError("Telegram does not know the token.", "Check channels.telegram.token.")
        is_final = answer.get("error_code") in (400, 403, 413)
        raise refusal("Telegram", f"{answer.get('error_code')}: {answer.get('description')}", is_final=is_final)


def _content(text: StyledText) -> JsonObject:
    """With no parse_mode nothing is markup, and with no preview Telegram fetches no address that a model composed."""
    return {"text": text.plain, "entities": _entities(text), "link_preview_options": {"is_disabled": True}}


def _entities(text: StyledText) -> list[JsonObject]:
    entities: list[JsonObject] = []
    offset = 0
    for span in text.spans:
        length = len(span.text.encode("utf-16-le")) // 2
        kinds = [kind for style, kind in _ENTITIES.items() if style in span.style]
        entities += [{"type": kind, "offset": offset, "length": length} for kind in kinds]
        offset += length
    return entities


def _update(number: str, message: JsonObject) -> Update:
    quoted_files = [Upload(each.name, each.source, each.size) for each in _uploads(message.get("reply_to_message", {}))]
    return Update(
        number,
        str(message["chat"]["id"]),
        _text_of(message),
        forwarded=_is_relayed(message),
        quotation=_quotation_in(message),
        uploads=(*_uploads(message), *quoted_files),
        album=str(message.get("media_group_id", "")),
    )


def _uploads(message: JsonObject) -> list[Upload]:
    files = [(name, message[kind]) for kind, name in _NAMES.items() if kind in message]
    if sizes := message.get("photo"):
        files.append(("photo.jpg", sizes[-1]))
    return [
        Upload(file.get("file_name") or name, {"id": file["file_id"]}, file.get("file_size", 0), "voice" in message)
        for name, file in files
    ]


def _text_of(message: JsonObject) -> str:
    return str(message.get("text") or message.get("caption") or "")


def _is_relayed(message: JsonObject) -> bool:
    """Sent from the person's account, but written by somebody else or by an inline bot."""
    return "forward_origin" in message or "via_bot" in message


def _quotation_in(message: JsonObject) -> Quotation | None:
    """`quote` is the part that the person selected. Of a message in another chat, it is all that Telegram gives."""
    earlier = message.get("reply_to_message") or {}
    text = _text_of(message.get("quote") or earlier)
    is_own = earlier.get("from", {}).get("id") == message["chat"]["id"] and not _is_relayed(earlier)
    return Quotation(text, is_own) if text else None
