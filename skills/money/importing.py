"""Storing a statement, whole or not at all, and taking it back."""

from __future__ import annotations

import hashlib
import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from pulse_tui.sdk import FORGOTTEN, BadInput, Context, Document, Table, count, folded

from . import settling
from .accounts import account_for
from .categories import guessed
from .formats.reading import read_statements
from .formats.statement import Answers, Entry, Statement, refusal_for
from .overlaps import Stored, checksum_of, marker_of, with_stored
from .payees import REFUND, THROUGH_A_WALLET, TRANSFER, bare_words, payee_key
from .settings import Ctx
from .store import AMONG, account_names

MOST_PROBLEMS = 50
_INSERT = """INSERT INTO money_transactions (origin, account, layout, day, units, currency, payee, memo, neutral,
                 pending, marker, payee_key, words, guess, says_refund, says_transfer, says_wallet, category,
                 decided_by, kind)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', '', '')"""


class _Imports(Table):
    async def put_back(self, ctx: Context, key: Any, state: Any) -> None:
        await remove(ctx, key)


IMPORTS = _Imports("money_imports", personal=("name",), blanked={"name": FORGOTTEN})


@dataclass
class Imported:
    id: int | None = None
    """None if it changed nothing."""
    added: int = 0
    skipped: int = 0
    """Those that were there already."""
    updated: int = 0
    """Of those, the ones that now have a currency, or have been booked or closed."""
    accounts: list[int] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    receipt: str = ""


async def import_content(
    ctx: Ctx,
    name: str,
    content: bytes | Document,
    given: Answers | None = None,
    *,
    account: str = "",
    skip_unreadable: bool = False,
) -> Imported:
    given = given or Answers()
    known = await _known_answers(ctx)
    statements = await read_statements(name, content, given, lambda layout: Answers(**known.get(layout, {})))
    unreadable = [fault for statement in statements for fault in statement.unreadable]
    if unreadable and not skip_unreadable:
        raise refusal_for(unreadable)
    digest = hashlib.sha256(content if isinstance(content, bytes) else content.text.encode()).hexdigest()
    return await store(ctx, name, statements, digest=digest, account=account, currency_given=bool(given.currency))


async def _known_answers(ctx: Ctx) -> dict[str, dict[str, Any]]:
    """The latest for each layout. They are kept with their import, so that undoing it forgets a wrong one."""
    known: dict[str, dict[str, Any]] = defaultdict(dict)
    for written in await ctx.db.column("SELECT answers FROM money_imports ORDER BY id"):
        for layout, answers in json.loads(written).items():
            known[layout] |= answers
    return known


async def store(
    ctx: Ctx,
    name: str,
    statements: Sequence[Statement],
    *,
    digest: str = "",
    account: str = "",
    currency_given: bool = False,
) -> Imported:
    await _leave_out_forgotten(ctx, statements)
    answers = {each.layout: {key: said for key, said in vars(each.settled).items() if said} for each in statements}
    imported = Imported()
    async with ctx.db.transaction():
        origin = await ctx.db.insert("money_imports", name=name, digest=digest, time=ctx.now(), answers=answers)
        for statement in statements:
            for entries in _by_account(ctx, statement, is_named=bool(account)):
                owner = await account_for(ctx, statement, entries, name, account)
                imported.accounts.append(owner)
                async for pairs in with_stored(ctx, owner, entries, statement.layout, currency_given=currency_given):
                    await _add(ctx, origin, owner, statement.layout, pairs, imported)
        if imported.added and digest:
            await _refuse_second_reading(ctx, origin, digest, is_named=bool(account))
        if not imported.added:
            await ctx.db.write("DELETE FROM money_repeats WHERE origin = ?", origin)
        if imported.added or imported.updated:
            imported.id = origin
            await settling.settle(ctx, min(entry.day for statement in statements for entry in statement.entries))
            await ctx.emit("imported", id=origin)
        else:
            await ctx.db.write("DELETE FROM money_imports WHERE id = ?", origin)
    if imported.added:
        ctx.created(IMPORTS, origin)
    await _describe(ctx, name, statements, imported)
    return imported


async def _leave_out_forgotten(ctx: Ctx, statements: Sequence[Statement]) -> None:
    is_forgotten = await ctx.forgotten_topics()
    for statement in statements:
        kept = [entry for entry in statement.entries if not is_forgotten(f"{entry.payee} {entry.memo}")]
        if left_out := len(statement.entries) - len(kept):
            statement.notes.append(f"Left out {count(left_out, 'row')} on a topic that you had forgotten.")
        statement.entries = kept


def _by_account(ctx: Ctx, statement: Statement, *, is_named: bool) -> list[list[Entry]]:
    groups: dict[str, list[Entry]] = defaultdict(list)
    for entry in statement.entries:
        entry.currency = entry.currency or ctx.settings.currency
        groups[entry.account].append(entry)
    if is_named and len(groups) > 1:
        raise BadInput(f"The file holds {len(groups)} accounts, and --account names one.", "Leave it out.")
    return [sorted(entries, key=lambda entry: entry.day) for entries in groups.values()]


