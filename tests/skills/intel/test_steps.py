from dataclasses import replace
from datetime import UTC, timedelta

import pytest
from markdown_it import MarkdownIt

from skills.intel import render
from skills.intel.digests import Digest
from skills.intel.steps import score
from skills.intel.steps.dedup import canonical, dedup
from skills.intel.steps.diversify import Pick, diversify, ranked
from skills.intel.store import State
from skills.intel.taste import Taste
from skills.intel.topics import Topic
from tests.skills.intel.news import NOW, item

ONE, TWO = "https://one.example", "https://two.example"


def topic(**keys):
    return Topic.model_validate({"sources": [ONE, TWO]} | keys)


def is_duplicate(new, *history):
    return dedup([new], history)[0].state is State.DUPLICATE


def titles(picks):
    return [pick.item.title for pick in picks]


@pytest.mark.parametrize(
    ("url", "same"),
    [
        ("http://www.news.example/a/?p=1&id=2", True),
        ("https://NEWS.example:443/a?id=2&p=1&utm_source=rss&fbclid=x#comments", True),
        ("https://m.news.example/a/amp?id=2&p=1", True),
        ("https://news.example/a?id=3&p=1", False),
        ("https://news.example/A?id=2&p=1", False),
        ("https://news.example/a?id=2&p=1#/other", False),
    ],
)
def test_spellings_of_one_address_are_one(url, same):
    assert (canonical(url) == canonical("https://news.example/a?id=2&p=1")) is same


@pytest.mark.parametrize(
    ("first", "second", "same"),
    [
        ("Acme releases an open model for phones", "Acme Releases Open Models for Phones - The Daily Wire", True),
        ("Acme releases an open model for phones", "Acme finally releases open model for phones", True),
        ("阿里发布新一代开源大模型", "阿里发布新一代开源大模型！", True),
        ("Python 3.15.1 bugfix release is available", "Python 3.15.2 bugfix release is available", False),
        (
            "Court approves the merger of two large chip makers",
            "Court blocks the merger of two large chip makers",
            False,
        ),
        ("Acme will release open model for phones", "Acme will not release open model for phones", False),
        ("Writing a small fast compiler - Parsing", "Writing a small fast compiler - Code generation", False),
        ("Weekly links", "Weekly links", False),
    ],
)
def test_near_identical_headlines_are_one_story(first, second, same):
    address = "one" if "Writing" in first else "two"
    assert is_duplicate(item(second, address), item(first)) is same


def test_a_syndicated_text_is_one_story_but_a_sources_boilerplate_is_not():
    text = " ".join(f"word{n}" for n in range(40))
    assert is_duplicate(item("Theirs", "two", text=text), item("Ours", text=text))
    assert not is_duplicate(item("Second", text=text), item("First", text=text))


def test_a_series_and_a_changelog_are_not_duplicates():
    title = "Weekly thread for beginner questions"
    assert not is_duplicate(item(title, found=NOW + timedelta(7)), item(title))
    releases = [item(f"v{n}", url=f"{ONE}/changes#v{n}") for n in range(3)]
    assert not is_duplicate(replace(releases[2], found=NOW + timedelta(1)), *releases[:2])


def test_an_old_page_that_another_source_brings_up_is_news():
    assert not is_duplicate(item("A classic", "two", url=ONE), item("Essay", url=ONE, state=State.OLD))


def test_a_flood_from_one_source_leaves_the_others_a_turn():
    flood = [item(f"Flood {n}") for n in range(2 * score.MOST_PER_RUN)]
    batches = score.batches([*flood, item("Rare", "two", dated=NOW - timedelta(3))])
    assert sum(map(len, batches)) == score.MOST_PER_RUN
    assert "Rare" in [each.title for each in batches[0]]


def test_without_a_model_keywords_decide():
    wanted = topic(scoring={"keywords": "open weights, GGUF, 模型"})
    items = [item("Gardening"), item("A loader", text="Reads gguf"), item("Open weight release"), item("开源模型")]
    picks = ranked(wanted, [score.by_keywords(wanted, each) for each in items], Taste([]), {})
    assert [pick.why for pick in picks] == ["mentions open weights", "mentions 模型", "mentions GGUF"]


def test_a_weight_changes_the_order_and_lets_nothing_in():
    weighted = topic(sources=[ONE, {"url": TWO, "weight": 2}])
    items = [item("Best", ONE, score=9), item("Fair", TWO, score=6), item("Poor", TWO, score=5)]
    assert titles(ranked(weighted, items, Taste([]), {})) == ["Fair", "Best"]


def test_a_contrarian_view_gets_its_bonus():
    items = [item("Agreed", score=6), item("Dissent", score=5.5, contrarian=True)]
    picks = ranked(topic(), items, Taste([]), {})
    assert (titles(picks), picks[0].why) == (["Dissent", "Agreed"], "a contrarian view")


def test_quotas_and_serendipity_shape_the_digest():
    own = [Pick(item(f"{source} {n}", source), "good") for source in ("one", "two") for n in range(4)]
    shaped = topic(diversity={"size": 4, "per_source": 2})
    picks = diversify(shaped, own, [("Birds", Pick(item(name), "rare")) for name in ("Wren", "Owl")])
    assert titles(picks) == ["one 0", "one 1", "two 0", "Wren"]
    assert picks[-1].why == "for a change, from Birds; rare"
    assert titles(diversify(shaped, own, [])) == ["one 0", "one 1", "two 0", "two 1"]


def test_a_strangers_words_stay_literal_in_markdown():
    nasty = item("![x](https://spy.example) <img src=x>", url=f"{ONE}/a_(b)>", text="# Big \x1b[2J [y](z) &amp;")
    digest = Digest(topic="tech", title="Tech", made=NOW, weighed=1, picks=(Pick(nasty, "*why*"),))
    html = MarkdownIt().render(render.as_markdown(digest, UTC))
    assert (html.count("<a "), html.count("<h1"), html.count("<img"), html.count("\x1b")) == (1, 1, 0, 0)
    assert f'href="{ONE}/a_%28b%29%3E"' in html
