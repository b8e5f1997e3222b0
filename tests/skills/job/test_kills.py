"""The real daemon, killed after the site has taken a message and before it has said so."""

import pytest

from tests.browser.chromium import confined, processes
from tests.skills.job.boss import Boss
from tests.skills.job.samples import reader
from tests.support.terminal import wait_for


@pytest.fixture
def boss(terminal, tmp_path):
    with Boss() as site:
        settings = {"enabled": True, "url": site.url, "hours": "00:00-24:00", "weekends": "00:00-24:00", "pause": "1s"}
        terminal.configure(browser=confined(tmp_path, light=True), packs={"job": {"enough": 0, "boss": settings}})
        terminal.model.script(reader, route="cheap")
        yield site


def kill_in_mid_send(terminal, boss, daemon, action):
    boss.answering.clear()
    approving = terminal.start("approvals", "approve", action, "--json")
    wait_for(lambda: boss.greeted or boss.sent)
    assert processes(terminal.home)
    daemon.kill()
    assert '"unknown"' in approving.communicate(timeout=60)[0]
    wait_for(lambda: not processes(terminal.home))
    boss.answering.set()


def test_a_greeting_is_left_unknown_and_never_sent_again(terminal, boss):
    boss.post("a")
    daemon = terminal.start("daemon")
    terminal.run("job", "want", "--roles", "后端")
    assert "1. 后端工程师 at 公司a (90)" in terminal.run("job", "scan").stdout
    kill_in_mid_send(terminal, boss, daemon, terminal.json("job", "greet", 1, code=3)["id"])
    assert "never greets twice" in terminal.run("job", "greet", 1, code=1).stderr
    assert terminal.json("patrols", "run", "job.outreach")["status"] == "quiet" and boss.greeted == ["a"]


def test_a_reply_is_left_unknown_and_not_repeated_even_if_approved_again(terminal, boss):
    boss.write("a", "做过几年 Python？")
    daemon = terminal.start("daemon")
    terminal.run("patrols", "run", "job.chat", code=3)
    (reply,) = terminal.json("approvals", "list")
    kill_in_mid_send(terminal, boss, daemon, reply["id"])

    terminal.start("daemon")
    assert terminal.json("patrols", "run", "job.chat")["status"] == "quiet"
    again = terminal.json("job", "reply", 1, reply["arguments"]["text"], code=3)
    assert "an earlier answer may have been sent" in again["reason"]
    refused = terminal.run("approvals", "approve", again["id"], code=1)
    assert "has moved on" in refused.stdout + refused.stderr and len(boss.sent) == 1
