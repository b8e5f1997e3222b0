"""Today's cards, and what can be done with one of their lines."""

from __future__ import annotations

import asyncio
from functools import partial

from starlette.requests import Request

from pulse_tui.actions.cards import CardSlot, FilledCard, without_repeats
from pulse_tui.app.notifications import finish_notification
from pulse_tui.app.record_pages import page_of_record, view_for
from pulse_tui.app.today import Today, in_order
from pulse_tui.core.errors import NotFound
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.origin import DESK
from pulse_tui.core.text import one_line, visible
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.cards import CardLine
from pulse_tui.sdk.views import Page, ViewAction
from pulse_tui.tools import day_cards, notifications
from pulse_tui.web.acting import Acting, Filled, Submitted, action_button, key_from, page_json, times_of
from pulse_tui.web.inbox_routes import notification_json
from pulse_tui.web.routing import endpoint
from pulse_tui.web.server_state import server_state


def _today(pulse: Pulse, request: Request) -> Today:
    return Today(pulse, weekly=bool(request.query_params.get("week")))


@endpoint("GET", "/today")
async def cards(pulse: Pulse, request: Request) -> JsonObject:
    """The day's cards or, with ?week=1, the week's. No model is asked."""
    today = _today(pulse, request)
    slots = await today.slots()
    filled = without_repeats(await asyncio.gather(*map(today.fill, slots)))
    slot_of = {id(card): slot for card, slot in zip(filled, slots, strict=True)}
    shown = [_card_json(card, slot_of.get(id(card))) for card in in_order([*filled, *await today.unused()])]
    return {"date": today.day, "heading": today.heading, "cards": shown}


def _card_json(card: FilledCard, slot: CardSlot | None) -> JsonObject:
    items = [
        {
            "key": _key_of_line(line),
            "text": visible(one_line(line.text, 400)),
            "when": visible(line.when),
            "note": visible(line.note),
            "url": line.url,
            "is_approval": bool(line.ref and line.ref.kind == day_cards.APPROVAL),
            "opens": bool(line.ref or (slot and _actions(slot, line))),
        }
        for line in card.lines
    ]
    hint = "" if card.lines else card.empty
    key = slot and _key_of_card(slot)
    buttons = [action_button(name, each, {}) for name, each in _actions(slot, None).items()] if slot else []
    return {
        "key": key,
        "title": card.title,
        "items": items,
        "hint": hint,
        "problem": visible(card.problem),
        "actions": buttons,
    }


@endpoint("GET", "/today/{card}/page")
async def page_of_line(pulse: Pulse, request: Request) -> JsonObject:
    """The page of the line ?row=, with its actions."""
    slot = await _slot(pulse, request)
    line = await _line(pulse, request, slot, request.query_params.get("row", ""))
    shown: JsonObject = {
        "actions": [action_button(key, each, _as_row(each, line)) for key, each in _actions(slot, line).items()]
    }
    page = Page(line.text, {"When": line.when, "Note": line.note, "Link": line.url})
    if line.ref and line.ref.kind == notifications.NOTIFICATIONS.kind:
        notification = await pulse.outbox.get(line.ref.id)
        shown["notification"] = notification_json(notification)
        page = Page(times_of(pulse).whole(notification.time))
    elif line.ref and line.ref.kind != day_cards.APPROVAL:
        page = await page_of_record(pulse, line.ref, line.id)
    return page_json(page, times_of(pulse)) | shown


@endpoint("POST", "/today/{card}/form", Filled)
async def form(pulse: Pulse, request: Request, body: Filled) -> JsonObject:
    """The form of an action on a line, with what is wrong with any `values`. It changes nothing."""
    return (await _acting(pulse, request, body)).form(body.values)


@endpoint("POST", "/today/{card}/act", Submitted)
async def act(pulse: Pulse, request: Request, body: Submitted) -> JsonObject:
    """Take an action on a line through the gate. A repeated id gets the first outcome."""
    return await server_state(request).work.once(f"act {body.id}", partial(_act, pulse, request, body))


async def _act(pulse: Pulse, request: Request, body: Submitted) -> JsonObject:
    acting = await _acting(pulse, request, body)
    if acting.action.tool is notifications.done:  # it also ticks off what the notification was about
        return {"status": "done", "summary": visible(await finish_notification(pulse, acting.row["id"], DESK))}
    return await acting.submit(body.values, times_of(pulse))


async def _acting(pulse: Pulse, request: Request, body: Filled) -> Acting:
    slot = await _slot(pulse, request)
    line = await _line(pulse, request, slot, body.row) if body.row else None
    if not (action := _actions(slot, line).get(body.action)):
        raise NotFound(f"{slot.card.title} has no such action.", "Reload the page.")
    return Acting(view_for(pulse, action), action, _as_row(action, line) if line else {})


def _actions(slot: CardSlot, line: CardLine | None) -> dict[str, ViewAction]:
    """Those of a line or, with none, those that need no line."""
    if line and not (line.id or line.ref):
        return {}
    numbered = enumerate(slot.card.actions, 1)
    return {each.key or str(number): each for number, each in numbered if each.on_row == bool(line)}


def _as_row(action: ViewAction, line: CardLine) -> JsonObject:
    named_by = next(iter(action.tool.parameters.model_fields), "id")
    return {named_by: line.id or (line.ref and line.ref.id), "_about": line.text}


def _key_of_card(slot: CardSlot) -> str:
    return key_from(slot.pack.name, slot.card.title, slot.card.order)


def _key_of_line(line: CardLine) -> str:
    return key_from(line.ref, line.id) if line.ref or line.id else key_from(line.when, line.text)


async def _slot(pulse: Pulse, request: Request) -> CardSlot:
    for slot in await _today(pulse, request).slots():
        if _key_of_card(slot) == request.path_params["card"]:
            return slot
    raise NotFound("There is no such card.", "Reload the page.")


async def _line(pulse: Pulse, request: Request, slot: CardSlot, key: str) -> CardLine:
    for line in (await _today(pulse, request).fill(slot)).lines:
        if _key_of_line(line) == key:
            return line
    raise NotFound(f"That is no longer under {slot.card.title}.", "Go back to the list.")
