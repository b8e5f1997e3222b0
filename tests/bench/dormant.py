"""What 20 more dormant packs cost an idle daemon and `pulse ask`.

    python -m tests.bench.dormant

Each is a copy of the tasks pack under another name, with all of its example requests, and is enabled.
"""

import re
import shutil
import statistics
import tempfile
import time
from pathlib import Path

import psutil

from pulse_tui.packs.discovery import bundled_folder
from tests.bench.startup import cpu_seconds
from tests.support.terminal import PULSE, Terminal

PACKS = 20
ROUNDS = 41


def add_packs(terminal):
    names = [f"extra{letter}" for letter in "abcdefghijklmnopqrstuvwxyz"[:PACKS]]
    for name in names:
        folder = terminal.home / "skills" / name
        shutil.copytree(bundled_folder() / "tasks", folder, ignore=shutil.ignore_patterns("__pycache__"))
        for file in (each for each in folder.rglob("*") if each.is_file()):
            file.write_text(file.read_text().replace("tasks_", f"{name}_").replace("name: tasks", f"name: {name}"))
        examples = folder / "examples.txt"  # equal groups would be analysed only once
        examples.write_text(re.sub(r"(?m)^#.*", rf"\g<0>\n{name}", examples.read_text()))
    terminal.configure(enabled_packs=names)


def idle_bytes(terminal, env):
    daemon = terminal.start("daemon", env=env)
    time.sleep(8)
    used = psutil.Process(daemon.pid).memory_info().rss
    daemon.terminate()
    daemon.wait()
    return used


def main():
    with (
        tempfile.TemporaryDirectory() as one,
        tempfile.TemporaryDirectory() as other,
        Terminal(Path(one)) as plain,
        Terminal(Path(other)) as crowded,
    ):
        add_packs(crowded)
        homes = (plain, crowded)
        compiled = {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{one}/bytecode"}
        ask = [PULSE, "ask", "hello"]
        # The first round compiles, and creates the homes.
        _, *rounds = [[cpu_seconds(ask, each.env | compiled) for each in homes] for _ in range(ROUNDS + 1)]
        growth = statistics.median(more / fewer for fewer, more in rounds) - 1
        print(f"pulse ask, in CPU time: {growth:+.1%} (limit 3%)")
        _, fewer, more = (idle_bytes(each, compiled) for each in (plain, *homes))
        print(f"idle daemon: {fewer / 2**20:.1f} MiB, {more / fewer - 1:+.1%} (limit 3%)")


if __name__ == "__main__":
    main()
