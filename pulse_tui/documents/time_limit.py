"""The time limit that a child process sets itself. It holds inside a library's own code, and if the parent has gone."""

import faulthandler
import time

OUT_OF_TIME = 1
"""The exit code of a process that has met its limit."""
_STANDARD_ERROR = 2
_deadline: float | None = None


def stop_after(seconds: float | None) -> float | None:
    """End this process after that long, or never. Returns what was left of the limit that this one replaces."""
    global _deadline
    now = time.monotonic()
    left = None if _deadline is None else max(_deadline - now, 0.001)
    if seconds is None:
        _deadline = None
        faulthandler.cancel_dump_traceback_later()
    else:
        _deadline = now + seconds
        # Its timer needs neither the interpreter nor an alarm signal, which Windows lacks.
        faulthandler.dump_traceback_later(seconds, file=_STANDARD_ERROR, exit=True)
    return left
