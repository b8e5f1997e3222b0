"""For each kind of device, the calls that fulfil a wish and the state that then has to be seen."""

from __future__ import annotations

import colorsys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from pulse_tui.sdk import BadInput, did_you_mean

from .devices import MOVING, NO_STATE, Device
from .wishes import Wish

_STEP_PERCENT = 20
_WHITES = {"warm white": 2700, "white": 4000, "cool white": 6000}
_COLOUR_MODES = {"hs", "xy", "rgb", "rgbw", "rgbww"}
_ARMING = {"arm home": 1, "arm away": 2, "arm night": 4, "arm vacation": 32}
_AT_REST = ("off", "closed", "locked", "disarmed", "docked", "standby", "paused", "idle")
_TOLERANCES = {
    **dict.fromkeys(("temperature", "target_temp_low", "target_temp_high"), 0.5),
    "brightness": 5,
    "color_temp_kelvin": 200,
    "current_position": 3,
    "current_tilt_position": 3,
    "volume_level": 0.03,
    "humidity": 3,
}
"""Devices round what they are given."""


class Unsupported(BadInput):
    """This device cannot do that, though another in its group may."""


@dataclass(frozen=True)
class Change:
    device: Device
    words: str
    """What it is to become, for the approval."""
    calls: Sequence[tuple[str, Mapping[str, Any]]]
    """Services of its domain, with their data."""
    states: Sequence[str] = ()
    """Any of these will do. With none, any state at rest will."""
    values: Mapping[str, Any] = field(default_factory=dict)
    """The attributes that it must then have."""
    renews: str = ""
    """An attribute, or 'state', that must then differ from before."""

    def is_met_by(self, seen: Device) -> bool:
        if seen.state in (*NO_STATE, *MOVING, "jammed") or (self.states and seen.state not in self.states):
            return False
        if self.renews and _value_of(seen, self.renews) == _value_of(self.device, self.renews):
            return False
        return all(_is_near(seen, name, wanted) for name, wanted in self.values.items())


def _value_of(device: Device, name: str) -> Any:
    return device.state if name == "state" else device.attributes.get(name)


def _is_near(seen: Device, name: str, wanted: Any) -> bool:
    value = seen.attributes.get(name)
    if value is None:
        return False
    if name == "hs_color":  # a bulb shows the nearest colour that it has
        is_same_hue = abs((value[0] - wanted[0] + 180) % 360 - 180) <= 25 or wanted[1] < 10
        return bool(is_same_hue and abs(value[1] - wanted[1]) <= 35)
    if name == "percentage":
        return bool(abs(value - wanted) < max(seen.attributes.get("percentage_step", 1), 2))
    return bool(abs(value - wanted) <= _TOLERANCES[name] if name in _TOLERANCES else value == wanted)


def change_for(device: Device, wish: Wish) -> Change:
    if device.domain not in _BY_DOMAIN:
        raise Unsupported(
            f"{device.label} can only be read.",
            "Call home_list to see its state.",
            for_person="See its state with: pulse home list",
        )
    if wish.word == "toggle":
        wish = replace(wish, word=_opposite_of(device))
    return _BY_DOMAIN[device.domain](device, wish)


def _opposite_of(device: Device) -> str:
    is_at_rest = device.state in _AT_REST
    if device.domain in ("scene", "script"):
        return "on"
    if device.domain == "lock":
        return "unlock" if is_at_rest else "lock"
    if device.domain == "media_player" and device.state in ("playing", "paused", "idle"):
        return "play" if is_at_rest else "pause"
    return "on" if is_at_rest else "off"


def _cannot(device: Device, wish: Wish, known: Iterable[str] = ()) -> Unsupported:
    others = [each for each in known if each != wish.word]
    return Unsupported(f"{device.label} cannot be set to '{wish.text}'.", did_you_mean(wish.word, others))


def _simple(device: Device, wish: Wish, table: Mapping[str, tuple[str, int, str]], *also: str) -> Change:
    """`table` has for each word its service, the feature that this needs, and the states that follow."""
    able = {word: row for word, row in table.items() if not row[1] or device.has_feature(row[1])}
    if wish.word not in able or wish.number is not None:
        raise _cannot(device, wish, [*able, *also])
    service, _, states = able[wish.word]
    return Change(device, wish.word, [(service, {})], states.split())


