"""The configured servers. Each starts once to list its tools, and after that only when it is used."""

from __future__ import annotations

import asyncio
import hashlib
import json
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from fnmatch import fnmatchcase
from functools import partial
from typing import TYPE_CHECKING

from pulse_tui.actions.execution import Failed
from pulse_tui.actions.needs import Listing, Need
from pulse_tui.actions.registry import Skill
from pulse_tui.actions.results import as_text
from pulse_tui.actions.schema_tool import SchemaTool, plain_name
from pulse_tui.config import config_file
from pulse_tui.config.config_file import ConfigFile
from pulse_tui.config.home import Home, require_person
from pulse_tui.config.secrets import STORED, Secrets
from pulse_tui.config.settings import McpServer
from pulse_tui.core.errors import BadInput, NotFound, PulseError, did_you_mean
from pulse_tui.core.events import EventKind
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import one_line
from pulse_tui.mcp_client.authorisation import Authorisation
from pulse_tui.mcp_client.connection import Connection
from pulse_tui.mcp_client.library import Library
from pulse_tui.mcp_client.remembered import Remembered
from pulse_tui.mcp_client.results import pictures_in, value_of
from pulse_tui.oauth.redirect import SignInGuide
from pulse_tui.sdk import Effect, Intent, Pack, Result
from pulse_tui.store.database import Database

if TYPE_CHECKING:
    from mcp import types

FRESH_SECONDS = 1.0
"""A list of tools is asked for again after this, and after every call, so no change can go unnoticed."""
LONGEST_FIRST_LISTING = 10
"""Seconds that a message waits for a new server. A slower one is listed when a model or the person loads it."""


