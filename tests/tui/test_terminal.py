import os
import subprocess

from pulse_tui.sdk.testing import Say
from tests.support.needs import program
from tests.support.terminal import PULSE, wait_for


def test_a_dashboard_beside_a_daemon_shows_its_work_and_can_approve(terminal):
    def tmux(*arguments):
        command = [program("tmux"), "-u", "-f", os.devnull, "-S", "tmux", *arguments]
        return subprocess.run(command, env=terminal.env, cwd=terminal.folder, text=True, capture_output=True).stdout

    def shows(text):
        wait_for(lambda: text in tmux("capture-pane", "-p"))

    terminal.model.script(Say.call("run_command", command="echo ran >> trace"), "The tide is in.")
    assert "running" in terminal.start("daemon").stderr.readline()
    tmux("new", "-d", "-x", "120", "-y", "36", PULSE)
    try:
        shows("beside the resident")
        terminal.run("patrols", "add", "Check the tide", "--at", "in 1 second")
        shows("Approvals (1)")
        tmux("send-keys", "C-g")
        shows("a approve")
        tmux("send-keys", "a")
        shows("The tide is in.")
        assert (terminal.home / "workspace/trace").read_text() == "ran\n"
    finally:
        tmux("kill-server")