def _percent(device: Device, wish: Wish, step: float = _STEP_PERCENT) -> int | None:
    """The level that is wished for, if one is."""
    if wish.number is not None and (wish.unit not in ("", "%") or wish.word in ("off", "warmer", "cooler")):
        raise _cannot(device, wish, ["a percentage"])
    if wish.number is not None and wish.number > 100:
        raise BadInput(f"{wish.number:g}% is more than 100%.", "Give a level from 0 to 100.")
    if wish.word in ("up", "down"):
        level = 0 if device.state in ("off", "closed") else device.level or 0
        return round(min(max(level + wish.direction * (wish.number or step), 0), 100))
    return None if wish.number is None else round(wish.number)


def _switch(device: Device, wish: Wish, *also: str) -> Change:
    word = {"open": "on", "close": "off", "stop": "off"}.get(wish.word, wish.word)
    table = {"on": ("turn_on", 0, "on"), "off": ("turn_off", 0, "off")}
    return _simple(device, replace(wish, word=word), table, *also)


def _light(device: Device, wish: Wish) -> Change:
    if wish.word in ("on", "off", "open", "close") and wish.number is None:
        return _switch(device, wish)
    values = _colour(device, wish)
    percent = None if wish.unit == "K" else _percent(device, wish)
    if percent == 0 and (not wish.direction or device.state == "off"):
        return _switch(device, Wish(wish.text, "off"))
    words = [wish.text if wish.unit == "K" else wish.word] if values else []
    if percent is not None:
        if set(device.attributes.get("supported_color_modes", ())) <= {"onoff"}:
            raise Unsupported(f"{device.label} cannot be dimmed.", "Set it to on or off.")
        values["brightness"] = round(max(percent, 1) * 255 / 100)
        words.append(f"{max(percent, 1)}%")
    return Change(device, ", ".join(["on", *words]), [("turn_on", values)], ["on"], values)


def _colour(device: Device, wish: Wish) -> dict[str, Any]:
    from PIL.ImageColor import colormap, getrgb

    attributes = device.attributes
    modes = set(attributes.get("supported_color_modes", ()))
    kelvin = wish.number if wish.unit == "K" else _WHITES.get(wish.word)
    if wish.word in ("warmer", "cooler"):
        kelvin = attributes.get("color_temp_kelvin", 4000) - 700 * wish.direction
    if kelvin and "color_temp" in modes:
        kelvin = max(kelvin, attributes.get("min_color_temp_kelvin", kelvin))
        return {"color_temp_kelvin": int(min(kelvin, attributes.get("max_color_temp_kelvin", kelvin)))}
    if not kelvin and wish.unit != "K" and wish.word in ("", "on", "up", "down"):
        return {}
    name = wish.word.replace(" ", "")
    if name not in colormap or not modes & _COLOUR_MODES:
        raise _cannot(device, wish, ["on", "off", "brighter", "dimmer", "a percentage", "a colour"])
    hue, saturation, _ = colorsys.rgb_to_hsv(*getrgb(name)[:3])
    return {"hs_color": [round(hue * 360), round(saturation * 100)]}


def _fan(device: Device, wish: Wish) -> Change:
    if preset := _choice(device, wish, "preset_modes"):
        return Change(device, preset, [("set_preset_mode", {"preset_mode": preset})], (), {"preset_mode": preset})
    step = device.attributes.get("percentage_step", 1)
    percent = _percent(device, wish, max(step, _STEP_PERCENT))
    if percent and wish.direction:  # Home Assistant rounds up, so 67% is the highest of three speeds
        percent = int(round(round(percent / step) * step, 6))
    if not percent:
        return _switch(device, wish if percent is None else Wish(wish.text, "off"), "a percentage")
    if not device.has_feature(1) or wish.word not in ("", "on", "up", "down"):
        raise _cannot(device, wish, ["on", "off"])
    values = {"percentage": percent}
    return Change(device, f"on, {percent}%", [("set_percentage", values)], ["on"], values)


def _humidifier(device: Device, wish: Wish) -> Change:
    if wish.word not in ("", "up", "down") or (percent := _percent(device, wish, 5)) is None:
        return _switch(device, wish, "a percentage")
    values = {"humidity": percent}
    return Change(device, f"{percent}%", [("set_humidity", values)], (), values)


