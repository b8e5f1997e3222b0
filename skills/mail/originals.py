"""Fetching a message whole from its server, for the files that Pulse does not keep."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

from pulse_tui.sdk import NotFound, PulseError, in_worker

from . import places
from .connectors.folders import FolderSession
from .formats.contents import file_name
from .formats.mime import Unreadable, content_of, inner, leaves, tree_of
from .sessions import in_session
from .settings import Ctx
from .store import Message

Value = TypeVar("Value")


def every_file(data: bytes) -> tuple[tuple[str, bytes], ...]:
    """The name and content of each attachment that the message lists, also of those that Pulse does not read."""
    files = []
    for part in leaves(tree_of(data)):
        name = file_name(part)
        if name and (enclosed := inner(part)):
            name = name if name.lower().endswith(".eml") else "message.eml"
            files.append((name, enclosed[0].as_bytes()))
        elif name:
            files.append((name, content_of(part)))
    return tuple(files)


async def require_server(ctx: Ctx, message: Message) -> places.Place:
    place = await places.of_message(ctx, message.id)
    if not place.account:
        hint = "Pulse fetches files from the server, so use the file that you imported."
        raise NotFound(f"Message {message.id} was imported, and its files are not kept.", hint)
    return place


async def fetch(ctx: Ctx, message: Message, read: Callable[[bytes], Value]) -> Value:
    """What `read` makes of its bytes, in the worker process. It stays unread."""
    place = await require_server(ctx, message)

    async def download(session: FolderSession) -> bytes:
        found = await places.find(ctx, session, place)
        return (await session.contents([found.uid])).get(found.uid, b"")

    try:
        return await in_worker(read, await in_session(ctx, place.account, download))
    except Unreadable as error:
        hint = "Open it in your mail program."
        raise PulseError(f"Message {message.id} could not be read from the server: {error}.", hint) from error
