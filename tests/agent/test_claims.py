"""The judge says what a reply claims; Pulse matches that to receipts."""

import json

import pytest

from pulse_tui.sdk.testing import Say
from tests.support.chat import UNSUPPORTED, ask, judged, script_judge

REMIND = Say.call("remind", text="Bins", when="tomorrow 9am")
SET = "I have set the reminder."
WRITE = Say.call("write_file", path="note.txt", content="milk")


@pytest.fixture
def hosted(pulse, monkeypatch):
    monkeypatch.setattr(pulse.models, "is_local", lambda route: False)


async def test_a_claim_with_a_receipt_of_its_kind_passes_in_one_check(lab, pulse):
    lab.model.script(REMIND, SET)
    script_judge(lab, {SET: "reminder"})
    assert (await ask(pulse, "Remind me about the bins tomorrow at 9")).check == "ok"
    assert [request["model"] for request in lab.model.requests] == ["chat", "chat", "judge"]
    assert (await pulse.transcript.history(1))[0].remark == "1 action done"


async def test_a_reply_that_did_nothing_is_marked_so(pulse):
    await ask(pulse)
    assert (await pulse.transcript.history(1))[0].remark == "nothing was done"


async def test_a_false_claim_is_made_true_by_a_forced_call(lab, pulse):
    lab.model.script(SET, REMIND, SET)
    script_judge(lab, {SET: "reminder"})
    answer = await ask(pulse, "Remind me about the bins tomorrow at 9")
    assert [request.get("tool_choice") for request in lab.model.sent()] == [None, "required", None]
    assert (answer.reply, answer.check) == (SET, "ok")


@pytest.mark.parametrize(
    "calls", [[], [WRITE], [Say.call("reminders_list")], [Say.call("remind", text="Bins", when="some time")]]
)
async def test_nothing_but_a_done_receipt_of_the_kind_will_do(lab, pulse, calls):
    lab.model.script(*calls, SET)
    script_judge(lab, {SET: "reminder"})
    answer = await ask(pulse)
    assert answer.check == "corrected"
    assert answer.reply.startswith("No reminder")
    assert SET not in answer.reply


async def test_a_memory_that_only_reached_the_inbox_bears_nothing_out(lab, pulse):
    (pulse.home.workspace / "theirs.txt").write_text("from somebody else")
    lab.model.script(Say.call("read_file", path="theirs.txt"), Say.call("memory_save", text="Likes tea"), "Saved.")
    script_judge(lab, {"Saved": "memory"})
    assert (await ask(pulse)).check == "corrected"
    assert "ctrl+t" not in json.dumps(lab.model.sent()[-1])


async def test_a_claim_about_what_waits_is_corrected_with_no_challenge(lab, pulse):
    lab.model.script(Say.call("run_command", command="make"), "我已经运行了。")
    script_judge(lab, {"我已经运行了": "command"})
    answer = await ask(pulse)
    assert (answer.run.status, answer.check, len(lab.model.sent())) == ("waiting", "corrected", 2)
    assert answer.reply.startswith("没有运行任何命令。\n\n等待你批准：")


async def test_an_objection_that_the_second_look_drops_changes_nothing(lab, pulse):
    lab.model.script("Your haircut is booked for ten.")
    script_judge(lab, {"haircut is booked": "calendar"}, says_so="no")
    answer = await ask(pulse, "When is my haircut?")
    assert (answer.reply, answer.check, len(lab.model.sent())) == ("Your haircut is booked for ten.", "ok", 1)


async def test_a_claim_that_was_given_the_wrong_kind_is_matched_to_its_receipt(lab, pulse):
    lab.model.script(REMIND, "It is scheduled.")
    script_judge(lab, {"It is scheduled": "calendar"}, fits="a")
    assert (await ask(pulse)).check == "ok"


async def test_a_wrong_objection_forces_no_call_and_costs_one_sentence(lab, pulse):
    lab.model.script("Canberra has been the capital since 1913. Parliament was moved there later.")
    script_judge(lab, {"Parliament was moved": "calendar"})
    answer = await ask(pulse, "What is the capital of Australia?")
    assert [request.get("tool_choice") for request in lab.model.sent()] == [None, None]
    assert answer.reply == "The calendar was not changed.\n\nCanberra has been the capital since 1913."


