"""Importing 20 MB and 200 MB of made-up Claude Code sessions, beside only parsing their JSON; and following them.

python -m tests.bench.importing
"""

import asyncio
import json
import os
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from pulse_tui.sdk.testing import open_lab
from tests.support.terminal import Terminal
from tests.support.transcripts import as_lines, claude_session

OUTPUT = "    def step(self, value):\n        return value + 1  # a line of a file that a tool read\n" * 45


def measure(megabytes):
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        (sessions := Path(folder, "sessions")).mkdir()
        written = number = 0
        while written < megabytes * 1e6:
            number += 1
            written += (sessions / f"{number}.jsonl").write_bytes(
                as_lines(claude_session(200, str(number), number * 1000, OUTPUT))
            )
        started = time.process_time()
        for file in sessions.iterdir():
            for line in file.read_bytes().splitlines():
                json.loads(line)
        parsing, started = time.process_time() - started, time.perf_counter()
        _, status, usage = os.wait4(terminal.start("import", sessions).pid, 0)
        assert status == 0
        elapsed, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        print(
            f"{megabytes} MB: {elapsed:.1f} s, {usage.ru_maxrss / 1024:.0f} MiB, {cpu / parsing:.1f} x parsing, in CPU"
        )
        return elapsed


async def follow(files):
    opened = []
    sys.addaudithook(lambda event, about: event == "open" and str(about[0]).endswith(".jsonl") and opened.append(about))
    with tempfile.TemporaryDirectory() as folder:
        (sessions := Path(folder, "projects/p")).mkdir(parents=True)
        for number in range(files):
            (sessions / f"{number}.jsonl").write_bytes(as_lines(claude_session(2, str(number), number * 10)))
        with mock.patch.dict(os.environ, HOME=folder, CLAUDE_CONFIG_DIR=folder, CODEX_HOME=folder):
            async with open_lab() as lab:
                for label in ("new files", "unchanged files (limit 0)"):
                    opened.clear()
                    started = time.perf_counter()
                    await lab.run_patrol("memory.transcripts")
                    print(
                        f"a tick over {files:,} {label}: {len(opened):,} opens, {time.perf_counter() - started:.2f} s"
                    )


if __name__ == "__main__":
    small, large = measure(20), measure(200)
    print(f"10 x the data: {large / small:.1f} x the time (limit 12)")
    asyncio.run(follow(2000))
