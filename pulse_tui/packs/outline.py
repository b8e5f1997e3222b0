"""What a pack declares, as far as its source shows without being run."""

from __future__ import annotations

import ast
import functools
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from pulse_tui.packs.discovery import Found, visible_files


@dataclass
class Outline:
    tools: dict[str, str] = field(default_factory=dict)
    """Each one's docstring, by its short name."""
    plans_patrols: bool = False


def outline_of(found: Found) -> Outline:
    return _read(found.folder, found.code_stamp())


@functools.lru_cache(maxsize=256)
def _read(folder: Path, stamp: str) -> Outline:
    outline = Outline()
    for file in visible_files(folder):
        if file.suffix == ".py":
            with suppress(SyntaxError, ValueError, OSError):  # loading the pack will report it
                _add_functions(outline, ast.parse(file.read_bytes()))
    return outline


def _add_functions(outline: Outline, module: ast.Module) -> None:
    for function in (each for each in module.body if isinstance(each, ast.AsyncFunctionDef)):
        for decorator in function.decorator_list:
            match decorator:
                case ast.Call(func=ast.Attribute(attr="patrol_each")):
                    outline.plans_patrols = True
                case ast.Call(func=ast.Attribute(attr="tool"), keywords=keywords):
                    given = {each.arg: each.value.value for each in keywords if isinstance(each.value, ast.Constant)}
                    outline.tools[str(given.get("name") or function.name)] = ast.get_docstring(function) or ""
