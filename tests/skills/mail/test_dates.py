import pytest

from pulse_tui.sdk.testing import Say
from tests.skills.mail.samples import imported, invitation, message, starts, verdicts

TUESDAY = {"title": "Interview with Acme", "start": "2027-01-12T14:00", "zone": "UTC"}
IN_THREAD = {"In_Reply_To": "<first@acme.example>"}


def script(lab, **dates):
    lab.model.script(verdicts({subject: ("interview", each) for subject, each in dates.items()}), route="cheap")


async def reminders(lab):
    """Cancelling one may ask, since outside content led to it."""
    for waiting in await lab.pending():
        assert waiting.tool == "reminders_cancel"
        await lab.approve(waiting.id)
    return [row["next_run"] for row in (await lab.call("reminders_list")).result]


@pytest.mark.parametrize(
    ("start", "zone", "wanted"),
    [
        ("2027-01-12T14:00", "Asia/Shanghai", "2027-01-12T07:00:00+01:00"),
        ("2027-01-12T14:00", "PST", "2027-01-12T23:00:00+01:00"),
        ("2027-01-12T14:00", "UTC+5:30", "2027-01-12T09:30:00+01:00"),
        ("2027-01-12T14:00-05:00", "", "2027-01-12T20:00:00+01:00"),
        ("2027-01-12T14:00", "", "2027-01-12T14:00:00+01:00"),
    ],
)
async def test_a_time_in_prose_keeps_its_zone(lab, start, zone, wanted):
    lab.configure(timezone="Europe/Berlin")
    script(lab, a={"start": start, "zone": zone})
    await imported(lab, message("a"))
    assert await starts(lab) == [wanted]
    assert ("names no time zone" in (await lab.notifications())[0]) == ((start, zone) == ("2027-01-12T14:00", ""))


@pytest.mark.parametrize("dated", [TUESDAY | {"zone": "CST"}, {"start": "soon"}, {"start": "9999-12-31T23:00"}])
async def test_a_time_that_cannot_be_read_is_reported_and_not_guessed(lab, dated):
    script(lab, a=dated)
    await imported(lab, message("a"))
    assert await starts(lab) == []
    assert "The calendar was not changed" in (await lab.notifications())[0]


async def test_a_deadline_is_reminded_of_the_day_before_and_takes_no_time(lab):
    due = {"kind": "deadline", "title": "Pay Acme"}
    script(lab, a=due | {"start": "2027-01-08"}, b=due | {"start": "2027-01-09T17:00"}, c=due | {"start": "2027-01-02"})
    await imported(lab, *map(message, "abc"))
    assert await reminders(lab) == ["2027-01-07T09:00:00Z", "2027-01-08T17:00:00Z"]
    assert [
        slot["minutes"] for slot in (await lab.call("calendar_free", start="2027-01-09", end="2027-01-09")).result
    ] == [540]
    await lab.pass_time("2d21h")
    assert (await lab.notifications())[-1] == "Reminder: Pay Acme, tomorrow"


@pytest.mark.parametrize("headers", [IN_THREAD, {}])
async def test_words_move_and_then_cancel_the_same_event_and_its_reminder(lab, headers):
    script(
        lab,
        a=TUESDAY,
        b=TUESDAY,
        c=TUESDAY | {"change": "moved", "start": "2027-01-14T10:00"},
        d={"change": "cancelled"},
    )
    await imported(lab, message("a", id="first"), message("b", **headers), message("c", **headers))
    assert await lab.pending() == []
    assert (await starts(lab), await reminders(lab)) == (["2027-01-14T10:00:00Z"], ["2027-01-14T09:00:00Z"])
    await imported(lab, message("d", **headers))
    assert (await starts(lab), await reminders(lab)) == ([], [])


async def test_an_unclear_or_foreign_cancellation_touches_nothing(lab):
    off = {"change": "cancelled"}
    script(lab, a=TUESDAY, b=TUESDAY | {"start": "2027-01-13T14:00"}, c=off, d=TUESDAY | off, e=TUESDAY | off)
    await imported(lab, *map(message, "abc"), message("d", sender="x@else.example"))
    assert len(await starts(lab)) == 2
    assert "not clearly which" in (await lab.notifications())[2]
    await imported(lab, message("e"))
    assert await starts(lab) == ["2027-01-13T14:00:00Z"]


async def test_invitations_revise_one_event_in_any_order(lab):
    lab.model.script(Say(status=400), route="cheap")
    first, second = (
        message("a", invitation=invitation()),
        message("b", invitation=invitation("20270114T090000", sequence=1)),
    )
    await imported(lab, second, first)
    assert (await starts(lab), await reminders(lab)) == (["2027-01-14T14:00:00Z"], ["2027-01-14T13:00:00Z"])
    cancellation = invitation(method="CANCEL", sequence=2)
    await imported(lab, message("c", sender="x@else.example", invitation=cancellation))
    assert "not its organiser" in (await lab.notifications())[-1]
    await imported(lab, message("d", invitation=cancellation))
    assert (await starts(lab), await reminders(lab)) == ([], [])
    assert "Cancelled: Acme interview, Thu 14 Jan 14:00–14:45." in (await lab.notifications())[-1]


async def test_an_invitation_takes_the_place_of_the_words_before_it(lab):
    script(lab, a=TUESDAY, c=TUESDAY | {"change": "moved", "start": "2027-01-15T10:00"})
    await imported(lab, message("a", id="first"), message("b", invitation=invitation(), **IN_THREAD))
    assert (await starts(lab), len(await reminders(lab))) == (["2027-01-12T19:00:00Z"], 1)
    await imported(lab, message("c", **IN_THREAD))
    assert await starts(lab) == ["2027-01-15T10:00:00Z"]


async def test_a_proposal_changes_nothing_and_a_broken_invitation_falls_back_on_the_words(lab):
    script(lab, a=TUESDAY, b=TUESDAY)
    await imported(lab, message("a", invitation=invitation(method="COUNTER")))
    assert await starts(lab) == []
    await imported(lab, message("b", invitation=invitation("never")))
    assert await starts(lab) == ["2027-01-12T14:00:00Z"]


async def test_filing_again_after_a_crash_doubles_no_event_or_reminder(lab, pulse):
    script(lab, a=TUESDAY)
    await imported(lab, message("a"), message("b", sender="x@else.example", invitation=invitation()))
    before = await lab.notifications()
    for table in ("mail_events", "notifications"):
        await pulse.db.write(f"DELETE FROM {table}")
    await pulse.db.write("UPDATE mail_messages SET stage = 'classified'; UPDATE calendar_reminders SET name = NULL")
    await lab.run_patrol("mail.watch")
    assert (len(await starts(lab)), len(await reminders(lab)), await lab.notifications()) == (2, 2, before)
