import asyncio
import json
from contextlib import AsyncExitStack

import pytest

from pulse_tui.actions import cards
from pulse_tui.app.today import Today
from pulse_tui.demo.home import demo
from pulse_tui.demo.own_model import OwnModel
from pulse_tui.packs.desk import views_of
from pulse_tui.sdk import CardLine, Pack
from pulse_tui.sdk.testing import ManualClock, Say
from pulse_tui.tools import day_cards
from tests.skills.mail.samples import imported, message, verdicts
from tests.support.screen import dashboard


@pytest.fixture
def troubled(monkeypatch):
    """One card that fails, one that never answers, and one that answers without waiting for anything."""
    pack = Pack()

    @pack.card("Broken", order=1)
    async def broken(ctx):
        raise ValueError("no such parcel")

    @pack.card("Stuck", order=2)
    async def stuck(ctx):
        await asyncio.Event().wait()

    @pack.card("Sound", order=3)
    async def sound(ctx):
        return [CardLine("All is well")]

    monkeypatch.setattr(day_cards.pack, "cards", [*day_cards.pack.cards, *pack.cards])


async def test_an_empty_home_says_how_to_fill_each_card(pulse):
    page = (await Today(pulse).page()).as_json()
    hints = {card["title"]: card["hint"] for card in page["cards"]}
    assert {"Agenda", "Reminders", "To do", "Mail", "Weather", "News"} <= {
        title for title, hint in hints.items() if hint
    }
    assert "calendar" not in {skill.name for skill in await pulse.packs.awake()}


async def test_a_slow_or_failing_card_shows_its_error_in_its_place(pulse, troubled, monkeypatch):
    monkeypatch.setattr(cards, "PATIENCE_SECONDS", 1)
    text = str(await Today(pulse).page())
    assert "Broken\n  Not available: ValueError: no such parcel\n\nStuck\n  Not available: It did not answer" in text
    assert "Sound\n  All is well" in text


async def test_a_card_that_never_answers_holds_up_neither_the_others_nor_typing(lab, pulse, troubled, monkeypatch):
    monkeypatch.setattr(cards, "PATIENCE_SECONDS", 3600)
    async with dashboard(pulse) as screen:
        await screen.shows("no such parcel")
        await lab.call("remind", text="Pay rent", when="17:00")
        await screen.shows("17:00  Pay rent")
        await screen.reach("h e y", "hey")


async def test_the_weather_is_for_the_saved_town_and_is_fetched_once_an_hour(lab, pulse, site):
    daily = {"time": ["2027-01-04"], "weather_code": [61], "precipitation_probability_max": [80]}
    daily |= {"temperature_2m_min": [2], "temperature_2m_max": [6]}
    site.pages["/towns"] = {"results": [{"name": "Ghent", "country": "Belgium", "latitude": 51, "longitude": 3}]}
    site.pages["/forecast"] = {"current": {"weather_code": 3, "temperature_2m": 4, "wind_speed_10m": 9}, "daily": daily}
    lab.configure(weather={"geocoding_url": f"{site.url}/towns", "forecast_url": f"{site.url}/forecast"})
    await lab.call("memory_save", text="Lives in Ghent")
    for _ in range(2):
        assert "Ghent: overcast, 4°C, wind 9 km/h\n  Today: rain, 2 to 6°C, 80%" in str(await Today(pulse).page())
    assert len(await pulse.actions.select("WHERE tool = 'weather'")) == 1


async def test_the_sunday_review_tells_what_was_finished_and_what_comes(lab):
    await lab.call("tasks_add", text="Return the lamp")
    await lab.call("tasks_done", id=1)
    await lab.call("calendar_add", summary="Choir", start="2027-01-12T19:00")
    await lab.call("system_start", name="calendar.review")
    await lab.pass_time("6d6h")
    (review,) = await lab.notifications()
    assert "Week ahead\n  1. Tue 19:00–20:00 Choir\n\nFinished\n  2. Mon Return the lamp" in review
    assert lab.model.requests == []


async def test_a_message_turns_the_day_into_the_conversation_and_f2_turns_it_back(lab, pulse):
    lab.model.script("Good morning to you.")
    async with dashboard(pulse) as screen:
        await screen.shows("Monday 4 January")
        await screen.say("Hello")
        await screen.shows("Good morning to you.")
        await screen.reach("f2", "Monday 4 January")
        await screen.reach("f2", "Good morning to you.")


async def test_a_task_is_not_repeated_by_its_reminder(lab, pulse):
    await lab.call("tasks_add", text="Return the lamp", due="today 18:00")
    await lab.call("tasks_add", text="File the form", due="tomorrow 18:00", remind="1d")
    text = str(await Today(pulse).page())
    assert "Reminders\n  18:00 To do: File the form\n\nTo do\n  18:00 Return the lamp\n" in text
    week = str(await Today(pulse, weekly=True).page())
    assert (week.count("Return the lamp"), week.count("File the form")) == (1, 1)


