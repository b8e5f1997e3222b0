"""Loading a pack when it is first needed."""

from __future__ import annotations

import asyncio
from collections.abc import Collection
from contextlib import suppress

from pulse_tui.actions.needs import Listing, Need, examples_in
from pulse_tui.actions.registry import Skill
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home
from pulse_tui.core.errors import BadInput, describe
from pulse_tui.packs.discovery import Found
from pulse_tui.packs.dormancy import Dormancy
from pulse_tui.packs.folders import SkillFolders
from pulse_tui.packs.outline import outline_of
from pulse_tui.sdk.pack import Pack
from pulse_tui.search.records import RecordIndex
from pulse_tui.store.database import Database
from pulse_tui.store.migrations import migrate
from pulse_tui.store.pack_tables import has_rows


class PackLoader(SkillFolders):
    def __init__(self, home: Home, config: ConfigFile, db: Database, reserved: Collection[str]) -> None:
        super().__init__(home, config, reserved)
        self._db = db
        self.dormancy = Dormancy(home, config, db)
        self._loaded: dict[str, Pack] = {}
        self._stamps: dict[str, str] = {}

    async def listing(self) -> Listing:
        """No pack is imported for this."""
        needs: list[Need] = []
        for found in self.usable():
            with suppress(BadInput, OSError):  # `pulse doctor` reports a broken one
                examples = examples_in(found.folder, found.name)
                needs += examples
                if not found.has_code:
                    needs.append(Need.of_skill(found.name, found.description))
                elif not examples:
                    needs += _needs_by_docstring(found)
        return Listing(tuple(needs))

    async def at_hand(self) -> list[Skill]:
        skills = []
        for found in self.usable():
            if found.at_hand and not found.is_sensitive and await has_rows(self._db, found.at_hand):
                with suppress(BadInput):
                    skills.append(await self.load(found.name))
        return skills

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
                from pulse_tui.packs.validation import check_declarations

                stamp = found.code_stamp()
                pack = await self._import_aside(found)
                await migrate(self._db, self._home.backups, found.key, found.folder / "migrations")
                await check_declarations(self._db, found, pack)
                self._loaded[name] = pack
                self._stamps[name] = stamp
            skill = Skill(name, found.description, found.instructions, self._loaded[name], found.folder)
            self._config()
            self._config.document.validate(skill.pack.settings, ("packs", skill.pack.name))
        except (Exception, SystemExit) as error:
            raise BadInput(
                f"The skill '{name}' is broken: {describe(error)}",
                for_person=f"Mend it, or switch it off with: pulse skills disable {name}",
            ) from error
        return skill

    async def _import_aside(self, found: Found) -> Pack:
        """Importing a bundled pack would stop the screen for a tenth of a second. Another's may expect the loop."""
        return await asyncio.to_thread(self._import, found) if found.origin == "bundled" else self._import(found)

    def loaded_stamp(self, name: str) -> str:
        """The stamp of a pack's code as this process imported it."""
        return self._stamps[name]

    def _was_replaced(self, found: Found) -> bool:
        """A running Pulse must not go on with the code of a pack that was removed and added again."""
        return found.origin in ("home", "folder") and found.code_stamp() != self._stamps[found.name]

    async def load_all(self) -> tuple[list[Skill], dict[str, str]]:
        """Every enabled pack that loads, dormant ones too, and what is wrong with each of the rest."""
        return await self.load_each(list(filter(self.is_enabled, self.found())))

    async def in_use(self) -> list[Found]:
        """With the skills that cannot even be read, so that those are reported."""
        enabled = list(filter(self.is_enabled, self.found()))
        packs = await self.dormancy.awake_among([each for each in enabled if each.has_code])
        return [each for each in enabled if each.problem or each in packs]

    async def awake(self) -> list[Skill]:
        return (await self.load_each(await self.in_use()))[0]

    async def dormant(self) -> list[Found]:
        in_use = await self.in_use()
        return [each for each in self.usable() if each.has_code and each not in in_use]

    async def connections(self) -> dict[str, bool]:
        connecting = [each for each in self.usable() if each.connects]
        in_use = await self.dormancy.awake_among(connecting)
        return {each.connects: each in in_use for each in connecting}

    async def wake(self, pack: str) -> None:
        """Given a pack's key. Pulse's own skills and servers have no folder, and are passed over."""
        if any(each.name == pack for each in self._loaded.values()):
            await self.dormancy.wake(pack)

    async def index_records(self) -> None:
        """Of the packs that are loaded anyway, so that a search seldom has to catch up."""
        for pack in list(self._loaded.values()):
            for records in pack.records:
                await RecordIndex(self._db).catch_up(records)

    async def load_for_forgetting(self, key: str) -> Pack | None:
        """A bundled pack that is off still has to take what was forgotten out of its files."""
        for found in self.found():
            if found.key == key and self.is_enabled(found):
                return (await self.load(found.name)).pack
            if found.key == key and found.origin == "bundled":
                return Skill(found.name, "", "", self._import(found)).pack
        return None

    async def load_each(self, chosen: list[Found]) -> tuple[list[Skill], dict[str, str]]:
        skills = []
        problems = {}
        for found in chosen:
            try:
                if found.problem:
                    raise BadInput(found.problem)
                if found.has_code:
                    skills.append(await self.load(found.name))
            except BadInput as error:
                problems[found.name] = str(error)
        return skills, problems

    def _import(self, found: Found) -> Pack:
        is_current = found.name in self._loaded and not self._was_replaced(found)
        return self._loaded[found.name] if is_current else super()._import(found)


def _needs_by_docstring(found: Found) -> list[Need]:
    tools = outline_of(found).tools
    needs = [Need.of_tool(f"{found.key}_{name}", " ".join(text.split()), found.name) for name, text in tools.items()]
    return needs or [Need.of_skill(found.name, found.description)]
