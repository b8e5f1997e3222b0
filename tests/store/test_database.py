import asyncio
from contextlib import asynccontextmanager, closing

import apsw
import pytest

from pulse_tui.core.clock import Clock
from pulse_tui.core.errors import BadInput
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.database import Database
from pulse_tui.store.driver import StoreError
from pulse_tui.store.migrations import migrate
from pulse_tui.store.presence import Presence
from pulse_tui.store.query import VIEWS, run_query
from tests.support.terminal import wait_for


async def test_a_change_and_its_event_commit_together(pulse):
    before = await pulse.events.last_id()
    with pytest.raises(RuntimeError):
        async with pulse.db.transaction():
            await pulse.outbox.add("never", "test")
            raise RuntimeError
    assert (await pulse.outbox.latest(0), await pulse.events.last_id()) == ([], before)


async def test_a_failed_migration_rolls_back_whole_after_a_backup(pulse, tmp_path):
    (tmp_path / "1.sql").write_text("CREATE TABLE p_a (x); INSERT INTO p_a VALUES (1);")
    await migrate(pulse.db, pulse.home.backups, "p", tmp_path)
    (tmp_path / "2.sql").write_text("DELETE FROM p_a; CREATE TABLE p_b (x); NOT SQL;")
    with pytest.raises(StoreError, match="left as it was"):
        await migrate(pulse.db, pulse.home.backups, "p", tmp_path)
    assert await pulse.db.column("SELECT x FROM p_a") == [1]
    (backup,) = pulse.home.backups.iterdir()
    assert apsw.Connection(str(backup)).execute("SELECT x FROM p_a").fetchall() == [(1,)]


async def test_a_newer_file_is_refused(pulse):
    await pulse.db.write("UPDATE schema_versions SET version = 999")
    with pytest.raises(StoreError, match="newer version of Pulse"):
        await migrate(pulse.db, pulse.home.backups)


async def test_a_locked_file_is_named(pulse):
    other = Database(pulse.db.path, Clock(), patience=0.05)
    await other.open()
    async with pulse.db.transaction():
        with pytest.raises(StoreError, match="locked"):
            await other.emit("test.event")
    await other.close()


def test_a_damaged_file_is_named_and_left_alone(terminal):
    (terminal.home / "pulse.db").write_bytes(b"garbage" * 1000)
    assert "is damaged" in terminal.run("history", code=1).stderr
    assert (terminal.home / "pulse.db").read_bytes() == b"garbage" * 1000


def test_several_processes_can_create_and_write_at_once(terminal):
    racers = [terminal.start("remind", f"number {n}", "--at", "in 1 hour") for n in range(5)]
    assert [racer.wait(90) for racer in racers] == [0] * 5
    assert len(terminal.json("reminders", "list")) == 5


def test_there_is_one_resident_and_another_takes_over(tmp_path):
    first, second = Presence(tmp_path), Presence(tmp_path)
    owner = first.me
    assert (first.become_resident(), second.become_resident(), second.alive(owner)) == (True, False, True)
    first.close()
    assert (second.become_resident(), second.alive(owner)) == (True, False)
    second.close()


async def test_sql_reads_the_views_and_cannot_write(pulse):
    for view in VIEWS:
        assert "id" in run_query(pulse.db.path, f"SELECT * FROM {view}", 0).columns
    for statement in ("DELETE FROM main.events", "ATTACH 'x' AS y", "PRAGMA user_version = 3", "SELECT 1; SELECT 2"):
        with pytest.raises(BadInput):
            run_query(pulse.db.path, statement, 0)


async def test_old_events_are_pruned(lab, pulse):
    lab.configure(events={"keep": "7d"})
    await pulse.db.emit("test.old")
    await lab.pass_time("8d")
    assert not await pulse.events.latest(0, "test.")
    assert await pulse.events.latest(0, "resident.")


@asynccontextmanager
async def impatient(lab):
    """A Pulse that does not wait for locks, and another program's connection to its file."""
    await (db := Database(lab.pulse.home.database, lab.clock, patience=0)).open()
    pulse = Pulse(lab.pulse.home, lab.pulse.config, db)
    with closing(apsw.Connection(str(db.path))) as other:
        other.set_busy_timeout(5000)
        try:
            yield pulse, other
        finally:
            await pulse.models.connections.close()
            await db.close()
            pulse.presence.close()


async def until_none_runs(db):
    states = " UNION ".join(f"SELECT status FROM {table}" for table in ("runs", "actions", "patrol_runs"))
    for _ in range(200):
        if "running" not in await db.column(states):
            return
        await db.pause()
    raise AssertionError("It is still running.")


async def test_work_that_ends_while_the_file_is_locked_is_not_left_running(lab):
    name = (await lab.call("schedule_prompt", task="Check the tide", every="1h")).result["name"]
    async with impatient(lab) as (pulse, other):
        lab.model.script(lambda _: other.execute("BEGIN IMMEDIATE") and "Low tide.", "High tide.")
        with pytest.raises(StoreError, match="locked"):
            await pulse.scheduler.run_now(name)
        other.execute("ROLLBACK")
        await until_none_runs(pulse.db)
        assert (await pulse.scheduler.run_now(name)).output == "High tide."


async def test_an_action_that_ends_while_the_file_is_locked_keeps_its_outcome(lab):
    action = await lab.call("run_command", command="touch began; until [ -e go ]; do sleep 0.05; done; echo sent")
    async with impatient(lab) as (pulse, other):
        approving = asyncio.create_task(pulse.approvals.approve(action.id, "cli"))
        await asyncio.to_thread(wait_for, (pulse.home.workspace / "began").exists)
        other.execute("BEGIN IMMEDIATE")
        (pulse.home.workspace / "go").touch()
        with pytest.raises(StoreError, match="locked"):
            await approving
        other.execute("ROLLBACK")
        await until_none_runs(pulse.db)
        assert (await pulse.actions.get(action.id)).result == "sent\n"
