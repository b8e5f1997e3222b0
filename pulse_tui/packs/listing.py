"""Every skill that Pulse knows of, as people are shown it."""

from __future__ import annotations

from dataclasses import dataclass

from pulse_tui.actions.registry import Registry
from pulse_tui.packs.discovery import Found
from pulse_tui.packs.installing import files_of
from pulse_tui.packs.shelf import Shelf


@dataclass(frozen=True)
class Listed:
    name: str
    description: str
    origin: str
    enabled: bool
    warnings: tuple[str, ...] = ()
    problem: str = ""


def listing(registry: Registry, shelf: Shelf) -> list[Listed]:
    """No code is imported and no server is started."""
    own = [Listed(name, text, origin, True) for name, (origin, text) in registry.own_descriptions().items()]
    found = shelf.found(everything=True)
    return own + [
        Listed(each.name, each.description, each.origin, shelf.is_enabled(each), each.warnings, each.problem)
        for each in found
    ]


def skill_fields(found: Found) -> list[tuple[str, str]]:
    """All that the person should see before they let a skill in."""
    files = [str(file) for file in files_of(found) if str(file) != "SKILL.md"]
    fields = [
        ("Skill", found.name),
        ("Problem", found.problem),
        ("About", found.description),
        ("Code", "It has Python code, which runs inside Pulse with all of your rights." if found.has_code else ""),
        ("Warnings", "\n".join(found.warnings)),
        ("Files", "\n".join([*files[:60], *([f"… and {len(files) - 60} more"] if files[60:] else [])])),
        ("Says", found.instructions),
    ]
    return [field for field in fields if field[1]]
