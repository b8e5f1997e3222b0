"""Which Pulse processes are alive, and which is the resident.

Each holds a file lock, which the operating system releases however the process ends. A process id
would not do: ids are reused.
"""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout


class Presence:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._token = f"{os.getpid()}-{os.urandom(4).hex()}"
        self._own = self._lock(self._token)
        self._resident = self._lock("resident")
        self._standby = self._lock(f"standby-{self._token}")

    def _lock(self, name: str) -> BaseFileLock:
        return FileLock(self._folder / f"{name}.lock", timeout=0, thread_local=False)

    @property
    def me(self) -> str:
        """The name under which this process owns rows."""
        if not self._own.is_locked:
            self._own.acquire()
        return self._token

    def alive(self, owner: str | None) -> bool:
        if owner == self._token:
            return True
        if not owner or not (self._folder / f"{owner}.lock").exists():
            return False
        if self._held(owner):
            return True
        self._discard(owner)
        return False

    @property
    def is_resident(self) -> bool:
        return self._resident.is_locked

    def become_resident(self) -> bool:
        if not self.is_resident:
            with suppress(Timeout):
                self._resident.acquire()
        return self.is_resident

    def resident_runs(self) -> bool:
        return self.is_resident or self._held("resident")

    def stand_by(self) -> None:
        """Announce that this process takes over when the resident exits."""
        self._standby.acquire()

    def successor_waits(self) -> bool:
        others = (path.stem for path in self._folder.glob("standby-*.lock") if self._token not in path.stem)
        return any(self.alive(name) for name in others)

    def close(self) -> None:
        self._resident.release(force=True)
        self._own.release(force=True)
        self._discard(self._token)
        if self._standby.is_locked:
            self._standby.release(force=True)
            self._discard(f"standby-{self._token}")

    def _held(self, name: str) -> bool:
        try:
            with self._lock(name):
                return False
        except Timeout:
            return True

    def _discard(self, name: str) -> None:
        with suppress(OSError):
            (self._folder / f"{name}.lock").unlink()
