"""Erasing from a backup what has been forgotten since it was made: when it is restored, or to clean it."""

from __future__ import annotations

import asyncio
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import apsw

from pulse_tui.config.home import Home, require_person
from pulse_tui.core.clock import Clock
from pulse_tui.core.errors import PulseError, describe
from pulse_tui.privacy import erasures
from pulse_tui.privacy.erasing import erase_rows
from pulse_tui.privacy.erasures import Erasure
from pulse_tui.privacy.matching import runs_of, words_within
from pulse_tui.privacy.pack_rows import StorageOf
from pulse_tui.privacy.planning import Plan, Planner
from pulse_tui.privacy.remains import tables_left
from pulse_tui.privacy.tombstones import moment_mark, session_mark, turn_mark, word_mark
from pulse_tui.store import backups, copies, restoring, scanning
from pulse_tui.store.database import Database

_ONLY_HASHES = ("tombstones", "erasures", "events")


@dataclass
class Cleaned:
    cleaned: list[str] = field(default_factory=list)
    failed: dict[str, str] = field(default_factory=dict)
    """By path, why."""
    left: dict[str, list[str]] = field(default_factory=dict)
    """By the path of a cleaned backup, the tables that forgetting does not reach and that hold it."""

    def __str__(self) -> str:
        lines = [f"Cleaned {path}." for path in self.cleaned]
        lines += [f"In {path}, these tables still hold it: {', '.join(names)}." for path, names in self.left.items()]
        lines += [f"{path} was not cleaned. {why}" for path, why in self.failed.items()]
        return "\n".join(lines) or "No backup is from before something was forgotten."


async def restore(home: Home, source: Path, clock: Clock, storage_of: StorageOf) -> restoring.Restored:
    return await restoring.restore(home, source, clock.now(), partial(_forget_again, home, clock, storage_of))


async def clean_backups(home: Home, clock: Clock, storage_of: StorageOf, only: Iterable[str] | None = None) -> Cleaned:
    """Each is replaced whole or not at all, and keeps its date."""
    require_person("clean backups")
    report = Cleaned()
    async with copies.locked_in_turn(home):
        for backup in backups.everywhere(home) if only is None else map(Path, only):
            if not any(_forgotten_since(home, backup)):
                continue
            try:
                await _clean(home, clock, storage_of, backup)
                report.cleaned.append(str(backup))
            except (PulseError, OSError, apsw.Error) as error:
                report.failed[str(backup)] = describe(error)
    return report


async def clean_of(home: Home, clock: Clock, storage_of: StorageOf, plan: Plan, holders: Iterable[str]) -> Cleaned:
    """While the plan is at hand, so is the text, and the cleaned backups can be searched for what is left."""
    report = await clean_backups(home, clock, storage_of, holders)
    for path in report.cleaned:
        if tables := await asyncio.to_thread(tables_left, Path(path), plan):
            report.left[path] = tables
    return report


async def _clean(home: Home, clock: Clock, storage_of: StorageOf, backup: Path) -> None:
    if any(Path(f"{backup}{suffix}").exists() for suffix in copies.SIDE_FILES):
        raise PulseError(
            "Another program has it open, or it is unfinished.", "Close that program, or delete the backup."
        )
    backup = backup.resolve()
    made = backup.stat()
    with copies.drafting(backup) as draft:
        await asyncio.to_thread(restoring.stage, backup, draft)
        await _forget_again(home, clock, storage_of, draft)
        if damage := await asyncio.to_thread(backups.damage_of, draft):
            raise PulseError(
                f"The cleaned copy did not verify ({damage}).", "Delete the backup to be rid of what it holds."
            )
        os.utime(draft, ns=(made.st_atime_ns, made.st_mtime_ns))
        draft.replace(backup)


def _forgotten_since(home: Home, backup: Path) -> tuple[list[Erasure], set[str]]:
    """The acts that the backup has not seen, and its missing tombstones that have no record, as 0.1.0 left them."""
    known = erasures.all_of(home)
    seen = set(erasures.column_of(backup, "SELECT token FROM erasures"))
    tombstones = "SELECT digest FROM tombstones"
    unrecorded = set(erasures.column_of(home.database, tombstones)) - set(erasures.column_of(backup, tombstones))
    unrecorded -= {mark for each in known for mark in each.marks}
    return [each for each in known if each.token not in seen], unrecorded


async def _forget_again(home: Home, clock: Clock, storage_of: StorageOf, staged: Path) -> None:
    unseen, unrecorded = _forgotten_since(home, staged)
    if not unseen and not unrecorded:
        return
    topics = await asyncio.to_thread(_topics_in, staged, unseen)
    db = Database(staged, clock)
    await db.open()
    try:
        await _erase_in(db, Planner(db, storage_of, None), unseen, unrecorded, topics)
    finally:
        await db.close()
    await asyncio.to_thread(_rewrite, staged)


def _rewrite(staged: Path) -> None:
    with copies.opened(staged) as db:
        db.execute("PRAGMA journal_mode = DELETE; VACUUM").fetchall()


async def _erase_in(
    db: Database, planner: Planner, unseen: list[Erasure], unrecorded: set[str], topics: list[list[str]]
) -> None:
    """The text comes from the backup itself, so each plan finds the copies that this file has."""
    marks = unrecorded | {mark for each in unseen for mark in each.marks}
    turns = [
        row
        for row in await db.all("SELECT * FROM messages WHERE role IN ('user', 'assistant') AND text != ''")
        if moment_mark(row["text"], row["time"]) in marks or turn_mark(row["text"], row["time"]) in unrecorded
    ]
    # An id alone would not do: the backup may be from another home.
    conversations = {each.conversation for each in unseen} & {row["conversation"] for row in turns}
    for row in await db.all("SELECT id, source_id FROM conversations WHERE source_id IS NOT NULL"):
        if session_mark(row["source_id"]) in marks:
            conversations.add(row["id"])
    # All are planned first, since erasing for one would hide from another where its text had been.
    plans = [await planner.plan_marked(marks, turns)]
    plans += [await planner.plan(conversation=each) for each in conversations]
    plans += [await planner.plan_words(words) for words in topics]
    async with db.transaction():
        for plan in plans:
            await erase_rows(db, plan)
        await db.write_many("INSERT OR IGNORE INTO tombstones VALUES (?)", ([mark] for mark in marks))
        for each in unseen:
            await erasures.record(db, each)


def _topics_in(staged: Path, unseen: list[Erasure]) -> list[list[str]]:
    """A topic's words are known by their hashes, so they are looked for among the backup's own words."""
    lengths = {length for each in unseen for length in each.topic.values()}
    if not lengths:
        return []
    runs: set[str] = set()
    with copies.opened(staged) as db:
        for table in scanning.tables_of(db, without=_ONLY_HASHES):
            for texts in scanning.texts_in(db, table):
                runs.update(runs_of("\n".join(texts)))
        for (name,) in db.execute("SELECT DISTINCT data ->> 'patrol' FROM events WHERE kind GLOB 'patrol.*'"):
            runs.update(runs_of(str(name)))
    wanted = {mark for each in unseen for mark in each.topic}
    found = {mark: word for run in runs for word in words_within(run, lengths) if (mark := word_mark(word)) in wanted}
    whole = [each.topic for each in unseen if each.topic and each.topic.keys() <= found.keys()]
    return [[found[mark] for mark in topic] for topic in whole]
