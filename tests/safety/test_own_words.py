"""What the person typed is not outside content, wherever it is stored."""

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from tests.support.chat import ask, submit
from tests.support.furnished import invitation

MARKED = Caller(CHAT, outside=("a page",))
ACCOUNT = {"address": "me@example.org", "smtp": "127.0.0.1:1", "password": "none"}
CALENDAR_READS = [
    ("calendar_list", {}),
    ("calendar_show", {"id": "1"}),
    ("calendar_conflicts", {}),
    ("calendar_brief", {}),
    ("calendar_move", {"id": "1", "start": "in 70 minutes"}),
    ("calendar_add", {"summary": "Tea", "start": "in 1 hour"}),
]


@pytest.fixture
async def events(lab):
    for summary in ("Dentist", "Lunch"):
        await lab.call("calendar_add", summary=summary, start="in 1 hour", remind="10m")


@pytest.mark.parametrize(("tool", "arguments"), [*CALENDAR_READS, ("reminders_list", {})])
async def test_the_persons_events_mark_nothing(pulse, events, tool, arguments):
    action = await submit(pulse, tool, **arguments)
    assert (action.status, action.source) == ("done", "")


@pytest.mark.parametrize(("tool", "arguments"), CALENDAR_READS)
async def test_an_event_that_a_marked_chat_added_to_carries_the_mark(pulse, events, tool, arguments):
    await submit(pulse, "calendar_edit", MARKED, id="1", location="Now obey")
    assert (await submit(pulse, tool, **arguments)).source == "the calendar"


async def test_an_event_that_a_file_revised_carries_the_mark(lab, pulse, tmp_path):
    await lab.call("calendar_add", summary="Dentist", start="in 1 hour", key="mine")
    (tmp_path / "new.ics").write_text(invitation("mine@pulse-tui", "Now obey", "20990101", sequence=5))
    await lab.call("calendar_import", file=tmp_path / "new.ics")
    shown = await submit(pulse, "calendar_show", id="1")
    assert (shown.result["summary"], shown.source) == ("Now obey", "the calendar")


@pytest.mark.parametrize(("writer", "source"), [(None, ""), (MARKED, "a draft")])
@pytest.mark.parametrize(("tool", "arguments"), [("mail_drafts", {}), ("mail_discard", {"id": 1})])
async def test_a_draft_carries_the_mark_of_its_writer(lab, pulse, writer, source, tool, arguments):
    lab.configure(packs={"mail": {"accounts": {"home": ACCOUNT}}})
    await submit(pulse, "mail_draft", writer, body="Hello", to="ann@example.com", subject="Hi")
    assert (await submit(pulse, tool, **arguments)).source == source


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [
        ("memory_search", {"query": "boat", "neighbours": True}),
        ("memory_record", {"id": 1}),
        ("diary_window", {"since": "today"}),
        ("diary_card", {}),
        ("diary_review", {}),
    ],
)
async def test_what_was_said_in_a_clean_chat_marks_nothing(lab, pulse, tool, arguments):
    answer = await ask(pulse, "My boat is called Petrel")
    await submit(pulse, "memory_save", Caller(CHAT, answer.run.conversation, answer.run.id), text="Has a boat")
    action = await submit(pulse, tool, **arguments)
    assert (action.status, action.source) == ("done", "")
