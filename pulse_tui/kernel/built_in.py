"""Pulse's own tools and skills, by name. A module is imported only when one of its tools is needed.

A test holds these tables to what the modules declare.
"""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from pulse_tui import tools
from pulse_tui.actions.needs import examples_in
from pulse_tui.actions.registry import BuiltIn, Skill
from pulse_tui.core.lazy import LazyMapping
from pulse_tui.sdk.pack import Pack
from pulse_tui.sdk.tool import Tool
from pulse_tui.store.migrations import PULSE

CORE_TOOLS = {
    "tools.memory:core": ("memory_search", "memory_save"),
    "tools.reminders:core": ("remind",),
    "tools.files:pack": ("read_file", "list_directory", "write_file", "edit_file"),
    "tools.file_search:pack": ("search_files",),
    "tools.shell:pack": ("run_command",),
    "tools.web:pack": ("web_fetch",),
    "tools.web_search:pack": ("web_search",),
    "tools.weather:pack": ("weather",),
    "tools.skills:pack": ("find_tools", "load_skill", "use_tool"),
    "tools.withdraw:pack": ("withdraw",),
    "tools.undo:pack": ("undo",),
    "agent.tools:pack": ("checklist", "delegate", "run_in_background"),
    "tools.search:pack": ("search",),
}
"""Those with no skill's name in front, by their pack, in the order in which a model is shown them."""

SKILLS = {
    "pulse": (
        "tools.manual",
        "Pulse's own manual: how to use it, connect accounts and chat apps, and change its settings.",
    ),
    "notifications": (
        "tools.notifications",
        "Read or snooze what Pulse has told the person; hold digests and nudges back.",
    ),
    "memory": ("tools.memory", "Edit, pin, archive or forget memories; see their source; keep working notes."),
    "diary": ("tools.diary", "What the person did on a day or in a week, across their AI tools."),
    "reminders": ("tools.reminders", "List, move, snooze and cancel reminders and other scheduled work."),
    "schedule": ("tools.scheduling", "Do a task later or regularly; watch a page, feed or file for changes."),
    "files": ("tools.versions", "Restore a file, or send one to chat; read on in a long result."),
    "calculate": (
        "tools.calculating.tools",
        "Work out sums, units and dates; add up or query a spreadsheet or CSV file.",
    ),
    "browser": ("browser.tools", "Use a site that needs scripts or a login."),
}
"""Each one's module, and its description."""

WITH_THINGS_DUE = ("tools.reminders:core",)
WITH_CARDS_OR_TABLES = ("tools.day_cards:pack", "tools.notifications:pack")
RESERVED = {PULSE, "custom", *SKILLS}


def imported(path: str) -> Any:
    """Given 'module:name'."""
    module, _, name = path.partition(":")
    return getattr(import_module(f"pulse_tui.{module}"), name)


def _core_tool(path: str, name: str) -> Tool:
    pack: Pack = imported(path)
    return pack.tools[name]


def _skill(name: str) -> Skill:
    module, description = SKILLS[name]
    skill: Skill = imported(f"{module}:skill")
    return replace(skill, description=description)


BUILT_IN = BuiltIn(
    core=LazyMapping({name: partial(_core_tool, path, name) for path, names in CORE_TOOLS.items() for name in names}),
    skills=LazyMapping({name: partial(_skill, name) for name in SKILLS}),
    descriptions={name: description for name, (_, description) in SKILLS.items()},
    examples=partial(examples_in, Path(tools.__file__).parent),
    with_things_due=lambda: list(map(imported, WITH_THINGS_DUE)),
    with_cards_or_tables=lambda: list(map(imported, WITH_CARDS_OR_TABLES)),
)
