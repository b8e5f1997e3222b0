"""Start-up cost beside one streamed call through the bare openai SDK, with every bundled pack present.

python -m tests.bench.startup
"""

import asyncio
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from pulse_tui.sdk.testing import open_lab
from tests.support.terminal import PULSE, Terminal

ROUNDS = 7
LIMITS = {"--help": 0.2, "ask hello": 1.15, "today": 0.4, "tasks add Shop": 0.4}


def cpu_seconds(command, env):
    process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime


def size_of(request):
    return len(json.dumps(request, separators=(",", ":")))


async def first_hosted_request():
    """A model that is not on the person's own machines is offered every core tool from the start."""
    async with open_lab() as lab:
        lab.pulse.models.is_local = lambda route: False
        await lab.pulse.agent.finish((await lab.pulse.agent.say("hello", None)).id)
        return lab.model.sent()[0]


def main():
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        bare = (
            f"import openai; client = openai.OpenAI(base_url={terminal.model.url!r}, api_key='none');"
            "list(client.chat.completions.create(model='bare', messages=[], stream=True))"
        )
        commands = [[sys.executable, "-c", bare], *([PULSE, *words.split()] for words in LIMITS)]
        env = terminal.env | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
        _, *rounds = [[cpu_seconds(each, env) for each in commands] for _ in range(ROUNDS + 1)]  # the first compiles
        print(f"floor: {statistics.median(each[0] for each in rounds):.2f} s of CPU")
        for column, (words, limit) in enumerate(LIMITS.items(), 1):
            ratio = statistics.median(each[column] / each[0] for each in rounds)
            print(f"pulse {words}: {ratio:.2f} x (limit {limit})")
        print(f"first request, to a local model: {size_of(terminal.model.sent()[0]):,} bytes (limit 5,000)")
    print(f"first request, to a hosted model: {size_of(asyncio.run(first_hosted_request())):,} bytes (limit 5,000)")


if __name__ == "__main__":
    main()
