"""The routes that answer once."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Literal

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from pulse_tui import __version__
from pulse_tui.actions.describing import fields_with_title
from pulse_tui.actions.records import Action
from pulse_tui.agent.agent import Answer
from pulse_tui.agent.reporting import action_json, answer_json
from pulse_tui.app.decisions import Decided, Decisions
from pulse_tui.app.undoing import undo_action
from pulse_tui.conversations.transcript import Checked
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput, NotFound, did_you_mean
from pulse_tui.core.messages import JsonObject, Role
from pulse_tui.core.origin import CHAT, Origin
from pulse_tui.core.text import visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.tools.search import search_everything
from pulse_tui.web.guard import ALIASES, bearer_token
from pulse_tui.web.routing import INERT, Body, Id, endpoint, number_in_query, openapi
from pulse_tui.web.server_state import server_state
from pulse_tui.web.tokens import can_approve

BY = "api"
MOST_MESSAGES = 500
MOST_HITS = 50


class _ApiDecisions(Decisions):
    async def show_answer(self, answer: Answer) -> bool:
        """A patrol's answer is returned too, but the client may be a script."""
        return answer.run.origin == CHAT


class Chat(Body):
    text: str
    session: Id | None = None


class Denial(Body):
    note: str = ""


class MemoryChange(Body):
    action: Literal["archive", "edit"]
    text: str = ""


@endpoint("GET", "/health")
async def health(pulse: Pulse, request: Request) -> JsonObject:
    """Whether Pulse is up. It needs no token."""
    return {"status": "ok", "version": __version__}


@endpoint("GET", "/openapi.json")
async def document(pulse: Pulse, request: Request) -> JsonObject:
    """This document."""
    return openapi()


@endpoint("POST", "/chat", Chat)
async def chat(pulse: Pulse, request: Request, body: Chat) -> JsonObject:
    """Say something, in a new session unless one is given, and get the checked reply with its receipts."""
    answer = await pulse.agent.finish((await pulse.agent.say(body.text, body.session)).id)
    return answer_json(answer) | {"session": answer.run.conversation}


@endpoint("GET", "/sessions/{id:int}/history")
async def history(pulse: Pulse, request: Request) -> list[JsonObject]:
    """A session's latest messages, oldest first. One whose role is 'tool' is a receipt."""
    conversation = await pulse.conversations.get(request.path_params["id"])
    rows = []
    for entry in await pulse.transcript.tail(conversation.id, MOST_MESSAGES):
        row = {"id": entry.id, "role": entry.role, "time": entry.time}
        if entry.role is Role.TOOL and entry.action:
            action = await pulse.actions.settled(entry.action)
            rows.append(
                row | {"text": action.summary, "tool": action.tool, "status": action.status, "state": action.state}
            )
        elif entry.role in (Role.USER, Role.ASSISTANT) and entry.text and entry.checked is not Checked.WITHDRAWN:
            rows.append(row | {"text": entry.text, "check": entry.checked or None})
    return rows


@endpoint("GET", "/patrols")
async def patrols(pulse: Pulse, request: Request) -> object:
    """List patrols, the soonest first."""
    await pulse.declare_patrols(dormant_too=True)
    return await pulse.patrols.states()


@endpoint("POST", "/patrols/{name}/enable")
async def enable(pulse: Pulse, request: Request) -> object:
    """Switch a patrol on."""
    return await pulse.patrols.switch(await _patrol_named(pulse, request), True)


@endpoint("POST", "/patrols/{name}/disable")
async def disable(pulse: Pulse, request: Request) -> object:
    """Switch a patrol off."""
    return await pulse.patrols.switch(await _patrol_named(pulse, request), False)


@endpoint("POST", "/patrols/{name}/run")
async def run(pulse: Pulse, request: Request) -> object:
    """Run a patrol now, and wait for it."""
    return await pulse.scheduler.run_now(await _patrol_named(pulse, request))


async def _patrol_named(pulse: Pulse, request: Request) -> str:
    name: str = request.path_params["name"]
    await pulse.declare_patrol(name)
    return name


@endpoint("GET", "/approvals")
async def approvals(pulse: Pulse, request: Request) -> list[JsonObject]:
    """List what waits. `fields` is what a person must be shown before they decide."""
    return [approval_json(pulse, each) for each in await pulse.approvals.pending()]


