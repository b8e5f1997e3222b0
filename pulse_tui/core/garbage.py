"""Keeping the garbage collector's pauses short."""

import gc
import sys


def spare_imports() -> None:
    """What a module builds as it is imported lasts for good, and searching it all for garbage stops the loop for a
    third of a second. So whatever is alive just after an import is left out of later searches. Imports come to an
    end, and with them any garbage that this keeps."""
    known = 0

    def after_collection(phase: str, _: dict[str, int]) -> None:
        nonlocal known
        if phase == "stop" and len(sys.modules) > known:
            known = len(sys.modules)
            gc.freeze()

    gc.callbacks.append(after_collection)
