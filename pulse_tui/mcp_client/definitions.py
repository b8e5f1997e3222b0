"""Servers as people describe them: on a command line, or in another program's settings."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pulse_tui.config.settings import McpServer
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.core.messages import JsonObject
from pulse_tui.formats.decoding import decode
from pulse_tui.formats.yaml_file import Document

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|(?<!\S)//[^\n]*|^```\w*$', re.MULTILINE)


def from_words(words: Sequence[str], url: str, env: Sequence[str], headers: Sequence[str]) -> JsonObject:
    command, *arguments = words or [""]
    if url or re.match(r"https?://", command):
        if env or arguments or (url and command):
            raise BadInput("A server at a URL takes --header, and no --env or command.")
        return {"url": url or command, "headers": _pairs(headers)}
    if headers:
        raise BadInput("A server that is a command takes --env, and no --header.")
    if not command.strip():
        raise BadInput("A server needs either a command or a url.", "Write: pulse mcp add NAME -- COMMAND")
    if not arguments and not shutil.which(command):  # the whole line in quotes
        with suppress(ValueError):
            command, *arguments = shlex.split(command)
    return {"command": _from_here(command), "args": [_from_here(each) for each in arguments], "env": _pairs(env)}


def _from_here(word: str) -> str:
    """The server will be started from wherever Pulse is, and not from where the person stands now."""
    is_path = word in (".", "..") or "/" in word or word.endswith((".py", ".js", ".mjs"))
    return os.path.abspath(word) if is_path and os.path.exists(word) else word


def _pairs(given: Sequence[str]) -> dict[str, str]:
    found = [re.fullmatch(r"([\w-]+)\s*[=:]\s*(.*)", each) for each in given]
    if not all(found):
        raise BadInput("Write each --env or --header as NAME=VALUE.")
    return {each[1]: each[2] for each in found if each}


def from_file(source: Path, only: str = "") -> dict[str, JsonObject]:
    """A mistake is reported at its line in that file. Pulse's own entry is left out."""
    document = _read(source)
    top = document.data if isinstance(document.data, dict) else {}
    section = "mcpServers" if "mcpServers" in top else "servers"  # the second is VS Code's
    if not isinstance(servers := top.get(section), dict):
        raise BadInput(f"{source} has no mcpServers.")
    if only and only not in servers:
        raise BadInput(f"{source} has no server '{only}'.", did_you_mean(only, servers))
    chosen = [only] if only else servers
    return {name: servers[name] for name in chosen if not _is_pulse(document.validate(McpServer, (section, name)))}


def _read(source: Path) -> Document:
    try:
        text = decode(source.read_bytes()) or ""
    except OSError as error:
        raise BadInput(f"Cannot read {source}: {error.strerror}.") from error
    text = _STRING_OR_COMMENT.sub(lambda found: found[1] or "", text)
    text = re.sub(r"\$\{env:(\w+)\}", r"${\1}", text)  # as Cursor and VS Code write a variable
    try:
        return Document.parse(text, str(source))
    except BadInput as error:
        # ~/.claude.json can be too large for the YAML reader, or hold keys that are too long for it.
        with suppress(ValueError):
            return Document(str(source), json.loads(text))
        raise error from None


def _is_pulse(server: McpServer) -> bool:
    words = {Path(each).stem for each in (server.command or "", *server.args)}
    return {"mcp", "serve"} <= words and not words.isdisjoint({"pulse", "pulse_tui", "pulse-tui"})
