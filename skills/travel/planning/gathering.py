"""All that a plan is made from. A service that is down takes nothing else with it, and is named among the lacks."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import date

from pulse_tui.sdk import BadInput, one_line

from ..formats.reservation import Location
from ..places import located, plain
from ..placing import name_of_zone
from ..services import open_meteo, openstreetmap, wikivoyage
from ..services.asking import Unavailable
from ..services.open_meteo import Town, Weather
from ..services.sights import Sight, metres_between
from ..settings import Ctx

MOST_SIGHTS = 600
"""The best known, of each of sights and restaurants."""
_SAME_SPOT = 300
"""Metres within which two places of one name are one."""


@dataclass
class Material:
    town: Town
    sights: list[Sight] = field(default_factory=list)
    weather: dict[date, Weather] = field(default_factory=dict)
    lacks: list[str] = field(default_factory=list)
    credits: list[str] = field(default_factory=list)


async def find_town(ctx: Ctx, words: str, country: str = "") -> Material:
    words = one_line(words, 100)
    if not plain(words):
        raise BadInput("No place was named.", "Name a town.")
    try:
        town = await open_meteo.town_named(ctx, words, country)
    except Unavailable as error:
        name, _, rest = (part.strip() for part in words.partition(","))
        place = Location(town=name, country=country or rest)
        known = await asyncio.to_thread(located, place, None, ctx.zone, is_stop=True)
        town = Town(name, known.country, known.zone or name_of_zone(ctx.zone, ctx.now()))
        lack = f"the town's own position, without which the map and weather may be missing. {error}"
        return Material(town, lacks=[lack])
    if town is None:
        raise BadInput(f"No town called '{words}' was found.", "Try its English name, or the nearest larger town.")
    return Material(town)


async def gather(ctx: Ctx, material: Material, days: Sequence[date], diet: str) -> None:
    await ctx.progress(f"Reading about {material.town.name}")
    from_guide = await _from_guide(ctx, material)
    if material.town.position is None:  # the guide's own places then show where the town is
        placed = sorted(each.position for each in from_guide if each.position)
        material.town = replace(material.town, position=placed[len(placed) // 2] if placed else None)
    from_map = await _from_map(ctx, material, diet)
    merged = sorted(_merged([*from_guide, *from_map]), key=lambda each: -each.fame)
    for is_meal in (False, True):
        material.sights += [each for each in merged if each.is_meal == is_meal][:MOST_SIGHTS]
    await _add_weather(ctx, material, days)


async def _from_guide(ctx: Ctx, material: Material) -> list[Sight]:
    try:
        guide = await wikivoyage.guide_to(ctx, material.town)
    except Unavailable as error:
        material.lacks.append(f"Wikivoyage's sights. {error}")
        return []
    if guide is None:
        material.lacks.append(f"a guide: Wikivoyage lists nothing under {material.town.name}.")
        return []
    material.credits.append(guide.credit)
    material.lacks += filter(None, [guide.lacks])
    return guide.sights


async def _from_map(ctx: Ctx, material: Material, diet: str) -> list[Sight]:
    if material.town.position is None:
        return []
    try:
        sights = await openstreetmap.sights_around(ctx, material.town.position, diet)
    except Unavailable as error:
        material.lacks.append(f"the map's opening hours and restaurants. {error}")
        return []
    material.credits.append(openstreetmap.CREDIT)
    return sights


def _merged(sights: Sequence[Sight]) -> list[Sight]:
    """The guide comes first, and keeps its words. The map's hours count over its own, since programs can read them."""
    kept: list[Sight] = []
    places: dict[str, int] = {}
    for sight in sights:
        keys = [key for key in (sight.wikidata, plain(sight.name), plain(sight.other_name)) if key]
        twins = (
            places[key] for key in keys if key in places and (key == sight.wikidata or _is_at(kept[places[key]], sight))
        )
        if (place := next(twins, None)) is None:
            place = len(kept)
            kept.append(sight)
        else:
            first = kept[place]
            kept[place] = replace(
                first,
                position=first.position or sight.position,
                features=first.features or sight.features,
                hours=(sight.hours if sight.features else "") or first.hours or sight.hours,
                fame=first.fame + sight.fame if sight.features and not first.features else max(first.fame, sight.fame),
            )
        places |= dict.fromkeys(keys, place)
    return kept


def _is_at(first: Sight, second: Sight) -> bool:
    return not (first.position and second.position) or metres_between(first.position, second.position) < _SAME_SPOT


async def _add_weather(ctx: Ctx, material: Material, days: Sequence[date]) -> None:
    if material.town.position is None:
        return
    if days[0] <= ctx.today() + open_meteo.FORECAST_REACH:
        try:
            material.weather = await open_meteo.forecast(ctx, material.town)
        except Unavailable as error:
            material.lacks.append(f"the forecast. {error}")
    if later := [day for day in days if day not in material.weather]:
        try:
            material.weather |= await open_meteo.season(ctx, material.town, later)
        except Unavailable as error:
            material.lacks.append(f"the season's usual weather. {error}")
    material.credits.append(open_meteo.CREDIT)
