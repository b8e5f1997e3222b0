"""After outside content, whatever would stop, delay or remove something of the person's asks. Nothing else does."""

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from tests.support.chat import add_pack, submit

MARKED = Caller(CHAT, outside=("a page",))
PACK = '''
    pack = Pack()

    @pack.tool(effect=Effect.STORE{more})
    async def clear(ctx: Context) -> str:
        """Clear the list."""
        return "Cleared."
'''


@pytest.fixture
async def surgery(lab):
    await lab.call("calendar_add", summary="Surgery", start="tomorrow 15:00", notes="Ward 4", remind="1h")


@pytest.mark.parametrize(
    ("more", "status"), [("", "done"), (", silences=False", "done"), (", silences=True", "pending")]
)
async def test_a_packs_tool_asks_only_if_it_says_that_it_silences(lab, pulse, more, status):
    add_pack(lab, "chores", PACK.format(more=more))
    assert (await submit(pulse, "chores_clear", MARKED)).status == status
    assert (await submit(pulse, "chores_clear")).status == "done"


async def test_the_approval_names_what_would_go(pulse, surgery):
    asked = await submit(pulse, "calendar_cancel", MARKED, id="1")
    assert asked.title.startswith("Cancel event 1: Surgery, ")
    assert asked.reason == "it could stop, delay or remove something of yours; outside content was read (a page)"


async def test_cancelling_an_event_with_its_reminder_takes_one_approval(lab, pulse, surgery):
    await lab.approve((await submit(pulse, "calendar_cancel", MARKED, id="1")).id)
    assert (await lab.pending(), (await lab.call("reminders_list")).result) == ([], [])


async def test_words_that_name_another_event_by_then_ask_again(lab, pulse, surgery):
    asked = await submit(pulse, "calendar_cancel", MARKED, id="surgery")
    await lab.call("calendar_edit", id="1", summary="Check-up")
    await lab.call("calendar_add", summary="Surgery", start="in 5 days")
    assert (await lab.approve(asked.id)).status == "pending"


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"location": "St Anne"}, "done"),
        ({"notes": "Ward 4"}, "done"),
        ({"notes": ""}, "pending"),
        ({"summary": "Nothing"}, "pending"),
        ({"remind": "off"}, "pending"),
        ({"remind": "1m"}, "pending"),
    ],
)
async def test_an_edit_asks_only_if_it_takes_something_away(pulse, surgery, change, status):
    assert (await submit(pulse, "calendar_edit", MARKED, id="1", **change)).status == status


async def test_a_reminder_that_has_fired_is_snoozed_unasked(lab, pulse):
    await lab.call("remind", text="Tea", when="in 5 minutes")
    assert (await submit(pulse, "reminders_snooze", MARKED, name="tea")).status == "pending"
    await lab.pass_time("6m")
    assert (await submit(pulse, "reminders_snooze", MARKED, name="tea")).status == "done"


@pytest.mark.parametrize(("destination", "status"), [("*", "pending"), ("system.probe", "done")])
async def test_only_a_rule_that_names_the_thing_lets_it_through(lab, pulse, destination, status):
    lab.configure(rules=[{"decision": "allow", "tool": "system_stop", "destination": destination}])
    assert (await submit(pulse, "system_stop", MARKED, name="system.probe")).status == status
