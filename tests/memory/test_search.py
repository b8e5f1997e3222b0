import asyncio
import json

import psutil
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from pulse_tui.kernel.pulse import Pulse
from pulse_tui.search import embedder
from pulse_tui.search.keywords import any_of, terms_of
from pulse_tui.search.vectors import packed
from pulse_tui.timing.periods import window
from tests.support.chat import ask, last_told, submit
from tests.support.models import CACHE
from tests.support.needs import need
from tests.support.transcripts import turn


@pytest.fixture
def local(lab, monkeypatch):
    monkeypatch.setattr("pulse_tui.net.download.model_cache", lambda: CACHE)
    need(
        all(file.path.exists() for file in embedder.FILES), "the embedder is not downloaded: run tests/run.py --models"
    )
    lab.configure(memory={"embedder": "local"})


@pytest.mark.parametrize(
    ("query", "text"),
    [
        ("面试", "周五下午有面试"),
        ("茶", "我喜欢喝茶"),
        ("ラーメン", "昨日はラーメンを食べた"),
        ("cafes", "Went to a café"),
    ],
)
async def test_words_are_found_with_and_without_spaces(tell, find, query, text):
    for each in (text, "我的预算是三百", "Something else"):
        await tell(each)
    assert await find(query) == [text]


@settings(max_examples=60, deadline=None, derandomize=True, database=None, suppress_health_check=list(HealthCheck))
@given(
    st.text() | st.sampled_from(['bob@x.com "AND (c++ -*', "NEAR(a b) OR", "31 February 0000", "2027-13-45", "\ud83d"])
)
async def test_any_text_is_a_query(memory, query):
    assert (await memory.search.find(query, 5)).hits == []


async def test_the_answer_beside_a_question_a_speaker_and_a_date_all_count(load, find):
    await load(
        turn("Where did you go on holiday?", "a", "Ana"),
        turn("We spent two weeks in the Azores.", "a", "Ben"),
        turn("My bicycle is red.", "b", "Ana", "2026-02-03"),
        turn("My bicycle is blue.", "c", "Ben", "2026-09-03"),
    )
    assert (await find("Ben's holiday"))[0] == "We spent two weeks in the Azores."
    assert [(await find(query))[0][-5:] for query in ("Ana's bicycle", "bicycle in September")] == [" red.", "blue."]


async def test_a_window_and_neighbours(lab, pulse, load, find):
    await load(turn("Old kite", time="2025-01-05"), turn("Hm", "t"), turn("New kite", "t"))
    assert await find("kite", within=window(lab.clock.now(), pulse.config().zone, until="January 2025")) == ["Old kite"]
    action = await submit(pulse, "memory_search", query="kite", since="2026", neighbours=True)
    assert (action.result["hits"][0]["around"], action.source) == (["user: Hm", "user: New kite"], "")
    assert "keywords only" in action.result["notice"]


async def test_a_neighbour_that_somebody_else_wrote_marks_the_reader(pulse, load):
    await load(turn("Hm", speaker="Ann"), turn("New kite"))
    action = await submit(pulse, "memory_search", query="kite", neighbours=True)
    assert (action.result["hits"][0]["around"], action.source) == (["Ann: Hm", "user: New kite"], "memory")


async def test_meaning_is_found_once_warm_and_never_delays_a_reply(lab, pulse, local, tell, find):
    for text in ("Has a dog called Rex", "Works as an accountant", "周五下午有面试"):
        await tell(text)
    await ask(pulse, "What should I feed my puppy?")
    assert ("Rex" in last_told(lab), pulse.embedder.is_warm) == (False, False)
    assert (await find("pet animal"))[0] == "Has a dog called Rex"
    assert await find("天气预报") == []


async def test_the_embedders_process_ends_when_idle(pulse, local, monkeypatch):
    monkeypatch.setattr(embedder, "IDLE_SECONDS", 0.05)
    await pulse.embedder.embed(["a dog"])
    while any(
        "embedding_worker" in " ".join(child.cmdline())
        for child in psutil.Process().children()
        if child.status() != "zombie"
    ):
        await asyncio.sleep(0.05)
    assert not pulse.embedder.is_warm
    assert len((await pulse.embedder.embed(["a dog"]))[0]) == 384


