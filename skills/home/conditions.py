"""What a watch waits for: reading it from words, and telling whether a device's state meets it."""

from __future__ import annotations

import operator
import re
from collections.abc import Sequence

from pulse_tui.sdk import BadInput, did_you_mean, one_line

from .devices import AT_REST, MOVING, NO_STATE, PAUSED, Device
from .naming import only_one
from .store import Test, Watch

_FINISHES = re.compile(r"|finish\w*|done|ends?|ended|complete\w*|stop\w*|ready|.*[完好]了?|结束了?")
_CHANGES = re.compile(r"chang\w*|any\w*|变化|改变")
_ABOVE = re.compile(r"above|over|more|higher|exceed|warmer|rise|>|高于|超过")
_BELOW = re.compile(r"below|under|less|lower|colder|drop|fall|<|低于")
_REACHES = re.compile(r"reach|\bhits?\b|\bto\b|到")
_COMPARISONS = {"above": operator.gt, "below": operator.lt, "at least": operator.ge, "at most": operator.le}
_LEADING = re.compile(r"^((when|it|is|has|gets?|goes|turns?|turned|switch\w*|becomes?|comes?|arrives?|been) )+")
_SAME_STATE = {
    "open": ("opens", "opened", "打开", "开了"),
    "closed": ("close", "closes", "shut", "关上", "关闭", "关了"),
    "locked": ("lock", "locks"),
    "unlocked": ("unlock", "unlocks"),
    "detected": ("motion", "movement", "moves", "有人"),
    "home": ("到家", "回家"),
    "away": ("leaves", "left", "not home"),
    "wet": ("leak", "leaks"),
}
_STATES_BY_DOMAIN = {
    **dict.fromkeys(("cover", "valve"), ("open", "closed")),
    **dict.fromkeys(("person", "device_tracker"), ("home", "away")),
    **dict.fromkeys(("light", "switch", "fan", "input_boolean", "humidifier", "script"), ("on", "off")),
    "lock": ("locked", "unlocked", "jammed"),
    "media_player": ("playing", "paused", "idle", "off"),
    "vacuum": ("cleaning", "docked", "error"),
    "alarm_control_panel": ("disarmed", "armed away", "armed home", "armed night", "triggered"),
}


def watch_for(words: str, named: Sequence[Device], until: str, related: Sequence[Device]) -> tuple[Device, Watch]:
    """An appliance is several entities, so the one that can best tell is chosen, if need be among the `related`."""
    test, value = _parsed(until)
    able = [each for each in named if _can_tell(each, test, value)]
    if not able or test == "finishes":
        able += [each for each in related if _can_tell(each, test, value)]
    if not able:
        raise _cannot_tell(named[0], test, value)
    if test == "finishes":
        best = min(map(_fitness_to_tell_the_end, able))
        able = [each for each in able if _fitness_to_tell_the_end(each) == best]
    device = only_one(words, able)
    if test == "changes":
        value = device.state
    elif test == "is":
        value = _own_word(device, value)
    elif test == "at least" and _comes_from_above(device, until, value):
        test = "at most"
    return device, Watch(entity=device.entity, name=device.label, test=test, value=value)


def holds(watch: Watch, device: Device, idle_watts: float) -> bool | None:
    """None while the state says nothing either way, as when the device is offline or a wash is paused."""
    if device.state in NO_STATE:
        return None
    if watch.test == "changes":
        return device.state != watch.value
    if watch.test == "is":
        return device.plain_state.lower() == watch.value
    if watch.test == "finishes" and not draws_power(device):
        state = device.state.lower().replace(" ", "_")
        if device.measure is not None:
            return device.measure <= 0
        return None if state in (*PAUSED, *MOVING) else state in AT_REST
    if device.measure is None:
        return None
    if watch.test == "finishes":
        return device.measure * (1000 if device.unit == "kW" else 1) < idle_watts
    return bool(_COMPARISONS[watch.test](device.measure, float(watch.value)))


def draws_power(device: Device) -> bool:
    return device.domain == "sensor" and device.device_class == "power"


def _parsed(until: str) -> tuple[Test, str]:
    words = _LEADING.sub("", one_line(until, 60).lower().replace("_", " ").replace("−", "-").strip(" .!"))
    if number := re.search(r"-?\d+(?:[.,]\d+)?", words):
        value = number[0].replace(",", ".")
        if _REACHES.search(words):
            return "at most" if _BELOW.search(words) else "at least", value
        if _BELOW.search(words):
            return "below", value
        if _ABOVE.search(words):
            return "above", value
        raise BadInput(f"Say 'above {value}' or 'below {value}'.")
    if _FINISHES.fullmatch(words):
        return "finishes", ""
    if _CHANGES.fullmatch(words):
        return "changes", ""
    return "is", next((state for state, others in _SAME_STATE.items() if words in others), words)


def _comes_from_above(device: Device, until: str, value: str) -> bool:
    """'Reaches 20' names no direction, so it is the one from where the device stands."""
    return device.measure is not None and device.measure > float(value) and not _ABOVE.search(until.lower())


def _states_of(device: Device) -> list[str]:
    """Empty if it does not say."""
    if device.domain == "binary_sensor":
        return list(device.state_words)
    listed = device.attributes.get("options") or device.attributes.get("hvac_modes")
    return [str(each).lower().replace("_", " ") for each in listed or _STATES_BY_DOMAIN.get(device.domain, ())]


def _own_word(device: Device, state: str) -> str:
    return device.state_words[state == "off"] if state in ("on", "off") else state


def _can_tell(device: Device, test: Test, value: str) -> bool:
    if test in _COMPARISONS:
        return device.measure is not None or bool(device.unit)
    if test == "is":
        states = _states_of(device)
        return _own_word(device, value) in states if states else not device.unit and device.domain != "scene"
    return test == "changes" or _fitness_to_tell_the_end(device) < 4


def _fitness_to_tell_the_end(device: Device) -> int:
    """Lower is better. A plug stays on after the wash, so its switch comes last."""
    options = {str(each).lower() for each in device.attributes.get("options", ())}
    if device.device_class == "running" or device.domain in ("vacuum", "media_player", "script", "timer"):
        return 0
    if device.domain == "sensor" and options:
        return 0 if options & AT_REST else 4
    if draws_power(device) or device.device_class == "duration":
        return 1
    if device.domain in ("sensor", "binary_sensor", "input_select") and not (device.unit or device.device_class):
        return 2
    return 3 if device.domain in ("switch", "input_boolean", "fan") else 4


def _cannot_tell(device: Device, test: Test, value: str) -> BadInput:
    if test in _COMPARISONS:
        return BadInput(f"{device.label} measures no number.", did_you_mean(value, _states_of(device)))
    known = _states_of(device) or ["above a number", "below a number"]
    what = "does not tell when it finishes" if test == "finishes" else f"is never '{value}'"
    return BadInput(f"{device.label} {what}.", did_you_mean(value, [*known, "changes"]))
