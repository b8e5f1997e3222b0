import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.memory.facts import Draft
from pulse_tui.sdk.testing import Say
from pulse_tui.store.migrations import back_up
from tests.support.chat import ask
from tests.support.transcripts import turn


def in_the_file(lab, word):
    return any(word.encode() in file.read_bytes().lower() for file in lab.home.glob("pulse.db*"))


async def forget(memory, *what, **named):
    return await memory.forget(await memory.forgetting.plan(*what, **named))


async def test_a_fact_goes_from_every_place_that_it_reached(lab, pulse, memory):
    lab.model.script(Say.call("memory_save", text="Locker word is zanzibarquux"), "Saved zanzibarquux.")
    await ask(pulse, "Note that zanzibarquux opens my locker")
    await memory.edit(1, "Locker word is now zanzibarquux2")
    await back_up(pulse.db, lab.home / "backups/old.db")
    lab.model.script(Say.call("memory_search", query="locker"), "It is zanzibarquux2.", "Fine weather.")
    chat = (await ask(pulse, "How do I get into the locker?")).run.conversation
    await ask(pulse, "And the weather?", chat)
    await memory.summaries.replace(chat, "compaction", "They forgot zanzibarquux.")
    erased = await forget(memory, 2)
    assert not in_the_file(lab, "zanzibarquux")
    assert erased.backups == [str(lab.home / "backups/old.db")]
    assert {"How do I get into the locker?", "Fine weather."} <= {
        entry.text for entry in await pulse.transcript.history(0)
    }
    assert (await ask(pulse, "Still there?", chat)).run.status == "done"
    assert await memory.facts.suggest(Draft("Locker word is zanzibarquux", "a guess")) is None


async def test_a_core_line_goes_from_pinned_prompts_and_the_log(lab, pulse, memory):
    change = await memory.soul.set("user", "Has quuxitis")
    chat = (await ask(pulse)).run.conversation
    await forget(memory, change.new)
    await ask(pulse, "again", chat)
    assert not in_the_file(lab, "quuxitis")


async def test_a_topic_forgotten_in_chat_asks_and_leaves_no_trace_of_the_request(lab, pulse, memory, tell, load):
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
    assert (await memory.forgetting.plan(topic="art")).summary == "1 memory, 0 turns"


async def test_a_conversation_goes_whole_and_is_not_imported_again(lab, pulse, memory, load, find):
    await load(turn("The quokka escaped", "zoo"), turn("ok", "zoo"), turn("ok", "other"))
    await forget(memory, conversation=1)
    tally = await load(turn("The quokka escaped", "zoo"), turn("A later quokka", "zoo"))
    assert (tally.added, in_the_file(lab, "quokka"), await find("ok")) == (0, False, ["ok"])


async def test_a_topic_in_chinese(lab, memory, tell, find):
    await tell("周五下午有面试")
    await forget(memory, topic="面试")
    assert (await find("周五"), in_the_file(lab, "面试")) == ([], False)


@pytest.mark.parametrize("named", [{}, {"topic": "the"}, {"fact": 99}, {"conversation": 99}])
async def test_an_unclear_target_is_refused(memory, named):
    with pytest.raises(BadInput):
        await memory.forgetting.plan(**named)
