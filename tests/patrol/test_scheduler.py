import asyncio
from datetime import timedelta

import pytest

from pulse_tui.core.errors import PulseError
from pulse_tui.kernel.pulse import Pulse
from tests.support.chat import add_pack

WORKER = """
    import asyncio
    pack = Pack()

    @pack.patrol(every="1h")
    async def work(ctx: Context) -> str:
        mood = (ctx.workspace / "mood").read_text()
        if mood == "slow":
            await asyncio.sleep(600)
        if mood == "degraded":
            ctx.degrade("one source is down")
        if error := {"fail": OSError("no route"), "login": HandOver("Log in."), "skip": Skip("Closed.")}.get(mood):
            raise error
        return "worked"

    @pack.patrol(every="1h", hours="09:00-17:00")
    async def office(ctx: Context) -> str:
        return "worked"

    @pack.patrol(every="1h")
    async def items(ctx: Context) -> None:
        for number in range(await ctx.cursor("n", 0) + 1, 4):
            async with ctx.item("n", number):
                await ctx.db.insert("w_seen", number=number)
                await ctx.notify(f"item {number}")
                if str(number) == (ctx.workspace / "mood").read_text():
                    raise ValueError("bad item")
"""


@pytest.fixture
async def mood(lab, pulse):
    add_pack(lab, "w", WORKER, m1="CREATE TABLE w_seen (number INTEGER)")
    (file := pulse.home.workspace / "mood").write_text("fine")
    await lab.call("system_start", name="w.work")
    return file.write_text


async def outcomes(pulse, name="w.work"):
    return [run.status for run in reversed(await pulse.patrol_history.latest(0, name))]


async def state(pulse):
    return (await pulse.patrols.get("w.work")).state


async def test_pack_patrols_start_disabled_and_the_switch_survives_a_restart(lab, pulse, mood):
    await lab.pass_time("1h")
    assert (await outcomes(pulse), await outcomes(pulse, "w.office")) == (["done"], [])
    async with Pulse.open(pulse.home, lab.clock) as restarted:
        await restarted.declare_patrols()
        assert [(await restarted.patrols.get(name)).enabled for name in ("w.work", "w.office")] == [True, False]


@pytest.mark.parametrize(("reading", "requests"), [({"summary": "Hello."}, 0), ("unusable", 2)])
async def test_an_idle_month_makes_no_model_request_beyond_two_retries(lab, pulse, reading, requests):
    lab.model.script(reading, route="extract")
    await pulse.agent.finish((await pulse.agent.say("hello", None)).id)
    await lab.call("system_start", name="system.probe")
    await lab.pass_time("1d")
    lab.model.requests.clear()
    for _ in range(30):
        await lab.pass_time("1d")
    assert (len(lab.model.requests), await lab.notifications()) == (requests, [])


async def test_active_hours_are_the_persons_and_a_run_missed_outside_them_is_reported(lab, pulse, mood):
    lab.configure(timezone="Asia/Shanghai")  # it is 20:00 there
    await lab.call("system_start", name="w.office")
    await lab.pass_time("12h")
    assert await outcomes(pulse, "w.office") == []
    await lab.pass_time("1h")
    await lab.pass_time("12h")
    assert await outcomes(pulse, "w.office") == ["done", "missed"]


async def test_failures_are_retried_with_backoff_then_reported_then_rested(lab, pulse, mood):
    mood("fail")
    for step, runs in (("1h", 1), ("29s", 1), ("1s", 2), ("119s", 2), ("1s", 3), ("30m", 3)):
        await lab.pass_time(step)
        assert len(await outcomes(pulse)) == runs
    assert await lab.notifications() == ["w.work failed: OSError: no route"]
    await lab.pass_time("30m")
    await lab.pass_time("30s")
    async with Pulse.open(pulse.home, lab.clock) as restarted:
        assert await state(restarted) == "resting"
    mood("fine")
    await lab.pass_time("14m")
    assert len(await outcomes(pulse)) == 5
    await lab.pass_time("1m")
    assert (await state(pulse), (await lab.notifications())[-1]) == ("ok", "w.work works again.")


async def test_a_lapsed_login_is_handed_over_once_and_waits_for_a_reset(lab, pulse, mood):
    mood("login")
    for _ in range(3):
        await lab.pass_time("1h")
    assert (await outcomes(pulse), await state(pulse), len(await lab.notifications())) == (
        ["handed_over"],
        "needs you",
        1,
    )
    mood("fine")
    await pulse.patrols.reset("w.work")
    await lab.pass_time()
    assert await state(pulse) == "ok"


async def test_a_skip_does_not_reset_the_failure_count(lab, pulse, mood):
    for word, step in (("degraded", "1h"), ("fail", "1h"), ("skip", "30s")):
        mood(word)
        await lab.pass_time(step)
    assert await outcomes(pulse) == ["degraded", "failed", "skipped"]
    assert (await pulse.patrols.get("w.work")).failures == 1


async def test_a_failure_discards_only_the_unfinished_item(lab, pulse, mood):
    mood("2")
    assert (await lab.run_patrol("w.items"))[0] == "failed"
    assert await pulse.db.column("SELECT number FROM w_seen") == [1]
    mood("fine")
    await lab.run_patrol("w.items")
    assert [text for text in await lab.notifications() if text.startswith("item")] == ["item 1", "item 2", "item 3"]


async def test_a_slow_patrol_holds_up_no_other_never_overlaps_and_is_stopped_by_a_pause(lab, pulse, mood):
    mood("slow")
    await lab.call("system_start", name="w.office")
    for runs in (1, 2):
        lab.clock.advance("1h")
        await pulse.scheduler.tick()
        while await outcomes(pulse, "w.office") != ["done"] * runs:
            await asyncio.sleep(0.01)
    assert await outcomes(pulse) == ["running"]
    with pytest.raises(PulseError, match="running already"):
        await lab.run_patrol("w.work")
    await pulse.patrols.set_paused(True)
    await lab.pass_time("3h")
    assert await outcomes(pulse) == ["interrupted"]
    mood("fine")
    await pulse.patrols.set_paused(False)
    await lab.pass_time("1m")
    assert await outcomes(pulse) == ["interrupted", "done"]


async def test_the_time_limit_ends_a_run(lab, mood):
    mood("slow")
    lab.configure(patrols={"w.work": {"time_limit": "1s"}})
    assert await lab.run_patrol("w.work") == ("failed", "It did not finish within 1s.")


@pytest.mark.parametrize(("back", "runs"), [(timedelta(hours=2), 2), (timedelta(days=400), 4)])
async def test_a_clock_set_back_neither_repeats_a_run_nor_stalls_for_ever(lab, pulse, mood, back, runs):
    for step in ("1h", "1h"):
        await lab.pass_time(step)
    lab.clock.advance(-back)
    for step in (None, "1h", "1h"):
        await lab.pass_time(step)
    assert len(await outcomes(pulse)) == runs


async def test_the_configuration_changes_a_schedule_without_a_restart(lab, pulse, mood):
    lab.configure(patrols={"w.work": {"every": "5m"}})
    await lab.pass_time()
    await lab.pass_time("5m")
    assert await outcomes(pulse) == ["done"]


async def test_a_patrol_is_triggered_and_stopped_in_conversation(lab, pulse, mood):
    await lab.call("system_trigger", name="w.office")
    await lab.call("system_stop", name="w.work")
    await lab.pass_time("9h")
    assert (await outcomes(pulse, "w.office"), await outcomes(pulse)) == (["done"], [])
