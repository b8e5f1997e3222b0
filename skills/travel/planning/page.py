"""The page to take along: one file with no script and nothing to load, so that it opens without a connection."""

from __future__ import annotations

from collections.abc import Iterable
from html import escape

from ..settings import Ctx
from ..trips import Trip
from . import packing, wording
from .wording import Line

_STYLE = """
:root { color-scheme: light dark; }
body { font: 1rem/1.45 system-ui, sans-serif; max-width: 42rem; margin: 0 auto; padding: 1rem; }
h1 { margin-bottom: 0; }
h2 { font-size: 1.1rem; margin-top: 2rem; border-bottom: 1px solid #8886; break-after: avoid; }
ul { list-style: none; padding: 0; }
li { margin: .7rem 0; break-inside: avoid; overflow-wrap: anywhere; }
.day li { display: grid; grid-template-columns: 3.9rem 1fr; }
small { display: block; opacity: .8; }
"""
_POLICY = "default-src 'none'; style-src 'unsafe-inline'"


def _section(heading: str, items: Iterable[str], kind: str = "") -> str:
    listed = "\n".join(f"<li>{item}</li>" for item in items)
    return listed and f'<h2>{escape(heading)}</h2>\n<ul class="{kind}">\n{listed}\n</ul>'


def _link(url: str, text: str) -> str:
    return f'<a href="{escape(url)}">{escape(text)}</a>' if url.startswith(("https://", "http://")) else ""


def _line(ctx: Ctx, line: Line) -> str:
    details = []
    if line.stop and (sight := line.stop.sight).name:
        at = sight.position
        on_map = f"{ctx.settings.links.map}?mlat={at[0]}&mlon={at[1]}&zoom=17" if at else ""
        price = sight.price and f"Price in the guide: {sight.price}"
        facts = [escape(sight.address), escape(price), _link(on_map, "Map"), _link(sight.source, "Source")]
        details = [escape(sight.about), " · ".join(filter(None, facts))]
    small = "".join(f"<small>{each}</small>" for each in details if each)
    return f"<b>{escape(line.time)}</b><span>{escape(line.text)}{small}</span>"


def _booked(ctx: Ctx, trip: Trip) -> Iterable[str]:
    for booking in trip.bookings:
        details = [_link(value, name) or escape(f"{name}: {value}") for name, value in booking.details().items()]
        yield f"{escape(booking.in_words(ctx))}<small>{' · '.join(details)}</small>"


def page_of(ctx: Ctx, trip: Trip) -> str:
    to_pack = (f'<label><input type="checkbox"> {escape(item)}</label>' for item in packing.items_for(trip))
    parts = [
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">',
        '<meta name="viewport" content="width=device-width, initial-scale=1">',
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">',
        f"<title>{escape(trip.name)}</title>\n<style>{_STYLE}</style>",
        f"<h1>{escape(trip.name)}</h1>\n<p>{escape(trip.when(ctx.today()))}</p>",
        _section("Booked", _booked(ctx, trip)),
        *(_section(day.heading, (_line(ctx, line) for line in day.lines), "day") for day in wording.days_of(ctx, trip)),
        _section("To pack", to_pack),
        _section("Notes", map(escape, wording.notes_on(trip))),
        _section("Sources", (f"<small>{escape(credit)}</small>" for credit in wording.credits_of(trip))),
    ]
    return "\n".join(filter(None, parts)) + "\n</html>\n"
