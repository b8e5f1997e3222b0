"""What Pulse costs while nothing happens. The dashboard needs tmux.

python -m tests.bench.idle [SECONDS]
"""

import sys
import tempfile
import time
from pathlib import Path

import psutil

from tests.support.terminal import PULSE, Terminal, wait_for
from tests.support.window import window


def report(name, process, seconds, terminal):
    time.sleep(5)
    requests, before = len(terminal.model.requests), sum(process.cpu_times()[:2])
    time.sleep(seconds)
    share, mebibytes = (sum(process.cpu_times()[:2]) - before) / seconds, process.memory_info().rss / 2**20
    print(
        f"{name}: {share:.2%} of a core, {mebibytes:.0f} MiB, {len(terminal.model.requests) - requests} model requests"
    )


def main(seconds):
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        terminal.configure(memory={})
        terminal.run("patrols", "enable", "system.probe")
        for day in range(1, 11):
            terminal.run("remind", "Later", "--at", f"in {day} days", "--cron", "0 9 * * *")
        daemon = terminal.start("daemon")
        report("idle daemon (limits 0.3%, 60 MiB)", psutil.Process(daemon.pid), seconds, terminal)
        terminal.run("patrols", "add", "Say hello", "--at", "in 1 second")
        wait_for(lambda: terminal.json("notifications"))
        report("after a patrol that used a model", psutil.Process(daemon.pid), seconds / 4, terminal)
        daemon.terminate()
        with window(terminal, PULSE) as screen:
            report("idle dashboard (limit 1%)", screen.process, seconds, terminal)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
