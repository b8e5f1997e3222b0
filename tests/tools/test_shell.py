import json
import signal
import sys

import psutil
import pytest

from tests.support.chat import submit
from tests.support.needs import need
from tests.support.terminal import PULSE, wait_for

SLEEP = json.dumps({"command": "sleep 100 & echo $! > pid; wait"})
ALLOWED = [{"decision": "allow", "tool": "run_command"}]


def has_ended(pid):
    try:
        return psutil.Process(pid).status() == "zombie"
    except psutil.NoSuchProcess:
        return True


def started_sleeper(terminal):
    """The id of the process that SLEEP starts, once it runs."""
    path = terminal.home / "workspace/pid"
    return int(wait_for(lambda: path.exists() and path.read_text()))


@pytest.fixture
def run(lab):
    lab.configure(
        rules=[{"decision": "allow", "tool": "run_command"}],
        limits={"command_time": "2s", "command_output_bytes": 5000},
    )
    return lambda command: submit(lab.pulse, "run_command", command=command)


async def test_it_starts_in_the_workspace_without_secrets(run, pulse, monkeypatch):
    monkeypatch.setenv("INNOCENT_NAME", "hunter2")
    output = (await run("pwd; env")).result
    assert output.startswith(str(pulse.home.workspace))
    assert "hunter2" not in output


@pytest.mark.parametrize(("tail", "status"), [("wait", "failed"), ("true", "done")])
async def test_no_child_outlives_it(run, tail, status):
    action = await run(f"sleep 600 & echo $!; {tail}")
    assert action.status == status
    child = int(action.result.split()[0])
    assert wait_for(lambda: has_ended(child))


async def test_a_program_that_detaches_itself_does_not_outlive_it(run):
    need(sys.platform == "linux", "only Linux hands such programs back")
    action = await run("setsid sh -c 'sleep 100 & echo $! > pid; wait' & until [ -s pid ]; do sleep 0.1; done; cat pid")
    assert has_ended(int(action.result))


def test_it_ends_with_a_pulse_that_is_killed(terminal):
    terminal.configure(rules=ALLOWED)
    process = terminal.start("run", "run_command", "--args", SLEEP)
    sleeper = started_sleeper(terminal)
    process.kill()
    assert wait_for(lambda: has_ended(sleeper), 30)


def test_the_time_limit_holds_while_pulse_is_suspended(terminal):
    terminal.configure(rules=ALLOWED, limits={"command_time": "2s"})
    process = terminal.start("run", "run_command", "--args", SLEEP)
    sleeper = started_sleeper(terminal)
    process.send_signal(signal.SIGSTOP)
    assert wait_for(lambda: has_ended(sleeper), 30)
    process.send_signal(signal.SIGCONT)
    assert "time limit of 2s" in "".join(process.communicate())


async def test_endless_output_is_stopped_and_an_exit_code_is_a_failure(run):
    flood = await run("yes")
    assert "output limit" in flood.receipt
    assert len(flood.result) < 5100
    failed = await run("echo why >&2; exit 3")
    assert (failed.status, failed.result) == ("failed", "why\n\n[exit code 3]")


async def test_a_command_cannot_approve_or_change_the_rules(run, lab, pulse):
    lab.configure(limits={})
    for words in ("approvals approve 1", "config set approvals.cli on", "cost raise"):
        assert "that Pulse started cannot" in (await run(f"PULSE_HOME={lab.home} {PULSE} {words}")).result
