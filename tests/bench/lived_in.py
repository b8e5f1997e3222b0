"""A home after years of heavy use, written with bulk SQL."""

import itertools
import random
import time

from pulse_tui.config.home import Home
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.memory.facts import Draft

CHANCE = random.Random(1)
WORDS = ["".join(CHANCE.choices("bcdfghklmnprtaeiou", k=CHANCE.randint(4, 9))) for _ in range(30_000)]
WEIGHTS = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(WORDS))))
TURNS, EVENTS, FACTS = 100_000, 1_000_000, 2_000
"""In each year."""
YEAR = 365 * 86400
DIMENSIONS = 384


def words(number):
    """Drawn by Zipf's law."""
    return " ".join(CHANCE.choices(WORDS, cum_weights=WEIGHTS, k=number))


def history(years, now):
    """Each year repeats the texts of the first. Events, notifications and patrols' runs are there for the last year,
    which is twice as long as Pulse keeps them."""
    turns = years * TURNS
    last_year = f"messages.id > {turns - TURNS}"
    time_of_turn = f"{now - years * YEAR} + n * {YEAR / TURNS}"
    return f"""
CREATE TEMP TABLE numbers AS
    WITH RECURSIVE counted (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM counted LIMIT {turns}) SELECT n FROM counted;
INSERT INTO conversations (id, origin, title, updated_at, consolidated)
    SELECT n / 20 + 1, 'chat', 'A chat', {time_of_turn}, {turns} FROM numbers WHERE n % 20 = 19;
INSERT INTO messages (id, conversation, position, run, role, checked, text, time)
    SELECT n + 1, n / 20 + 1, n % 20 + 1, n / 2 + 1, iif(n % 2, 'assistant', 'user'), iif(n % 2, 'ok', ''), text,
           {time_of_turn}
    FROM numbers CROSS JOIN texts ON texts.rowid = n % {TURNS} + 1;
INSERT INTO turn_index (rowid, terms) SELECT id, text FROM messages;
INSERT INTO runs (id, conversation, status, started_at, ended_at)
    SELECT run, conversation, 'done', time, time FROM messages WHERE id % 2;
INSERT INTO requests (time, route, model, origin, run, status, input_tokens, output_tokens, cost_usd)
    SELECT time, 'chat', 'test/chat', 'chat', run, 'done', 2000, 100, 0 FROM messages;
INSERT INTO actions (tool, arguments, effect, title, destinations, preview, fingerprint, origin, conversation, run,
                     folders, outside, typed, status, rule, reason, created_at, ended_at, result)
    SELECT 'memory_search', '{{}}', 'read', 'Search', '[]', '', '', 'chat', conversation, run, '[]', '[]', 0, 'done',
           'default', '', time, time, json_quote(text) FROM messages WHERE id % 4 = 1;
INSERT INTO run_actions (run, action, reported) SELECT run, id, 1 FROM actions;
INSERT INTO patrol_runs (patrol, due, missed, status, started_at, ended_at)
    SELECT (SELECT id FROM patrols WHERE name = 'system.probe'), time, 0, 'done', time, time
    FROM messages WHERE {last_year};
INSERT INTO notifications (time, text, source, urgent, delivered, seen)
    SELECT time, text, 'mail', 0, 1, 1 FROM messages WHERE {last_year} AND id % 10 = 0;
DELETE FROM events;
INSERT INTO events (time, kind, data)
    SELECT time, 'message.added', json_object('message', messages.id, 'conversation', conversation, 'run', run)
    FROM messages CROSS JOIN json_each('{list(range(EVENTS // TURNS))}') WHERE {last_year}"""


async def live_for(years, terminal):
    """The vectors are random: embedding it all takes hours, and a scan costs the same whatever it scans."""
    async with Pulse.open(Home(terminal.home)) as pulse:
        await pulse.declare_patrols(dormant_too=True)
        await pulse.db.maintain("PRAGMA cache_size = -500000; PRAGMA temp_store = MEMORY")
        async with pulse.db.transaction():
            await pulse.db.write("CREATE TEMP TABLE texts (text)")
            await pulse.db.write_many("INSERT INTO texts VALUES (?)", [(words(30),) for _ in range(TURNS)])
            await pulse.db.write(history(years, time.time()))
            for _ in range(years * FACTS):
                await pulse.memory.facts.insert(Draft(words(8), "chat"), "active", compared=True)
            embedded = {"fact": years * FACTS, "turn": years * TURNS}
            for kind, number in embedded.items():
                made = [(row + 1, CHANCE.randbytes(DIMENSIONS)) for row in range(number)]
                await pulse.memory.search.vectors.store(kind, made, embedded)
