"""The form for a passport, and the sample trip."""

from __future__ import annotations

import json
from datetime import timedelta

from pulse_tui.sdk import FormField, Pack, Samples, Setup, replace_file

from .settings import Services
from .tools.booked import import_file
from .tools.going import passport
from .tools.planned import plan

part = Pack()


@part.setup(
    "Watch over your trips",
    about="a check before you leave",
    intro="Bookings in your mail become trips by themselves. Pulse keeps a passport's last day, and never its number.",
    fields=[
        FormField("Passport expires", example="3 June 2031", optional=True),
        FormField("Passport's country", example="Belgium", optional=True),
    ],
)
async def watch_over(setup: Setup, expires: str, country: str) -> str:
    saved = (await setup.call(passport(expires, country))).summary if expires.strip() else ""
    await setup.start("watch")
    return f"{saved} Each trip is checked a day before you leave.".strip()


@part.sample
async def sample(samples: Samples) -> None:
    """Every service is a file of the demo's own. No file can measure walks, so they are estimates."""
    first = samples.context().today()
    daily = {
        "time": [str(first + timedelta(days)) for days in range(16)],
        "temperature_2m_min": [12, 13, 11, 12] * 4,
        "temperature_2m_max": [19, 21, 17, 20] * 4,
        "precipitation_sum": [0, 0, 6, 0] * 4,
    }
    for name in ("forecast", "past_weather"):
        replace_file(samples.folder / f"{name}.json", json.dumps({"daily": daily}).encode())
    services = {name: f"{samples.url}/{name}.json" for name in Services.model_fields}
    with samples.trying((), {"services": services | {"walking": "off"}}):
        await samples.call(import_file(samples.folder / "lisbon.html"))
        await samples.call(passport(str(first + timedelta(days=120)), "BE"))
        await samples.call(plan("Lisbon"))
