"""The views that packs declare. Nothing here knows a domain, so a new pack needs no web code."""

from __future__ import annotations

import asyncio
import math
import re
from collections import Counter
from datetime import MAXYEAR, MINYEAR, date, timedelta
from functools import partial

from starlette.requests import Request

from pulse_tui.app.listing import Listing
from pulse_tui.app.times import Times
from pulse_tui.app.view_values import in_table
from pulse_tui.app.week_layout import DAYS, blocks_by_day
from pulse_tui.core.errors import BadInput, NotFound
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line, visible
from pulse_tui.formats.cells import label
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.packs.desk import DeskView, monday_of, verb_of, views_of
from pulse_tui.sdk.views import Chart, ViewAction
from pulse_tui.web.acting import Acting, Filled, Submitted, action_button, key_from, page_json, times_of
from pulse_tui.web.routing import endpoint, number_in_query
from pulse_tui.web.server_state import server_state

ROWS_AT_FIRST = 100
MOST_BARS = 100
MOST_DAYS = 2000
_OPEN_KEY = "enter"


@endpoint("GET", "/views")
async def views(pulse: Pulse, request: Request) -> JsonObject:
    """List the views of the packs in use, and the packs that are not in use yet."""
    found = views_of(await pulse.packs.awake(), pulse.gate)
    last = {each.name for each in pulse.packs.usable() if each.is_always_awake}
    found.sort(key=lambda each: (each.skill.name in last, each.section))
    return {
        "views": [
            {"pack": each.skill.name, "view": _name_of(each), "title": each.view.title, "section": each.section}
            for each in found
        ],
        "dormant": [{"pack": each.name, "about": visible(each.description)} for each in await pulse.packs.dormant()],
    }


@endpoint("POST", "/views/{pack}")
async def start_using(pulse: Pulse, request: Request) -> JsonObject:
    """Start using a pack, so that its views are listed."""
    skill = await pulse.packs.load(request.path_params["pack"])
    for each in await pulse.packs.dormant():
        if each.name == skill.name:
            await pulse.packs.wake(each.key)
    return {"views": [_name_of(each) for each in views_of([skill], pulse.gate)]}


@endpoint("GET", "/views/{pack}/{view}")
async def rows(pulse: Pulse, request: Request) -> JsonObject:
    """A view's rows, chart and actions. It takes ?q=, ?filter=COLUMN:TEXT, ?limit= and, for a week, ?day=."""
    view = await _view(pulse, request)
    times = times_of(pulse)
    column, colon, text = request.query_params.get("filter", "").partition(":")
    only = (column, text) if colon else None
    listed, searched = await _listings(view, request, times)
    shown = searched.narrowed("", only) | listed.narrowed(request.query_params.get("q", ""), only)
    columns = searched.columns or listed.columns
    limit = None if view.view.week else number_in_query(request, "limit", ROWS_AT_FIRST) or None
    page = dict(list(shown.items())[:limit])
    cells = {key: {name: in_table(row.get(name), times) for name in columns} for key, row in page.items()}
    title_column = view.title_column(columns)
    filled = [name for name in columns if name == title_column or any(each[name] for each in cells.values())]
    return {
        "title": view.view.title,
        "section": view.section,
        "empty": _naming_buttons(view.view.empty, view),
        "total": len(shown),
        "columns": [{"label": label(name), "is_title": name == title_column} for name in filled],
        "rows": [
            {"key": key, "cells": [cells[key][name] for name in filled], "attention": bool(row.get("_attention"))}
            for key, row in page.items()
        ],
        "filters": [{"column": name, "label": label(name), "text": value} for name, value in listed.filters],
        "chart": _chart_json(await view.chart(), times),
        "week": _week_json(page, title_column, _day(request, times), times) if view.view.week else None,
        "actions": [action_button(key, each, {}) for key, each in _actions(view).items() if not each.on_row],
    }


@endpoint("GET", "/views/{pack}/{view}/page")
async def page_of_row(pulse: Pulse, request: Request) -> JsonObject:
    """The page of ?row=, with its actions. Give the ?q= and ?day= with which the row was listed."""
    view = await _view(pulse, request)
    row = await _row(pulse, view, request, request.query_params.get("row", ""))
    actions = {key: each for key, each in _actions(view).items() if each.on_row}
    if view.reader_of(row):  # the page shows what it would
        actions.pop(_OPEN_KEY, None)
    buttons = [action_button(key, each, row) for key, each in actions.items()]
    return page_json(await view.page(row), times_of(pulse)) | {"actions": buttons}


@endpoint("POST", "/views/{pack}/{view}/form", Filled)
async def form(pulse: Pulse, request: Request, body: Filled) -> JsonObject:
    """An action's form, with what is wrong with any `values`. It changes nothing."""
    acting = await _acting(pulse, request, body)
    shown = acting.form(body.values)
    if acting.view.view.week and not acting.action.on_row:
        day = _day(request, times_of(pulse))
        for field in shown["fields"]:
            if field["name"] == "start":
                field["value"] = f"{day.day} {day:%b %Y} "
    return shown


@endpoint("POST", "/views/{pack}/{view}/act", Submitted)
async def act(pulse: Pulse, request: Request, body: Submitted) -> JsonObject:
    """Take an action through the gate. A repeated id gets the first outcome."""
    return await server_state(request).work.once(f"act {body.id}", partial(_act, pulse, request, body))


