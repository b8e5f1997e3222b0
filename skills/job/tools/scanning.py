"""Reading every source and filtering what it has. Nothing is sent from here."""

from __future__ import annotations

from dataclasses import dataclass, field

from pulse_tui.sdk import BadInput, Blocked, Effect, Pack, PulseError, Result, count, one_line

from .. import store
from ..asking import Answer, ask
from ..connectors.sources import Source, configured
from ..judging import judge
from ..profile import Profile, load
from ..rules import is_titled, objection
from ..settings import Ctx
from ..store import BOSS, POSTINGS, Listing, Posting, Stage

MOST_SHOWN = 30
MOST_TOLD = 5
MOST_WIDER = 4
HOW_TO_NAME_ROLES = 'Run: pulse job want --roles "backend engineer"'

part = Pack()


class Keywords(Answer):
    keywords: list[str]


@dataclass
class Scan:
    ctx: Ctx
    profile: Profile
    sources: list[Source]
    seen: set[int] = field(default_factory=set)
    problems: list[str] = field(default_factory=list)
    failed: dict[str, PulseError] = field(default_factory=dict)
    _tried: set[int] = field(default_factory=set)
    _boards: dict[str, list[Listing]] = field(default_factory=dict)

    @classmethod
    async def run(cls, ctx: Ctx) -> Scan:
        if not (profile := await load(ctx)).roles:
            raise BadInput("No role is named yet.", HOW_TO_NAME_ROLES)
        scan = cls(ctx, profile, configured(ctx, profile))
        await scan._pass(list(profile.roles))
        if all(each.name in scan.failed for each in scan.sources):
            raise scan._failure()
        if not scan.problems and len(await scan.matches()) < ctx.settings.enough and (wider := await scan._wider()):
            await scan._pass(wider)
        return scan

    @property
    def faults(self) -> list[str]:
        return [*(f"{name}: {error}" for name, error in self.failed.items()), *self.problems]

    async def matches(self) -> list[Posting]:
        return await POSTINGS.select(self.ctx, "stage = ? AND NOT closed ORDER BY score DESC, id", Stage.MATCHED)

    def _failure(self) -> PulseError:
        errors = list(self.failed.values())
        if all(isinstance(each, Blocked) for each in errors):
            return errors[0]
        kind = BadInput if all(isinstance(each, BadInput) for each in errors) else PulseError
        return kind(" ".join(self.faults))

    async def _pass(self, keywords: list[str]) -> None:
        for source in (each for each in self.sources if each.name not in self.failed):
            try:
                await (self._search if source.searches else self._list)(source, keywords)
            except PulseError as error:
                self.failed[source.name] = error
        await self._filter()

    async def _search(self, source: Source, keywords: list[str]) -> None:
        sql = "SELECT key FROM job_postings WHERE source = ? AND description != ''"
        described = set(await self.ctx.db.column(sql, BOSS))

        def wanted(listing: Listing) -> bool:
            if listing.key in described or objection(listing, self.profile):
                return False
            described.add(listing.key)
            return True

        async for batch in source.find(keywords, wanted):
            self.seen.update(await store.save(self.ctx, batch))

    async def _list(self, source: Source, keywords: list[str]) -> None:
        if source.name not in self._boards:
            listed = [each async for batch in source.find([], lambda _: True) for each in batch]
            self._boards[source.name] = listed
            sql = "UPDATE job_postings SET closed = key NOT IN (SELECT value FROM json_each(?)) WHERE source = ?"
            await self.ctx.db.write(sql, [each.key for each in listed], source.name)
        titled = [each for each in self._boards[source.name] if is_titled(each, keywords)]
        self.seen.update(await store.save(self.ctx, titled))

    async def _filter(self) -> None:
        ctx = self.ctx
        due = []
        fresh = self.seen - self._tried
        async with ctx.db.transaction():
            unjudged = "stage = ? AND NOT closed AND judged != ? ORDER BY id"
            for posting in await POSTINGS.select(ctx, unjudged, Stage.FOUND, self.profile.version):
                reason = objection(posting, self.profile) or ("" if posting.description else "It has no description.")
                if reason != posting.reason:
                    await ctx.db.update("job_postings", posting.id, reason=reason)
                if not reason and posting.id in fresh:
                    due.append(posting)
        room = ctx.settings.judged_per_scan - len(self._tried)
        self._tried.update(each.id for each in due[:room])
        self.problems += await judge(ctx, self.profile, due[:room])
        if due[room:]:
            self.problems.append(f"The next scan will judge {len(due) - room} more (packs.job.judged_per_scan).")

    async def _wider(self) -> list[str]:
        """Other keywords, asked for once for each version of the profile. The limits stay as they are."""
        version, keywords = await self.ctx.cursor("wider", (0, []))
        if version != self.profile.version:
            try:
                answer = await ask(self.ctx, Keywords, "widen", tried=self.profile.roles, levels=self.profile.levels)
            except PulseError as error:
                self.problems.append(f"The keywords could not be widened. {error}")
                return []
            keywords = [one_line(each, 60) for each in answer.keywords if each.strip()][:MOST_WIDER]
            async with self.ctx.item("wider", (self.profile.version, keywords)):
                pass
        return [each for each in keywords if each not in self.profile.roles]


@part.tool(effect=Effect.FETCH, title="Scan for jobs", outside_content=True, time_limit="1h")
async def scan(ctx: Ctx) -> Result:
    """Search every source, judge what is new, and list the matches. It sends nothing. Not for what is already known:
    use job_list."""
    done = await Scan.run(ctx)
    matches = await done.matches()
    summary = f"{count(len(done.seen), 'posting')} found, {count(len(matches), 'match', 'matches')}."
    lines = [f"{each.id}. {each.name} ({each.score}): {each.reason}" for each in matches[:MOST_SHOWN]]
    value = {"found": len(done.seen), "matched": len(matches), "preview": "\n".join(lines), "faults": done.faults}
    return Result(value, summary)
