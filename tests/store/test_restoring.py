"""Going back in time never loosens anything, and a kill on the way leaves nothing behind."""

import json
import os
import shutil
from pathlib import Path

import pytest

from pulse_tui.actions.file_marks import FileMarks, Provenance
from pulse_tui.actions.permissions import Permission
from pulse_tui.channels.peers import Peers
from pulse_tui.memory.facts import Draft
from pulse_tui.packs.folders import storage_in
from pulse_tui.privacy import cleaning_backups
from pulse_tui.sdk.testing import Say
from pulse_tui.store import backups
from pulse_tui.timing.schedule import Schedule
from tests.support.chat import ask, submit
from tests.support.victims import kill_at, run

RELEASED_HOME = Path(__file__).parents[1] / "release/home-0.1.0.tar.xz"


@pytest.fixture
def back_up(pulse):
    return lambda: backups.make(pulse.home, pulse.clock.now())


@pytest.fixture
def restore(pulse):
    return lambda backup: cleaning_backups.restore(pulse.home, backup, pulse.clock, storage_in(pulse.home))


def is_stored(home, word):
    return any(word.encode() in file.read_bytes().lower() for file in home.glob("*") if file.is_file())


async def forget(pulse, **what):
    await pulse.forgetting.erase(await pulse.forgetting.plan(**what))


async def test_permissions_and_paired_accounts_are_those_of_the_present(pulse, back_up, restore):
    peers = Peers(pulse.db)
    await pulse.permissions.grant(Permission(0, "run_command", "chat", ("true",), None))
    lost_phone = await peers.admit("telegram", "old")
    code = await peers.new_code()
    backup = back_up()
    await pulse.permissions.revoke(1)
    await peers.remove(lost_phone.id)
    await peers.pair("telegram", "new", code)
    notes = " ".join((await restore(backup)).notes)
    assert (await submit(pulse, "run_command", command="true")).status == "pending"
    assert await peers.pair("telegram", "third", code) is None
    assert [peer.account for peer in await peers.select()] == ["new"]
    assert ("1 standing permission" in notes, "1 paired account" in notes) == (True, True)


async def test_spending_counts_once_however_often_a_backup_is_restored(lab, pulse, back_up, restore):
    lab.configure(prices={"test/chat": {"input": 3, "output": 15}})
    await ask(pulse)
    backup = back_up()
    await ask(pulse)
    spent = await pulse.budget.allowances()
    assert spent[0].used > 0
    for _ in range(2):
        await restore(backup)
        assert await pulse.budget.allowances() == spent


async def test_a_daily_count_is_not_set_back(lab, pulse, back_up, restore):
    lab.configure(rules=[{"decision": "allow", "tool": "run_command", "destination": "true", "per_day": 1}])
    backup = back_up()
    assert (await submit(pulse, "run_command", command="true")).status == "done"
    await restore(backup)
    assert (await submit(pulse, "run_command", command="true")).status == "pending"


async def test_what_was_done_since_is_not_done_again(lab, pulse, back_up, restore):
    waiting = await submit(pulse, "run_command", dedupe="once", command="echo ran >> trace")
    await pulse.patrols.add("prompt", "Say hello", Schedule.parse(pulse.clock.now()), name="hello")
    backup = back_up()
    await lab.approve(waiting.id)
    await lab.pass_time("1m")
    await restore(backup)
    await lab.pass_time("1m")
    assert (await submit(pulse, "run_command", dedupe="once", command="echo ran >> trace")).status == "done"
    assert ((lab.home / "workspace/trace").read_text(), len(lab.model.sent())) == ("ran\n", 1)


async def test_a_patrol_that_was_running_in_the_backup_is_not_left_running(lab, pulse, back_up, restore):
    made = []
    lab.model.script(lambda _: made.append(back_up()) or "Hello.")
    await pulse.patrols.add("prompt", "Say hello", Schedule.parse(None, every="1h"), name="hello")
    await lab.pass_time("1h")
    await restore(made[0])
    await lab.pass_time("5m")
    assert len(lab.model.sent()) == 1
    await lab.pass_time("1h")
    assert len(lab.model.sent()) == 2


async def test_what_was_stopped_stays_stopped(lab, pulse, back_up, restore):
    for name in ("off", "removed", "on"):
        await pulse.patrols.add("prompt", "Say hello", Schedule.parse(None, every="1h"), name=name)
    await pulse.db.insert("generated_tools", name="tool", time=0, program="{}", report="", approved="seen", active=1)
    await pulse.db.write("INSERT INTO sites (name, folder, back_end, state) VALUES ('site', 'site', 0, 'running')")
    backup = back_up()
    await pulse.patrols.switch("off", False)
    await pulse.patrols.remove("removed")
    await pulse.patrols.set_paused(True)
    await pulse.db.write("UPDATE generated_tools SET active = 0; UPDATE sites SET state = 'stopped'")
    await restore(backup)
    assert {each.name: each.enabled for each in await pulse.patrols.all()} == {"off": 0, "removed": 0, "on": 1}
    assert await pulse.db.column("SELECT active FROM generated_tools UNION ALL SELECT state FROM sites") == [
        0,
        "stopped",
    ]
    assert await pulse.patrols.paused()


