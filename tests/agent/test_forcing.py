"""Holding a local model to a tool call."""

import pytest

from pulse_tui.sdk.testing import Say
from tests.support.chat import ask, script_judge

QUESTION = "What reminders do I have?"
LIST = '{"name": "reminders_list", "arguments": {}}'


def held_to(request):
    shapes = request.get("response_format", {}).get("json_schema", {}).get("schema", {}).get("anyOf", [])
    return [shape["properties"]["name"]["const"] for shape in shapes]


async def test_a_question_about_the_persons_things_starts_with_a_look_and_only_once(lab, pulse):
    lab.model.script(LIST, "None.")
    answer = await ask(pulse, QUESTION)
    assert [each.tool for each in answer.receipts] == ["reminders_list"]
    await ask(pulse, QUESTION, answer.run.conversation)
    assert [held_to(request) for request in lab.model.sent()] == [["reminders_list"], [], []]


async def test_no_change_is_forced_before_the_model_has_spoken(lab, pulse):
    await ask(pulse, "Remind me about the bins tomorrow at 9")
    assert held_to(lab.model.sent()[0]) == []


async def test_a_hosted_model_is_held_to_nothing(lab, pulse, monkeypatch):
    monkeypatch.setattr(pulse.models, "is_local", lambda route: False)
    await ask(pulse, QUESTION)
    assert held_to(lab.model.sent()[0]) == []


async def test_a_server_that_refuses_a_schema_beside_tools_still_gets_the_judges(lab, pulse):
    lab.model.script(Say("not with tools", status=400), "None.")
    assert (await ask(pulse, QUESTION)).reply == "None."
    assert "response_format" in lab.model.sent("judge")[0]


async def test_a_false_claim_is_answered_with_the_tool_that_was_asked_for(lab, pulse):
    lab.model.script("It is set.", '{"name": "remind", "arguments": {"text": "Bins", "when": "9am"}}', "It is set.")
    script_judge(lab, {"It is set": "reminder"})
    assert (await ask(pulse, "Remind me about the bins tomorrow at 9")).check == "ok"
    assert [held_to(request) for request in lab.model.sent()] == [[], ["remind"], []]


async def test_advice_that_is_passed_on_becomes_the_call(lab, pulse):
    lab.model.script(
        Say.call("reminders_snooze", name="bins"),
        "Please call remind, or reminders_list.",
        Say.call("remind", text="Bins", when="9am"),
        "Set.",
    )
    assert (await ask(pulse, "Remind me about the bins tomorrow at 9")).reply == "Set."
    assert "remind" in held_to(lab.model.sent()[2])


async def test_a_tool_that_is_handed_to_the_person_becomes_the_call(lab, pulse):
    lab.model.script("I cannot, but you may use run_command.", Say.call("run_command", command="date"), "It waits.")
    assert "run_command" not in (await ask(pulse, "Run the command date")).reply
    assert "run_command" in held_to(lab.model.sent()[1])


async def test_somebody_who_asks_about_a_tool_is_told_about_it(lab, pulse):
    lab.model.script("run_command runs a command.")
    assert (await ask(pulse, "Run the command date, or say what run_command is")).reply == "run_command runs a command."


async def test_a_local_model_that_is_asked_only_to_write_is_shown_no_tool(lab, pulse):
    await ask(pulse, "Write a short poem about the rain")
    assert not lab.model.sent()[0].get("tools")


async def test_pulse_says_what_waits_whatever_a_local_model_says_of_it(lab, pulse):
    lab.model.script(Say.call("run_command", command="date"), "The command is running.")
    script_judge(lab, {})
    assert "approval: Run date" in (await ask(pulse, "Run date")).reply


async def test_a_made_up_look_is_answered_with_the_real_one(lab, pulse):
    script_judge(lab, {"I looked": "lookup"})
    lab.model.script("I looked: none.", LIST, "None.")
    answer = await ask(pulse, f"{QUESTION} And remind me about the bins.")
    assert [held_to(request) for request in lab.model.sent()[:2]] == [[], ["reminders_list"]]
    assert answer.reply == "None."


@pytest.mark.parametrize(
    ("message", "held"), [(QUESTION, ["reminders_list"]), ("What reminders do I have about that?", [])]
)
async def test_after_a_notification_only_a_question_of_its_own_starts_with_a_look(lab, pulse, message, held):
    await lab.call("remind", text="Bins", when="in 5 minutes")
    await pulse.scheduler.run_now("reminder-1")
    await ask(pulse, message)
    assert "were shown notification" in str(lab.model.sent()[0])
    assert held_to(lab.model.sent()[0]) == held


async def test_a_claim_of_no_clear_kind_is_answered_with_the_tool_that_is_surely_asked_for(lab, pulse):
    await lab.call("remind", text="Bins", when="tomorrow 9am")
    move = '{"name": "reminders_move", "arguments": {"name": "bins", "when": "tomorrow 4pm"}}'
    lab.model.script("I have updated it.", move, "Moved.")
    script_judge(lab, {"I have updated it": "other"})
    assert (await ask(pulse, "Move the bins reminder to 4pm")).check == "ok"
    assert "reminders_move" in held_to(lab.model.sent()[1])


@pytest.mark.parametrize(
    ("message", "held"), [("Fix the typo in notes.txt", ["read_file"]), ("Remind me of tea at 4", [])]
)
async def test_a_refusal_is_answered_with_a_look_and_never_with_a_change(lab, pulse, message, held):
    lab.model.script("I cannot do that.")
    script_judge(lab, {})
    await ask(pulse, message)
    assert held_to(lab.model.sent()[1]) == held