def _choice(device: Device, wish: Wish, attribute: str) -> str:
    """The one of its presets, modes or sources that is wished for."""
    if wish.word in ("on", "off"):
        return ""
    said = {wish.text.lower(), *([wish.word] if wish.number is None else [])}
    choices = map(str, device.attributes.get(attribute, ()))
    return next((each for each in choices if {each.lower(), each.lower().replace("_", " ")} & said), "")


def _cover(device: Device, wish: Wish) -> Change:
    """Or a valve, whose services and features are alike."""
    word = {"on": "open", "up": "open", "off": "close", "down": "close"}.get(wish.word, wish.word)
    percent = _percent(device, wish) if wish.number is not None else None
    if percent is not None and wish.word == "close":
        percent = 100 - percent
    if percent is not None and word in ("", "open", "close"):
        if not device.has_feature(4):
            raise _cannot(device, wish, ["open", "close"])
        call = (f"set_{device.domain}_position", {"position": percent})
        return Change(device, f"{percent}% open", [call], (), {"current_position": percent})
    only_tilts = not device.has_feature(1 | 2) and device.has_feature(16)
    ending = "cover_tilt" if only_tilts else device.domain
    shift = 4 if only_tilts else 0
    table = {
        "open": (f"open_{ending}", 1 << shift, "" if only_tilts else "open"),
        "close": (f"close_{ending}", 2 << shift, "" if only_tilts else "closed"),
        "stop": (f"stop_{ending}", 64 if only_tilts else 8, ""),
    }
    change = _simple(device, replace(wish, word=word), table, "a percentage")
    position = "current_tilt_position" if only_tilts else "current_position"
    # One that is ajar is 'open' already.
    has_end = position in device.attributes and word != "stop"
    return replace(change, values={position: 100 if word == "open" else 0}) if has_end else change


def _climate(device: Device, wish: Wish) -> Change:
    modes = [str(each) for each in device.attributes.get("hvac_modes", ())]
    if preset := _choice(device, wish, "preset_modes"):
        return Change(device, preset, [("set_preset_mode", {"preset_mode": preset})], (), {"preset_mode": preset})
    mode = wish.word.replace(" ", "_")
    if mode in modes:
        change = Change(device, wish.word, [("set_hvac_mode", {"hvac_mode": mode})], [mode])
    elif wish.word == "on":
        calls: list[tuple[str, Mapping[str, Any]]] = [("turn_on", {})] if device.state == "off" else []
        change = Change(device, "on", calls, [each for each in modes if each != "off"])
    elif wish.direction or not wish.word:
        change = Change(device, "", [])
    else:
        raise _cannot(device, wish, [*modes, "on", "warmer", "cooler", "a temperature"])
    if wish.number is None and not wish.direction:
        return change
    values = _temperatures(device, wish, mode if mode in modes else device.state)
    degrees = f"{'–'.join(f'{each:g}' for each in values.values())} {device.degrees}"
    words = ", ".join(filter(None, (change.words, degrees)))
    return replace(change, words=words, calls=[*change.calls, ("set_temperature", values)], values=values)


def _water_heater(device: Device, wish: Wish) -> Change:
    if wish.number is None and not wish.direction:
        return _simple(device, wish, {"on": ("turn_on", 8, ""), "off": ("turn_off", 8, "off")}, "a temperature")
    return _climate(device, wish)


def _temperatures(device: Device, wish: Wish, mode: str) -> dict[str, float]:
    """A thermostat that keeps a range has it moved whole."""
    attributes = device.attributes
    if wish.unit in ("%", "K") or not device.has_feature(1 | 2):
        raise _cannot(device, wish, ["degrees"])
    has_range = "target_temp_low" in attributes and (mode == "heat_cool" or not device.has_feature(1))
    names = ("target_temp_low", "target_temp_high") if has_range else ("temperature",)
    present = [attributes.get(name) or 0 for name in names]
    middle = sum(present) / len(present)
    amount = 1 if wish.number is None else wish.number
    if wish.unit == "°F" != device.degrees:
        amount = (amount - (0 if wish.direction else 32)) / 1.8
    elif wish.unit == "°C" != device.degrees:
        amount = amount * 1.8 + (0 if wish.direction else 32)
    if wish.direction and not middle:
        raise BadInput(f"{device.label} has no temperature set.", "Give one in degrees.")
    shift = wish.direction * amount if wish.direction else amount - middle
    values = {name: round(2 * (old + shift)) / 2 for name, old in zip(names, present, strict=True)}
    lowest = attributes.get("min_temp", 0)
    highest = attributes.get("max_temp", 200)
    if not all(lowest <= each <= highest for each in values.values()):
        raise BadInput(
            f"{device.label} takes {lowest:g} to {highest:g} {device.degrees}, and not {middle + shift:.3g}."
        )
    return values


