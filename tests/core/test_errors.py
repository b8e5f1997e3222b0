"""Every error says what to do next, in words that suit whoever reads it."""

import ast
import errno
import os
import re
from pathlib import Path

import pytest
import typer

from pulse_tui.actions.results import told
from pulse_tui.cli import main
from pulse_tui.core.errors import PulseError, explain
from tests.support.chat import add_pack, submit, write_pack

ROOT = Path(__file__).parents[2]
LOCKED = """
    pack = Pack()

    @pack.tool(effect=Effect.EXECUTE)
    async def open(ctx: Context) -> str:
        '''Open the safe.'''
        raise PermissionError(13, "Permission denied", "/srv/safe")
"""
CHECK_PERMISSIONS = "Check who owns it and its permissions, or choose another place."


def calls_in_source():
    files = [*ROOT.glob("skills/**/*.py"), *ROOT.glob("pulse_tui/tools/**/*.py")]
    return [node for file in files for node in ast.walk(ast.parse(file.read_bytes())) if isinstance(node, ast.Call)]


@pytest.mark.parametrize(
    ("number", "words"),
    [
        (errno.ENOSPC, "The disk is full. Free some space; what was saved is intact."),
        (errno.EACCES, f"Permission denied: a.txt. {CHECK_PERMISSIONS}"),
        (errno.ENOENT, "No such file or directory: a.txt. Check its name and its folder."),
        (errno.EROFS, "Read-only file system: a.txt. Choose a place that can be written to."),
    ],
)
def test_an_error_of_the_system_is_explained_with_a_next_step(number, words):
    assert explain(OSError(number, os.strerror(number), "a.txt")) == words


@pytest.mark.parametrize("message", ["It said: no", "It said: no."])
def test_the_next_step_is_a_sentence_of_its_own(message):
    assert explain(PulseError(message, for_person="Try again.")) == "It said: no. Try again."


def test_a_command_that_the_system_refuses_says_what_to_do(terminal):
    (file := terminal.folder / "a-file").touch()
    refused = terminal.run("export", file / "all", code=1)
    assert refused.stderr == f"Not a directory: {file / 'all'}.\nCheck its name and its folder.\n"


def test_whoever_approved_an_action_is_told_once_what_to_do_about_the_systems_error(terminal):
    write_pack(terminal.home / "skills", "safe", LOCKED)
    terminal.configure(enabled_packs=["safe"])
    terminal.run("run", "safe_open", code=3)
    failed = terminal.run("approvals", "approve", "1", code=1)
    assert (failed.stdout, failed.stderr) == ("", f"Permission denied: /srv/safe ({CHECK_PERMISSIONS})\n")


async def test_a_model_is_told_only_the_cause_of_the_systems_error(lab, pulse):
    add_pack(lab, "safe", LOCKED)
    waiting = await submit(pulse, "safe_open")
    await lab.approve(waiting.id)
    assert told(await pulse.actions.get(waiting.id)) == "Failed: Permission denied: /srv/safe"


async def test_a_person_is_told_a_command_and_a_model_a_tool(lab, pulse):
    typed = await lab.call("tasks_done", id="lamp")
    called = await submit(pulse, "tasks_done", id="lamp")
    assert typed.summary == "There is no open task 'lamp'. List them with: pulse tasks list"
    assert told(called) == "Failed: There is no open task 'lamp'. Call tasks_list to see them."


async def test_a_hint_that_names_a_tool_has_words_for_a_person_too(pulse):
    skills, _ = await pulse.packs.load_all()
    tools = {tool.name for skill in skills for tool in skill.pack.tools.values()}
    errors = [call for call in calls_in_source() if ast.unparse(call.func) in ("BadInput", "NotFound", "PulseError")]
    with_tool = [
        call for call in errors if call.args[1:] and tools & set(re.findall(r"\w+", ast.unparse(call.args[1])))
    ]
    assert with_tool
    assert [ast.unparse(call) for call in with_tool if not call.keywords] == []


async def test_the_commands_that_a_person_is_told_exist(pulse):
    keywords = [
        each for call in calls_in_source() for each in call.keywords if each.arg in ("for_person", "found_with")
    ]
    named = {found for each in keywords for found in re.findall(r"pulse (\w+) ([a-z-]+)", ast.unparse(each.value))}
    assert named
    for group, verb in named:
        if group in main.COMMANDS:
            _, command, _ = typer.main.get_command(main.app).resolve_command(None, [group])
            assert verb in command.commands, group
        else:
            assert verb.replace("-", "_") in (await pulse.registry.skill(group)).pack.tools, group
