"""Having a model sort new messages: in batches, and each one once."""

from __future__ import annotations

import json
import re
from datetime import timedelta
from pathlib import Path

from pulse_tui.sdk import OverBudget, PulseError, count, one_line

from .settings import Ctx
from .store import MESSAGES, Message, Stage, corrected_category
from .verdicts import Verdict, Verdicts

BATCH = 15
EXCERPT = 2000
MOST_DATES = 5
MOST_AT_ONCE = 500
"""Of a larger backlog, such as an imported archive, the older part is sorted without a model."""
MOST_FAILURES = 2
"""After this many in a row the model is taken to be down."""
RETRIES = (timedelta(minutes=4), timedelta(minutes=15), timedelta(hours=1), timedelta(hours=4))
_STORED = "stage != 'filed' AND stage = 'stored'"
"""The first half lets SQLite use the partial index."""


async def classify(ctx: Ctx) -> list[str]:
    """Returns what went wrong. A message that the model failed on keeps its plain category until the next try."""
    older = f"SELECT id FROM mail_messages WHERE {_STORED} ORDER BY time DESC, id DESC LIMIT -1 OFFSET ?"
    if plain := await ctx.db.column(older, MOST_AT_ONCE if ctx.has_model else 0):
        sql = f"UPDATE mail_messages SET stage = ? WHERE {_STORED} AND id IN (SELECT value FROM json_each(?))"
        await ctx.db.write(sql, Stage.CLASSIFIED, plain)
    due = await ctx.db.column(
        f"SELECT id FROM mail_messages WHERE {_STORED} AND retry_at <= ? ORDER BY time, id", ctx.now()
    )
    failure: PulseError | None = None
    missed = 0
    failures = 0
    for first in range(0, len(due), BATCH):
        chosen = f"{_STORED} AND id IN (SELECT value FROM json_each(?)) ORDER BY time, id"
        batch = await MESSAGES.select(ctx, chosen, due[first : first + BATCH])
        verdicts = {}
        if batch and failures < MOST_FAILURES:
            try:
                verdicts = await _ask(ctx, batch)
                failures = 0
            except PulseError as error:
                failure = error
                failures += 1
        async with ctx.db.transaction():
            for message in batch:
                missed += not await _settle(ctx, message, verdicts.get(message.id), failure if failures else None)
    reason = failure or "The model's answer left them out."
    return [f"{count(missed, 'message')} could not be classified. {reason}"] if missed else []


async def _ask(ctx: Ctx, batch: list[Message]) -> dict[int, Verdict]:
    shown = [_as_shown(ctx, each) for each in batch]
    task = Path(__file__).with_suffix(".txt").read_text(encoding="utf-8")
    answer = await ctx.extract(Verdicts, task, json.dumps(shown, ensure_ascii=False))
    return {each.id: each for each in answer.messages}


def _as_shown(ctx: Ctx, message: Message) -> dict[str, object]:
    shown: dict[str, object] = {
        "id": message.id,
        "from": message.author,
        "sent": f"{message.time.astimezone(ctx.zone):%A %Y-%m-%d %H:%M}",
        "subject": one_line(message.subject),
        "text": _excerpt(message.body),
    }
    if message.attachments:
        shown["attachments"] = message.attachments[:5]
    return shown


def _excerpt(body: str) -> str:
    """Quoted lines hold the times that this message replaces, and long links crowd out the words."""
    own = re.sub(r"(?m)^>.*$", "", body[: EXCERPT * 20]).strip() or body
    return one_line(re.sub(r"(https?://\S{120})\S+", r"\1…", own), EXCERPT)


async def _settle(ctx: Ctx, message: Message, verdict: Verdict | None, failure: PulseError | None) -> bool:
    columns: dict[str, object] = {"stage": Stage.CLASSIFIED}
    if verdict:
        dates = [each.model_dump() for each in verdict.dates[:MOST_DATES]]
        category = await corrected_category(ctx, message.sender) or verdict.category
        columns |= {"category": category, "gist": one_line(verdict.gist), "dates": dates}
    elif message.invitation or await ctx.db.one("SELECT 1 FROM mail_markup WHERE message = ?", message.id):
        pass  # its times need no model, and must not wait for one
    elif isinstance(failure, OverBudget):
        columns = {"retry_at": ctx.now() + RETRIES[1]}
    elif message.attempts < len(RETRIES):
        columns = {"attempts": message.attempts + 1, "retry_at": ctx.now() + RETRIES[message.attempts]}
    # Another process may have classified it meanwhile.
    if await ctx.db.value("SELECT stage FROM mail_messages WHERE id = ?", message.id) == Stage.STORED:
        await ctx.db.update("mail_messages", message.id, **columns)
    return verdict is not None
