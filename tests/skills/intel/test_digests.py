import asyncio
import threading
from types import SimpleNamespace

from textual.events import Key

from pulse_tui.sdk.testing import Say, open_lab
from skills.intel.store import Items, State
from tests.skills.intel.news import asked, editor, headlines, is_scoring, rss, scored_titles, stories, write_topic
from tests.support.screen import dashboard
from tests.support.terminal import wait_for

TECH = "intel.digest.tech"


def serve(lab, site, *entries, score=lambda title: 8, **keys):
    site.pages["/feed"] = rss(*entries)
    write_topic(lab.home, "tech", f"{site.url}/feed", **keys)
    lab.model.script(editor(score), route="cheap")


async def test_a_digest_reaches_the_terminal_a_file_a_notification_and_memory(lab, pulse, site):
    assert (await lab.call("intel_top")).result == []
    serve(lab, site, *stories(3), score={"Story 0": 7, "Story 1": 2, "Story 2": 9}.get, publish={"memory": 1})
    assert await lab.run_patrol(TECH) == ("done", "Published 2 of 3 new items.")
    top = {"id": 3, "title": "Story 2", "url": "https://news.example/story-2", "topic": "tech"}
    assert (await lab.call("intel_top", limit=1)).result == [top]
    (file,), (notification,) = (lab.home / "workspace/digests").iterdir(), await lab.notifications()
    text = (await lab.call("intel_digest")).result
    assert all("Story 2" in each and "9/10, fits" in each for each in (text, file.read_text(), notification))
    assert "In short: Story 2." in text
    (fact,) = await pulse.memory.facts.select("")
    assert (fact.layer, fact.outside, top["url"] in fact.text) == ("archival", True, True)
    assert [row["story"] for row in await lab.view("News")] == ["Story 2 (Wire)", "Story 0 (Wire)"]


async def test_items_are_scored_in_batches_and_rejected_ones_never_again(lab, site):
    serve(lab, site, *stories(200), score=lambda title: 9 if title.endswith("0") else 1)
    await lab.run_patrol(TECH)
    assert len(lab.model.requests) == 11
    assert await lab.run_patrol(TECH) == ("quiet", "")
    assert len(lab.model.requests) == 11
    site.pages["/feed"] = rss(*stories(201))
    await lab.run_patrol(TECH)
    assert sorted(scored_titles(lab.model)) == sorted(each["title"] for each in stories(201))
    assert await headlines(lab) == ["Story 200"]


async def test_a_failed_score_is_retried_and_is_not_a_zero(lab, site):
    serve(lab, site, "Alpha", "Beta", "Gamma", score={"Alpha": 8, "Gamma": 80}.get)
    outcome, output = await lab.run_patrol(TECH)
    assert (outcome, await headlines(lab)) == ("degraded", ["Alpha"])
    assert "2 items will be scored on the next run" in output
    lab.model.script("I would rather not.", editor(), route="cheap")
    assert (await lab.run_patrol(TECH))[0] == "failed"
    await lab.pass_time("1m")
    assert await headlines(lab) == ["Beta", "Gamma"]
    assert scored_titles(lab.model).count("Alpha") == 1


async def test_a_model_that_is_down_is_not_asked_for_every_batch(lab, site):
    serve(lab, site, *stories(200))
    lab.model.script(Say(status=401), route="cheap")
    assert (await lab.run_patrol(TECH))[0] == "failed"
    assert len(lab.model.requests) == 2


async def test_a_digest_goes_out_without_its_summaries(lab, site):
    serve(lab, site, *stories(1))
    lab.model.script(editor(), Say(status=400), route="cheap")
    assert (await lab.run_patrol(TECH))[0] == "degraded"
    assert "What happened in 0." in (await lab.call("intel_digest")).result


async def test_it_works_without_a_model(site):
    async with open_lab(with_model=False) as lab:
        serve(lab, site, "Bread", "A faster compiler", about="compilers")
        assert "Why: mentions compilers" in (await lab.call("intel_run")).result
        assert (await headlines(lab), lab.model.requests) == (["A faster compiler", "Bread"], [])


async def test_a_story_is_told_once_across_sources_and_days(lab, site):
    serve(lab, site, {"title": "Launch", "link": "https://acme.example/launch"})
    site.pages["/other"] = rss({"title": "Acme did it", "link": "http://www.acme.example/launch/?utm_source=x"})
    write_topic(lab.home, "tech", f"{site.url}/feed", f"{site.url}/other")
    assert "also in 1 other source" in (await lab.call("intel_run")).result
    lab.clock.advance("2d")
    site.pages["/feed"] = rss({"title": "Launch (updated)", "link": "https://acme.example/launch"})
    assert (await lab.call("intel_run")).result == "tech: nothing new."
    assert scored_titles(lab.model) == ["Launch"]


async def test_a_history_is_unpacked_as_it_was_stored(lab, pulse, site):
    serve(lab, site, 'A "quoted" back\\slash', "央行降息 🙂")
    await lab.run_patrol(TECH)
    items = Items(SimpleNamespace(db=pulse.db, now=lab.clock.now))
    stored = await items.in_state("tech", State.PUBLISHED)
    assert len(stored) == 2
    assert set((await items.history("tech")).unpacked()) == set(stored)
    assert (await items.history("another")).unpacked() == []


