"""The services that answer a web search: search engines' public pages, Brave's API and SearXNG."""

from __future__ import annotations

import asyncio
from dataclasses import dataclass
from typing import Any

from pulse_tui.config.secrets import Secrets
from pulse_tui.config.settings import Search
from pulse_tui.core.clock import Clock
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.formats.html import html_to_text
from pulse_tui.net.http import Http, HttpError

BRAVE = "https://api.search.brave.com/res/v1"
MOST_RESULTS = 8
BRAVE_PAUSES = (1.1, 2.0)
"""Its smallest plan allows one search a second."""
ENGINE_SECONDS = 8
"""For each request to a keyless engine. All of them together must fit in the tool's time limit."""
ENGINE_NAMES = {
    "duckduckgo": "DuckDuckGo",
    "brave": "Brave",
    "mojeek": "Mojeek",
    "startpage": "Startpage",
    "yahoo": "Yahoo",
}
HOW_TO_CHOOSE = (
    "Type /start in the dashboard and choose 'Search the web', or run: pulse config set search.provider keyless"
)


@dataclass(frozen=True)
class Found:
    title: str
    url: str
    snippet: str


@dataclass(frozen=True)
class Findings:
    service: str
    """Who answered."""
    pages: list[Found]


class WebSearch:
    def __init__(self, settings: Search, http: Http, secrets: Secrets, clock: Clock) -> None:
        self._settings = settings
        self._http = http
        self._secrets = secrets
        self._clock = clock

    async def find(self, query: str) -> Findings:
        if not self._settings.is_chosen:
            raise BadInput("No search service has been chosen, so nothing was sent.", HOW_TO_CHOOSE)
        if not query.strip():
            raise BadInput("The query is empty.", "Give some words to search for.")
        if self._settings.provider == "keyless":
            return await self._keyless(query)
        if self._settings.provider == "searxng":
            return Findings("SearXNG", _pages(await self._searxng(query), address="url", snippet="content"))
        return Findings("Brave", _pages(await self._brave(query), address="url", snippet="description"))

    async def _keyless(self, query: str) -> Findings:
        """One engine at a time, so that a query reaches no more of them than it must."""
        failures = []
        found_nothing = []
        for engine in self._settings.engines:
            name = ENGINE_NAMES[engine]
            try:
                listed = await asyncio.to_thread(_ask_engine, engine, query, self._settings.region)
            except PulseError as error:
                failures.append(f"{name} {error.message}")
                continue
            if pages := _pages(listed, address="href", snippet="body"):
                return Findings(name, pages)
            found_nothing.append(name)  # a page that asks for a captcha looks the same, so the next is asked
        if found_nothing:
            return Findings(", ".join(found_nothing), [])
        hint = "Check that you are online, and wait a few minutes. /start offers other ways to search."
        raise PulseError(f"No search engine answered: {'; '.join(failures)}.", hint)

    async def _searxng(self, query: str) -> Any:
        address = f"{self._settings.base_url}".removesuffix("/search") + "/search"
        try:
            found = (await self._http.get(address, params={"q": query, "format": "json"})).json()
        except HttpError as error:
            if error.status == 403:
                error.hint = "SearXNG answers in JSON only if 'json' is under search.formats in its settings.yml."
            raise
        if not found.get("results") and (down := found.get("unresponsive_engines")):
            failed = ", ".join(": ".join(each[:2]) for each in down)
            raise PulseError(f"Nothing was found, but engines failed: {failed}.", "Try again in a few minutes.")
        return found.get("results", [])

    async def _brave(self, query: str) -> Any:
        pauses = iter(BRAVE_PAUSES)
        key = self._secrets.resolve(self._settings.api_key or "${BRAVE_API_KEY}", "search.api_key")
        headers = {"x-subscription-token": key, "accept": "application/json"}
        address = f"{self._settings.base_url or BRAVE}/web/search"
        params = {"q": query, "count": MOST_RESULTS}
        while True:
            try:
                answer = await self._http.get(address, params=params, headers=headers, follow_redirects=False)
                return (answer.json().get("web") or {}).get("results", [])
            except HttpError as error:
                if error.status in (401, 403, 422):
                    error.hint = "Brave says so for a wrong key (search.api_key), or a query that is too long."
                if error.status != 429 or (pause := next(pauses, None)) is None:
                    raise
                await self._clock.sleep(pause)


def _ask_engine(engine: str, query: str, region: str) -> list[dict[str, str]]:
    """Not through `DDGS.text`, which takes a refusal for no results, and asks every engine in place of one it lacks."""
    from ddgs.engines import ENGINES
    from ddgs.exceptions import DDGSException, TimeoutException

    from pulse_tui.net.proxies import proxy_for

    kind = ENGINES["text"].get(engine)
    if kind is None:
        raise PulseError("is switched off in this version of ddgs")
    try:
        results = kind(proxy=proxy_for(kind.search_url), timeout=ENGINE_SECONDS).search(query, region=region)
    except TimeoutException as error:
        raise PulseError("timed out") from error
    except DDGSException as error:
        raise PulseError("could not be reached") from error
    except Exception as error:  # the library reads pages that change without notice
        raise PulseError("sent a page that could not be read") from error
    if results is None:
        raise PulseError("refused")
    return [vars(result) for result in results]


def _pages(listed: list[dict[str, str]], *, address: str, snippet: str) -> list[Found]:
    """`address` and `snippet` are this service's names for those fields."""
    on_the_web = [each for each in listed if (each.get(address) or "").startswith(("http://", "https://"))]
    return [
        Found(html_to_text(each.get("title") or ""), each[address], html_to_text(each.get(snippet) or ""))
        for each in on_the_web[:MOST_RESULTS]
    ]