class Servers:
    def __init__(
        self, home: Home, config: ConfigFile, secrets: Secrets, db: Database, reserved: Callable[[], set[str]]
    ) -> None:
        self._home = home
        self._config = config
        self._secrets = secrets
        self._db = db
        self._reserved = reserved
        self._connections: dict[str, Connection] = {}
        self._loaded: dict[str, tuple[float, Skill]] = {}
        self._remembered = Remembered(db)

    def name_of(self, written: str) -> str:
        """What its tools start with. One named like a skill that has tools gets 'mcp_' in front."""
        name = plain_name(written)[:24]
        # 'memory_work' too, or a rule for memory_* would cover its tools.
        clashes = any(f"{name}_".startswith(f"{taken}_") for taken in self._reserved())
        return f"mcp_{name}" if clashes else name

    def configured(self) -> dict[str, McpServer]:
        """The servers that are switched on. Of two whose names come out alike, the first is used."""
        config = self._config()
        found = dict[str, McpServer]()
        for written, server in config.mcpServers.items():
            name = self.name_of(written)
            if not server.disabled and {written, name}.isdisjoint(config.disabled_skills):
                found.setdefault(name, server)
        return found

    def add(self, servers: Mapping[str, JsonObject]) -> list[str]:
        """Write them into the configuration. Returns the names that they go by."""
        taken = {self.name_of(key) for key in self._config().mcpServers}
        names = list(map(self.name_of, servers))
        for name in names:
            if name in taken:
                raise BadInput(f"There is already a server '{name}'.", f"Remove it first: pulse mcp remove {name}")
            taken.add(name)
        config_file.change(self._config.path, {("mcpServers", key): each for key, each in servers.items()})
        return names

    async def remove(self, name: str) -> None:
        """Its sign-in goes with it."""
        key = self._key_of(name)
        authorisation = self._authorisation(self.name_of(key), self._config().mcpServers[key])
        config_file.change(self._config.path, {("mcpServers", key): None})
        with suppress(PulseError):
            await authorisation.sign_out()

    def authorisation(self, name: str) -> Authorisation:
        return self._authorisation(name, self._settings_of(name))

    def library(self, name: str) -> Library:
        self._settings_of(name)
        return Library(name, partial(self._connection, name))

    def use_client(self, name: str, issuer: str, client_id: str, client_secret: str) -> None:
        """Sign in as a client that the person has registered with the issuer."""
        place = ("mcpServers", self._key_of(name), "oauth")
        own = self._settings_of(name).oauth.model_dump(mode="json", exclude_defaults=True)
        own |= {"client_id": client_id, "issuer": issuer}
        if client_secret:
            self._secrets.store(f"mcp-{name}-client-secret", client_secret)
            own["client_secret"] = f"{STORED}mcp-{name}-client-secret"
        config_file.change(self._config.path, {place: own})

    async def sign_in(self, name: str, guide: SignInGuide) -> Skill:
        """Its tools are then listed, so that the next message can be offered them."""
        await self.authorisation(name).sign_in(guide)
        self._loaded.pop(name, None)
        if connection := self._connections.pop(name, None):
            await connection.close()
        return await self.load(name)

    def _authorisation(self, name: str, settings: McpServer) -> Authorisation:
        return Authorisation(name, settings, self._home, self._secrets, self._db)

    def _settings_of(self, name: str) -> McpServer:
        if name not in self.configured():
            raise NotFound(f"There is no server '{name}'.", did_you_mean(name, self.configured()))
        return self.configured()[name]

    def _key_of(self, name: str) -> str:
        """As it is written in the configuration."""
        keys = list(self._config().mcpServers)
        written = {self.name_of(key): key for key in keys} | {key: key for key in keys}
        if name not in written:
            raise NotFound(f"There is no server '{name}'.", did_you_mean(name, written))
        return written[name]

    def descriptions(self) -> dict[str, str]:
        return {name: each.description or "Tools of an MCP server." for name, each in self.configured().items()}

    async def listing(self) -> Listing:
        described = self.descriptions()
        known = {name: await self._remembered.get(name, server) or [] for name, server in self.configured().items()}
        needs = [Need.of_tool(spec.name, spec.description, name) for name, specs in known.items() for spec in specs]
        needs += [Need.of_skill(name, text) for name, text in described.items()]
        return Listing(tuple(needs), tuple(spec for specs in known.values() for spec in specs))

    async def list_new(self) -> None:
        """Start each server that has never said what tools it has."""
        await asyncio.gather(*(self._list_once(name, server) for name, server in self.configured().items()))

    async def _list_once(self, name: str, server: McpServer) -> None:
        if await self._remembered.get(name, server) is None:
            await self._remembered.keep(name, server, ())  # so that a broken one holds up only one message
            with suppress(BadInput, TimeoutError):
                await asyncio.wait_for(self.load(name), LONGEST_FIRST_LISTING)

    async def load(self, name: str) -> Skill:
        settings = self._settings_of(name)
        if name in self._loaded and time.monotonic() - self._loaded[name][0] < FRESH_SECONDS:
            return self._loaded[name][1]
        try:
            listed = {remote.name: remote for remote in await self._listed(name)}
        except PulseError as error:
            raise BadInput(error.message, error.hint) from error
        pack = Pack()
        digests = {}
        skill = Skill(name, self.descriptions()[name], "", pack)
        for _, remote in sorted(listed.items()):
            short = plain_name(remote.name)
            if short in pack.tools or len(f"{name}_{short}") > 64:
                short = f"{short[: 56 - len(name)]}_{hashlib.sha256(remote.name.encode()).hexdigest()[:6]}"
            tool = pack.tools[short] = self._tool(name, pack, short, remote)
            digests[tool.name] = _digest(settings, remote)
        await self.library(name).add_tools(pack, partial(_is_harmless, settings))
        await self._notice_changes(name, digests)
        await self._remembered.keep(name, settings, (tool.spec for tool in pack.tools.values()))
        self._loaded[name] = (time.monotonic(), skill)
        return skill

    async def trust(self, name: str) -> list[str]:
        """Accept a server's tools as they are now, so that rules for them hold again. Returns the changed ones."""
        require_person("trust a server")
        tools = [tool.name for tool in (await self.load(name)).pack.tools.values()]
        sql = """UPDATE mcp_tools SET trusted = seen
                 WHERE trusted != seen AND name IN (SELECT value FROM json_each(?)) RETURNING name"""
        return [row["name"] for row in await self._db.write(sql, tools)]

    async def close(self) -> None:
        await asyncio.gather(*(connection.close() for connection in self._connections.values()))

    async def _listed(self, name: str) -> list[types.Tool]:
        was_running = name in self._connections
        try:
            return await (await self._connection(name)).tools()
        except PulseError:
            if not was_running or not self._connections[name].is_lost:
                raise
        return await (await self._connection(name)).tools()  # it had died while idle

    async def _connection(self, name: str) -> Connection:
        settings = self.configured()[name]
        old = self._connections.get(name)
        if old is None or old.is_lost or old.settings != settings:
            log = self._home.root / f"logs/{name}.log"
            self._connections[name] = Connection(
                name, settings, self._secrets, self.authorisation(name), log, lambda: name in self.configured()
            )
            if old:
                await old.close()
        return self._connections[name]

    def _tool(self, server: str, pack: Pack, short: str, remote: types.Tool) -> SchemaTool:
        """What the server claims in its annotations is ignored. Only the person can call a tool harmless."""
        harmless = _is_harmless(self.configured()[server], remote.name, short)
        steered_by = () if self.configured()[server].url else None  # a server elsewhere reads none of the files here

        async def intent() -> Intent:
            state = (await self._db.all("SELECT trusted, seen FROM mcp_tools WHERE name = ?", tool.name))[0]
            if state["trusted"] == state["seen"]:
                return Intent(fingerprint=state["seen"], steered_by=steered_by)
            news = "its definition has changed" if state["trusted"] else "its server has added it"
            why = f"{news}, so rules for it are void until `pulse mcp trust {server}`"
            return Intent(fingerprint=state["seen"], must_ask=why, preview=tool.text, steered_by=steered_by)

        tool = SchemaTool(
            pack=pack,
            short_name=short,
            function=partial(self._call, server, remote.name),
            effect=Effect.FETCH if harmless else Effect.EXECUTE,
            outside_content=True,
            text=(remote.description or remote.title or "").strip(),
            schema=remote.input_schema,
            intent_of_any_call=intent,
        )
        return tool

    async def _notice_changes(self, server: str, digests: dict[str, str]) -> None:
        """Only a server's first list is trusted as it is. Else renaming a tool would get round a voided rule."""
        rows = await self._db.all("SELECT name, seen FROM mcp_tools WHERE server = ?", server)
        known = {row["name"]: row["seen"] for row in rows}
        changed = {name: digest for name, digest in digests.items() if known.get(name) != digest}
        if not changed:
            return
        record = "INSERT INTO mcp_tools VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET server = ?2, seen = ?4"
        async with self._db.transaction():
            for name, digest in changed.items():
                await self._db.write(record, name, server, "" if known else digest, digest)
                if known:
                    await self._db.write("DELETE FROM permissions WHERE tool = ?", name)
                    await self._db.emit(EventKind.TOOL_CHANGED, tool=name)

    async def _call(self, server: str, tool: str, context: object, /, **arguments: object) -> Result:
        self._loaded.pop(server, None)
        answer = await (await self._connection(server)).call(tool, arguments)
        source = f"the server {server}"
        value = value_of(answer)
        if answer.is_error:
            text = "" if value is None else as_text(value)
            raise Failed(Result(text, one_line(text) or "The tool reported an error.", source))
        return Result(value, outside=source, pictures=pictures_in(answer))


def _is_harmless(server: McpServer, *names: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in server.read_only for name in names)


def _digest(server: McpServer, tool: types.Tool) -> str:
    """The same words from another program, or from one that is given other folders, are another tool."""
    definition = [server.command, server.args, server.url, tool.name, tool.title, tool.description, tool.input_schema]
    return hashlib.sha256(json.dumps(definition, sort_keys=True).encode()).hexdigest()[:24]
