"""Slack: events over Socket Mode, and the rest through its Web API."""

from __future__ import annotations

import asyncio
import html
import json
import re
from contextlib import suppress
from decimal import Decimal
from itertools import groupby
from typing import Any
from urllib.parse import urlsplit

from websockets.asyncio.client import connect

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
from pulse_tui.channels.styled_text import ADDRESS, Span, Style, StyledText
from pulse_tui.channels.transport import FILE_SECONDS, afterwards, fetch_file, json_in, refusal, request
from pulse_tui.config import settings as config
from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line
from pulse_tui.net.proxies import websocket_options

_BAD_TOKEN = (
    "invalid_auth",
    "not_authed",
    "token_revoked",
    "token_expired",
    "account_inactive",
    "not_allowed_token_type",
)
_PASSING = ("internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org")
_TYPED_BY_A_PERSON = (None, "file_share", "thread_broadcast")
_STYLES = {Style.BOLD: "bold", Style.ITALIC: "italic", Style.STRUCK: "strike", Style.CODE: "code"}
_WORKING = "hourglass_flowing_sand"
_LINK = re.compile(r"<([^<>|]+)(?:\|([^<>]*))?>")


class Slack(ChatChannel):
    name = "slack"
    longest = 2800
    gap = 1.0
    keeps_slash = True

    def __init__(self, settings: config.Slack, host: Host) -> None:
        self._settings = settings
        self._host = host

    async def log_in(self) -> str:
        bot = await self._call("auth.test")
        await self._socket_address()
        return f"{bot['user']}, under Apps in {bot['team']},"

    async def listen(self, receive: Receive) -> None:
        bot = (await self._call("auth.test"))["user_id"]
        address = await self._socket_address()
        async with connect(address, **websocket_options(address)) as socket:
            await self._pass_on(bot, await self._missed(bot), receive)
            while (envelope := json.loads(await socket.recv()))["type"] != "disconnect":
                payload = envelope.get("payload", {})
                if payload.get("event", {}).get("channel_type") == "im":
                    await self._pass_on(bot, [payload["event"]], receive)
                elif update := _command_in(envelope["type"], payload):
                    await receive(update)
                if "envelope_id" in envelope:
                    await socket.send(json.dumps({"envelope_id": envelope["envelope_id"]}))

    async def _socket_address(self) -> str:
        token = await self._host.secret(self._settings.app_token)
        return str((await self._call_with(token, "app_token", "apps.connections.open", {}))["url"])

    async def _missed(self, bot: str) -> list[JsonObject]:
        """Oldest first. Slack gives up on an event within minutes."""
        if not (place := await self._host.place(bot)):
            return []
        missed: list[JsonObject] = []
        for account in await self._host.paired_accounts():
            with suppress(Undeliverable):  # a closed account must not keep the others out
                chat = await self._chat_with(account)
                more = {"cursor": ""}
                while more:
                    page = await self._call("conversations.history", channel=chat, oldest=place, limit=200, **more)
                    missed += [message | {"channel": chat} for message in page["messages"]]
                    more = {"cursor": page["response_metadata"]["next_cursor"]} if page.get("has_more") else {}
        return sorted(missed, key=lambda message: Decimal(message["ts"]))

    async def _pass_on(self, bot: str, messages: list[JsonObject], receive: Receive) -> None:
        for message in messages:
            if message.get("subtype") in _TYPED_BY_A_PERSON and not message.get("bot_id"):
                await receive(_update(message))
        if messages and Decimal(messages[-1]["ts"]) > Decimal(await self._host.place(bot) or 0):
            await self._host.keep_place(bot, messages[-1]["ts"])

    async def send(self, account: str, message: Outgoing) -> str:
        chat = await self._chat_with(account)
        unfurling = {"unfurl_links": "false", "unfurl_media": "false"}
        sent = await self._call("chat.postMessage", channel=chat, mrkdwn="false", **unfurling, **_content(message))
        return str(sent["ts"])

    async def edit(self, account: str, sent_as: str, message: Outgoing) -> None:
        await self._call("chat.update", channel=await self._chat_with(account), ts=sent_as, **_content(message))

    async def send_file(self, account: str, file: File, key: str) -> None:
        place = await self._call("files.getUploadURLExternal", filename=file.name, length=len(file.data))
        stored = await request(
            self._host.http, "Slack", "POST", place["upload_url"], content=file.data, timeout=FILE_SECONDS
        )
        if not stored.is_success:
            raise refusal("Slack", f"{stored.status_code} to {file.name}", is_final=False)
        files = json.dumps([{"id": place["file_id"], "title": file.name}])
        await self._call("files.completeUploadExternal", files=files, channel_id=await self._chat_with(account))

    async def download(self, upload: Upload) -> File:
        address = upload.source["url"]
        if not is_slacks(address, self._settings.base_url):  # the request carries the token
            raise Undeliverable("Slack has only a link to it.", "Upload the file itself.")
        bearer = f"Bearer {await self._host.token(self._settings.bot_token)}"
        fetched = await fetch_file(self._host.http, "Slack", address, self.largest_in, authorization=bearer)
        if fetched.media_type == "text/html" and upload.source["type"] != "text/html":
            raise Undeliverable("Slack sent its login page.", "Give the app the files:read scope.")
        return File(upload.name, fetched.content)

    async def show_typing(self, update: Update) -> None:
        """An app cannot be shown as typing, so it puts an hourglass on the message."""
        chat, is_message, time = update.id.partition(" ")
        sign = {"channel": chat, "timestamp": time, "name": _WORKING}
        if is_message:
            async with afterwards(lambda: self._call("reactions.remove", **sign)):
                await self._call("reactions.add", **sign)
                await asyncio.Future()

    async def _chat_with(self, account: str) -> str:
        chats = self._host.direct_chats
        if account not in chats:
            chats[account] = (await self._call("conversations.open", users=account))["channel"]["id"]
        return chats[account]

    async def _call(self, method: str, **fields: object) -> Any:
        return await self._call_with(await self._host.token(self._settings.bot_token), "bot_token", method, fields)

    async def _call_with(self, token: str, setting: str, method: str, fields: JsonObject) -> Any:
        """As a form, which every method takes. Only some take JSON."""
        headers = {"authorization": f"Bearer {token}"}
        address = f"{self._settings.base_url}/{method}"
        response = await request(self._host.http, "Slack", "POST", address, headers=headers, data=fields)
        if response.status_code == 429:
            raise Busy(float(response.headers.get("retry-after", 5)))
        answer = json_in(response, "Slack")
        if answer.get("ok"):
            return answer
        error = answer.get("error")
        if error in _BAD_TOKEN:
            self._host.forget_token()
            raise PulseError(f"Slack does not take the token ({error}).", f"Check channels.slack.{setting}.")
        if error == "missing_scope":
            raise Undeliverable(
                f"The Slack app lacks the scope {answer.get('needed')}.",
                "Add it under OAuth & Permissions, and install the app again.",
            )
        may_pass = error in _PASSING or response.is_server_error
        raise refusal("Slack", str(error), is_final=not may_pass)


