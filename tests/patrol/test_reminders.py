import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from pulse_tui.patrol import away
from pulse_tui.patrol.delivery import desktop_command
from pulse_tui.sdk.testing import Say
from tests.support.chat import ask, last_told, submit


async def test_a_reminder_set_in_chat_arrives_on_time_once_and_no_model_reads_it(lab, pulse):
    lab.configure(timezone="Asia/Tokyo")
    lab.model.script(Say.call("remind", text="Remind me to remind myself", when="tomorrow 9am"), "Set.")
    (receipt,) = (await ask(pulse)).receipts
    assert "No dashboard or daemon is running" in receipt.summary
    assert "daemon" not in last_told(lab)
    lab.model.requests.clear()
    await lab.call("system_stop", name="memory.consolidate")
    await lab.pass_time("11h59m")
    assert await lab.notifications() == []
    for step in ("1m", "1m", "3d"):
        await lab.pass_time(step)
    assert (await lab.notifications(), lab.model.requests) == (["Reminder: Remind me to remind myself"], [])


async def test_missed_repeats_collapse_into_one_that_says_so(lab, pulse):
    await lab.call("remind", text="Pills", when="now", cron="0 9 * * *")
    await lab.pass_time("4d")
    assert await lab.notifications() == ["Reminder: Pills (was due Tue 5 Jan 09:00, and 3 times since)"]
    assert "1 patrol ran, 3 missed" in str(await away.while_away(pulse.db))
    await away.mark_seen(pulse.db)
    assert str(await away.while_away(pulse.db)) == ""


async def test_move_snooze_and_cancel(lab):
    name = (await lab.call("remind", text="Tea", when="in 1 hour")).result["name"]
    await lab.call("reminders_move", name=name, when="in 2 hours")
    await lab.pass_time("90m")
    await lab.call("reminders_snooze", name=name, duration="10m")
    await lab.pass_time("39m")
    assert await lab.notifications() == []
    await lab.pass_time("1m")
    assert (await lab.call("reminders_list")).result == []
    await lab.call("reminders_snooze", name=name)
    await lab.pass_time("10m")
    await lab.call("reminders_snooze", name=name)
    await lab.call("reminders_cancel", name=name)
    await lab.pass_time("1d")
    assert await lab.notifications() == ["Reminder: Tea"] * 2


async def due_days(lab, pulse, name, number):
    days = []
    for _ in range(number):
        due = (await pulse.patrols.get(name)).next_run
        days.append(f"{due:%d %b %H:%M}")
        await lab.pass_time(due - lab.clock.now())
    return days


@pytest.mark.parametrize(
    ("timing", "days"),
    [
        ({"when": "every other Tuesday at 9"}, ["05 Jan 09:00", "19 Jan 09:00", "02 Feb 09:00"]),
        ({"when": "31 January 8am", "every": "monthly"}, ["31 Jan 08:00", "28 Feb 08:00", "31 Mar 08:00"]),
        ({"when": "saturday 8am", "every": "weekday"}, ["11 Jan 08:00", "12 Jan 08:00", "13 Jan 08:00"]),
    ],
)
async def test_a_repeat_in_words_sets_the_repeat(lab, pulse, timing, days):
    name = (await lab.call("remind", text="Rent", **timing)).result["name"]
    assert await due_days(lab, pulse, name, 3) == days


async def test_a_repeat_with_an_end_leaves_the_list_after_its_last_time(lab, pulse):
    set_up = await lab.call("remind", text="Pills", when="every day at 8am and 8pm for 2 days")
    assert "then every day at 08:00, 20:00 until Wed 6 Jan 19:59" in set_up.summary
    await due_days(lab, pulse, set_up.result["name"], 4)
    assert await lab.notifications() == ["Reminder: Pills"] * 4
    assert (await lab.call("reminders_list")).result == []


async def test_two_repeats_that_differ_are_refused(lab):
    assert "a repeat already" in (await lab.call("remind", text="x", when="weekdays at 9", every="1d")).summary


@pytest.mark.parametrize(
    ("first", "to", "days"),
    [
        ("Friday 10am", "2pm", ["08 Jan 14:00"]),
        ("Friday 10am", "an hour later", ["08 Jan 11:00"]),
        ("every month on the 30th", "2pm", ["30 Jan 14:00", "28 Feb 14:00", "30 Mar 14:00"]),
        ("20 January monthly", "31 January", ["31 Jan 09:00", "28 Feb 09:00", "31 Mar 09:00"]),
        ("every Friday at 10", "every Monday and Tuesday", ["05 Jan 10:00", "11 Jan 10:00"]),
    ],
)
async def test_a_move_changes_only_what_it_names(lab, pulse, first, to, days):
    name = (await lab.call("remind", text="Rent", when=first)).result["name"]
    await lab.call("reminders_move", name=name, when=to)
    assert await due_days(lab, pulse, name, len(days)) == days


