"""The tables of Pulse's own tools, against what their modules declare."""

import pkgutil
from importlib import import_module

from pulse_tui import tools
from pulse_tui.actions.registry import Skill
from pulse_tui.kernel.built_in import BUILT_IN, CORE_TOOLS, imported
from pulse_tui.sdk import Pack


def modules():
    found = [each.name for each in pkgutil.walk_packages(tools.__path__, "pulse_tui.tools.")]
    return [import_module(name) for name in (*found, "pulse_tui.agent.tools", "pulse_tui.browser.tools")]


def declared(kind):
    return [value for module in modules() for value in vars(module).values() if isinstance(value, kind)]


def test_each_core_pack_is_listed_with_all_of_its_tools():
    assert {path: tuple(imported(path).tools) for path in CORE_TOOLS} == CORE_TOOLS


def test_each_skill_is_listed_under_its_own_name():
    assert {skill.name: skill.pack for skill in declared(Skill)} == {
        name: skill.pack for name, skill in BUILT_IN.skills.items()
    }


def test_no_tool_is_out_of_reach():
    listed = [
        *BUILT_IN.core.values(),
        *(tool for skill in BUILT_IN.skills.values() for tool in skill.pack.tools.values()),
    ]
    assert {tool for pack in declared(Pack) for tool in pack.tools.values()} == set(listed)


def test_the_packs_that_have_more_than_tools_are_listed():
    packs = set(declared(Pack))
    assert {pack for pack in packs if pack.due_soon} == set(BUILT_IN.with_things_due())
    assert {pack for pack in packs if pack.cards or pack.tables} == set(BUILT_IN.with_cards_or_tables())
