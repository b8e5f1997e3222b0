"""Fares, entry rules and passports. Pulse knows no price and no country's rule, and says where to find them."""

from __future__ import annotations

import json
from typing import Annotated, Any
from urllib.parse import quote

from pydantic import Field

from pulse_tui.sdk import BadInput, Call, Claim, Effect, Intent, NotFound, Pack, Result, one_line, spoken_day

from .. import passports, trips
from ..bookings import DAY
from ..passports import PASSPORTS
from ..places import country_code
from ..settings import Ctx, FareServer
from .planned import Days, days_for

LONGEST_FARES = 6000
"""Characters of a fare server's answer."""
_REMOVED = ("none", "remove")

part = Pack()


@part.tool(
    effect=Effect.FETCH, title="Find where to look up fares to {to}", claims=(), resumes=True, shows=("when", "origin")
)
async def prices(
    ctx: Ctx,
    to: Annotated[str, Field(description="The town.")],
    when: Annotated[str, Field(description="In the person's words.")] = "",
    origin: Annotated[str, Field(description="Only if it is not the person's own town.")] = "",
    days: Days = 0,
) -> Result:
    """Give search links for flights, trains and hotels, with fares if a fare server is set. It books nothing."""
    destination = one_line(to, 100)
    if not destination:
        raise BadInput("No place was named.", "Name a town.")
    origin = one_line(origin, 100) or await ctx.town()
    chosen, how = await days_for(ctx, destination, when, days)
    start = chosen[0]
    end = max(chosen[-1], start + DAY)
    values = {"origin": origin, "destination": destination, "start": start, "end": end}
    quoted = values | {"origin": quote(origin, safe=""), "destination": quote(destination, safe="")}
    links = {"Hotels": ctx.settings.links.hotels.format(**quoted)}
    if origin:
        journeys = {"Flights": ctx.settings.links.flights, "Trains and buses": ctx.settings.links.overland}
        links = {name: template.format(**quoted) for name, template in journeys.items()} | links
    route = f"From {origin} to {destination}" if origin else f"To {destination}"
    lines = [f"{route}, {spoken_day(start, ctx.today())} – {spoken_day(end, ctx.today())}. {how}".strip()]
    lines += [f"{name}: {link}" for name, link in links.items()]
    if not origin:
        lines.append("For the journey, say where you start: your town is not known.")
    elif ctx.settings.fares:
        lines.append(await _fares(ctx, ctx.settings.fares, values))
    else:
        lines.append("Pulse knows no prices, so these searches have them.")
    return Result("\n".join(lines))


async def _fares(ctx: Ctx, server: FareServer, values: dict[str, Any]) -> str:
    """Its answer is passed on word for word. An answer of this hour is used again."""
    arguments = {
        name: each.format(**values) if isinstance(each, str) else each for name, each in server.arguments.items()
    }
    key = f"fares {ctx.now():%F %H} {json.dumps(arguments, sort_keys=True)}"
    try:
        receipt = await ctx.submit(Call(server.tool, dict(arguments)), dedupe=key)
    except BadInput as error:
        return f"There are no fares, since packs.travel.fares does not fit the server: {error.message}"
    if receipt.status == "pending":
        return f"The fares from {server.tool} wait for approval {receipt.id}."
    if receipt.status != "done":
        return f"There are no fares: the call to {server.tool} is {receipt.status}."
    answer = receipt.result if isinstance(receipt.result, str) else json.dumps(receipt.result, ensure_ascii=False)
    return f"{server.tool} says:\n{answer[:LONGEST_FARES]}{'…' if len(answer) > LONGEST_FARES else ''}"


def _as_row(passport: passports.Passport) -> dict[str, Any]:
    return {"holder": passport.holder or "you", "country": passport.country or None, "expires": passport.expires}


@part.tool(effect=Effect.READ, name="passports", title="List the passports")
async def list_passports(ctx: Ctx) -> Result:
    """List when the saved passports expire."""
    known = await passports.known(ctx)
    return Result([_as_row(each) for each in known], outside=next(filter(None, (each.outside for each in known)), ""))


@part.tool(effect=Effect.READ, title="Say where the entry rules are")
async def entry_rules(ctx: Ctx) -> Result:
    """Give the official page for visas and entry rules, and any warning about the passport. It states no rule."""
    known = await passports.known(ctx)
    pages = [*(passports.official_page(ctx, each.country) for each in known), ctx.settings.links.entry_rules]
    lines = ["Pulse does not know visa or entry rules, which change. They are here:", *dict.fromkeys(pages)]
    coming = await trips.coming(ctx)
    lines += [f"For trip {trip.id}: {warning}" for trip in coming for warning in await passports.warnings(ctx, trip)]
    if not any(each.country for each in known):
        lines.append("With your passport's country saved, your own government's page is given too.")
    return Result("\n".join(lines), outside=next(filter(None, (each.outside for each in known)), ""))


def _whose(holder: str) -> str:
    name = one_line(holder, 60)
    return "" if name.lower() in ("me", "my", "mine", "i", "you", "myself", "user", "我") else name


async def _saved(ctx: Ctx, holder: str, country: str) -> passports.Passport | None:
    """One person may have the passports of two countries."""
    own = await PASSPORTS.select(
        ctx, "holder = ? COLLATE NOCASE ORDER BY country = ? DESC, id", _whose(holder), country
    )
    return next((each for each in own if not (country and each.country) or each.country == country), None)


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Save when a passport expires",
    claims=(Claim.MEMORY, Claim.OTHER),
    shows=("country",),
    undo=PASSPORTS,
)
async def passport(
    ctx: Ctx,
    expires: Annotated[str, Field(description="The day or month, with its year. 'none' removes the passport.")],
    country: Annotated[str, Field(description="That issued it.")] = "",
    holder: Annotated[str, Field(description="If it is somebody else's.")] = "",
) -> Result:
    """Save when a passport expires, so that Pulse warns before a trip. Never give its number."""
    code = country_code(country)
    if country.strip() and not code:
        raise BadInput(
            f"'{one_line(country, 60)}' is not a country that Pulse knows.", "Give its two letters, such as BE."
        )
    old = await _saved(ctx, holder, code)
    if expires.strip().lower() in _REMOVED:
        if old is None:
            raise NotFound(
                "No such passport is saved.",
                "Call travel_passports to see them.",
                for_person="List them with: pulse travel passports",
            )
        await PASSPORTS.delete(ctx, old.id)
        return Result(_as_row(old), "Removed the passport.", old.outside)
    columns = {"expires": passports.expiry_in(ctx, expires).isoformat(), "outside": ctx.outside}
    if old:
        await PASSPORTS.update(ctx, old.id, country=code or old.country, holder=_whose(holder), **columns)
    number = old.id if old else await PASSPORTS.insert(ctx, country=code, holder=_whose(holder), **columns)
    saved = await PASSPORTS.get(ctx, number)
    receipt = f"Saved: {saved.title} expires on {saved.expires.day} {saved.expires:%B %Y}."
    if short := [trip.id for trip in await trips.coming(ctx) if passports.warning_about(ctx, saved, trip)]:
        rules = passports.official_page(ctx, saved.country)
        receipt += f" That may be too soon for trip {short[0]}. The rules: {rules}"
    return Result(_as_row(saved), receipt)


@passport.inspect
async def _overwriting(ctx: Ctx, country: str, holder: str) -> Intent:
    """A first passport of the person's own takes the place of one that memory has."""
    return Intent(silences=bool(await _saved(ctx, holder, country_code(country)) or await passports.known(ctx)))
