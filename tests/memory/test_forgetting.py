import math
from datetime import date

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.memory.facts import Draft
from pulse_tui.sdk.testing import Say
from pulse_tui.search.vectors import packed
from pulse_tui.store.migrations import back_up
from tests.support.chat import ask
from tests.support.transcripts import turn


def in_the_file(lab, word):
    return any(word.encode() in file.read_bytes().lower() for file in lab.home.glob("pulse.db*"))


async def forget(forgetting, *what, **named):
    return await forgetting.erase(await forgetting.plan(*what, **named))


async def test_a_fact_goes_from_every_place_that_it_reached(lab, pulse, memory, forgetting):
    lab.model.script(Say.call("memory_save", text="Locker word is zanzibarquux"), "Saved zanzibarquux.")
    await ask(pulse, "Note that zanzibarquux opens my locker")
    await memory.edit(1, "Locker word is now zanzibarquux2")
    await back_up(pulse.db, lab.home / "backups/old.db")
    lab.model.script(Say.call("memory_search", query="locker"), "It is zanzibarquux2.", "Fine weather.")
    chat = (await ask(pulse, "How do I get into the locker?")).run.conversation
    await ask(pulse, "And the weather?", chat)
    await memory.summaries.replace(chat, "compaction", "They forgot zanzibarquux.")
    erased = await forget(forgetting, 2)
    assert not in_the_file(lab, "zanzibarquux")
    assert erased.backups == [str(lab.home / "backups/old.db")]
    assert {"How do I get into the locker?", "Fine weather."} <= {
        entry.text for entry in await pulse.transcript.history(0)
    }
    assert (await ask(pulse, "Still there?", chat)).run.status == "done"
    assert await memory.facts.suggest(Draft("Locker word is zanzibarquux", "a guess")) is None


async def test_a_core_line_goes_from_pinned_prompts_and_the_log(lab, pulse, memory, forgetting):
    change = await memory.soul.set("user", "Has quuxitis")
    chat = (await ask(pulse)).run.conversation
    await forget(forgetting, change.new)
    await ask(pulse, "again", chat)
    assert not in_the_file(lab, "quuxitis")


async def test_a_topic_forgotten_in_chat_asks_and_leaves_no_trace_of_the_request(
    lab, pulse, memory, tell, load, forgetting
):
    await tell("Worked at Quuxcorp")
    await tell("Likes art")
    await load(record := turn("QUUXCORP's canteen was grim"), turn("A fresh start"))
    await lab.call("remind", text="Write to Quuxcorp", when="in 1 day")
    lab.model.script(Say.call("use_tool", name="memory_forget", arguments={"topic": "Quuxcorp"}), "Gone.")
    (action,) = (await ask(pulse, "Forget everything about Quuxcorp")).receipts
    assert (action.status, "canteen" in action.preview) == ("pending", True)
    (answer,) = await pulse.agent.continue_after(await pulse.approvals.approve(action.id, "cli"))
    assert answer.run.status == "done"
    assert not in_the_file(lab, "quuxcorp")
    assert ((await load(record, name="again.jsonl")).forgotten, in_the_file(lab, "quuxcorp")) == (1, False)
    assert (await forgetting.plan(topic="art")).summary == "1 memory, 0 turns"


async def test_a_conversation_goes_whole_and_is_not_imported_again(lab, pulse, load, find, forgetting):
    await load(turn("The quokka escaped", "zoo"), turn("ok", "zoo"), turn("ok", "other"))
    await forget(forgetting, conversation=1)
    tally = await load(turn("The quokka escaped", "zoo"), turn("A later quokka", "zoo"))
    assert (tally.added, in_the_file(lab, "quokka"), await find("ok")) == (0, False, ["ok"])


async def test_a_topic_in_chinese(lab, tell, find, forgetting):
    await tell("周五下午有面试")
    await forget(forgetting, topic="面试")
    assert (await find("周五"), in_the_file(lab, "面试")) == ([], False)


@pytest.mark.parametrize("named", [{}, {"topic": "the"}, {"fact": 99}, {"conversation": 99}])
async def test_an_unclear_target_is_refused(named, forgetting):
    with pytest.raises(BadInput):
        await forgetting.plan(**named)


@pytest.mark.parametrize(
    ("topic", "on_it", "near_miss"),
    [
        ("Tim", "Tim's dog barked", "Three times, with good timing"),
        ("car", "Two cars", "A card from a caring friend"),
        ("Ana", "Ana called", "Hasta mañana"),
        ("Will Smith", "I met Will Smith", "Jane Smith wrote"),
        ("vitamin D", "Low on vitamin D", "Took vitamin C"),
        ("C++", "I left C++ behind", "Plan C is best"),
        ("the divorce", "Got divorced", "The diver"),
        ("Jose", "José rang", "Joseph rang"),
        ("O'Neil", "O’Neil rang", "Neil rang"),
        ("tom", r"Saved in C:\Users\tom", "An atom"),
        ("面试", "明天Google面试2点", "面条"),
        ("кот", "Вижу кота", "Который час"),
    ],
)
async def test_a_topic_takes_its_mentions_and_nothing_that_only_looks_like_one(
    load, topic, on_it, near_miss, forgetting
):
    await load(turn(on_it), turn(near_miss))
    assert [row["text"] for row in (await forgetting.plan(topic=topic)).turns] == [on_it]


