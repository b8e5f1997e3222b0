"""Search at scale, and the tokens that a long conversation sends.

    python -m tests.bench.memory

Turns are made of words drawn by Zipf's law. Their vectors are random, since embedding 100,000 turns takes many minutes
and a scan costs the same whatever it scans. Queries use the real embedder.
"""

import asyncio
import json
import statistics
import time

import apsw
import numpy
import sqlite_vec

from pulse_tui.importers.importer import Importer
from pulse_tui.sdk.testing import Say, open_lab
from pulse_tui.search.vectors import packed
from pulse_tui.tools.search import search_everything
from tests.bench.lived_in import words
from tests.support.chat import ask
from tests.support.transcripts import as_lines


def bare_scan(vectors, path):
    db = apsw.Connection(str(path))
    db.enable_load_extension(True)
    db.load_extension(sqlite_vec.loadable_path())
    with db:
        db.execute("CREATE VIRTUAL TABLE bare USING vec0(v float[384])")
        db.executemany("INSERT INTO bare (v) VALUES (?)", ((each.tobytes(),) for each in vectors))
    return lambda: db.execute("SELECT rowid FROM bare WHERE v MATCH ? AND k = 10", (vectors[0].tobytes(),)).fetchall()


async def at_scale(size):
    async with open_lab(memory={"embedder": "local"}) as lab:
        pulse, file = lab.pulse, lab.home / "workspace/turns.jsonl"
        turns = (
            {"id": n, "session": n // 25, "speaker": ("Ana", "Ben")[n % 2], "time": 1.7e9 + n * 600, "text": words(20)}
            for n in range(size)
        )
        file.write_bytes(as_lines(turns))
        await Importer(pulse.db, str, pulse.config().zone).read([file])
        query = numpy.array((await pulse.embedder.embed([words(5)]))[0])  # near enough to pass the relevance floor
        noise = numpy.random.default_rng(1).normal(size=(size, 384))
        vectors = (noise + 20 * query / numpy.linalg.norm(query)).astype("float32")
        made = [(number, packed(each.tolist())) for number, each in enumerate(vectors, 1)]
        await pulse.memory.search.vectors.store("turn", made, {"turn": size})
        await pulse.db.maintain("PRAGMA wal_checkpoint(TRUNCATE)")
        scan, searches, scans = bare_scan(vectors, lab.home / "workspace/bare.db"), [], []
        for _ in range(105):
            started = time.perf_counter()
            assert (await pulse.memory.search.find(f"What did Ana say about {words(4)}?", 10)).hits
            searched = time.perf_counter()
            scan()
            searches.append(searched - started)
            scans.append(time.perf_counter() - searched)
        search, floor = (statistics.quantiles(each[5:], n=20)[-1] for each in (searches, scans))
        print(
            f"{size:,} turns: p95 {search * 1000:.0f} ms, {search / floor:.2f} x a bare scan's ({floor * 1000:.0f} ms)"
        )
        file_size = pulse.home.database.stat().st_size
        if size == 100_000:
            await with_mail(lab)
        return search, file_size


async def with_mail(lab, number=50_000):
    """The one search over the turns and these mails, beside memory's own search of the turns."""
    pulse = lab.pulse
    await lab.call("mail_list")
    empty = dict.fromkeys(("account", "message_id", "sender_name", "invitation"), "")
    empty |= dict.fromkeys(("ancestors", "recipients", "copies", "reply_to", "attachments"), "[]")
    fixed = empty | {
        "bulk": 0,
        "seen": 1,
        "done": 1,
        "category": "other",
        "stage": "filed",
        "sender": "ana@example.org",
    }
    columns = [*fixed, "fingerprint", "thread", "time", "subject", "body"]
    rows = ([*fixed.values(), str(n), n, 1.7e9 + n * 600, words(5), words(120)] for n in range(number))
    await pulse.db.write_many(
        f"INSERT INTO mail_messages ({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})", rows
    )
    started = time.perf_counter()
    await pulse.packs.index_records()
    print(f"indexing {number:,} mails, once: {time.perf_counter() - started:.0f} s")
    alone, together = [], []
    for _ in range(105):
        query = f"What did Ana say about {words(4)}?"
        started = time.perf_counter()
        await pulse.memory.search.find(query, 10)
        between = time.perf_counter()
        assert await search_everything(pulse.services, query, 10)
        alone.append(between - started)
        together.append(time.perf_counter() - between)
    median = statistics.median(together[5:]) / statistics.median(alone[5:])
    one, own = (statistics.quantiles(each[5:], n=20)[-1] for each in (together, alone))
    print(
        f"with the mails: p95 {one * 1000:.0f} ms, {one / own:.2f} x the turns alone (limit 2); median {median:.2f} x"
    )


async def tokens_sent(*, saving):
    settings = {} if saving else {"shrink_results": False, "compact_at": 10**9}
    async with open_lab(memory={"embedder": "none", **settings}, style="terse" if saving else "normal") as lab:
        lab.model.script({"summary": words(200)}, route="cheap")
        conversation = None
        for number in range(20):
            (lab.home / f"workspace/{number}.txt").write_text(words(600))
            lab.model.script(Say.call("read_file", path=f"{number}.txt"), words(60))
            conversation = (await ask(lab.pulse, f"Summarise file {number}", conversation)).run.conversation
        return len(json.dumps(lab.model.requests)) // 4


async def main():
    (small_time, small_size), (large_time, large_size) = [await at_scale(size) for size in (10_000, 100_000)]
    print(f"10 x the turns: {large_time / small_time:.1f} x the time, {large_size / small_size:.1f} x the file")
    on, off = [await tokens_sent(saving=saving) for saving in (True, False)]
    print(f"20 turns, each reading a file: {on:,} tokens against {off:,}, {on / off:.2f} x (limit 0.5)")


if __name__ == "__main__":
    asyncio.run(main())
