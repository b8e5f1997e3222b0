"""Converting between units, with Pint. It is large and works out powers, so call this in a child process."""

from __future__ import annotations

import re
from fractions import Fraction
from typing import Any

from pulse_tui.core.errors import BadInput
from pulse_tui.documents.cell_values import written_number

_AMOUNT = re.compile(r"(?<![\w^/*])(-?(?:\d+ )?\d+/\d+|-?[\d.,]*\d)\s*")
_TEMPERATURES = {"c": "degC", "celsius": "degC", "centigrade": "degC", "f": "degF", "fahrenheit": "degF"}
# What people mean, where Pint has no such name or another unit under it.
_EVERYDAY = {
    **_TEMPERATURES,
    "'": "foot",
    '"': "inch",
    "st": "stone",
    "fl oz": "floz",
    "kmh": "km/h",
    "km/hr": "km/h",
    "mpg": "mile/gallon",
    "l/100km": "cl/km",
    "l/100 km": "cl/km",
    "sqm": "m^2",
    "sqft": "ft^2",
    "m2": "m^2",
    "m3": "m^3",
    "kilo": "kg",
    "kilos": "kg",
    "kwh": "kWh",
    "摄氏度": "degC",
    "华氏度": "degF",
    "公里": "km",
    "千米": "km",
    "英里": "mile",
    "米": "m",
    "厘米": "cm",
    "英尺": "foot",
    "英寸": "inch",
    "公斤": "kg",
    "千克": "kg",
    "克": "g",
    "磅": "pound",
    "斤": "jin",
    "盎司": "ounce",
    "升": "l",
    "毫升": "ml",
    "加仑": "gallon",
    "平方米": "m^2",
    "平方英尺": "ft^2",
}
_AMERICAN = re.compile(r"\b(gallon|pint|quart|cup|fluid_ounce|ton)\b")
_SHOWN_DIGITS = 8


def convert(quantity: str, to: str) -> str:
    """A sentence. `quantity` may have several parts, as in 5 ft 11 in."""
    import pint

    registry: Any = pint.UnitRegistry()
    registry.define("jin = 500 * gram")
    _, *pieces = _AMOUNT.split(quantity.replace("−", "-").replace("'", "' ").strip())
    if not pieces or not pieces[-1].strip():
        raise BadInput(f"'{quantity}' is not a number with a unit.", "Write it like: 5 miles")
    amounts = zip(pieces[::2], pieces[1::2], strict=True)
    first, *others = (registry.Quantity(_number(amount), _unit(registry, unit)) for amount, unit in amounts)
    wanted = _unit(registry, to)
    try:
        given = sum(others, first)
        # Fuel is measured both as distance for a volume and as volume for a distance.
        is_inverse = (
            not given.dimensionless
            and given.dimensionality == (1 / registry.Quantity(1, wanted).to_base_units()).dimensionality
        )
        result = (1 / given if is_inverse else given).to(wanted)
    except (pint.PintError, ZeroDivisionError) as error:
        raise BadInput(
            f"{quantity} cannot be converted to {to}: they measure different things.", "Give two units of one kind."
        ) from error
    sentence = f"{quantity} is {float(f'{round(result.magnitude, 12):.{_SHOWN_DIGITS}g}'):.15g} {to}."
    if american := _AMERICAN.search(f"{given.units} {wanted}"):
        return f"{sentence} That is with the US {american[1].replace('_', ' ')}."
    return sentence


def _number(text: str) -> float:
    if "/" in text and not text.endswith("/0"):
        size = float(sum(map(Fraction, text.lstrip("-").split())))
        return -size if text.startswith("-") else size
    if not (number := written_number(text)):
        raise BadInput(f"'{text}' is not a number.", "Write it like: 5 miles")
    return float(next(iter(number.readings.values())))


def _unit(registry: Any, written: str) -> Any:
    name = re.sub(r"(?i)^(degrees? |°)(?=[cf])| and$", "", written.strip(" ,"))
    name = re.sub(r"(?i)^(imperial|uk) ", "imperial_", re.sub(r"(?i)^us ", "", name))
    name = _EVERYDAY.get(name.lower(), name)
    for spelling in (name.replace(" ", "_"), name, name.lower()):
        try:
            return registry.parse_units(spelling)
        except Exception:  # Pint lets the errors of Python's tokenizer through
            continue
    raise BadInput(f"'{written.strip()}' is not a known unit.", "Money is not converted, since its rates change.")
