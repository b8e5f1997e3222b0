"""A view's actions, forms and pages as JSON. Rows of a view and lines of Today share them."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass

from pulse_tui.actions.records import Status
from pulse_tui.app.times import Times
from pulse_tui.app.view_values import in_page
from pulse_tui.core.effects import Effect
from pulse_tui.core.errors import BadInput, explain
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import excerpt, one_line, visible
from pulse_tui.formats.cells import label
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.packs.desk import DeskView, form_for, verb_of
from pulse_tui.packs.pages import page_of
from pulse_tui.sdk.setup import FormField
from pulse_tui.sdk.views import Page, ViewAction
from pulse_tui.web.chat_routes import receipt_json
from pulse_tui.web.routing import Body
from pulse_tui.web.work import RequestId

LONGEST_TEXT = 100_000
_LONGEST_FIELD = 4000


class Filled(Body):
    action: str
    row: str = ""
    values: dict[str, str] = {}


class Submitted(Filled):
    id: RequestId


def times_of(pulse: Pulse) -> Times:
    return Times(pulse.clock.now(), pulse.config().zone)


def key_from(*parts: object) -> str:
    """For a row that has no id. Its place would not do, since another row may have taken that."""
    return hashlib.sha256(repr(parts).encode(errors="replace")).hexdigest()[:16]


def action_button(key: str, action: ViewAction, row: JsonObject) -> JsonObject:
    return {"key": key, "label": label(verb_of(action)), "has_form": bool(form_for(action, row))}


def page_json(page: Page, times: Times) -> JsonObject:
    fields = {name: in_page(value, times, _LONGEST_FIELD) for name, value in page.fields.items()}
    texts = [("", page.body), *page.sections.items()]
    return {
        "title": visible(one_line(page.title, 500)),
        "fields": [(visible(name), text) for name, text in fields.items() if text],
        "sections": [(visible(heading), _readable(text)) for heading, text in texts if text.strip()],
    }


def _readable(text: str) -> str:
    whole = text.replace("\r\n", "\n").strip("\n").rstrip()
    return visible(excerpt(whole, LONGEST_TEXT, f"… {len(whole) - LONGEST_TEXT:,} more characters …"))


@dataclass(frozen=True)
class Acting:
    """One action on one row."""

    view: DeskView
    action: ViewAction
    row: JsonObject

    def form(self, values: Mapping[str, str]) -> JsonObject:
        """Each field of `values` comes back with its fault, or with how it was understood."""
        fields = []
        for name, field in self._fields().items():
            shown = {key: getattr(field, key) for key in ("label", "value", "example", "optional", "multiline")}
            verdict = _verdict(field, values[name].strip()) if name in values else {}
            fields.append({"name": name, "choices": list(field.choices), **shown, **verdict})
        about = str(self.row.get("_about") or self.view.title_of(self.row)) if self.action.on_row else ""
        return {"title": label(verb_of(self.action)), "about": visible(one_line(about)), "fields": fields}

    async def submit(self, values: Mapping[str, str], times: Times) -> JsonObject:
        """If the tool refuses what was typed, that is an error, so that the form stays open."""
        fields = self._fields()
        if unknown := values.keys() - fields.keys():
            raise BadInput(f"This form has no field '{one_line(min(unknown), 40)}'.", "Reload the page.")
        typed = {name: values.get(name, field.value).strip() for name, field in fields.items()}
        for name, field in fields.items():
            if fault := _verdict(field, typed[name]).get("fault"):
                raise BadInput(f"{field.label}: {fault}")
        outcome = await self.view.act(self.action, self.row, typed)
        if fields and outcome.status in (Status.FAILED, Status.DENIED):
            raise BadInput(outcome.summary)
        is_for_reading = outcome.status is Status.DONE and outcome.effect in (Effect.READ, Effect.FETCH)
        page = page_json(page_of(outcome.result, ""), times) if is_for_reading else None
        return receipt_json(outcome) | {"page": page}

    def _fields(self) -> dict[str, FormField]:
        return form_for(self.action, self.row, self.view.context())


def _verdict(field: FormField, text: str) -> dict[str, str]:
    if not text:
        return {} if field.optional else {"fault": "This is needed."}
    if field.check is None or (field.optional and text == field.value.strip()):
        return {}
    try:
        return {"understood": field.check(text) or ""}
    except Exception as error:  # a pack's own code
        return {"fault": explain(error)}
