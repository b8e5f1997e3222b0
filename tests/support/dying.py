"""One call of a tool, in a process that kills itself at a chosen step, and the recovery that follows.

The steps are the commits, and whatever leaves a trace outside the database: a file that is written, moved or removed, a
program that is started, and a connection. Each process is forked from one that has imported Pulse and has no threads.
"""

import asyncio
import builtins
import gc
import importlib
import io
import multiprocessing.connection
import os
import signal
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import asynccontextmanager, suppress

import psutil

from pulse_tui.config.home import Home
from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk import Call
from pulse_tui.sdk.testing import Lab, ManualClock
from pulse_tui.store import database, driver

CALLER = Caller(CHAT, conversation=1, run=1)
"""The chat that the furnished home has had."""
_ANSWERS = multiprocessing.get_context("fork").SimpleQueue()
"""From a forked process to the one that forked it."""
_TRACES = ("os.rename", "os.remove", "os.rmdir", "subprocess.Popen", "socket.connect")


class Forks:
    """Runs each function that it is given in a new process, with this environment."""

    def __init__(self, environment):
        spawning = multiprocessing.get_context("spawn")
        self._pool = ProcessPoolExecutor(1, spawning, initializer=_prepare, initargs=(environment,))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._pool.shutdown()

    def run(self, function, *arguments):
        """Returns None if the process was killed."""
        return self._pool.submit(_fork, function, arguments).result()


async def call_tool(call, earlier=(), dies_at=None):
    """Returns the call's status, receipt and steps. Each of `earlier` is a call, or a function of the lab."""
    async with _lab() as lab:
        for each in earlier:
            if isinstance(each, Call):
                action = await _submit(lab.pulse, each)
                assert action.status == "done", action.receipt
            else:
                await each(lab)
        if call is None:
            return None
        steps = _Steps(dies_at)
        with steps:
            action = await _submit(lab.pulse, call)
            steps.take("the end")
        return action.status, action.receipt, steps.taken


async def recover():
    """The second pass takes up what the first has left for it."""
    async with _lab() as lab:
        await lab.pass_time()
        await lab.pass_time()


@asynccontextmanager
async def _lab():
    async with Pulse.open(Home.locate(), clock := ManualClock()) as pulse:
        pulse.presence.become_resident()
        try:
            yield Lab(pulse, clock, None)
        finally:
            await pulse.sites.close()


async def _submit(pulse, call):
    """The person approves it, and whatever it asks for along the way."""
    action = await pulse.gate.submit(call, CALLER)
    while asking := [each for each in await pulse.approvals.pending() if each.id >= action.id]:
        await pulse.approvals.approve(asking[0].id, "test")
    return await pulse.actions.settled(action.id)


class _Steps:
    """It changes the whole process, which must not be used for anything else."""

    def __init__(self, dies_at):
        self.taken = []
        self._dies_at = dies_at
        self._is_counting = False

    def __enter__(self):
        execute = driver._Connection.execute
        open_file = io.open

        def execute_counted(connection, sql, arguments):
            if sql == "COMMIT":
                self.take("a commit")
            return execute(connection, sql, arguments)

        def open_counted(path, mode="r", *rest, **named):
            file = open_file(path, mode, *rest, **named)
            if set(mode) & set("wxa") and not isinstance(path, int):
                self.take("writing to an open file")
            return file

        driver._Connection.execute = execute_counted
        io.open = builtins.open = open_counted
        sys.addaudithook(lambda event, _: self.take(event) if event in _TRACES else None)
        self._is_counting = True

    def __exit__(self, *_):
        self._is_counting = False

    def take(self, step):
        """A call that takes fewer steps this time is killed at its end."""
        if not self._is_counting:
            return
        if self._dies_at is not None and (len(self.taken) >= self._dies_at or step == "the end"):
            _ANSWERS.put((None, [], _children()))
            os.kill(os.getpid(), signal.SIGKILL)
        self.taken.append(step)


def _prepare(environment):
    os.environ.clear()
    os.environ.update(environment)
    sys.addaudithook(_stay_on_loopback)
    database._SETTINGS += "; PRAGMA synchronous = OFF"  # only a power cut could tell the difference
    gc.disable()
    asyncio.run(_load_packs())


def _stay_on_loopback(event, arguments):
    if event == "socket.getaddrinfo":
        assert arguments[0] in ("127.0.0.1", b"127.0.0.1", "localhost", None), f"It tried to reach {arguments[0]}."


async def _load_packs():
    async with _lab() as lab:
        skills, _ = await lab.pulse.packs.load_all()
        for skill in skills:
            for tool in skill.pack.tools.values():
                _ = tool.spec
        await lab.pass_time()


def _fork(function, arguments):
    """What a process had to import is imported here afterwards, so that the next need not."""
    process = multiprocessing.get_context("fork").Process(target=_answer, args=(function, arguments))
    process.start()
    multiprocessing.connection.wait([_ANSWERS._reader, process.sentinel])
    assert not _ANSWERS.empty(), f"{function.__name__}{arguments} raised an error"
    answer, modules, children = _ANSWERS.get()
    process.join()
    _wait_for(children)
    for module in modules:
        with suppress(ImportError):
            importlib.import_module(module)
    return answer


def _answer(function, arguments):
    known = set(sys.modules)
    answer = asyncio.run(function(*arguments))
    _ANSWERS.put((answer, [module for module in sys.modules if module not in known], _children()))


def _children():
    return [each.pid for each in psutil.Process().children(recursive=True)]


def _wait_for(children):
    """Each must end by itself once Pulse is gone. Until then, it could write into the next trial's home."""
    deadline = time.monotonic() + 60
    for child in children:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(child)
            while process.status() != psutil.STATUS_ZOMBIE:
                if time.monotonic() > deadline:
                    command = process.cmdline()
                    process.kill()
                    raise AssertionError(f"{command} outlived Pulse")
                time.sleep(0.01)
