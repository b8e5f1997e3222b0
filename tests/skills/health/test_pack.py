"""The pack as a whole: its cards, its views, its privacy and its cost at rest."""

import pytest
from mcp import Client

from pulse_tui.actions.cards import card_slots
from pulse_tui.app.pack_setup import setup_forms
from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import DESK
from pulse_tui.mcp.server import Serving
from pulse_tui.packs.desk import views_of
from pulse_tui.sdk import BadInput
from tests.skills.health.samples import figures, imported, saved_in, series
from tests.support.chat import ask


async def fill(lab):
    await imported(lab, "sleep.csv", series("Sleep", [7] * 30 + [6.5]))
    await imported(lab, "steps.csv", series("Steps", [8000] * 29 + [9347, 120]))
    await imported(lab, "pulse.csv", series("Resting heart rate", [58] * 30 + [66] * 7))
    await lab.call("health_log", text="72.4 kg, feeling anxious about the biopsy")


async def views(lab):
    skills = [await lab.pulse.registry.skill("health")]
    return {each.view.title: each for each in views_of(skills, lab.pulse.gate)}


async def test_the_card_has_last_night_and_yesterdays_steps(lab):
    await fill(lab)
    (slot,) = [each for each in await card_slots(lab.pulse.services, weekly=False) if each.card.title == "Health"]
    card = await slot.fill(lambda pack: lab.pulse.gate.context(pack, Caller(DESK)))
    assert list(map(str, card.lines)) == [
        "Sleep 6 h 30 min (usually 7 h 00 min)",
        "9,347 steps yesterday (usually 8,000)",
        "Resting heart rate 66 bpm (usually 58 bpm)",
        "Weight 72.4 kg",
        "Mood 2 of 5",
    ]


async def test_the_four_measures_are_charted_by_day(lab):
    await fill(lab)
    shown = await views(lab)
    for title, today in {"Sleep": 6.5, "Resting HR": 66, "Steps": 120, "Weight": 72.4}.items():
        chart = await shown[title].chart()
        assert (chart.by_day, chart.bars["2027-01-04"]) == (True, today)
        assert (await shown[title].page((await shown[title].rows())[0])).title == "Mon 4 Jan"


async def test_a_mistyped_year_does_not_empty_the_chart(lab):
    await imported(lab, "steps.csv", "Date,Steps\n2027-01-02,100\n2072-01-03,200\n")
    assert (await (await views(lab))["Steps"].chart()).bars == {"2027-01-02": 100}


async def test_a_key_removes_the_reading_of_its_row(lab):
    for text in ("72 kg yesterday", "73 kg"):
        await lab.call("health_log", text=text)
    view = (await views(lab))["Weight"]
    await view.act(view.keys["x"], (await view.rows())[1], {})
    assert [row["weight"] for row in await view.rows()] == ["73 kg"]


async def test_nothing_rides_with_an_unrelated_message(lab):
    await fill(lab)
    assert "66 bpm" in (await lab.notifications())[0]
    lab.model.script("Hello.")
    await ask(lab.pulse, "Good morning, how is my heart and my biopsy?")
    sent = str(lab.model.requests)
    assert "Good morning" in sent
    assert not any(words in sent for words in ("66 bpm", "72.4 kg,", "anxious"))


async def test_an_mcp_client_is_served_none_of_it(lab):
    await fill(lab)
    async with Client(Serving(lab.pulse, "editor", []).server) as client:
        served = [tool.name for tool in (await client.list_tools()).tools]
    assert "memory_search" in served
    assert [name for name in served if name.startswith("health_")] == []


async def test_the_form_imports_a_file_and_keeps_the_unit_only_if_that_works(lab):
    fill_in = {form.title: fill for form, fill in await setup_forms(lab.pulse)}["Bring in health data"]
    with pytest.raises(BadInput, match="There is no file"):
        await fill_in(str(lab.home / "workspace/missing.zip"), "lb", "")
    assert not lab.pulse.config().packs.get("health")
    file = saved_in(lab, "scale.csv", series("Weight", [160]))
    assert (await fill_in(f"'{file}'", "pounds", "")).endswith("Added for Mon 4 Jan: weight.")
    assert await figures(lab, "weight") == {"2027-01-04": 160}


async def test_the_form_can_answer_which_of_day_and_month_comes_first(lab):
    fill_in = {form.title: fill for form, fill in await setup_forms(lab.pulse)}["Bring in health data"]
    file = str(saved_in(lab, "scale.csv", "Date,Weight\n03/01/2027,70\n"))
    with pytest.raises(BadInput, match="either of two days"):
        await fill_in(file, "kg", "")
    await fill_in(file, "kg", "dmy")
    assert await figures(lab, "weight") == {"2027-01-03": 70}


async def test_a_day_with_nothing_new_asks_no_model(lab):
    await fill(lab)
    for _ in range(24):
        await lab.pass_time("1h")
    assert lab.model.requests == []
    assert len(await lab.notifications()) == 1
