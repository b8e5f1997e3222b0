"""Servers as people describe them: on a command line, or in another program's settings."""

from __future__ import annotations

import json
import os
import re
import shlex
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pulse_tui.config.settings import McpServer
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.core.messages import JsonObject
from pulse_tui.formats.decoding import decode
from pulse_tui.formats.yaml_file import SECRET_NAME, Document, expand

_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|(?<!\S)//[^\n]*|^```\w*$', re.MULTILINE)


def from_words(words: Sequence[str], url: str, env: Sequence[str], headers: Sequence[str]) -> JsonObject:
    command, *arguments = words or [""]
    if url or re.match(r"https?://", command):
        if env or arguments or (url and command):
            raise BadInput("A server at a URL takes --header, and no --env or command.")
        return {"url": url or command, "headers": pairs(headers)}
    if headers:
        raise BadInput("A server that is a command takes --env, and no --header.")
    if not command.strip():
        raise BadInput("A server needs either a command or a url.", "Write: pulse mcp add NAME -- COMMAND")
    if not arguments and not shutil.which(command):  # the whole line in quotes
        with suppress(ValueError):
            command, *arguments = shlex.split(command)
    return {"command": _from_here(command), "args": [_from_here(each) for each in arguments], "env": pairs(env)}


def _from_here(word: str) -> str:
    """The server will be started from wherever Pulse is, and not from where the person stands now."""
    is_path = word in (".", "..") or "/" in word or word.endswith((".py", ".js", ".mjs"))
    return os.path.abspath(word) if is_path and os.path.exists(word) else word


def pairs(given: Sequence[str]) -> dict[str, str]:
    found = [re.fullmatch(r"([\w-]+)\s*[=:]\s*(.*)", each) for each in given]
    if not all(found):
        raise BadInput("Write each --env, --header or --arg as NAME=VALUE.")
    return {each[1]: each[2] for each in found if each}


@dataclass(frozen=True)
class Imported:
    servers: dict[str, JsonObject]
    notes: list[str]
    """Why each of the others was left out."""


def from_file(source: Path, only: str = "") -> Imported:
    """A mistake is reported at its line in that file. Pulse's own entry is left out."""
    document = _read(source)
    listed = list(_listed(document.data if isinstance(document.data, dict) else {}, source))
    if not listed:
        raise BadInput(f"{source} has no mcpServers.", "Give the file in which the other program keeps its servers.")
    names = {place[-1] for place, _, _ in listed}
    if only and only not in names:
        raise BadInput(f"{source} has no server '{only}'.", did_you_mean(only, names))
    servers: dict[str, JsonObject] = {}
    notes = []
    for place, siblings, project in listed:
        name = place[-1]
        if only and name != only:
            continue
        try:
            server = _with_editor_variables(siblings[name], project)
            siblings[name] = _as_it_will_be_read(server)
            _check_transport(server)
        except BadInput as error:
            notes.append(f"Left out {name}: {error}")
            continue
        if _is_pulse(document.validate(McpServer, place)):
            continue
        if servers.setdefault(name, server) != server:
            notes.append(f"Left out the {name} of {project}: another server has that name.")
    return Imported(servers, notes)


def _listed(top: JsonObject, source: Path) -> Iterator[tuple[tuple[str, ...], JsonObject, Path]]:
    """Each server's place in the file, the section that holds it, and the project that it is for."""
    folder = source.resolve().parent
    project = folder.parent if folder.name in (".vscode", ".cursor") else folder
    section = "mcpServers" if "mcpServers" in top else "servers"  # the second is VS Code's
    sections: list[tuple[tuple[str, ...], object, Path]] = [((section,), top.get(section), project)]
    if isinstance(projects := top.get("projects"), dict):  # as in ~/.claude.json
        for path, settings in projects.items():
            if isinstance(settings, dict):
                sections.append((("projects", path, "mcpServers"), settings.get("mcpServers"), Path(path)))
    for place, servers, project in sections:
        if isinstance(servers, dict):
            yield from (((*place, name), servers, project) for name in servers)


def _with_editor_variables(server: Any, project: Path) -> Any:
    """Cursor's and VS Code's own variables mean nothing once the server is Pulse's, so they are filled in now."""
    values = {
        "userHome": str(Path.home()),
        "workspaceFolder": str(project),
        "workspaceFolderBasename": project.name,
        "pathSeparator": os.sep,
        "/": os.sep,
    }

    def fill(found: re.Match[str]) -> str:
        if found[1] in values:
            return values[found[1]]
        if re.match(r"(input|command|config):", found[1]):
            raise BadInput(f"only the editor can fill in {found[0]}.", "Add it with: pulse mcp add")
        return found[0]

    return _each_text(server, lambda key, text: re.sub(r"\$\{([^{}]+)\}", fill, text))


def _as_it_will_be_read(server: Any) -> Any:
    """A variable that is not set would stop the whole configuration from loading. Secrets are looked up later."""
    return _each_text(server, lambda key, text: text if SECRET_NAME.search(key) else expand(text, key))


def _each_text(value: Any, change: Callable[[str, str], str], key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _each_text(inner, change, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_each_text(inner, change, key) for inner in value]
    return change(key, value) if isinstance(value, str) else value


def _check_transport(server: Any) -> None:
    kind = str(server.get("type", "")).lower() if isinstance(server, dict) else ""
    if kind in ("ws", "websocket", "sdk"):
        raise BadInput(
            f"Pulse does not speak to servers of the type '{kind}'.",
            "Use its command or its HTTP address, if it has one.",
        )


def _read(source: Path) -> Document:
    try:
        text = decode(source.read_bytes()) or ""
    except OSError as error:
        raise BadInput(f"Cannot read {source}: {error.strerror}.", "Check the path.") from error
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
