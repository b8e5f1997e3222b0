"""What Pulse costs while nothing happens, with every bundled pack present. The dashboard needs tmux.

python -m tests.bench.idle [SECONDS]
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil

import pulse_tui
from pulse_tui.packs.discovery import bundled_folder
from tests.support.terminal import PULSE, Terminal, wait_for
from tests.support.window import window


def mebibytes(process):
    """With its child processes."""
    return sum(each.memory_info().rss for each in [process, *process.children(recursive=True)]) / 2**20


def report(name, process, seconds, terminal):
    time.sleep(5)
    requests, before = len(terminal.model.requests), sum(process.cpu_times()[:2])
    time.sleep(seconds)
    share = (sum(process.cpu_times()[:2]) - before) / seconds
    asked = len(terminal.model.requests) - requests
    print(f"{name}: {share:.2%} of a core, {mebibytes(process):.1f} MiB, {asked} model requests")


def main(seconds):
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        terminal.configure(memory={})
        subprocess.run(
            [sys.executable, "-m", "compileall", "-q", Path(pulse_tui.__file__).parent, bundled_folder()], check=True
        )
        terminal.run("patrols", "enable", "system.probe")
        for day in range(1, 11):
            terminal.run("remind", "Later", "--at", f"in {day} days", "--cron", "0 9 * * *")
        daemon = terminal.start("daemon")
        process = psutil.Process(daemon.pid)
        report("idle daemon (limits 0.3%, 50 MiB)", process, seconds, terminal)
        terminal.run("patrols", "add", "Say hello", "--at", "in 1 second")
        wait_for(lambda: terminal.json("notifications"))
        print(f"just after a patrol that used a model: {mebibytes(process):.1f} MiB")
        wait_for(lambda: not process.children(), seconds=600)
        report("once its child processes have ended (limit 65 MiB)", process, seconds / 4, terminal)
        daemon.terminate()
        with window(terminal, PULSE) as screen:
            report("idle dashboard (limit 1%)", screen.process, seconds, terminal)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 60)
