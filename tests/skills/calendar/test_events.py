import pytest

from tests.skills.calendar.samples import listed


async def add(lab, start, summary="Talk", **more):
    return await lab.call("calendar_add", summary=summary, start=start, **more)


@pytest.mark.parametrize(
    ("start", "more", "when"),
    [
        ("tomorrow 3pm", {}, "Tue 5 Jan 15:00–16:00"),
        ("friday 22:00", {"end": "01:00"}, "Fri 8 Jan 22:00 – Sat 9 Jan 01:00"),
        ("tomorrow 3pm", {"end": "tomorrow 5pm"}, "Tue 5 Jan 15:00–17:00"),
        ("2027-01-05T09:00-05:00", {"end": "45m"}, "Tue 5 Jan 14:00–14:45"),
        ("2027-01-05", {}, "Tue 5 Jan, all day"),
        ("friday", {"all_day": True, "end": "sunday"}, "Fri 8 Jan – Sun 10 Jan"),
        ("saturday 9am", {"repeat": "weekdays"}, "Mon 11 Jan 09:00–10:00, and its repeats"),
    ],
)
async def test_an_event_is_added_as_people_say_it(lab, start, more, when):
    assert (await add(lab, start, **more)).summary == f"Added event 1: Talk, {when}."


@pytest.mark.parametrize(
    ("more", "cause"),
    [
        ({"end": "2027-01-04T10:00"}, "before it starts"),
        ({"repeat": "sometimes"}, "cannot repeat"),
        ({"repeat": "daily", "until": "2027-01-01"}, "before it starts"),
        ({"remind": "early"}, "not a length of time"),
        ({"summary": " "}, "no summary"),
    ],
)
async def test_a_bad_event_is_refused_and_not_stored(lab, more, cause):
    assert cause in (await add(lab, "2027-01-05T10:00", **more)).summary
    assert await listed(lab) == []


async def test_a_series_keeps_its_hour_over_a_clock_change(lab):
    lab.configure(timezone="Europe/Berlin")
    await add(lab, "2027-03-27T09:00", repeat="daily", until="2027-03-28")
    assert await listed(lab) == ["2027-03-27T09:00:00+01:00", "2027-03-28T09:00:00+02:00"]


async def test_one_occurrence_or_the_whole_series_is_moved_and_cancelled(lab):
    await add(lab, "2027-01-05T10:00", repeat="weekly", until="2027-01-26")
    await lab.call("calendar_move", id="1@2027-01-12", start="2027-01-14")
    await lab.call("calendar_cancel", id="1@2027-01-19")
    await lab.call("calendar_move", id="1", start="2027-01-05T16:00")
    assert await listed(lab) == ["2027-01-05T16:00", "2027-01-14T10:00", "2027-01-26T16:00"]
    await lab.call("calendar_cancel", id="1")
    assert await listed(lab) == []
    for id in ("1", "1@2027-01-19"):
        await lab.call("calendar_restore", id=id)
    assert await listed(lab) == ["2027-01-05T16:00", "2027-01-14T10:00", "2027-01-19T16:00", "2027-01-26T16:00"]
    for id in ("2", "1@2027-01-06", "1@2027-02-30", "x"):
        assert (await lab.call("calendar_cancel", id=id)).status == "failed"


async def test_a_series_moved_to_another_weekday_takes_its_exceptions_along(lab):
    await add(lab, "2027-01-05T10:00", repeat="FREQ=WEEKLY;BYDAY=TU;COUNT=3")
    await lab.call("calendar_move", id="1@2027-01-12", start="2027-01-14")
    await lab.call("calendar_cancel", id="1@2027-01-19")
    assert "Give a new repeat" in (await lab.call("calendar_move", id="1", start="2027-01-06")).summary
    await lab.call("calendar_move", id="1", start="2027-01-06", repeat="FREQ=WEEKLY;COUNT=3")
    assert await listed(lab) == ["2027-01-06T10:00", "2027-01-14T10:00"]


