"""Matrix, through the client-server API. An account is a person in one room, which holds only them and the bot."""

from __future__ import annotations

import asyncio
import json
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any
from urllib.parse import quote

from pulse_tui.channels.channel import Busy, ChatChannel, File, Host, Outgoing, Receive, Undeliverable, Update, Upload
from pulse_tui.channels.matrix_events import ENCRYPTED, MESSAGE, content_of, update_in
from pulse_tui.channels.styled_text import StyledText
from pulse_tui.channels.transport import FILE_SECONDS, afterwards, fetch_file, json_in, refusal, request
from pulse_tui.config import settings as config
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.net.http import Http

if TYPE_CHECKING:
    from pulse_tui.channels.matrix_encryption import Encryption

POLL_SECONDS = 25
HOW_TO_ENCRYPT = "Install Pulse with its 'matrix' extra, and run: pulse channels connect matrix"
_CLIENT = "/_matrix/client/v3"
_TYPING_SECONDS = 20
_PAGE = 50
_NOTHING = {"types": list[str]()}
_FILTER = json.dumps(
    {"presence": _NOTHING, "account_data": _NOTHING, "room": {"ephemeral": _NOTHING, "timeline": {"limit": _PAGE}}}
)


@dataclass(frozen=True)
class _Room:
    id: str
    members: frozenset[str]
    """With those who are only invited, since they may read what is said meanwhile."""
    is_encrypted: bool


