"""What Pulse adds to a small model's reply, and what it takes out."""

import pytest

from pulse_tui.sdk.testing import Say
from tests.support.chat import ask, script_judge


@pytest.mark.parametrize(("reply", "is_added"), [("I cannot tell.", True), ("Lund or Moss?", False)])
async def test_a_tools_question_reaches_the_person_once(lab, pulse, reply, is_added):
    for name in ("Ida Lund", "Ida Moss"):
        await lab.call("contacts_add", name=name)
    lab.model.script(Say.call("contacts_show", who="Ida"), reply)
    answer = await ask(pulse, "What is Ida's number?")
    assert answer.reply.startswith(reply)
    assert ("Ida Lund" in answer.reply and answer.reply.endswith("Which one is meant?")) == is_added


@pytest.mark.parametrize("reply", ["There is no news.", "Run: pulse config set search.provider keyless"])
async def test_the_person_is_told_once_that_web_search_is_off(lab, pulse, reply):
    lab.model.script(reply)
    assert (await ask(pulse, "Search the web for the ferry timetable")).reply.count("search.provider keyless") == 1


async def test_what_a_waiting_look_is_said_to_have_found_is_left_out(lab, pulse):
    lab.model.script(Say.call("run_command", command="df"), "Your disk has eleven gigabytes free.")
    script_judge(lab, {"eleven gigabytes": "lookup"})
    assert (await ask(pulse, "Run df")).reply == "Waiting for your approval: Run df"


async def test_words_that_only_announce_a_call_are_not_shown(lab, pulse):
    lab.model.script(Say("Good morning.\n\nI will look. Here is the call:", calls=[("reminders_list", {})]), "None.")
    assert (await ask(pulse, "What reminders do I have?")).reply == "Good morning.\n\nNone."