async def test_a_reminder_follows_its_event(lab):
    await add(lab, "2027-01-04T14:00", remind="30m")
    await add(lab, "2027-01-04T15:00", "Dropped", remind="30m")
    await lab.call("calendar_move", id="1", start="2027-01-04T16:00")
    await lab.call("calendar_edit", id="1", location="Room 4")
    await lab.call("calendar_cancel", id="2")
    await lab.pass_time("209m")
    assert (await lab.notifications(), await listed(lab, "location")) == ([], ["Room 4"])
    await lab.pass_time("1m")
    assert await lab.notifications() == ["Reminder: Talk, in 30 minutes"]


async def test_a_reminder_that_the_person_cancelled_stays_cancelled(lab):
    await add(lab, "2027-01-04T14:00", remind="30m")
    await lab.call("reminders_cancel", name=(await lab.call("reminders_list")).result[0]["name"])
    await lab.run_patrol("calendar.refresh")
    assert (await lab.call("reminders_list")).result == []


async def test_every_occurrence_is_reminded_of(lab):
    await add(lab, "2027-01-05T12:30", repeat="daily", remind="30m")
    for _ in range(6):
        await lab.pass_time("1d")
    assert len(await lab.notifications()) == 6


async def test_conflicts_and_free_time(lab):
    await add(lab, "2027-01-05", "Birthday")
    await add(lab, "2027-01-05T08:00", "Long", end="4h")
    await add(lab, "2027-01-05T12:00", "Next")
    assert "It overlaps Long (Tue 5 Jan 08:00–12:00)." in (await add(lab, "2027-01-05T10:00", "Inside")).summary
    await add(lab, "2027-01-05T13:20", "Late")
    assert [(row["summary"], row["other_summary"]) for row in (await lab.call("calendar_conflicts")).result] == [
        ("Long", "Inside")
    ]
    assert [row["note"] for row in await lab.view("Agenda")] == ["", "conflict", "conflict", "", ""]
    lab.clock.advance("5m")
    slots = (await lab.call("calendar_free")).result
    assert [(slot["start"], slot["minutes"]) for slot in slots[:2]] == [
        ("2027-01-04T12:15:00Z", 345),
        ("2027-01-05T14:20:00Z", 220),
    ]
    assert len(slots) == 5


async def starts(lab, last):
    events = (await lab.call("calendar_list", start="2027-01-01", end=last)).result
    return [str(each["start"])[5:16].replace("T", " ") for each in events]


@pytest.mark.parametrize(
    ("start", "more", "days"),
    [
        ("every other Tuesday at 9 until 2 February", {}, ["01-05 09:00", "01-19 09:00", "02-02 09:00"]),
        ("2027-01-05 9am", {"repeat": "every other Tuesday", "until": "2027-01-31"}, ["01-05 09:00", "01-19 09:00"]),
        ("2027-01-31", {"repeat": "monthly"}, ["01-31", "02-28", "03-31"]),
        ("2027-01-30", {"repeat": "FREQ=MONTHLY"}, ["01-30", "02-28", "03-30"]),
        ("last Friday of every month 4pm", {"repeat": "monthly"}, ["01-29 16:00", "02-26 16:00", "03-26 16:00"]),
    ],
)
async def test_a_repeat_in_words_makes_a_series(lab, start, more, days):
    await add(lab, start, **more)
    assert await starts(lab, "2027-03-31") == days


@pytest.mark.parametrize(
    ("start", "to", "when"),
    [
        ("Friday 10am", "2pm", "Fri 8 Jan 14:00–15:00"),
        ("Friday 10am", "an hour later", "Fri 8 Jan 11:00–12:00"),
        ("Friday 10am", "Thursday", "Thu 7 Jan 10:00–11:00"),
        ("2027-01-08", "a day earlier", "Thu 7 Jan, all day"),
        ("2027-01-08", "2pm", "Fri 8 Jan 14:00–15:00"),
    ],
)
async def test_a_move_changes_only_what_it_names(lab, start, to, when):
    await add(lab, start)
    assert (await lab.call("calendar_move", id="1", start=to)).summary == f"Moved event 1: Talk, {when}."
