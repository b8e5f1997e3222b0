"""The list of sites, which any process can change, and the resident's work of matching it."""

from __future__ import annotations

import asyncio
import re
import shutil
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pulse_tui.core.config_file import ConfigFile
from pulse_tui.core.errors import BadInput, PulseError, describe
from pulse_tui.core.home import Home
from pulse_tui.core.text import one_line
from pulse_tui.safety.paths import PathGuard
from pulse_tui.safety.sandbox import Cell
from pulse_tui.sdk.hosting import Site
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row
from pulse_tui.tools.confinement import interpreter_files, kill_group, secrets_in

# A name with extras and versions: no address, path or option.
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?([<>=!~]=?[\w.*]+,?)*")


class Sites:
    def __init__(self, home: Home, config: ConfigFile, db: Database) -> None:
        self._home, self._config, self._db = home, config, db
        self._running: dict[tuple[str, int], asyncio.Task[None]] = {}

    async def sites(self) -> list[Site]:
        return [
            Site(
                row["name"],
                row["state"],
                f"http://127.0.0.1:{row['port']}/" * (row["state"] == "running"),
                row["problem"],
            )
            for row in await self._db.all("SELECT * FROM sites ORDER BY name")
        ]

    async def start(self, name: str, folder: Path, *, back_end: bool = False) -> Site:
        sql = """INSERT INTO sites (name, folder, back_end, state) VALUES (?1, ?2, ?3, 'starting')
                 ON CONFLICT DO UPDATE SET folder = ?2, back_end = ?3, state = 'starting', starts = starts + 1"""
        await self._db.write(sql, _checked(name), str(folder.resolve()), back_end)
        await self.match()
        while (site := {each.name: each for each in await self.sites()}[name]).state == "starting":
            await self._db.pause()
        return site

    async def stop(self, name: str) -> None:
        await self._set(name, "stopped")

    async def remove(self, name: str) -> None:
        await self.stop(name)
        await self._db.write("DELETE FROM sites WHERE name = ?", name)
        shutil.rmtree(self._own(name), ignore_errors=True)

    async def install(self, name: str, packages: Sequence[str]) -> str:
        if (
            odd := next(
                (
                    each
                    for each in packages
                    if not _REQUIREMENT.fullmatch(each) or each.endswith((".whl", ".gz", ".zip"))
                ),
                None,
            )
        ) is not None:
            raise BadInput(f"'{odd}' is not a package's name.", "Write it like flask or flask>=3.")
        if not (find_spec("pip") or shutil.which("uv")):
            raise PulseError("Installing packages needs pip or uv.")
        pip = (
            [sys.executable, "-P", "-m", "pip", "install"]
            if find_spec("pip")
            else ["uv", "pip", "install", "--python", sys.executable]
        )
        options = ["--only-binary", ":all:", "--upgrade", "--target", str(self._own(name) / "packages")]
        pipes: dict[str, Any] = {
            "stdin": asyncio.subprocess.DEVNULL,
            "stdout": asyncio.subprocess.PIPE,
            "stderr": asyncio.subprocess.STDOUT,
        }
        process = await asyncio.create_subprocess_exec(
            *pip, *options, *packages, cwd=self._own(name), start_new_session=True, **pipes
        )
        try:
            said = (await process.communicate())[0].decode(errors="replace")
        finally:
            await kill_group(process)
        if process.returncode:
            raise PulseError(f"The packages were not installed: {one_line(said[-400:], 400)}")
        return f"Installed {', '.join(packages)}."

    def log(self, name: str) -> str:
        file = self._own(name) / "log"
        return file.read_bytes()[-6000:].decode(errors="replace") if file.exists() else ""

    async def match(self) -> None:
        """In the resident: run what should run, which after a restart is what ran before, and end the rest."""
        wanted = {
            (row["name"], row["starts"]): row
            for row in await self._db.all("SELECT * FROM sites WHERE state IN ('starting', 'running')")
        }
        await self._end([key for key in self._running if key not in wanted])
        for key in wanted.keys() - self._running.keys():
            self._running[key] = asyncio.create_task(self._hold(wanted[key]))

    async def close(self) -> None:
        await self._end(list(self._running))

    async def _end(self, keys: list[tuple[str, int]]) -> None:
        for task in (tasks := [self._running.pop(key) for key in keys]):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    async def _hold(self, row: Row) -> None:
        from pulse_tui.tools.hosting.running import running

        name, folder = row["name"], Path(row["folder"])
        try:
            if folder.resolve() != folder:
                raise PulseError(f"{folder} now leads somewhere else.")
            hidden = [self._home.root, *secrets_in(folder, PathGuard.allowing(self._home, ()))]
            readable = [*interpreter_files(), self._own(name) / "packages"]
            cell = (
                Cell(folder, self._config().limits.sandbox_memory_bytes, readable, hidden) if row["back_end"] else None
            )
            async with running(folder, row["port"], cell, self._own(name) / "log") as (port, ended):
                await self._set(name, "running", port=port)
                await asyncio.shield(ended)
            raise PulseError("It exited.")
        except Exception as error:
            await self._set(name, "failed", problem=describe(error))

    async def _set(self, name: str, state: str, port: int | None = None, problem: str = "") -> None:
        async with self._db.transaction():
            await self._db.write(
                "UPDATE sites SET state = ?, port = coalesce(?, port), problem = ? WHERE name = ?",
                state,
                port,
                problem,
                name,
            )
            await self._db.emit(f"site.{state}", site=name)

    def _own(self, name: str) -> Path:
        """Its packages and its log, out of reach of the app and of file tools."""
        (folder := self._home.root / "sites" / _checked(name)).mkdir(parents=True, exist_ok=True)
        return folder


def _checked(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise BadInput(f"'{name}' cannot be a site's name.", "Use lower-case letters, digits and dashes.")
    return name
