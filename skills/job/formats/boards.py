"""A posting as Greenhouse, Lever and Ashby each give it. A field that must be there raises if it is not."""

from __future__ import annotations

import html
from typing import Any

from pulse_tui.sdk import html_to_text

from ..store import Listing
from .pay import Pay, period_in

SMALLEST_YEARLY = 20_000
_STRONG_CURRENCIES = ("USD", "EUR", "GBP", "CHF", "CAD", "AUD")
Json = dict[str, Any]


def from_greenhouse(job: Json, source: str, board: str) -> Listing:
    content = job["content"] or ""
    place = (job.get("location") or {}).get("name") or ""
    for _ in range(2):  # escaped once or twice
        content = content if "<" in content else html.unescape(content)
    return Listing(
        source=source,
        key=str(job["id"]),
        title=job["title"].strip(),
        company=job.get("company_name") or board,
        url=job["absolute_url"] or "",
        place=place,
        remote=_remote(None, place),
        pay=_best([_greenhouse_pay(each) for each in job.get("pay_input_ranges") or ()]),
        description=html_to_text(content),
    )


def from_lever(job: Json, source: str, board: str) -> Listing:
    categories = job.get("categories") or {}
    salary = job.get("salaryRange") or {}
    place = _joined(categories.get("location"), *categories.get("allLocations") or ())
    lists = [f"{each['text']}\n{html_to_text(each['content'])}" for each in job.get("lists") or ()]
    return Listing(
        source=source,
        key=str(job["id"]),
        title=job["text"].strip(),
        company=board,
        url=job.get("applyUrl") or job["hostedUrl"],
        place=place,
        remote=_remote(job.get("workplaceType"), place),
        pay=_best([_pay(salary.get("min"), salary.get("max"), salary.get("currency"), salary.get("interval"))]),
        description="\n".join(filter(None, [job["descriptionPlain"], *lists, job.get("additionalPlain")])),
    )


def from_ashby(job: Json, source: str, board: str) -> Listing:
    place = _joined(job.get("location"), *(each.get("location") for each in job.get("secondaryLocations") or ()))
    ranges = [
        _pay(each.get("minValue"), each.get("maxValue"), each.get("currencyCode"), each.get("interval"))
        for tier in (job.get("compensation") or {}).get("compensationTiers") or ()
        for each in tier.get("components") or ()
        if each.get("compensationType") == "Salary"
    ]
    return Listing(
        source=source,
        key=str(job.get("id") or job["jobUrl"]),
        title=job["title"].strip(),
        company=board,
        url=job.get("applyUrl") or job["jobUrl"],
        place=place,
        remote=_remote(job.get("workplaceType") or ("remote" if job.get("isRemote") else None), place),
        pay=_best(ranges),
        description=job.get("descriptionPlain") or html_to_text(job["descriptionHtml"] or ""),
    )


def _joined(*places: str | None) -> str:
    return "; ".join(dict.fromkeys(filter(None, places)))


def _remote(workplace: str | None, place: str) -> bool | None:
    kind = (workplace or "").lower().replace("-", "")
    if "remote" in f"{kind} {place.lower()}":
        return True
    return False if kind in ("onsite", "hybrid") else None


def _greenhouse_pay(given: Json) -> Pay | None:
    """It has no field for the period. The title may name one; otherwise only a sum too large for a month tells."""
    low, high = ((given.get(name) or 0) / 100 for name in ("min_cents", "max_cents"))
    currency = given.get("currency_type")
    is_large = high >= SMALLEST_YEARLY and currency in _STRONG_CURRENCIES
    return _pay(low, high, currency, period_in(given.get("title") or "") or ("year" if is_large else ""))


def _pay(low: float | None, high: float | None, currency: str | None, interval: str | None) -> Pay | None:
    if isinstance(high, int | float) and high > 0 and currency and (period := period_in(interval or "")):
        return Pay(low or high, high, currency.upper(), period)
    return None


def _best(ranges: list[Pay | None]) -> str:
    """Nothing, unless all of them can be compared."""
    known = [each for each in ranges if each]
    if len(known) < len(ranges) or len({each.currency for each in known}) != 1:
        return ""
    return str(max(known, key=lambda each: each.most_a_year))
