import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from pulse_tui.sdk import BadInput
from pulse_tui.sdk.testing import Say
from skills.intel.topics import EXAMPLES, Topics
from tests.skills.intel.news import editor, headlines, rss, write_topic
from tests.support.chat import add_pack, ask, submit

FEED = "https://news.example/feed"


def topics(lab):
    return Topics(lab.home / "packs/intel")


def opml(file, *urls):
    outlines = "".join(f'<outline text="Feed: {n}" xmlUrl="{url}"/>' for n, url in enumerate(urls))
    file.write_text(f"<opml><body>{outlines}</body></opml>")
    return file


async def test_following_in_chat_writes_a_topic_and_schedules_it(lab, pulse):
    arguments = {"topic": "Local LLM news", "about": "no", "sources": ["news.example/feed", "trending: C++"]}
    lab.model.script(Say.call("use_tool", name="intel_follow", arguments=arguments), "I will follow it.")
    (receipt,) = (await ask(pulse, "Follow local LLM news")).receipts
    assert receipt.summary.startswith("Following local-llm-news: 2 sources, next digest")
    topic = topics(lab).read("local-llm-news")
    assert (topic.title, topic.about) == ("Local LLM news", "no")
    assert list(topic.by_address) == [FEED, "https://github.com/trending/c%2B%2B?since=daily"]
    assert (await pulse.patrols.get("intel.digest.local-llm-news")).next_run.hour == 8


async def test_each_topic_keeps_its_own_cron_and_follows_its_file(lab, site):
    site.pages |= {"/early": rss(), "/late": rss()}
    write_topic(lab.home, "early", f"{site.url}/early", schedule={"cron": "0 13 * * *"})
    late = write_topic(lab.home, "late", f"{site.url}/late", schedule="15:00")

    async def fetched_after(*durations):
        site.requests.clear()
        for duration in durations:
            await lab.pass_time(duration)
        return [each.path for each in site.requests]

    assert await fetched_after(None, "59m") == []
    assert await fetched_after("1m") == ["/early"]
    assert await fetched_after("2h") == ["/late"]
    write_topic(lab.home, "early", f"{site.url}/early", schedule="30 15 * * *")
    assert await fetched_after("5m", "25m") == ["/early"]
    late.unlink()
    assert await fetched_after("5m", "1d") == ["/early"]


async def test_a_bad_topic_file_is_named_and_the_rest_go_on(lab, site):
    site.pages["/feed"] = rss("Alpha")
    lab.model.script(editor(), route="cheap")
    write_topic(lab.home, "good", f"{site.url}/feed", schedule="every 1h", publish={"notify": False})
    write_topic(lab.home, "bad").write_text(f"sources: [{FEED}]\nscoring:\n  treshold: 5\n")
    for duration in (None, "1h", "1h"):
        await lab.pass_time(duration)
    (problem,) = await lab.notifications()
    assert problem.endswith("bad.yaml, line 3: unknown key 'scoring.treshold'. Did you mean 'threshold'?")
    assert await headlines(lab) == ["Alpha"]
    assert (await lab.call("intel_run")).result == f"! {problem}\n\ngood: nothing new."
    assert (await lab.call("intel_list")).result[0]["state"] == problem


async def test_a_stopped_topic_stays_stopped_through_a_typo(lab, pulse):
    file = write_topic(lab.home, "tech", FEED)
    await lab.call("system_stop", name="intel.digest.tech")
    for text in ("sources: [", f"sources: {FEED}"):
        file.write_text(text)
        await pulse.declare_patrols()
    assert (await lab.view("Topics"))[0]["state"] == "disabled"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "at least one source"),
        ("sources: []", "line 1.*at least one source"),
        ("sources:\n- ftp://old.example", "line 2.*not a web address"),
        ("sources:\n- weight: 2", "line 2.*exactly one"),
        (f"sources:\n- url: {FEED}\n  weight: nan", "line 3.*weight"),
        (f"sources:\n- url: {FEED}\n  wieght: 2", "line 3.*'weight'"),
        (f"sources: {FEED}\nschedule: 0 25 * * *", "line 2.*cron"),
        (f"sources: {FEED}\nschedule: 25:00", "line 2.*like 08:00"),
        (f"sources: {FEED}\nschedule: 10s", "line 2.*minimum"),
        (f"sources: {FEED}\nscoring: {{threshold: 70}}", "line 2.*10"),
    ],
)
def test_a_mistake_names_its_line(tmp_path, text, cause):
    (tmp_path / "tech.yaml").write_text(text)
    with pytest.raises(BadInput, match=f"tech.yaml.*{cause}"):
        Topics(tmp_path).read("tech")


