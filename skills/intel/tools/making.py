"""Making digests, on request and on each topic's schedule, and looking at a source beforehand."""

from __future__ import annotations

import asyncio
import re
from dataclasses import replace
from pathlib import Path

from pulse_tui.sdk import BadInput, Context, Effect, Intent, Pack, PulseError, Result, count

from .. import render
from ..connectors.feeds import Server
from ..formats import parse_file
from ..pipeline import Outcome, Run
from ..sources import Source, shorthand
from ..steps.publish import rewrite_without_forgotten
from ..topics import Topics

part = Pack()


@part.tool(effect=Effect.FETCH, title="Make a digest now", outside_content=True, time_limit="30m")
async def run(ctx: Context, topic: str = "") -> Result:
    """Fetch a topic's sources now and make a digest of what is new; without a topic, do so for each.

    Not for reading the last one: use intel_digest.
    """
    files = Topics(ctx.folder)
    names = [files.find(topic)] if topic else list(files.files)
    if not names:
        raise BadInput("No topic is followed yet.", "Start with: pulse intel follow local-llm")
    topics, problems = files.read_all()
    told = []
    links = []
    failures = []
    for name in names:
        try:
            if name in problems:
                raise BadInput(problems[name])
            outcome = await Run(ctx, name, topics).make_digest(notify=False)
            raise_failure(outcome)
        except PulseError as error:
            told.append(f"! {error}")
            failures.append(error)
            continue
        if digest := outcome.digest:
            told.append(render.as_text(replace(digest, notes=tuple(outcome.notes)), ctx.zone))
            links += [pick.item.url for pick in digest.picks if pick.item.url]
        else:
            told.append("\n! ".join([f"{topics[name].title}: {no_digest(outcome)}", *outcome.notes]))
    if len(failures) == len(names):
        kind = BadInput if problems.keys() >= set(names) else PulseError
        raise kind(" ".join(map(str, failures)))
    return Result("\n\n".join(told), links=tuple(links))


def raise_failure(outcome: Outcome) -> None:
    if outcome.failure and not outcome.digest:
        raise type(outcome.failure)(outcome.failure.message, " ".join(outcome.notes))


def no_digest(outcome: Outcome) -> str:
    return f"{count(outcome.weighed, 'new item')}, none good enough." if outcome.weighed else "nothing new."


@part.tool(effect=Effect.FETCH, title="Preview {source}", outside_content=True, time_limit="2m")
async def preview(ctx: Context, source: str) -> Result:
    """List the entries of a feed, site, GitHub Trending page or OPML list, by address or file. Stores nothing."""
    target = _target(ctx, source)
    try:
        if isinstance(target, Path):
            listing = await asyncio.to_thread(parse_file, target)
        else:
            listing, _ = await Server(ctx, target, private=ctx.typed or ctx.is_private(target)).discover()
    except PulseError as error:
        kind = BadInput if isinstance(error, BadInput) else PulseError
        raise kind(
            f"Cannot preview {source}. {error.message}", error.hint or "Check the source, or try another."
        ) from error
    rows = [{"title": entry.title, "url": entry.url} for entry in listing.entries]
    links = () if isinstance(target, Path) else tuple(entry.url for entry in listing.entries if entry.url)
    receipt = count(len(rows), "entry", "entries") + (", and then it breaks off." if listing.cut_short else ".")
    return Result(rows, receipt, links=links)


@preview.inspect
async def _previewing(ctx: Context, source: str) -> Intent:
    target = _target(ctx, source)
    return ctx.intent_to_read(target) if isinstance(target, Path) else ctx.intent_to_fetch(target)


def _target(ctx: Context, source: str) -> Path | str:
    """Without a scheme it is a file: a mistyped name such as feed.rs must not be looked up as a site."""
    if re.match(r"(?i)\s*(https?://|feed:|trending(:|$))", source):
        return Source.model_validate(shorthand(source)).address
    return ctx.locate(source)


part.reconcile(rewrite_without_forgotten)
