"""How long the loop stalls while a reply streams into the dashboard and patrols run. It needs tmux and Dovecot.

    python -m tests.bench.stalls

The dashboard runs in a terminal of its own, on a year's data, beside a task that asks to wake every 5 ms and notes
each time that it is late. The first round warms it up; by the last, the screen holds all the messages that it will.
It also notes the processor time that the loop's own thread used meanwhile, which a busy machine changes less.
"""

import asyncio
import statistics
import sys
import tempfile
import time
from datetime import UTC, datetime
from pathlib import Path

import apsw

from pulse_tui.cli import main as command
from pulse_tui.sdk.testing import Say
from tests.support.terminal import Terminal, wait_for
from tests.support.window import window

ROUNDS, BEAT = 18, 0.005
PATROLS = ("intel.digest.tech", "mail.watch", "page", "task", "system.probe", "memory.consolidate")


def watched_dashboard(log):
    async def note_delays():
        with open(log, "w", buffering=1) as file:
            while True:
                before, used = time.monotonic(), time.thread_time()
                await asyncio.sleep(BEAT)
                if (late := time.monotonic() - before - BEAT) > 0.02:
                    print(time.time() - late, late, time.thread_time() - used, file=file)

    class Watched(asyncio.DefaultEventLoopPolicy):
        watcher = None

        def new_event_loop(self):
            loop = super().new_event_loop()
            if not self.watcher:  # the first loop is the dashboard's
                self.watcher = loop.create_task(note_delays())
            return loop

    asyncio.set_event_loop_policy(Watched())
    command.main()


def main():
    from tests.bench.lived_in import live_for, words
    from tests.skills.intel.news import editor, rss, stories, write_topic
    from tests.skills.mail.samples import message, verdicts
    from tests.skills.mail.servers import Dovecot
    from tests.support.site import Site

    def cheap(request):
        text = request["messages"][-1]["content"]
        return (verdicts({}) if '"subject"' in text else editor() if '"items"' in text else lambda _: {})(request)

    def one_round(number):
        """Twenty feeds of new stories, a hundred new mails, a long page that has changed, and a long reply."""
        for feed in range(20):
            site.pages[f"/feed/{feed}"] = rss(*stories(10, number * 1000 + feed * 10))
        site.pages["/page"] = "".join(f"<p>{words(20)}</p>" for _ in range(1000))
        box.deliver(*(message(f"Mail {number} {n}", words(200)) for n in range(100)), time=datetime.now(UTC))
        reply = "\n\n".join(f"## Part {n}\n\n{words(60)}\n\n- {words(8)}\n- `{words(3)}`" for n in range(12))
        streamed = Say(f"{reply}\n\nEnd of round {number}", pace=0.04)
        terminal.model.script(lambda request: "Fine." if "scheduled task" in str(request["messages"][-1]) else streamed)
        started = time.time()
        db.execute(f"UPDATE patrols SET again_at = ? WHERE name IN {PATROLS}", (started,))
        screen.say(f"Tell me about {words(3)}")
        screen.wait_for(f"End of round {number}")
        ended = "SELECT count(*) FROM patrol_runs WHERE started_at >= ? AND status IN ('done', 'quiet', 'degraded')"
        wait_for(lambda: db.execute(ended, (started,)).get >= len(PATROLS), 180)
        time.sleep(1)
        return started, time.time()

    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal, Site() as site, Dovecot() as imap:
        box, log = imap.mailbox(), Path(folder, "delays")
        terminal.configure(memory={}, packs={"mail": {"accounts": {"home": box.account()}}})
        terminal.model.script(cheap, route="cheap")
        terminal.model.script({"summary": "A chat."}, route="extract")
        asyncio.run(live_for(1, terminal))
        site.pages["/page"] = "<p>At first</p>"
        write_topic(terminal.home, "tech", *(f"{site.url}/feed/{feed}" for feed in range(20)))
        terminal.run("patrols", "add", "--watch", f"{site.url}/page", "--name", "page", code=3)
        terminal.run("approvals", "approve", terminal.json("approvals")[0]["id"])
        terminal.run("patrols", "add", "Look around", "--every", "1d", "--name", "task")
        terminal.run("patrols", "list")
        db = apsw.Connection(str(terminal.home / "pulse.db"))
        db.set_busy_timeout(30_000)
        with window(terminal, sys.executable, "-m", __spec__.name, log, env={"PYTHONPATH": str(Path.cwd())}) as screen:
            screen.wait_for("While away")
            _, *spans = [one_round(number) for number in range(ROUNDS + 1)]
        delays = [tuple(map(float, line.split())) for line in log.read_text().splitlines()]
    print(f"{sum(end - start for start, end in spans):.0f} s of work")
    for column, name in ((1, "by the clock (limit 50)"), (2, "in the processor time of the loop's thread")):
        worst = [max((each[column] for each in delays if start <= each[0] <= end), default=0) for start, end in spans]
        print(f"the longest stall, {name}: {max(worst) * 1000:.0f} ms")
        print(f"  the longest of a round, at the median: {statistics.median(worst) * 1000:.0f} ms")
        print(f"  in each round: {', '.join(f'{each * 1000:.0f}' for each in worst)} ms")


if __name__ == "__main__":
    watched_dashboard(sys.argv.pop()) if sys.argv[1:] else main()
