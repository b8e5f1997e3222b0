import json

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.core.origin import CHAT, Origin
from pulse_tui.memory.facts import Draft, Standing
from pulse_tui.sdk.testing import Say
from tests.support.chat import ask, last_told, submit


async def test_a_contradiction_supersedes_however_close_the_words(lab, memory, tell, find):
    old = await tell("Likes tea")
    before = lab.clock.now()
    lab.clock.advance("30d")
    lab.model.script({"outdated": [old.id]}, route="cheap")
    new = await tell("No longer likes tea")
    old = await memory.facts.get(old.id)
    assert (old.status, old.replaced_by, old.confirmations, old.closed_at) == ("closed", new.id, 1, lab.clock.now())
    assert await find("tea") == ["No longer likes tea"]
    assert await find("tea", as_of=before + (lab.clock.now() - before) / 2) == ["Likes tea"]
    changes = await memory.facts.changed_since(lab.clock.now())
    assert {name: [fact.id for fact in facts] for name, facts in changes.items() if facts} == {"changed": [old.id]}


async def test_without_a_verdict_both_are_kept_and_flagged_until_the_night(lab, memory, tell):
    lab.model.script(Say(status=401), route="cheap")
    old, unrelated, new = [await tell(text) for text in ("Likes tea", "Owns a boat", "No longer likes tea")]
    assert (new.conflicts_with, unrelated.conflicts_with) == (old.id, None)
    assert len(await memory.facts.with_status(Standing.ACTIVE)) == 3
    lab.model.script(lambda asked: {"outdated": [old.id] if "No longer" in json.dumps(asked) else []}, route="cheap")
    await lab.run_patrol("memory.consolidate")
    assert [(fact.id, fact.conflicts_with) for fact in await memory.facts.with_status(Standing.ACTIVE)] == [
        (new.id, None),
        (unrelated.id, None),
    ]


async def test_a_repeat_refreshes_the_one_row_and_stops_its_fading(lab, memory, tell):
    first = await tell("Budget is 300 per day")
    lab.clock.advance("69d")
    assert first.strength(lab.clock.now()) == pytest.approx(0.5)
    again = await tell("budget is 300 per day.")
    lab.model.script({"same": [first.id]}, route="cheap")
    reworded = await tell("Spends up to 300 a day")
    assert (again.id, reworded.id, reworded.text, reworded.strength(lab.clock.now())) == (
        first.id,
        first.id,
        first.text,
        1,
    )
    assert len(await memory.facts.with_status(Standing.ACTIVE)) == 1


async def test_an_oversized_fact_is_refused_with_the_limit(tell):
    with pytest.raises(BadInput, match="limit is 2,000"):
        await tell("x" * 2001)


async def test_a_fact_shows_the_turn_that_it_came_from(lab, pulse, memory):
    lab.model.script(Say.call("memory_save", text="Owns a wombat"), "Saved.")
    answer = await ask(pulse, "Remember my wombat")
    record = await memory.provenance(answer.receipts[0].result["id"])
    assert (record.said, record.conversation, record.fact.status) == (
        "Remember my wombat",
        answer.run.conversation,
        "active",
    )


async def test_only_relevant_kept_facts_reach_the_prompt_within_the_budget(lab, pulse, memory, tell):
    for text in (
        "I live in Porto",
        "I like jazz",
        "Owns a boat",
        *(f"Bakery {n} is shut on Mondays {'x' * 200}" for n in range(20)),
    ):
        await tell(text)
    await memory.facts.save(Draft("I live in a spam castle", "a page", outside=True))
    await memory.facts.suggest(Draft("Perhaps they live on a barge", "a guess"))
    first = await ask(pulse, "I would like to know what is on where I live")
    assert [word in last_told(lab) for word in ("Porto", "jazz", "boat", "castle", "barge")] == [
        True,
        False,
        False,
        False,
        False,
    ]
    await memory.edit(1, "I live in Faro")
    await ask(pulse, "Which bakery is shut?", first.run.conversation)
    assert "Memory 1 no longer holds" in last_told(lab)
    assert 2 < last_told(lab).count("Mondays") < 8


@pytest.mark.parametrize(
    ("arguments", "caller"),
    [
        ({"kind": "inferred"}, Caller(CHAT)),
        ({"category": "identity"}, Caller(CHAT)),
        ({}, Caller(CHAT, outside=("a mail",))),
        ({}, Caller(Origin("patrol:x"))),
        ({}, Caller(Origin("mcp:cursor"))),
    ],
)
async def test_what_the_person_did_not_say_waits_in_the_inbox(pulse, memory, find, arguments, caller):
    saved = (await submit(pulse, "memory_save", caller, text="Is a night owl", **arguments)).result
    assert (saved["status"], await find("owl")) == ("inbox", [])
    assert (await submit(pulse, "memory_edit", id=saved["id"], text="Is a night owl")).status == "failed"
    await memory.keep(saved["id"])
    assert [fact.text for fact in await memory.search.recall("night owl")] == ["Is a night owl"]


async def test_no_caller_can_assert_the_persons_confirmation(pulse, tell):
    with pytest.raises(BadInput, match="confirmed"):
        await submit(pulse, "memory_save", text="x", category="value", confirmed=True)
    value = await tell("Values quiet", category="value")
    assert (await submit(pulse, "memory_edit", id=value.id, text="Values noise")).status == "pending"


async def test_a_rejected_suggestion_does_not_come_back_in_other_words(lab, memory):
    await memory.facts.reject((await memory.facts.suggest(Draft("Prefers dark roast coffee", "a guess"))).id)
    lab.clock.advance("9d")
    for text in ("prefers dark roast coffee.", "The person prefers coffee, dark roast"):
        await memory.facts.suggest(Draft(text, "a guess"))
    assert await memory.facts.with_status(Standing.INBOX) == []


async def test_an_archived_fact_can_be_brought_back(pulse, memory, tell, find):
    fact = await tell("Plays the oboe")
    await submit(pulse, "memory_archive", id=fact.id)
    assert await find("oboe") == []
    await memory.keep(fact.id)
    assert await find("oboe") == ["Plays the oboe"]


async def test_working_notes_last_for_their_scope(lab, pulse, memory):
    notes = [
        ("use_tool", {"name": "memory_note", "arguments": {"text": scope, "scope": scope}})
        for scope in ("turn", "run", "conversation")
    ]
    lab.model.script(Say(calls=notes), "Noted.")
    answer = await ask(pulse)
    assert sorted(answer.receipts[-1].result) == ["conversation", "run", "turn"]
    await ask(pulse, "next", answer.run.conversation)
    assert [note.text for note in await memory.summaries.notes(answer.run.conversation)] == ["conversation"]


async def test_a_fact_that_is_superseded_is_logged_as_closed(pulse):
    old = await pulse.memory.facts.save(Draft("I live in Lisbon", "said"))
    await pulse.memory.facts.supersede(old.id, None)
    assert await pulse.db.value("SELECT kind FROM events ORDER BY id DESC") == "memory.closed"