async def test_pulses_own_words_are_no_mention(lab, pulse, memory, forgetting):
    lab.model.script(Say.call("list_directory", path="."), "Nothing there.")
    chat = (await ask(pulse, "What files have I?")).run.conversation
    await memory.summaries.replace(chat, "compaction", "They asked for their files.")
    assert (await forgetting.plan(topic="problem")).messages == []
    await forget(forgetting, topic=f"{pulse.clock.now().astimezone(pulse.config().zone):%A}")
    assert await memory.summaries.of(chat, "compaction")


async def test_a_facts_words_scattered_over_a_long_turn_are_not_the_fact(tell, load, forgetting):
    fact = await tell("Writes Python at work")
    scattered = "The script writes a log. It needs a newer Python than we have. Does the other fix work on Windows?"
    await load(turn(scattered), turn(reworded := f"{'Some news. ' * 20}At work she writes Python."))
    assert [row["text"] for row in (await forgetting.plan(fact.id)).turns] == [reworded]


async def test_other_rows_with_a_facts_words_go_with_it(lab, pulse, memory, tell, forgetting):
    await memory.put_away((await tell("Has quuxitis")).id)
    again = await tell("has quuxitis.")
    await memory.summaries.replace((await ask(pulse)).run.conversation, "consolidation", "She has quuxitis, and a cat.")
    await forget(forgetting, again.id)
    assert not in_the_file(lab, "quuxitis")


async def test_an_action_that_used_a_recalled_fact_goes(lab, pulse, tell, forgetting):
    fact = await tell("Locker word is zanzibarquux")
    lab.model.script(Say.call("write_file", path="a.txt", content="zanzibarquux"), "Written.")
    await ask(pulse, "Put my locker word in a file")
    await forget(forgetting, fact.id)
    assert not in_the_file(lab, "zanzibarquux")


async def test_searches_that_found_a_forgotten_conversation_go(lab, pulse, load, forgetting):
    await load(turn("The quokka escaped", "zoo"), turn("Was it the wombatron?", "zoo", "assistant"))
    await lab.call("memory_search", query="escaped")
    lab.model.script(Say.call("memory_search", query="escaped", neighbours=True), "An animal did.")
    await ask(pulse, "Who got out?")
    await forget(forgetting, conversation=1)
    assert (in_the_file(lab, "quokka"), in_the_file(lab, "wombatron")) == (False, False)


async def test_a_prompt_of_a_forgotten_conversation_can_be_typed_again(load, forgetting):
    await load(turn(prompt := "Run the tests and fix whatever fails", "monday"))
    await forget(forgetting, conversation=1)
    tally = await load(turn(prompt, "renamed"), turn(prompt, "tuesday", time="2026-05-09T10:00"))
    assert (tally.forgotten, tally.added) == (1, 1)


async def test_a_topic_goes_from_names_and_labels(lab, pulse, memory, load, forgetting):
    await load(turn("Hello there", speaker="Quuxcorp"))
    await pulse.db.write("UPDATE imported SET project = '/code/quuxcorp', branch = 'quuxcorp-demo'")
    await memory.facts.suggest(Draft("Pays on time", "chat, after reading quuxcorp.example", outside=True))
    await forget(forgetting, topic="Quuxcorp")
    assert not in_the_file(lab, "quuxcorp")


async def test_a_letter_is_not_sent_and_a_sent_one_is_emptied(lab, pulse, load, forgetting):
    await load(turn("Quuxcorp replied. They want to meet on Monday."))
    peer = await pulse.db.insert("peers", channel="telegram", account="1", paired_at=0)
    letters = {
        "Quuxcorp replied.": None,
        "They want to meet on Monday.": None,
        "Write to Quuxcorp?": "7",
        "Lunch": None,
    }
    for text, sent_as in letters.items():
        await pulse.db.insert("letters", peer=peer, text=text, urgent=True, last=True, sent_as=sent_as)
    await forget(forgetting, topic="Quuxcorp")
    assert await pulse.db.column("SELECT text FROM letters") == ["[forgotten]", "Lunch"]
    assert not in_the_file(lab, "quuxcorp")


async def test_a_days_story_outlives_a_fact_that_was_only_in_its_input(lab, pulse, tell, diary, forgetting):
    fact = await tell("Has quuxitis")
    written = {"input": '{"known": ["Has quuxitis"]}', "output": '{"narrative": "A quiet day."}'}
    await pulse.db.insert("narratives", day="2026-05-08", basis="", model="m", turns=[], **written)
    await forget(forgetting, fact.id)
    assert (await diary.days.card(date(2026, 5, 8))).story.narrative == "A quiet day."
    assert (in_the_file(lab, "quuxitis"), await diary.narrator.training_pairs()) == (False, [])


async def test_vectors_go_from_the_file(lab, memory, tell, load, forgetting):
    fact = await tell("Has quuxitis")
    await load(turn("My quuxitis is back"), turn("Lunch"))
    of_fact, of_turn, other = (packed([math.sin(step * at) for at in range(64)]) for step in (1, 2, 3))
    await memory.search.vectors.store("fact", [(fact.id, of_fact)], {"fact": fact.id})
    await memory.search.vectors.store("turn", [(1, of_turn), (2, other)], {"fact": fact.id, "turn": 2})
    await forget(forgetting, topic="quuxitis")
    stored = b"".join(file.read_bytes() for file in lab.home.glob("pulse.db*"))
    assert [vector in stored for vector in (of_fact, of_turn, other)] == [False, False, True]
