import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from pulse_tui.store.driver import StoreError
from tests.support.needs import program
from tests.support.terminal import PULSE, wait_for


def test_a_restore_beside_a_daemon_brings_facts_back_and_repeats_no_action(terminal):
    assert "running" in terminal.start("daemon").stderr.readline()
    terminal.run("memory", "add", "Before")
    action = terminal.json("run", "run_command", "--args", '{"command": "echo ran >> trace"}', code=3)["id"]
    copy = terminal.json("backup")["path"]
    terminal.run("approvals", "approve", action)
    terminal.run("memory", "add", "After")
    kept = terminal.json("restore", copy, "--yes")["kept"]
    assert ([each["text"] for each in terminal.json("memory")], terminal.json("approvals")) == (["Before"], [])
    terminal.run("remind", "Still alive", "--at", "in 1 second")
    assert wait_for(lambda: "Still alive" in terminal.run("notifications").stdout)
    terminal.run("restore", kept, "--yes")
    assert len(terminal.json("memory")) == 2


def test_a_damaged_file_is_set_aside_and_a_bad_backup_is_refused(terminal):
    terminal.run("memory", "add", "Before")
    terminal.run("backup")
    (terminal.folder / "bad.db").write_bytes(b"junk" * 2000)
    (terminal.folder / "empty.db").touch()
    assert "is damaged" in terminal.run("restore", "bad.db", "--yes", code=1).stderr
    assert "not a backup" in terminal.run("restore", "empty.db", "--yes", code=2).stderr
    (terminal.home / "pulse.db").write_bytes(b"garbage" * 1000)
    assert "is damaged" in terminal.run("backup", code=1).stderr
    with open(terminal.json("restore", "--yes")["kept"], "rb") as aside:
        assert aside.read() == b"garbage" * 1000
    assert len(terminal.json("memory")) == 1


async def test_daily_copies_rotate(lab):
    lab.configure(backups={"keep": 2})
    for _ in range(4):
        await lab.pass_time("25h")
    assert sorted(file.name[:14] for file in (lab.home / "backups").iterdir()) == ["daily-20270107", "daily-20270108"]


async def test_a_full_disk_is_named_and_loses_nothing(pulse):
    await pulse.outbox.add("Kept", "test")
    await pulse.db.maintain("PRAGMA max_page_count = 1")
    with pytest.raises(StoreError, match="is full"):
        await pulse.outbox.add("x" * 1_000_000, "test")
    assert [each.text for each in await pulse.outbox.latest(0)] == ["Kept"]


FILLING = """
cp "$0" "$PULSE_HOME/config.yaml"
pulse memory add Before >/dev/null && pulse backup >/dev/null
cat /dev/zero > "$PULSE_HOME/filler" 2>/dev/null
for words in "memory add During" "ask hello" backup "config set style terse"; do pulse $words; echo "exit $?" >&2; done
rm "$PULSE_HOME/filler"
pulse memory add After >/dev/null && pulse backup >/dev/null && pulse memory --json
"""


def test_commands_on_a_disk_that_is_really_full_say_so_and_work_again_afterwards(terminal):
    config = shutil.copy(terminal.home / "config.yaml", terminal.folder)
    on_a_small_disk = [program("bwrap"), "--dev-bind", "/", "/", "--size", "6000000", "--tmpfs", terminal.home]
    env = terminal.env | {"PATH": f"{Path(PULSE).parent}:{os.defpath}"}
    done = subprocess.run(
        [*on_a_small_disk, "sh", "-c", FILLING, config], env=env, input="", capture_output=True, text=True
    )
    *refusals, rest = done.stderr.split("exit 1\n")
    assert (["is full" in each for each in refusals], rest) == ([True] * 4, ""), done.stderr
    assert [each["text"] for each in json.loads(done.stdout)] == ["After", "Before"]
