"""Reading, searching and rating what the topics have brought."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import Context, Effect, Intent, Result, one_line

from .. import bookmarks, render
from ..digests import Digest, Digests
from ..items import Item, Items, State
from ..topics import Topics
from . import PATROL, pack
from .making import run

Limit = Annotated[int, Field(ge=0, le=100_000, description="0 means all.")]
_HOW_TO_START = "Ask in Chat, or run: pulse intel follow local-llm"
_NO_TOPIC = f"No topic is followed. {_HOW_TO_START}"
_RATINGS = {1: "more", 0: "", -1: "less"}
_FATES = {
    State.NEW: "It waits for its score.",
    State.OLD: "It was too old to be weighed.",
    State.DUPLICATE: "Another item told the same story first.",
}


@pack.tool(effect=Effect.READ, name="list", title="List news topics")
async def list_topics(ctx: Context, limit: Limit = 0) -> Result:
    """List the topics that are followed, with their files, schedules and problems."""
    rows = (await _topic_rows(ctx))[: limit or None]
    files = Topics(ctx.folder)
    return Result([row | {"file": files.file(str(row["topic"]))} for row in rows], "" if rows else _NO_TOPIC)


@pack.tool(effect=Effect.READ, title="List the sources of {topic}", outside_content=True)
async def sources(ctx: Context, topic: str) -> list[dict[str, object]]:
    """List a topic's sources, and how each fared when it was last read."""
    files = Topics(ctx.folder)
    name = files.find(topic)
    known = await bookmarks.load(ctx, name)
    rows = []
    for address, source in files.read(name).by_address.items():
        last = known.get(address)
        label, state = (source.label(last.title), last.problem or "ok") if last else (source.label(), "not read yet")
        rows.append({"name": label, "weight": source.weight, "address": address, "state": state})
    return rows


@pack.tool(effect=Effect.READ, title="Read the digest {topic}", outside_content=True)
async def digest(ctx: Context, topic: str = "", markdown: bool = False) -> Result:
    """Show a topic's latest digest; without a topic, that of each. Fetches nothing: for that, use intel_run."""
    if not (latest := await _latest(ctx, topic)):
        return Result("There is no digest yet. Make one with: pulse intel run")
    text = "\n\n".join((render.as_markdown if markdown else render.as_text)(each, ctx.zone) for each in latest)
    return Result(text, links=_links(pick.item for each in latest for pick in each.picks))


@pack.tool(effect=Effect.READ, title="Read the top of the news", outside_content=True)
async def top(ctx: Context, limit: Limit = 5) -> Result:
    """The first headlines of the latest digest. Not for summaries or a chosen topic: use intel_digest."""
    items = [pick.item for each in (await _latest(ctx))[:1] for pick in each.picks][: limit or None]
    rows = [{"id": item.id, "title": item.title, "url": item.url, "topic": item.topic} for item in items]
    return Result(rows, links=_links(items))


@pack.tool(effect=Effect.READ, title="Search the news for {query}", outside_content=True)
async def search(ctx: Context, query: str, topic: str = "", limit: Limit = 10) -> Result:
    """Search all that the topics have fetched, whether or not it made a digest. Not for the web: use web_search."""
    found = await Items(ctx).search(query, topic and Topics(ctx.folder).find(topic), limit)
    rows = [
        {"id": item.id, "date": item.time.astimezone(ctx.zone).date(), "topic": item.topic}
        | {"title": item.title, "url": item.url}
        for item in found
    ]
    return Result(rows, links=_links(found))


@pack.tool(effect=Effect.READ, title="Read news item {id}", outside_content=True)
async def read(ctx: Context, id: int) -> Result:
    """Show one item as its source gave it, and why it was chosen or left out. For the whole article, use web_fetch."""
    item = await Items(ctx).get(id)
    why = await Digests(ctx).why(id) or _FATES.get(item.state) or f"Not in a digest: {item.reason}"
    fields = {"id": id, "topic": item.topic, "title": item.title, "source": item.source, "time": item.time}
    fields |= {"url": item.url, "why": why, "summary": item.summary, "text": item.text}
    return Result({name: value for name, value in fields.items() if value}, links=_links([item]))


@pack.tool(effect=Effect.STORE, silences=True, title="More like item {id}", outside_content=True)
async def more(ctx: Context, id: int) -> Result:
    """Favour items like this one in later digests. Only when the person asks for it."""
    return await _rate(ctx, id, 1)


@pack.tool(effect=Effect.STORE, silences=True, title="Less like item {id}", outside_content=True)
async def less(ctx: Context, id: int) -> Result:
    """Hold back items like this one in later digests. Only when the person asks for it."""
    return await _rate(ctx, id, -1)


@more.inspect
async def _favouring(ctx: Context, id: int) -> Intent:
    """It takes something away only where the person had asked for less."""
    item = await Items(ctx).get(id)
    return Intent(preview=item.title, silences=item.rating < 0)


@less.inspect
async def _holding_back(ctx: Context, id: int) -> Intent:
    return Intent(preview=(await Items(ctx).get(id)).title)


@pack.view("News", empty=f"No digest yet. {_HOW_TO_START}", actions=(read, more, less))
async def news(ctx: Context) -> list[dict[str, object]]:
    return [
        {"id": pick.item.id, "topic": one_line(each.title, 14), "rated": _RATINGS[pick.item.rating]}
        | {"story": f"{pick.item.title} ({pick.item.source})"}
        for each in await _latest(ctx)
        for pick in each.picks
    ]


@pack.view("Topics", empty=_NO_TOPIC, actions=(digest, run))
async def topics(ctx: Context) -> list[dict[str, object]]:
    return [{"id": row["topic"], **row} for row in await _topic_rows(ctx)]


async def _topic_rows(ctx: Context) -> list[dict[str, object]]:
    files = Topics(ctx.folder)
    readable, problems = files.read_all()
    rows: list[dict[str, object]] = []
    patrols = {each.name: each for each in await ctx.patrols.states()} if files.files else {}
    for name in files.files:
        topic = readable.get(name)
        patrol = patrols.get(PATROL.format(name))
        failing = sum(bool(each.problem) for each in (await bookmarks.load(ctx, name)).values())
        state = patrol.state if patrol else ""
        if failing and patrol and patrol.enabled:
            state = f"{failing} failing"
        due = patrol.next_run if topic and patrol else None
        rows.append(
            {"topic": name, "sources": topic and len(topic.by_address), "next": due, "state": problems.get(name, state)}
        )
    return rows


async def _latest(ctx: Context, topic: str = "") -> list[Digest]:
    files = Topics(ctx.folder)
    return await Digests(ctx).latest(*([files.find(topic)] if topic else files.files))


async def _rate(ctx: Context, number: int, rating: int) -> Result:
    items = Items(ctx)
    item = await items.get(number)
    await items.save([replace(item, rating=rating)], "rating")
    receipt = f"Later digests will have {_RATINGS[rating]} like “{one_line(item.title, 60)}”."
    return Result({"id": number, "rated": _RATINGS[rating]}, receipt)


def _links(items: Iterable[Item]) -> tuple[str, ...]:
    return tuple(item.url for item in items if item.url)