class Matrix(ChatChannel):
    name = "matrix"
    longest = 8000
    gap = 0.5
    has_buttons = False
    keeps_slash = True

    def __init__(self, settings: config.Matrix, host: Host) -> None:
        self._settings = settings
        self._host = host
        self._me = ""
        self._encryption: Encryption | None = None
        self._ready = asyncio.Event()

    def fits(self, text: StyledText) -> bool:
        """An event holds 64 KiB, and encrypting adds a third."""
        return len(json.dumps(content_of(text))) <= 40_000

    async def log_in(self) -> str:
        me = (await self._call("GET", "/account/whoami"))["user_id"]
        return f"{me}, in a direct chat," if self._settings.encryption else f"{me}, in a room without encryption,"

    async def listen(self, receive: Receive) -> None:
        async with self._connected():
            place = await self._host.place(self._me)
            # Encrypting needs to know every room's members.
            asked: JsonObject = {"filter": _FILTER, "full_state": self._settings.encryption, "timeout": 0}
            while True:
                since = {"since": place} if place else {}
                news = await self._call("GET", "/sync", params=asked | since, timeout=POLL_SECONDS + 30)
                if self._encryption:
                    await self._encryption.follow(news)
                self._ready.set()
                rooms = news.get("rooms", {})
                for room in rooms.get("invite", ()):
                    with suppress(Undeliverable):  # the invitation was taken back
                        await self._call("POST", f"{_path(room)}/join", json={})
                for room, changes in rooms.get("join", {}).items():
                    with suppress(Undeliverable):  # the bot has been put out since
                        await self._pass_on(room, await self._events(room, changes.get("timeline", {}), place), receive)
                place = news["next_batch"]
                if rooms:  # a quiet poll writes nothing
                    await self._host.keep_place(self._me, place)
                asked = {"filter": _FILTER, "timeout": POLL_SECONDS * 1000}

    @asynccontextmanager
    async def _connected(self) -> AsyncIterator[None]:
        me = await self._call("GET", "/account/whoami")
        self._me = me["user_id"]
        if self._settings.encryption:
            if not can_encrypt():
                raise BadInput("channels.matrix.encryption is on, and matrix-nio is not installed.", HOW_TO_ENCRYPT)
            token = await self._host.token(self._settings.token)
            self._encryption = await asyncio.to_thread(self._load_keys, me["device_id"], token)
        try:
            yield
        finally:
            self._ready.clear()
            if self._encryption:
                await self._encryption.close()

    def _load_keys(self, device: str, token: str) -> Encryption:
        from pulse_tui.channels.matrix_encryption import Encryption

        return Encryption(self._settings.homeserver, self._me, device, token, self._host.folder)

    async def _events(self, room: str, timeline: JsonObject, place: str) -> list[JsonObject]:
        """Oldest first, with any that the server left out after a long absence."""
        events = list(timeline.get("events", ()))
        start = timeline.get("prev_batch") if place and timeline.get("limited") else None
        while start and await self._is_paired(room):
            asked = {"from": start, "to": place, "dir": "b", "limit": _PAGE}
            page = await self._call("GET", f"{_path(room)}/messages", params=asked)
            events = page["chunk"][::-1] + events
            start = page.get("end") if page["chunk"] else None
        return [each for each in events if each["type"] in (MESSAGE, ENCRYPTED) and each["sender"] != self._me]

    async def _pass_on(self, room_id: str, events: list[JsonObject], receive: Receive) -> None:
        if not events:
            return
        room = await self._room(room_id)
        if len(room.members) > 2 and not await self._is_paired(room_id):
            await self._call("POST", f"{_path(room_id)}/leave", json={})
        for event in events:
            if room.members == {self._me, event["sender"]} and (update := self._update(room, event)):
                await receive(update)

    def _update(self, room: _Room, event: JsonObject) -> Update | None:
        account = f"{event['sender']} {room.id}"
        if not event.get("content"):  # it was deleted
            return None
        if event["type"] == MESSAGE:  # in an encrypted room, the homeserver could have made it up
            return None if room.is_encrypted else update_in(event, account)
        if not self._encryption:
            return Update(event["event_id"], account, "", problem=f"The Matrix room is encrypted. {HOW_TO_ENCRYPT}")
        if not (opened := self._encryption.decrypt(room.id, event)):
            problem = "Pulse has no key for that message. Send it again, and let your app send to unverified devices."
            return Update(event["event_id"], account, "", problem=problem)
        if opened.get("type") != MESSAGE:
            return None
        return update_in(event | {"content": opened.get("content")}, account)

    async def send(self, account: str, message: Outgoing) -> str:
        return await self._put(await self._room_with(account), content_of(message.text), message.key)

    async def edit(self, account: str, sent_as: str, message: Outgoing) -> None:
        """An app that knows no edits shows the last line as a message of its own."""
        content = content_of(StyledText.of(f"* {message.text.plain.splitlines()[-1]}"))
        content["m.new_content"] = content_of(message.text)
        content["m.relates_to"] = {"rel_type": "m.replace", "event_id": sent_as}
        await self._put(await self._room_with(account), content, message.key)

    async def send_file(self, account: str, file: File, key: str) -> None:
        room = await self._room_with(account)
        about = {"mimetype": file.media_type, "size": len(file.data)}
        kind = "m.image" if file.media_type in ("image/png", "image/jpeg") else "m.file"
        content: JsonObject = {"msgtype": kind, "body": file.name, "info": about}
        if self._encryption and room.is_encrypted:
            data, keys = await asyncio.to_thread(self._encryption.encrypt_file, file.data)
            content["file"] = keys | {"url": await self._upload(data, "application/octet-stream")}
        else:
            content["url"] = await self._upload(file.data, file.media_type)
        await self._put(room, content, key)

    async def download(self, upload: Upload) -> File:
        await self._ready.wait()
        server, _, media = upload.source["url"].removeprefix("mxc://").partition("/")
        path = f"/_matrix/client/v1/media/download/{quote(server, safe='')}/{quote(media, safe='')}"
        address = self._settings.homeserver + path
        data = (await fetch_file(self._host.http, "Matrix", address, self.largest_in, **await self._bearer())).content
        if self._encryption and "key" in upload.source:
            data = await asyncio.to_thread(self._encryption.decrypt_file, data, upload.source)
        return File(upload.name, data)

    async def show_typing(self, update: Update) -> None:
        await self._ready.wait()
        path = f"{_path(update.account.partition(' ')[2])}/typing/{quote(self._me, safe='')}"
        async with afterwards(lambda: self._call("PUT", path, json={"typing": False})):
            while True:
                await self._call("PUT", path, json={"typing": True, "timeout": (_TYPING_SECONDS + 10) * 1000})
                await asyncio.sleep(_TYPING_SECONDS)

    async def _is_paired(self, room: str) -> bool:
        return any(account.endswith(f" {room}") for account in await self._host.paired_accounts())

    async def _room(self, room: str) -> _Room:
        state = await self._call("GET", f"{_path(room)}/state")
        present = [each for each in state if each["content"].get("membership") in ("join", "invite")]
        members = frozenset(each["state_key"] for each in present if each["type"] == "m.room.member")
        was_encrypted = bool(self._encryption and self._encryption.covers(room))
        return _Room(room, members, was_encrypted or any(each["type"] == "m.room.encryption" for each in state))

    async def _room_with(self, account: str) -> _Room:
        """Asked anew for each message, since somebody may have been invited."""
        await self._ready.wait()
        person, _, room_id = account.partition(" ")
        room = await self._room(room_id)
        if room.members != {self._me, person}:
            raise Undeliverable(
                f"The Matrix room no longer holds just {person} and Pulse.",
                "Remove the others from it, or pair again in a new room.",
            )
        if room.is_encrypted and not self._encryption:
            raise Undeliverable(f"The Matrix room is encrypted. {HOW_TO_ENCRYPT}")
        return room

    async def _put(self, room: _Room, content: JsonObject, key: str) -> str:
        kind = MESSAGE
        if self._encryption and room.is_encrypted:
            kind = ENCRYPTED
            content = await self._encryption.encrypt(room.id, content)
        return str((await self._call("PUT", f"{_path(room.id)}/send/{kind}/{key}", json=content))["event_id"])

    async def _upload(self, data: bytes, media_type: str) -> str:
        headers = await self._bearer() | {"content-type": media_type}
        address = f"{self._settings.homeserver}/_matrix/media/v3/upload"
        stored = await _ask(self._host.http, "POST", address, headers=headers, content=data, timeout=FILE_SECONDS)
        return str(stored["content_uri"])

    async def _bearer(self) -> dict[str, str]:
        return {"authorization": f"Bearer {await self._host.token(self._settings.token)}"}

    async def _call(self, method: str, path: str, **options: Any) -> Any:
        address = self._settings.homeserver + _CLIENT + path
        try:
            return await _ask(self._host.http, method, address, headers=await self._bearer(), **options)
        except _UnknownToken:
            self._host.forget_token()
            raise


