"""Tasks, from a Monday morning on."""

from datetime import UTC, datetime

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from tests.release.filling import done
from tests.skills.mail.samples import imported, message
from tests.support.chat import submit


@pytest.fixture(autouse=True)
def monday(lab):
    lab.clock.time = datetime(2027, 3, 8, 9, tzinfo=UTC)


async def reminders(lab):
    return [(each["name"], each["next_run"][:16]) for each in await done(lab, "reminders_list")]


@pytest.mark.parametrize(
    ("words", "due"),
    [
        ("tomorrow", "2027-03-09"),
        ("today", "2027-03-08"),
        ("in 3 days", "2027-03-11"),
        ("2027-04-01", "2027-04-01"),
        ("周五", "2027-03-12"),
        ("tomorrow 9am", "2027-03-09T09:00:00Z"),
        ("in 2 hours", "2027-03-08T11:00:00Z"),
        ("tonight", "2027-03-08T"),
        ("", None),
    ],
)
async def test_it_is_due_on_a_day_unless_a_time_is_named(lab, words, due):
    found = (await done(lab, "tasks_add", text="Tax", due=words))["due"]
    assert found == due or (due.endswith("T") and found.startswith(due))


async def test_a_list_is_known_however_it_is_named(lab):
    for name in ("Shopping", "my shopping list", "shopping "):
        await done(lab, "tasks_add", text=f"Item for {name}", list=name)
    await done(lab, "tasks_add", text="Tax", list="todo")
    assert [each["list"] for each in await done(lab, "tasks_list")] == ["Shopping"] * 3 + ["To do"]
    assert len(await done(lab, "tasks_list", list="SHOPPING")) == 3


async def test_the_reminder_moves_with_its_task_and_ends_with_it(lab):
    await done(lab, "tasks_add", text="Call the bank", due="tomorrow 3pm", remind="30m")
    assert await reminders(lab) == [("reminder-1", "2027-03-09T14:30")]
    await done(lab, "tasks_postpone", id="bank", when="friday")
    assert await reminders(lab) == [("reminder-1", "2027-03-12T14:30")]
    await done(lab, "tasks_done", id="bank")
    assert await reminders(lab) == []
    await done(lab, "tasks_reopen", id="bank")
    await lab.pass_time("5d")
    assert (await lab.notifications())[0].startswith("Reminder: To do: Call the bank")


async def test_a_repeat_keeps_its_days_when_one_time_is_postponed(lab):
    await done(lab, "tasks_add", text="Bins", due="every wednesday")
    await done(lab, "tasks_postpone", id=1, when="thursday")
    assert (await done(lab, "tasks_done", id=1))["due"] == "2027-03-17"


async def test_a_repeat_that_is_finished_late_goes_to_its_next_time_to_come(lab):
    await done(lab, "tasks_add", text="Rent", due="every day")
    lab.clock.advance("10d")
    assert (await done(lab, "tasks_done", id=1))["due"] == "2027-03-19"


async def test_an_edit_changes_only_what_it_names_and_an_empty_value_clears(lab):
    await done(lab, "tasks_add", text="Roof", due="friday", waiting_for="the roofer", notes="Two tiles")
    await done(lab, "tasks_edit", id="roof", priority="high", waiting_for="", due="")
    assert await done(lab, "tasks_show", id=1) == {
        "id": 1,
        "text": "Roof",
        "list": "To do",
        "priority": "high",
        "notes": "Two tiles",
    }


async def test_the_soonest_and_most_pressing_come_first(lab):
    for text, more in {"d": {}, "c": {"priority": "high"}, "b": {"due": "friday"}, "a": {"due": "today"}}.items():
        await done(lab, "tasks_add", text=text, **more)
    assert [each["text"] for each in await done(lab, "tasks_list")] == ["a", "b", "c", "d"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"text": " "}, "no text"),
        ({"text": "x", "due": "when pigs fly"}, "when pigs fly"),
        ({"text": "x", "remind": "soonish"}, "soonish"),
        ({"text": "x", "link": "mail:message:9"}, "There is no record mail:message:9"),
    ],
)
async def test_bad_input_is_named_and_adds_nothing(lab, arguments, said):
    assert said in (await lab.call("tasks_add", **arguments)).summary
    assert await done(lab, "tasks_list") == []


async def test_words_that_fit_two_tasks_finish_neither(lab):
    for text in ("Call Anna", "Call Bob"):
        await done(lab, "tasks_add", text=text)
    assert "fits the tasks 1, 2" in (await lab.call("tasks_done", id="call")).summary


async def test_a_task_from_mail_links_to_it_and_carries_its_mark(lab, pulse):
    await imported(lab, message("Invoice 7", "Please pay."))
    await done(lab, "mail_task", id=1)
    shown = await done(lab, "tasks_show", id=1)
    assert (shown["link"], shown["from"]) == ("mail:message:1", "Invoice 7")
    assert (await submit(pulse, "tasks_list")).source == "mail"


async def test_after_outside_content_finishing_asks_and_adding_does_not(lab, pulse):
    marked = Caller(CHAT, outside=("a page",))
    assert (await submit(pulse, "tasks_add", marked, text="Tea")).status == "done"
    assert (await submit(pulse, "tasks_done", marked, id=1)).status == "pending"


async def test_the_briefing_has_what_is_due_and_overdue(lab):
    await done(lab, "tasks_add", text="Tax", due="2027-03-01")
    await done(lab, "tasks_add", text="Later", due="friday")
    assert (await done(lab, "calendar_brief")).endswith("To do\n  1. Tax (overdue)")


@pytest.mark.parametrize("name", ["packing", "my Packing list", "packing_list", "Packing-list"])
async def test_a_list_is_found_however_its_name_is_written(lab, name):
    await lab.call("tasks_add", text="Snorkel", list="Packing")
    assert [each["text"] for each in (await lab.call("tasks_list", list=name)).result] == ["Snorkel"]
