"""The routes that stream. Each client is served at its own pace, so a slow one holds up only itself."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress

from starlette.requests import Request
from starlette.responses import StreamingResponse
from starlette.websockets import WebSocket, WebSocketDisconnect

from pulse_tui.actions.describing import approval_text
from pulse_tui.actions.records import Action
from pulse_tui.agent.agent import Answer
from pulse_tui.agent.reporting import answer_json
from pulse_tui.app.session import Session
from pulse_tui.app.slash_commands import SHARED, SlashCommand
from pulse_tui.core.errors import BadInput, explain
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import visible
from pulse_tui.formats.cells import json_text
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.web.routes import BY
from pulse_tui.web.routing import Body, accept, endpoint, is_number, parsed

MOST_QUEUED = 1000
"""Past this, a client misses tokens. It still gets the answer."""


class Said(Body):
    text: str = ""
    stop: bool = False
    command: str = ""


@endpoint("GET", "/events")
async def events(pulse: Pulse, request: Request) -> StreamingResponse:
    """The event log as server-sent events. With Last-Event-ID, or ?after=, it replays from there."""
    given = request.headers.get("last-event-id") or request.query_params.get("after")
    if given and not is_number(given):
        raise BadInput("Last-Event-ID must be an event's number.")
    last = int(given) if given else await pulse.events.last_id()
    zone = pulse.config().zone

    async def stream() -> AsyncIterator[str]:
        yield f"retry: 1000\nid: {last}\n\n"
        async for batch in pulse.events.follow(last):
            yield "".join(f"id: {event.id}\ndata: {json_text(event, zone)}\n\n" for event in batch)

    return StreamingResponse(stream(), media_type="text/event-stream", headers={"cache-control": "no-store"})


class Socket(Session):
    """One client of /ws/{id}.

    It sends {text}, {command} or {stop}, and gets session, token, reset, answer, notice and error messages.
    """

    def __init__(self, pulse: Pulse, runs: asyncio.TaskGroup, socket: WebSocket) -> None:
        super().__init__(pulse, BY)
        self._runs = runs
        self._socket = socket
        self._out: asyncio.Queue[JsonObject] = asyncio.Queue()
        self._session: int | None = None

    async def serve(self) -> None:
        await accept(self._socket)
        if (given := self._socket.path_params["id"]) != "new":
            if not is_number(given):
                await self._socket.send_json({"type": "error", "error": "The session must be a number, or 'new'."})
                await self._socket.close(1008)
                return
            self._session = int(given)
        sending = asyncio.create_task(self._send())
        self.pulse.agent.watchers.add(self._draft)
        try:
            while (message := await self._socket.receive())["type"] == "websocket.receive":
                try:
                    await self._handle(parsed(Said, message.get("text") or message.get("bytes") or ""))
                except Exception as error:
                    self._report(error)
                if self._out.qsize() > 2 * MOST_QUEUED:  # it sends and never reads
                    break
        finally:
            self.pulse.agent.watchers.discard(self._draft)
            sending.cancel()

    async def _handle(self, said: Said) -> None:
        if said.stop:
            self.pulse.agent.interrupt(self._session or 0, BY)
            return
        if said.command:
            if not (found := SHARED.find(said.command)):
                raise BadInput("A command is a slash and a word, such as /help.")
            self._runs.create_task(self._run_command(*found))
            return
        run = await self.pulse.agent.say(said.text, self._session)
        self._session = run.conversation
        self._out.put_nowait({"type": "session", "id": run.conversation})
        self._runs.create_task(self._finish(run.id))  # it goes on if a phone drops the connection

    async def _finish(self, run: int) -> None:
        try:
            self._out.put_nowait({"type": "answer", **answer_json(await self.pulse.agent.finish(run))})
        except Exception as error:  # or it would end the server, with every other client's run
            self._report(error)

    async def _run_command(self, command: SlashCommand[Session], words: str) -> None:
        try:
            self._notice(await command.run(self, words) or "")
        except Exception as error:
            self._report(error)

    @property
    def conversation(self) -> int | None:
        return self._session

    async def open(self, conversation: int | None) -> None:
        self._session = conversation
        self._out.put_nowait({"type": "session", "id": conversation})

    async def offer(self, action: Action) -> None:
        self._notice(approval_text(action, self.pulse.clock.now()))

    async def show_outcome(self, action: Action) -> None:
        self._notice(f"Approval {action.id} is {action.state}. {action.receipt}")

    async def show_answer(self, answer: Answer) -> bool:
        if answer.run.conversation != self._session:
            return False
        self._out.put_nowait({"type": "answer", **answer_json(answer)})
        return True

    def _notice(self, text: str) -> None:
        self._out.put_nowait({"type": "notice", "text": visible(text)})

    def _report(self, error: Exception) -> None:
        self._out.put_nowait({"type": "error", "error": self.pulse.secrets.redact(explain(error))})

    def _draft(self, conversation: int, piece: str | None) -> None:
        if conversation == self._session and self._out.qsize() < MOST_QUEUED:
            self._out.put_nowait({"type": "reset"} if piece is None else {"type": "token", "text": piece})

    async def _send(self) -> None:
        with suppress(WebSocketDisconnect, RuntimeError):
            while True:
                await self._socket.send_text(json_text(await self._out.get(), self.pulse.config().zone))
