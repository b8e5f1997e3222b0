"""The inside of a `ChildProcess`: it takes calls on standard input, and answers on standard output."""

from __future__ import annotations

import os
import pickle
import resource
import signal
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec

from pulse_tui.core.errors import PulseError, describe

MOST_MEMORY = 1_000_000_000
"""Of the process that parses a document. Linux enforces it, and macOS does not."""
SIZE_BYTES = 8


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for an answer
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))
    os.environ["OMP_THREAD_LIMIT"] = "1"  # Tesseract is slower with more threads
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each of numpy's would count against the memory
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    while True:
        try:
            seconds, package, call = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        answer = _answer(seconds, package, call)
        answers.write(len(answer).to_bytes(SIZE_BYTES))
        answers.write(answer)
        answers.flush()


def _answer(seconds: int, package: ModuleSpec | None, call: bytes) -> bytes:
    # The signal ends the process even inside a library's own code, and even if the parent has gone.
    signal.alarm(seconds)
    try:
        if package and package.name not in sys.modules:
            _import(package)
        return pickle.dumps(pickle.loads(call)())
    except (PulseError, MemoryError) as error:
        return pickle.dumps(error)
    except Exception as error:
        return pickle.dumps(PulseError(describe(error)))
    finally:
        signal.alarm(0)


def _import(package: ModuleSpec) -> None:
    assert package.loader
    module = module_from_spec(package)
    sys.modules[package.name] = module
    package.loader.exec_module(module)


if __name__ == "__main__":
    serve()
