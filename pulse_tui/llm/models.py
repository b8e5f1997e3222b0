"""Asking a model by route, with fallbacks and retries, and within what that model accepts."""

from __future__ import annotations

import asyncio
import math
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace

from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.secrets import Secrets
from pulse_tui.config.settings import Route
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import NoModel, PulseError
from pulse_tui.core.messages import Message, Picture, Role, ToolSpec
from pulse_tui.core.origin import Origin
from pulse_tui.core.text import estimate_tokens
from pulse_tui.llm.budget import RAISE_HINT, Budget
from pulse_tui.llm.connections import Connections
from pulse_tui.llm.endpoints import is_local, models_for
from pulse_tui.llm.failures import SET_VISION, ContextFull, Declined, Rejected
from pulse_tui.llm.ledger import Ledger
from pulse_tui.llm.metering import Meter
from pulse_tui.llm.picture_words import PicturesInWords
from pulse_tui.llm.prices import published_window
from pulse_tui.llm.request import ModelError, OnText, Reply, Request, Usage, unheard
from pulse_tui.llm.warming import Warmer
from pulse_tui.store.database import Database

RETRY_SECONDS = (0.5, 2.0)
LONGEST_WAIT = 60.0
"""A server that asks for a longer pause is left for the route's next model."""
LOWEST_LIMIT = 512
"""A reply's limit is not lowered past this to please a server."""
SMALL_WINDOW = 8192
LOCAL_TRIAL_TOKENS = 1024
"""A small model that rambles must not hold up setup for a quarter of an hour."""
TOKENS_A_SECOND = 20
"""Of a recording, for providers that charge for it by the token."""
_WEATHER = ToolSpec(
    "weather",
    "Look up the weather in a city.",
    {"type": "object", "properties": {"city": {"type": "string"}}, "required": ["city"]},
)


@dataclass
class _Learned:
    """What a model's refusals have shown, so that the same request is not refused twice."""

    window: int | None = None
    longest_reply: int | None = None
    cannot_force: bool = False
    refuses_schema: bool = False
    cannot_see: bool = False
    refused_pictures: set[int] = field(default_factory=set)
    """By their hashes. Unless the server says that the model takes none, the next is still tried."""


