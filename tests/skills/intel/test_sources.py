import threading

from pulse_tui.sdk.testing import open_lab
from tests.skills.intel.news import editor, headlines, rss, stories, write_topic
from tests.support.chat import submit
from tests.support.site import Site

TECH = "intel.digest.tech"


async def run(lab, *sources):
    lab.model.script(editor(), route="cheap")
    write_topic(lab.home, "tech", *sources)
    return await lab.run_patrol(TECH)


def home_page(feed):
    return f'<html><head><link rel="alternate" type="application/rss+xml" href="{feed}"></head></html>'


async def test_an_unchanged_feed_is_asked_conditionally(lab, site):
    validators = {"etag": '"v1"', "last-modified": "Mon, 04 Jan 2027 10:00:00 GMT"}
    site.pages["/feed"] = (200, validators, rss("Alpha"))
    await run(lab, f"{site.url}/feed")
    site.pages["/feed"] = (304, {}, "")
    for _ in range(2):
        assert await lab.run_patrol(TECH) == ("quiet", "")
        sent = site.requests[-1].headers
        assert [sent["if-none-match"], sent["if-modified-since"]] == list(validators.values())


async def test_a_sites_feed_is_found_remembered_and_followed_when_it_moves(lab, site):
    site.pages |= {"/": home_page("posts.xml"), "/posts.xml": rss("Alpha")}
    await run(lab, site.url)
    await lab.run_patrol(TECH)
    assert [each.path for each in site.requests] == ["/", "/posts.xml", "/posts.xml"]
    site.pages = {"/": "<html>No link here</html>", "/atom.xml": rss("Beta")}
    await lab.run_patrol(TECH)
    assert await headlines(lab) == ["Beta"]


async def test_bad_sources_are_named_and_the_rest_go_on(lab, site):
    lab.configure(limits={"fetch_bytes": 5000})
    site.pages |= {"/good": rss("Alpha"), "/huge": rss(*stories(50)), "/junk": "junk", "/half": rss("Beta", "Ga")[:-40]}
    sources = [{"url": f"{site.url}/{name}", "name": name} for name in ("dead", "huge", "junk", "half", "good")]
    outcome, output = await run(lab, *sources, "search: chips")
    assert (outcome, await headlines(lab)) == ("degraded", ["Beta", "Alpha"])
    notes = dict(line.rsplit(": ", 1) for line in output.splitlines()[1:])
    causes = {"dead": "404", "huge": "limit of 5 kB", "junk": "not a feed", "half": "breaks off", "search: chips": "No"}
    assert all(cause in notes[name] for name, cause in causes.items())
    assert "! dead: " in (await lab.call("intel_digest")).result
    assert (await lab.view("Topics"))[0]["state"] == "5 failing"


async def test_when_no_source_answers_the_run_is_tried_again(lab, site):
    assert (await run(lab, f"{site.url}/feed"))[0] == "failed"
    site.pages["/feed"] = rss("Alpha")
    await lab.pass_time("1m")
    assert await headlines(lab) == ["Alpha"]


async def test_sources_are_read_side_by_side(lab, site):
    together = threading.Barrier(10, timeout=30)
    site.pages["/feed"] = lambda request: rss(f"Story {together.wait()}")
    assert await run(lab, *(f"{site.url}/feed?{n}" for n in range(10))) == ("done", "Published 10 of 10 new items.")


async def test_a_web_search_is_a_source(site):
    site.pages["/search"] = {"results": [{"title": "Found", "url": "https://found.example", "content": "It is."}]}
    async with open_lab(search={"provider": "searxng", "base_url": site.url}) as lab:
        lab.model.script(editor(), route="cheap")
        await lab.call("intel_follow", topic="Tech", about="small chips")
        await lab.call("intel_run")
        await lab.call("intel_run")
        assert (await headlines(lab), len(lab.model.requests)) == (["Found"], 1)
        assert "q=small+chips" in site.requests[0].path


async def test_a_source_cannot_lead_to_another_private_server(lab, site):
    with Site() as other:
        other.pages["/feed"] = rss("Secret")
        site.pages |= {"/": home_page(f"{other.url}/feed"), "/moved": (302, {"location": f"{other.url}/feed"}, "")}
        outcome, output = await run(lab, site.url, f"{site.url}/moved")
        assert (outcome, output.count("private network"), other.requests) == ("failed", 2, [])


async def test_a_preview_asks_before_a_private_address_or_a_stray_file(lab, pulse, site, tmp_path):
    site.pages["/feed"] = rss("Alpha")
    for file in (tmp_path / "feed.xml", lab.home / "workspace/feed.xml"):
        file.write_text(rss("Alpha"))
    for source in (f"{site.url}/feed", str(tmp_path / "feed.xml")):
        waiting = await submit(pulse, "intel_preview", source=source)
        assert waiting.status == "pending"
        assert (await lab.approve(waiting.id)).result == (await lab.call("intel_preview", source=source)).result
    assert (await submit(pulse, "intel_preview", source="feed.xml")).result[0]["title"] == "Alpha"
    assert (await submit(pulse, "intel_preview", source="../config.yaml")).status == "denied"


def test_a_preview_reads_a_file_from_where_the_person_stands(terminal):
    (terminal.folder / "feed.xml").write_text(rss("Beta", "Alpha"))
    assert [each["title"] for each in terminal.json("intel", "preview", "feed.xml")] == ["Beta", "Alpha"]
    assert "no such file" in terminal.run("intel", "preview", "feed.rs", code=2).stderr


def test_a_bad_topic_file_is_bad_usage_and_a_dead_source_is_a_failure(terminal, site):
    assert "404" in terminal.run("intel", "preview", f"{site.url}/gone", code=1).stderr
    write_topic(terminal.home, "tech", f"{site.url}/gone", schedule="whenever")
    assert "tech.yaml, line" in terminal.run("intel", "run", code=2).stderr
