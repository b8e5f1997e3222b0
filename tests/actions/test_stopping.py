import asyncio
import signal

import pytest

from pulse_tui.sdk.testing import Say
from tests.support.chat import add_pack, ask, submit
from tests.support.resident import until
from tests.support.terminal import wait_for

SLEEP = Say.call("run_command", command="touch started; exec sleep 100")
SLOW_POST = """
    import asyncio
    pack = Pack()

    @pack.tool(effect=Effect.SEND)
    async def send(ctx: Context) -> str:
        "Send a letter."
        (ctx.workspace / "started").touch()
        await asyncio.sleep(0.3)
        return "sent"
"""


async def begun(pulse, by="cli"):
    approving = asyncio.create_task(pulse.approvals.approve(1, by))
    await until((pulse.home.workspace / "started").exists)
    return approving


@pytest.fixture
async def chat(lab, pulse):
    lab.model.script(SLEEP, "It waits.")
    return (await ask(pulse)).run


async def test_interrupting_a_conversation_stops_its_approved_command(lab, pulse, chat):
    approving = await begun(pulse)
    assert pulse.agent.interrupt(chat.conversation)
    action = await approving
    assert (action.status, action.state) == ("unknown", "stopped")
    assert await lab.notifications() == []


async def test_the_run_stops_with_its_command_and_the_next_message_tells_the_model(lab, pulse, chat):
    approving = await begun(pulse)
    asked = len(lab.model.requests)
    pulse.agent.interrupt(chat.conversation)
    await pulse.agent.continue_after(await approving)
    assert ((await pulse.agent.runs.get(chat.id)).status, len(lab.model.requests)) == ("stopped", asked)
    await ask(pulse, "what now?", chat.conversation)
    assert "Stopped by the person" in str(lab.model.sent()[-1])


async def test_a_stop_that_comes_before_the_command_begins_leaves_nothing_open(pulse, chat):
    approving = asyncio.create_task(pulse.approvals.approve(1, "cli"))
    while not pulse.approvals.stop("cli"):
        await asyncio.sleep(0)
    action = await approving
    assert (action.status, action.state) == ("denied", "stopped")


async def test_a_front_end_stops_only_what_is_its_own(pulse, chat):
    approving = await begun(pulse, "telegram")
    assert not pulse.agent.interrupt(chat.conversation + 1, "dashboard")
    assert pulse.agent.interrupt(0, "telegram")
    await approving


async def test_a_send_is_left_to_finish(lab, pulse):
    add_pack(lab, "post", SLOW_POST)
    await submit(pulse, "post_send")
    approving = await begun(pulse)
    assert not pulse.agent.interrupt(0, "cli")
    assert (await approving).status == "done"


def test_ctrl_c_stops_the_command_that_is_being_approved(terminal):
    terminal.model.script(SLEEP, "It waits.")
    terminal.run("ask", "go", code=3)
    process = terminal.start("approvals", "approve", 1)
    wait_for((terminal.home / "workspace/started").exists)
    process.send_signal(signal.SIGINT)
    assert "Stopped by the person" in process.communicate(timeout=60)[1]
    assert process.returncode == 130
    assert terminal.json("runs", "list")[0]["status"] == "stopped"
