"""Asking a model by route: fallbacks, retries, the budget and the log."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar

from pulse_tui.core.config import Route
from pulse_tui.core.config_file import ConfigFile
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import NoModel, PulseError, describe
from pulse_tui.core.messages import Message, Role
from pulse_tui.core.secrets import Secrets
from pulse_tui.core.text import estimate_tokens
from pulse_tui.llm.budget import Budget
from pulse_tui.llm.connections import Connections
from pulse_tui.llm.endpoints import is_local, models_for
from pulse_tui.llm.failures import ContextFull
from pulse_tui.llm.ledger import Ledger
from pulse_tui.llm.prices import cost_of
from pulse_tui.llm.request import ModelError, Reply, Request, Usage
from pulse_tui.store.database import Database

T = TypeVar("T")
OnDraft = Callable[[str | None], None]
"""Gets each piece of a reply as it arrives, and None when what came so far is void."""

RETRY_SECONDS = (0.5, 2.0)
LONGEST_WAIT = 60.0
"""A server that asks for a longer pause is left for the route's next model."""


class Models:
    def __init__(self, db: Database, config: ConfigFile, secrets: Secrets, ledger: Ledger, budget: Budget) -> None:
        self._db, self._config, self._secrets, self._ledger, self._budget = db, config, secrets, ledger, budget
        self.connections = Connections(config, secrets)
        self._lender: tuple[Models, Caller] | None = None
        self._cannot_force: set[str] = set()
        self._refuses_schema: set[str] = set()

    def lend_from(self, other: Models, origin: str) -> None:
        """Send every request through another Pulse's models, log and budget, under this origin."""
        self._lender = (other, Caller(origin))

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

    async def warm(self, request: Request, caller: Caller) -> None:
        """Have a local chat model read the start of a request that is about to come. It is not logged."""
        if self._lender:
            await self._lender[0].warm(request, caller)
            return
        with suppress(PulseError):
            if not self.is_local("chat"):
                return
            name = self.names("chat")[0]
            adapter = await self.connections.adapter(name)
            await adapter.models()  # what cannot list its models is no model server, and has no cache to fill
            messages = list(request.messages)
            if not messages or messages[-1].role is Role.ASSISTANT:  # chat templates expect a question
                messages.append(Message(Role.USER, "."))
            start = replace(request, messages=messages, force_tool=False, max_tokens=1)
            await adapter.stream(name.partition("/")[2], start, _ignore)

    async def ask(
        self, route: Route, request: Request, caller: Caller, on_draft: OnDraft | None = None, model: str = ""
    ) -> Reply:
        """The first whole reply from the route's models, or from `model` alone."""
        if self._lender:
            return await self._lender[0].ask(route, request, self._lender[1], on_draft, model)
        if route == "chat" and caller.patrol and await self._budget.is_tight(caller.patrol):
            route = "cheap"
        failures: list[PulseError] = []
        for name in (model,) if model else self.names(route):
            try:
                return await self._with_retries(route, name, request, caller, on_draft or _ignore)
            except PulseError as error:
                failures.append(error)
        if not failures:
            raise NoModel
        if len(failures) > 1:
            failures[0].message += f" The fallback failed too: {failures[-1].message}"
        raise failures[0]

    async def greet(self, model: str, origin: str) -> None:
        """One tiny request, which raises if the model cannot be used."""
        greeting = Request("Answer in one word.", [Message(Role.USER, "Hello")], max_tokens=16)
        await self.ask("chat", greeting, Caller(origin), model=model)

    async def embed(self, name: str, texts: list[str], caller: Caller) -> list[list[float]]:
        async def send() -> tuple[list[list[float]], Usage]:
            return await (await self.connections.embedder(name)).embed(name.partition("/")[2], texts)

        return await self._metered("embed", name, caller, Usage(sum(map(estimate_tokens, texts))), send)

    async def _with_retries(self, route: str, name: str, request: Request, caller: Caller, on_draft: OnDraft) -> Reply:
        pauses = iter(RETRY_SECONDS)
        if name in self._refuses_schema or not is_local(name.partition("/")[0], self._config()):
            request = replace(request, schema=None)
        had_schema = request.schema is not None
        while True:
            request = replace(request, force_tool=False) if name in self._cannot_force else request
            try:
                reply = await self._once(route, name, request, caller, on_draft)
            except ModelError as error:
                on_draft(None)
                if request.force_tool and error.status == 400:  # several models refuse a forced tool choice
                    self._cannot_force.add(name)
                    continue
                if request.schema and error.status in (400, 422, 501) and not isinstance(error, ContextFull):
                    request = replace(request, schema=None)
                    continue
                pause = next(pauses, None)
                if not error.transient or pause is None or error.wait > LONGEST_WAIT:
                    raise
                await self._db.clock.sleep(error.wait or pause)
            else:
                if had_schema and request.schema is None:
                    self._refuses_schema.add(name)
                return reply

    async def _once(self, route: str, name: str, request: Request, caller: Caller, on_draft: OnDraft) -> Reply:
        adapter = await self.connections.adapter(name)
        estimate = request.estimated_tokens()

        async def send() -> tuple[Reply, Usage]:
            reply = await adapter.stream(name.partition("/")[2], request, on_draft)
            if not reply.usage.input:  # a server that reports nothing still charges
                reply = replace(reply, usage=Usage(estimate, estimate_tokens(f"{reply.text}{reply.calls}")))
            return reply, reply.usage

        return await self._metered(route, name, caller, Usage(estimate), send)

    async def _metered(
        self, route: str, name: str, caller: Caller, usage: Usage, send: Callable[[], Awaitable[tuple[T, Usage]]]
    ) -> T:
        config = self._config()
        estimate = await asyncio.to_thread(cost_of, name, replace(usage, output=1), config)
        async with self._db.transaction():
            if estimate != 0:
                await self._budget.check(caller, priced=estimate is not None)
            request = await self._ledger.begin(route, name, caller, usage, estimate)
        started, failure = time.monotonic(), "Interrupted."
        try:
            answer, counted = await send()
            usage, failure = counted if counted.input else usage, ""
            return answer
        except PulseError as error:
            failure = self._secrets.redact(describe(error))
            if getattr(error, "status", None) != 200:  # it was turned away, so nothing is charged
                usage = Usage()
            raise
        finally:
            async with self._db.transaction():
                await self._ledger.end(
                    request, usage, cost_of(name, usage, config), time.monotonic() - started, failure
                )
                if estimate != 0:
                    await self._budget.warn(caller, name, priced=estimate is not None)


def _ignore(_: str | None) -> None:
    pass
