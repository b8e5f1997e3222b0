"""The skills that are present, and loading one when it is first needed."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from types import ModuleType

from pulse_tui.actions.needs import Listing, Need, examples_in
from pulse_tui.actions.registry import Skill
from pulse_tui.config import config_file
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home
from pulse_tui.core.errors import BadInput, NotFound, describe, did_you_mean
from pulse_tui.packs import installing
from pulse_tui.packs.discovery import Found, bundled_folder, in_folder, installed
from pulse_tui.sdk.pack import Pack
from pulse_tui.store.database import Database
from pulse_tui.store.migrations import migrate

_PACK_NAME = re.compile(r"[a-z][a-z0-9_-]{0,22}")


class PackLoader:
    def __init__(self, home: Home, config: ConfigFile, db: Database, reserved: Collection[str]) -> None:
        self._home = home
        self._config = config
        self._db = db
        self._reserved = reserved
        self._loaded: dict[str, Pack] = {}
        self._stamps: dict[str, str] = {}

    @cached_property
    def _bundled(self) -> list[Found]:
        return in_folder(bundled_folder(), "bundled")

    @cached_property
    def _installed(self) -> list[Found]:
        return list(installed())

    def found(self, *, everything: bool = False) -> list[Found]:
        """Installed packages are slow to list, so they are left out until one could be enabled."""
        config = self._config()
        folders = [self._home.root / Path(folder).expanduser() for folder in config.skill_folders]
        skills = [*self._bundled, *in_folder(self._home.skills, "home")]
        skills += [each for folder in folders for each in in_folder(folder, "folder")]
        if everything or set(config.enabled_packs) - {each.name for each in skills}:
            skills += self._installed
        return list(self._without_clashes(skills))

    def _without_clashes(self, skills: list[Found]) -> Iterator[Found]:
        """The first of a name is used. A plain skill named like a pack keeps its own under 'my-NAME'."""
        taken: dict[str, Found] = {}
        for each in skills:
            first = taken.get(each.name.replace("-", "_"))
            if first and first.has_code and not each.has_code:
                each = replace(each, name=f"my-{each.name}", warnings=(*each.warnings, "a pack has its name"))
            key = each.name.replace("-", "_")
            if key in taken or (each.has_code and key in self._reserved):
                remedy = f"Rename {each.folder}" if each.has_code else f"Change it in {each.folder / 'SKILL.md'}"
                each = replace(each, problem=f"The name '{each.name}' is taken. {remedy}.")
            yield each
            taken.setdefault(key, each)

    def is_enabled(self, found: Found) -> bool:
        """A pack's code runs with all of Pulse's rights, so the person has to ask for it by name."""
        config = self._config()
        trusted = found.origin == "bundled" or not found.has_code or found.name in config.enabled_packs
        return trusted and found.name not in config.disabled_skills

    def descriptions(self) -> dict[str, str]:
        return {each.name: each.description for each in self.usable()}

    def usable(self) -> list[Found]:
        return [each for each in self.found() if not each.problem and self.is_enabled(each)]

    async def listing(self) -> Listing:
        """A pack that has example requests is not imported for this."""
        needs: list[Need] = []
        for found in self.usable():
            with suppress(BadInput, OSError):  # `pulse doctor` reports a broken one
                examples = examples_in(found.folder, found.name)
                needs += examples
                if not found.has_code:
                    needs.append(Need.of_skill(found.name, found.description))
                elif not examples:
                    tools = (await self.load(found.name)).pack.tools.values()
                    needs += [Need.of_tool(tool.name, tool.description, found.name) for tool in tools]
        return Listing(tuple(needs))

    async def at_hand(self) -> list[Skill]:
        skills = []
        for found in self.usable():
            if found.at_hand and await self._has_rows(found.at_hand):
                with suppress(BadInput):
                    skills.append(await self.load(found.name))
        return skills

    async def _has_rows(self, table: str) -> bool:
        sql = """SELECT format('"%w"', name) FROM sqlite_schema WHERE type = 'table' AND name = ?"""
        quoted = await self._db.value(sql, table)
        return bool(quoted and await self._db.one(f"SELECT 1 FROM {quoted} LIMIT 1"))

    def switch(self, name: str, enabled: bool) -> None:
        found = self.named(name)
        needs_consent = found.has_code and found.origin != "bundled"
        self._list(name, enabled_packs=enabled and needs_consent, disabled_skills=not enabled and not needs_consent)

    def add(self, found: Found) -> Path:
        """Copy in and enable a skill that the person has seen."""
        present = self.found(everything=True)
        if found.has_code:
            taken = {*self._reserved, *(each.name for each in present)}
        else:
            taken = {each.name for each in present if not each.has_code}
        if found.name in taken:
            raise BadInput(f"The name '{found.name}' is taken.", f"See by what: pulse skills show {found.name}")
        target = installing.install(found, self._home)
        # Beside a pack of its name it goes by another, and that pack must stay as it was switched.
        name = next(each.name for each in self.found() if each.folder == target)
        self._list(name, enabled_packs=found.has_code, disabled_skills=False)
        return target

    def remove(self, name: str) -> None:
        """Consent goes with it, so that another pack of that name does not inherit it."""
        installing.remove(self.named(name))
        self._list(name, enabled_packs=False, disabled_skills=False)

    def _list(self, name: str, **lists: bool) -> None:
        changes: dict[tuple[str, ...], object] = {}
        for key, belongs in lists.items():
            listed = getattr(self._config(), key)
            if belongs and name not in listed:
                changes[(key,)] = [*listed, name]
            elif not belongs and name in listed:
                changes[(key,)] = [each for each in listed if each != name] or None
        if changes:
            config_file.change(self._config.path, changes)

    async def load(self, name: str) -> Skill:
        found = self.named(name)
        if not self.is_enabled(found):
            raise BadInput(f"The skill '{name}' is not enabled.", f"Read it, then run: pulse skills enable {name}")
        try:
            if found.problem:
                raise BadInput(found.problem)
            if not found.has_code:
                return Skill(name, found.description, found.instructions, Pack(), found.folder)
            if name not in self._loaded or self._was_replaced(found):
                stamp = found.code_stamp()
                pack = _imported(found)
                await migrate(self._db, self._home.backups, name.replace("-", "_"), found.folder / "migrations")
                self._loaded[name] = pack
                self._stamps[name] = stamp
            skill = Skill(name, found.description, found.instructions, self._loaded[name], found.folder)
            self._config()
            self._config.document.validate(skill.pack.settings, ("packs", skill.pack.name))
        except (Exception, SystemExit) as error:
            raise BadInput(f"The skill '{name}' is broken: {describe(error)}") from error
        return skill

    def loaded_stamp(self, name: str) -> str:
        """The stamp of a pack's code as this process imported it."""
        return self._stamps[name]

    def _was_replaced(self, found: Found) -> bool:
        """A running Pulse must not go on with the code of a pack that was removed and added again."""
        return found.origin in ("home", "folder") and found.code_stamp() != self._stamps[found.name]

    async def load_all(self) -> tuple[list[Skill], dict[str, str]]:
        """Every enabled pack that loads, and what is wrong with each of the rest."""
        skills = []
        problems = {}
        for found in filter(self.is_enabled, self.found()):
            try:
                if found.problem:
                    raise BadInput(found.problem)
                skills += [await self.load(found.name)] if found.has_code else []
            except BadInput as error:
                problems[found.name] = str(error)
        return skills, problems

    def named(self, name: str) -> Found:
        for everything in (False, True):
            if found := next((each for each in self.found(everything=everything) if each.name == name), None):
                return found
        raise NotFound(f"There is no skill '{name}'.", did_you_mean(name, {*self.descriptions(), *self._reserved}))


def _imported(found: Found) -> Pack:
    if not _PACK_NAME.fullmatch(found.name):
        raise BadInput("Its folder's name must be up to 23 lower-case letters, digits and underscores.")
    module = importlib.import_module(found.module) if found.module else _from_folder(found)
    if not isinstance(pack := getattr(module, "pack", None), Pack):
        raise BadInput(f"{found.folder / '__init__.py'} must define `pack = Pack()`.")
    for tool in pack.tools.values() if found.origin != "bundled" else ():
        _ = tool.parameters  # a signature that cannot be read should fail now, not in the middle of a chat
    return pack


def _from_folder(found: Found) -> ModuleType:
    """Under a name of its own, so that no pack claims a global one and a failed import leaves nothing behind."""
    name = f"pulse_pack_{found.name.replace('-', '_')}_{os.urandom(4).hex()}"
    spec = importlib.util.spec_from_file_location(name, found.folder / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        for partial in [each for each in sys.modules if each.startswith(name)]:
            del sys.modules[partial]
        raise
    return module
