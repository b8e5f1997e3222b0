"""The inside of a `ChildProcess`: it takes calls on standard input, and answers on standard output."""

from __future__ import annotations

import os
import pickle
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec

from pulse_tui.core.errors import PulseError, describe
from pulse_tui.documents.time_limit import stop_after

MOST_MEMORY = 1_000_000_000
"""Of the process that parses a document. Linux enforces it, and macOS and Windows do not."""
SIZE_BYTES = 8


def serve() -> None:
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # what a library prints must not pass for an answer
    _limit_memory()
    os.environ["OMP_THREAD_LIMIT"] = "1"  # Tesseract is slower with more threads
    os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each of numpy's would count against the memory
    while True:
        try:
            seconds, package, call = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        answer = _answer(seconds, package, call)
        answers.write(len(answer).to_bytes(SIZE_BYTES))
        answers.write(answer)
        answers.flush()


def _limit_memory() -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_DATA, (MOST_MEMORY, MOST_MEMORY))


def _answer(seconds: int, package: ModuleSpec | None, call: bytes) -> bytes:
    stop_after(seconds)
    try:
        if package and package.name not in sys.modules:
            _import(package)
        return pickle.dumps(pickle.loads(call)())
    except (PulseError, MemoryError) as error:
        return pickle.dumps(error)
    except Exception as error:
        return pickle.dumps(PulseError(describe(error)))
    finally:
        stop_after(None)


def _import(package: ModuleSpec) -> None:
    assert package.loader
    module = module_from_spec(package)
    sys.modules[package.name] = module
    package.loader.exec_module(module)


if __name__ == "__main__":
    serve()
