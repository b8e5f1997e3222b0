import psutil
import pytest

from tests.support.chat import submit
from tests.support.terminal import PULSE, wait_for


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
    assert wait_for(lambda: not psutil.pid_exists(child) or psutil.Process(child).status() == "zombie")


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
