"""From a request in plain words to an approved tool."""

from __future__ import annotations

import asyncio
import json
from pathlib import Path
from typing import Annotated

from pydantic import Field

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.execution import Instead
from pulse_tui.actions.public_web import Private, PrivateAddress, intent_to_fetch
from pulse_tui.generated.program import Program
from pulse_tui.generated.running import run_confined
from pulse_tui.generated.versions import HOW_TO_LIST, Version, Versions
from pulse_tui.llm.structured import extract
from pulse_tui.safety.addresses import host_of, is_private
from pulse_tui.sandbox.confinement import why_no_sandbox
from pulse_tui.sdk import BadInput, Effect, Intent, Pack, PulseError, Result

ATTEMPTS = 3
_TASK = Path(__file__).with_name("write.txt").read_text("utf-8")

pack = Pack()
pack.name = "custom"


@pack.tool(effect=Effect.STORE, silences=False, title="Write the tool {name}", time_limit="15m")
async def create(
    ctx: LiveContext, name: Annotated[str, Field(pattern=r"^[a-z][a-z0-9_]{0,39}$")], request: str
) -> Result:
    """Write and test a new tool, or a new version of one, and put it up for approval. It can compute and read web
    addresses, but not use files. Not for something needed once."""
    if name in pack.tools:
        raise BadInput(f"The name '{name}' is taken.", "Choose another.")
    if reason := await asyncio.to_thread(why_no_sandbox):
        raise PulseError(
            f"Generated code runs only in a sandbox, and there is none here: {reason}.",
            "`pulse doctor` gives the remedy.",
        )
    versions = Versions(ctx.db)
    problems = list[str]()
    program = next((each.program for each in await versions.select("WHERE name = ? AND active", name)), None)
    for _ in range(ATTEMPTS):
        case = {"request": request, "earlier_version": program and program.model_dump(), "problems": problems}
        program = await extract(
            ctx.services.models, "chat", Program, _TASK, json.dumps(case, ensure_ascii=False), ctx.caller
        )
        problems, passed = await _tested(ctx, program)
        if not problems:
            version = await versions.add(name, program, f"Passed in the sandbox: {', '.join(passed)}", ctx.outside)
            asked = await ctx.submit(activate(version))
            return Result(
                {"version": version, "approval": asked.id, "usable": False},
                f"Wrote and tested {name}; it needs approval {asked.id}",
            )
    raise PulseError(
        f"No working tool after {ATTEMPTS} attempts: {' '.join(problems)}",
        "Describe it more exactly, or use a stronger model.",
    )


async def _tested(ctx: LiveContext, program: Program) -> tuple[list[str], list[str]]:
    """What is wrong with it, and the tests that ran."""
    if problems := program.problems():
        return problems, []

    async def offline(url: str) -> str:
        raise PulseError("Tests have no network: set tool.fetch to a stand-in.")

    try:
        outcomes = await run_confined(ctx, {"code": program.code, "tests": program.tests}, offline)
    except PulseError as error:
        return [str(error)], []
    if not isinstance(outcomes, dict) or not outcomes:
        return ["No test ran."], []
    return [f"{name} failed: {trace}" for name, trace in outcomes.items() if trace], list(outcomes)


@pack.tool(effect=Effect.EXECUTE)
async def activate(ctx: LiveContext, version: int) -> Result:
    """Put a tested version up for approval again. custom_create does this by itself."""
    chosen = await Versions(ctx.db).get(version)
    await Versions(ctx.db).use(chosen.name, chosen)
    usage = {"use_tool": f"custom_{chosen.name}", "parameters": chosen.program.parameters}
    return Result(usage, f"custom_{chosen.name} is ready (version {version})")


@activate.inspect
async def _activating(ctx: LiveContext, version: int) -> Intent:
    chosen = await Versions(ctx.db).get(version)
    title = f"Use the generated tool {chosen.name}"
    digest = chosen.program.digest
    return Intent(
        title=title,
        preview=shown(chosen),
        fingerprint=digest,
        revision_keys=(chosen.name,),
        must_ask="a model wrote this code",
        steered_by=(),
    )


def shown(version: Version) -> str:
    program = version.program
    needs = f"reads from {', '.join(program.hosts)}" if program.hosts else "no network"
    head = [
        program.description,
        f"Needs: {needs}; no files.",
        f"Takes: {json.dumps(program.parameters)}",
        version.report,
    ]
    return "\n".join(
        [*head, "", "Code:", program.code, "", "Tests:", program.tests, "", f"Hash: {program.digest[:16]}"]
    )


@pack.tool(effect=Effect.READ, title="List generated tools")
async def versions(ctx: LiveContext) -> Result:
    """List every version of the generated tools. Changes nothing."""
    found = await Versions(ctx.db).select()
    rows = [{"name": each.name, "version": each.id, "time": each.time, "state": each.state} for each in found]
    return Result(rows, outside=next((each.outside for each in found if each.outside), ""))


@pack.tool(effect=Effect.READ, title="Show version {version} of a generated tool")
async def source(ctx: LiveContext, version: int) -> Result:
    """One version's code, tests and needs. Changes nothing."""
    found = await Versions(ctx.db).get(version)
    return Result(shown(found), outside=found.outside)


@pack.tool(effect=Effect.STORE, silences=True, title="Roll back the tool {name}")
async def rollback(ctx: LiveContext, name: str) -> Result:
    """Go back to the approved version before the one in use; with none, switch the tool off."""
    stored = Versions(ctx.db)
    if not (current := await stored.select("WHERE name = ? AND active", name)):
        raise BadInput(f"No tool '{name}' is in use.", HOW_TO_LIST)
    earlier = [each for each in await stored.select("WHERE name = ? AND id < ?", name, current[0].id) if each.approved]
    await stored.use(name, earlier[-1] if earlier else None)
    said = f"{name} is back at version {earlier[-1].id}." if earlier else f"{name} is switched off."
    return Result(said, said)


@pack.tool(effect=Effect.FETCH, title="Fetch {url} for the tool {name}", outside_content=True, time_limit="60s")
async def request(ctx: LiveContext, name: str, url: str, private: Private = False) -> str:
    """A generated tool's own web request. Not for you: use web_fetch."""
    try:
        answer = await ctx.fetch(url, private=private or is_private(host_of(url)))
    except PrivateAddress as error:
        raise Instead(error.message, request(name, error.url, private=True)) from error
    if host_of(answer.url) not in (await Versions(ctx.db).in_use(name)).program.hosts:
        raise PulseError(
            f"It was redirected to {host_of(answer.url)}, which it did not declare.",
            "Have the tool written again, with that host.",
        )
    return answer.text


@request.inspect
async def _requesting(ctx: LiveContext, name: str, url: str, private: bool) -> Intent:
    if host_of(url) not in (await Versions(ctx.db).in_use(name)).program.hosts:
        return Intent(destinations=(url,), refusal=f"the tool did not declare {host_of(url)}")
    return intent_to_fetch(url, private=private)
