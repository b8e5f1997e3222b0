"""`pulse` commands that are cheap to kill. Each is forked from a process that has already imported Pulse."""

import multiprocessing
import os
import pkgutil
import signal
import sys
import tempfile
import time
from pathlib import Path

from pulse_tui.cli.main import COMMANDS, main

_FORKS = multiprocessing.get_context("forkserver")
_SLOW_TO_IMPORT = [
    *("pytest", "openai.resources.chat", "httpcore2", "anyio._backends._asyncio", "mcp.server.stdio"),
    *("pulse_tui.kernel.pulse", "pulse_tui.remote", "pulse_tui.mcp.server", "pulse_tui.llm.chat_api"),
    *("pulse_tui.agent.scheduled", "pulse_tui.memory.memory", "pulse_tui.privacy.forgetting"),
]
_FORKS.set_forkserver_preload(
    [__name__, *_SLOW_TO_IMPORT, *(f"pulse_tui.cli.{module}" for module, _, _ in COMMANDS.values())]
)


class Victim:
    """`typed` is its input, which then ends. `dies_at` names a function, at whose call it kills itself."""

    def __init__(self, terminal, *arguments, typed="", keeps_input=False, dies_at=""):
        descriptor, name = tempfile.mkstemp(dir=terminal.folder, suffix=".out")
        os.close(descriptor)
        self._output = Path(name)
        given = ([*map(str, arguments)], terminal.env, terminal.folder, name, typed, keeps_input, dies_at)
        self._process = _FORKS.Process(target=_run, args=given, daemon=True)
        self._process.start()
        self._started = time.monotonic()

    @property
    def age(self):
        return time.monotonic() - self._started

    @property
    def printed(self):
        return self._output.read_text()

    @property
    def code(self):
        """None while it runs."""
        return self._process.exitcode

    def wait(self, seconds):
        self._process.join(seconds)

    def end(self):
        """Returns whether it was killed, and did not end by itself."""
        self._process.kill()
        self._process.join()
        return self.code == -signal.SIGKILL


def run(terminal, *arguments, code=0, **options):
    """Returns what the command printed."""
    victim = Victim(terminal, *arguments, **options)
    victim.wait(120)
    victim.end()
    assert victim.code == code, victim.printed
    return victim.printed


def kill_at(function, terminal, *arguments):
    run(terminal, *arguments, dies_at=function, code=-signal.SIGKILL)


def _run(arguments, environment, folder, output, typed, keeps_input, dies_at):
    os.environ.clear()
    os.environ.update(environment)
    os.chdir(folder)
    reading, writing = os.pipe()
    os.write(writing, typed.encode())
    if not keeps_input:
        os.close(writing)
    os.dup2(reading, 0)
    written = os.open(output, os.O_WRONLY | os.O_APPEND)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(written, stream.fileno())
        stream.reconfigure(line_buffering=True)
    if dies_at:
        owner, _, name = dies_at.rpartition(".")
        pkgutil.resolve_name(dies_at)  # a function that was renamed must fail the test
        setattr(pkgutil.resolve_name(owner), name, lambda *_, **__: os.kill(os.getpid(), signal.SIGKILL))
    sys.argv = ["pulse", *arguments]
    with open(0) as sys.stdin:
        main()
