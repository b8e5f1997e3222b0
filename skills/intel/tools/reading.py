"""Reading, searching and rating what the topics have brought."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import Context, Effect, Intent, Pack, Result, one_line

from .. import bookmarks, render
from ..digests import Digest, Digests
from ..store import ITEMS, Item, Items, State
from ..topics import PATROL, Topics

Limit = Annotated[int, Field(ge=0, le=100_000, description="0 means all.")]
HOW_TO_START = "Ask in Chat, or run: pulse intel follow local-llm"
NO_TOPIC = f"No topic is followed. {HOW_TO_START}"
RATINGS = {1: "more", 0: "", -1: "less"}
_FATES = {
    State.NEW: "It waits for its score.",
    State.OLD: "It was too old to be weighed.",
    State.DUPLICATE: "Another item told the same story first.",
}

part = Pack()


@part.tool(effect=Effect.READ, name="list", title="List news topics")
async def list_topics(ctx: Context, limit: Limit = 0) -> Result:
    """List the topics that are followed, with their files, schedules and problems."""
    rows = (await topic_rows(ctx))[: limit or None]
    files = Topics(ctx.folder)
    return Result([row | {"file": files.file(str(row["topic"]))} for row in rows], "" if rows else NO_TOPIC)


@part.tool(effect=Effect.READ, title="List the sources of {topic}", outside_content=True)
async def sources(ctx: Context, topic: str) -> list[dict[str, object]]:
    """List a topic's sources, and how each fared when it was last read."""
    files = Topics(ctx.folder)
    name = files.find(topic)
    known = await bookmarks.load(ctx, name)
    rows = []
    for address, source in files.read(name).by_address.items():
        last = known.get(address, bookmarks.Bookmark(problem="not read yet"))
        label = source.label(last.title)
        state = last.problem or "ok"
        rows.append({"name": label, "weight": source.weight, "address": address, "state": state})
    return rows


@part.tool(effect=Effect.READ, title="Read the digest {topic}", outside_content=True)
async def digest(ctx: Context, topic: str = "", markdown: bool = False) -> Result:
    """Show a topic's latest digest; without a topic, that of each. Fetches nothing: for that, use intel_run."""
    if not (latest := await latest_digests(ctx, topic)):
        return Result("There is no digest yet. Make one with: pulse intel run")
    text = "\n\n".join((render.as_markdown if markdown else render.as_text)(each, ctx.zone) for each in latest)
    return Result(text, links=_links(pick.item for each in latest for pick in each.picks))


@part.tool(effect=Effect.READ, title="Read the top of the news", outside_content=True)
async def top(ctx: Context, limit: Limit = 5) -> Result:
    """The first headlines of the latest digest. Not for summaries or a chosen topic: use intel_digest."""
    items = [pick.item for each in (await latest_digests(ctx))[:1] for pick in each.picks][: limit or None]
    rows = [{"id": item.id, "title": item.title, "url": item.url, "topic": item.topic} for item in items]
    return Result(rows, links=_links(items))


@part.tool(effect=Effect.READ, title="Search the news for {query}", outside_content=True)
async def search(ctx: Context, query: str, topic: str = "", limit: Limit = 10) -> Result:
    """Search all that the topics have fetched, whether or not it made a digest. Not for the web: use web_search."""
    found = await Items(ctx).search(query, topic and Topics(ctx.folder).find(topic), limit)
    rows = [
        {"id": item.id, "date": item.time.astimezone(ctx.zone).date(), "topic": item.topic}
        | {"title": item.title, "url": item.url}
        for item in found
    ]
    return Result(rows, links=_links(found))


@part.tool(effect=Effect.READ, title="Read news item {id}", outside_content=True)
async def read(ctx: Context, id: int) -> Result:
    """Show one item as its source gave it, and why it was chosen or left out. For the whole article, use web_fetch."""
    item = await ITEMS.get(ctx, id)
    why = await Digests(ctx).why(id) or _FATES.get(item.state) or f"Not in a digest: {item.reason}"
    fields = {"id": id, "topic": item.topic, "title": item.title, "source": item.source, "time": item.time}
    fields |= {"url": item.url, "why": why, "summary": item.summary, "text": item.text}
    return Result({name: value for name, value in fields.items() if value}, links=_links([item]))


@part.tool(effect=Effect.STORE, silences=True, title="More like item {id}", outside_content=True, undo=ITEMS)
async def more(ctx: Context, id: int) -> Result:
    """Favour items like this one in later digests. Only when the person asks for it."""
    return await _rate(ctx, id, 1)


@part.tool(effect=Effect.STORE, silences=True, title="Less like item {id}", outside_content=True, undo=ITEMS)
async def less(ctx: Context, id: int) -> Result:
    """Hold back items like this one in later digests. Only when the person asks for it."""
    return await _rate(ctx, id, -1)


@more.inspect
async def _favouring(ctx: Context, id: int) -> Intent:
    """It takes something away only where the person had asked for less."""
    item = await ITEMS.get(ctx, id)
    return Intent(preview=item.title, silences=item.rating < 0)


@less.inspect
async def _holding_back(ctx: Context, id: int) -> Intent:
    return Intent(preview=(await ITEMS.get(ctx, id)).title)


async def topic_rows(ctx: Context) -> list[dict[str, object]]:
    files = Topics(ctx.folder)
    readable, problems = files.read_all()
    rows: list[dict[str, object]] = []
    for name in files.files:
        topic = readable.get(name)
        patrol = await ctx.patrols.state(PATROL.format(name))
        failing = sum(bool(each.problem) for each in (await bookmarks.load(ctx, name)).values())
        state = patrol.state if patrol else ""
        if failing and patrol and patrol.enabled:
            state = f"{failing} failing"
        due = patrol.next_run if topic and patrol else None
        rows.append(
            {"topic": name, "sources": topic and len(topic.by_address), "next": due, "state": problems.get(name, state)}
        )
    return rows


async def latest_digests(ctx: Context, topic: str = "") -> list[Digest]:
    files = Topics(ctx.folder)
    return await Digests(ctx).latest(*([files.find(topic)] if topic else files.files))


async def _rate(ctx: Context, number: int, rating: int) -> Result:
    item = await ITEMS.get(ctx, number)
    await ITEMS.update(ctx, number, rating=rating)
    receipt = f"Later digests will have {RATINGS[rating]} like “{one_line(item.title, 60)}”."
    return Result({"id": number, "rated": RATINGS[rating]}, receipt)


def _links(items: Iterable[Item]) -> tuple[str, ...]:
    return tuple(item.url for item in items if item.url)
