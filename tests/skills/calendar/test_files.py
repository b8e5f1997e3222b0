import icalendar
import pytest
import recurring_ical_events

from pulse_tui.sdk.testing import open_lab
from tests.skills.calendar.samples import calendar, event, imported, listed

WEEKLY = event("DTSTART:20270105T100000Z", "DTEND:20270105T110000Z", "RRULE:WKST=SU;FREQ=WEEKLY;COUNT=3")


def own_zone(winter, summer):
    rule = "BEGIN:{0}\nDTSTART:16010101T020000\nTZOFFSETFROM:{1}\nTZOFFSETTO:{2}\nRRULE:FREQ=YEARLY;{3}\nEND:{0}"
    return "\n".join(
        [
            "BEGIN:VTIMEZONE\nTZID:Customized Time Zone",
            rule.format("STANDARD", summer, winter, "BYDAY=-1SU;BYMONTH=10"),
            rule.format("DAYLIGHT", winter, summer, "BYDAY=-1SU;BYMONTH=3"),
            "END:VTIMEZONE",
        ]
    )


@pytest.mark.parametrize(
    ("zone", "hour"),
    [
        ("Europe/Berlin", "10:00"),
        ("Pacific Standard Time", "19:00"),
        ("China Standard Time", "04:00"),
        ('"(UTC-06:00) Central Time (US & Canada)"', "17:00"),
        ('"(UTC+02:00) Helsinki, Kyiv, Riga, Sofia, Tallinn, Vilnius"', "09:00"),
        ('"(GMT+08.00) Beijing/Chongqing/Hong Kong/Urumqi"', "04:00"),
        ('"GMT+05:30"', "06:30"),
        ("(UTC+01:00) Amsterdam, Berlin", "10:00"),
        ('"(UTC) Dublin, Edinburgh, Lisbon, London"', "11:00"),
        ('"(UTC) Coordinated Universal Time"', "12:00"),
        ("tzone://Microsoft/Utc", "12:00"),
        ("w. europe standard time", "10:00"),
        ("Pacific Standard Time 1", "19:00"),
        ("Eastern Daylight Time", "16:00"),
        ("US-Eastern", "16:00"),
        ("EST", "16:00"),
        ("/mozilla.org/20050126_1/America/New_York", "16:00"),
    ],
)
async def test_a_zone_is_known_by_any_of_its_names(lab, zone, hour):
    await imported(lab, event(f"DTSTART;TZID={zone}:20270701T120000"))
    assert await listed(lab) == [f"2027-07-01T{hour}"]


async def test_two_files_may_mean_different_zones_by_one_name(lab):
    for uid, zone in {"a": own_zone("+0100", "+0200"), "b": own_zone("+0200", "+0300")}.items():
        lines = "DTSTART;TZID=Customized Time Zone:20270322T120000", "RRULE:FREQ=WEEKLY;COUNT=2"
        await imported(lab, event(*lines, uid=uid), zone)
    assert await listed(lab) == ["2027-03-22T10:00", "2027-03-22T11:00", "2027-03-29T09:00", "2027-03-29T10:00"]


async def test_a_time_without_a_zone_is_the_calendars_or_the_persons(lab):
    lab.configure(timezone="Asia/Tokyo")
    await imported(lab, event("DTSTART:20270105T100000"))
    await imported(lab, "X-WR-TIMEZONE:Europe/London", event("DTSTART:20270105T100000", uid="b"))
    assert await listed(lab) == ["2027-01-05T10:00:00+09:00", "2027-01-05T19:00:00+09:00"]


async def test_exceptions_move_drop_and_add_occurrences(lab):
    await imported(
        lab,
        event("RECURRENCE-ID:20270112T090000Z", "DTSTART:20270113T150000Z", summary="Moved"),
        event(
            "DTSTART;TZID=Europe/Berlin:20270105T100000",
            "RRULE:FREQ=WEEKLY;BYDAY=TU;UNTIL=20270202;",
            "EXDATE;VALUE=DATE:20270119",
            "RDATE:20270301T080000Z",
        ),
        event("RECURRENCE-ID;TZID=Europe/Berlin:20270126T100000", "STATUS:CANCELLED"),
    )
    assert await listed(lab) == ["2027-01-05T09:00", "2027-01-13T15:00", "2027-02-02T09:00", "2027-03-01T08:00"]
    assert await listed(lab, "id") == ["1@2027-01-05", "1@2027-01-12", "1@2027-02-02", "1@2027-03-01T09:00"]
    await lab.call("calendar_cancel", id="1@2027-03-01T09:00")
    assert len(await listed(lab)) == 3


async def test_the_last_occurrence_of_a_counted_series_is_found_alone(lab):
    await imported(lab, WEEKLY)
    assert await listed(lab, start="2027-01-19") == ["2027-01-19T10:00"]


