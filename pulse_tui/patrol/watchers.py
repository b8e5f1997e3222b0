"""Watching a page, a feed or a file. The check is plain code; a model sees only what has changed."""

from __future__ import annotations

import asyncio
from pathlib import Path

from pydantic import BaseModel

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.public_web import PrivateAddress
from pulse_tui.core.errors import HandOver, PulseError, describe
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import excerpt
from pulse_tui.documents.shared_worker import in_worker
from pulse_tui.patrol import sightings
from pulse_tui.timing.scheduled_work import Outcome, Report, Tick

KIND = "watch"
_TASK = Path(__file__).with_name("watch.txt").read_text("utf-8")


class Finding(BaseModel):
    tell: bool
    message: str = ""


async def look(ctx: LiveContext, payload: JsonObject, memo: JsonObject) -> JsonObject:
    """The target as it is now, in the form that is kept between runs."""
    if "path" in payload:
        path = Path(payload["path"])
        if ctx.guard.resolve(path) != path or ctx.guard.refusal(path):
            raise HandOver(f"{path} now leads somewhere else.", "Remove this watcher and add it again.")
        return await asyncio.to_thread(sightings.of_file, path)
    headers = {name: memo[name] for name in ("if-none-match", "if-modified-since") if memo.get(name)}
    answer = await ctx.fetch(payload["url"], private=payload["private"], headers=headers)
    if answer.is_unchanged:
        return memo
    return await in_worker(sightings.of_answer, answer, memo) | answer.conditions


async def check(ctx: LiveContext, tick: Tick) -> Report:
    try:
        seen = await look(ctx, tick.payload, tick.memo)
    except PrivateAddress as error:
        raise HandOver(error.message, "To watch that, add a watcher for it.") from error
    is_same = seen["digest"] == tick.memo["digest"]
    change = "" if is_same else await in_worker(sightings.difference, tick.memo, seen)
    if not change:
        return Report(Outcome.QUIET, memo=seen)
    target = tick.payload.get("url") or tick.payload["path"]
    about = tick.payload["about"]
    plain = f"{target} changed:\n{excerpt(change, 600)}"
    if not about:
        return Report(output=plain, memo=seen, notice=plain)
    try:
        finding = await ctx.extract(Finding, f"{_TASK}\nThe person asked: {about}", excerpt(change, 12_000))
    except PulseError as error:  # better the bare change than none
        return Report(Outcome.DEGRADED, f"{plain}\n{describe(error)}", seen, notice=plain)
    if not finding.tell:
        return Report(Outcome.QUIET, f"Not worth telling: {plain}", seen)
    notice = f"{finding.message} ({target})" if finding.message else plain
    return Report(output=notice, memo=seen, notice=notice)
