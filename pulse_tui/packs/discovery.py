"""Finding skills. Only SKILL.md is read; no code is imported."""

from __future__ import annotations

import functools
import hashlib
import json
import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pulse_tui.core.errors import BadInput, describe
from pulse_tui.core.messages import JsonObject
from pulse_tui.core.text import file_size
from pulse_tui.formats.decoding import decode
from pulse_tui.formats.yaml_file import Document

ENTRY_POINTS = "pulse_tui.packs"
Place = Literal["bundled", "home", "folder", "installed"]
_FRONT_MATTER = re.compile(r"(\s*)---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_PLAIN_LINE = re.compile(r"([a-z-]+): ((?!null$)[A-Za-z](?:[^:#\t]|:(?=\S))*(?<=\S)|\"\*\")")
_LOOSE_DESCRIPTION = re.compile(r"^description: +([^\s\"'|>\[{].*: .*)$", re.MULTILINE)
LARGEST = 1_000_000
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Found:
    name: str
    folder: Path
    origin: Place
    module: str = ""
    """The name to import it by, if pip installed it."""
    description: str = ""
    instructions: str = ""
    problem: str = ""
    warnings: tuple[str, ...] = ()
    private: tuple[str, ...] = ()
    """Its tools that MCP clients are not served by default."""
    is_sensitive: bool = False
    """What it holds reaches a model only through its own tools, and an MCP client only if that is allowed."""
    at_hand: str = ""
    """The table without whose rows it has nothing due soon, and need not be loaded to ask."""
    provides: tuple[str, ...] = ()
    """Contracts, by name."""
    needs: tuple[str, ...] = ()
    accounts: tuple[str, ...] = ()
    """The protocols that it speaks to the person's accounts. An account that has one of them wakes it."""
    sync: str = ""
    """Its patrol that is started when such an account is added."""
    connects: str = ""
    """What the person has to connect before it is of use, such as 'a mailbox'."""
    card: str = ""
    """The title of the card that Today shows while the pack is dormant."""
    card_hint: str = ""
    is_always_awake: bool = False
    gives_way: bool = False
    """To a skill or server of its name, which the person may have had before this pack was bundled."""

    @property
    def key(self) -> str:
        """What its tools and tables start with."""
        return self.name.replace("-", "_")

    @property
    def has_code(self) -> bool:
        return (self.folder / "__init__.py").is_file()

    def code_stamp(self) -> str:
        """It changes whenever one of the pack's Python files does."""
        stamps = [(str(file), _stamp(file)) for file in visible_files(self.folder) if file.suffix == ".py"]
        return hashlib.sha256(json.dumps(stamps).encode()).hexdigest()


def visible_files(folder: Path) -> Iterator[Path]:
    """In a stable order, and without hidden files, caches or installed packages."""
    for parent, folders, files in os.walk(folder):
        folders[:] = sorted(name for name in folders if name[0] != "." and name not in ("__pycache__", "node_modules"))
        yield from (Path(parent, name) for name in sorted(files) if name[0] != ".")


def bundled_folder() -> Path:
    """Inside the package when it came from a wheel; beside it in a checkout."""
    return _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.with_name("skills")


def in_folder(folder: Path, origin: Place) -> list[Found]:
    """The skills under a folder. One that has not changed is not read again."""
    try:
        inner = [os.path.join(folder, name) for name in sorted(os.listdir(folder))]
    except OSError:
        return []
    return _skills_at(inner, origin) or ([] if origin == "home" else _skills_at([str(folder)], origin))


def _skills_at(folders: list[str], origin: Place) -> list[Found]:
    """It runs many times for each message, over hundreds of skills. Path objects would double its time."""
    stamps = {folder: _stamp(os.path.join(folder, "SKILL.md")) for folder in folders}
    return [_read_once(folder, origin, stamp) for folder, stamp in stamps.items() if stamp]


def _stamp(file: Path | str) -> tuple[int, int] | None:
    try:
        found = os.stat(file)
    except OSError:
        return None
    return found.st_mtime_ns, found.st_size


@functools.lru_cache(maxsize=2048)
def _read_once(folder: str, origin: Place, stamp: object) -> Found:
    return read(Path(folder).name, Path(folder), origin)


def installed() -> Iterator[Found]:
    from importlib.metadata import entry_points

    for point in entry_points(group=ENTRY_POINTS):
        top, *inner = point.module.split(".")
        spec = find_spec(top)  # given a dotted name, it would import the parents
        if spec and spec.submodule_search_locations:
            yield read(point.name, Path(spec.submodule_search_locations[0], *inner), "installed", point.module)
        else:
            yield Found(point.name, Path(), "installed", problem=f"{point.module} is not a package.")


def read(name: str, folder: Path, origin: Place, module: str = "") -> Found:
    """Only the name, the description and a few keys of `metadata` are read. No other key grants or runs anything."""
    file = folder / "SKILL.md"
    try:
        if file.stat().st_size > LARGEST:
            raise BadInput(f"{file} is over {file_size(LARGEST)}.", "Move the longer parts into references/.")
        if not (parts := _FRONT_MATTER.match(decode(file.read_bytes()) or "")):
            raise BadInput(f"{file}, line 1: there is no front matter.", "Start with a description between --- lines.")
        fields, warnings = _fields(parts[2], file, parts[1].count("\n") + 2)
    except (BadInput, OSError) as error:
        return Found(name, folder, origin, module, problem=describe(error))
    found = Found(name, folder, origin, module, " ".join(fields["description"].split()), parts[3].strip())
    stated = " ".join(fields["name"].split())[:64] if isinstance(fields.get("name"), str) else ""
    metadata = fields["metadata"] if isinstance(fields.get("metadata"), dict) else {}
    is_sensitive = str(metadata.get("sensitive") or "no").lower() not in ("no", "false")
    # A pack's tools and tables are named after its folder, so only a plain skill goes by the name that it states.
    return replace(
        found,
        name=name if found.has_code else stated or name,
        warnings=(*warnings, *_bends(fields, stated, name)),
        private=("*",) if is_sensitive else _private(metadata.get("private")),
        is_sensitive=is_sensitive,
        at_hand=str(metadata.get("at-hand") or ""),
        provides=_names(metadata.get("provides")),
        needs=_names(metadata.get("needs")),
        accounts=_names(metadata.get("accounts")),
        sync=_words(metadata.get("sync")),
        connects=_words(metadata.get("connects")),
        card=_words(metadata.get("card")),
        card_hint=_words(metadata.get("card-hint")),
        is_always_awake=_names(metadata.get("awake")) == ("always",),
        gives_way=origin == "bundled" and _names(metadata.get("name-taken")) == ("give-way",),
    )


def _private(written: object) -> tuple[str, ...]:
    """However it is written, since a form that was passed over would serve the tools."""
    names = re.findall(r"[\w*?-]+", str(written or "").lower().replace("-", "_"))
    return ("*",) if names in (["true"], ["yes"], ["all"]) else tuple(names)


def _names(written: object) -> tuple[str, ...]:
    return tuple(re.findall(r"[\w-]+", str(written or "")))


def _words(written: object) -> str:
    return " ".join(str(written or "").split())[:120]


def _plain_fields(text: str) -> JsonObject | None:
    """Most front matter is one-line plain values, and this is many times quicker than a YAML parser for hundreds."""
    top, has_metadata, indented = text.partition("\nmetadata:\n")
    fields = _plain_lines(top, indent="")
    if fields is None or not has_metadata:
        return fields
    metadata = _plain_lines(indented, indent="  ")
    return fields | {"metadata": metadata} if metadata and "metadata" not in fields else None


def _plain_lines(text: str, indent: str) -> JsonObject | None:
    fields: JsonObject = {}
    for line in text.splitlines():
        plain = line.startswith(indent) and _PLAIN_LINE.fullmatch(line, len(indent))
        if not plain or plain[1] in fields:
            return None
        fields[plain[1]] = "*" if plain[2] == '"*"' else plain[2]
    return fields


def _fields(text: str, file: Path, first_line: int) -> tuple[JsonObject, list[str]]:
    warnings = []
    try:
        fields = _plain_fields(text) or Document.parse(text, str(file), first_line=first_line).data
    except BadInput as error:
        quoted = _LOOSE_DESCRIPTION.sub(lambda line: f"description: {json.dumps(line[1], ensure_ascii=False)}", text)
        try:
            fields = Document.parse(quoted, str(file)).data
        except BadInput:
            raise error from None
        warnings.append("its description should be in quotes")
    if not isinstance(fields, dict) or not isinstance(fields.get("description"), str):
        raise BadInput(
            f"{file}, line {first_line - 1}: the front matter has no description.",
            "Add a line such as `description: What it is for`.",
        )
    return fields, warnings


def _bends(fields: JsonObject, stated: str, folder: str) -> Iterator[str]:
    if not re.fullmatch(r"[a-z0-9]+(-[a-z0-9]+)*", stated):
        yield "its name should be lower-case letters, digits and hyphens" if stated else "it states no name"
    elif stated != folder:
        yield f"its name differs from its folder's, '{folder}'"
    if len(fields["description"]) > 1024:
        yield "its description is over 1,024 characters"
    if ignored := [key for key in fields if key not in ("name", "description", "license", "compatibility", "metadata")]:
        yield f"Pulse ignores {', '.join(ignored)}"
