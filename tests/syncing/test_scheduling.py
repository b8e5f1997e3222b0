"""Meetings on a real Xandikos, which mails attendees by itself."""

from datetime import UTC, datetime

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import SHELL
from pulse_tui.sdk import Calendar, Pack, PulseError
from tests.support.dav import Line
from tests.syncing.samples import MINE, THEIRS, action, agenda, approved, done, event, synced

ONE = "calendar/one.ics"


@pytest.fixture
def line(xandikos):
    with Line(xandikos.port) as opened:
        yield opened


@pytest.fixture
def phone(lab, xandikos, line):
    phone = xandikos.phone()
    lab.configure(accounts={"home": line.account(phone)})
    return phone


@pytest.fixture
async def mails(lab, xandikos, phone):
    """What the server has mailed since the person's meeting with Anna was synced."""
    phone.put(ONE, event(*MINE, summary="Review"))
    await synced(lab)
    xandikos.mails.clear()
    return xandikos.mails


@pytest.fixture
async def invited(lab, xandikos, phone):
    phone.put(ONE, event(*THEIRS, summary="Budget"))
    await synced(lab)
    return xandikos.mails


async def test_attendees_are_shown(lab, invited):
    shown = (await done(lab, "calendar_show", id="budget")).result
    assert shown["attendees"] == ["you (not answered)", "Anna <anna@example.com> (accepted)"]
    assert (await done(lab, "calendar_list")).result[0]["your_answer"] == "not answered"


async def test_the_persons_own_meeting_is_not_outside_content_and_shows_no_names_that_others_chose(lab, mails):
    receipt = await done(lab, "calendar_show", id="review")
    assert receipt.result["attendees"] == ["anna@example.com (not answered)"]
    assert not (await action(lab, receipt)).source


@pytest.mark.parametrize(
    ("tool", "arguments", "mailed"),
    [
        ("move", {"start": "2027-01-06 17:00"}, "DTSTART:20270106T170000Z"),
        ("edit", {"location": "Room 4"}, "LOCATION:Room 4"),
        ("cancel", {}, "METHOD:CANCEL"),
    ],
)
async def test_a_change_that_mails_attendees_is_a_send_that_shows_them(lab, line, mails, tool, arguments, mailed):
    asked = await action(lab, await lab.call(f"calendar_{tool}", id="review", **arguments))
    assert (asked.status, asked.effect, asked.destinations) == ("pending", "send", ("anna@example.com",))
    await synced(lab)
    assert (line.writes, mails) == ([], [])
    assert "The server tells anna@example.com" in (await lab.approve(asked.id)).summary
    ((to, text),) = mails
    assert to == ["anna@example.com"]
    assert mailed in text


async def test_a_reminder_on_a_meeting_tells_nobody(lab, line, mails):
    await done(lab, "calendar_edit", id="review", remind="10m")
    assert line.writes == []


async def test_undoing_a_change_to_a_meeting_is_a_send_too(lab, mails):
    await approved(lab, "calendar_move", id="review", start="2027-01-06 17:00")
    asked = await action(lab, await lab.call("undo"))
    assert (asked.effect, asked.destinations, len(mails)) == ("send", ("anna@example.com",), 1)
    await lab.approve(asked.id)
    assert "DTSTART:20270106T150000Z" in mails[-1][1]
    assert "SEQUENCE:2" in mails[-1][1]


async def test_restoring_a_meeting_is_a_send_too(lab, mails):
    await approved(lab, "calendar_cancel", id="1")
    await approved(lab, "calendar_restore", id="1")
    assert "METHOD:REQUEST" in mails[-1][1]


async def test_a_contracts_move_of_a_meeting_waits(lab, mails):
    ctx = lab.pulse.gate.context(Pack(), Caller(SHELL))
    with pytest.raises(PulseError, match="is pending"):
        await ctx.provider_of(Calendar).move("1", datetime(2027, 1, 7, 9, tzinfo=UTC))
    assert mails == []


async def test_attendees_whom_the_phone_has_added_meanwhile_are_shown_before_they_are_mailed(lab, phone, xandikos):
    phone.put(ONE, event())
    await synced(lab)
    phone.put(ONE, event(*MINE))
    xandikos.mails.clear()
    moved = await done(lab, "calendar_move", id="1", start="2027-01-06 17:00")
    assert "not yet on the server. It would mail its attendees" in moved.summary
    await synced(lab)
    (asked,) = await lab.pending()
    assert ((await action(lab, asked)).destinations, xandikos.mails) == (("anna@example.com",), [])
    await lab.approve(asked.id)
    assert "DTSTART:20270106T170000Z" in xandikos.mails[0][1]


async def test_an_approved_change_that_waits_is_mailed_once(lab, line, mails):
    line.after = lambda request: Line.HANG_UP
    assert "cannot know yet" in (await approved(lab, "calendar_move", id="1", start="2027-01-06 17:00")).summary
    line.mend()
    result = await synced(lab)
    assert (result["waiting"], result["conflicts"], len(mails), await lab.pending()) == (0, 0, 1, [])


async def test_a_contact_is_invited_by_name(lab, phone, xandikos):
    await done(lab, "contacts_add", name="Anna Berg", email="anna@example.com")
    asked = await lab.call("calendar_invite", who="Anna and ben@example.com", event="Kick-off", when="friday 10:00")
    assert (await action(lab, asked)).destinations == ("anna@example.com", "ben@example.com")
    assert (await agenda(lab), xandikos.mails) == ([], [])
    await lab.approve(asked.id)
    assert sorted(to for (to,), _ in xandikos.mails) == ["anna@example.com", "ben@example.com"]
    assert await agenda(lab) == ["Kick-off 08T10:00"]


async def test_one_more_is_invited_and_the_others_keep_their_roles(lab, phone, mails):
    await approved(lab, "calendar_invite", who="ben@example.com", event="review")
    assert "ROLE=OPT-PARTICIPANT" in phone.get(ONE)
    assert ["ben@example.com"] in [to for to, _ in mails]


@pytest.mark.parametrize(("tool", "answer"), [("accept", "ACCEPTED"), ("decline", "DECLINED")])
async def test_an_answer_goes_to_the_organiser_through_the_server(lab, invited, outbox, tool, answer):
    await approved(lab, f"calendar_{tool}", id="budget")
    ((to, text),) = invited
    assert (to, outbox.messages) == (["boss@example.com"], [])
    assert "METHOD:REPLY" in text
    assert f"PARTSTAT={answer}" in text


async def test_somebody_elses_meeting_is_not_moved(lab, invited):
    receipt = await lab.call("calendar_move", id="budget", start="friday 10:00")
    assert "pulse calendar propose" in receipt.summary


async def test_an_update_by_mail_writes_nothing_to_a_server_that_has_had_it_too(lab, line, invited):
    update = event(*THEIRS, "SEQUENCE:1", summary="Budget", start="20270107T150000Z", method="REQUEST")
    await done(lab, "calendar_receive", invitation=update, sender="boss@example.com")
    assert (line.writes, await lab.pending()) == ([], [])
