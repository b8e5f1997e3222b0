import json

import pytest

from pulse_tui.agent.scheduled import SILENCE
from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from pulse_tui.sdk.testing import Say
from tests.support.chat import UNSUPPORTED, add_pack, last_told, submit


@pytest.fixture
async def prompt(lab):
    return (await lab.call("schedule_prompt", task="Check the tide", every="1h")).result["name"]


async def last_outcome(pulse):
    return (await pulse.patrol_history.latest(1))[0].status


async def test_each_run_is_fresh_with_a_short_note_and_may_say_nothing(lab, pulse, prompt):
    lab.model.script("High at noon. " * 200, SILENCE)
    for _ in range(3):
        await lab.pass_time("1h")
    assert [len(request["messages"]) for request in lab.model.sent()] == [2, 2, 2]
    assert "High at noon" in last_told(lab)
    assert len(last_told(lab)) < 1100
    assert (len(await lab.notifications()), await last_outcome(pulse)) == (1, "quiet")
    assert await pulse.transcript.history(0) == []


async def test_it_cannot_schedule_itself_again(lab, pulse, prompt):
    lab.model.script(Say.call("use_tool", name="schedule_prompt", arguments={"task": "Again", "every": "1m"}), "Ok.")
    await lab.pass_time("1h")
    assert (await pulse.actions.latest(1))[0].status == "denied"


async def test_a_false_claim_is_not_logged_as_done(lab, pulse, prompt):
    lab.model.script("I sent the email.")
    lab.model.script(UNSUPPORTED, route="judge")
    await lab.pass_time("1h")
    assert (await last_outcome(pulse), await lab.notifications()) == ("degraded", [UNSUPPORTED["rewrite"]])


async def test_a_change_that_failed_in_silence_is_not_logged_as_a_quiet_run(lab, pulse, prompt):
    lab.model.script(Say.call("edit_file", path="tides.md", old="low", new="high"), SILENCE)
    await lab.pass_time("1h")
    (run,) = await pulse.patrol_history.latest(1)
    assert (run.status, run.output) == ("degraded", "Edit tides.md: failed")


async def test_a_run_held_for_approval_is_done_only_once_it_is_approved(lab, pulse, prompt):
    lab.model.script(Say.call("run_command", command="true"), "Checked.")
    await lab.pass_time("1h")
    assert await last_outcome(pulse) == "waiting"
    await lab.approve((await lab.pending())[0].id)
    await lab.pass_time()
    assert await last_outcome(pulse) == "done"


async def test_an_outage_is_retried_and_a_spent_budget_is_a_skip(lab, pulse, prompt):
    lab.model.script(Say(status=401), "Low tide.")
    await lab.pass_time("1h")
    await lab.pass_time("30s")
    assert await lab.notifications() == ["Low tide."]
    lab.configure(
        prices={f"test/{route}": {"input": 1, "output": 1} for route in ("chat", "cheap")}, budget={"daily_usd": 0}
    )
    await lab.pass_time("1h")
    assert await last_outcome(pulse) == "skipped"


async def test_a_one_off_prompt_waits_for_its_provider_to_come_back(lab, pulse):
    await lab.call("schedule_prompt", task="Check the tide", when="in 1 hour")
    lab.model.script(Say(status=503))
    for step in ("1h", "30s", "2m", *["15m"] * 5):
        await lab.pass_time(step)
    (told,) = await lab.notifications()
    assert "could not run yet" in told
    lab.model.script("Low tide.")
    for _ in range(2):
        await lab.pass_time("15m")
    assert await lab.notifications() == [told, "Low tide."]
    assert (await lab.call("reminders_list")).result == []


async def test_setting_one_up_after_outside_content_asks(pulse):
    marked = Caller(CHAT, outside=("a page",))
    calls = {
        "schedule_prompt": {"task": "x", "every": "1h"},
        "schedule_watch": {"path": "x"},
        "system_start": {"name": "system.probe"},
    }
    assert [(await submit(pulse, tool, marked, **given)).status for tool, given in calls.items()] == ["pending"] * 3


