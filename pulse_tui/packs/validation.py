"""Checking a pack's declarations as it is loaded, so that a mistake is named then and not in the middle of a chat."""

from __future__ import annotations

import inspect
import re
from dataclasses import fields, is_dataclass
from typing import Any

from pulse_tui import sdk
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.packs.discovery import Found
from pulse_tui.sdk.contracts import CONTRACTS
from pulse_tui.sdk.pack import Pack
from pulse_tui.sdk.records import Records, Table
from pulse_tui.sdk.views import FILTER_KEY, View
from pulse_tui.store.database import Database
from pulse_tui.store.pack_tables import columns_of, tables_of_pack


async def check_declarations(db: Database, found: Found, pack: Pack) -> None:
    """Call it once the pack's migrations have run."""
    own_tables = await tables_of_pack(db, found.key, with_indexes=True) if pack.tables else []
    for table in pack.tables:
        if not isinstance(table, Table):
            raise BadInput(f"`tables` holds {table!r}.", "Give each as Table(...) or Records(...).")
        if table.name not in own_tables:
            raise BadInput(
                f"`tables` names '{table.name}', which its migrations do not create.",
                did_you_mean(table.name, own_tables),
            )
        columns = await columns_of(db, table.name)
        _check_names(table.name, "personal", table.personal, columns)
        _check_names(table.name, "blanked", table.blanked or (), columns)
        if isinstance(table, Records):
            _check_records(table, columns, pack)
    for view in pack.views:
        _check_view(view)
    for form in pack.forms:
        if len(inspect.signature(form.function).parameters) != len(form.fields) + 1:
            raise BadInput(
                f"The setup '{form.title}': `fields` does not fit its function.",
                "It takes the Setup, and then one text for each field.",
            )
    _check_names("SKILL.md", "provides", found.provides, CONTRACTS)
    _check_names("SKILL.md", "needs", found.needs, CONTRACTS)
    for name in found.provides:
        contract = getattr(sdk, CONTRACTS[name])
        if lacking := [tool for tool in contract.TOOLS if tool not in pack.tools]:
            raise BadInput(f"SKILL.md: `provides` names '{name}', which has the tool '{lacking[0]}'.", "Add that tool.")


def _check_names(where: str, field: str, named: Any, known: Any) -> None:
    for name in named:
        if name not in known:
            raise BadInput(f"{where}: `{field}` names '{name}', which is not there.", did_you_mean(name, known))


def _check_records(records: Records[Any], columns: list[str], pack: Pack) -> None:
    if not is_dataclass(records.row) or "id" not in (own := [each.name for each in fields(records.row)]):
        raise BadInput(f"{records.name}: `row` is not a dataclass with the field `id`.", "Make it one.")
    if not re.fullmatch(r"[a-z][a-z0-9_-]*", records.kind):
        raise BadInput(f"{records.name}: `kind` is '{records.kind}'.", "Use one lower-case word.")
    _check_names(records.name, "row", own, columns)
    attributes = [*own, *(name for name in dir(records.row) if not name.startswith("_"))]
    _check_names(records.name, "searched", records.searched, attributes)
    _check_names(records.name, "title", [records.title], attributes)
    for field in ("time", "source", "outside", "hidden"):
        if (name := getattr(records, field)) and isinstance(name, str):
            _check_names(records.name, field, [name], attributes)
    _check_names(records.name, "answered_by", records.answered_by, pack.tools)
    _check_names(records.name, "shown_by", filter(None, [records.shown_by]), pack.tools)


def _check_view(view: View) -> None:
    taken = {FILTER_KEY}
    for action in view.actions:
        _, *parameters = inspect.signature(action.tool.function).parameters
        _check_names(f"The view '{view.title}'", "asks", action.asks, parameters)
        _check_names(f"The view '{view.title}'", "given", action.given, parameters)
        _check_names(f"The view '{view.title}'", "takes", action.takes, parameters)
        _check_names(f"The view '{view.title}'", "fields", action.fields, parameters)
        if action.key and (action.key in taken or not re.fullmatch("[a-z]", action.key)):
            remedy = f"Give each action its own lower-case letter; '{FILTER_KEY}' is for filters."
            raise BadInput(f"The view '{view.title}': `key` is '{action.key}'.", remedy)
        taken.add(action.key)
