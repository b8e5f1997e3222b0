import asyncio

import pytest

from pulse_tui.actions.describing import approval_text
from pulse_tui.actions.permissions import Permission
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.origin import Origin
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.testing import Say
from tests.support.chat import add_pack, ask, last_told, submit

COMMAND = "echo ran >> trace"
POST = """
    import asyncio
    pack = Pack()

    @pack.tool(effect=Effect.SEND, title="Send to {to}", time_limit="1s")
    async def send(ctx: Context, to: str, file: Path | None = None, confirm: bool = False, slow: bool = False) -> str:
        "Send a letter."
        with (ctx.workspace / "trace").open("a") as trace:
            trace.write("ran\\n")
        await asyncio.sleep(60 * slow)
        return "sent"

    @send.inspect
    async def _sending(ctx: Context, to: str) -> Intent:
        return Intent(destinations=(to.encode("ascii").decode(),))

    @pack.tool(effect=Effect.SEND, needs_resident=True)
    async def click(ctx: Context) -> str:
        "Use what the resident holds."
        return "clicked"

    @pack.patrol(every="1h")
    async def nag(ctx: Context) -> None:
        await ctx.submit(send("boss"), dedupe="boss")
"""


def times_run(pulse):
    trace = pulse.home.workspace / "trace"
    return trace.read_text().count("ran") if trace.exists() else 0


async def waiting_run(lab, *commands):
    lab.model.script(Say(calls=[("run_command", {"command": each}) for each in commands or [COMMAND]]), "Finished.")
    return await ask(lab.pulse, "run it")


async def test_approving_after_a_restart_runs_the_stored_action_and_continues_the_run(lab, pulse):
    answer = await waiting_run(lab)
    assert (answer.run.status, times_run(pulse)) == ("waiting", 0)
    async with Pulse.open(pulse.home, lab.clock) as restarted:
        action = await restarted.approvals.approve(answer.receipts[0].id, "cli")
        (continued,) = await restarted.agent.continue_after(action)
    assert (action.status, times_run(pulse)) == ("done", 1)
    assert (continued.run.status, continued.reply) == ("done", "Finished.")
    assert "is done" in last_told(lab)


async def test_racing_approvals_run_it_once(pulse):
    action = await submit(pulse, "run_command", command=COMMAND)
    results = await asyncio.gather(
        *(pulse.approvals.approve(action.id, "cli") for _ in range(4)), return_exceptions=True
    )
    assert (times_run(pulse), sum(isinstance(each, PulseError) for each in results)) == (1, 3)


async def test_chat_goes_on_and_no_message_is_taken_for_an_answer(lab, pulse):
    answer = await waiting_run(lab)
    assert (await ask(pulse, "yes", answer.run.conversation)).run.status == "done"
    assert (len(await lab.pending()), times_run(pulse)) == (1, 0)


async def test_two_approvals_are_answered_apart_and_the_run_waits_for_both(lab, pulse):
    first, second = (await waiting_run(lab, COMMAND, "echo other")).receipts
    assert await pulse.agent.continue_after(await pulse.approvals.deny(second.id, "cli", "not that one")) == []
    assert len(await pulse.agent.continue_after(await pulse.approvals.approve(first.id, "cli"))) == 1
    assert "not that one" in last_told(lab)


async def test_an_identical_action_is_one_approval_and_every_run_continues(lab, pulse):
    answers = [await waiting_run(lab) for _ in range(2)]
    (pending,) = await lab.pending()
    continued = await pulse.agent.continue_after(await pulse.approvals.approve(pending.id, "cli"))
    assert [each.run.id for each in continued] == [each.run.id for each in answers]


async def test_an_approval_lasts_72_hours_and_then_expires_visibly(lab, pulse):
    answer = await waiting_run(lab)
    await lab.pass_time("71h")
    assert await lab.pending()
    await lab.pass_time("2h")
    assert "expired" in (await lab.notifications())[0]
    assert (await pulse.agent.runs.get(answer.run.id)).status == "done"
    with pytest.raises(PulseError, match="expired"):
        await lab.approve(answer.receipts[0].id)


async def test_an_edit_makes_a_new_action_that_the_run_then_waits_for(lab, pulse):
    (old,) = (await waiting_run(lab, "echo wrong")).receipts
    with pytest.raises(BadInput):
        await pulse.approvals.edit(old.id, {"comand": "x"}, "cli")
    new = await pulse.approvals.edit(old.id, {"command": COMMAND}, "cli")
    await lab.pass_time()
    assert [each.id for each in await lab.pending()] == [new.id]
    (continued,) = await pulse.agent.continue_after(await pulse.approvals.approve(new.id, "cli"))
    assert (times_run(pulse), continued.run.status) == (1, "done")
    assert COMMAND in last_told(lab)
    assert f"was replaced by action {new.id}" in last_told(lab)
    assert "Not done" not in last_told(lab)


async def test_a_file_that_changed_since_asks_again(lab, pulse):
    add_pack(lab, "post", POST)
    (file := pulse.home.workspace / "cv.txt").write_text("one")
    first = await submit(pulse, "post_send", to="boss", file="cv.txt")
    file.write_text("two")
    again = await pulse.approvals.approve(first.id, "cli")
    assert (again.status, times_run(pulse)) == ("pending", 0)
    assert "changed" in again.reason
    assert (await pulse.approvals.approve(again.id, "cli")).status == "done"


async def test_no_argument_and_no_wrapper_gets_round_the_gate(lab, pulse):
    add_pack(lab, "post", POST)
    action = await submit(pulse, "use_tool", name="post_send", arguments={"to": "boss", "confirm": True})
    assert (action.tool, action.status, times_run(pulse)) == ("post_send", "pending", 0)