async def test_files_keep_their_marks_even_while_a_command_is_writing_them(lab, pulse, back_up, restore):
    marks = FileMarks(pulse.db, pulse.presence)
    backup = back_up()
    (earlier := lab.home / "workspace/earlier.sh").touch()
    await marks.record(earlier, b"", Provenance.MARKED)
    async with marks.watching([later := lab.home / "workspace/later.sh"]):
        later.touch()
        await restore(backup)
        assert await marks.marked() == [earlier, later]


@pytest.mark.parametrize("what", [{"fact": 1}, {"conversation": 1}, {"topic": "Quuxitis"}])
async def test_what_was_forgotten_is_forgotten_again(lab, pulse, back_up, restore, what):
    lab.model.script(Say.call("memory_save", text="Has quuxitis"), "Noted: quuxitis.", "Hello.")
    await ask(pulse, "I have quuxitis, remember that")
    await pulse.memory.facts.save(Draft("Plays the oboe", "a test"))
    backup = back_up()
    await forget(pulse, **what)
    await restore(backup)
    assert [fact.text for fact in await pulse.memory.facts.select("")] == ["Plays the oboe"]
    assert not is_stored(lab.home, "quuxitis")


@pytest.mark.parametrize(("topic", "text"), [("Quuxcorp", "Ring QUUXCORP's desk"), ("面试", "周五下午有面试的事")])
async def test_a_topic_goes_even_from_what_only_the_backup_held(lab, pulse, back_up, restore, topic, text):
    await pulse.outbox.add(text, "test")
    await pulse.outbox.add("Lunch", "test")
    backup = back_up()
    await pulse.db.write("DELETE FROM notifications")
    await forget(pulse, topic=topic)
    await restore(backup)
    assert await lab.notifications() == ["Lunch"]


async def test_what_was_told_again_after_forgetting_comes_back(pulse, back_up, restore):
    await pulse.memory.facts.save(Draft("Has quuxitis", "a test"))
    await forget(pulse, topic="quuxitis")
    await pulse.memory.remember(Draft("Has quuxitis", "a test"), confirmed=True)
    await restore(back_up())
    assert [fact.text for fact in await pulse.memory.facts.select("")] == ["Has quuxitis"]


@pytest.mark.parametrize("fate", [Path.unlink, lambda file: file.write_bytes(b"garbage" * 1000)], ids=["lost", "junk"])
def test_without_a_readable_present_nothing_is_allowed_and_forgetting_still_holds(terminal, fate):
    command = ("run", "run_command", "--args", '{"command": "true"}')
    run(terminal, *command, code=3)
    run(terminal, "approvals", "approve", 1, "--always", "--yes")
    run(terminal, "memory", "add", "Has quuxitis")
    run(terminal, "backup")
    run(terminal, "memory", "forget", 1, "--yes")
    fate(terminal.home / "pulse.db")
    assert "the budget does not count it" in run(terminal, "restore", "--yes")
    run(terminal, *command, code=3)
    assert not is_stored(terminal.home, "quuxitis")


@pytest.mark.parametrize("step", ["backups.damage_of", "restoring._copy_in", "restoring.carry_over"])
def test_a_killed_restore_changes_nothing_and_leaves_no_hidden_copy(terminal, step):
    run(terminal, "memory", "add", "Before")
    run(terminal, "backup", "old.db")
    run(terminal, "memory", "add", "After")
    kill_at(f"pulse_tui.store.{step}", terminal, "restore", "old.db", "--yes")
    assert list(terminal.home.glob(".*")) != []
    shutil.copy(terminal.folder / "old.db", terminal.home / ".restoring-123.db")  # as 0.1.0 left it
    assert len(json.loads(run(terminal, "memory", "--json"))) == 2
    assert list(terminal.home.rglob(".*")) == []


def test_a_kill_during_a_migrations_backup_leaves_the_last_good_one_to_restore(terminal, tmp_path):
    shutil.unpack_archive(RELEASED_HOME, tmp_path / "old")
    shutil.copy(tmp_path / "old/pulse.db", terminal.home)
    good = json.loads(run(terminal, "backup", "--json"))["path"]
    kill_at("pathlib.Path.rename", terminal, "memory")
    assert [oct(file.stat().st_mode & 0o777) for file in terminal.home.glob("backups/*")] == ["0o600"] * 2
    assert json.loads(run(terminal, "restore", "--yes", "--json"))["restored"] == good
    assert list(terminal.home.rglob(".*")) == []
    assert "Lives in Porto" in run(terminal, "memory")


def test_a_partial_backup_is_passed_over_by_name(terminal):
    run(terminal, "memory", "add", "Before")
    good = Path(json.loads(run(terminal, "backup", "--json"))["path"])
    (partial := good.with_name("before-pulse-5.db")).write_bytes(good.read_bytes()[:20_000])
    os.utime(good, (0, 0))
    told = run(terminal, "restore", "--yes")
    assert (f"{partial} is damaged" in told, f"Restored {good}" in told) == (True, True)
