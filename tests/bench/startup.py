"""Start-up cost beside one streamed call through the bare openai SDK.

python -m tests.bench.startup
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.terminal import PULSE, Terminal

ROUNDS = 7


def cpu_seconds(command, env):
    process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime


def main():
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        bare = (
            f"import openai; client = openai.OpenAI(base_url={terminal.model.url!r}, api_key='none');"
            "list(client.chat.completions.create(model='bare', messages=[], stream=True))"
        )
        commands = ([sys.executable, "-c", bare], [PULSE, "--help"], [PULSE, "ask", "hello"])
        env = terminal.env | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
        _, *rounds = [[cpu_seconds(each, env) for each in commands] for _ in range(ROUNDS + 1)]  # the first compiles
        print(f"floor: {statistics.median(each[0] for each in rounds):.2f} s of CPU")
        for column, (name, limit) in enumerate({"pulse --help": 0.2, "pulse ask": 1.5}.items(), 1):
            print(f"{name}: {statistics.median(each[column] / each[0] for each in rounds):.2f} x (limit {limit})")
        print(
            f"first request: {len(json.dumps(terminal.model.sent()[0], separators=(',', ':'))):,} bytes (limit 8,000)"
        )


if __name__ == "__main__":
    main()