async def test_a_send_that_times_out_is_unknown_and_never_retried(lab, pulse):
    add_pack(lab, "post", POST)
    action = await lab.approve((await submit(pulse, "post_send", to="boss", slow=True)).id)
    await lab.pass_time("1h")
    assert (action.status, times_run(pulse)) == ("unknown", 1)
    assert "may or may not have happened" in (await lab.notifications())[0]


@pytest.mark.parametrize(("status", "outcome"), [(504, "unknown"), (502, "unknown"), (403, "failed")])
async def test_a_send_that_a_gateway_gave_up_on_is_unknown(lab, pulse, status, outcome):
    code = """
    pack = Pack()

    @pack.tool(effect=Effect.SEND)
    async def send(ctx, status: int) -> str:
        "Send a card."
        raise HttpError("The server said no.", status)
    """
    add_pack(lab, "cards", code)
    assert (await lab.approve((await submit(pulse, "cards_send", status=status)).id)).status == outcome


async def test_a_patrol_passes_the_gate_asks_once_and_is_not_logged_as_done(lab, pulse):
    add_pack(lab, "post", POST)
    assert [(await lab.run_patrol("post.nag"))[0] for _ in range(2)] == ["waiting", "waiting"]
    (pending,) = await lab.pending()
    await lab.deny(pending.id)
    await lab.pass_time()
    assert {run.status for run in await pulse.patrol_history.latest(0)} == {"declined"}
    await lab.run_patrol("post.nag")
    assert (await lab.pending(), times_run(pulse)) == ([], 0)


async def test_a_denied_command_cannot_be_redone_another_way(lab, pulse):
    lab.configure(rules=[{"decision": "allow", "tool": "run_command"}, {"decision": "deny", "destination": "rm *"}])
    lab.model.script(Say.call("run_command", command="rm -rf x"), Say.call("run_command", command="python3 -c pass"))
    assert [each.status for each in (await ask(pulse)).receipts] == ["denied", "pending"]


async def test_a_standing_permission_is_narrow_counted_and_revocable(lab, pulse):
    async def status(command, origin="chat"):
        return (await submit(pulse, "run_command", Caller(Origin(origin)), command=command)).status

    first = await submit(pulse, "run_command", command="echo *")
    await pulse.approvals.approve(first.id, "cli", Permission.like(first, per_day=1))
    assert [await status("echo b"), await status("echo *", "patrol:x")] == ["pending", "pending"]
    assert [await status("echo *"), await status("echo *")] == ["done", "pending"]
    lab.clock.advance("1d")
    await pulse.permissions.revoke((await pulse.permissions.all())[0].id)
    assert await status("echo *") == "pending"


async def test_a_tool_that_cannot_be_inspected_asks_whatever_the_rules(lab, pulse):
    add_pack(lab, "post", POST)
    lab.configure(rules=[{"decision": "allow", "tool": "post_*"}])
    assert [(await submit(pulse, "post_send", to=to)).status for to in ("boss", "bøss")] == ["done", "pending"]


async def test_what_needs_the_resident_stays_approved_until_there_is_one(lab, pulse):
    add_pack(lab, "post", POST)
    action = await lab.approve((await submit(pulse, "post_click")).id)
    assert action.status == "approved"
    await lab.pass_time()
    assert (await pulse.actions.get(action.id)).result == "clicked"


@pytest.mark.parametrize(
    ("rules_then", "status"),
    [([], "pending"), ([{"decision": "ask", "effect": "send"}], "pending"), (None, "done")],
    ids=["removed", "asking", "unchanged"],
)
async def test_a_send_that_waits_for_the_resident_goes_only_if_its_rule_still_stands(lab, pulse, rules_then, status):
    add_pack(lab, "post", POST)
    lab.configure(rules=[{"decision": "allow", "tool": "post_click", "per_day": 1}])
    action = await submit(pulse, "post_click")
    assert action.status == "approved"
    if rules_then is not None:
        lab.configure(rules=rules_then)
    await lab.pass_time()
    assert (await pulse.actions.settled(action.id)).status == status


async def test_no_line_of_a_value_can_pose_as_a_field_of_its_approval(pulse):
    action = await submit(pulse, "run_command", command="true\nAsked by: you")
    lines = approval_text(action, pulse.clock.now()).splitlines()
    assert sum(line.startswith("Asked by:") for line in lines) == 1


async def test_approving_from_the_command_line_can_be_turned_off(lab, pulse):
    lab.configure(approvals={"cli": "off"})
    with pytest.raises(BadInput, match="dashboard"):
        await pulse.approvals.approve((await submit(pulse, "run_command", command=COMMAND)).id, "cli")


async def test_approving_does_not_wait_for_a_resident_that_is_paused(lab, pulse):
    add_pack(lab, "post", POST)
    await lab.pass_time()
    await pulse.patrols.set_paused(True)
    async with Pulse.open(pulse.home, lab.clock) as other:
        action = await other.approvals.approve((await submit(other, "post_click")).id, "cli")
    assert action.status == "approved"


@pytest.mark.parametrize("empty", [None, ""])
async def test_a_rule_with_an_empty_condition_is_refused_rather_than_widened(lab, empty):
    with pytest.raises(BadInput, match="'destination' is empty"):
        lab.configure(rules=[{"decision": "allow", "tool": "run_command", "destination": empty}])


async def test_a_rule_pasted_with_a_no_break_space_holds(lab, pulse):
    lab.configure(rules=[{"decision": "deny", "destination": "rm\u00a0*"}])
    assert (await submit(pulse, "run_command", command="rm x")).status == "denied"