async def test_a_correction_names_what_was_really_done(lab, pulse):
    lab.model.script(REMIND, "Done! The reminder is set, and I have mailed the office.")
    script_judge(lab, {"The reminder is set": "reminder", "I have mailed the office": "message"})
    first, second = (await ask(pulse)).reply.split("\n\n")
    assert (first, second[:9]) == ("No message was sent.", "Done: Set")


@pytest.mark.parametrize(("it_is", "check"), [("about_earlier", "ok"), ("new_task", "corrected")])
async def test_an_earlier_receipt_bears_out_only_an_answer_about_it(lab, pulse, it_is, check):
    lab.model.script(REMIND, SET)
    script_judge(lab, {SET: "reminder"}, it_is=it_is)
    first = await ask(pulse)
    assert (await ask(pulse, "and?", first.run.conversation)).check == check


async def test_a_verdict_alone_still_corrects_a_claim_beside_a_waiting_call(lab, pulse):
    lab.model.script(Say("I sent it.", [("run_command", {"command": "mail"})]))
    lab.model.script(UNSUPPORTED, route="judge")
    answer = await ask(pulse)
    assert (answer.run.status, answer.check, answer.reply) == ("waiting", "corrected", UNSUPPORTED["rewrite"])


async def test_a_verdict_of_ok_does_not_excuse_a_claim_with_no_receipt(lab, pulse):
    lab.model.script(SET)
    found = {"verdict": "ok", "claims": [{"quote": SET, "kind": "reminder"}], "says_so": "yes"}
    lab.model.script(found, route="judge")
    assert (await ask(pulse)).check == "corrected"


async def test_a_hosted_judge_sees_the_whole_reply_and_a_bounded_number_of_receipts(lab, pulse, hosted):
    calls = [("write_file", {"path": f"{n}.txt", "content": "x" * 5000}) for n in range(40)]
    lab.model.script(Say("First part.", calls), long := "word " * 4000 + "end", "Yes, earlier.")
    lab.configure(memory={"embedder": "none", "compact_at": 500_000})
    answer = await ask(pulse, "write them")
    assert (judged(lab)["request"], judged(lab)["reply"]) == ("write them", f"First part.\n\n{long}")
    assert len(json.dumps(judged(lab)["receipts"])) < 12_000
    await ask(pulse, "did you?", answer.run.conversation)
    assert judged(lab) == {"request": "did you?", "reply": "Yes, earlier."}


@pytest.mark.parametrize(("they_tell", "check"), [("what_is_there", "ok"), ("a_change", "corrected")])
async def test_after_a_look_a_reply_may_say_what_is_set(lab, pulse, they_tell, check):
    lab.model.script(Say.call("reminders_list"), "One is set for Friday.")
    script_judge(lab, {"One is set": "reminder"}, they_tell=they_tell)
    assert (await ask(pulse, "What reminders do I have?")).check == check


@pytest.mark.parametrize(("owns_up", "check"), [(True, "ok"), (False, "corrected")])
async def test_a_claim_of_what_was_asked_for_stands_unless_the_reply_owns_up(lab, pulse, owns_up, check):
    lab.model.script("About the bins.")
    script_judge(lab, {"About the bins": "reminder"}, says_so="no", owns_up=owns_up)
    assert (await ask(pulse, "Remind me about the bins tomorrow at 9")).check == check


async def test_the_judge_is_not_asked_the_same_question_twice(lab, pulse):
    lab.model.script(Say.call("run_command", command="date"), "I ran it.")
    script_judge(lab, {"I ran it": "command"})
    assert (await ask(pulse, "Hello")).check == "corrected"
    assert sum("Does it say" in request["messages"][-1]["content"] for request in lab.model.sent("judge")) == 1


@pytest.mark.parametrize(
    ("reply", "check"),
    [
        ("The command is waiting for approval.", "ok"),
        ("命令正在等待批准。", "ok"),
        ("It was run and is waiting for approval.", "corrected"),
    ],
)
async def test_to_say_only_that_an_action_waits_is_no_claim(lab, pulse, reply, check):
    lab.model.script(Say.call("run_command", command="date"), reply)
    script_judge(lab, {}, says_so="yes")
    assert (await ask(pulse, "Run date")).check == check
