"""When a model's next reply has to be a tool call, and of which tools; or has to be words."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from pulse_tui.actions.catalog import Catalog, tools_of
from pulse_tui.actions.needs import LOAD_SKILL
from pulse_tui.actions.records import Action
from pulse_tui.agent import recent_notifications
from pulse_tui.agent.checking import Objection
from pulse_tui.agent.judge import LOOKUP
from pulse_tui.agent.open_question import tool_that_awaits_a_reply
from pulse_tui.conversations.transcript import Entry, PartKind
from pulse_tui.core.effects import Effect
from pulse_tui.core.messages import JsonObject, ToolSpec
from pulse_tui.llm.request import Request
from pulse_tui.sdk.claims import Claim

_POINTING = re.compile(
    r"\b(?:it|one|them|th(?:at|is|ose|ese)(?! (?:i|we|you|s?he|they)\b))\b|[这那它第]", re.IGNORECASE
)


@dataclass(frozen=True)
class Forcing:
    of_any_model: bool = False
    tools: Sequence[str] = ()
    """What a local model must choose from."""
    in_words: bool = False
    """A local model is shown no tool at all. A hosted one keeps them, so that its cache holds."""

    def applied(self, request: Request, *, is_local: bool) -> Request:
        """Local servers ignore a demand for a call, but hold a reply to a schema. The loop takes that as a call."""
        if self.in_words and is_local:
            return replace(request, tools=())
        shapes = [_shape_of_call(tool) for tool in request.tools if is_local and tool.name in self.tools]
        return replace(request, force_tool=self.of_any_model, schema={"anyOf": shapes} if shapes else None)


def _shape_of_call(tool: ToolSpec) -> JsonObject:
    # A reference would point to the wrong place from inside another schema.
    arguments = {"type": "object"} if '"$ref"' in json.dumps(tool.parameters) else tool.parameters
    return {
        "type": "object",
        "properties": {"name": {"const": tool.name}, "arguments": arguments},
        "required": ["name", "arguments"],
        "additionalProperties": False,
    }


async def to_begin_with(catalog: Catalog, message: Entry, earlier: Sequence[Action]) -> Forcing:
    """A message that follows a tool's question is the reply to it, unless it plainly asks for something else."""
    awaiting = await tool_that_awaits_a_reply(catalog, earlier)
    if awaiting and not catalog.surely_needed(message.text):
        return Forcing(tools=[awaiting])
    return await _to_look_first(catalog, message, earlier)


async def _to_look_first(catalog: Catalog, message: Entry, earlier: Sequence[Action]) -> Forcing:
    """Asked what a mail says, a small model often answers that it has no mail. Reading first does no harm."""
    names = tools_of(catalog.surely_needed(message.text))
    answers_something = any(part.kind in (PartKind.NOTIFICATION, PartKind.SUBJECT) for part in message.context)
    if not (names or earlier or answers_something) and catalog.is_small_talk(message.text):
        return Forcing(in_words=True)  # asked to write a text, it would look for a tool, find none, and give up
    may_know = any(part.kind in (PartKind.MEMORY, PartKind.FILE) for part in message.context)
    if answers_something and not _asks_past_it(message) and names != [recent_notifications.READ]:
        return Forcing()  # its "that" may be what the examples mistook
    if may_know or LOAD_SKILL in names or any(action.tool in names for action in earlier):
        return Forcing()
    harmless = (Effect.READ, Effect.FETCH) if "://" in message.text else (Effect.READ,)
    reading = [tool.name for tool in await catalog.declared(names) if tool.effect in harmless]
    return Forcing(tools=reading if len(reading) == len(names) else ())


def _asks_past_it(message: Entry) -> bool:
    """Whether it is a question of its own, which only happens to follow a notification."""
    is_pointed = any(part.kind == PartKind.SUBJECT for part in message.context)
    return message.text.rstrip().endswith(("?", "？")) and not (is_pointed or _POINTING.search(message.text))


async def to_make_true(catalog: Catalog, message: Entry, made: Sequence[Action], objection: Objection) -> Forcing:
    """A call is forced only if the person's message calls for one of the kind claimed, and none has been tried."""
    if objection.is_refusal:  # the model may be right, so it is made only to look
        needed = await catalog.declared(tools_of(catalog.surely_needed(message.text)))
        return Forcing(tools=[tool.name for tool in needed if tool.effect is Effect.READ])
    if not objection.claims:
        return Forcing(of_any_model=True)
    kinds: set[str] = {each.kind for each in objection.claims if each.kind != LOOKUP}
    if any(kinds & action.claims for action in made):
        return Forcing()
    asked_for = await catalog.declared(tools_of(catalog.choose(message.text)[:1]))
    if not (kinds or made):  # it says that it looked, and has not
        return Forcing(tools=[tool.name for tool in asked_for if tool.effect is Effect.READ])
    if kinds == {Claim.OTHER} and not made:  # 'I have updated it', which a small judge cannot place
        kinds = await catalog.actions_asked_for(message.text)
    if not any(kinds & (tool.claims or set()) for tool in asked_for):
        return Forcing()
    return Forcing(of_any_model=True, tools=[tool.name for tool in asked_for])


async def to_try_another(catalog: Catalog, message: Entry, made: Sequence[Action], failure: str) -> Forcing:
    """Of the untried tools that a failure points to, those that only read or that the person's message calls for."""
    untried = (catalog.names & set(re.findall(r"\w+", failure))) - {action.tool for action in made}
    called_for = tools_of(catalog.choose(message.text))
    tools = await catalog.declared(sorted(untried))
    return Forcing(tools=[tool.name for tool in tools if tool.effect is Effect.READ or tool.name in called_for])


async def to_call_it_itself(catalog: Catalog, message: Entry, reply: str) -> Forcing:
    """A small model may tell the person to use the very tool that their message calls for."""
    needed = tools_of(catalog.surely_needed(message.text))
    mentions = {name: name if "_" in name else f"{name} tool" for name in needed}
    return Forcing(tools=[name for name, words in mentions.items() if words in reply and words not in message.text])