def is_slacks(address: str, base_url: str) -> bool:
    """A file that was shared from another service has that service's address."""
    place = urlsplit(address)
    is_slack_com = place.scheme == "https" and (place.hostname or "").endswith(".slack.com")
    return is_slack_com or place[:2] == urlsplit(base_url)[:2]


def _command_in(kind: str, payload: JsonObject) -> Update | None:
    """A slash command can be typed in any chat, and is answered in the direct one."""
    if kind == "slash_commands":
        words = payload["text"].strip().removeprefix("/")
        command = f"/{words or 'help'}" if payload["command"] == "/pulse" else f"{payload['command']} {words}"
        return Update(payload["trigger_id"], payload["user_id"], command.strip())
    if payload.get("type") == "block_actions":
        return Update(payload["trigger_id"], payload["user"]["id"], payload["actions"][0].get("value", ""))
    return None


def _update(message: JsonObject) -> Update:
    uploads = [
        Upload(
            file.get("name") or "file",
            {"url": file.get("url_private_download") or file.get("url_private", ""), "type": file.get("mimetype", "")},
            file.get("size", 0),
            is_voice_note=file.get("subtype") == "slack_audio" and file.get("user") == message["user"],
        )
        for file in message.get("files", ())
    ]
    shared = [_as_typed(each.get("text", "")) for each in message.get("attachments", ()) if each.get("is_share")]
    return Update(
        f"{message['channel']} {message['ts']}",
        message["user"],
        _as_typed(message.get("text", "")),
        quotation=Quotation("\n\n".join(shared), is_own=False) if shared else None,
        uploads=tuple(uploads),
    )


def _as_typed(text: str) -> str:
    def link(found: re.Match[str]) -> str:
        address, label = found.groups()
        if not label:
            return address
        return label if address.endswith((f"//{label}", f":{label}")) or label == address else f"{label} ({address})"

    return _LINK.sub(link, text).replace("&lt;", "<").replace("&gt;", ">").replace("&amp;", "&")


def _content(message: Outgoing) -> JsonObject:
    """Nothing in rich text is markup. `text` is only what a phone's notification shows."""
    blocks: list[JsonObject] = [{"type": "rich_text", "elements": _rich_text(message.text)}]
    buttons = [
        {"type": "button", "text": {"type": "plain_text", "text": each.label}, "value": each.command}
        for each in message.buttons
    ]
    if buttons:
        blocks.append({"type": "actions", "elements": buttons})
    summary = html.escape(one_line(message.text.plain), quote=False)
    return {"text": summary, "parse": "none", "blocks": json.dumps(blocks, ensure_ascii=False)}


def _rich_text(text: StyledText) -> list[JsonObject]:
    return [
        {
            "type": "rich_text_preformatted" if is_block else "rich_text_section",
            "elements": [element for span in spans for element in _elements(span)],
        }
        for is_block, spans in groupby(text.spans, key=lambda span: Style.BLOCK in span.style)
    ]


def _elements(span: Span) -> list[JsonObject]:
    styles = {name: True for style, name in _STYLES.items() if style in span.style}
    parts = [span.text] if span.style & (Style.EXACT | Style.CODE | Style.BLOCK) else ADDRESS.split(span.text)
    return [
        ({"type": "link", "url": part} if number % 2 else {"type": "text", "text": part})
        | ({"style": styles} if styles else {})
        for number, part in enumerate(parts)
        if part
    ]
