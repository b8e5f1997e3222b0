"""How the time to forget grows with what is forgotten.

    python -m tests.bench.forgetting

Each fact is on one topic, and has a chat of its own: the turn that it came from, and a reply that repeats it. The home
holds as many facts and chats again that stay, and one backup, which is searched. So ten times the facts is also ten
times the home.
"""

import asyncio
import statistics
import time

from pulse_tui.importers.importer import Importer
from pulse_tui.memory.facts import Draft
from pulse_tui.sdk.testing import open_lab
from pulse_tui.store import backups
from tests.bench.lived_in import words
from tests.support.transcripts import as_lines, turn

ROUNDS, LIMIT = 5, 12


async def fill(pulse, facts):
    texts = [f"{topic} {words(8)}" for _ in range(facts) for topic in ("Quuxcorp", "Gardening")]
    turns = [
        turn(f"{opening} {text}", f"chat {number}", id=f"{role} {number}", role=role)
        for number, text in enumerate(texts)
        for role, opening in (("user", "Note that"), ("assistant", "Noted:"))
    ]
    (file := pulse.home.workspace / "turns.jsonl").write_bytes(as_lines(turns))
    await Importer(pulse.db, str, pulse.config().zone).read([file])
    file.unlink()
    async with pulse.db.transaction():
        await pulse.db.write("UPDATE messages SET run = conversation")
        for row in await pulse.db.all("SELECT id, text FROM messages WHERE role = 'user'"):
            await pulse.memory.facts.save(Draft(row["text"].removeprefix("Note that "), "chat", message=row["id"]))
    backups.make(pulse.home, pulse.clock.now())


async def seconds_to_forget(facts):
    """By the clock, and of the processor."""
    async with open_lab() as lab:
        await fill(lab.pulse, facts)
        started, used = time.perf_counter(), time.process_time()
        plan = await lab.pulse.forgetting.plan(topic="Quuxcorp")
        erased = await lab.pulse.forgetting.erase(plan)
        taken = time.perf_counter() - started, time.process_time() - used
        assert (len(plan.facts), len(plan.turns), len(erased.backups)) == (facts, 2 * facts, 1)
        assert b"uuxcorp" not in lab.pulse.home.database.read_bytes()
        assert len(await lab.pulse.memory.facts.select("")) == facts
        return taken


async def main():
    rounds = [[await seconds_to_forget(facts) for facts in (100, 1000)] for _ in range(ROUNDS)]
    for at, name in enumerate(("By the clock", "In CPU time")):
        few, many = (statistics.median(taken[at] for taken in each) for each in zip(*rounds, strict=True))
        print(f"{name}: 100 facts {few:.2f} s, 1,000 facts {many:.2f} s, {many / few:.1f} x (limit {LIMIT})")


if __name__ == "__main__":
    asyncio.run(main())