async def test_a_change_can_hold_from_one_occurrence_on(lab):
    onward = event("RECURRENCE-ID;RANGE=THISANDFUTURE:20270112T100000Z", "DTSTART:20270112T150000Z", "DURATION:PT1H")
    await imported(lab, WEEKLY, onward)
    assert await listed(lab) == ["2027-01-05T10:00", "2027-01-12T15:00", "2027-01-19T15:00"]
    await lab.call("calendar_cancel", id="1@2027-01-12")
    assert await listed(lab) == ["2027-01-05T10:00", "2027-01-19T15:00"]


@pytest.mark.parametrize("zone", ["Pacific/Kiritimati", "Pacific/Pago_Pago"])
async def test_an_all_day_event_is_on_its_day_everywhere(lab, zone):
    lab.configure(timezone=zone)
    moved = event("RECURRENCE-ID;TZID=Tokyo Standard Time:20270112T000000", "DTSTART;VALUE=DATE:20270114")
    await imported(lab, event("DTSTART;VALUE=DATE:20270105", "RRULE:FREQ=WEEKLY;UNTIL=20270111T150000Z"), moved)
    assert await listed(lab) == await listed(lab, "end") == ["2027-01-05", "2027-01-14"]
    assert await listed(lab, start="2027-01-06", end="2027-01-13") == []


@pytest.mark.parametrize(
    ("broken", "cause"),
    [
        (event("DTSTART:tomorrow", uid="x"), "DTSTART"),
        (event(uid="x"), "no start"),
        (event("DTSTART;TZID=Mars:20270105T100000", uid="x"), "'Mars' is unknown"),
        (event("DTSTART:20270105T100000Z", "RRULE:FREQ=SECONDLY", uid="x"), "more often than hourly"),
        (event("DTSTART:20270105T100000Z", "RRULE:FREQ=DAILY;INTERVAL=0", uid="x"), "malformed"),
        (event("DTSTART:20270105T100000Z", "RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30", uid="x"), "no day fits"),
        (event("DTSTART:16010105T100000Z", "RRULE:FREQ=HOURLY", uid="x"), "too often"),
        (event("DTSTART:20270105T100000Z", "RRULE:FREQ=DAILY;INTERVAL=7;BYDAY=MO", uid="x"), "no day fits"),
        (event("DTSTART:20270105T100000Z", "DTEND:89990105T100000Z", "RRULE:FREQ=DAILY", uid="x"), "than a year"),
        (event("DTSTART:20270105T100000Z", "DURATION:P300D", "RRULE:FREQ=HOURLY", uid="x"), "between its repeats"),
        (event("DTSTART:20270105T100000Z", "DURATION:long", uid="x"), "not a length of time"),
        ("BEGIN:VEVENT\nSUMMARY:Talk\nDTSTART:20270105T100000Z", "cut off"),
    ],
)
async def test_an_unreadable_event_is_named_and_the_rest_are_imported(lab, broken, cause):
    receipt = await imported(lab, broken, WEEKLY)
    (problem,) = receipt.result["problems"]
    assert (problem.startswith("given.ics, event 1 (Talk): "), cause in problem) == (True, True)
    assert (receipt.summary, len(await listed(lab))) == ("Added 1 event, 1 skipped.", 3)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252", "folded"])
async def test_a_file_is_read_however_it_was_saved(lab, encoding):
    text = calendar(event("DTSTART:20270105T100000Z", summary="Café\\, then \n more"))
    await imported(
        lab, data=text.encode().replace(b"\xc3", b"\xc3\r\n ") if encoding == "folded" else text.encode(encoding)
    )
    assert await listed(lab, "summary") == ["Café, then more"]


@pytest.mark.parametrize(
    ("lines", "starts"),
    [
        ("DTSTART:2027-01-05T10:00:00.000Z", ["2027-01-05T10:00"]),
        ("DTSTART:20270105T1000+0100", ["2027-01-05T09:00"]),
        ("DTSTART:2027-01-05", ["2027-01-05"]),
        ("DTSTART;TZID=Asia/Tokyo:20270105", ["2027-01-05"]),
        ("DTSTART:20270105T100000Z\nSEQUENCE:1798000000000\nBEGIN:VALARM\nTRIGGER:x", ["2027-01-05T10:00"]),
        (
            "DTSTART;TZID=Asia/Tokyo:20270105T100000\nRRULE:FREQ=DAILY;COUNT=2\nEXDATE:20270105T100000,",
            ["2027-01-06T01:00"],
        ),
        ("DTSTART;TZID=CET:20270322T100000\nRRULE:FREQ=WEEKLY;COUNT=2", ["2027-03-22T09:00", "2027-03-29T08:00"]),
        ("DTSTART:20270105T100000Z\nRRULE:FREQ=HOURLY;BYMONTH=2;BYMONTHDAY=29;COUNT=99999", ["2027-01-05T10:00"]),
    ],
)
async def test_times_that_bend_the_standard_are_understood(lab, lines, starts):
    await imported(lab, event(lines))
    assert await listed(lab) == starts


