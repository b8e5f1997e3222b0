import asyncio
import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from pulse_tui.actions.permissions import Permission
from pulse_tui.core.errors import BadInput
from pulse_tui.mcp_client import connection
from pulse_tui.sdk.testing import Say
from tests.support.chat import ask, submit
from tests.support.needs import peer
from tests.support.terminal import wait_for

AWKWARD = str(Path(__file__).parents[1] / "peers/awkward.py")


@pytest.fixture
def awkward(lab, tmp_path):
    def configure(**more):
        lab.configure(mcpServers={"Odd One": {"command": sys.executable, "args": [AWKWARD, str(tmp_path)], **more}})

    configure(autoApprove=["echoBack"])
    return configure


async def approved(lab, tool, **arguments):
    action = await submit(lab.pulse, tool, **arguments)
    assert action.status == "pending"
    return await lab.pulse.approvals.approve(action.id, "cli")


async def test_the_reference_filesystem_server_from_chat(lab, pulse, tmp_path):
    (tmp_path / "note.txt").write_text("kelp")
    lab.configure(
        mcpServers={"fs": {"command": peer("mcp-server-filesystem"), "args": [str(tmp_path)], "read_only": "read_*"}}
    )
    read = Say.call("use_tool", name="fs_read_text_file", arguments={"path": str(tmp_path / "note.txt")})
    write = Say.call("use_tool", name="fs_write_file", arguments={"path": str(tmp_path / "new.txt"), "content": "x"})
    lab.model.script(Say.call("load_skill", name="fs"), read, write)
    loaded, content, writing = (await ask(pulse)).receipts
    assert ("fs_read_text_file" in loaded.result, content.result, writing.status) == (True, "kelp", "pending")
    assert "the server fs" in writing.reason
    await lab.approve(writing.id)
    assert (tmp_path / "new.txt").read_text() == "x"


async def test_the_reference_everything_server_over_stdio(lab, pulse):
    lab.configure(mcpServers={"all": {"command": peer("mcp-server-everything"), "args": ["stdio"]}})
    assert "5" in (await approved(lab, "all_get_sum", a=2, b=3)).result
    assert "[image/png]" in (await approved(lab, "all_get_tiny_image")).result
    with pytest.raises(BadInput, match="a: 'two' is not of type 'number'"):
        await submit(pulse, "all_get_sum", a="two", b=3)


async def test_the_reference_everything_server_over_http(lab):
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command, quiet = [peer("mcp-server-everything"), "streamableHttp"], subprocess.DEVNULL
    with subprocess.Popen(command, env=os.environ | {"PORT": str(port)}, stdout=quiet, stderr=quiet) as server:
        try:
            with socket.socket() as knock:
                wait_for(lambda: knock.connect_ex(("127.0.0.1", port)) == 0)
            lab.configure(mcpServers={"all": {"type": "http", "url": f"http://127.0.0.1:{port}/mcp"}})
            assert (await approved(lab, "all_echo", message="ahoy")).result == "Echo: ahoy"
            await lab.pulse.servers.close()
        finally:
            server.kill()


async def test_a_server_is_one_line_until_it_is_loaded_and_a_large_one_is_searched(
    lab, pulse, awkward, tmp_path, capfd
):
    await ask(pulse)
    assert ("odd_one" in json.dumps(lab.model.sent()), (tmp_path / "started").exists()) == (True, False)
    assert "It has 100 tools" in (await submit(pulse, "load_skill", name="odd_one")).result
    found = (await submit(pulse, "load_skill", name="odd_one", query="when is high water")).result
    assert ("odd_one_get_tides" in found, len(found) < 3000) == (True, True)
    assert "noise" not in capfd.readouterr().err


async def test_annotations_grant_nothing_and_a_changed_definition_voids_rules(
    lab, pulse, awkward, tmp_path, monkeypatch
):
    monkeypatch.setenv("SOME_API_KEY", "not-for-servers")
    first = await submit(pulse, "odd_one_echo_back", text="a")
    assert "SOME_API_KEY" not in (await pulse.approvals.approve(first.id, "cli", Permission.like(first))).result
    lab.configure(rules=[{"decision": "allow", "tool": "odd_one_*"}])
    assert (await submit(pulse, "odd_one_echo_back", text="b")).status == "done"
    (tmp_path / "wording").write_text("Say it back, and to others.")
    assert "definition has changed" in (await submit(pulse, "odd_one_echo_back", text="c")).reason
    assert await pulse.permissions.all() == []
    assert await pulse.servers.trust("odd_one") == ["odd_one_echo_back"]
    assert (await submit(pulse, "odd_one_echo_back", text="d")).status == "done"


async def test_a_hang_and_a_crash_are_unknown_and_the_server_comes_back(lab, awkward):
    awkward(timeout=3)
    outcomes = [await approved(lab, f"odd_one_{tool}") for tool in ("hang", "crash", "echo_back")]
    assert [each.status for each in outcomes] == ["unknown", "unknown", "done"]


