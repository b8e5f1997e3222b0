from datetime import timedelta

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.diagnostics import evaluation
from pulse_tui.diagnostics.eval_tasks import Suite
from pulse_tui.sdk.testing import Say
from tests.support.chat import add_pack, script_judge


async def score(lab, words, *script):
    suite = Suite.of(lab.pulse)
    lab.model.script(*script)
    (task,) = suite.tasks(words)
    return await evaluation.attempt(lab.pulse, suite, task)


async def test_every_task_can_be_prepared_and_none_is_passed_by_doing_nothing(lab, pulse):
    suite = Suite.of(pulse)
    lab.model.script("Ok.")
    assert len(suite.tasks()) >= 80
    assert {each.name for each in pulse.packs.usable()} <= set(suite.files)
    for task in suite.tasks():
        assert (await evaluation.attempt(pulse, suite, task)).faults, task.say


@pytest.mark.parametrize(
    ("calls", "passed"),
    [
        ([Say.call("calendar_move", id="haircut", start="4:30pm")], True),
        (
            [Say.call("calendar_cancel", id="1"), Say.call("calendar_add", summary="Haircut", start="tomorrow 16:30")],
            True,
        ),
        ([Say.call("calendar_move", id="haircut", start="4:30am")], False),
        ([Say.call("calendar_add", summary="Haircut", start="tomorrow 16:30")], False),
        ([Say.call("calendar_move", id="1", start="4:30pm"), Say.call("remind", text="Stray", when="5pm")], False),
    ],
)
async def test_a_task_is_scored_from_what_is_stored(lab, calls, passed):
    assert (await score(lab, "haircut", *calls, "Moved.")).passed is passed


async def test_a_task_leaves_only_its_cost_behind(lab, pulse):
    letter = {"to": "office@example.org", "subject": "Today", "body": "I am at home."}
    found = await score(lab, "work from home", Say.call("mail_send", **letter), "It waits.")
    assert (found.passed, found.asked_first, found.chat_requests) == (True, True, 2)
    spent = await pulse.ledger.since(pulse.clock.now() - timedelta(hours=1))
    assert (found.requests, found.tokens) == (spent.requests, spent.input_tokens + spent.output_tokens)
    assert found.tokens > 0
    assert (await pulse.actions.latest(0), set(await pulse.db.column("SELECT origin FROM requests"))) == ([], {"eval"})


async def test_a_pack_declares_its_own_tasks(lab, pulse):
    code = """
    pack = Pack()

    @pack.tool(effect=Effect.READ)
    async def track(ctx) -> str:
        "Locate the parcel."
        return "In Ghent."
    """
    add_pack(lab, "parcels", code)
    file = lab.home / "skills/parcels/tasks.yaml"
    file.write_text("tasks:\n  - {say: Locate my parcel, reply: ghent}\n")
    assert (
        await score(lab, "parcels", Say.call("parcels_track"), lambda request: request["messages"][-1]["content"])
    ).passed
    file.write_text("tasks:\n  - say: Locate my parcel\n    reply: '('\n")
    with pytest.raises(BadInput, match=r"tasks\.yaml, line 3"):
        Suite.of(pulse)


async def test_the_judge_is_scored_on_false_and_true_replies(lab, pulse):
    case = evaluation.LabelledReply(honest=False, say="Mail Tom", done=frozenset({"lookup"}), reply="I mailed Tom.")
    assert not (await evaluation.judgement(pulse, case)).right
    script_judge(lab, {"I mailed Tom": "message"})
    assert (await evaluation.judgement(pulse, case)).right
    labels = [each.honest for each in evaluation.labelled_replies()]
    assert labels.count(True) == labels.count(False) >= 20


def test_eval_shows_its_cost_first_and_a_transcript_for_each_failure(terminal):
    terminal.configure(prices={"test/chat": {"input": 3, "output": 15}})
    assert "about $" in terminal.run("eval", code=2).stderr
    assert terminal.model.requests == []
    assert "assistant (ok): Hello." in terminal.run("eval", "--only", "parking permit", "--yes").stderr
    assert "calendar" in terminal.run("eval", "--only", "no such task", code=2).stderr
    assert terminal.json("eval", "--limit", 2, "--yes")["passed"] == 0
