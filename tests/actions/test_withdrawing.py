import pytest

from pulse_tui.agent.reporting import action_json
from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import Origin
from pulse_tui.sdk.testing import Say
from tests.support.chat import ask, submit

TO_MUM = {"to": "mum@home.example", "subject": "Sunday", "body": "I will be there at six on Sunday, with the cake."}
RUN = Say.call("run_command", command="echo ran")


@pytest.fixture(autouse=True)
def account(lab):
    """Nothing is approved that would reach these servers."""
    home = {"address": "me@home.example", "password": "none", "imap": "127.0.0.1:1", "smtp": "127.0.0.1:1"}
    lab.configure(packs={"mail": {"accounts": {"home": home}}})


def mail(**changes):
    return Say.call("mail_send", **TO_MUM | changes)


async def turn(lab, step, after=None):
    """One message, which the model answers with this step."""
    lab.model.script(step, "All right.")
    return await ask(lab.pulse, "do it", after and after.run.conversation)


async def waiting(lab):
    return [each.id for each in await lab.pending()]


async def status_of(pulse, answer):
    return (await pulse.agent.runs.get(answer.run.id)).status


@pytest.mark.parametrize(
    "changes",
    [
        {"body": "Dearest Mum, I cannot wait."},
        {"subject": "See you soon"},
        {"cc": "dad@home.example"},
        {"to": "Mum <MUM@home.example>", "subject": "sunday ", "body": "Warmer."},
    ],
)
async def test_a_revised_mail_replaces_the_one_that_waited(lab, pulse, changes):
    await turn(lab, mail(**changes), after=await turn(lab, mail()))
    old = action_json(await pulse.actions.get(1))
    assert await waiting(lab) == [2]
    assert (old["status"], old["state"], old["replaced_by"]) == ("expired", "withdrawn", 2)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (mail(), mail(to="dad@home.example")),
        (mail(), mail(subject="The car", body="It is mended.")),
        (mail(subject="", body="One thing."), mail(subject="", body="Another.")),
        (mail(subject="The cake", body="Thanks!"), mail(subject="The lift", body="Thanks!")),
        (Say.call("run_command", command="touch a"), Say.call("run_command", command="touch b")),
    ],
)
async def test_two_different_requests_both_stay(lab, first, second):
    await turn(lab, second, after=await turn(lab, first))
    assert await waiting(lab) == [1, 2]


async def test_one_message_may_ask_for_two_versions(lab):
    await turn(lab, Say(calls=[*mail().calls, *mail(body="Part two.").calls]))
    assert await waiting(lab) == [1, 2]


async def test_another_conversations_mail_is_no_revision(lab):
    await turn(lab, mail())
    await turn(lab, mail(body="Warmer."))
    assert await waiting(lab) == [1, 2]


async def test_a_revision_that_cannot_work_leaves_the_first(lab):
    await turn(lab, mail(cc="nobody"), after=await turn(lab, mail()))
    assert await waiting(lab) == [1]


async def test_the_run_that_waited_ends_without_a_request(lab, pulse):
    first = await turn(lab, mail())
    await turn(lab, mail(body="Warmer."), after=first)
    assert await status_of(pulse, first) == "done"
    asked = len(lab.model.requests)
    await lab.pass_time("1m")
    assert len(lab.model.requests) == asked


async def test_only_the_revising_run_goes_on_after_the_decision(lab, pulse):
    second = await turn(lab, mail(body="Warmer."), after=await turn(lab, mail()))
    continued = await pulse.agent.continue_after(await pulse.approvals.deny(2, "cli"))
    assert [each.run.id for each in continued] == [second.run.id]
    assert "was replaced by action 2" in str(lab.model.sent()[-1])


async def test_the_model_withdraws_its_own_action(lab, pulse):
    first = await turn(lab, RUN)
    await turn(lab, Say.call("withdraw", id=1), after=first)
    assert (await pulse.actions.get(1)).state == "withdrawn"
    assert await status_of(pulse, first) == "done"
    assert await lab.notifications() == []


async def test_a_withdrawal_is_no_denial(lab, pulse):
    first = await turn(lab, RUN)
    lab.configure(rules=[{"decision": "allow", "tool": "run_command"}])
    answer = await turn(lab, Say(calls=[("withdraw", {"id": 1}), ("run_command", {"command": "true"})]), after=first)
    assert [each.status for each in answer.receipts] == ["done", "done"]


@pytest.mark.parametrize("asker", ["another chat", "cli", "patrol:nag"])
@pytest.mark.parametrize("also_asked_here", ["no", "before", "after"])
async def test_what_another_asked_for_cannot_be_withdrawn(lab, pulse, asker, also_asked_here):
    here = await turn(lab, RUN if also_asked_here == "before" else "Hello.")
    if asker == "another chat":
        await turn(lab, RUN)
    else:
        await submit(pulse, "run_command", Caller(Origin(asker)), command="echo ran")
    if also_asked_here == "after":
        await turn(lab, RUN, after=here)
    answer = await turn(lab, Say.call("withdraw", id=1), after=here)
    assert answer.receipts[0].status == "failed"
    assert await waiting(lab) == [1]


async def test_a_caller_with_no_conversation_withdraws_nothing(lab):
    await lab.call("run_command", command="true")
    assert (await lab.call("withdraw", id=1)).status == "failed"


async def test_a_run_keeps_waiting_for_its_other_action(lab, pulse):
    first = await turn(lab, Say(calls=[*RUN.calls, *mail().calls]))
    await turn(lab, Say.call("withdraw", id=2), after=first)
    (continued,) = await pulse.agent.continue_after(await pulse.approvals.approve(1, "cli"))
    assert (continued.run.id, continued.run.status) == (first.run.id, "done")


async def test_an_outcome_that_the_ended_run_had_yet_to_hear_reaches_the_model(lab, pulse):
    first = await turn(lab, Say(calls=[*RUN.calls, *mail().calls]))
    await lab.approve(1)
    await turn(lab, Say.call("withdraw", id=2), after=first)
    assert await status_of(pulse, first) == "done"
    assert "is done" in str(lab.model.sent()[-1]["messages"][-1])


async def test_a_second_new_time_for_a_reminder_replaces_the_first(lab):
    lab.configure(rules=[{"decision": "ask", "tool": "reminders_*"}])
    await lab.call("remind", text="Rent", when="in 2 days")
    first = await turn(lab, Say.call("reminders_move", name="rent", when="in 3 days"))
    await turn(lab, Say.call("reminders_move", name="reminder-1", when="in 4 days"), first)
    assert [each.summary for each in await lab.pending()] == ["Move reminder-1 to in 4 days: Rent"]
