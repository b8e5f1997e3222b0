import json
from datetime import UTC, datetime
from xml.sax.saxutils import quoteattr

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pulse_tui.sdk import PulseError
from skills.intel.formats import parse
from tests.skills.intel.news import rss

ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Notes</title>
<entry><id>a</id><title type="html">Tom &amp;amp; &lt;b&gt;Jerry&lt;/b&gt;</title><link href="/a"/>
<updated>2027-01-02T10:00:00+02:00</updated><content type="html">&lt;script&gt;x()&lt;/script&gt;Hello</content></entry>
<entry><id>b</id><title>Vec&lt;T&gt; explained</title><link href="javascript:alert(1)"/></entry></feed>"""
TRENDING = """<html><body><article class="Box-row"><a href="/sponsors/ada">Sponsor</a>
<h2 class="h3"><a href="/ada/engine"><span>ada /</span> engine</a></h2><p> Computes things. </p>
<span itemprop="programmingLanguage">Rust</span><a href="/ada/engine/forks">12</a><span>1,204 stars this week</span>
</article><article class="Box-row"><h2><a href="/bob/bare">bob / bare</a></h2></article></body></html>"""
seeded = settings(derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck))
words = st.text(st.characters(categories=["L", "N"]) | st.sampled_from("<>&'=/;#"), min_size=1, max_size=20)


def pairs(text, url=""):
    return [(each.title, each.url) for each in parse(text.encode() if isinstance(text, str) else text, url).entries]


def test_atom_comes_as_plain_text_with_web_links_only():
    first, second = parse(ATOM.encode(), "https://notes.example/feed").entries
    assert (first.title, first.url, first.text) == ("Tom & Jerry", "https://notes.example/a", "Hello")
    assert first.dated == datetime(2027, 1, 2, 8, tzinfo=UTC)
    assert (second.title, second.url) == ("Vec<T> explained", "")


def test_an_rss_entry_makes_do_without_a_title_or_a_link():
    feed = """<rss><channel><item><guid>42</guid><description>Just a &lt;i&gt;thought&lt;/i&gt;</description></item>
    <item><title>Episode</title><enclosure url="https://pod.example/1.mp3"/><pubDate>soon</pubDate></item>
    <item><title>Q&A at AT&T</title><guid>https://news.example/qa</guid></item></channel></rss>"""
    assert pairs(feed, "https://news.example/feed") == [
        ("Just a thought", ""),
        ("Episode", "https://pod.example/1.mp3"),
        ("Q&A at AT&T", "https://news.example/qa"),
    ]


def test_json_feed_tolerates_loose_types():
    items = [{"id": 1, "title": None, "content_html": "<p>Hi</p>", "date_published": "never"}, "junk"]
    items += [{"id": "2", "title": "Two", "external_url": "https://two.example"}]
    assert pairs(json.dumps({"items": items})) == [("Hi", ""), ("Two", "https://two.example")]


@pytest.mark.parametrize(
    ("title", "declared", "actual"),
    [
        ("Café “ouvert”", "ISO-8859-1", "cp1252"),
        ("Café", "UTF-8", "utf-8-sig"),
        ("Café", "UTF-8", "utf-16"),
        ("Café", "UTF-16", "utf-8"),
        ("Новости", "windows-1251", "cp1251"),
        ("朱镕基", "GB2312", "gbk"),
        ("ニュース", "ISO-2022-JP", "iso2022_jp"),
        ("Café", "nonsense", "utf-8"),
    ],
)
def test_a_feed_is_decoded_whatever_it_declares(title, declared, actual):
    feed = rss(title).replace("?>", f' encoding="{declared}"?>')
    assert pairs(feed.encode(actual))[0][0] == title


