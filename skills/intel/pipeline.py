"""One run of a topic. Each step's result is stored before the next begins, so a run that dies is taken up again."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import chain, zip_longest

from pulse_tui.sdk import Context, OverBudget, PulseError, Skip, count, in_worker

from . import bookmarks
from .digests import Digest
from .steps import dedup, score
from .steps.diversify import Pick, diversify, ranked
from .steps.fetch import fetch
from .steps.publish import publish, write_files
from .steps.summarise import summarise
from .store import Item, Items, State
from .taste import Taste
from .topics import Topic

MOST_FAILED_BATCHES = 2
MOST_NAMED = 8


@dataclass
class Outcome:
    digest: Digest | None = None
    weighed: int = 0
    notes: list[str] = field(default_factory=list)
    failure: PulseError | None = None
    """Why trying again soon might yield a digest: no source answered, or the model did not."""


class Run:
    def __init__(self, ctx: Context, name: str, topics: Mapping[str, Topic]) -> None:
        self._ctx = ctx
        self._name = name
        self._topic = topics[name]
        self._topics = topics
        self._items = Items(ctx)
        self._outcome = Outcome()

    async def make_digest(self, *, notify: bool) -> Outcome:
        ctx = self._ctx
        name = self._name
        topic = self._topic
        outcome = self._outcome
        with self._alone():
            await self._gather()
            taste = Taste(await self._items.rated())
            await self._score(taste)
            if scored := await self._items.in_state(name, State.SCORED):
                own = ranked(topic, scored, taste, await self._items.echoes(name))
                picks = await self._summarised(diversify(topic, own, await self._guests(taste) if own else ()))
                notes = tuple(outcome.notes)
                outcome.weighed = len(scored)
                draft = Digest(
                    topic=name, title=topic.title, made=ctx.now(), weighed=len(scored), picks=tuple(picks), notes=notes
                )
                outcome.digest = await publish(ctx, topic, draft, scored, notify=notify)
            if problem := await write_files(ctx, name, topic):
                outcome.notes.append(problem)
        return outcome

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """A patrol and a command may start the same topic in two processes, and would both pay for its scores."""
        from filelock import FileLock, Timeout

        lock = FileLock(self._ctx.folder / ".locks" / self._name)
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise Skip(
                f"A digest of {self._name} is being made already.", "Read it in a moment with: pulse intel digest"
            ) from None
        try:
            yield
        finally:
            lock.release()

    async def _gather(self) -> None:
        ctx = self._ctx
        name = self._name
        topic = self._topic
        items = self._items
        fetched = await fetch(ctx, topic.by_address.values(), await bookmarks.load(ctx, name))
        fresh = []
        if any(each.entries for each in fetched):
            fresh = await in_worker(dedup.unseen, name, fetched, await items.keys(name), ctx.now(), topic.max_age)
        marked = await in_worker(dedup.against_history, fresh, await items.history(name)) if fresh else []
        async with ctx.db.transaction():
            await items.add(marked)
            await bookmarks.save(ctx, name, {each.source.address: each.bookmark for each in fetched})
            await items.prune(name, topic.max_age)
        problems = [each.note for each in fetched if each.note]
        self._outcome.notes += problems[:MOST_NAMED]
        if rest := problems[MOST_NAMED:]:
            self._outcome.notes.append(f"{len(rest)} more failed. See them with: pulse intel sources {name}")
        if len(problems) == len(fetched) and not any(each.entries for each in fetched):
            self._outcome.failure = PulseError(
                f"No source of {name} could be read.", for_person=f"See why with: pulse intel sources {name}"
            )

    async def _score(self, taste: Taste) -> None:
        ctx = self._ctx
        topic = self._topic
        items = self._items
        waiting = await items.in_state(self._name, State.NEW)
        if stale := [replace(item, state=State.OLD) for item in waiting if ctx.now() - item.found > topic.max_age * 2]:
            await items.save(stale, "state")
            self._outcome.notes.append(f"{count(len(stale), 'item')} grew too old while waiting for a score.")
            waiting = await items.in_state(self._name, State.NEW)
        if ctx.has_model:
            await self._score_by_model(waiting, taste)
        else:
            await self._keep([score.by_keywords(topic, item) for item in waiting])

    async def _score_by_model(self, waiting: list[Item], taste: Taste) -> None:
        left = len(waiting)
        failures = list[PulseError]()
        for batch in score.batches(waiting):
            try:
                scored = await score.by_model(self._ctx, self._topic, taste, batch)
            except PulseError as error:
                scored = []
                failures.append(error)
            await self._keep(scored, tried=batch)
            left -= len(scored)
            if len(failures) == MOST_FAILED_BATCHES or any(isinstance(each, OverBudget) for each in failures):
                break
        if left:
            cause = f" {failures[-1]}" if failures else ""
            self._outcome.notes.append(f"{count(left, 'item')} will be scored on the next run.{cause}")
        if left and left == len(waiting):
            kind = OverBudget if failures and isinstance(failures[-1], OverBudget) else PulseError
            self._outcome.failure = kind(f"No item of {self._name} could be scored.")

    async def _keep(self, scored: list[Item], tried: list[Item] | None = None) -> None:
        """What was tried goes to the back of the queue, so that an item which the model refuses blocks no others."""
        async with self._ctx.db.transaction():
            await self._items.save((replace(item, attempts=item.attempts + 1) for item in tried or ()), "attempts")
            await self._items.save(scored, "state", "score", "reason", "contrarian")

    async def _guests(self, taste: Taste) -> list[tuple[str, Pick]]:
        """The best that each other topic had no room for, the topics taking turns."""
        if not self._topic.diversity.serendipity:
            return []
        offers = []
        for name, other in self._topics.items():
            if name != self._name:
                spare = await self._items.spare(name, other.scoring.threshold, other.max_age)
                offers.append([(other.title, pick) for pick in ranked(other, spare, taste, {})[:20]])
        guests = [guest for guest in chain.from_iterable(zip_longest(*offers)) if guest]
        if not guests:
            return []
        history = await self._items.history(self._name)
        marked = await in_worker(dedup.against_history, [pick.item for _, pick in guests], history)
        return [guest for guest, item in zip(guests, marked, strict=True) if item.state is not State.DUPLICATE]

    async def _summarised(self, picks: list[Pick]) -> list[Pick]:
        try:
            return await summarise(self._ctx, self._topic, picks)
        except PulseError as error:
            self._outcome.notes.append(f"Opening words stand in for the summaries. {error}")
            return picks
