"""The skills that are present, which of them are on, and importing one. None of this needs the database."""

from __future__ import annotations

import importlib
import importlib.util
import os
import re
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

from pulse_tui.config import config_file
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home
from pulse_tui.core.errors import BadInput, NotFound, did_you_mean
from pulse_tui.packs import installing
from pulse_tui.packs.discovery import Found, bundled_folder, in_folder, installed
from pulse_tui.sdk.pack import Pack

if TYPE_CHECKING:
    from pulse_tui.privacy.pack_rows import PackStorage, StorageOf

_PACK_NAME = re.compile(r"[a-z][a-z0-9_-]{0,22}")


class SkillFolders:
    def __init__(self, home: Home, config: ConfigFile, reserved: Collection[str] = ()) -> None:
        self._home = home
        self._config = config
        self._reserved = reserved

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
        if everything or set(config.enabled_packs) - {each.name for each in skills if not each.gives_way}:
            skills += self._installed
        own_names = {*config.mcpServers, *(each.name for each in skills if each.origin != "bundled")}
        skills = [each for each in skills if not (each.gives_way and each.name in own_names)]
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
        trusted = found.origin == "bundled" or found.name in config.enabled_packs or not found.has_code
        return trusted and found.name not in config.disabled_skills

    def descriptions(self) -> dict[str, str]:
        return {each.name: each.description for each in self.usable()}

    def usable(self) -> list[Found]:
        return [each for each in self.found() if not each.problem and self.is_enabled(each)]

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

    def create_pack(self, name: str) -> Path:
        """It is enabled at once, since its code is Pulse's own template."""
        taken = {*self._reserved, *self._config().mcpServers, *(each.key for each in self.found(everything=True))}
        if name.replace("-", "_") in taken:
            raise BadInput(f"The name '{name}' is taken.", f"See by what: pulse skills show {name}")
        folder = installing.create_pack(name, self._home)
        self.switch(name, True)
        return folder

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

    def named(self, name: str) -> Found:
        for everything in (False, True):
            if found := next((each for each in self.found(everything=everything) if each.name == name), None):
                return found
        raise NotFound(f"There is no skill '{name}'.", did_you_mean(name, {*self.descriptions(), *self._reserved}))

    def provider_of(self, contract: str) -> str | None:
        """The person's own pack comes before a bundled one."""
        return next((each.key for each in reversed(self.usable()) if contract in each.provides), None)

    def sensitive(self) -> list[str]:
        """Those that are off too, since what they said is still in conversations and notifications."""
        return [each.key for each in self.found() if each.is_sensitive]

    def check_is_on(self, tool: str) -> None:
        for found in self.found():
            if found.has_code and tool.startswith(f"{found.key}_") and not self.is_enabled(found):
                raise BadInput(
                    f"The pack '{found.name}' is off.", f"Switch it on with: pulse skills enable {found.name}"
                )

    def storage_of(self, owners: Collection[str]) -> list[PackStorage]:
        """How these packs' tables are forgotten. A bundled pack says so even while it is off; no other may run then."""
        from pulse_tui.privacy.pack_rows import PackStorage

        storage = []
        for found in self.found():
            may_run = found.origin == "bundled" or self.is_enabled(found)
            if found.key in owners and found.has_code and may_run and not found.problem:
                with suppress(Exception, SystemExit):  # its tables are then named among those that are left
                    storage.append(PackStorage(found.key, found.folder / "migrations", self._import(found).tables))
        return storage

    def _import(self, found: Found) -> Pack:
        return _imported(found)


def _imported(found: Found) -> Pack:
    if not _PACK_NAME.fullmatch(found.name):
        raise BadInput("Its folder's name must be up to 23 lower-case letters, digits and underscores.")
    if found.module:
        module = importlib.import_module(found.module)
    elif found.origin == "bundled":
        with _IMPORTING:
            module = _bundled_from_folder(found.name, found.folder)
    else:
        module = _from_folder(found.name, found.folder)
    if not isinstance(pack := getattr(module, "pack", None), Pack):
        raise BadInput(f"{found.folder / '__init__.py'} must define `pack = Pack()`.")
    for tool in pack.tools.values() if found.origin != "bundled" else ():
        _ = tool.parameters  # a signature that cannot be read should fail now, not in the middle of a chat
    return pack


def _from_folder(pack: str, folder: Path) -> ModuleType:
    """Under a name of its own, so that no pack claims a global one and a failed import leaves nothing behind."""
    name = f"pulse_pack_{pack.replace('-', '_')}_{os.urandom(4).hex()}"
    spec = importlib.util.spec_from_file_location(name, folder / "__init__.py")
    assert spec and spec.loader
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        for partial in [each for each in sys.modules if each.startswith(name)]:
            del sys.modules[partial]
        raise
    return module


_bundled_from_folder = cache(_from_folder)
"""Their code does not change under a running Pulse, and `pulse eval` opens a home for every task."""
_IMPORTING = threading.Lock()
"""Two threads that ask for a pack at once must be given the same one."""


def storage_in(home: Home) -> StorageOf:
    """For restoring and cleaning, which must work with a broken configuration too. Only bundled packs count then."""
    try:
        config = ConfigFile(home.config)
    except BadInput:
        config = ConfigFile(Path(os.devnull))
    return SkillFolders(home, config).storage_of
