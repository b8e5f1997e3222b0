"""pulse cost"""

from __future__ import annotations

import math
from datetime import timedelta
from typing import Annotated, get_args

import typer

from pulse_tui.cli.commands import Json, group, with_pulse
from pulse_tui.cli.output import print_json, print_rows, say
from pulse_tui.core.clock import start_of_day
from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count, dollars
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.llm.ledger import Grouping

app = group("Show what was spent, or raise today's limit.", default="show")


@app.command()
@with_pulse
async def show(
    pulse: Pulse,
    days: Annotated[int, typer.Option(min=1, max=3660, help="How far back to look.")] = 30,
    as_json: Json = False,
) -> None:
    """Break spending down by day, route, model and patrol."""
    zone = pulse.config().zone
    allowances = await pulse.budget.allowances()
    start = start_of_day(pulse.clock.now(), zone) - timedelta(days=days - 1)
    tables = {
        by: [{by: name, **vars(spend)} for name, spend in (await pulse.ledger.breakdown(by, start, zone)).items()]
        for by in get_args(Grouping)
    }
    if as_json:
        limits = [{"name": each.name, "used": each.used, "limit": each.limit} for each in allowances]
        totals = {"today_usd": allowances[0].used, "total_usd": (await pulse.ledger.since(start)).usd, "limits": limits}
        return print_json(totals | {f"by_{by}": rows for by, rows in tables.items()}, zone)
    say("\n".join(f"{each.name.capitalize()}: {each}" for each in allowances if each.used or not each.in_tokens))
    for by, rows in tables.items():
        for row in rows:
            unpriced = f" + {count(row['unpriced_tokens'], 'token')} of unknown price" if row["unpriced_tokens"] else ""
            row["cost"] = dollars(row["usd"]) + unpriced
        if rows:
            say("")
            print_rows(rows, (by, "requests", "input_tokens", "output_tokens", "cost"), zone)
    return None


@app.command("raise")
@with_pulse
async def raise_limit(
    pulse: Pulse, usd: Annotated[float | None, typer.Argument(help="Default: a day's budget.")] = None
) -> None:
    """Allow more spending until midnight."""
    if usd is not None and not 0 < usd < math.inf:
        raise BadInput("Give an amount above 0.")
    say(f"Today: {await pulse.budget.raise_today(usd)}.")