async def _add(
    ctx: Ctx, origin: int, account: int, layout: str, pairs: Sequence[tuple[Entry, Stored | None]], imported: Imported
) -> None:
    new = [entry for entry, row in pairs if row is None]
    await ctx.db.write_many(_INSERT, _values((origin, account, checksum_of(layout)), new))
    repeats = ((row.id, origin) for _, row in pairs if row)
    await ctx.db.write_many("INSERT OR IGNORE INTO money_repeats VALUES (?, ?)", repeats)
    for entry, row in pairs:
        if row and (changes := _news_of(entry, row)):
            await ctx.db.update("money_transactions", row.id, **changes)
            imported.updated += 1
    imported.added += len(new)
    imported.skipped += len(pairs) - len(new)


def _values(shared: tuple[int, ...], entries: Sequence[Entry]) -> Iterator[tuple[object, ...]]:
    for entry in entries:
        text = folded(f"{entry.payee} {entry.memo} {entry.label}")
        words = f" {bare_words(entry.payee)} {bare_words(entry.memo)} "
        yield (
            *shared,
            entry.day.isoformat(),
            entry.units,
            entry.currency,
            entry.payee,
            entry.memo,
            entry.neutral,
            entry.pending,
            marker_of(entry),
            payee_key(entry.payee),
            words,
            guessed(entry.payee, entry.memo, entry.label),
            *(bool(pattern.search(text)) for pattern in (REFUND, TRANSFER, THROUGH_A_WALLET)),
        )


def _news_of(entry: Entry, row: Stored) -> dict[str, object]:
    """What a later statement knows better."""
    changes: dict[str, object] = {}
    if entry.currency and entry.currency != row.currency:
        changes["currency"] = entry.currency
    if entry.neutral and not row.neutral:
        changes["neutral"] = True
    if row.pending and not entry.pending:
        changes |= {"pending": False, "day": entry.day.isoformat(), "marker": marker_of(entry)}
        changes |= {"payee": entry.payee, "payee_key": payee_key(entry.payee)}
    return changes


async def _refuse_second_reading(ctx: Ctx, origin: int, digest: str, *, is_named: bool) -> None:
    """With other answers, the same file would give other rows, and everything in it would count twice."""
    sql = """SELECT origin, is_named FROM money_transactions JOIN money_accounts ON money_accounts.id = account
             WHERE origin IN (SELECT id FROM money_imports WHERE digest = ? AND id != ?) LIMIT 1"""
    if not await ctx.db.one("SELECT 1 FROM money_imports WHERE digest = ? AND id != ?", digest, origin):
        return
    if (earlier := await ctx.db.one(sql, digest, origin)) and not (is_named and earlier["is_named"]):
        hint = f"First take that back: pulse money remove-import {earlier['origin']}"
        raise BadInput(f"This file was imported before, as import {earlier['origin']}, and was read otherwise.", hint)


async def _describe(ctx: Ctx, name: str, statements: Sequence[Statement], imported: Imported) -> None:
    entries = [entry for statement in statements for entry in statement.entries]
    problems = [f"Left out: {fault}." for statement in statements for fault in statement.unreadable]
    problems += [note for statement in statements for note in statement.notes]
    if imported.added and any(entry.currency is None for entry in entries):
        problems.append("The file names no currency. To give it one, import it again with --currency.")
    more = [f"And {count(len(problems) - MOST_PROBLEMS, 'more note')}."] if problems[MOST_PROBLEMS:] else []
    imported.problems = problems[:MOST_PROBLEMS] + more
    if not entries:
        imported.receipt = f"{name} holds no transactions."
        return
    if not imported.added:
        updated = f" {imported.updated:,} of them brought up to date." if imported.updated else ""
        imported.receipt = f"Nothing is new in {name}: Pulse has its {count(imported.skipped, 'transaction')}.{updated}"
        return
    names = await account_names(ctx)
    accounts = ", ".join(dict.fromkeys(names[account] for account in imported.accounts))
    days = [entry.day for entry in entries]
    sentences = [f"Imported {count(imported.added, 'transaction')} into {accounts}, from {min(days)} to {max(days)}."]
    if imported.skipped:
        sentences.append(f"{imported.skipped:,} {'was' if imported.skipped == 1 else 'were'} there already.")
    if all(statement.balance_holds for statement in statements):
        sentences.append("The balance adds up.")
    imported.receipt = " ".join(sentences)


async def remove(ctx: Ctx, origin: int) -> int:
    """Returns how many rows went. Those that a later statement held too become that one's. Settle afterwards."""
    async with ctx.db.transaction():
        await ctx.db.write("DELETE FROM money_repeats WHERE origin = ?", origin)
        hand_on = """UPDATE money_transactions SET origin = later.origin
                     FROM (SELECT repeated, min(origin) AS origin FROM money_repeats GROUP BY 1) AS later
                     WHERE money_transactions.origin = ? AND later.repeated = id"""
        await ctx.db.write(hand_on, origin)
        removed = await ctx.db.value("SELECT count(*) FROM money_transactions WHERE origin = ?", origin)
        await ctx.db.write("DELETE FROM money_transactions WHERE origin = ?", origin)
        await ctx.db.write("DELETE FROM money_imports WHERE id = ?", origin)
        used = await ctx.db.column("SELECT DISTINCT account FROM money_transactions")
        await ctx.db.write(f"DELETE FROM money_accounts WHERE id NOT {AMONG}", used)
    return int(removed)
