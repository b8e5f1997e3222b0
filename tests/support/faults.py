"""Hard kills at seeded random moments, while a daemon, commands and an MCP server write at once."""

import json
import random
import time
from collections import Counter
from contextlib import suppress

from pulse_tui.sdk.testing import Say
from pulse_tui.store.backups import damage_of

HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "faults", "version": "1"}}


def obey(request):
    last = request["messages"][-1]
    word = last["content"].rpartition(" ")[2]
    return (
        Say.call("run_command", command=f"echo {word} >> trace; sleep 0.3") if word.startswith("word") else Say("Done.")
    )


def start(terminal, kind, word):
    if kind == "daemon":
        return terminal.start("daemon")
    if kind == "approve":
        waiting = terminal.json("sql", "SELECT min(id) AS id FROM tool_logs WHERE status = 'pending'")[0]["id"]
        return terminal.start("approvals", "approve", waiting or 0)
    process = terminal.start(*(("ask", f"say {word}") if kind == "ask" else ("mcp", "serve")))
    if kind == "ask":
        process.stdin.close()
        process.stdin = None
        return process
    call = {"name": "remind", "arguments": {"text": word, "when": "in 1 second"}}
    talk = [
        {"id": 1, "method": "initialize", "params": HELLO},
        {"method": "notifications/initialized"},
        {"id": 2, "method": "tools/call", "params": call},
    ]
    process.stdin.write("".join(json.dumps({"jsonrpc": "2.0", **each}) + "\n" for each in talk))
    process.stdin.flush()
    return process


def run_faults(terminal, kills, seed):
    """Returns what was lost or doubled, and how much work was done."""
    chance, running, reminders, killed, number = random.Random(seed), {}, [], 0, 0
    terminal.model.script(obey)
    started = time.monotonic()
    terminal.run("ask", "say word0", code=3)
    span = time.monotonic() - started  # the moments are spread over the time that this machine needs for the work
    while killed < kills:
        for kind in ("daemon", "ask", "approve", "mcp"):
            if kind not in running:
                number += 1
                running[kind] = (
                    start(terminal, kind, f"word{number}"),
                    f"word{number}",
                    time.monotonic() + chance.uniform(0.3, 4) * span,
                )
            process, word, deadline = running[kind]
            if process.poll() is not None or time.monotonic() > deadline:
                killed += process.poll() is None
                process.kill()
                with suppress(ValueError):
                    reminders += [word] * ('"status":"done"' in process.communicate()[0] and kind == "mcp")
                del running[kind]
        time.sleep(0.02)
    for process, *_ in running.values():
        process.kill()
        process.wait()
    return findings(terminal, reminders)


def findings(terminal, reminders):
    trace = terminal.home / "workspace/trace"
    effects = Counter(trace.read_text().split() if trace.exists() else ())
    stored = {each["text"].rpartition(" ")[2] for each in terminal.json("history", "--limit", 0)}
    heard = {request["messages"][1]["content"].rpartition(" ")[2] for request in terminal.model.sent()}
    kept = {each["text"] for each in terminal.json("reminders", "list", "--finished")}
    told = Counter(
        each["text"] for each in terminal.json("notifications", "--limit", 0) if each["text"].startswith("Reminder")
    )
    done = [
        each["arguments"]["command"].split()[1]
        for each in terminal.json("actions", "--limit", 0, "--status", "done")
        if each["tool"] == "run_command"
    ]
    faults = {
        "lost": sorted((heard - stored) | (set(reminders) - kept) | (set(done) - set(effects))),
        "doubled": [word for word, times in (effects + told).items() if times > 1],
        "damage": damage_of(terminal.home / "pulse.db"),
    }
    return {name: found for name, found in faults.items() if found}, {
        "messages": len(heard),
        "effects": len(effects),
        "reminders": len(kept),
    }
