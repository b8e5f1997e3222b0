"""Runs one command, and ends it at its limits or when Pulse is gone.

It is a process of its own, because a Pulse that is killed or suspended cannot end anything. It uses the standard
library only, so that it starts quickly.

    supervisor.py SECONDS BYTES shell LINE
    supervisor.py SECONDS BYTES program WORD...

Standard input is a pipe that Pulse holds open for as long as it wants the command. Standard error is the file that
takes the command's output. Standard output gets one word: the exit code, or why the command was stopped.
"""

from __future__ import annotations

import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

TIME_LIMIT = "time"
OUTPUT_LIMIT = "output"
UNWANTED = "unwanted"
_PR_SET_CHILD_SUBREAPER = 36


def main(seconds: str, most_bytes: str, kind: str, *words: str) -> None:
    unwanted = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: unwanted.set())
    threading.Thread(target=_wait_for_end_of_input, args=[unwanted], daemon=True).start()
    if sys.platform == "linux":
        # A program that detaches itself then becomes a child of this process, where it can be found.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    command = subprocess.Popen(
        words[0] if kind == "shell" else words,
        shell=kind == "shell",
        stdin=subprocess.DEVNULL,
        stdout=sys.stderr,
        start_new_session=True,
    )
    try:
        ending = _watch(command, unwanted, float(seconds), int(most_bytes))
    finally:
        _end(command)
    print(ending)


def _wait_for_end_of_input(ended: threading.Event) -> None:
    os.read(sys.stdin.fileno(), 1)
    ended.set()


def _watch(command: subprocess.Popen[bytes], unwanted: threading.Event, seconds: float, most_bytes: int) -> str:
    deadline = time.monotonic() + seconds
    while not unwanted.is_set():
        with suppress(subprocess.TimeoutExpired):
            command.wait(0.05)
        if os.fstat(sys.stderr.fileno()).st_size > most_bytes:
            return OUTPUT_LIMIT
        if command.returncode is not None:
            return str(command.returncode)
        if time.monotonic() > deadline:
            return TIME_LIMIT
    return UNWANTED


def _end(command: subprocess.Popen[bytes]) -> None:
    """End the command and all that it started."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(command.pid)], capture_output=True)
        return
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(command.pid, signal.SIGKILL)
    if sys.platform == "linux":
        # The children of each one that is ended become children of this process in their turn.
        beyond_reach: set[int] = set()
        while children := _children() - beyond_reach:
            for child in children:
                try:
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)
                except PermissionError:  # it runs as another user, through sudo
                    beyond_reach.add(child)


def _children() -> set[int]:
    children = set()
    for process in Path("/proc").glob("[0-9]*"):
        with suppress(OSError):  # it has ended meanwhile
            if f"\nPPid:\t{os.getpid()}\n".encode() in (process / "status").read_bytes():
                children.add(int(process.name))
    return children


if __name__ == "__main__":
    main(*sys.argv[1:])
