"""Pages and small apps that a pack offers the person to open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol


@dataclass(frozen=True)
class Site:
    name: str
    state: str
    """stopped, starting, running or failed."""
    url: str
    problem: str
    folder: Path = Path()


class Hosting(Protocol):
    """The resident serves each site from an origin of its own, for as long as it is started."""

    async def sites(self) -> list[Site]: ...

    async def start(self, name: str, folder: Path, *, back_end: bool = False) -> Site:
        """Serve a folder's files or, with `back_end`, the WSGI `app` of its app.py, run in the sandbox.

        It waits until the site answers. Call it from a tool that has `needs_resident`.
        """

    async def stop(self, name: str) -> None: ...

    async def remove(self, name: str) -> None: ...

    async def install(self, name: str, packages: Sequence[str]) -> str:
        """Add packages for a site's back end: wheels only, so that none of their code runs here."""

    def log(self, name: str) -> str: ...
