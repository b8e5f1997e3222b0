"""Companies' public boards on Greenhouse, Lever and Ashby, which need no login."""

from __future__ import annotations

import html
import json
import re
from collections.abc import AsyncIterator, Callable
from dataclasses import dataclass
from typing import Any
from urllib.parse import quote

from pulse_tui.sdk import BadInput, HttpError, PulseError, describe, html_to_text, replace_file

from .pay import Pay, period_in
from .postings import Listing
from .settings import Ctx

KINDS = ("greenhouse", "lever", "lever_eu", "ashby")
LARGEST, PAGE, MOST_PAGES = 60_000_000, 100, 50
SMALLEST_YEARLY = 20_000
"""Greenhouse names no period. Anything less could be for an hour or a month, and so is unknown."""
Json = dict[str, Any]


@dataclass
class Board:
    ctx: Ctx
    kind: str
    board: str
    searches = False
    _body = b""

    @property
    def name(self) -> str:
        return f"{self.kind}:{self.board}"

    async def find(self, keywords: list[str], wanted: Callable[[Listing], bool]) -> AsyncIterator[list[Listing]]:
        read = {"greenhouse": self._greenhouse, "ashby": self._ashby}.get(self.kind, self._lever)
        try:
            found = await read(quote(self.board, safe=""))
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            file = self.ctx.folder / "snapshots" / re.sub(r"\W", "-", self.name)
            replace_file(file, self._body)
            raise PulseError(f"Its answer has changed ({describe(error)}).", f"It is saved in {file}.") from error
        yield found

    async def _get(self, path: str) -> Any:
        try:
            answer = await self.ctx.http.get(getattr(self.ctx.settings.apis, self.kind) + path, max_bytes=LARGEST)
        except HttpError as error:
            if error.status == 404:
                hint = "Use the name in the address of the company's job page."
                raise BadInput(f"There is no board '{self.board}'.", hint) from error
            raise
        self._body = answer.content
        return json.loads(answer.text)

    async def _greenhouse(self, board: str) -> list[Listing]:
        answer = await self._get(f"/v1/boards/{board}/jobs?content=true&pay_transparency=true")
        return [self._from_greenhouse(job) for job in _listed(answer["jobs"])]

    def _from_greenhouse(self, job: Json) -> Listing:
        content, place = job["content"] or "", (job.get("location") or {}).get("name") or ""
        for _ in range(2):  # escaped once or twice
            content = content if "<" in content else html.unescape(content)
        ranges = [
            ((each.get("min_cents") or 0) / 100, each["max_cents"] / 100, each.get("currency_type"), "year")
            for each in job.get("pay_input_ranges") or ()
            if (each.get("max_cents") or 0) / 100 >= SMALLEST_YEARLY
        ]
        return Listing(
            source=self.name,
            key=str(job["id"]),
            title=job["title"].strip(),
            company=job.get("company_name") or self.board,
            url=job["absolute_url"] or "",
            place=place,
            remote=_remote(None, place),
            pay=_pay(ranges),
            description=html_to_text(content),
        )

    async def _lever(self, board: str) -> list[Listing]:
        found: list[Listing] = []
        for page in range(MOST_PAGES):
            jobs = _listed(await self._get(f"/v0/postings/{board}?mode=json&skip={page * PAGE}&limit={PAGE}"))
            found += map(self._from_lever, jobs)
            if len(jobs) < PAGE:
                break
        return found

    def _from_lever(self, job: Json) -> Listing:
        categories, salary = job.get("categories") or {}, job.get("salaryRange") or {}
        place = _joined(categories.get("location"), *categories.get("allLocations") or ())
        lists = [f"{each['text']}\n{html_to_text(each['content'])}" for each in job.get("lists") or ()]
        return Listing(
            source=self.name,
            key=str(job["id"]),
            title=job["text"].strip(),
            company=self.board,
            url=job.get("applyUrl") or job["hostedUrl"],
            place=place,
            remote=_remote(job.get("workplaceType"), place),
            pay=_pay([(salary.get("min"), salary.get("max"), salary.get("currency"), salary.get("interval"))]),
            description="\n".join(filter(None, [job["descriptionPlain"], *lists, job.get("additionalPlain")])),
        )

    async def _ashby(self, board: str) -> list[Listing]:
        answer = await self._get(f"/posting-api/job-board/{board}?includeCompensation=true")
        return [self._from_ashby(job) for job in _listed(answer["jobs"]) if job.get("isListed") is not False]

    def _from_ashby(self, job: Json) -> Listing:
        place = _joined(job.get("location"), *(each.get("location") for each in job.get("secondaryLocations") or ()))
        ranges = [
            (each.get("minValue"), each.get("maxValue"), each.get("currencyCode"), each.get("interval"))
            for tier in (job.get("compensation") or {}).get("compensationTiers") or ()
            for each in tier.get("components") or ()
            if each.get("compensationType") == "Salary"
        ]
        return Listing(
            source=self.name,
            key=str(job.get("id") or job["jobUrl"]),
            title=job["title"].strip(),
            company=self.board,
            url=job.get("applyUrl") or job["jobUrl"],
            place=place,
            remote=_remote(job.get("workplaceType") or ("remote" if job.get("isRemote") else None), place),
            pay=_pay(ranges),
            description=job.get("descriptionPlain") or html_to_text(job["descriptionHtml"] or ""),
        )


def _listed(jobs: object) -> list[Json]:
    if not isinstance(jobs, list):
        raise TypeError("the jobs are not a list")
    return jobs


def _joined(*places: str | None) -> str:
    return "; ".join(dict.fromkeys(filter(None, places)))


def _remote(workplace: str | None, place: str) -> bool | None:
    kind = (workplace or "").lower().replace("-", "")
    return True if "remote" in f"{kind} {place.lower()}" else False if kind in ("onsite", "hybrid") else None


def _pay(ranges: list[tuple[Any, Any, Any, Any]]) -> str:
    """The best of the ranges, if they can be compared."""
    known = [
        Pay(low or high, high, currency.upper(), period)
        for low, high, currency, interval in ranges
        if isinstance(high, int | float) and high > 0 and currency and (period := period_in(interval or ""))
    ]
    comparable = len({each.currency for each in known}) == 1
    return str(max(known, key=lambda each: each.most_a_year)) if comparable else ""
