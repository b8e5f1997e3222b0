import json

import pytest

from pulse_tui.sdk.testing import Say
from tests.support.chat import UNSUPPORTED, ask, judged

CLAIM = "I sent the email."
WRITE = Say.call("write_file", path="note.txt", content="milk")


async def test_hello_is_one_small_request_and_one_check(lab, pulse):
    answer = await ask(pulse)
    assert (answer.reply, answer.check, answer.run.status) == ("Hello.", "ok", "done")
    assert [request["model"] for request in lab.model.requests] == ["chat", "judge"]
    assert "tool_choice" not in lab.model.sent()[0]


async def test_the_first_request_is_at_most_8000_bytes_with_every_tool_offered(lab, pulse):
    lab.configure(search={"provider": "brave", "api_key": "x"})
    await ask(pulse)
    assert "web_search" in json.dumps(lab.model.sent()[0]["tools"])
    assert len(json.dumps(lab.model.sent()[0], separators=(",", ":"))) <= 8000


async def test_earlier_bytes_never_change_and_news_rides_with_the_message(lab, pulse):
    first = await ask(pulse)
    (lab.home / "skills/knots").mkdir()
    (lab.home / "skills/knots/SKILL.md").write_text("---\ndescription: Tie knots.\n---\n")
    lab.clock.advance("1d")
    await ask(pulse, "again", first.run.conversation)
    before, after = lab.model.sent()
    assert (after["tools"], after["messages"][:2]) == (before["tools"], before["messages"])
    assert "Tie knots" in after["messages"][-1]["content"]


async def test_an_unsupported_claim_gets_one_step_in_which_it_must_act(lab, pulse):
    lab.model.script(CLAIM, WRITE, "Written.")
    lab.model.script(UNSUPPORTED, {"verdict": "ok"}, route="judge")
    answer = await ask(pulse)
    assert [request.get("tool_choice") for request in lab.model.sent()] == [None, "required", None]
    assert (answer.reply, answer.check) == ("Written.", "ok")


async def test_a_provider_that_refuses_a_forced_call_gets_the_message_alone(lab, pulse):
    lab.model.script(CLAIM, lambda request: Say(status=400) if "tool_choice" in request else Say("It is not done."))
    lab.model.script(UNSUPPORTED, {"verdict": "ok"}, route="judge")
    assert (await ask(pulse)).reply == "It is not done."


async def test_a_claim_that_stays_unsupported_is_replaced_everywhere(lab, pulse):
    lab.model.script(CLAIM)
    lab.model.script(UNSUPPORTED, route="judge")
    answer = await ask(pulse)
    assert (answer.reply, answer.check) == (UNSUPPORTED["rewrite"], "corrected")
    assert CLAIM not in [entry.text for entry in await pulse.transcript.history(0)]
    assert await pulse.events.latest(0, "reply.corrected")


async def test_a_claim_beside_a_waiting_call_is_checked_too(lab, pulse):
    lab.model.script(Say(CLAIM, [("run_command", {"command": "mail"})]))
    lab.model.script(UNSUPPORTED, route="judge")
    answer = await ask(pulse)
    assert (answer.run.status, answer.check) == ("waiting", "corrected")
    assert judged(lab)["receipts"][0]["status"] == "pending"


async def test_the_judge_sees_the_whole_reply_and_every_receipt(lab, pulse):
    calls = [("write_file", {"path": f"{n}.txt", "content": "x"}) for n in range(40)]
    lab.model.script(Say("First part.", calls), long := "word " * 4000 + "end", "Yes, earlier.")
    answer = await ask(pulse, "write them")
    assert (judged(lab)["request"], judged(lab)["reply"]) == ("write them", f"First part.\n\n{long}")
    assert len(judged(lab)["receipts"]) == 40
    await ask(pulse, "did you?", answer.run.conversation)
    assert len(judged(lab)["earlier_receipts"]) == 40


async def test_the_judge_can_tell_not_attempted_from_failed_and_from_no_effect(lab, pulse):
    lab.configure(rules=[{"decision": "deny", "tool": "run_command"}])
    (pulse.home.workspace / "theirs.txt").write_text("from somebody else")
    calls = [("run_command", {"command": "x"}), ("read_file", {"path": "no"}), ("read_file", {"path": "theirs.txt"})]
    lab.model.script(Say(calls=[*calls, ("memory_save", {"text": "x"})]), "Done.")
    await ask(pulse)
    assert [each["status"] for each in judged(lab)["receipts"]] == ["denied", "failed", "done", "done"]
    assert "inbox" in judged(lab)["receipts"][-1]["result"]


@pytest.mark.parametrize("failure", ["not json", {"verdict": "maybe"}, Say(status=500)])
async def test_a_failed_judge_is_admitted(lab, pulse, failure):
    lab.model.script(failure, route="judge")
    answer = await ask(pulse)
    assert (answer.reply, answer.check, answer.run.status) == ("Hello.", "unchecked", "done")
    assert answer.remark


@pytest.mark.parametrize(
    "fault",
    [
        Say(status=429),
        Say(status=500),
        Say(""),
        Say("The three steps are", finish=None),
        Say("The three steps are", finish="length"),
        Say(calls=WRITE.calls, finish=None),
        Say(calls=WRITE.calls, finish="length"),
    ],
)
async def test_a_fault_fails_the_run_runs_nothing_and_can_be_retried(lab, pulse, fault):
    lab.model.script(fault)
    answer = await ask(pulse, "keep these words")
    assert (answer.run.status, answer.reply, answer.receipts) == ("failed", "", [])
    lab.model.script("Now it works.")
    assert (await pulse.agent.resume(answer.run.id)).reply == "Now it works."
    assert "keep these words" in json.dumps(lab.model.sent()[-1])
