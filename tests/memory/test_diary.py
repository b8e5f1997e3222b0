import json
from datetime import date

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import Origin
from pulse_tui.diary.narration import NeedsConsent
from pulse_tui.memory.facts import Standing
from tests.support.chat import ask, submit
from tests.support.transcripts import claude_session, turn

DAY, PERSON = date(2027, 1, 2), Caller(Origin("diary"))
STORY = {
    "narrative": "They renamed things.",
    "facts": [{"text": "Prefers clear names", "confidence": 0.9, "message": 1}],
}


async def test_a_card_is_the_whole_local_day_however_it_was_read(lab, pulse, load, diary):
    await load(*claude_session(10))
    await load(*claude_session(2, first=50), name="later.jsonl")
    assert ((card := await diary.days.card(DAY)).turns, card.active_hours, card.story) == (24, [22], None)
    lab.configure(timezone="Asia/Shanghai")
    assert [(await diary.days.card(day)).turns for day in (DAY, date(2027, 1, 3))] == [0, 24]


async def test_a_card_shows_what_pulse_did(lab, pulse):
    await ask(pulse)
    await lab.call("remind", text="x", when="in 1 hour")
    own = (await lab.call("diary_card")).result["pulse"]
    assert (own["replies"], own["actions"]) == (1, {"remind": 1})


async def test_a_local_model_writes_a_labelled_story_once_and_stages_preferences(lab, memory, load, diary):
    await load(*claude_session(3))
    lab.model.script({"narrative": ""}, STORY, route="extract")
    assert [(await lab.run_patrol("memory.diary"))[0] for _ in range(3)] == ["degraded", "done", "quiet"]
    card = await diary.days.card(DAY)
    assert (card.story.narrative, card.written_by, card.story_is_current) == (
        "They renamed things.",
        "test/extract",
        True,
    )
    (suggestion,) = await memory.facts.with_status(Standing.INBOX)
    assert "müller_0" in (await memory.provenance(suggestion.id)).said
    (pair,) = await diary.narrator.training_pairs()
    assert pair["messages"][1]["content"] == lab.model.sent("extract")[-1]["messages"][-1]["content"]
    await load(*claude_session(1, first=50), name="later.jsonl")
    assert not (await diary.days.card(DAY)).story_is_current


async def test_imported_text_reaches_a_hosted_model_only_after_consent(lab, load, diary):
    hosted = {"providers": {"test": lab.model.config["providers"]["test"] | {"free": False}}}
    lab.configure(**hosted, prices={"test/extract": {"input": 1, "output": 1}})
    lab.model.script(STORY, route="extract")
    await load(*claude_session(3))
    for _ in range(2):
        await lab.run_patrol("memory.diary")
    assert (lab.model.requests, len(await lab.notifications())) == ([], 1)
    preview = await diary.narrator.disclosure([DAY])
    await diary.narrator.consent(given=True)
    await diary.narrator.write(DAY, PERSON)
    assert lab.model.requests[0]["messages"][-1]["content"] == preview.days[0].text
    assert preview.usd > 0
    lab.configure(models={"chat": "test/another"})
    with pytest.raises(NeedsConsent):
        await diary.narrator.write(DAY, PERSON)


@pytest.fixture
async def late_nights(load):
    days = ("2027-01-01", "2027-01-01", "2027-01-01", "2027-01-02", "2027-01-03")
    await load(*(turn(f"Working late again, night {n}", time=day) for n, day in enumerate(days, 1)))
    return lambda *turns: [{"turn": each, "quote": "working late"} for each in turns]


async def test_a_pattern_needs_three_true_quotations_on_two_days(pulse, late_nights):
    invented = [*late_nights(1, 4), {"turn": 2, "quote": "never said"}]
    for evidence in (late_nights(1, 2, 3), late_nights(1, 4, 4), invented):
        assert (
            "needs 3 quotations"
            in (await submit(pulse, "diary_propose_pattern", text="Works late", evidence=evidence)).receipt
        )


async def test_a_pattern_stays_a_hypothesis_until_the_person_words_it(lab, pulse, memory, find, late_nights, diary):
    pattern = {"text": "Often works late", "evidence": late_nights(1, 2, 4), "against": late_nights(5)}
    lab.model.script(
        {"narrative": "Late.", "observations": late_nights(1, 2, 4), "patterns": [pattern]}, route="extract"
    )
    await diary.narrator.write(DAY, PERSON)
    assert await diary.narrator.find_patterns(PERSON) == 1
    (waiting,) = (await lab.call("diary_review", day="2027-01-03", days=7)).result["patterns"]
    assert [(each["day"][-2:], each["against"]) for each in waiting["evidence"]] == [
        ("01", False),
        ("01", False),
        ("02", False),
        ("03", True),
    ]
    assert await memory.search.recall("Often works late") == []
    fact = await memory.facts.get(await diary.patterns.confirm(waiting["id"], "Thinks best at midnight"))
    assert (fact.namespace, await find("midnight"), await diary.narrator.find_patterns(PERSON)) == (
        "reflective",
        [fact.text],
        0,
    )
    assert "midnight" not in json.dumps(
        (await submit(pulse, "memory_search", Caller(Origin("mcp:x")), query="midnight")).result
    )


async def test_a_window_lists_or_searches_its_turns(lab, late_nights):
    for query in ("", "late"):
        rows = (await lab.call("diary_window", since="2027-01-02", until="2027-01-02", query=query)).result
        assert [row["turn"] for row in rows] == [4]
