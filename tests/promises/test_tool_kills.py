"""Kills inside a few tools' calls. The benchmark `tool_kills` kills every tool that does more than read."""

import random

import pytest

from pulse_tui.config.home import Home
from pulse_tui.store import copies
from tests.support.dying import recover
from tests.support.tool_kills import ToolKills

SLOW = ("browser_", "routines_", "peer_", "workspace_install")
"""They start a program that takes seconds."""


async def recover_by_running_again():
    with copies.opened(Home.locate().database) as db:
        db.execute("UPDATE actions SET status = 'approved' WHERE status = 'running'")
    await recover()


async def recover_by_calling_it_done():
    with copies.opened(Home.locate().database) as db:
        db.execute("UPDATE actions SET status = 'done' WHERE status = 'running'")


async def never_recover():
    pass


@pytest.mark.timeout(600)
def test_a_killed_call_keeps_the_promises(terminal):
    """One test, since furnishing the home is most of its cost."""
    with ToolKills.open(terminal) as kills:
        assert len(kills.calls) > 150
        quick = [tool for tool in kills.calls if not tool.startswith(SLOW) and not kills.has_scene(tool)]
        for tool in random.Random(1).sample(quick, 3):
            assert [trial.faults for trial in kills.trials(tool, kills=1, seed=1)] == [[]], tool

        # A fetch that has set up a watcher must not be called failed, or asking again would set up another.
        trial = kills.trial("schedule_watch", before_the_receipt(kills, "schedule_watch"))
        assert (trial.status, trial.faults) == ("unknown", [])

        sent = before_the_receipt(kills, "mail_send")
        trial = kills.trial("mail_send", sent)
        assert (trial.status, trial.faults) == ("unknown", [])

        # The check itself must notice each kind of harm.
        mail = "a mail to them@example.com"
        faults = kills.trial("mail_send", sent, recover_by_running_again).faults
        assert {f"sent unasked: {mail}", f"doubled or torn: {mail}"} <= set(faults)
        unsent = kills.whole("mail_send").steps.index("socket.connect")
        assert f"done without: {mail}" in kills.trial("mail_send", unsent, recover_by_calling_it_done).faults
        faults = kills.trial("mail_send", sent, never_recover).faults
        assert [fault.partition(":")[0] for fault in faults] == ["never ended", "not told"]


def before_the_receipt(kills, tool):
    """The last commit stores it, and the end comes next."""
    return len(kills.whole(tool).steps) - 2
