from tests.support.terminal import PULSE
from tests.support.window import window


def test_closing_the_terminal_ends_the_dashboard_and_frees_the_patrols(terminal):
    terminal.run("remind", "Now", "--at", "now")
    with window(terminal, PULSE) as screen:
        screen.wait_for("Reminder: Now")
        assert terminal.json("daemon", "status")["running"]
    assert not terminal.json("daemon", "status")["running"]
