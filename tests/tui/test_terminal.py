import pytest

from pulse_tui.sdk.testing import Say
from tests.support.terminal import PULSE, wait_for
from tests.support.window import window

# pytest's parallel workers inherit these from readline. Believed, they would hide the status and the approvals.
STALE_SIZE = {"COLUMNS": "80", "LINES": "24"}


@pytest.mark.timeout(600)  # three processes start and two import a model's SDK: minutes, on a starved machine
def test_a_dashboard_beside_a_daemon_shows_its_work_and_can_approve(terminal):
    terminal.model.script(Say.call("run_command", command="echo ran >> trace"), "", "The tide is in.")
    assert "running" in terminal.start("daemon").stderr.readline()
    with window(terminal, PULSE, env=STALE_SIZE) as screen:
        screen.wait_for("beside the resident")
        terminal.run("patrols", "add", "Check the tide", "--at", "in 1 second")
        screen.wait_for("Approvals (1)")
        screen.tmux("send-keys", "C-g")
        screen.wait_for("a approve")
        screen.tmux("send-keys", "a")
        screen.wait_for("The tide is in.")
    assert (terminal.home / "workspace/trace").read_text() == "ran\n"


def test_closing_the_demos_terminal_removes_its_home(terminal, tmp_path):
    with window(terminal, PULSE, "demo", env={"TMPDIR": str(tmp_path)}) as screen:
        screen.wait_for("Approvals (1)")
        assert list(tmp_path.glob("pulse-demo-*"))
    wait_for(lambda: not list(tmp_path.glob("pulse-demo-*")))
