"""Errors that are shown to people: what went wrong, and what to do about it."""

from __future__ import annotations

import errno
from collections.abc import Iterable

FREE_SPACE = "Free some space; what was saved is intact."
_DISK_FULL = "The disk is full."
_CHECK_PERMISSIONS = "Check who owns it and its permissions, or choose another place."
_CHECK_PATH = "Check its name and its folder."
_AFTER_A_SYSTEM_ERROR: dict[int | None, str] = {
    errno.EACCES: _CHECK_PERMISSIONS,
    errno.EPERM: _CHECK_PERMISSIONS,
    errno.ENOENT: _CHECK_PATH,
    errno.ENOTDIR: _CHECK_PATH,
    errno.EISDIR: "Name a file, and not a folder.",
    errno.EEXIST: "Move it away, or choose another name.",
    errno.ENAMETOOLONG: "Choose a shorter name.",
    errno.EROFS: "Choose a place that can be written to.",
    errno.EDQUOT: FREE_SPACE,
}


class PulseError(Exception):
    """Something failed for a reason that can be stated in a line.

    `hint` says what to do next. If it is written for a model, as when it names a tool, `for_person` is what a person
    is told in its place.
    """

    exit_code = 1

    def __init__(self, message: str, hint: str = "", *, for_person: str = "") -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.for_person = for_person

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()

    def __reduce__(self) -> tuple[object, ...]:
        """For its way out of a child process. Pickle would call the constructor, whose arguments differ by kind."""
        return type(self).__new__, (type(self), *self.args), vars(self)


class BadInput(PulseError):
    """A command, an argument or the configuration is wrong."""

    exit_code = 2


class NotFound(BadInput):
    """What was named does not exist."""


class NoModel(BadInput):
    def __init__(self) -> None:
        super().__init__("No model is set up.", "Open `pulse` to choose one, or set a key such as ANTHROPIC_API_KEY.")


class OverBudget(PulseError):
    """A paid request was refused because a limit on spending is reached."""


class Uncertain(PulseError):
    """An effect may or may not have happened. Its action becomes `unknown`, and is never retried unasked."""


class Skip(PulseError):
    """A patrol cannot do its work this time, and nothing is wrong."""


class HandOver(PulseError):
    """Only the person can mend this, as with a lapsed login. The patrol stops until they reset it."""


def describe(error: BaseException) -> str:
    """One line for any exception, including those that Pulse did not expect."""
    if isinstance(error, PulseError):
        return str(error)
    if isinstance(error, BaseExceptionGroup):
        return describe(error.exceptions[0])
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return f"{_DISK_FULL} {FREE_SPACE}"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return f"{type(error).__name__}: {' '.join(str(error).split())}".removesuffix(": ")


def explain(error: BaseException) -> str:
    """For a person: what went wrong, and what to do next."""
    return " ".join(cause_and_next_step(error)).strip()


def cause_and_next_step(error: BaseException) -> tuple[str, str]:
    """For a person. The step is empty if none is known."""
    if isinstance(error, PulseError):
        if error.for_person:  # the message may end in another program's words, with no full stop
            return f"{error.message.rstrip('.')}.", error.for_person
        return error.message, error.hint
    if isinstance(error, BaseExceptionGroup):
        return cause_and_next_step(error.exceptions[0])
    if isinstance(error, OSError) and error.errno == errno.ENOSPC:
        return _DISK_FULL, FREE_SPACE
    if isinstance(error, OSError) and error.errno in _AFTER_A_SYSTEM_ERROR:
        return f"{describe(error)}.", _AFTER_A_SYSTEM_ERROR[error.errno]
    return describe(error), ""


def did_you_mean(word: str, known: Iterable[str]) -> str:
    """A hint that names the nearest known word, or lists them when none is near."""
    from difflib import get_close_matches

    choices = sorted(known)
    if near := get_close_matches(word, choices, n=1, cutoff=0.55):
        return f"Did you mean '{near[0]}'?"
    return f"Known: {', '.join(choices[:30])}." if choices else ""
