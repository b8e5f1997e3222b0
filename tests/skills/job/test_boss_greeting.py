import asyncio
import re
from pathlib import Path

from tests.skills.job.boss import ok
from tests.skills.job.samples import judged, stages
from tests.support.terminal import wait_for


async def matched(lab, boss, keys):
    for key in keys:
        boss.post(key)
    assert (await lab.call("job_scan")).result["matched"] == len(keys)


async def approve_all(lab):
    return [await lab.approve(each.id) for each in await lab.pending()]


async def test_a_scan_reads_the_json_judges_whole_descriptions_and_sends_nothing(lab, boss):
    boss.post("a")
    boss.post("cheap", pay="8-12K")
    boss.post("hidden", pay="\ue032\ue036-\ue033\ue036K")
    boss.post("snippet", title="Python 后端", text="其实是销售")
    assert (await lab.call("job_scan")).result["matched"] == 2
    rows = {row["company"]: row for row in (await lab.call("job_list")).result}
    assert set(rows) == {"公司a", "公司cheap", "公司hidden", "公司snippet"}  # and not their addresses
    assert (rows["公司a"]["pay"], rows["公司hidden"]["pay"]) == ("25,000-35,000 CNY/month x14", "")
    assert rows["公司hidden"]["stage"] == "matched" and rows["公司snippet"]["stage"] == "found"
    assert "below" in rows["公司cheap"]["reason"] and len(judged(lab.model)) == len(boss.asked("detail.json")) == 3
    assert boss.greeted == [] and await lab.pending() == []

    lab.model.requests.clear()
    boss.lazy_detail = True
    await lab.call("job_scan")
    assert lab.model.requests == [] and len(boss.asked("detail.json")) == 3

    boss.jobs.clear()
    boss.post("first")
    assert (await lab.call("job_scan")).result["matched"] == 3

    boss.pages["/wapi/zpgeek/search/joblist.json"] = ok({"jobs": []})
    failure = await lab.call("job_scan")
    assert failure.status == "failed" and "jobList" in failure.summary
    assert '"jobs": []' in Path(re.search(r"saved in (\S+html)", failure.summary)[1]).read_text()


async def test_an_unknown_city_is_named(lab, boss):
    boss.set(cities=["Shanghia"])
    assert "'Shanghia'. Did you mean 'Shanghai'?" in (await lab.call("job_scan")).summary
    assert boss.requests == []


async def test_greetings_keep_to_the_batch_the_pause_the_cap_and_the_hours(lab, boss):
    boss.set(batch=2, greetings_per_day=3)
    await matched(lab, boss, "abcde")
    searches, boss.notice = len(boss.asked("joblist")), "今天还剩3次沟通机会"
    for _ in range(2):
        await lab.run_patrol("job.outreach")
    assert len(await lab.pending()) == 2 and boss.greeted == []
    await asyncio.gather(*(lab.approve(each.id) for each in await lab.pending()))
    assert sorted(boss.greeted) == ["a", "b"] and lab.clock.slept[-1] == 45
    assert boss.sent == [] and len(boss.asked("joblist")) == searches  # no typed greeting, and no second scan
    assert "never greets twice" in (await lab.call("job_greet", id=1)).summary

    await lab.run_patrol("job.outreach")
    await lab.call("job_greet", id=4)
    assert [each.status for each in await approve_all(lab)] == ["done", "failed"] and len(boss.greeted) == 3

    lab.clock.advance("1d")
    await lab.run_patrol("job.outreach")
    fourth, fifth = await lab.pending()
    await lab.deny(fifth.id)
    lab.clock.advance("8h")
    assert "outside working hours" in (await lab.approve(fourth.id)).summary
    lab.clock.advance("16h")
    await lab.run_patrol("job.outreach")
    boss.greeted.append("d")  # the person has written to them meanwhile
    (again,) = await approve_all(lab)
    assert "in touch" in again.summary and len(boss.greeted) == 4


async def test_the_sites_own_limit_stops_the_day(lab, boss):
    await matched(lab, boss, "abc")
    boss.limit = 1
    await lab.run_patrol("job.outreach")
    assert [each.status for each in await approve_all(lab)] == ["done", "failed", "failed"]
    assert len(boss.asked("add.json")) == 2 and await lab.run_patrol("job.outreach") == ("quiet", "")
    lab.clock.advance("1d")
    boss.limit = 100
    await lab.run_patrol("job.outreach")
    await approve_all(lab)
    assert boss.greeted == ["a", "b", "c"] and set((await stages(lab)).values()) == {"greeted"}


async def test_a_slow_send_is_waited_for_and_a_silent_one_is_unknown_and_not_repeated(lab, boss):
    await matched(lab, boss, "ab")
    await lab.run_patrol("job.outreach")
    slow, silent = await lab.pending()
    boss.answering.clear()
    sending = asyncio.create_task(lab.approve(slow.id))
    await asyncio.to_thread(wait_for, lambda: boss.greeted)
    assert not sending.done()
    boss.answering.set()
    assert (await sending).status == "done"

    boss.answering.clear()
    boss.set(send_wait="1s")
    assert (await lab.approve(silent.id)).status == "unknown"
    lab.clock.advance("1d")
    await lab.run_patrol("job.outreach")
    assert await lab.pending() == [] and (await lab.call("job_greet", id=2)).status == "failed"
    assert boss.greeted == ["a", "b"]


async def test_a_lapsed_login_or_a_challenge_stops_every_patrol_and_is_told_once(lab, boss):
    await matched(lab, boss, "a")
    obstacles = [
        ("/web/user/", 0, "login has lapsed"),
        ("/web/user/safe/verify-slider", 0, "security check"),
        ("", 7, "login has lapsed"),
        ("", 37, "abnormal access"),
    ]
    for number, (boss.redirect, boss.user_code, words) in enumerate(obstacles, 1):
        assert (await lab.run_patrol("job.chat"))[0] == "skipped"
        visits = len(boss.asked("/web/"))
        for name in ("job.chat", "job.search", "job.outreach"):
            assert (await lab.run_patrol(name))[0] == "skipped"
        told = await lab.notifications()
        assert len(told) == number and words in told[-1] and len(boss.asked("/web/")) == visits
        assert await lab.pulse.browser.resume(boss.url)
    boss.user_code = 0
    assert await lab.run_patrol("job.chat") == ("quiet", "")
