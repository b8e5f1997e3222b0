"""The workshop's tools, and every generated one that is in use, as a pack."""

from __future__ import annotations

from collections.abc import Iterable
from datetime import timedelta
from functools import partial

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.records import ActionLog, Status
from pulse_tui.actions.schema_tool import SchemaTool
from pulse_tui.generated import workshop
from pulse_tui.generated.running import Waiting, run_confined
from pulse_tui.generated.versions import Version
from pulse_tui.sdk import Effect, Intent, Pack, PulseError, Result

APPROVED_ANSWER_LASTS = timedelta(minutes=15)


def pack_of(versions: Iterable[Version]) -> Pack:
    pack = Pack()
    pack.tools = dict(workshop.pack.tools)
    for version in versions:
        pack.tools[version.name] = _tool(pack, version)
    return pack


def _tool(pack: Pack, version: Version) -> SchemaTool:
    async def intent() -> Intent:
        return Intent(
            fingerprint=version.program.digest,
            refusal="" if version.approved else "its code has changed since it was approved",
        )

    return SchemaTool(
        pack=pack,
        short_name=version.name,
        function=partial(_run, version),
        effect=Effect.FETCH if version.program.hosts else Effect.READ,
        outside_content=bool(version.program.hosts),
        text=version.program.description,
        schema=version.program.parameters,
        intent_of_any_call=intent,
    )


async def _run(version: Version, ctx: LiveContext, /, **arguments: object) -> Result:
    caller = ctx.caller

    async def fetch(url: str) -> str:
        # The run that had to ask has ended. The one that repeats it gets the answer that the person approved.
        for earlier in await ActionLog(ctx.db).approved_since("custom_request", ctx.now() - APPROVED_ANSWER_LASTS):
            if earlier.arguments.get("name") == version.name and earlier.arguments.get("url") == url:
                return str(earlier.result)
        ctx.caller = caller  # approved code composes the next address, not a model that has read the last answer
        receipt = await ctx.submit(workshop.request(version.name, url))
        if Status(receipt.status).is_open:
            raise Waiting(f"Its request for {url} waits for approval {receipt.id}.", "Call it again after that.")
        if receipt.status != Status.DONE:
            raise PulseError(receipt.summary)
        return str(receipt.result)

    return Result(await run_confined(ctx, {"code": version.program.code, "arguments": arguments}, fetch))
