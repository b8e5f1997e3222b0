"""/live: one socket to a tab, which tells what has changed and shows a reply as it is written.

A browser allows six HTTP connections for all of its tabs together, but does not count sockets. Nothing is queued: a
slow client is told the latest state whenever it can take more.
"""

from __future__ import annotations

import asyncio
from contextlib import suppress

from starlette.websockets import WebSocket, WebSocketDisconnect

from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import BadInput
from pulse_tui.core.messages import JsonObject
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.web.markdown_tree import Node, markdown_tree
from pulse_tui.web.routing import Body, accept, parsed

PAUSE_SECONDS = 0.1
"""Between two rounds of news, since events and tokens come in bursts."""


class Drafts:
    """The replies that this process is writing, so that a tab which opens meanwhile sees all of one."""

    def __init__(self) -> None:
        self.by_conversation: dict[int, str] = {}
        self.watching: dict[asyncio.Event, int | None] = {}

    def add(self, conversation: int, piece: str | None) -> None:
        if piece is None:
            self.by_conversation.pop(conversation, None)
        else:
            self.by_conversation[conversation] = self.by_conversation.get(conversation, "") + piece
        for has_news, watched in self.watching.items():
            if watched == conversation:
                has_news.set()


class Watch(Body):
    session: int | None = None


class LiveSocket:
    """The client sends {session}, and is answered `watching`, by which it knows that the connection is alive.

    It gets `changed`, with the subjects of new events, and `draft`, with the blocks that follow the first `keep`.
    """

    def __init__(self, pulse: Pulse, drafts: Drafts, socket: WebSocket) -> None:
        self._pulse = pulse
        self._drafts = drafts
        self._socket = socket
        self._has_news = asyncio.Event()
        self._session: int | None = None
        self._owes_answer = False
        self._subjects: set[str] = set()
        self._draft = ""
        self._blocks: list[Node] = []

    async def serve(self) -> None:
        last_event = await self._pulse.events.last_id()  # first, since the client reads everything once it is accepted
        await accept(self._socket)
        tasks = [asyncio.create_task(each) for each in (self._listen(), self._follow(last_event), self._tell())]
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
        finally:
            await cancel_all(tasks)
            self._drafts.watching.pop(self._has_news, None)

    async def _listen(self) -> None:
        while (message := await self._socket.receive())["type"] == "websocket.receive":
            try:
                watch: Watch = parsed(Watch, message.get("text") or message.get("bytes") or "")
            except BadInput:
                await self._socket.close(1003, 'Send {"session": NUMBER}.')
                return
            if watch.session != self._session:
                self._session = watch.session
                self._draft = ""
                self._blocks = []
            self._drafts.watching[self._has_news] = watch.session
            self._owes_answer = True
            self._has_news.set()

    async def _follow(self, last_event: int) -> None:
        async for batch in self._pulse.events.follow(last_event):
            self._subjects.update(event.subject for event in batch)
            self._has_news.set()

    async def _tell(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while await self._has_news.wait():
                self._has_news.clear()
                for message in self._news():
                    await self._socket.send_json(message)
                await asyncio.sleep(PAUSE_SECONDS)

    def _news(self) -> list[JsonObject]:
        news: list[JsonObject] = []
        if self._owes_answer:
            self._owes_answer = False
            news.append({"type": "watching", "session": self._session})
        if (draft := self._drafts.by_conversation.get(self._session or 0, "")) != self._draft:
            self._draft = draft
            news.append(self._change_of_draft())
        if self._subjects:
            news.append({"type": "changed", "subjects": sorted(self._subjects)})
            self._subjects.clear()
        return news

    def _change_of_draft(self) -> JsonObject:
        blocks = markdown_tree(self._draft)
        keep = 0
        while keep < min(len(blocks), len(self._blocks)) and blocks[keep] == self._blocks[keep]:
            keep += 1
        self._blocks = blocks
        return {"type": "draft", "session": self._session, "keep": keep, "blocks": blocks[keep:]}