async def test_a_failed_download_falls_back_to_keywords_and_says_so(lab, memory, tell, site, monkeypatch):
    monkeypatch.setenv("HF_ENDPOINT", site.url)
    lab.configure(memory={"embedder": "local"})
    await tell("Owns a boat")
    found = await memory.search.find("boat", 5)
    assert [hit.text for hit in found.hits] == ["Owns a boat"]
    assert "keywords only" in found.notice
    assert await memory.search.vectors.behind() == 1


async def test_changing_to_a_providers_embedder_reindexes_in_the_background(lab, pulse, memory, tell, find, site):
    def embeddings(asked):
        body = json.loads(asked.body)
        vectors = [[float("boat" in text or "ship" in text), 0.1, *[0] * len(body["model"])] for text in body["input"]]
        return {
            "data": [{"index": n, "embedding": each} for n, each in enumerate(vectors)],
            "usage": {"prompt_tokens": 7},
        }

    site.pages["/embeddings"] = embeddings
    providers = lab.model.config["providers"] | {"vec": {"kind": "openai-compatible", "base_url": site.url}}
    for text in ("Owns a boat", "Likes tea"):
        await tell(text)
    for model in ("vec/small", "vec/much-wider"):
        lab.configure(providers=providers, memory={"embedder": model})
        assert await memory.search.vectors.behind() == 2
        await lab.pass_time("1m")
        assert await memory.search.vectors.behind() == 0
        assert await find("ship") == ["Owns a boat"]
    assert await pulse.db.value("SELECT count(*) FROM requests WHERE route = 'embed'") >= 4


async def test_nearness_is_the_cosine_whatever_the_vectors_lengths(memory):
    stored = {1: [30, 40], 2: [0.001, 0], 3: [0, -5]}
    await memory.search.vectors.store("turn", [(row, packed(each)) for row, each in stored.items()], {"turn": 3})
    assert await memory.search.vectors.nearest("turn", [6, 8], 3) == pytest.approx({1: 1, 2: 0.6, 3: -0.8}, abs=0.01)


IN_OTHER_SCRIPTS = {
    "दिल्ली": "भाई दिल्ली में रहता है",
    "दाल": "दो लाल टमाटर और दाल",
    "சென்னை": "நான் சென்னை போகிறேன்",
    "αθηνα": "Μένει στην Αθήνα",
    "مستشفى": "تعمل أختي بالمستشفى",
    "بالقاهرة": "زرت القاهرة",
    "احمد": "صديقي أَحْمَد",
    "ירושלים": "אחותי גרה בירושלים",
    "הספר": "קניתי סֵפֶר",
}


async def found_by_keywords(pulse, query):
    sql = "SELECT text FROM facts WHERE id IN (SELECT rowid FROM fact_index WHERE fact_index MATCH ?)"
    return await pulse.db.column(sql, any_of(terms_of(query)))


async def test_a_word_finds_its_text_and_no_other_in_any_script(lab, pulse):
    for text in IN_OTHER_SCRIPTS.values():
        await lab.call("memory_save", text=text)
    for query, text in IN_OTHER_SCRIPTS.items():
        assert await found_by_keywords(pulse, query) == [text]


async def test_what_an_earlier_release_indexed_is_indexed_again(lab, pulse):
    saved = (await lab.call("memory_save", text="Μένει στην Αθήνα")).result
    await pulse.db.write("INSERT OR REPLACE INTO fact_index (rowid, terms) VALUES (?, 'Μένει στην Αθήνα')", saved["id"])
    await pulse.db.write("DELETE FROM state WHERE key = 'keywords.spelling'")
    assert await found_by_keywords(pulse, "Αθήνα") == []
    async with Pulse.open(pulse.home):
        assert await found_by_keywords(pulse, "Αθήνα") == ["Μένει στην Αθήνα"]
