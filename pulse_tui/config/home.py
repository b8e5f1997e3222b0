"""Where Pulse keeps things."""

from __future__ import annotations

import functools
import os
import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from pulse_tui.core.errors import BadInput

APP = "pulse-tui"
CHILD_MARKER = "PULSE_TUI_CHILD"
_DRAFTS = f".{'[0-9a-f]' * 12}.part"
_ABANDONED_SECONDS = 600
"""No write takes this long, so the process that began such a draft has died."""


@dataclass(frozen=True)
class Home:
    root: Path

    @classmethod
    def locate(cls) -> Home:
        chosen = os.environ.get("PULSE_HOME")
        return cls(Path(chosen or platformdirs.user_data_dir(APP, appauthor=False)).expanduser().resolve())

    def create(self) -> None:
        try:
            self.root.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self.root.stat().st_mode & 0o077 and not self.database.exists():
                self.root.chmod(0o700)
            for folder in (self.workspace, self.skills, self.locks):
                folder.mkdir(exist_ok=True)
        except OSError as error:
            raise BadInput(
                f"Cannot use {self.root} as Pulse's folder: {error.strerror}.",
                "Set PULSE_HOME to a folder that you can write to.",
            ) from error

    @property
    def config(self) -> Path:
        return self.root / "config.yaml"

    @property
    def database(self) -> Path:
        return self.root / "pulse.db"

    @property
    def keys(self) -> Path:
        return self.root / "keys.json"

    @property
    def workspace(self) -> Path:
        return self.root / "workspace"

    @property
    def skills(self) -> Path:
        return self.root / "skills"

    @property
    def packs(self) -> Path:
        return self.root / "packs"

    @property
    def backups(self) -> Path:
        return self.root / "backups"

    @property
    def locks(self) -> Path:
        return self.root / "locks"


def model_cache() -> Path:
    """Downloaded models, shared by all homes."""
    return Path(platformdirs.user_cache_dir(APP, appauthor=False)) / "models"


def started_by_pulse() -> bool:
    """Whether this process descends from a command that Pulse ran, and so may be a model's doing."""
    return CHILD_MARKER in os.environ


def require_person(act: str) -> None:
    if started_by_pulse():
        raise BadInput(f"A command that Pulse started cannot {act}.", "Do it from your own terminal.")


def replace_file(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write a whole file or leave the old one as it was. An existing file keeps its permissions."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    _remove_abandoned_drafts(path.parent, period=time.time() // _ABANDONED_SECONDS)
    draft = path.with_name(f".{os.urandom(6).hex()}.part")
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copymode(path, draft)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


@functools.lru_cache
def _remove_abandoned_drafts(folder: Path, period: float) -> None:
    """Or a hidden copy would stay for good. It looks once in a period, however many files are written there."""
    for draft in folder.glob(_DRAFTS):
        with suppress(OSError):
            if time.time() - draft.stat().st_mtime > _ABANDONED_SECONDS:
                draft.unlink()