class _UnknownToken(PulseError):
    def __init__(self) -> None:
        super().__init__("Matrix does not know the token.", "Run: pulse channels connect matrix")


def can_encrypt() -> bool:
    return bool(find_spec("nio") and find_spec("vodozemac"))


async def new_device(http: Http, homeserver: str, user: str, password: str) -> tuple[str, str]:
    """Log in. Returns the address of the server's API, which a domain may name elsewhere, and the device's token."""
    with suppress(PulseError, LookupError, TypeError):
        named = await _ask(http, "GET", f"{homeserver}/.well-known/matrix/client", follow_redirects=True)
        if (address := str(named["m.homeserver"]["base_url"])).startswith("https://"):
            homeserver = address.rstrip("/")
    login = {
        "type": "m.login.password",
        "identifier": {"type": "m.id.user", "user": user},
        "password": password,
        "initial_device_display_name": "Pulse",
    }
    return homeserver, (await _ask(http, "POST", f"{homeserver}{_CLIENT}/login", json=login))["access_token"]


async def _ask(http: Http, method: str, address: str, **options: Any) -> Any:
    response = await request(http, "Matrix", method, address, **options)
    if response.status_code == 413:  # often a proxy's answer, in HTML
        raise Undeliverable("It is larger than the homeserver takes.", "Send a smaller one.")
    answer = json_in(response, "Matrix")
    if response.is_success:
        return answer
    if response.status_code == 429:
        raise Busy(float(response.headers.get("retry-after") or answer.get("retry_after_ms", 5000) / 1000))
    if response.status_code == 401:
        raise _UnknownToken
    raise refusal("Matrix", f"{answer.get('errcode')}: {answer.get('error')}", is_final=response.is_client_error)


def _path(room: str) -> str:
    return f"/rooms/{quote(room, safe='')}"