async def test_an_example_can_be_followed_and_edits_keep_its_comments(lab):
    assert list(Topics(EXAMPLES).read_all()[0]) == ["local-llm", "python"]
    await lab.call("intel_follow", topic="local-llm")
    await lab.call("intel_follow", topic="local-llm", sources=[FEED, FEED], schedule="every 6h")
    await lab.call("intel_unfollow", topic="local-llm", source="Ollama releases")
    topic = topics(lab).read("local-llm")
    assert (len(topic.sources), topic.sources[-1].url, topic.schedule.every) == (5, FEED, "every 6h")
    assert "# multiplies the score" in topics(lab).file("local-llm").read_text()
    await lab.call("intel_unfollow", topic="local-llm")
    assert (await lab.call("intel_list")).result == []
    assert len(list(topics(lab).folder.glob("*.off"))) == 1


@pytest.mark.parametrize(
    "arguments",
    [{"topic": "../..", "sources": [FEED]}, {}, {"sources": ["file:///x"]}, {"sources": [FEED], "schedule": "often"}],
)
async def test_a_refused_topic_leaves_no_file(lab, arguments):
    assert (await lab.call("intel_follow", **{"topic": "tech"} | arguments)).status == "failed"
    assert topics(lab).files == {}


async def test_opml_is_imported_once_and_its_bad_lines_are_reported(lab, tmp_path):
    file = opml(tmp_path / "My feeds.opml", FEED, "feed://other.example/rss", "gopher://old.example", FEED)
    assert "Added 2 feeds. Skipped Feed: 2" in (await lab.call("intel_import", file=file)).summary
    assert "Added 0 feeds" in (await lab.call("intel_import", file=file)).summary
    assert list(topics(lab).read("my-feeds").by_address) == [FEED, "https://other.example/rss"]


async def test_following_after_outside_content_asks(lab, pulse):
    marked = Caller(CHAT, outside=("a page",))
    opml(lab.home / "workspace/feeds.opml", FEED)
    assert (await submit(pulse, "intel_follow", marked, topic="tech", sources=[FEED])).status == "pending"
    assert (await submit(pulse, "intel_follow", marked, topic="python")).status == "pending"
    assert (await submit(pulse, "intel_import", marked, file="feeds.opml")).status == "pending"
    assert topics(lab).files == {}


async def test_a_private_address_must_be_typed_or_approved(lab, pulse, site, tmp_path):
    asked = await submit(pulse, "intel_follow", topic="asked", sources=[FEED, site.url])
    flagged = await submit(pulse, "intel_follow", topic="flagged", sources=[FEED], private=True)
    listed = await lab.call("intel_import", file=opml(tmp_path / "listed.opml", site.url))
    assert {asked.status, flagged.status, listed.status} == {"pending"}
    await lab.call("intel_follow", topic="typed", sources=[site.url])
    await lab.approve(listed.id)
    assert list(topics(lab).files) == ["listed", "typed"]
    written = await submit(pulse, "write_file", path=str(topics(lab).file("typed")), content="sources: []")
    assert written.status == "denied"


async def test_a_pack_whose_plans_fail_is_reported_and_stops_no_topic(lab, pulse):
    code = "pack = Pack()\n@pack.patrol_each(lambda folder: 1 / 0)\nasync def each(ctx, name): pass"
    add_pack(lab, "careless", code)
    write_topic(lab.home, "tech", FEED)
    assert "division by zero" in (await pulse.declare_patrols())["careless"]
    assert (await pulse.patrols.get("intel.digest.tech")).enabled
