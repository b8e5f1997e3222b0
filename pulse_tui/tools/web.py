"""Reading a page and searching the web."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import Any

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.execution import Instead
from pulse_tui.actions.public_web import Private, PrivateAddress, intent_to_fetch
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.formats.html import html_to_text, read_page
from pulse_tui.net.http import HttpError
from pulse_tui.safety.addresses import host_of, is_private, links_in
from pulse_tui.sdk import Effect, Intent, Pack, Result

BRAVE = "https://api.search.brave.com/res/v1"
MOST_RESULTS = 8
BRAVE_PAUSES = (1.1, 2.0)
"""Its smallest plan allows one search a second."""

pack = Pack()


@dataclass(frozen=True)
class Found:
    title: str
    url: str
    snippet: str


@pack.tool(effect=Effect.FETCH, title="Fetch {url}", time_limit="90s", claims=())
async def web_fetch(ctx: LiveContext, url: str, private: Private = False) -> Result:
    """Read one web page as text. Not for searching, logging in or sending forms."""
    try:
        answer = await ctx.fetch(url, private=private or is_private(host_of(url)))
    except PrivateAddress as error:
        raise Instead(error.message, web_fetch(error.url, private=True)) from error
    text = answer.text
    source = host_of(answer.url)
    caveat = f"\n\n[{answer.decoded.caveat}]" if answer.decoded.is_guess else ""
    if "html" in answer.media_type or (not answer.media_type and "<html" in text[:1000].lower()):
        page = await asyncio.to_thread(read_page, text, answer.url)
        body = f"{page.title}\n\n{page.text or '(The page has no text without JavaScript.)'}".strip()
        return Result(body + caveat, outside=source, links=(answer.url, *page.links, *links_in(page.text)))
    if answer.media_type.startswith(("image/", "audio/", "video/", "application/pdf")) or (answer.content and not text):
        raise PulseError(f"{url} is not text ({answer.media_type or 'of no stated type'}).")
    return Result(text + caveat, outside=source, links=(answer.url, *links_in(text)))


@web_fetch.inspect
async def _fetching(ctx: LiveContext, url: str, private: bool) -> Intent:
    return intent_to_fetch(url, private=private)


@pack.tool(effect=Effect.FETCH, title="Search the web for {query}", time_limit="60s", claims=())
async def web_search(ctx: LiveContext, query: str) -> Result:
    """Search the web for current facts. Not for an address that you already have: use web_fetch."""
    settings = ctx.config.search
    if settings.provider == "searxng":
        listed = await _searxng(ctx, query)
    elif ctx.config.can_search:
        listed = await _brave(ctx, query)
    else:
        raise BadInput("No search provider is set.", "Set search.provider to brave or searxng.")
    found = [
        Found(
            html_to_text(each.get("title") or ""),
            each["url"],
            html_to_text(each.get("description") or each.get("content") or ""),
        )
        for each in listed[:MOST_RESULTS]
        if each.get("url")
    ]
    return Result(found, outside="a web search", links=tuple(each.url for each in found))


async def _searxng(ctx: LiveContext, query: str) -> Any:
    address = f"{ctx.config.search.base_url}".removesuffix("/search") + "/search"
    try:
        found = (await ctx.http.get(address, params={"q": query, "format": "json"})).json()
    except HttpError as error:
        if error.status == 403:
            error.hint = "SearXNG answers in JSON only if 'json' is under search.formats in its settings.yml."
        raise
    if not found.get("results") and (down := found.get("unresponsive_engines")):
        raise PulseError(f"Nothing was found, but engines failed: {', '.join(': '.join(each[:2]) for each in down)}.")
    return found.get("results", [])


async def _brave(ctx: LiveContext, query: str) -> Any:
    settings = ctx.config.search
    pauses = iter(BRAVE_PAUSES)
    key = ctx.services.secrets.resolve(settings.api_key or "${BRAVE_API_KEY}", "search.api_key")
    headers = {"x-subscription-token": key, "accept": "application/json"}
    address = f"{settings.base_url or BRAVE}/web/search"
    params = {"q": query, "count": MOST_RESULTS}
    while True:
        try:
            answer = await ctx.http.get(address, params=params, headers=headers, follow_redirects=False)
            return (answer.json().get("web") or {}).get("results", [])
        except HttpError as error:
            if error.status in (401, 403, 422):
                error.hint = "Brave says so for a wrong key (search.api_key), or a query that is empty or too long."
            if error.status != 429 or (pause := next(pauses, None)) is None:
                raise
            await ctx.db.clock.sleep(pause)
