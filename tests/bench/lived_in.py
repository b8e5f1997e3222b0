"""A home after a year of heavy use. Turns go through the importer; the logs around them are written directly."""

import itertools
import random
from datetime import UTC, datetime

import numpy

from pulse_tui.config.home import Home
from pulse_tui.importers.importer import Importer
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.memory.facts import Draft
from pulse_tui.search.vectors import packed
from tests.support.transcripts import as_lines

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("bcdfghklmnprtaeiou", k=CHANCE.randint(4, 9))) for _ in range(30_000)]
WEIGHTS = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(WORDS))))
TURNS, EVENTS, FACTS, DAYS = 100_000, 1_000_000, 2_000, 365

# No log is pruned, though Pulse would have done so.
LOGS = f"""
UPDATE conversations SET origin = 'chat', source_id = NULL, consolidated = {TURNS}, outside = '[]';
UPDATE messages SET role = iif(id % 2, 'user', 'assistant'), checked = iif(id % 2, '', 'ok'), speaker = '',
                    run = (id + 1) / 2;
DELETE FROM imported;
INSERT INTO runs SELECT run, conversation, 'done', NULL, time, time, '' FROM messages WHERE id % 2;
INSERT INTO requests (time, route, model, origin, run, status, input_tokens, output_tokens, cost_usd)
    SELECT time, 'chat', 'test/chat', 'chat', run, 'done', 2000, 100, 0 FROM messages;
INSERT INTO actions (tool, arguments, effect, title, destinations, preview, fingerprint, origin, conversation, run,
                     folders, outside, typed, status, rule, reason, created_at, ended_at, result)
    SELECT 'memory_search', '{{}}', 'read', 'Search', '[]', '', '', 'chat', conversation, run, '[]', '[]', 0, 'done',
           'default', '', time, time, json_quote(text) FROM messages WHERE id % 4 = 1;
INSERT INTO run_actions SELECT run, id, 1 FROM actions;
INSERT INTO patrol_runs (patrol, due, missed, status, started_at, ended_at)
    SELECT (SELECT id FROM patrols WHERE name = 'mail.watch'), time, 0, 'quiet', time, time FROM messages;
INSERT INTO notifications (time, text, source, urgent, delivered, seen)
    SELECT time, text, 'mail', 0, 1, 1 FROM messages WHERE id % 10 = 0;
DELETE FROM events;
INSERT INTO events (time, kind, data)
    SELECT time, 'message.added', json_object('message', messages.id, 'conversation', conversation, 'run', run)
    FROM messages CROSS JOIN json_each('{list(range(EVENTS // TURNS))}')"""


def words(number):
    """Drawn by Zipf's law."""
    return " ".join(CHANCE.choices(WORDS, cum_weights=WEIGHTS, k=number))


async def live_a_year(terminal):
    """The vectors are random: embedding it all takes many minutes, and a scan costs the same whatever it scans."""
    start, file = datetime.now(UTC).timestamp() - DAYS * 86400, terminal.folder / "turns.jsonl"
    times = (start + n * DAYS * 86400 / TURNS for n in range(TURNS))
    turns = (
        {"id": n, "session": n // 20, "speaker": "Ana", "time": at, "text": words(30)} for n, at in enumerate(times)
    )
    file.write_bytes(as_lines(turns))
    async with Pulse.open(Home(terminal.home)) as pulse:
        await pulse.declare_patrols()
        await Importer(pulse.db, str, UTC).read([file])
        async with pulse.db.transaction():
            for _ in range(FACTS):
                await pulse.memory.facts.insert(Draft(words(8), "chat"), "active", compared=True)
            await pulse.db.write(LOGS)
            noise = numpy.random.default_rng(1)
            for kind, number in (("fact", FACTS), ("turn", TURNS)):
                made = [(row + 1, packed(noise.normal(size=384).tolist())) for row in range(number)]
                await pulse.memory.search.vectors.store(kind, made, {"fact": FACTS, "turn": TURNS})
        assert await pulse.db.value("SELECT count(*) FROM events") == EVENTS