async def test_the_reminders_that_are_left_keep_their_keys(lab, pulse):
    await lab.call("tasks_add", text="Return the lamp", due="today 18:00")
    await lab.call("remind", text="Pay rent", when="19:00")
    async with dashboard(pulse) as screen:
        await screen.shows("18:00  Return the lamp")
        await screen.shows("19:00  Pay rent")
        assert "To do: " not in "".join(line[:76] for line in screen.text.splitlines())  # beside it is Next
        await screen.reach("tab", "s snooze")


async def test_a_key_acts_on_the_line_that_was_picked(lab, pulse):
    for text in ("Return the lamp", "File the form"):
        await lab.call("tasks_add", text=text, due="today")
    async with dashboard(pulse) as screen:
        await screen.shows("File the form")
        await screen.reach("tab", "d done")
        await screen.reach("down d", "undoes")
    assert [task["text"] for task in (await lab.call("tasks_list")).result] == ["Return the lamp"]


async def test_a_double_click_opens_a_line_with_its_keys(lab, pulse):
    await lab.call("tasks_add", text="Return the lamp", due="today", notes="The receipt is in the drawer")
    async with dashboard(pulse, (60, 20)) as screen:
        await screen.click("Return the lamp", times=2)
        await screen.shows("in the drawer")
        await screen.reach("d", "undoes")
    assert (await lab.call("tasks_list")).result == []


async def test_opening_an_approval_decides_nothing(lab, pulse):
    first = await lab.call("run_command", command="echo first")
    await lab.call("run_command", command="echo second")
    async with dashboard(pulse, (80, 24)) as screen:
        await screen.click("echo first", times=2)
        await screen.shows("a approve")
        assert screen.app.chat.approvals.rows.selected == first.id
    assert len(await lab.pending()) == 2


async def test_asking_about_a_mail_sends_it_along_and_marks_the_conversation(lab, pulse):
    lab.model.script(verdicts({"Plumber invoice": "bill"}), route="cheap")
    await imported(lab, message("Plumber invoice"))
    lab.model.script("It is due on Friday.")
    async with dashboard(pulse) as screen:
        await screen.click("Plumber invoice  bill")
        await screen.reach("question_mark", "About: ")
        await screen.say("When is this due?")
        await screen.shows("has read outside content")
        await screen.shows("It is due on Friday.")
    assert "about this mail message (id 1)" in json.dumps(lab.model.sent("chat")[0])


async def test_a_reminder_in_the_conversation_is_markdown_and_snoozes_by_a_key(lab, pulse):
    lab.model.script("Hello.")
    async with dashboard(pulse) as screen:
        await screen.say("Hello")
        await screen.shows("checked")
        await pulse.outbox.add("Take **two** pills", "reminder-1", outside=False, markdown=True)
        await screen.click("Take two pills")
        await screen.reach("s", "Duration")
        await screen.fill("1h")
        await screen.shows("Snoozed until")
    assert (
        await pulse.db.value("SELECT held_until FROM notifications WHERE id = 2") == lab.clock.now().timestamp() + 3600
    )


async def test_outside_text_on_the_day_stays_text(pulse):
    await pulse.outbox.add("[bold]**Win**[/] \x1b[31mnow", "mail")
    async with dashboard(pulse) as screen:
        await screen.shows("[bold]**Win**[/] ")
        assert "\x1b" not in screen.text


async def test_asking_to_connect_something_opens_its_form(lab, pulse):
    lab.model.script(Say.call("pulse_connect", what="Telegram"), "Paste the token into the form.")
    async with dashboard(pulse) as screen:
        await screen.say("Connect Telegram")
        await screen.shows("send /newbot to @BotFather, and paste")


async def test_the_demo_fills_every_card_and_every_tab():
    async with demo(ManualClock(), "UTC") as pulse:
        page = await Today(pulse).page()
        assert [card.title for card in page.cards if not card.lines] == []
        views = views_of((await pulse.packs.load_all())[0], pulse.gate)
        assert [view.view.title for view in views if not await view.rows()] == []


async def test_the_demo_uses_the_persons_model_and_budget_only_once_they_agree(lab, pulse):
    lab.model.script("Try a risotto.")
    async with AsyncExitStack() as closing:
        own_model = OwnModel.find(pulse.home, closing)
        sample = await closing.enter_async_context(demo(ManualClock(), "UTC"))
        async with dashboard(sample, sample=True, own_model=own_model) as screen:
            await screen.say("What shall I cook?")
            await screen.shows("Use your model?")
            assert lab.model.requests == []
            await screen.reach("y", "Try a risotto.")
    assert set(await pulse.db.column("SELECT origin FROM requests")) == {"demo"}
