"""How soon `pulse mcp serve` lists its tools, beside a minimal server; and the first request with much installed.

python -m tests.bench.mcp_start
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.terminal import PULSE, Terminal

MINIMAL = "from mcp.server import MCPServer; s = MCPServer('m'); s.tool(name='echo')(lambda text: text); s.run()"
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "bench", "version": "1"}}
TALK = [
    {"id": 1, "method": "initialize", "params": HELLO},
    {"method": "notifications/initialized"},
    {"id": 2, "method": "tools/list"},
]


def seconds_to_list(command, env):
    started = time.perf_counter()
    with subprocess.Popen(
        command, env=env, text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as server:
        for message in TALK:
            print(json.dumps({"jsonrpc": "2.0", **message}), file=server.stdin, flush=True)
            answer = server.stdout.readline() if "id" in message else ""
        assert json.loads(answer)["result"]["tools"]
        return time.perf_counter() - started


def main():
    with tempfile.TemporaryDirectory() as folder, Terminal(Path(folder)) as terminal:
        env = terminal.env | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": f"{folder}/bytecode"}
        commands = ([PULSE, "mcp", "serve"], [sys.executable, "-c", MINIMAL])
        for each in commands:
            seconds_to_list(each, env)  # it compiles the bytecode
        rounds = [[seconds_to_list(each, env) for each in commands] for _ in range(9)]
        print(f"tools/list: {statistics.median(ours / least for ours, least in rounds):.2f} x the minimal (limit 1.3)")
        first = seconds_to_list(commands[0], env | {"PULSE_HOME": f"{folder}/new"})
        print(f"the first start in a new home: {first / statistics.median(least for _, least in rounds):.2f} x")
        for number in range(200):
            (skill := terminal.home / f"skills/skill-{number}").mkdir()
            (skill / "SKILL.md").write_text(
                f"---\nname: skill-{number}\ndescription: {'Use it for this. ' * 20}\n---\n"
            )
        awkward = str(Path(__file__).parents[1] / "peers/awkward.py")
        terminal.configure(mcpServers={"large": {"command": sys.executable, "args": [awkward, folder]}})
        terminal.run("ask", "hello")
        size, started = (
            len(json.dumps(terminal.model.sent()[0], separators=(",", ":"))),
            Path(folder, "started").exists(),
        )
        print(f"200 skills and a 100-tool server: {size:,} bytes (limit 10,000); the server was started: {started}")


if __name__ == "__main__":
    main()
