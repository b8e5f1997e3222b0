"""Every skill that Pulse knows of, as people are shown it."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from pulse_tui.actions.registry import Registry
from pulse_tui.core.errors import BadInput
from pulse_tui.packs.discovery import Found
from pulse_tui.packs.installing import files_of
from pulse_tui.packs.loader import PackLoader


@dataclass(frozen=True)
class Listed:
    name: str
    description: str
    origin: str
    enabled: bool
    warnings: tuple[str, ...] = ()
    problem: str = ""
    folder: Path | None = None


def listing(registry: Registry, packs: PackLoader) -> list[Listed]:
    """No code is imported and no server is started."""
    own = [Listed(name, text, origin, True) for name, (origin, text) in registry.own_descriptions().items()]
    found = packs.found(everything=True)
    return own + [
        Listed(
            each.name, each.description, each.origin, packs.is_enabled(each), each.warnings, each.problem, each.folder
        )
        for each in found
    ]


def without_folder(name: str, origin: str) -> BadInput:
    """Why a server or a built-in skill cannot be handled like the others."""
    if origin == "server":
        return BadInput(f"'{name}' is an MCP server.", f"Use: pulse mcp tools {name}, or pulse mcp remove {name}")
    return BadInput(f"'{name}' is built into Pulse.", "A rule in config.yaml can deny its tools.")


def skill_fields(found: Found) -> list[tuple[str, str]]:
    """All that the person should see before they let a skill in."""
    files = [str(file) for file in files_of(found) if str(file) != "SKILL.md"]
    if len(files) > 60:
        files[60:] = [f"… and {len(files) - 60} more"]
    fields = [
        ("Skill", found.name),
        ("Problem", found.problem),
        ("About", found.description),
        ("Code", "It has Python code, which runs inside Pulse with all of your rights." if found.has_code else ""),
        ("Warnings", "\n".join(found.warnings)),
        ("Files", "\n".join(files)),
        ("Says", found.instructions),
    ]
    return [field for field in fields if field[1]]
