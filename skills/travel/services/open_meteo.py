"""Towns, the forecast and the usual weather of a season, from Open-Meteo."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from statistics import fmean
from typing import Any
from zoneinfo import ZoneInfo

from pulse_tui.sdk import one_line

from ..places import country_code, plain
from ..settings import Ctx
from .asking import Service, ask

CREDIT = "Weather and towns: Open-Meteo (CC BY 4.0), https://open-meteo.com/"
FORECAST_REACH = timedelta(days=15)
SEASON_YEARS = 5
_TOWNS = Service("Open-Meteo", 0.2, timedelta(days=90))
_FORECAST = Service("Open-Meteo", 0.2, timedelta(hours=3), stays_true=False)
_PAST = Service("Open-Meteo", 0.2, timedelta(days=90))
_MEASURED = ("temperature_2m_min", "temperature_2m_max", "precipitation_sum")
_AROUND = 7
"""Days before and after a date that count as its season."""
_WET = 1.0
"""Millimetres in a day."""
_WARNINGS = {
    "thunderstorms": (95, 96, 99),
    "freezing rain": (56, 57, 66, 67),
    "snow": (73, 75, 85, 86),
    "heavy rain": (65, 82),
}
"""By WMO weather code."""


@dataclass(frozen=True)
class Town:
    name: str
    country: str
    zone: str
    position: tuple[float, float] | None = None
    region: str = ""
    country_name: str = ""


@dataclass(frozen=True)
class Weather:
    low: float
    high: float
    rain: float
    """Millimetres."""
    code: int = 0
    gusts: float = 0
    """Kilometres an hour."""
    wet_share: float | None = None
    """For a season and not a forecast: how many of its days have had rain."""

    @property
    def is_wet(self) -> bool:
        return self.wet_share is None and self.rain >= 3

    @property
    def may_rain(self) -> bool:
        return self.rain >= _WET if self.wet_share is None else self.wet_share >= 0.2

    @property
    def warning(self) -> str:
        """Empty for weather that nobody needs to be told of."""
        extremes = {
            "heavy rain": self.rain >= 15,
            "storm gusts": self.gusts >= 70,
            "great heat": self.high >= 35,
            "hard frost": self.low <= -8,
        }
        named = [name for name, codes in _WARNINGS.items() if self.code in codes]
        return next(iter([*named, *(name for name, holds in extremes.items() if holds)]), "")

    def in_words(self, units: str) -> str:
        low, high = (round(each * 1.8 + 32 if units == "imperial" else each) for each in (self.low, self.high))
        warmth = f"{low} to {high} {'°F' if units == 'imperial' else '°C'}"
        if self.wet_share is not None:
            wet_days = round(self.wet_share * 10)
            return f"usually {warmth}, {f'with rain on {wet_days} days in 10' if wet_days > 1 else 'and mostly dry'}"
        sky = "rain" if self.is_wet else "some rain" if self.may_rain else "dry"
        return f"forecast {warmth}, {self.warning or sky}"


async def town_named(ctx: Ctx, words: str, country: str = "") -> Town | None:
    """The service searches by the town alone, so the rest of 'Paris, Texas' picks among its answers."""
    name, *regions = (part.strip() for part in words.replace("，", ",").split(","))
    is_chinese = any("\u4e00" <= letter <= "\u9fff" for letter in name)
    parameters = {"name": name, "count": 20, "language": "zh" if is_chinese else "en"}
    towns = await ask(ctx, _TOWNS, ctx.settings.services.towns, parameters, _towns, list[Town])
    towns = [town for town in towns if country in ("", town.country)]

    def fit(town: Town) -> int:
        names = (plain(town.region), plain(town.country_name))
        return sum(plain(region) in names or country_code(region) == town.country for region in regions)

    return max(towns, key=fit, default=None)


def _towns(answer: Any) -> list[Town]:
    return [
        Town(
            name=one_line(each["name"], 100),
            country=country_code(each.get("country_code", "")),
            zone=ZoneInfo(each["timezone"]).key,
            position=(float(each["latitude"]), float(each["longitude"])),
            region=one_line(each.get("admin1", ""), 100),
            country_name=one_line(each.get("country", ""), 100),
        )
        for each in answer.get("results", [])
        if each.get("timezone")
    ]


def _at(town: Town) -> dict[str, object]:
    latitude, longitude = town.position or (0, 0)
    return {"latitude": latitude, "longitude": longitude, "timezone": "auto"}


def _days(answer: Any) -> dict[date, Weather]:
    """A value that is not known is null."""
    daily = answer["daily"]
    unknown = [0] * len(daily["time"])
    columns = [daily[name] for name in ("time", *_MEASURED)]
    columns += [daily.get(name, unknown) for name in ("weather_code", "wind_gusts_10m_max")]
    return {
        date.fromisoformat(day): Weather(float(low), float(high), float(rain or 0), int(code or 0), float(gusts or 0))
        for day, low, high, rain, code, gusts in zip(*columns, strict=True)
        if low is not None and high is not None
    }


async def forecast(ctx: Ctx, town: Town) -> dict[date, Weather]:
    daily = ",".join((*_MEASURED, "weather_code", "wind_gusts_10m_max"))
    parameters = _at(town) | {"daily": daily, "forecast_days": FORECAST_REACH.days + 1}
    return await ask(ctx, _FORECAST, ctx.settings.services.forecast, parameters, _days, dict[date, Weather])


async def season(ctx: Ctx, town: Town, days: Sequence[date]) -> dict[date, Weather]:
    """What the same time of year was like in the last whole years."""
    last_year = (ctx.today() - timedelta(days=_AROUND)).year - 1  # the archive is some days behind
    span = {"start_date": f"{last_year - SEASON_YEARS + 1}-01-01", "end_date": f"{last_year}-12-31"}
    parameters = _at(town) | span | {"daily": ",".join(_MEASURED)}
    usual = await ask(ctx, _PAST, ctx.settings.services.past_weather, parameters, _usual, dict[int, Weather])
    return {day: usual[number] for day in days if (number := day.timetuple().tm_yday) in usual}


def _usual(answer: Any) -> dict[int, Weather]:
    """By the day of the year."""
    alike: dict[int, list[Weather]] = {}
    for day, weather in _days(answer).items():
        for distance in range(-_AROUND, _AROUND + 1):
            alike.setdefault((day + timedelta(days=distance)).timetuple().tm_yday, []).append(weather)
    return {
        number: Weather(
            low=round(fmean(each.low for each in days), 1),
            high=round(fmean(each.high for each in days), 1),
            rain=0,
            wet_share=round(sum(each.rain >= _WET for each in days) / len(days), 2),
        )
        for number, days in alike.items()
    }
