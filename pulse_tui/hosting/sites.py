"""The list of sites, which any process can change, and the resident's work of matching it."""

from __future__ import annotations

import asyncio
import re
import shutil
import sys
from collections.abc import Sequence
from datetime import timedelta
from functools import partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from pulse_tui.actions.file_marks import FileMarks
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import BadInput, PulseError, describe
from pulse_tui.core.events import EventKind
from pulse_tui.core.text import one_line
from pulse_tui.safety.paths import PathGuard
from pulse_tui.sandbox.command_line import Confinement
from pulse_tui.sandbox.confinement import interpreter_files, kill_group, secrets_in
from pulse_tui.sdk.hosting import Site
from pulse_tui.store.database import Database
from pulse_tui.store.driver import Row
from pulse_tui.store.notifications import Outbox

# A name with extras and versions: no address, path or option.
_REQUIREMENT = re.compile(r"[A-Za-z0-9][\w.-]*(\[[\w,-]+\])?([<>=!~]=?[\w.*]+,?)*")
_WANTED = "state IN ('starting', 'running')"
_GIVEN_UP = "state = 'failed' AND has_run"
MOST_RESTARTS = 3
STEADY_AFTER = timedelta(minutes=10)
"""An app that has run for this long has all of its restarts again."""


class Sites:
    def __init__(self, home: Home, config: ConfigFile, db: Database, marks: FileMarks) -> None:
        self._home = home
        self._config = config
        self._db = db
        self._marks = marks
        self._running: dict[tuple[str, int], asyncio.Task[None]] = {}
        self._matching = asyncio.Lock()
        self._has_matched = False

    async def sites(self) -> list[Site]:
        return [_site(row) for row in await self._db.all("SELECT * FROM sites ORDER BY name")]

    async def start(self, name: str, folder: Path, *, back_end: bool = False) -> Site:
        sql = """INSERT INTO sites (name, folder, back_end, state) VALUES (?1, ?2, ?3, 'starting')
                 ON CONFLICT DO UPDATE SET folder = ?2, back_end = ?3, state = 'starting', starts = starts + 1,
                                           has_run = 0"""
        await self._db.write(sql, _checked(name), str(folder.resolve()), back_end)
        await self.match()
        while row := await self._db.one("SELECT * FROM sites WHERE name = ?", name):
            if row["state"] != "starting":
                return _site(row)
            await self._db.pause()
        raise PulseError(f"{name} was deleted as it started.", "Create it again.")

    async def stop(self, name: str) -> None:
        async with self._db.transaction():
            await self._db.write("UPDATE sites SET state = 'stopped', problem = '' WHERE name = ?", name)
            await self._db.emit(EventKind.SITE_STOPPED, site=name)

    async def remove(self, name: str) -> None:
        await self.stop(name)
        await self._db.write("DELETE FROM sites WHERE name = ?", name)
        shutil.rmtree(self._own(name), ignore_errors=True)

    async def install(self, name: str, packages: Sequence[str]) -> str:
        for package in packages:
            if not _REQUIREMENT.fullmatch(package) or package.endswith((".whl", ".gz", ".zip")):
                raise BadInput(f"'{package}' is not a package's name.", "Write it like flask or flask>=3.")
        pip = _installer()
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
            raise PulseError(
                f"The packages were not installed: {one_line(said[-400:], 400)}",
                "Check their names. Only those with a wheel can be installed.",
            )
        return f"Installed {', '.join(packages)}."

    def log(self, name: str) -> str:
        file = self._own(name) / "log"
        return file.read_bytes()[-6000:].decode(errors="replace") if file.exists() else ""

    async def match(self) -> None:
        """In the resident: run what should run, which after a restart is what ran before, and end the rest."""
        async with self._matching:  # a restart must free the port before it is taken again
            if not self._has_matched and await self._db.one(f"SELECT 1 FROM sites WHERE {_GIVEN_UP}"):
                await self._db.write(f"UPDATE sites SET state = 'starting' WHERE {_GIVEN_UP}")
            self._has_matched = True
            rows = await self._db.all(f"SELECT * FROM sites WHERE {_WANTED}")
            wanted = {(row["name"], row["starts"]): row for row in rows}
            await self._end([key for key in self._running if key not in wanted])
            for key in wanted.keys() - self._running.keys():
                self._running[key] = asyncio.create_task(self._hold(wanted[key]))

    async def close(self) -> None:
        await self._end(list(self._running))
        self._has_matched = False

    async def _end(self, keys: list[tuple[str, int]]) -> None:
        await cancel_all(self._running.pop(key) for key in keys)

    async def _hold(self, row: Row) -> None:
        """Keep one site running. A first start that fails is not repeated: whoever asked for it is told."""
        restarts = 0
        while True:
            began = self._db.clock.now()
            try:
                await self._run_until_it_exits(row)
                problem = "It exited."
            except Exception as error:
                problem = describe(error)
            if self._db.clock.now() - began >= STEADY_AFTER:
                restarts = 0
            if not row["has_run"] or restarts == MOST_RESTARTS:
                break
            if not await self._report(row, "starting", problem):
                return
            await self._db.clock.sleep(2**restarts)
            restarts += 1
        async with self._db.transaction():
            if await self._report(row, "failed", problem) and row["has_run"]:
                told = f"{row['name']} has stopped, and {restarts} restarts did not help. {problem}"
                await self._tell(f"{told} `pulse workspace logs {row['name']}` may say why.")

    async def _run_until_it_exits(self, row: Row) -> None:
        """`row` is kept up to date."""
        from pulse_tui.hosting.running import running

        name = row["name"]
        folder = Path(row["folder"])
        if folder.resolve() != folder:
            raise PulseError(f"{folder} now leads somewhere else.", "Put the folder itself back in place of the link.")
        confinement = None
        if row["back_end"]:
            if reason := await self._why_withheld(name, folder):
                raise PulseError(reason)
            hidden = [self._home.root, *secrets_in(folder, PathGuard.allowing(self._home, ()))]
            readable = [*interpreter_files(), self._own(name) / "packages"]
            confinement = Confinement(folder, self._config().limits.sandbox_memory_bytes, readable, hidden)
        why_withheld = partial(self._why_withheld, name, folder)
        async with running(folder, row["port"], confinement, self._own(name) / "log", why_withheld) as (port, ended):
            has_moved = row["has_run"] and port != row["port"]
            row.update(port=port, has_run=True)
            async with self._db.transaction():
                if await self._report(row, "running") and has_moved:
                    await self._tell(f"Another program has taken the port of {name}. It is now at {_address(port)}")
            await asyncio.shield(ended)

    async def _tell(self, text: str) -> None:
        await Outbox(self._db).add(text, "hosting")

    async def _why_withheld(self, name: str, folder: Path) -> str:
        """A file tool asks before it changes a served file, but what a confined command will change is not known."""
        if not await self._marks.marked([folder]):
            return ""
        return f"{name} was changed after outside content was read. Start it again in Pulse to see what changed."

    async def _report(self, row: Row, state: str, problem: str = "") -> bool:
        """False if it has been stopped or started anew since `row` was read."""
        sql = f"""UPDATE sites SET state = ?, port = ?, has_run = ?, problem = ?
                  WHERE name = ? AND starts = ? AND {_WANTED} RETURNING name"""
        async with self._db.transaction():
            values = (state, row["port"], row["has_run"], problem)
            if not await self._db.write(sql, *values, row["name"], row["starts"]):
                return False
            await self._db.emit(EventKind(f"site.{state}"), site=row["name"])
        return True

    def _own(self, name: str) -> Path:
        """Its packages and its log, out of reach of the app and of file tools."""
        (folder := self._home.root / "sites" / _checked(name)).mkdir(parents=True, exist_ok=True)
        return folder


def _address(port: int) -> str:
    return f"http://127.0.0.1:{port}/"


def _site(row: Row) -> Site:
    address = _address(row["port"]) if row["state"] == "running" else ""
    return Site(row["name"], row["state"], address, row["problem"], Path(row["folder"]))


def _installer() -> list[str]:
    if find_spec("pip"):
        return [sys.executable, "-P", "-m", "pip", "install"]
    if shutil.which("uv"):
        return ["uv", "pip", "install", "--python", sys.executable]
    raise PulseError("Installing packages needs pip or uv.", "Install one of them.")


def _checked(name: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,39}", name):
        raise BadInput(f"'{name}' cannot be a site's name.", "Use lower-case letters, digits and dashes.")
    return name
