"""Keeping the garbage collector's pauses short."""

import gc
import sys
import time

YOUNGEST = 0
QUIET_SHARE_OF_A_CORE = 0.02


def spare_imports() -> None:
    """What a module builds as it is imported lasts for good, and searching it all for garbage stops the loop for a
    third of a second. So whatever exists just after an import is left out of every search. Imports come to an
    end, and with them any garbage that this keeps."""
    known = 0

    def before_collection(phase: str, _: dict[str, int]) -> None:
        nonlocal known
        if phase == "start" and len(sys.modules) > known:
            known = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(before_collection)


async def search_all_when_quiet(every: float = 30, at_latest: float = 3600) -> None:
    """A full screen keeps over 100,000 objects, and one search of them stops the loop for a tenth of a second. So
    while this runs, what survives a collection of more than the youngest objects is left out of the next ones.
    Whatever dies after that is found by one search of everything, once the process has been quiet for `every`
    seconds."""
    import asyncio

    put_off_since: float | None = None

    def after_collection(phase: str, about: dict[str, int]) -> None:
        nonlocal put_off_since
        if phase == "stop" and about["generation"] > YOUNGEST:
            gc.freeze()
            put_off_since = put_off_since or time.monotonic()

    gc.callbacks.append(after_collection)
    try:
        while True:
            used = time.process_time()
            await asyncio.sleep(every)
            quiet = time.process_time() - used < every * QUIET_SHARE_OF_A_CORE
            if put_off_since and (quiet or time.monotonic() - put_off_since > at_latest):
                gc.unfreeze()
                gc.collect()
                put_off_since = None
    finally:
        gc.callbacks.remove(after_collection)