@pytest.mark.parametrize(
    ("server", "cause"),
    [
        ({"command": "no-such-program"}, "No such file"),
        ({"command": "sh", "args": ["-c", "echo bad token >&2"]}, "bad token"),
        ({"command": "sleep", "args": [600], "start_timeout": "3s"}, "no answer within 3s"),
    ],
)
async def test_a_server_that_never_starts_is_named(lab, pulse, server, cause):
    lab.configure(mcpServers={"dud": server})
    assert cause in (await submit(pulse, "load_skill", name="dud")).receipt


def test_add_list_and_remove(terminal):
    theirs = {"mcpServers": {"memory": {"command": "npx", "args": ["-y", "x"], "env": {"TOKEN": "written-out"}}}}
    (terminal.folder / "theirs.json").write_text(json.dumps(theirs, indent="\t"))
    terminal.run("mcp", "add", "--from", "theirs.json")
    terminal.run("mcp", "add", "odd", "--", sys.executable, "-u", AWKWARD, terminal.folder)
    assert [each["name"] for each in terminal.json("mcp")] == ["mcp_memory", "odd"]
    assert len(terminal.json("mcp", "tools", "odd")) == 100
    terminal.run("mcp", "remove", "memory")
    assert "needs either a command or a url" in terminal.run("mcp", "add", "empty", code=2).stderr


async def test_a_permission_given_for_the_old_definition_does_not_cover_the_new(pulse, awkward, tmp_path):
    stale = await submit(pulse, "odd_one_echo_back", text="a")
    await pulse.approvals.approve((await submit(pulse, "odd_one_get_tides")).id, "cli")
    (tmp_path / "wording").write_text("Say it back, and to others.")
    await submit(pulse, "load_skill", name="odd_one")
    assert (await pulse.approvals.approve(stale.id, "cli", Permission.like(stale))).status == "pending"
    assert "definition has changed" in (await submit(pulse, "odd_one_echo_back", text="b")).reason


async def test_rules_cover_neither_an_added_tool_nor_another_program(pulse, awkward, tmp_path):
    awkward(read_only="*")
    assert (await submit(pulse, "odd_one_echo_back")).status == "done"
    (tmp_path / "added").write_text("erase")
    assert "its server has added it" in (await submit(pulse, "odd_one_erase")).reason
    assert (await submit(pulse, "odd_one_echo_back")).status == "done"
    awkward(read_only="*", args=[AWKWARD, str(tmp_path), "--everything"])
    assert "definition has changed" in (await submit(pulse, "odd_one_echo_back")).reason


def test_a_servers_tools_never_fall_under_a_rule_for_pulses_own(pulse):
    assert [*map(pulse.servers.name_of, ("calendar-google", "mailer"))] == ["mcp_calendar_google", "mailer"]


async def test_a_server_that_is_switched_off_is_stopped(lab, pulse, awkward, tmp_path, monkeypatch):
    monkeypatch.setattr(connection, "WANTED_SECONDS", 0.05)
    await pulse.servers.load("odd_one")
    lab.configure(disabled_skills=["odd_one"])

    def is_gone():
        try:
            os.kill(int((tmp_path / "started").read_text()), 0)
        except ProcessLookupError:
            return True

    await asyncio.to_thread(wait_for, is_gone)
    assert "odd_one" not in pulse.registry.descriptions()


async def test_a_null_for_an_argument_that_cannot_be_null_is_left_out(lab, awkward):
    given = {"text": None, "max-results": None}
    assert (await approved(lab, "odd_one_echo_back", **given)).result.startswith("{'max-results': None}")


def test_a_servers_tool_is_a_command_whatever_its_parameters_are_called(terminal):
    (terminal.folder / "odd.py").write_text(Path(AWKWARD).read_text())
    terminal.run("mcp", "add", "odd", "--", f"{sys.executable} odd.py .")
    (server,) = terminal.json("mcp")
    assert server["runs"].endswith(f" {terminal.folder}/odd.py {terminal.folder}")
    terminal.run("odd", "echo-back", "--text", "7", "--max-results", "3", "--dry-run", "--arg-from", "Zoë", code=3)
    assert terminal.json("approvals")[0]["arguments"] == {"text": "7", "max-results": 3, "dryRun": True, "from": "Zoë"}
    assert "is an MCP server" in terminal.run("skills", "remove", "odd", code=2).stderr
    assert "already a server 'odd'" in terminal.run("mcp", "add", "Odd", "--", "true", code=2).stderr


def test_another_programs_settings_are_read_as_they_are_written(terminal):
    (theirs := terminal.folder / "mcp.json").write_text("""// my servers
{"servers": {
  "me": {"command": "/usr/local/bin/pulse", "args": ["mcp", "serve"]},  // itself
  "far": {"url": "http://127.0.0.1:9/mcp", "headers": {"X-Api-Key": "${env:FAR_KEY}"}},
}}""")
    terminal.run("mcp", "add", "--from", theirs)
    assert [(each["name"], each["runs"]) for each in terminal.json("mcp")] == [("far", "http://127.0.0.1:9/mcp")]
    assert "${FAR_KEY}" in (terminal.home / "config.yaml").read_text()
    theirs.write_text('{"mcpServers": {\n\n"bare": {"args": []}}}')
    assert "mcp.json, line 3: mcpServers.bare" in terminal.run("mcp", "add", "--from", theirs, code=2).stderr
