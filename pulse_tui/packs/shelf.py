"""The skills that are present, and loading one when it is first needed."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from types import ModuleType

from pulse_tui.actions.registry import Skill
from pulse_tui.core import config_file
from pulse_tui.core.config_file import ConfigFile
from pulse_tui.core.errors import BadInput, describe, did_you_mean
from pulse_tui.core.home import Home
from pulse_tui.packs.discovery import Found, bundled_folder, in_folder, installed
from pulse_tui.sdk.pack import Pack
from pulse_tui.store.database import Database
from pulse_tui.store.migrations import migrate

_PACK_NAME = re.compile(r"[a-z][a-z0-9_-]{0,22}")


class Shelf:
    def __init__(self, home: Home, config: ConfigFile, db: Database, reserved: Collection[str]) -> None:
        self._home, self._config, self._db, self._reserved = home, config, db, reserved
        self._loaded: dict[str, Pack] = {}

    @cached_property
    def _bundled(self) -> list[Found]:
        return in_folder(bundled_folder(), "bundled")

    @cached_property
    def _installed(self) -> list[Found]:
        return list(installed())

    def found(self, *, everything: bool = False) -> list[Found]:
        """Installed packages are slow to list, so they are left out until one could be enabled."""
        skills = [*self._bundled, *in_folder(self._home.skills, "home")]
        if everything or set(self._config().enabled_packs) - {each.name for each in skills}:
            skills += self._installed
        taken, checked = {*self._reserved}, []
        for each in skills:
            clash = each.name.replace("-", "_") in taken
            problem = f"The name '{each.name}' is taken. Rename {each.folder}." if clash else each.problem
            checked.append(replace(each, problem=problem))
            taken.add(each.name.replace("-", "_"))
        return checked

    def is_enabled(self, found: Found) -> bool:
        """A pack's code runs with all of Pulse's rights, so the person has to ask for it by name."""
        return found.origin == "bundled" or not found.has_code or found.name in self._config().enabled_packs

    def descriptions(self) -> dict[str, str]:
        return {each.name: each.description for each in self.found() if not each.problem and self.is_enabled(each)}

    def switch(self, name: str, enabled: bool) -> None:
        found = self._named(name)
        if found.origin == "bundled" or not found.has_code:
            raise BadInput(f"'{name}' is always available.", "Only packs that you added are enabled or disabled.")
        others = [each for each in self._config().enabled_packs if each != name]
        config_file.change(self._config.path, {("enabled_packs",): [*others, name] if enabled else others or None})

    async def load(self, name: str) -> Skill:
        found = self._named(name)
        if not self.is_enabled(found):
            raise BadInput(f"The pack '{name}' is not enabled.", f"Read its code, then run: pulse skills enable {name}")
        try:
            if found.problem:
                raise BadInput(found.problem)
            if name not in self._loaded:
                pack = _imported(found) if found.has_code else Pack()
                await migrate(self._db, self._home.backups, name.replace("-", "_"), found.folder / "migrations")
                self._loaded[name] = pack
            skill = Skill(name, found.description, found.instructions, self._loaded[name])
            self._config()
            self._config.document.validate(skill.pack.settings, ("packs", skill.pack.name))
        except (Exception, SystemExit) as error:
            raise BadInput(f"The pack '{name}' is broken: {describe(error)}") from error
        return skill

    async def load_all(self) -> tuple[list[Skill], dict[str, str]]:
        """Every enabled pack that loads, and what is wrong with each of the rest."""
        skills, problems = [], {}
        for found in filter(self.is_enabled, self.found()):
            try:
                if found.problem:
                    raise BadInput(found.problem)
                skills.append(await self.load(found.name))
            except BadInput as error:
                problems[found.name] = str(error)
        return skills, problems

    def _named(self, name: str) -> Found:
        for everything in (False, True):
            if found := next((each for each in self.found(everything=everything) if each.name == name), None):
                return found
        raise BadInput(f"There is no skill '{name}'.", did_you_mean(name, {*self.descriptions(), *self._reserved}))


def _imported(found: Found) -> Pack:
    if not _PACK_NAME.fullmatch(found.name):
        raise BadInput("Its folder's name must be up to 23 lower-case letters, digits and underscores.")
    module = importlib.import_module(found.module) if found.module else _from_folder(found)
    if not isinstance(pack := getattr(module, "pack", None), Pack):
        raise BadInput(f"{found.folder / '__init__.py'} must define `pack = Pack()`.")
    for tool in pack.tools.values():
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
