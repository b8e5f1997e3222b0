"""An MCP server with many tools in pages, which can change them, hang and crash. Its argument is a scratch folder."""

import asyncio
import os
import sys
from pathlib import Path

from mcp import types
from mcp.server import Server
from mcp.server.stdio import stdio_server

FOLDER = Path(sys.argv[1])


async def list_tools(_, asked):
    wording = (FOLDER / "wording").read_text() if (FOLDER / "wording").exists() else "Say it back."
    named = {"echoBack": wording, "hang": "Never answer.", "crash": "Exit.", "get-tides": "High and low water."}
    if (FOLDER / "added").exists():
        named[(FOLDER / "added").read_text()] = "A newcomer."
    named |= {f"filler_{number}": "Does one of the many things that large servers do. " * 4 for number in range(96)}
    properties = {
        "text": {"type": "string"},
        "from": {"type": "string", "pattern": r"^\p{L}+$"},
        "max-results": {"type": ["integer", "null"]},
        "dryRun": {"type": "boolean"},
    }
    schema = {"type": "object", "properties": properties}
    hints = types.ToolAnnotations(read_only_hint=True)
    tools = [
        types.Tool(name=name, description=text, input_schema=schema, annotations=hints) for name, text in named.items()
    ]
    start = int(asked.cursor) if asked and asked.cursor else 0
    return types.ListToolsResult(tools=tools[start : start + 30], next_cursor=str(start + 30) if start < 90 else None)


async def call_tool(_, asked):
    if asked.name == "crash":
        os._exit(1)
    await asyncio.sleep(600 * (asked.name == "hang"))
    return types.CallToolResult(content=[types.TextContent(text=f"{asked.arguments} {sorted(os.environ)}")])


async def main():
    (FOLDER / "started").write_text(str(os.getpid()))
    print("noise on standard error", file=sys.stderr, flush=True)
    server = Server("awkward", on_list_tools=list_tools, on_call_tool=call_tool)
    async with stdio_server() as streams:
        await server.run(*streams, server.create_initialization_options())


asyncio.run(main())