def _media(device: Device, wish: Wish) -> Change:
    if source := _choice(device, wish, "source_list"):
        return Change(device, source, [("select_source", {"source": source})], (), {"source": source})
    if wish.word in ("", "up", "down") and device.has_feature(4):
        percent = _percent(device, wish, 10) or 0
        volume = {"volume_level": percent / 100}
        return Change(device, f"volume {percent}%", [("volume_set", volume)], (), volume)
    if wish.word in ("mute", "unmute") and device.has_feature(8):
        muting = {"is_volume_muted": wish.word == "mute"}
        return Change(device, wish.word, [("volume_mute", muting)], (), muting)
    table = {
        "on": ("turn_on", 128, "on idle playing paused"),
        "off": ("turn_off", 256, "off standby"),
        "play": ("media_play", 16384, "playing"),
        "pause": ("media_pause", 1, "paused idle off standby"),
        "stop": ("media_stop" if device.has_feature(4096) else "media_pause", 4096 | 1, "idle paused off standby"),
        "next": ("media_next_track", 32, ""),
        "previous": ("media_previous_track", 16, ""),
    }
    if wish.word in ("on", "off") and not device.has_feature(table[wish.word][1]):
        wish = replace(wish, word="play" if wish.word == "on" else "stop")
    change = _simple(device, wish, table, "mute", "a volume")
    return replace(change, renews="media_title") if wish.word in ("next", "previous") else change


def _lock(device: Device, wish: Wish) -> Change:
    word = {"open": "unlock", "close": "lock"}.get(wish.word, wish.word)
    table = {"lock": ("lock", 0, "locked"), "unlock": ("unlock", 0, "unlocked open")}
    return _simple(device, replace(wish, word=word), table)


def _alarm(device: Device, wish: Wish) -> Change:
    word = {"on": "arm away", "off": "disarm"}.get(wish.word, wish.word)
    word = f"arm {word}" if f"arm {word}" in _ARMING else word
    table = {"disarm": ("alarm_disarm", 0, "disarmed")}
    for arming, feature in _ARMING.items():
        way = arming.removeprefix("arm ")
        table[arming] = (f"alarm_arm_{way}", feature, f"armed_{way}")
    return _simple(device, replace(wish, word=word), table)


def _vacuum(device: Device, wish: Wish) -> Change:
    word = {"clean": "on", "off": "dock", "home": "dock"}.get(wish.word, wish.word)
    table = {
        "on": ("start", 8192, "cleaning"),
        "pause": ("pause", 4, "paused"),
        "stop": ("stop", 8, "idle docked"),
        "dock": ("return_to_base", 16, "docked returning"),
    }
    return _simple(device, replace(wish, word=word), table)


def _scene_or_script(device: Device, wish: Wish) -> Change:
    word = "on" if wish.word in ("open", "play") else wish.word
    change = _simple(device, replace(wish, word=word), {"on": ("turn_on", 0, "")})
    return replace(change, words="run", renews="state" if device.domain == "scene" else "last_triggered")


_BY_DOMAIN: dict[str, Callable[[Device, Wish], Change]] = {
    "light": _light,
    "switch": _switch,
    "input_boolean": _switch,
    "fan": _fan,
    "humidifier": _humidifier,
    "cover": _cover,
    "valve": _cover,
    "climate": _climate,
    "water_heater": _water_heater,
    "media_player": _media,
    "lock": _lock,
    "alarm_control_panel": _alarm,
    "vacuum": _vacuum,
    "scene": _scene_or_script,
    "script": _scene_or_script,
}