class Models:
    def __init__(
        self,
        db: Database,
        config: ConfigFile,
        secrets: Secrets,
        ledger: Ledger,
        budget: Budget,
        *,
        sdks_apart: bool = False,
    ) -> None:
        self._db = db
        self._config = config
        self._secrets = secrets
        self._budget = budget
        self._meter = Meter(db, config, secrets, ledger, budget)
        self.connections = Connections(config, secrets, sdks_apart=sdks_apart)
        self._warmer = Warmer(self.connections)
        self._in_words = PicturesInWords(db, self)
        self._lender: tuple[Models, Caller] | None = None
        self._learned: dict[str, _Learned] = defaultdict(_Learned)

    def lend_from(self, other: Models, origin: str) -> None:
        """Send every request through another Pulse's models, log and budget, under this origin."""
        self._lender = (other, Caller(Origin(origin)))

    def names(self, route: Route) -> tuple[str, ...]:
        return self._lender[0].names(route) if self._lender else models_for(route, self._config(), self._secrets)

    @property
    def available(self) -> bool:
        return bool(self.names("chat"))

    def is_local(self, route: Route) -> bool:
        """Whether the route's first model runs on the person's own machines."""
        if self._lender:
            return self._lender[0].is_local(route)
        names = self.names(route)
        return bool(names) and is_local(names[0].partition("/")[0], self._config())

    async def window(self, route: Route) -> int | None:
        """How many tokens the route's first model holds, prompt and reply together, if that is known."""
        if self._lender:
            return await self._lender[0].window(route)
        with suppress(PulseError):  # the request itself will say what is wrong
            for name in self.names(route)[:1]:
                return await self._window_of(name)
        return None

    async def warm(self, request: Request, caller: Caller, route: Route = "chat") -> None:
        """Have a local model read the start of a request that is about to come. It is not logged."""
        if self._lender:
            await self._lender[0].warm(request, caller, route)
            return
        with suppress(PulseError):
            if not self.is_local(route):
                return
            name = self.names(route)[0]
            evicts_chat = route != "chat" and name in self.names("chat") and self._warmer.keeps_one_prompt(name)
            if not evicts_chat and not await self._unseen(name, request):
                await self._warmer.warm(name, request)

    async def ask(
        self, route: Route, request: Request, caller: Caller, on_draft: OnText | None = None, model: str = ""
    ) -> Reply:
        """The first whole reply from the route's models, or from `model` alone."""
        if self._lender:
            return await self._lender[0].ask(route, request, self._lender[1], on_draft, model)
        if route == "chat" and caller.patrol and await self._budget.is_tight(caller.patrol):
            route = "cheap"
        failures: list[PulseError] = []
        for name in (model,) if model else self.names(route):
            try:
                return await self._with_retries(route, name, request, caller, on_draft or unheard)
            except PulseError as error:
                failures.append(error)
        if not failures:
            raise NoModel
        if len(failures) > 1:
            failures[0].message += f" The fallback failed too: {failures[-1].message}"
        raise failures[0]

    async def try_out(self, model: str, origin: str, *, for_chat: bool = True) -> str:
        """Raises if the model cannot be used. Returns a warning if it can, but will do badly.

        A chat model is asked to call a tool and is given the result, since many servers fail only then.
        """
        caller = Caller(Origin(origin))
        if not for_chat:
            greeting = Request("Answer in one word.", [Message(Role.USER, "Hello")], max_tokens=16)
            await self.ask("cheap", greeting, caller, model=model)
            return ""
        question = Message(Role.USER, "What is the weather in Oslo? Call the weather tool.")
        limit = self._config().limits.reply_tokens
        if self.connections.endpoint(model.partition("/")[0]).local:
            limit = min(limit, LOCAL_TRIAL_TOKENS)
        request = Request("Be brief.", [question], [_WEATHER], max_tokens=limit)
        reply = await self.ask("chat", request, caller, model=model)
        if reply.truncated or not any(call.name == _WEATHER.name and not call.problem for call in reply.calls):
            return "It did not call a tool when asked to, so it may only talk."
        turn = Message(Role.ASSISTANT, reply.text, calls=reply.calls, native=reply.native)
        results = [Message(Role.TOOL, "Rain, 9 °C.", answers=call.id) for call in reply.calls]
        await self.ask("chat", replace(request, messages=[question, turn, *results]), caller, model=model)
        if (window := await self._window_of(model)) and window < SMALL_WINDOW:
            return f"Its window is only {window:,} tokens. Give it {SMALL_WINDOW:,} or more if you can."
        return ""

    async def embed(self, name: str, texts: list[str], caller: Caller) -> list[list[float]]:
        async with self._meter.request("embed", name, caller, "\n".join(texts), 0) as ticket:
            client = await self.connections.embedder(name)
            vectors, usage = await client.embed(name.partition("/")[2], texts)
            if usage.input:
                ticket.usage = usage
            return vectors

    async def transcribe(
        self, name: str, file: tuple[str, bytes], seconds: float, language: str | None, caller: Caller
    ) -> str:
        """What is said in a recording of this length. `file` is its name and its content."""
        counted = "word " * math.ceil(seconds * TOKENS_A_SECOND)
        async with self._meter.request("voice", name, caller, counted, 0, audio_seconds=seconds) as ticket:
            client = await self.connections.transcriber(name)
            text, usage = await client.transcribe(name.partition("/")[2], file, language)
            tokens = usage if usage.input else ticket.usage
            ticket.usage = replace(tokens, audio_seconds=usage.audio_seconds or seconds)
            return text

    async def close(self) -> None:
        await self._warmer.close()
        await self.connections.close()

    async def _window_of(self, name: str) -> int | None:
        provider, _, model = name.partition("/")
        endpoint = self.connections.endpoint(provider)
        served = await (await self.connections.adapter(name)).window(model)
        if known := [each for each in (served or self._learned[name].window, endpoint.window) if each]:
            return min(known)
        return None if endpoint.local else await asyncio.to_thread(published_window, name, self._config())

    async def _with_retries(self, route: str, name: str, request: Request, caller: Caller, on_draft: OnText) -> Reply:
        learned = self._learned[name]
        pauses = iter(RETRY_SECONDS)
        if unseen := await self._unseen(name, request):
            if route == "vision":
                raise ModelError(f"{name} cannot see pictures.", SET_VISION)
            request = await self._without(unseen, name, request, caller)
        first = request = await self._fitted(name, request)
        is_capped = False
        takes_no_pictures = False
        while True:
            try:
                reply = await self._once(route, name, request, caller, on_draft)
                break
            except ModelError as error:
                on_draft(None)
                if isinstance(error, ContextFull):
                    learned.window = error.window or learned.window
                elif error.blames_reply_limit:
                    is_capped = True
                if request.pictures and route != "vision" and self._may_be_about_pictures(name, error):
                    takes_no_pictures = error.blames_sight
                    request = await self._without(request.pictures, name, request, caller, error)
                    continue
                if plainer := _plainer(request, error):
                    request = plainer
                    continue
                pause = next(pauses, None)
                if not error.transient or pause is None or error.wait > LONGEST_WAIT:
                    raise
                await self._db.clock.sleep(error.wait or pause)
        # Only an answer shows that what was given up was the trouble.
        learned.cannot_force |= first.force_tool != request.force_tool
        learned.refuses_schema |= first.schema != request.schema and not request.tools
        learned.refused_pictures.update(map(hash, first.pictures - request.pictures))
        learned.cannot_see |= takes_no_pictures
        if is_capped:
            learned.longest_reply = request.max_tokens
        self._warmer.answered(route, name, request)
        return replace(reply, model=name)

    async def _is_blind(self, name: str) -> bool:
        """False for a model of which nothing is known."""
        provider, _, model = name.partition("/")
        if (stated := self.connections.endpoint(provider).sees) is not None:
            return not stated
        return self._learned[name].cannot_see or await (await self.connections.adapter(name)).is_blind(model)

    async def _unseen(self, name: str, request: Request) -> set[Picture]:
        """The pictures that this model is known not to take."""
        if request.pictures and await self._is_blind(name):
            return request.pictures
        return {picture for picture in request.pictures if hash(picture) in self._learned[name].refused_pictures}

    async def _without(
        self, unseen: set[Picture], name: str, request: Request, caller: Caller, refusal: ModelError | None = None
    ) -> Request:
        is_blind = refusal.blames_sight if refusal else await self._is_blind(name)
        why = f"{name} cannot see pictures" if is_blind else f"{name} refused a picture"
        return await self._in_words.replace(request, unseen, why, caller)

    def _may_be_about_pictures(self, name: str, error: ModelError) -> bool:
        if error.blames_sight or error.status == 413:
            return True
        if isinstance(error, ContextFull | Declined) or error.blames_reply_limit or "tool_choice" in error.message:
            return False
        if error.status == 500:  # a local server's word for it, and a hosted one's for a passing fault
            return self.connections.endpoint(name.partition("/")[0]).local
        return error.status in (400, 415, 422, 501)

    async def _fitted(self, name: str, request: Request) -> Request:
        """The request, as far as this model is known to accept it."""
        learned = self._learned[name]
        is_hosted = not self.connections.endpoint(name.partition("/")[0]).local
        limit = request.max_tokens
        if request.schema and is_hosted:  # they think first, out of the same limit
            limit = max(limit, Request.max_tokens)
        if window := await self._window_of(name):
            limit = min(limit, max(window - request.estimated_tokens(), LOWEST_LIMIT))
        return replace(
            request,
            max_tokens=min(limit, learned.longest_reply or limit),
            force_tool=request.force_tool and not learned.cannot_force,
            schema=None if is_hosted or learned.refuses_schema else request.schema,
        )

    async def _once(self, route: str, name: str, request: Request, caller: Caller, on_draft: OnText) -> Reply:
        adapter = await self.connections.adapter(name)
        self._warmer.make_way(name)
        async with self._meter.request(route, name, caller, request.as_text(), request.max_tokens) as ticket:

            def on_text(piece: str | None) -> None:
                # A reply that is cut off or stopped is charged as far as it got.
                ticket.usage = replace(ticket.usage, output=ticket.usage.output + estimate_tokens(piece or ""))
                on_draft(piece)

            affordable = replace(request, max_tokens=ticket.max_tokens)
            reply = await adapter.stream(name.partition("/")[2], affordable, on_text)
            if not reply.usage.input:  # a server that reports nothing still charges
                written = estimate_tokens(f"{reply.text}{reply.calls}")
                reply = replace(reply, usage=Usage(ticket.usage.input, written))
            ticket.usage = reply.usage
        if ticket.max_tokens < request.max_tokens:
            return replace(reply, limit_hint=f"The budget had room for no more. {RAISE_HINT}")
        return reply


def _plainer(request: Request, error: ModelError) -> Request | None:
    """The request without the next thing that the server may have objected to."""
    if error.blames_reply_limit and request.max_tokens > LOWEST_LIMIT:
        return replace(request, max_tokens=max(request.max_tokens // 2, LOWEST_LIMIT))
    is_unexplained = error.status == 501 or (isinstance(error, Rejected) and not error.transient)
    if request.force_tool and (is_unexplained or "tool_choice" in error.message):
        return replace(request, force_tool=False)
    if request.schema and is_unexplained:
        return replace(request, schema=None)
    return None
