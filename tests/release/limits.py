"""docs/reference/limits.md, made from limits.txt by putting each constant's value in the place of its name."""

import re
from datetime import timedelta
from importlib import import_module
from pathlib import Path

from pulse_tui.core.text import file_size

TEMPLATE = Path(__file__).with_name("limits.txt").read_text()
_CONSTANT = re.compile(r"\{(?P<module>[a-z_.]+)\.(?P<name>[A-Z_]+)(?::(?P<unit>\w+))?\}")
_SECONDS = {"minutes": 60, "hours": 3600, "days": 86400}


def stated_constants():
    return {(found["module"], found["name"]) for found in _CONSTANT.finditer(TEMPLATE)}


def limits_page():
    return _CONSTANT.sub(_value, TEMPLATE)


def _value(found):
    value = getattr(import_module(found["module"]), found["name"])
    if found["unit"] == "bytes":
        return file_size(value)
    if found["unit"] == "year":
        return str(value)
    if isinstance(value, timedelta):
        value = value.total_seconds() / _SECONDS[found["unit"]]
    return f"{value:,.0f}" if value == int(value) else str(value)
