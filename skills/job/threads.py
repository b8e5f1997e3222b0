"""Chats with recruiters. A thread is known by the site's id for the recruiter, which no message changes."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass
from itertools import takewhile

from pulse_tui.sdk import NotFound, one_line, well_formed

from . import store
from .settings import Ctx
from .store import BOSS, POSTINGS, Listing, Stage


@dataclass(frozen=True)
class Message:
    id: str
    mine: bool
    is_card: bool
    """Anything but plain words: a card, a picture or a recording."""
    text: str


@dataclass(frozen=True)
class Seen:
    """A thread as the page shows it."""

    recruiter: str
    name: str
    company: str
    title: str
    messages: tuple[Message, ...]
    request: str
    """The words of a card that waits to be accepted or declined."""

    @property
    def position(self) -> str:
        """It changes whenever the thread moves on."""
        return f"{self.messages[-1].id if self.messages else ''} {self.request}"

    @property
    def who(self) -> str:
        return one_line(f"{self.name} at {self.company}", 80)

    @property
    def unanswered(self) -> list[Message]:
        return list(takewhile(lambda each: not each.mine, reversed(self.messages)))[::-1]

    @property
    def is_waiting(self) -> bool:
        return bool(self.unanswered or self.request)

    @property
    def cards(self) -> list[str]:
        """Those that have had no answer."""
        return [text for text in (self.request, *(each.text for each in self.unanswered if each.is_card)) if text]

    def transcript(self, latest: int) -> list[str]:
        """A message's further lines are indented, so that none can pass for one from the other side."""
        lines = [f"{'me' if each.mine else 'recruiter'}: {each.text}" for each in self.messages[-latest:]]
        return ["\n    ".join(each.splitlines()) for each in lines]


@dataclass(frozen=True)
class Thread(Seen):
    id: int
    posting: int
    handled: str
    reading: str | None
    read_at: str
    failures: int

    @property
    def turn(self) -> str:
        """Names what one answer is for."""
        return f"{self.id} {self.position}"


async def select(ctx: Ctx, condition: str, *arguments: object) -> list[Thread]:
    sql = "SELECT *, (SELECT title FROM job_postings WHERE id = posting) AS title FROM job_threads WHERE "
    rows = await ctx.db.all(sql + condition, *arguments)
    return [Thread(messages=tuple(Message(**it) for it in json.loads(row.pop("messages"))), **row) for row in rows]


async def get(ctx: Ctx, thread: int) -> Thread:
    if found := await select(ctx, "id = ?", thread):
        return found[0]
    raise NotFound(f"There is no thread {thread}.", "List them with: pulse job threads")


async def save(ctx: Ctx, seen: Seen) -> None:
    messages = [asdict(each) | {"text": well_formed(each.text)} for each in seen.messages]
    columns = {"name": seen.name, "company": seen.company, "messages": messages, "request": seen.request}
    async with ctx.db.transaction():
        if known := await select(ctx, "recruiter = ?", seen.recruiter):
            posting = known[0].posting
            await ctx.db.update("job_threads", known[0].id, **columns)
        else:
            posting = await _posting_of(ctx, seen)
            await ctx.db.insert("job_threads", recruiter=seen.recruiter, posting=posting, **columns)
        if seen.unanswered:
            await store.advance(ctx, posting, Stage.TALKING, f"{seen.who} wrote.")


async def note_unread(ctx: Ctx, rows: list[tuple[str, str]]) -> None:
    await ctx.db.write_many("INSERT OR IGNORE INTO job_unread (name, company) VALUES (?, ?)", rows)


async def _posting_of(ctx: Ctx, seen: Seen) -> int:
    """A recruiter may write first, about a job that no scan has found."""
    theirs = "source = ?1 AND (recruiter = ?2 OR company = ?3) AND (title = ?4 OR recruiter = ?2 AND stage = 'greeted')"
    order = "ORDER BY title = ?4 DESC, recruiter = ?2 DESC"
    if known := await POSTINGS.select(ctx, f"{theirs} {order}", BOSS, seen.recruiter, seen.company, seen.title):
        return known[0].id
    listing = Listing(source=BOSS, key=f"chat:{seen.recruiter}", title=seen.title or "A job", company=seen.company)
    return (await store.save(ctx, [listing]))[0]
