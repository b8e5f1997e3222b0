"""Searching, by reading the JSON that the search page requests. The page's own text hides the salaries."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any
from urllib.parse import quote, urlencode

from pulse_tui.sdk import BadInput, did_you_mean

from ...formats.pay import read_pay
from ...settings import Ctx
from ...store import BOSS, Listing
from .facts import Facts
from .visit import Heard, Visit, visiting

PAUSE_SECONDS = 2
"""Between two requests of a search."""


@dataclass
class Search:
    ctx: Ctx
    city: str
    searches = True

    @property
    def name(self) -> str:
        return f"{BOSS}:{self.city}"

    async def find(self, keywords: list[str], wanted: Callable[[Listing], bool]) -> AsyncIterator[list[Listing]]:
        facts = Facts.load(self.ctx)
        if not (city := facts.city(self.city)):
            names = [name for entry in facts.cities for name in entry.split()]
            raise BadInput(f"Pulse has no BOSS Zhipin code for the city '{self.city}'.", did_you_mean(self.city, names))
        for keyword in keywords:
            listings: dict[str, Listing] = {}
            query = urlencode({"query": keyword, "city": facts.cities[city]})
            try:
                async with visiting(self.ctx) as visit:
                    await visit.go(f"{facts.paths['search']}?{query}")
                    await self._list(visit, listings)
                    await self._describe(visit, listings, [key for key, each in listings.items() if wanted(each)])
            except Exception:
                yield list(listings.values())  # so that what was read is not asked for again
                raise
            yield list(listings.values())

    async def _list(self, visit: Visit, listings: dict[str, Listing]) -> None:
        for page in range(visit.settings.pages):
            if page:
                await self.ctx.sleep(PAUSE_SECONDS)
                await visit.element("card")
                await visit.find("card").last.evaluate("card => card.scrollIntoView()")
            heard = await visit.answer("list")
            try:
                data = _data(heard)
                jobs = [_listing(visit, job) for job in data["jobList"] if job.get("jobValidStatus", 1) == 1]
            except (KeyError, TypeError, AttributeError) as error:
                raise await visit.changed(f"the list of jobs lacks {error}", heard) from error
            listings |= {each.key: each for each in jobs}
            if not data.get("hasMore"):
                return

    async def _describe(self, visit: Visit, listings: dict[str, Listing], wanted: list[str]) -> None:
        async def described(key: str) -> bool:
            while heard := visit.take("detail"):
                try:
                    job = _data(heard)["jobInfo"]
                    if known := listings.get(job["encryptId"]):
                        listings[known.key] = replace(known, description=job["postDescription"].strip() or known.title)
                except (KeyError, TypeError, AttributeError) as error:
                    raise await visit.changed(f"a job's details lack {error}", heard) from error
            return bool(listings[key].description)

        first = next(iter(listings), "")
        for key in (each for each in wanted if each != first):
            await self.ctx.sleep(PAUSE_SECONDS)
            link = visit.page.locator(f'{visit.facts.selectors["card_link"]}[href*="/{quote(key, safe="~")}."]')
            await (await visit.element("card_body", visit.find("card").filter(has=link))).click()
            await visit.until(partial(described, key), f"no answer from {visit.facts.paths['detail']}")
        # The first card is open already, so a click on it requests nothing.
        if first in wanted and not await described(first):
            await visit.go(visit.facts.paths["job"].format(id=first))
            await visit.element("description")
            listings[first] = replace(listings[first], description=await visit.text("description"))


def _data(heard: Heard) -> Any:
    if heard.body.get("code") != 0:
        raise TypeError(f"a code of 0 ({heard.body.get('message', 'it is not JSON')})")
    return heard.body["zpData"]


def _listing(visit: Visit, job: dict[str, Any]) -> Listing:
    key = job["encryptJobId"]
    city = job.get("cityName") or ""
    return Listing(
        source=BOSS,
        key=key,
        title=job["jobName"].strip(),
        company=job["brandName"].strip(),
        url=visit.settings.url.rstrip("/") + visit.facts.paths["job"].format(id=key),
        place=" ".join(filter(None, [visit.facts.city(city) or city, job.get("areaDistrict")])),
        pay=str(read_pay(job.get("salaryDesc") or "", "CNY", "month") or ""),
        recruiter=job.get("encryptBossId") or "",
    )