async def test_a_short_zone_name_means_what_the_file_says(lab):
    zone = own_zone("+0000", "+0100").replace("Customized Time Zone", "GMT")
    await imported(lab, zone, event("DTSTART;TZID=GMT:20270701T120000"))
    assert await listed(lab) == ["2027-07-01T11:00"]


async def test_a_pasted_event_may_be_bare_and_quoted_printable(lab):
    lines = "BEGIN:VEVENT\nDTSTART:20270105\nSUMMARY;ENCODING=QUOTED-PRINTABLE:Caf=C3=\n=A9\nEND:VEVENT"
    await imported(lab, data=lines.encode())
    assert await listed(lab, "summary") == ["Café"]


async def test_events_that_share_a_uid_are_all_kept_and_kept_once(lab):
    days = [event(f"DTSTART;VALUE=DATE:2027010{day}", summary="Bins") for day in (5, 6, 7)]
    await imported(lab, *days)
    assert (await imported(lab, *days[1:])).summary == "Added 0 events, 2 unchanged."
    assert await listed(lab) == ["2027-01-05", "2027-01-06", "2027-01-07"]


async def test_the_agenda_marks_all_that_a_long_event_overlaps(lab):
    times = {"09": 4, "10": 1, "12": 1, "13": 1}
    events = (event(f"DTSTART:20270105T{at}0000Z", f"DURATION:PT{hours}H", uid=at) for at, hours in times.items())
    await imported(lab, *events)
    assert [row["note"] for row in await lab.view("Agenda")] == ["conflict", "conflict", "conflict", ""]


async def test_a_second_rule_is_not_dropped_in_silence(lab):
    receipt = await imported(lab, WEEKLY.replace("END:VEVENT", "EXRULE:FREQ=MONTHLY\nEND:VEVENT"))
    assert receipt.summary == "Added 1 event."
    assert "only the first is followed" in receipt.result["problems"][0]


async def test_any_span_is_listed_unless_a_series_would_flood_it(lab):
    await imported(lab, WEEKLY, event("DTSTART:20270105T100000Z", "RRULE:FREQ=DAILY;COUNT=2", uid="b"))
    assert len(await listed(lab, start="1900-01-01", end="2100-01-01")) == 5
    await imported(lab, event("DTSTART:20270105T100000Z", "RRULE:FREQ=HOURLY", uid="c"))
    assert "Event 3 repeats too often" in (await lab.call("calendar_list", end="2100-01-01")).summary


def test_a_missing_file_or_an_unreadable_day_is_bad_usage(terminal):
    assert "There is no file" in terminal.run("calendar", "import", "gone.ics", code=2).stderr
    assert "too far away" in terminal.run("calendar", "list", "--end", "9999-12-31", code=2).stderr


async def test_a_file_that_is_no_calendar_is_refused(lab):
    assert "not an iCalendar file" in (await imported(lab, data=b"<html>")).summary


async def test_a_second_import_updates_and_keeps_what_the_person_changed(lab):
    await imported(lab, WEEKLY)
    await lab.call("calendar_cancel", id="1@2027-01-12")
    assert (await imported(lab, WEEKLY)).summary == "Added 0 events, 1 unchanged."
    assert len(await listed(lab)) == 2
    await imported(lab, event("DTSTART:20270106T100000Z", "SEQUENCE:1"))
    await imported(lab, WEEKLY)
    assert await listed(lab) == ["2027-01-06T10:00"]


async def test_the_exported_file_is_current_and_other_programs_can_read_it(lab):
    lab.configure(timezone="Europe/Berlin")
    await lab.call("calendar_add", summary="Yoga; hot, 瑜伽", start="2027-03-22T18:00", repeat="FREQ=WEEKLY;COUNT=2")
    await lab.call("calendar_add", summary="Gone", start="2027-03-23", notes="a\nEND:VEVENT")
    await lab.call("calendar_move", id="1@2027-03-29", start="2027-03-30T18:00")
    await lab.call("calendar_cancel", id="2")
    data = (lab.home / "workspace/calendar.ics").read_bytes()
    exported = icalendar.Calendar.from_ical(data)
    assert exported.get_missing_tzids() == set()
    assert sorted(each.start.isoformat() for each in recurring_ical_events.of(exported).at(2027)) == await listed(lab)
    async with open_lab(timezone="Europe/Berlin") as other:
        await imported(other, data=data)
        assert await listed(other, "summary") == ["Yoga; hot, 瑜伽"] * 2


async def test_the_export_never_replaces_somebody_elses_file(lab):
    (file := lab.home / "workspace/calendar.ics").write_text(calendar(WEEKLY))
    assert "is not Pulse's file" in (await lab.call("calendar_add", summary="x", start="2027-01-05")).summary
    assert "COUNT=3" in file.read_text()
