"""Finding skills. Only SKILL.md is read; no code is imported."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import Literal

from pulse_tui.core.errors import BadInput, describe
from pulse_tui.core.text import decode
from pulse_tui.core.yaml_file import Document

ENTRY_POINTS = "pulse_tui.packs"
Origin = Literal["bundled", "home", "installed"]
_FRONT_MATTER = re.compile(r"(\s*)---[ \t]*\n(.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_PACKAGE = Path(__file__).parents[1]


@dataclass(frozen=True)
class Found:
    name: str
    folder: Path
    origin: Origin
    module: str = ""
    """The name to import it by, if pip installed it."""
    description: str = ""
    instructions: str = ""
    problem: str = ""

    @property
    def has_code(self) -> bool:
        return (self.folder / "__init__.py").is_file()


def bundled_folder() -> Path:
    """Inside the package when it came from a wheel; beside it in a checkout."""
    return _PACKAGE / "_bundled" if (_PACKAGE / "_bundled").is_dir() else _PACKAGE.with_name("skills")


def in_folder(folder: Path, origin: Origin) -> list[Found]:
    return [read(file.parent.name, file.parent, origin) for file in sorted(folder.glob("*/SKILL.md"))]


def installed() -> Iterator[Found]:
    from importlib.metadata import entry_points

    for point in entry_points(group=ENTRY_POINTS):
        top, *inner = point.module.split(".")
        spec = find_spec(top)  # given a dotted name, it would import the parents
        if spec and spec.submodule_search_locations:
            yield read(point.name, Path(spec.submodule_search_locations[0], *inner), "installed", point.module)
        else:
            yield Found(point.name, Path(), "installed", problem=f"{point.module} is not a package.")


def read(name: str, folder: Path, origin: Origin, module: str = "") -> Found:
    file = folder / "SKILL.md"
    try:
        if not (parts := _FRONT_MATTER.match(decode(file.read_bytes()) or "")):
            raise BadInput(f"{file}, line 1: there is no front matter.", "Start with a description between --- lines.")
        fields = Document.parse(parts[2], str(file), first_line=parts[1].count("\n") + 2).data
        if not isinstance(fields, dict) or not isinstance(fields.get("description"), str):
            raise BadInput(f"{file}, line 1: the front matter has no description.")
    except (BadInput, OSError) as error:
        return Found(name, folder, origin, module, problem=describe(error))
    return Found(name, folder, origin, module, " ".join(fields["description"].split()), parts[3].strip())