async def _act(pulse: Pulse, request: Request, body: Submitted) -> JsonObject:
    return await (await _acting(pulse, request, body)).submit(body.values, times_of(pulse))


async def _acting(pulse: Pulse, request: Request, body: Filled) -> Acting:
    view = await _view(pulse, request)
    if not (action := _actions(view).get(body.action)):
        raise NotFound(f"{view.view.title} has no such action.", "Reload the page.")
    return Acting(view, action, await _row(pulse, view, request, body.row) if action.on_row else {})


def _name_of(view: DeskView) -> str:
    """Its part of an address."""
    return "-".join(view.view.title.lower().replace("/", " ").split())


async def _view(pulse: Pulse, request: Request) -> DeskView:
    pack = request.path_params["pack"]
    name = request.path_params["view"]
    for each in views_of([await pulse.packs.load(pack)], pulse.gate):
        if _name_of(each) == name:
            return each
    raise NotFound(
        f"The pack '{pack}' has no view '{one_line(name, 60)}' to show now.", "Choose one of those under Packs."
    )


def _actions(view: DeskView) -> dict[str, ViewAction]:
    """Without a `detail`, Enter only repeats the first action."""
    return {key: each for key, each in view.keys.items() if key != _OPEN_KEY or view.view.detail}


def _naming_buttons(hint: str, view: DeskView) -> str:
    """A pack's hint names the dashboard's keys, as in 'a adds a task'. Here they are buttons."""
    for key, action in view.keys.items():
        if not action.on_row:
            button = f"“{label(verb_of(action))}”"
            pieces = re.split(rf"(?:^|(?<=[.,;] )|(?<=, and )|(?<=, or )){re.escape(key)}(?= \w+s\b)", hint)
            hint = button.join(pieces)
    return hint


def _day(request: Request, times: Times) -> date:
    given = request.query_params.get("day")
    try:
        day = date.fromisoformat(given) if given else times.now.astimezone(times.zone).date()
    except ValueError as error:
        raise BadInput("day must be a date, such as 2027-01-31.") from error
    if not MINYEAR < day.year < MAXYEAR:
        raise BadInput(f"The year {day.year} cannot be shown.", "Choose one nearer to today.")
    return day


async def _listings(view: DeskView, request: Request, times: Times) -> tuple[Listing, Listing]:
    """What the view lists, and what its own search finds besides."""
    words = request.query_params.get("q", "").strip()
    listed = await view.rows(_day(request, times))
    searched = await view.search(words) if words else []
    make = partial(_listing, view, times)
    return await asyncio.to_thread(make, listed), await asyncio.to_thread(make, searched)


def _listing(view: DeskView, times: Times, rows: list[JsonObject]) -> Listing:
    return Listing(rows, view.view.filters, times, keys=_keys(view, rows))


def _keys(view: DeskView, rows: list[JsonObject]) -> list[str]:
    """A row is known by its id, or else by its name. Where two share that, by all that they hold."""
    keys = [str(row["id"]) if row.get("id") is not None else key_from(view.title_of(row)) for row in rows]
    uses = Counter(keys)
    return [key if uses[key] == 1 else key_from(row) for key, row in zip(keys, rows, strict=True)]


async def _row(pulse: Pulse, view: DeskView, request: Request, key: str) -> JsonObject:
    """It is read anew, so that a client can give a tool only what the pack put in a row."""
    rows = await view.rows(_day(request, times_of(pulse)))
    by_key = dict(zip(_keys(view, rows), rows, strict=True))
    if key not in by_key and (words := request.query_params.get("q", "").strip()):
        rows = await view.search(words)
        by_key = dict(zip(_keys(view, rows), rows, strict=True))
    if key not in by_key:
        raise NotFound(f"That is no longer listed under {view.view.title}.", "Go back to the list.")
    return by_key[key]


def _chart_json(chart: Chart | None, times: Times) -> JsonObject | None:
    if chart is None:
        return None
    shown = sorted(chart.bars.items())[-MOST_DAYS:] if chart.by_day else list(chart.bars.items())[:MOST_BARS]
    bars = [
        {
            "label": visible(one_line(name, 60)),
            "value": float(value),
            "text": in_table(chart.captions.get(name, value), times),
        }
        for name, value in shown
        if math.isfinite(value)
    ]
    if not bars:
        return None
    return {"title": visible(chart.title), "bars": bars, "by_day": chart.by_day, "from_zero": chart.from_zero}


def _week_json(rows: dict[str, JsonObject], title_column: str, day: date, times: Times) -> JsonObject:
    monday = monday_of(day)
    days = []
    for number, blocks in enumerate(blocks_by_day(rows, title_column, monday, times.zone)):
        shown = [
            {
                "key": block.key,
                "text": visible(one_line(block.text)),
                "when": "" if block.start is None else f"{block.start:%H:%M}",
                "attention": block.needs_attention,
            }
            for block in blocks
        ]
        days.append({"date": monday + timedelta(days=number), "rows": shown})
    return {
        "days": days,
        "today": times.now.astimezone(times.zone).date(),
        "earlier": monday - timedelta(days=DAYS),
        "later": monday + timedelta(days=DAYS),
    }