async def test_the_probe_tells_a_fault_with_its_remedy(lab, pulse):
    add_pack(lab, "boiler", "raise ValueError('It is cold.')")
    lab.configure(packs={"boiler": {}})
    await lab.run_patrol("system.probe")
    (fault,) = [check for check in await pulse.health(dormant_too=False) if "It is cold." in check.detail]
    (told,) = await lab.notifications()
    assert told.splitlines()[-1] == fault.remedy != ""


async def watch(lab, **arguments):
    action = await lab.call("schedule_watch", **arguments)
    assert (await lab.approve(action.id) if action.status == "pending" else action).status == "done"


async def test_a_page_watcher_calls_a_model_only_for_a_change_and_tells_only_what_matters(lab, site):
    site.pages["/"] = "<p>Price 10</p><script>a</script>"
    await watch(lab, url=site.url, about="the price drops")
    site.pages["/"] = "<p>Price 10</p><script>b</script>"
    await lab.pass_time("1h")
    assert lab.model.requests == []
    lab.model.script({"tell": False}, {"tell": True, "message": "Down to 5."}, route="cheap")
    for price in (12, 5, 5):
        site.pages["/"] = f"<p>Price {price}</p>"
        await lab.pass_time("1h")
    assert await lab.notifications() == [f"Down to 5. ({site.url})"]
    assert len(lab.model.requests) == 2
    assert "+ Price 5" in json.dumps(lab.model.requests[-1])


async def test_a_feed_watcher_tells_only_of_new_entries_and_asks_conditionally(lab, site):
    def serve(*numbers):
        items = "".join(f"<item><guid>{n}</guid><title>Post {n}</title></item>" for n in numbers)
        feed, tag = f'<rss version="2.0"><channel>{items}</channel></rss>', f'"{numbers}"'
        site.pages["/"] = lambda asked: (
            (304, {}, "") if asked.headers["if-none-match"] == tag else (200, {"etag": tag}, feed)
        )

    serve(1, 2)
    await watch(lab, url=site.url)
    for numbers in ((1, 2), (2,), (3, 2, 1)):
        serve(*numbers)
        await lab.pass_time("1h")
    assert await lab.notifications() == [f"{site.url} changed:\n+ Post 3"]
    assert site.requests[1].headers["if-none-match"]


async def test_a_file_watcher_still_tells_when_the_model_fails(lab, pulse, tmp_path):
    await watch(lab, path=tmp_path / "log", about="errors")
    (tmp_path / "log").write_text("error: disk\n")
    lab.model.script(Say(status=401), route="cheap")
    await lab.pass_time("1h")
    assert "+ error: disk" in (await lab.notifications())[0]
    assert await last_outcome(pulse) == "degraded"


async def test_a_page_that_mentions_feeds_is_watched_as_a_page(lab, site):
    site.pages["/"] = "<html><feedback-box></feedback-box><p>Closed</p>"
    await watch(lab, url=site.url)
    site.pages["/"] = "<html><feedback-box></feedback-box><p>Open</p>"
    await lab.pass_time("1h")
    assert await lab.notifications() == [f"{site.url} changed:\n- Closed\n+ Open"]


async def test_a_feed_that_is_down_for_a_while_repeats_nothing(lab, site):
    feed = (
        '<?xml version="1.0"?><!-- <b> --><rss><channel><item><guid>1</guid><title>Old</title></item></channel></rss>'
    )
    site.pages["/"] = feed
    await watch(lab, url=site.url)
    for page in ("<html><p>Back soon</p>", feed):
        site.pages["/"] = page
        await lab.pass_time("1h")
    assert await lab.notifications() == []


async def test_watching_a_file_that_is_not_there_says_so(lab):
    assert "does not exist yet" in (await lab.call("schedule_watch", path="example.org")).summary


async def test_a_one_time_prompt_that_is_reset_between_tries_still_runs(lab, pulse):
    name = (await lab.call("schedule_prompt", task="Check the tide", when="in 1 hour")).result["name"]
    lab.model.script(Say(status=401), "Low tide.")
    await lab.pass_time("1h")
    await pulse.patrols.reset(name)
    await lab.pass_time("30s")
    assert await lab.notifications() == ["Low tide."]
