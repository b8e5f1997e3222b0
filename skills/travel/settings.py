"""The section `packs.travel` of the configuration."""

from __future__ import annotations

from datetime import date, timedelta
from typing import Annotated, Literal, TypeAlias
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from pulse_tui.sdk import Context, Duration, Settings


def _web_address(text: str) -> str:
    if urlsplit(text).scheme not in ("http", "https") or not urlsplit(text).netloc:
        raise ValueError("it must be an address that starts with https:// or http://")
    return text


def _address_or_off(text: str) -> str:
    return "" if text.lower() in ("off", "false", "no", "") else _web_address(text)


def _link_template(text: str) -> str:
    return _template(_web_address(text))


def _template(text: str) -> str:
    try:
        text.format(origin="", destination="", start=date.min, end=date.min)
    except (KeyError, IndexError, ValueError, AttributeError, TypeError) as error:
        raise ValueError("between braces it may have only origin, destination, start and end") from error
    return text


Address = Annotated[str, AfterValidator(_web_address)]
LinkTemplate = Annotated[str, AfterValidator(_link_template)]
Argument = Annotated[int | bool | Annotated[str, AfterValidator(_template)], Field(union_mode="left_to_right")]


class Services(Settings):
    towns: Address = "https://geocoding-api.open-meteo.com/v1/search"
    forecast: Address = "https://api.open-meteo.com/v1/forecast"
    past_weather: Address = "https://archive-api.open-meteo.com/v1/archive"
    guide: Address = "https://en.wikivoyage.org/w/api.php"
    map: Address = "https://overpass-api.de/api/interpreter"
    walking: Annotated[str, AfterValidator(_address_or_off)] = "https://routing.openstreetmap.de/routed-foot"
    """Empty if it is set to off. Distances are then estimates."""


class Links(Settings):
    """Pages for the person to open. Pulse never fetches them."""

    flights: LinkTemplate = (
        "https://www.google.com/travel/flights?q=Flights%20to%20{destination}%20from%20{origin}"
        "%20on%20{start}%20through%20{end}"
    )
    overland: LinkTemplate = "https://www.rome2rio.com/map/{origin}/{destination}"
    hotels: LinkTemplate = "https://www.booking.com/searchresults.html?ss={destination}&checkin={start}&checkout={end}"
    map: Address = "https://www.openstreetmap.org/"
    entry_rules: Address = "https://www.iatatravelcentre.com/"
    official_advice: dict[str, Address] = {
        "AU": "https://www.smartraveller.gov.au/destinations",
        "CA": "https://travel.gc.ca/travelling/advisories",
        "CN": "https://cs.mfa.gov.cn/",
        "DE": "https://www.auswaertiges-amt.de/de/reiseundsicherheit",
        "FR": "https://www.diplomatie.gouv.fr/fr/conseils-aux-voyageurs/",
        "GB": "https://www.gov.uk/foreign-travel-advice",
        "NL": "https://www.nederlandwereldwijd.nl/reisadvies",
        "NZ": "https://www.safetravel.govt.nz/",
        "US": "https://travel.state.gov/",
    }
    """By the country of the passport."""


class FareServer(Settings):
    tool: str
    """An MCP server's tool, by the name that it has in Pulse."""
    arguments: dict[str, Argument]


class TravelSettings(Settings):
    calendar: bool = True
    watch: bool = True
    check_before: Duration = timedelta(hours=24)
    passport_months: Annotated[int, Field(ge=0, le=24)] = 6
    units: Literal["metric", "imperial"] = "metric"
    folder: str = "trips"
    """In the workspace, for the pages to take along."""
    contact: Annotated[str, Field(pattern=r"^[ -~]*$")] = ""
    """A mail or web address, which the services ask to be sent with each request."""
    services: Services = Services()
    links: Links = Links()
    fares: FareServer | None = None


Ctx: TypeAlias = Context[TravelSettings]
