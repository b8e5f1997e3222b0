"""The stdio server. Every call passes the gate, as the client that the launch argument names."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from mcp import MCPError, types
from mcp.server import Server
from mcp.server.stdio import stdio_server

from pulse_tui import __version__
from pulse_tui.actions.records import Action, Status
from pulse_tui.actions.results import as_text
from pulse_tui.config.home import started_by_pulse
from pulse_tui.core.effects import Caller, Effect
from pulse_tui.core.errors import BadInput, PulseError, did_you_mean
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import Origin
from pulse_tui.diary.describing import card_fields
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.mcp.offer import Offer, Served
from pulse_tui.sdk.tool import Call
from pulse_tui.tools import diary
from pulse_tui.tools.withholding import Withheld

WAIT_SECONDS = 10.0
WAIT_ALONE_SECONDS = 1.0
"""How long a call waits for the person: longer when a dashboard or daemon is there to tell them."""
SOUL = "pulse://soul"
TODAY = "pulse://today"
_RESOURCES = {
    "memory_search": types.Resource(
        uri=SOUL, name="soul", description="Beliefs, and the person's preferences", mime_type="text/plain"
    ),
    "diary_card": types.Resource(
        uri=TODAY, name="today", description="Today's card from the diary", mime_type="text/plain"
    ),
}
"""Each by the tool that reads the same text: a client that is denied the tool does not get the resource."""
_OUTCOME: JsonObject = {
    "type": "object",
    "properties": {
        "id": {"type": "integer"},
        "status": {"enum": list(Status)},
        "summary": {"type": "string"},
        "result": {},
    },
    "required": ["id", "status", "summary", "result"],
}
_POLL = types.Tool(
    name="action_status",
    description="Get the outcome of a call that was waiting for the person's approval. Do not repeat the call itself.",
    input_schema={"type": "object", "properties": {"id": {"type": "integer"}}, "required": ["id"]},
    output_schema=_OUTCOME,
    annotations=types.ToolAnnotations(read_only_hint=True, open_world_hint=False),
)


def _described(tool: Served) -> types.Tool:
    hints = types.ToolAnnotations(
        read_only_hint=tool.effect is Effect.READ,
        destructive_hint=tool.effect.risky,
        open_world_hint=tool.effect in (Effect.FETCH, Effect.EXECUTE, Effect.SEND),
    )
    return types.Tool(
        name=tool.name,
        description=tool.description,
        input_schema=tool.parameters,
        output_schema=_OUTCOME,
        annotations=hints,
    )


class Serving:
    def __init__(self, pulse: Pulse, client: str, allowed: Sequence[str]) -> None:
        self._pulse = pulse
        self._client = client
        self._offer = Offer(pulse, client, allowed)
        self._submitted: set[int] = set()
        self.server: Server[Any] = Server(
            "pulse",
            version=__version__,
            instructions="Pulse is this person's assistant. Search its memory before asking them about themselves.",
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
            on_list_resources=self._list_resources,
            on_list_resource_templates=self._list_resource_templates,
            on_read_resource=self._read_resource,
        )

    async def run(self) -> None:
        async with stdio_server() as (reading, writing):
            await self.server.run(reading, writing, self.server.create_initialization_options())

    @property
    def _caller(self) -> Caller:
        """Nobody knows what the client's model has read, so an untrusted one counts as outside content."""
        trusted = self._pulse.config().client(self._client).trusted and not started_by_pulse()
        return Caller(
            Origin.of_mcp_client(self._client), outside=() if trusted else (f"the MCP client {self._client}",)
        )

    async def _list_tools(self, *_: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[*map(_described, (await self._offer.tools()).values()), _POLL])

    async def _call_tool(self, _: object, asked: types.CallToolRequestParams) -> types.CallToolResult:
        try:
            action = await self._waited(await self._action_for(Call(asked.name, asked.arguments or {})))
        except PulseError as error:
            return types.CallToolResult(content=[types.TextContent(text=str(error))], is_error=True)
        waiting = f"Not done: it waits for the person's approval in Pulse. Call action_status with id {action.id}."
        summary = waiting if action.status is Status.PENDING else action.summary
        if action.status in (Status.APPROVED, Status.RUNNING):
            summary = f"Approved, but not done yet. Call action_status with id {action.id}."
        outcome = {"id": action.id, "status": action.status, "summary": summary, "result": action.result}
        failed = action.status is not Status.DONE and not action.status.is_open
        return types.CallToolResult(
            content=[types.TextContent(text=as_text(outcome))], structured_content=outcome, is_error=failed
        )

    async def _action_for(self, call: Call) -> Action:
        if call.tool == _POLL.name:
            number = call.arguments.get("id")
            if type(number) is not int or not 0 < number < 2**63:
                raise BadInput("Wrong arguments for action_status. id: it must be a whole number.")
            action = await self._pulse.actions.get(number)
            if action.caller.origin != self._caller.origin and number not in self._submitted:
                raise BadInput(
                    f"Action {number} is not this client's.", "Give an id that one of its own calls returned."
                )
            return action
        if call.tool not in (served := await self._offer.tools()):
            raise BadInput(f"The tool '{call.tool}' is not served to this client.", did_you_mean(call.tool, served))
        action = await self._pulse.gate.submit(call, replace(self._caller, served=tuple(served)))
        self._submitted.add(action.id)
        if action.status is Status.PENDING:
            text = f"Approval {action.id} waits for you, from {self._client}: {action.title}"
            await self._pulse.outbox.add(text, "approvals", once=f"waiting {action.id}")
        return action

    async def _waited(self, action: Action) -> Action:
        with suppress(TimeoutError):
            async with asyncio.timeout(WAIT_SECONDS if self._pulse.presence.resident_runs() else WAIT_ALONE_SECONDS):
                while (action := await self._pulse.actions.settled(action.id)).status.is_open:
                    await self._pulse.approvals.sweep()
                    await self._pulse.db.pause()
        return action

    async def _resources(self) -> list[types.Resource]:
        served = await self._offer.tools()
        return [resource for tool, resource in _RESOURCES.items() if tool in served]

    async def _list_resources(self, *_: object) -> types.ListResourcesResult:
        return types.ListResourcesResult(resources=await self._resources())

    async def _list_resource_templates(self, *_: object) -> types.ListResourceTemplatesResult:
        return types.ListResourceTemplatesResult(resource_templates=[])

    async def _read_resource(self, _: object, asked: types.ReadResourceRequestParams) -> types.ReadResourceResult:
        memory = self._pulse.memory
        if asked.uri not in [each.uri for each in await self._resources()]:
            raise MCPError(types.INVALID_PARAMS, f"There is no resource {asked.uri}.")
        if asked.uri == SOUL:
            text = await memory.soul.text() or "Nothing yet."
        else:
            caller = replace(self._caller, served=tuple(await self._offer.tools()))
            withheld = await Withheld.of(self._pulse.gate.context(diary.pack, caller))
            days = self._pulse.diary.days
            card = withheld.from_card(await days.card(days.day_named("")))
            text = "\n".join(f"{name}: {value}" for name, value in card_fields(card))
        text = self._pulse.secrets.redact(text)
        return types.ReadResourceResult(
            contents=[types.TextResourceContents(uri=asked.uri, text=text, mime_type="text/plain")]
        )
