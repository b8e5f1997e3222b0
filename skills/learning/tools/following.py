"""Following a course or an arXiv subject. The news pack reads the feed, and its items come to the reading list."""

from __future__ import annotations

import re
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, News, NotFound, Pack, Result, did_you_mean, one_line

from ..settings import NO_NEWS, Ctx
from ..sources import web_address
from ..store import FEEDS, start_nudging

PATROL = "learning.feeds"
_ARCHIVES = (
    *("astro-ph", "cond-mat", "cs", "econ", "eess", "gr-qc", "hep-ex", "hep-lat", "hep-ph", "hep-th", "math"),
    *("math-ph", "nlin", "nucl-ex", "nucl-th", "physics", "q-bio", "q-fin", "quant-ph", "stat"),
)
_SUBJECT = re.compile(
    r"(?i)(?:arxiv[: ]+|https?://(?:www\.)?arxiv\.org/list/)?([a-z-]+)(\.[a-z-]+)?(?:/(?:new|recent))?"
)

part = Pack()


@part.tool(effect=Effect.STORE, silences=False, title="Learn from {source}", claims=Claim.OTHER, shows=("about",))
async def follow(
    ctx: Ctx,
    source: Annotated[str, Field(description="A course's feed, or an arXiv subject such as cs.CL.")],
    about: Annotated[str, Field(description="Which papers are wanted.")] = "",
    name: str = "",
) -> Result:
    """Have a course's lessons or new arXiv papers put on the reading list. For news, use intel_follow."""
    url, usual_name = _feed_of(source)
    topic = one_line(name, 60) or usual_name
    followed = await _news(ctx).follow(topic, url, about=about)
    # arXiv brings hundreds a day, of which a digest chooses a few. Of a course, every lesson counts.
    only_chosen = bool(about) or (urlsplit(url).hostname or "").endswith("arxiv.org")
    if not await ctx.db.value("SELECT count(*) FROM learning_feeds WHERE topic = ?", topic):
        await FEEDS.insert(ctx, topic=topic, only_chosen=only_chosen, position=0)
    await ctx.patrols.switch(PATROL, True)
    await start_nudging(ctx)
    what = "What its digests choose" if only_chosen else "Each of its entries"
    receipt = f"{followed or f'Following {url} waits for approval.'} {what} will come to the reading list."
    return Result({"topic": topic, "feed": url}, receipt, without_effect=not followed)


@follow.inspect
async def _following(ctx: Ctx, source: str) -> Intent:
    _news(ctx)
    return Intent(destinations=(_feed_of(source)[0],), schedules=True)  # the news pack's own call weighs the address


@part.tool(effect=Effect.STORE, silences=True, title="Stop learning from {topic}", claims=Claim.OTHER, undo=FEEDS)
async def unfollow(ctx: Ctx, topic: str) -> Result:
    """Stop putting a followed course or arXiv subject on the reading list."""
    feeds = {row["id"]: row["topic"] for row in await ctx.db.all("SELECT id, topic FROM learning_feeds")}
    if len(fitting := ctx.named(topic, feeds)) != 1:
        hint = did_you_mean(topic, feeds.values())
        raise NotFound(f"No one feed called '{one_line(topic, 60)}' comes to the reading list.", hint)
    await FEEDS.delete(ctx, fitting[0])
    name = feeds[fitting[0]]
    return Result({"topic": name}, f"Nothing more of {name} comes to the reading list. It is still a news topic.")


def _news(ctx: Ctx) -> News:
    if not (news := ctx.provider_of(News)):
        raise BadInput(*NO_NEWS)
    return news


def _feed_of(source: str) -> tuple[str, str]:
    """Its address, and a name for its topic."""
    subject = _SUBJECT.fullmatch(source.strip())
    if subject and subject[1].lower() in _ARCHIVES:
        within = subject[2] or ""
        name = subject[1].lower() + (within.upper() if len(within) == len(".CL") else within.lower())
        return f"https://rss.arxiv.org/rss/{name}", f"arXiv {name}"
    if not (url := web_address(source)):
        hint = "Give a feed's address with https://, or a subject such as cs.CL or quant-ph."
        raise BadInput(f"'{one_line(source, 60)}' is neither a web address nor an arXiv subject.", hint)
    parts = urlsplit(url)
    words = re.findall(r"[^\W_]+", f"{parts.hostname} {parts.path} {parts.query}")
    return url, " ".join(each for each in words if each not in ("www", "feed", "rss", "atom", "xml", "index"))
