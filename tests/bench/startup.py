"""Start-up cost beside one streamed call through the bare openai SDK, with every bundled pack present.

python -m tests.bench.startup
"""

import asyncio
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from pulse_tui.sdk.testing import open_lab
from tests.support.terminal import PULSE, Terminal

ROUNDS = 7


def cpu_seconds(command, env):
    process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, command
    return usage.ru_utime + usage.ru_stime


def size_of(request):
    return len(json.dumps(request, separators=(",", ":")))


async def first_hosted_request():
    """A model that is not on the person's own machines is offered the common core tools from the start."""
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
        env = terminal.env | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
        with_tasks = Path(folder, "with-tasks")
        with_tasks.mkdir()
        shutil.copy(terminal.home / "config.yaml", with_tasks)
        used = env | {"PULSE_HOME": str(with_tasks)}
        commands = {
            "floor": ([sys.executable, "-c", bare], env),
            "pulse --help (limit 0.2)": ([PULSE, "--help"], env),
            "pulse ask (limit 1.15)": ([PULSE, "ask", "hello"], env),
            "pulse tasks add (limit 0.4)": ([PULSE, "tasks", "add", "Shop"], used),
            "pulse today (limit 0.4)": ([PULSE, "today"], used),
            "pulse ask, which loads the tasks pack once it has rows": ([PULSE, "ask", "hello"], used),
        }
        # The first round compiles, and creates the homes.
        _, *rounds = [{name: cpu_seconds(*each) for name, each in commands.items()} for _ in range(ROUNDS + 1)]
        print(f"floor: {statistics.median(each['floor'] for each in rounds):.2f} s of CPU")
        for name in list(commands)[1:]:
            print(f"{name}: {statistics.median(each[name] / each['floor'] for each in rounds):.2f} x")
        print(f"first request, to a local model: {size_of(terminal.model.sent()[0]):,} bytes (limit 5,000)")
    print(f"first request, to a hosted model: {size_of(asyncio.run(first_hosted_request())):,} bytes (limit 5,000)")


if __name__ == "__main__":
    main()
