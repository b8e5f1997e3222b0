"""Checks of an installation, each fault with its remedy."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator, Awaitable
from dataclasses import dataclass
from typing import Literal

from pulse_tui.core.config_file import ConfigFile
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import PulseError
from pulse_tui.core.home import Home
from pulse_tui.core.messages import Message, Role
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.llm.request import Request
from pulse_tui.memory.embedder import FILES, LOCAL_MODEL
from pulse_tui.patrol.service import check_secrets
from pulse_tui.store.backups import damage_of
from pulse_tui.tools.confinement import why_no_sandbox

_REMEDIES = {
    "storage": "Free some disk space.",
    "model": "Open `pulse` to choose one.",
    "resident": "Open `pulse`, or run: pulse daemon install",
    "patrols": "Run: pulse resume",
    "rules": "Mend the rule with: pulse config edit",
    "daily budget": "Run: pulse cost raise",
}


@dataclass(frozen=True)
class Finding:
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    remedy: str = ""


def _unless(name: str, problem: str, fine: str, remedy: str) -> Finding:
    """For what Pulse can do without."""
    return Finding(name, "warning", problem, remedy) if problem else Finding(name, "ok", fine)


async def _tried(name: str, work: Awaitable[object], fine: str, remedy: str) -> Finding:
    try:
        await work
    except PulseError as error:
        return Finding(name, "failed", error.message, error.hint or remedy)
    return Finding(name, "ok", fine)


async def examine(home: Home, *, online: bool) -> AsyncIterator[Finding]:
    """The configuration and the database come first, since nothing else can be asked without them."""
    home.create()
    yield (
        first := await _tried(
            "configuration", asyncio.to_thread(ConfigFile, home.config), str(home.config), "Run: pulse config edit"
        )
    )
    damage = await asyncio.to_thread(damage_of, home.database) if home.database.exists() else ""
    yield (
        Finding("database", "failed", damage, "Run: pulse restore")
        if damage
        else Finding("database", "ok", "it is whole")
    )
    if damage or first.status == "failed":
        return
    yield await _tried(
        "secrets", asyncio.to_thread(check_secrets, home), "all of them resolve", "Run: pulse config key NAME"
    )
    async with Pulse.open(home) as pulse:
        has_vectors = await pulse.db.one("SELECT 1 FROM pragma_module_list WHERE name = 'vec0'")
        yield _unless(
            "extension",
            "" if has_vectors else "sqlite-vec does not load",
            "sqlite-vec loads",
            "Set memory.embedder to none.",
        )
        for check in (await pulse.health())[1:]:
            usual = f"See: pulse patrols runs {check.name}" if "." in check.name else "Run: pulse config edit"
            yield Finding(
                check.name, check.status, check.detail, "" if check.status == "ok" else _REMEDIES.get(check.name, usual)
            )
        for name in (
            dict.fromkeys(name for route in ("chat", "cheap", "judge", "extract") for name in pulse.models.names(route))
            if online
            else ()
        ):
            greeting = Request("Answer in one word.", [Message(Role.USER, "Hello")], max_tokens=16)
            yield await _tried(
                name,
                pulse.models.ask("chat", greeting, Caller("doctor"), model=name),
                "it answers",
                "Check its address.",
            )
        yield await _embedder(pulse, online)
        yield _unless(
            "sandbox",
            await asyncio.to_thread(why_no_sandbox),
            "it starts",
            "Install bubblewrap, and allow user namespaces.",
        )


async def _embedder(pulse: Pulse, online: bool) -> Finding:
    model = pulse.embedder.model
    if not model or (model != LOCAL_MODEL and not online):
        return Finding("embedder", "ok", model or "none: search uses keywords")
    if model == LOCAL_MODEL and not all(file.path.exists() for file in FILES):
        return Finding("embedder", "warning", "not downloaded yet", "It is fetched by the first search.")
    return await _tried("embedder", pulse.embedder.embed(["a test"]), model, "Set memory.embedder to none.")