def approval_json(pulse: Pulse, action: Action) -> JsonObject:
    fields = fields_with_title(action, pulse.clock.now())
    return action_json(action) | {"fields": [(visible(name), visible(value)) for name, value in fields]}


@endpoint("POST", "/approvals/{id:int}/approve")
async def approve(pulse: Pulse, request: Request) -> JsonObject:
    """Run an action as it is stored, and wait for its outcome, or for at most ?wait= seconds."""
    return await _decide(pulse, request, _ApiDecisions(pulse, BY).approve)


@endpoint("POST", "/approvals/{id:int}/deny", Denial)
async def deny(pulse: Pulse, request: Request, body: Denial) -> JsonObject:
    """Refuse an action. It too takes ?wait=."""
    return await _decide(pulse, request, partial(_ApiDecisions(pulse, BY).deny, note=body.note))


async def _decide(pulse: Pulse, request: Request, decision: Callable[[int], Awaitable[Decided]]) -> JsonObject:
    action = request.path_params["id"]
    seconds = number_in_query(request, "wait", 0) or None
    decided = await server_state(request).work.wait_for(decision(action), seconds)
    return (decided or Decided(await pulse.actions.settled(action), [])).as_json()


@endpoint("POST", "/actions/{id:int}/stop")
async def stop_command(pulse: Pulse, request: Request) -> JsonObject:
    """Stop an approved command that this server is running."""
    pulse.approvals.stop_command(request.path_params["id"])
    return {"id": request.path_params["id"]}


@endpoint("GET", "/memories/{id:int}")
async def memory(pulse: Pulse, request: Request) -> JsonObject:
    """A memory with its source, strength and history."""
    record = await pulse.memory.provenance(request.path_params["id"])
    return vars(record.fact) | {"strength": record.strength, "said": record.said, "history": record.history}


@endpoint("PATCH", "/memories/{id:int}", MemoryChange)
async def change_memory(pulse: Pulse, request: Request, body: MemoryChange) -> object:
    """Archive a memory, or replace it with new text."""
    if (body.action == "edit") != bool(body.text.strip()):
        raise BadInput("text: an edit needs it, and an archive takes none.")
    fact = request.path_params["id"]
    return await (pulse.memory.edit(fact, body.text) if body.action == "edit" else pulse.memory.put_away(fact))


@endpoint("GET", "/search")
async def search(pulse: Pulse, request: Request) -> object:
    """Search memory and every pack's records for ?q=, the best first."""
    return await search_everything(pulse.services, request.query_params.get("q", ""), MOST_HITS)


@endpoint("POST", "/actions/{id:int}/undo")
async def undo(pulse: Pulse, request: Request) -> JsonObject:
    """Take back what an action changed, unless that has changed again since."""
    return action_json(await undo_action(pulse, request.path_params["id"], Origin(BY)))


@endpoint("GET", "/packs/{pack}/{name}")
async def of_pack(pulse: Pulse, request: Request) -> object:
    """A route that a pack declares. Some also take the pack's own token, as ?token=."""
    return await _answer_of_pack(pulse, request, request.path_params["pack"], request.path_params["name"])


async def _by_alias(pulse: Pulse, request: Request) -> object:
    """The earlier address of a pack's route. It takes that pack's token, as ?token=."""
    return await _answer_of_pack(pulse, request, *ALIASES[request.url.path])


for alias in ALIASES:
    endpoint("GET", alias)(_by_alias)


async def _answer_of_pack(pulse: Pulse, request: Request, owner: str, name: str) -> object:
    pack = (await pulse.packs.load(owner)).pack
    if not (route := pack.routes.get(name)):
        raise NotFound(f"The pack '{owner}' has no route '{name}'.", did_you_mean(name, pack.routes))
    if not (route.own_token or can_approve(pulse, bearer_token(request))):
        raise HTTPException(401, "This route takes the api token. `pulse serve token` shows it.")
    value = await route.function(pulse.gate.context(pack, Caller(Origin(BY))))
    return Response(value, headers=INERT, media_type=route.media_type) if isinstance(value, bytes) else value
