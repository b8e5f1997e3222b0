"""The skill 'custom': the workshop, and every generated tool that is in use."""

from __future__ import annotations

from datetime import timedelta
from functools import partial

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.needs import Listing, Need
from pulse_tui.actions.records import ActionLog, Status
from pulse_tui.actions.registry import Skill
from pulse_tui.actions.schema_tool import SchemaTool
from pulse_tui.generated import workshop
from pulse_tui.generated.running import Waiting, run_confined
from pulse_tui.generated.versions import Version, Versions
from pulse_tui.sdk import Effect, Intent, Pack, PulseError, Result
from pulse_tui.store.database import Database

NAME = "custom"
APPROVED_ANSWER_LASTS = timedelta(minutes=15)


class Generated:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._names = list[str]()

    async def refresh(self) -> None:
        self._names = await self._db.column("SELECT name FROM generated_tools WHERE active ORDER BY name")

    def descriptions(self) -> dict[str, str]:
        return {
            NAME: "Write a new reusable tool." + (f" Written so far: {', '.join(self._names)}." if self._names else "")
        }

    async def listing(self) -> Listing:
        active = await Versions(self._db).select("WHERE active")
        return Listing(tuple(Need.of_tool(f"{NAME}_{each.name}", each.program.description, NAME) for each in active))

    async def load(self, name: str) -> Skill:
        pack = Pack()
        pack.tools = dict(workshop.pack.tools)
        for version in await Versions(self._db).select("WHERE active"):
            pack.tools[version.name] = _tool(pack, version)
        return Skill(NAME, self.descriptions()[NAME], "", pack)


def _tool(pack: Pack, version: Version) -> SchemaTool:
    async def account() -> Intent:
        return Intent(
            fingerprint=version.program.digest,
            refusal="" if version.approved else "its code has changed since it was approved",
        )

    return SchemaTool(
        pack=pack,
        short_name=version.name,
        function=partial(_run, version),
        effect=Effect.FETCH if version.program.hosts else Effect.READ,
        title="",
        outside_content=bool(version.program.hosts),
        needs_resident=False,
        time_limit=None,
        text=version.program.description,
        schema=version.program.parameters,
        account=account,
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
