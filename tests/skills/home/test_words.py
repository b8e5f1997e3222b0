"""Reading wishes and names, and telling what a script reaches."""

import pytest

from pulse_tui.sdk import BadInput
from skills.home.changes import change_for
from skills.home.conditions import holds, watch_for
from skills.home.devices import Device
from skills.home.guards import Wiring
from skills.home.naming import select
from skills.home.wishes import parse_wish

STATES = {
    entity: {"attributes": attributes}
    for entity, attributes in {
        "script.it": {},
        "script.loop": {},
        "lock.door": {},
        "switch.kettle": {},
        "cover.blind": {"device_class": "blind"},
        "scene.locked_up": {"entity_id": ["lock.door"]},
    }.items()
}


def device(entity, name, room="", state="on", **attributes):
    return Device(
        entity=entity, name=name, room=room, places=(room,) if room else (), state=state, attributes=attributes
    )


@pytest.mark.parametrize(
    ("text", "meant"),
    [
        ("Turn ON", ("on", None, "")),
        ("21,5 °C", ("", 21.5, "°C")),
        ("２６℃", ("", 26, "°C")),
        ("制冷26度", ("cool", 26, "°")),
        ("72 degrees Fahrenheit", ("", 72, "°F")),
        ("dim to 30%", ("", 30, "%")),
        ("dim by 30 percent", ("down", 30, "%")),
        ("+2", ("up", 2, "")),
        ("2 warmer", ("warmer", 2, "")),
        ("brightness: 50", ("", 50, "")),
        ("2700K", ("", 2700, "K")),
        ("volume up", ("up", None, "")),
        ("armed_away", ("arm away", None, "")),
        ("HDMI 2", ("hdmi 2", None, "")),
    ],
)
def test_a_wish_is_read_however_it_is_written(text, meant):
    wish = parse_wish(text)
    assert (wish.word, wish.number, wish.unit) == meant


def test_a_cover_that_is_ajar_is_not_yet_open():
    blind = device("cover.blind", "Blind", state="open", supported_features=15, current_position=10)
    assert not change_for(blind, parse_wish("open")).is_met_by(blind)


@pytest.mark.parametrize(
    ("step", "now", "wish", "then"),
    [(1, 40, "faster", 60), (100 / 3, 100, "slower", 66), (100 / 3, 66, "faster", 100), (25, 50, "slower", 25)],
)
def test_a_fan_goes_to_a_speed_that_can_be_told_from_the_last(step, now, wish, then):
    fan = device("fan.hall", "Fan", state="on", supported_features=1, percentage=now, percentage_step=step)
    change = change_for(fan, parse_wish(wish))
    assert (change.values, change.is_met_by(fan)) == ({"percentage": then}, False)


@pytest.mark.parametrize(
    ("until", "now", "then"),
    [("reaches 100", "80", "100"), ("drops to 0", "30", "0"), ("reaches 20", "45", "20"), ("gets to 25", "21", "26")],
)
def test_a_number_is_reached_without_being_passed(until, now, then):
    before, after = (device("sensor.car", "Car", state=each, unit_of_measurement="%") for each in (now, then))
    _, watch = watch_for("car", [before], until, [])
    assert (holds(watch, before, 5), holds(watch, after, 5)) == (False, True)


def test_celsius_is_converted_for_a_home_in_fahrenheit():
    thermostat = device("climate.hall", "Hall", supported_features=1, temperature=65, temperature_unit="°F")
    assert change_for(thermostat, parse_wish("20°C")).values == {"temperature": 68}
    assert change_for(thermostat, parse_wish("up 5°C")).values == {"temperature": 74}


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("bedroom lights", ["light.a", "light.b"]),
        ("kids bedroom light", ["light.c"]),
        ("the bedroom lamp", ["light.a"]),
        ("Anna’s lamp", ["light.a"]),
        ("cafe lights", ["switch.d"]),
        ("bedroom blinds", ["cover.e"]),
        ("客厅的灯", ["light.f"]),
        ("后门", ["lock.h"]),
    ],
)
def test_words_name_the_devices_that_are_meant(words, meant):
    devices = [
        device("light.a", "Anna's lamp", "Bedroom"),
        device("light.b", "Ceiling", "Bedroom"),
        device("light.c", "Ceiling", "Kids bedroom"),
        device("switch.d", "Café lights"),
        device("cover.e", "Left", "Bedroom"),
        device("light.f", "LED", "客厅"),
        device("lock.g", "前门"),
        device("lock.h", "后门"),
    ]
    assert [each.entity for found in select(words, devices) for each in found.devices] == meant


def test_an_unknown_room_is_not_taken_for_every_room():
    with pytest.raises(BadInput, match="attic lights"):
        select("attic lights", [device("light.a", "Lamp", "Bedroom")])


@pytest.mark.parametrize(
    ("step", "asks"),
    [
        ({"action": "light.turn_on", "target": {"area_id": "hall"}}, False),
        ({"service": "switch.turn_on", "entity_id": "switch.kettle"}, False),
        ({"action": "cover.close_cover", "target": {"entity_id": ["cover.blind"]}}, False),
        ({"delay": 5}, False),
        ({"action": "script.loop"}, False),
        ({"action": "cover.open_cover", "target": {"area_id": "hall"}}, True),
        ({"action": "cover.open_cover", "target": {"entity_id": "all"}}, True),
        ({"action": "homeassistant.turn_on", "target": {"entity_id": "{{ which }}"}}, True),
        ({"action": "switch.turn_on", "target": "{{ which }}"}, True),
        ({"action": "light.turn_on{{ 'x' }}"}, True),
        ({"action": "scene.apply", "data": {"entities": {"lock.door": "unlocked"}}}, True),
        ({"action": "rest_command.anything"}, True),
        ({"device_id": "abc", "domain": "lock", "type": "unlock"}, True),
        ({"event": "open_up"}, True),
        ({"scene": "scene.locked_up"}, True),
        ({"repeat": {"count": 2, "sequence": [{"action": "lock.open", "target": {"entity_id": "lock.door"}}]}}, True),
        ({"choose": [{"conditions": [], "sequence": [{"delay": 1}]}], "default": [{"event": "x"}]}, True),
    ],
)
def test_a_script_asks_unless_each_step_is_known_to_be_harmless(step, asks):
    scripts = {"script.it": {"sequence": [step]}, "script.loop": {"sequence": [{"action": "script.it"}]}}
    assert bool(Wiring(STATES, scripts).guard("script.it")) is asks
