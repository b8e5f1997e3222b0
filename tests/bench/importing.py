"""Importing 20 MB and 200 MB of made-up Claude Code sessions, beside only parsing their JSON.

python -m tests.bench.importing
"""

import json
import os
import tempfile
import time
from pathlib import Path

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


if __name__ == "__main__":
    small, large = measure(20), measure(200)
    print(f"10 x the data: {large / small:.1f} x the time (limit 12)")