async def test_an_archive_gives_a_first_taste_and_is_not_news_again(lab, site):
    archive = [{"title": f"Post {day}", "pubDate": f"{day} Jan 2020 10:00:00 GMT"} for day in range(1, 9)]
    serve(lab, site, *archive)
    await lab.run_patrol(TECH)
    assert await headlines(lab) == ["Post 8", "Post 7", "Post 6"]
    lab.clock.advance("100d")
    assert [(await lab.run_patrol(TECH))[0] for _ in range(2)] == ["quiet", "quiet"]


async def test_more_and_less_change_later_digests(lab, site):
    serve(lab, site, "Crypto token prices soar", "Rust compiler speeds up", score=lambda title: 7)
    await lab.run_patrol(TECH)
    crypto, rust = (row["id"] for row in await lab.view("News"))
    await lab.call("intel_less", id=crypto)
    await lab.call("intel_more", id=rust)
    site.pages["/feed"] = rss("Gardens in winter", "Crypto token crashes", "Inside the Rust compiler")
    assert "you asked for more like “Rust compiler speeds up”" in (await lab.call("intel_run")).result
    assert await headlines(lab) == ["Inside the Rust compiler", "Gardens in winter"]
    assert asked(lab.model.requests[-1])["less_of"] == ["Crypto token prices soar"]


async def test_a_key_on_the_desk_rates_the_row_that_was_just_selected(lab, pulse, site):
    serve(lab, site, "Alpha", "Beta")
    await lab.run_patrol(TECH)
    async with dashboard(pulse) as screen:
        await screen.app.run_action("go('desk')")
        await screen.shows("Beta (Wire)")
        for key in ("down", "l"):  # in one burst, as a terminal delivers fast typing
            screen.app.post_message(Key(key, None))
        await screen.shows("less like “Beta”")
    assert [row["rated"] for row in await lab.view("News")] == ["", "less"]


async def test_serendipity_borrows_an_unseen_item_once(lab, site):
    serve(lab, site, "Chips")
    site.pages["/birds"] = rss("Wrens", "Owls")
    write_topic(lab.home, "birds", f"{site.url}/birds", diversity={"size": 1})
    await lab.call("intel_run")
    assert await headlines(lab) == ["Chips", "Owls"]
    site.pages["/feed"] = rss("Disks")
    await lab.call("intel_run")
    assert await headlines(lab) == ["Disks"]


async def test_search_spans_topics_and_what_was_left_out(lab, site):
    serve(lab, site, "Running owls", "开源模型发布", score=lambda title: 1)
    site.pages["/birds"] = rss("An owl at the café")
    write_topic(lab.home, "birds", f"{site.url}/birds")
    await lab.call("intel_run")

    async def topics(query, **rest):
        return sorted(hit["topic"] for hit in (await lab.call("intel_search", query=query, **rest)).result)

    assert await topics("OWL") == ["birds", "tech"]
    assert await topics("owl", topic="birds") == await topics("owl cafe") == ["birds"]
    assert await topics("模型") == await topics('run" (*') == ["tech"]
    assert await topics("") == await topics('"') == await topics("walrus") == []


async def test_a_markdown_file_that_could_not_be_written_comes_later(lab, site):
    serve(lab, site, "Alpha")
    (blocker := lab.home / "workspace/digests").touch()
    assert "Markdown file was not written" in (await lab.run_patrol(TECH))[1]
    blocker.unlink()
    await lab.run_patrol(TECH)
    assert len(list(blocker.iterdir())) == len(await lab.notifications()) == 1


async def test_two_runs_at_once_make_one_digest(lab, site):
    serve(lab, site, "Alpha")
    both = await asyncio.gather(lab.call("intel_run"), lab.call("intel_run"))
    assert any("Alpha" in each.result for each in both)
    assert scored_titles(lab.model) == ["Alpha"]


def test_nothing_is_lost_or_doubled_by_a_kill(terminal, site):
    site.pages["/feed"] = lambda request: (
        (304, {}, "") if request.headers["if-none-match"] else (200, {"etag": '"1"'}, rss(*stories(25)))
    )
    write_topic(terminal.home, "tech", f"{site.url}/feed", diversity={"size": 30})
    hold = threading.Event()
    for lines in ((editor(), Say(hold=hold)), (editor(), Say(hold=hold))):  # while scoring, then while summarising
        terminal.model.script(*lines, route="cheap")
        expected, process = len(terminal.model.requests) + 2, terminal.start("patrols", "run", TECH)
        wait_for(lambda expected=expected: len(terminal.model.requests) == expected)
        process.kill()
        process.wait()
    hold.set()
    terminal.model.script(editor(), route="cheap")
    for _ in range(2):
        terminal.run("patrols", "run", TECH)
    assert len(terminal.json("intel", "top", "--limit", 0)) == 25
    assert [len(asked(each)["items"]) for each in terminal.model.requests if is_scoring(each)] == [20, 5, 5]
    assert sum("25 stories" in each["text"] for each in terminal.json("notifications")) == 1


async def test_news_is_found_without_its_accents_or_prefixes(lab, site):
    titles = {
        "αθηνας": "Ο δήμος Αθήνας",
        "ירושלים": "שלג בירושלים",
        "قاهرة": "أمطار بالقاهرة",
        "दिल्ली": "दिल्ली में बारिश",
    }
    serve(lab, site, *titles.values(), score=lambda title: 1)
    await lab.call("intel_run")
    for query, title in titles.items():
        assert [hit["title"] for hit in (await lab.call("intel_search", query=query)).result] == [title]
