"""Which files a tool may touch. Every path here has had its symbolic links resolved."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from pulse_tui.config.home import Home
from pulse_tui.core.errors import BadInput

_TEMPLATES = (".example", ".sample", ".template")


def _within(path: Path, folder: Path) -> bool:
    # Most Macs and Windows ignore case, so `.SSH` must be guarded like `.ssh`.
    return Path(str(path).casefold()).is_relative_to(str(folder).casefold())


@dataclass(frozen=True)
class PathGuard:
    home: Home
    allowed: tuple[Path, ...]

    @classmethod
    def allowing(cls, home: Home, folders: Iterable[str]) -> PathGuard:
        return cls(home, tuple((home.workspace / Path(each).expanduser()).resolve() for each in (".", *folders)))

    def resolve(self, path: Path) -> Path:
        try:
            return (self.home.workspace / path.expanduser()).resolve()
        except (OSError, RuntimeError, ValueError) as error:
            raise BadInput(
                f"{str(path)!r} is not a usable path: {error}.", "Check its spelling, and any links in it."
            ) from error

    def refusal(self, path: Path) -> str:
        """Why the path is off limits, even inside an allowed folder; empty if it is not."""
        name = path.name.casefold()
        home = self.home
        if name == ".envrc" or ((name.endswith(".env") or name.startswith(".env.")) and not name.endswith(_TEMPLATES)):
            return "" if path.is_dir() else ".env files hold secrets"
        if ".ssh" in (part.casefold() for part in path.parts) or _within(path, (Path.home() / ".ssh").resolve()):
            return "~/.ssh holds keys"
        if path.parts[1:2] == ("proc",):
            return "/proc shows the secrets of running programs"
        open_to_tools = path.is_relative_to(home.workspace.resolve()) or self.is_skill(path)
        linked = any(_within(path, each.resolve()) for each in (home.config, home.keys, home.database, home.backups))
        if linked or (_within(path, home.root) and not open_to_tools):
            return "Pulse's own configuration, keys and data are closed to tools"
        return ""

    def is_skill(self, path: Path) -> bool:
        linked = (each for each in self.home.skills.glob("*") if each.is_symlink())
        return any(_within(path, folder.resolve()) for folder in (self.home.skills, *linked))

    def is_allowed(self, path: Path) -> bool:
        return any(path.is_relative_to(folder) for folder in self.allowed)

    def shown(self, path: Path) -> str:
        return str(path.relative_to(self.allowed[0])) if path.is_relative_to(self.allowed[0]) else str(path)
