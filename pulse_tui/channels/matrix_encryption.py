"""End-to-end encryption for Matrix, by matrix-nio. It keeps and exchanges the keys; Pulse moves the messages."""

from __future__ import annotations

import asyncio
import logging
from collections.abc import Awaitable, Mapping
from copy import deepcopy
from pathlib import Path
from typing import Any

import aiohttp
import httpx2
import nio

from pulse_tui.channels.channel import Undeliverable
from pulse_tui.channels.matrix_events import MESSAGE
from pulse_tui.core.errors import PulseError
from pulse_tui.core.messages import JsonObject
from pulse_tui.net.proxies import proxy_for

# Its warnings would be printed over the dashboard, and may quote a message.
logging.getLogger("nio").addHandler(logging.NullHandler())
logging.getLogger("nio").propagate = False


class Encryption:
    def __init__(self, homeserver: str, user: str, device: str, token: str, folder: Path) -> None:
        folder.mkdir(mode=0o700, exist_ok=True)
        proxy = proxy_for(homeserver)
        self._client = nio.AsyncClient(
            homeserver,
            store_path=str(folder),
            config=nio.AsyncClientConfig(encryption_enabled=True, max_timeouts=0, max_limit_exceeded=2),
            ssl=httpx2.create_ssl_context(),
            proxy=proxy and proxy.replace("socks5h:", "socks5:"),
        )
        self._client.restore_login(user, device, token)
        self._turn = asyncio.Lock()

    async def close(self) -> None:
        await self._client.close()
        self._client.store.database.close()

    def covers(self, room: str) -> bool:
        """Once encrypted, a room stays so, whatever the homeserver says later."""
        return room in self._client.encrypted_rooms

    async def follow(self, news: JsonObject) -> None:
        """Take in the keys, devices and members of one sync, and publish more keys when they run low."""
        client = self._client
        news = deepcopy(news)
        for room in news.get("rooms", {}).get("join", {}).values():  # a malformed message must not stop all this
            timeline = room.get("timeline", {})
            timeline["events"] = [event for event in timeline.get("events", ()) if "state_key" in event]
        async with self._turn:
            await client.receive_response(_checked(nio.SyncResponse.from_dict(news)))
            if client.should_upload_keys:
                await _exchanged(client.keys_upload())
            if client.should_query_keys:
                await _exchanged(client.keys_query())
            if client.should_claim_keys:
                await _exchanged(client.keys_claim(client.get_users_for_key_claiming()))
            await _exchanged(client.send_to_device_messages())

    def decrypt(self, room: str, event: JsonObject) -> JsonObject | None:
        """None without its key, or if it is damaged."""
        try:
            parsed = nio.Event.parse_event(deepcopy(event))
            parsed.room_id = room
            return dict(self._client.decrypt_event(parsed).source)
        except Exception:  # anybody can send one, and nio fails in many ways on what is malformed
            return None

    async def encrypt(self, room: str, content: JsonObject) -> JsonObject:
        """For every device of the person's. Pulse has no screen on which to verify one."""
        client = self._client
        async with self._turn:
            if room not in client.rooms or not client.rooms[room].encrypted:
                raise PulseError("Matrix has not yet told Pulse how the room is encrypted.")
            if not client.rooms[room].members_synced:
                await _exchanged(client.joined_members(room))
            if client.should_query_keys:
                await _exchanged(client.keys_query())
            if client.olm.should_share_group_session(room):
                await _exchanged(client.share_group_session(room, ignore_unverified_devices=True))
            return dict(client.encrypt(room, MESSAGE, content)[1])

    def encrypt_file(self, data: bytes) -> tuple[bytes, JsonObject]:
        encrypted, keys = nio.crypto.encrypt_attachment(data)
        return encrypted, keys

    def decrypt_file(self, data: bytes, keys: Mapping[str, str]) -> bytes:
        try:
            return bytes(nio.crypto.decrypt_attachment(data, keys["key"], keys["sha256"], keys["iv"]))
        except nio.EncryptionError:
            raise Undeliverable("It is not the file that its key was made for.", "Send it again.") from None


async def _exchanged(request: Awaitable[object]) -> None:
    try:
        _checked(await request)
    except (aiohttp.ClientError, OSError) as error:
        raise PulseError(f"Could not reach Matrix ({type(error).__name__}).", "Check your connection.") from None


def _checked(response: Any) -> Any:
    """nio returns its failures."""
    if isinstance(response, nio.ErrorResponse):
        raise PulseError(
            f"Matrix's keys could not be exchanged: {response.message}.",
            "If it goes on, run: pulse channels connect matrix",
        )
    return response
