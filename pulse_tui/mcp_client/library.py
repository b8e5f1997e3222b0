"""A server's resources and prompts, and the two tools through which a model reads them."""

from __future__ import annotations

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pulse_tui.actions.schema_tool import SchemaTool
from pulse_tui.core.errors import BadInput, NotFound, did_you_mean
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import count, one_line
from pulse_tui.mcp_client.connection import Connection
from pulse_tui.mcp_client.results import pictures_in, value_of
from pulse_tui.sdk import Effect, Intent, Pack, Result

if TYPE_CHECKING:
    from mcp import types

_TEXT = {"type": "string"}


class Library:
    def __init__(self, server: str, connect: Callable[[], Awaitable[Connection]]) -> None:
        self._server = server
        self._connect = connect
        self._source = f"the server {server}"

    async def resources(self) -> list[JsonObject]:
        """With the templates, whose addresses have parts in braces to fill in."""
        connection = await self._connect()
        addressed: list[tuple[str, Any]] = [(str(each.uri), each) for each in await connection.resources()]
        addressed += [(each.uri_template, each) for each in await connection.resource_templates()]
        return [
            {"uri": uri, "name": each.title or each.name, "description": one_line(each.description or "", 200)}
            for uri, each in addressed
        ]

    async def prompts(self) -> list[JsonObject]:
        return [
            {
                "name": each.name,
                "description": one_line(each.description or "", 200),
                "needs": [argument.name for argument in each.arguments or () if argument.required],
                "may_have": [argument.name for argument in each.arguments or () if not argument.required],
            }
            for each in await (await self._connect()).prompts()
        ]

    async def resource(self, uri: str) -> Result:
        from mcp import types

        contents = await (await self._connect()).read_resource(uri)
        return self._result([types.EmbeddedResource(resource=each) for each in contents])

    async def prompt(self, name: str, arguments: Mapping[str, str]) -> Result:
        known = {each["name"]: each for each in await self.prompts()}
        if name not in known:
            raise NotFound(f"The server '{self._server}' has no prompt '{name}'.", did_you_mean(name, known))
        if missing := [each for each in known[name]["needs"] if each not in arguments]:
            raise BadInput(f"The prompt '{name}' needs: {', '.join(missing)}.")
        messages = await (await self._connect()).get_prompt(name, dict(arguments))
        return self._result([message.content for message in messages])

    async def add_tools(self, pack: Pack, is_harmless: Callable[[str], bool]) -> None:
        """Each only if the server has something for it to read."""
        offered = await (await self._connect()).offers()
        if "resources" in offered:
            text = f"Read a resource of {self._server}, such as a document. With no uri, list them."
            self._add(pack, "resources", self._read_resources, text, {"uri": _TEXT}, is_harmless)
        if "prompts" in offered:
            text = f"Get one of the prompts of {self._server}. With no name, list them."
            fields: JsonObject = {"name": _TEXT, "arguments": {"type": "object", "additionalProperties": _TEXT}}
            self._add(pack, "prompts", self._read_prompts, text, fields, is_harmless)

    def _add(
        self,
        pack: Pack,
        name: str,
        function: Callable[..., Awaitable[Result]],
        text: str,
        fields: JsonObject,
        is_harmless: Callable[[str], bool],
    ) -> None:
        async def intent() -> Intent:
            return Intent(steered_by=())

        short = f"mcp_{name}" if name in pack.tools else name
        pack.tools[short] = _ReadingTool(
            pack=pack,
            short_name=short,
            function=function,
            effect=Effect.FETCH,
            outside_content=True,
            text=text,
            schema={"type": "object", "properties": fields, "additionalProperties": False},
            intent_of_any_call=intent,
            library=self,
            is_harmless=is_harmless(short),
        )

    async def _read_resources(self, context: object, /, uri: str = "") -> Result:
        return await self.resource(uri) if uri else self._listing(await self.resources(), "resource")

    async def _read_prompts(
        self, context: object, /, name: str = "", arguments: Mapping[str, str] | None = None
    ) -> Result:
        return await self.prompt(name, arguments or {}) if name else self._listing(await self.prompts(), "prompt")

    def _listing(self, rows: list[JsonObject], noun: str) -> Result:
        return Result(rows, f"{self._server} has {count(len(rows), noun)}.", self._source)

    def _result(self, blocks: list[types.ContentBlock]) -> Result:
        from mcp import types

        answer = types.CallToolResult(content=blocks)
        return Result(value_of(answer), outside=self._source, pictures=pictures_in(answer))


@dataclass(eq=False, kw_only=True)
class _ReadingTool(SchemaTool):
    library: Library
    is_harmless: bool

    async def intent(self, context: object, values: dict[str, Any]) -> Intent:
        """What the server lists is read unasked. Words that the caller composed would go to it, as a tool's do."""
        uri = values.get("uri")
        is_composed = bool(values.get("arguments"))
        if uri:
            is_composed = all(each["uri"] != uri for each in await self.library.resources())
        if is_composed and not self.is_harmless:
            return Intent(effect=Effect.EXECUTE, steered_by=())
        return await self.intent_of_any_call()
