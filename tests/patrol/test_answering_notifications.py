import json

import pytest

from pulse_tui.app.notifications import finish_notification
from pulse_tui.core.errors import PulseError
from pulse_tui.core.origin import DESK
from pulse_tui.sdk.testing import Say
from tests.skills.mail.samples import imported, message, verdicts
from tests.support.chat import ask


def last_message(lab):
    return json.dumps(lab.model.sent("chat")[-1]["messages"][-1], ensure_ascii=False)


async def fire(lab, text="Collect the parcel"):
    await lab.call("remind", text=text, when="in 5 minutes")
    await lab.pass_time("5m")


async def brief_with_mail(lab):
    lab.model.script(verdicts({"Plumber invoice": "bill"}), route="cheap")
    await imported(lab, message("Plumber invoice"))
    await lab.call("calendar_add", summary="Choir", start="today 23:00")
    await lab.run_patrol("calendar.briefing")


async def test_a_reminder_rides_with_the_next_message_only(lab, pulse):
    await fire(lab)
    lab.clock.advance("1m")
    lab.model.script("At the depot.", "Hello.")
    await ask(pulse, "Where do I go for that?")
    assert "Reminder: Collect the parcel" in last_message(lab)
    await ask(pulse, "Hello")
    assert "parcel" not in last_message(lab)


async def test_outside_lines_of_a_briefing_ride_by_number_and_mark_nothing(lab, pulse):
    await brief_with_mail(lab)
    lab.model.script("Hello.")
    answer = await ask(pulse, "Hello")
    assert "1. from 23:00 Choir" in last_message(lab)
    assert "2. mail message, id 1" in last_message(lab)
    assert "Plumber" not in json.dumps(lab.model.sent("chat"))
    assert (await pulse.conversations.get(answer.run.conversation)).outside == ()


async def test_the_second_one_is_one_call_away_and_brings_its_mark(lab, pulse):
    await brief_with_mail(lab)
    lab.model.script(Say.call("notifications_read", item=2), "It is a bill.")
    answer = await ask(pulse, "More about the second one")
    assert "Plumber invoice" in last_message(lab)
    assert (await pulse.conversations.get(answer.run.conversation)).outside == ("mail",)


async def test_an_item_that_is_not_listed_is_refused(lab):
    await brief_with_mail(lab)
    assert "lists 2 items" in (await lab.call("notifications_read", item=3)).summary


async def test_a_snoozed_notification_comes_once_more_at_its_time(lab):
    await fire(lab)
    await lab.call("notifications_snooze", duration="1h")
    await lab.pass_time("59m")
    assert len(await lab.notifications()) == 1
    await lab.pass_time("1m")
    assert await lab.notifications() == ["Reminder: Collect the parcel"] * 2


async def test_a_snooze_can_be_undone(lab, pulse):
    await fire(lab)
    await lab.call("undo", action=(await lab.call("notifications_snooze")).id)
    await lab.pass_time("1h")
    assert [each.done for each in await pulse.outbox.latest(0)] == [False]


async def test_done_on_a_tasks_reminder_ticks_the_task_off(lab, pulse):
    await lab.call("tasks_add", text="Return the lamp", due="in 5 minutes")
    await lab.pass_time("5m")
    await finish_notification(pulse, None, DESK)
    assert (await lab.call("tasks_list")).result == []


async def test_done_says_so_when_the_task_still_waits_for_approval(lab, pulse):
    await lab.call("tasks_add", text="Return the lamp", due="in 5 minutes")
    await lab.pass_time("5m")
    lab.configure(rules=[{"decision": "ask", "tool": "tasks_done"}])
    with pytest.raises(PulseError, match=r"its task is not done. Approval \d+ waits for you"):
        await finish_notification(pulse, None, DESK)


async def test_notifications_are_found_by_the_one_search_until_they_are_forgotten(lab):
    await fire(lab, "Collect the Quillfeather parcel")
    assert [hit["kind"] for hit in await lab.search("quillfeather")] == ["notification"]
    await lab.forget("Quillfeather")
    assert await lab.search("quillfeather") == []


async def test_a_rough_week_names_its_last_day(lab):
    assert "until Monday 11 January" in (await lab.call("notifications_hold")).summary


async def test_a_rough_week_holds_briefings_but_not_reminders_or_deadlines(lab):
    await lab.call("calendar_add", summary="Choir", start="tomorrow 19:00", repeat="daily")
    await lab.call("tasks_add", text="File the tax form", due="2027-01-05")
    await lab.call("system_start", name="calendar.briefing")
    await lab.call("notifications_hold")
    await fire(lab)
    await lab.pass_time("20h")
    assert await lab.notifications() == ["Reminder: Collect the parcel", "Due:\nFile the tax form"]


async def test_when_a_rest_ends_each_source_tells_only_its_last(lab, pulse):
    await lab.call("notifications_hold", until="thursday")
    for text in ("Monday's digest", "Tuesday's digest"):
        await pulse.outbox.add(text, "intel", can_wait=True)
    await lab.pass_time("3d")
    assert [each.text for each in await pulse.outbox.latest(0, unseen=True)] == ["Tuesday's digest"]


async def test_a_rest_can_be_ended_early(lab, pulse):
    await lab.call("notifications_hold")
    await pulse.outbox.add("A digest", "intel", can_wait=True)
    await lab.call("notifications_resume")
    await lab.pass_time()
    assert await lab.notifications() == ["A digest"]


async def test_a_model_that_gives_the_present_as_the_end_of_a_rest_gets_the_usual_one(lab, pulse):
    lab.model.script(Say.call("notifications_hold", until="2027-01-04 12:00"), "Until Monday.")
    answer = await ask(pulse, "I am having a rough week")
    assert "until Monday 11 January" in answer.receipts[0].receipt
