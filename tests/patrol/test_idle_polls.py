"""Polls that find nothing leave no rows."""

import pytest

from tests.support.chat import add_pack
from tests.support.idle_home import idle_home, rows_by_table

POLLING = """
    pack = Pack()

    @pack.patrol(every="1h")
    async def poll(ctx: Context) -> str:
        found = (ctx.workspace / "found").read_text()
        if found.startswith("No "):
            raise Skip(found)
        return found
"""


@pytest.fixture
async def finds(lab, pulse):
    """Let an hour pass for each thing that the patrol is to find. Returns the runs that are then stored."""
    add_pack(lab, "w", POLLING)
    await lab.call("system_start", name="w.poll")

    async def finds(*things, every="1h"):
        for thing in things:
            (pulse.home.workspace / "found").write_text(thing)
            await lab.pass_time(every)
        return [(run.status, run.output) for run in reversed(await pulse.patrol_history.latest(0, "w.poll"))]

    return finds


async def test_no_bundled_patrol_leaves_a_row_when_there_is_nothing_new():
    async with idle_home() as (lab, polls):

        async def run_all_twice():
            for _ in range(2):
                for name in polls:
                    await lab.pulse.db.write("UPDATE patrols SET again_at = ? WHERE name = ?", lab.clock.now(), name)
                await lab.pass_time("1m")

        await run_all_twice()
        before = await rows_by_table(lab.pulse.db)
        await run_all_twice()
        latest = [(await lab.pulse.patrol_history.latest(1, name))[0] for name in polls]
        assert len(polls) > 15
        assert [(run.patrol, run.output) for run in latest if run.status not in ("quiet", "skipped")] == []
        assert {run.started_at for run in latest} == {lab.clock.now()}
        assert await rows_by_table(lab.pulse.db) == before


async def test_only_the_latest_poll_that_found_nothing_is_kept(lab, pulse, finds):
    assert await finds("", "", "a letter", "", "") == [("done", "a letter"), ("quiet", "")]
    assert (await pulse.patrol_history.latest(1, "w.poll"))[0].started_at == lab.clock.now()
    events = [each.kind for each in await pulse.events.matching(["patrol=w.poll", "tick"], 50)]
    assert events == ["patrol.quiet", "patrol.started", "patrol.done", "patrol.started"]


async def test_a_skip_is_kept_once_for_each_reason(finds):
    stored = await finds("No folder.", "No folder.", "No model.", "No model.", "")
    assert stored == [("skipped", "No folder."), ("skipped", "No model."), ("quiet", "")]


async def test_a_poll_that_stands_for_missed_ones_is_kept(finds):
    await finds("", every="5h")
    assert await finds("", "") == [("quiet", ""), ("quiet", "")]