def test_malformed_opml_loses_no_feed():
    opml = """<opml><body><!-- <outline xmlUrl="https://off.example"/> --><outline text="Folder">
    <outline text="R&D" description="The <b>"best"</b> one" xmlUrl="https://a.example/?x=1&copy=2&amp;y=3"/>
    <outline title='Bob&apos;s' XMLURL='https://b.example/feed'></outline></outline></body></opml>"""
    assert pairs(opml) == [("R&D", "https://a.example/?x=1&copy=2&y=3"), ("Bob's", "https://b.example/feed")]


def test_trending_gives_each_repository_with_its_stars():
    engine, bare = parse(TRENDING.encode()).entries
    assert (engine.title, engine.url) == ("ada/engine", "https://github.com/ada/engine")
    assert (engine.text, bare.text) == ("Computes things. (Rust, 1,204 stars this week)", "")
    with pytest.raises(PulseError, match="layout may have changed"):
        parse(b"<html><body>New look</body></html>", "https://github.com/trending")


def test_a_declared_entity_is_not_expanded():
    doctype = f'<!DOCTYPE rss [\n<!ENTITY a "Acme">\n<!ENTITY b "&a;&a;">\n<!ENTITY c "{"x" * 200_000}">\n]>'
    feed = f"{doctype}<rss><channel><item><title>&a; &b; &c;</title></item></channel></rss>"
    assert pairs(feed) == [("&a; &b; &c;", "")]


@pytest.mark.parametrize(
    ("inside", "wanted"),
    [
        ("<item><title>Hi &#55357;&#56832;&#0;</title></item>", ("Hi 😀", "")),
        ("<item><title>Own</title><image><title>Photo</title></image></item>", ("Own", "")),
        ("<item><title>a</title><link>//b.example/a</link></item>", ("a", "https://b.example/a")),
        (
            '<link xmlns="http://www.w3.org/2005/Atom" rel="self" href="https://b.example/feed"/>'
            "<item><title>a</title><link>/a</link></item>",
            ("a", "https://b.example/a"),
        ),
    ],
)
def test_a_saved_feed_reads_as_its_publisher_meant(inside, wanted):
    assert pairs(f"<rss><channel>{inside}</channel></rss>") == [wanted]


def test_an_atom_entry_may_stand_alone():
    assert pairs('<entry xmlns="http://www.w3.org/2005/Atom"><title>One</title></entry>') == [("One", "")]


@seeded
@given(st.lists(words, min_size=1, max_size=3))
def test_any_name_in_well_formed_opml_comes_back(names):
    outlines = "".join(f'<outline text={quoteattr(name)} xmlUrl="https://a.example"/>' for name in names)
    assert pairs(f"<opml><body>{outlines}</body></opml>") == [(name, "https://a.example") for name in names]


@seeded
@given(st.lists(st.integers(0, 0x120000) | st.integers(0xD7F0, 0xE010) | st.integers(0, 0xA0), max_size=4))
def test_no_character_reference_costs_a_feed_its_entries(codes):
    title = "".join(f"&#{code};" for code in codes)
    feed = f"<rss><channel><item><title>{title}</title></item><item><title>Next</title></item></channel></rss>"
    assert pairs(feed)[1:] == [("Next", "")]


def test_an_entity_cannot_read_a_file(tmp_path):
    (tmp_path / "secret").write_text("hunter2")
    doctype = f'<!DOCTYPE rss [<!ENTITY x SYSTEM "{(tmp_path / "secret").as_uri()}">]>'
    assert "hunter2" not in str(pairs(f"{doctype}<rss><channel><item><title>&x;</title></item></channel></rss>"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"hello", "not a feed"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not text"),
        (b'{"items": [', "broken on line 1"),
        (b'{"error": "no"}', "not a JSON Feed"),
        (b"<rss><channel><tit", "breaks off"),
        pytest.param(b"<rss>" + b"<item/>" * 10_001, "the limit is 10,000", id="giant"),
        pytest.param(b"<rss>" + b"<x>" * 250_000, "limit of 250,000 tags", id="deep"),
    ],
)
def test_what_is_no_feed_says_why(data, cause):
    with pytest.raises(PulseError, match=cause):
        parse(data)
