"""pulse events, and pulse sql"""

from __future__ import annotations

import asyncio
from contextlib import suppress
from datetime import tzinfo
from typing import Annotated

import typer

from pulse_tui.cli.commands import Json, Limit, with_pulse
from pulse_tui.cli.output import print_either, print_json, print_rows
from pulse_tui.core.events import Event
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.query import run_query


@with_pulse
async def events(
    pulse: Pulse,
    follow: Annotated[
        bool, typer.Option("--follow", "-f", help="Keep printing; with --json, one object a line.")
    ] = False,
    after: Annotated[int | None, typer.Option(metavar="ID", min=0, help="Replay everything after this event.")] = None,
    kind: Annotated[str, typer.Option(help="Only kinds that start like this, such as 'action'.")] = "",
    limit: Annotated[int | None, typer.Option(min=0, help="How many to list; 0 means all. Default: 50.")] = None,
    as_json: Json = False,
) -> None:
    """Print the event log, oldest first."""
    zone = pulse.config().zone
    last = await pulse.events.last_id()
    if after is None:
        past = await pulse.events.latest(50 if limit is None else limit, kind)
    else:
        past = await pulse.events.after(after, kind, limit or 0)
    if as_json and not follow:
        return print_json(past, zone)
    for event in past:
        _print(event, zone, as_json)
    if follow:
        with suppress(asyncio.CancelledError):
            async for batch in pulse.events.follow(
                max([after if after is not None else last, *(each.id for each in past)])
            ):
                for event in batch:
                    if event.kind.startswith(kind):
                        _print(event, zone, as_json)
    return None


def _print(event: Event, zone: tzinfo, as_json: bool) -> None:
    line = f"{event.id}  {event.time.astimezone(zone):%F %T}  {event.kind}  {event.details}"
    print_either(event, line, zone, as_json=as_json)


@with_pulse
async def sql(pulse: Pulse, query: str, limit: Limit = 0, as_json: Json = False) -> None:
    """Run one SELECT over the views messages, llm_logs, tool_logs, memory and events."""
    table = await asyncio.to_thread(run_query, pulse.db.path, query, limit)
    names = [f"{name}_{at + 1}" if name in table.columns[:at] else name for at, name in enumerate(table.columns)]
    rows = [dict(zip(names, row, strict=True)) for row in table.rows]
    print_rows(rows, names, pulse.config().zone, as_json=as_json, empty="No rows.")
