"""Opening the dashboard, and `pulse ask`, after ten years of heavy use and in an empty home.

    python -m tests.bench.year [YEARS]

It needs tmux, and 3 GB of disk. The dashboard counts as open when Today shows a notification.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

from pulse_tui.config.home import Home
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.state import State
from tests.bench.lived_in import live_for, words
from tests.support.terminal import PULSE, Terminal
from tests.support.window import window

ROUNDS = 7


async def leave_a_notification(terminal):
    """It is the last thing that an opening dashboard shows. Nobody has ever looked at this home."""
    async with Pulse.open(Home(terminal.home)) as pulse:
        await pulse.outbox.add("All in sight", "bench")
        await State(pulse.db).set("last_seen", None)


def opening(terminal, env):
    asyncio.run(leave_a_notification(terminal))
    started = time.perf_counter()
    with window(terminal, PULSE, env=env) as screen:
        screen.wait_for("All in sight")
        return time.perf_counter() - started


def asking(terminal, env):
    started = time.perf_counter()
    terminal.run("ask", f"What do you know about {words(4)}?", env=env)
    return time.perf_counter() - started


async def loading_the_embedder(terminal):
    async with Pulse.open(Home(terminal.home)) as pulse:
        started = time.perf_counter()
        await pulse.embedder.embed(["A first text"])
        return time.perf_counter() - started


def main(years):
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
        env, homes = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{scratch}/bytecode"}, []
        for name in ("lived-in", "empty"):
            (folder := Path(scratch, name)).mkdir()
            homes.append(stack.enter_context(Terminal(folder)))
            homes[-1].configure(memory={}, events={"keep": "1000d"}, backups={"keep": 0})
        asyncio.run(live_for(years, homes[0]))
        print(f"the file after {years} years: {(homes[0].home / 'pulse.db').stat().st_size / 1e6:.0f} MB")
        for name, measure in (("opening the dashboard (limit 1.1)", opening), ("pulse ask", asking)):
            _, *rounds = [[measure(each, env) for each in homes] for _ in range(ROUNDS + 1)]  # the first compiles
            lived, empty = map(statistics.median, zip(*rounds, strict=True))
            print(f"{name}: {lived / empty:.2f} x the empty home's time; {lived:.2f} s and {empty:.2f} s")
        loads = [asyncio.run(loading_the_embedder(homes[0])) for _ in range(3)]
        print(f"loading the embedder, which neither waits for: {statistics.median(loads):.2f} s")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10)