async def test_a_move_to_a_day_outside_the_repeat_is_refused(lab):
    name = (await lab.call("remind", text="x", when="weekdays at 9")).result["name"]
    assert "does not fit" in (await lab.call("reminders_move", name=name, when="Saturday")).summary


async def test_a_past_time_is_refused(lab):
    assert "in the past" in (await lab.call("remind", text="x", when="2020-01-01")).summary


async def test_a_change_of_zone_moves_a_cron_reminder(lab, pulse):
    name = (await lab.call("remind", text="x", when="now", cron="0 9 * * *")).result["name"]
    lab.configure(timezone="America/New_York")
    await lab.pass_time()
    assert (await pulse.patrols.get(name)).next_run.hour == 14


@pytest.fixture
def desktop(tmp_path, monkeypatch):
    """Stands in for the desktop's notifier, which needs a graphical session."""
    for name in ("notify-send", "osascript"):
        (tmp_path / name).write_text(f'#!/bin/sh\nfor last; do :; done; echo "$last" >> {tmp_path}/shown\n')
        (tmp_path / name).chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    return (tmp_path / "shown").read_text


async def test_a_reminder_fires_in_a_pause_in_quiet_hours_and_over_budget(lab, pulse, desktop):
    lab.configure(notifications={"quiet_hours": "11:00-15:00"}, budget={"daily_usd": 0})
    await pulse.patrols.set_paused(True)
    await pulse.outbox.add("Can wait", "test")
    await lab.call("remind", text="Now", when="in 1 minute")
    await lab.pass_time("1m")
    assert desktop() == "Reminder: Now\n"
    await lab.pass_time("3h")
    assert desktop() == "Reminder: Now\nCan wait\n"


def test_a_notifications_text_stays_text():
    assert desktop_command('--x <b>"', "linux")[-3:] == ["--", "Pulse", '--x &lt;b&gt;"']
    assert desktop_command('" & do shell script "x', "darwin")[-2:] == ["--", '" & do shell script "x']


async def test_the_last_resident_is_warned_of_what_is_due(lab, pulse):
    await lab.pass_time()
    assert await away.parting_warning(pulse.patrols, pulse.presence, lab.clock.now()) == ""
    await lab.call("remind", text="Tea", when="in 1 hour")
    assert "(Tea) is due in 1h" in await away.parting_warning(pulse.patrols, pulse.presence, lab.clock.now())


async def test_leaving_warns_of_a_briefing_and_not_of_polling(lab, pulse):
    await lab.call("system_start", name="calendar.refresh")
    await lab.pass_time()
    assert await away.parting_warning(pulse.patrols, pulse.presence, lab.clock.now()) == ""
    await lab.call("system_start", name="calendar.briefing")
    assert (await away.parting_warning(pulse.patrols, pulse.presence, lab.clock.now())).startswith("calendar.briefing")


async def test_snoozes_add_up_and_survive_a_reset_and_the_switch(lab, pulse):
    name = (await lab.call("remind", text="Tea", when="in 5 hours")).result["name"]
    for _ in range(2):
        await lab.call("reminders_snooze", name=name, duration="10m")
    await pulse.patrols.reset(name)
    for enabled in (False, True):
        await pulse.patrols.switch(name, enabled)
    await lab.pass_time("5h19m")
    assert await lab.notifications() == []
    await lab.pass_time("1m")
    assert await lab.notifications() == ["Reminder: Tea"]


async def test_a_snoozed_repeat_survives_a_reset(lab, pulse):
    name = (await lab.call("remind", text="Tea", when="tomorrow 9am", every="1d")).result["name"]
    await lab.call("reminders_snooze", name=name, duration="10m")
    await pulse.patrols.reset(name)
    await lab.pass_time("10m")
    assert await lab.notifications() == ["Reminder: Tea"]


async def test_outside_content_neither_cancels_a_reminder_nor_passes_through_one_unmarked(pulse):
    marked = Caller(CHAT, outside=("a page",))
    name = (await submit(pulse, "remind", marked, text="Planted", when="in 1 hour")).result["name"]
    assert (await submit(pulse, "reminders_cancel", marked, name=name)).status == "pending"
    assert "Planted" not in str((await submit(pulse, "system_patrols")).result)
    for tool in ("reminders_snooze", "reminders_cancel"):
        action = await submit(pulse, tool, name=name)
        assert (action.status, action.source) == ("done", "a page")
