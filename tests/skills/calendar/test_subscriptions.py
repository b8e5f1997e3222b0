from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from tests.skills.calendar.samples import calendar, event, listed
from tests.support.chat import submit

ONE, TWO = event("DTSTART:20270105T100000Z"), event("DTSTART:20270106T100000Z", uid="b")


async def test_a_subscription_mirrors_its_address(lab, site):
    site.pages["/c.ics"] = calendar("X-WR-CALNAME:Team", ONE, TWO)
    assert (await lab.call("calendar_subscribe", url=f"{site.url}/c.ics")).result["name"] == "Team"
    assert "belongs to a subscription" in (await lab.call("calendar_cancel", id="1")).summary
    site.pages["/c.ics"] = calendar(TWO.replace("T10", "T11"))
    await lab.pass_time("1h")
    assert (await listed(lab), await listed(lab, "id")) == (["2027-01-06T11:00"], ["2"])
    assert "VEVENT" not in (lab.home / "workspace/calendar.ics").read_text()
    await lab.call("calendar_unsubscribe", name="team")
    assert await listed(lab) == []


async def test_an_unchanged_calendar_is_not_sent_again(lab, site):
    site.pages["/c"] = lambda got: (
        (304, {}, "") if got.headers["if-none-match"] else (200, {"etag": "1"}, calendar(ONE))
    )
    await lab.call("calendar_subscribe", url=f"{site.url}/c")
    assert await lab.run_patrol("calendar.refresh") == ("quiet", "")
    assert (site.requests[-1].headers["if-none-match"], len(await listed(lab))) == ("1", 1)


async def test_a_dead_calendar_keeps_its_events_and_the_rest_go_on(lab, site):
    for name, each in {"one": ONE, "two": TWO}.items():
        site.pages[f"/private-{name}"] = calendar(each)
        await lab.call("calendar_subscribe", url=f"{site.url}/private-{name}", name=name)
    site.pages["/private-two"] = calendar()
    for page in ((500, {}, ""), "<html>Sign in</html>", "BEGIN:VCALENDAR\r\n"):
        site.pages["/private-one"] = page
        status, output = await lab.run_patrol("calendar.refresh")
        assert (status, "one: " in output, await listed(lab)) == ("degraded", True, ["2027-01-05T10:00"])
        assert "private" not in output + str((await lab.call("calendar_subscriptions")).result)


async def test_an_address_that_is_no_calendar_is_not_kept(lab, site):
    site.pages["/"] = "<html>"
    assert "not an iCalendar file" in (await lab.call("calendar_subscribe", url=site.url)).summary
    assert (await lab.call("calendar_subscriptions")).result == []


async def test_a_model_must_ask_after_outside_content_or_for_a_private_address(pulse, site):
    marked = await submit(pulse, "calendar_subscribe", Caller(CHAT, outside=("mail",)), url=f"{site.url}/a")
    private = await submit(pulse, "calendar_subscribe", url=f"{site.url}/b")
    assert (marked.status, private.status, site.requests) == ("pending", "pending", [])
    assert ("unattended" in marked.reason, "private" in private.reason) == (True, True)
