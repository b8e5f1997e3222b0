import json
from pathlib import Path

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput
from pulse_tui.core.origin import CHAT
from pulse_tui.sandbox import confinement, snapshots
from pulse_tui.sandbox.command_line import Confinement, seatbelt
from pulse_tui.sandbox.snapshots import Snapshots
from tests.support.chat import submit
from tests.support.needs import need

DOUBLE = {
    "description": "Double a number.",
    "parameters": {"type": "object", "properties": {"n": {"type": "integer"}}},
    "code": "def run(n):\n    print('noise')\n    return 2 * n",
    "tests": "def test_two():\n    assert tool.run(2) == 4",
}
ANY = {"parameters": {"type": "object"}, "tests": "def test_exists():\n    assert tool.run"}


@pytest.fixture(autouse=True)
def sandbox(lab):
    need(not (reason := confinement.why_no_sandbox()), f"there is no sandbox: {reason}")
    lab.configure(
        rules=[{"decision": "allow", "tool": "run_command", "sandbox": True}],
        limits={"sandbox_memory_bytes": 200_000_000},
    )


async def made(lab, program, name="double"):
    lab.model.script(program)
    created = await lab.call("custom_create", name=name, request="Do it")
    assert created.status == "done", created.summary
    return await lab.approve(created.result["approval"])


async def test_a_confined_command_runs_unasked_even_after_outside_content_and_can_be_undone(pulse, tmp_path):
    root, marked = pulse.home.workspace, Caller(CHAT, outside=("a page",))
    (root / "deep").mkdir()
    (root / "deep/keep.txt").write_text("precious")
    for command in (f"rm -r deep; ln -s {tmp_path} deep; echo x > new.txt", "ls"):
        assert (await submit(pulse, "run_command", marked, command=command)).status == "done"
    assert (await submit(pulse, "run_command", command="ls", unconfined=True)).status == "pending"
    stored = Snapshots(pulse.db, root)
    assert (await stored.restore())[1] == ["deep", "deep/keep.txt", "new.txt"]
    assert ((root / "deep/keep.txt").read_text(), (root / "new.txt").exists(), (tmp_path / "keep.txt").exists()) == (
        "precious",
        False,
        False,
    )
    await stored.restore((await stored.all())[0].id)
    assert (root / "new.txt").exists()


def files_in(root):
    return {str(path.relative_to(root)): path.read_text() for path in root.rglob("*") if path.is_file()}


async def test_undo_leaves_later_work_alone_and_keeps_what_it_replaces(pulse):
    root, stored = pulse.home.workspace, Snapshots(pulse.db, pulse.home.workspace)
    (root / "plan").write_text("first")
    (root / "essay").write_text("draft")
    await submit(pulse, "run_command", command="echo spoilt > plan; mkdir out; echo x > out/made")
    later = {"plan": "mended", "essay": "finished", "out/mine": "mine"}
    for name, text in later.items():
        (root / name).write_text(text)
    assert (await stored.restore())[1] == ["out/made", "plan"]
    assert files_in(root) == later | {"plan": "first"}
    await stored.restore((await stored.all())[0].id)
    assert files_in(root) == later | {"out/made": "x\n"}


async def test_undo_clears_a_commands_huge_output_but_never_later_work_that_it_cannot_keep(pulse, monkeypatch):
    root, stored = pulse.home.workspace, Snapshots(pulse.db, pulse.home.workspace)
    monkeypatch.setattr(snapshots, "LARGEST", 50)
    await submit(pulse, "run_command", command="seq 100 > huge; touch notes")
    (root / "notes").write_text("mine " * 20)
    with pytest.raises(BadInput, match="Nothing was undone"):
        await stored.restore()
    (root / "notes").rename(root / "safe")
    assert (await stored.restore())[1] == ["huge"]
    assert files_in(root) == {"safe": "mine " * 20}


async def test_undoing_an_earlier_command_never_writes_through_a_later_link(pulse, tmp_path):
    root, stored = pulse.home.workspace, Snapshots(pulse.db, pulse.home.workspace)
    (root / "deep").mkdir()
    (root / "deep/keep").write_text("precious")
    for command in ("rm deep/keep", f"rmdir deep; ln -s {tmp_path} deep"):
        await submit(pulse, "run_command", command=command)
    await stored.restore((await stored.all())[-1].id)
    assert (files_in(root), (tmp_path / "keep").exists()) == ({"deep/keep": "precious"}, False)


async def test_what_an_undo_set_aside_outlasts_later_commands(pulse, monkeypatch):
    monkeypatch.setattr(snapshots, "KEPT", 1)
    stored = Snapshots(pulse.db, pulse.home.workspace)
    await submit(pulse, "run_command", command="touch a")
    await stored.restore()
    for command in ("touch b", "touch c"):
        await submit(pulse, "run_command", command=command)
    assert [each.title for each in await stored.all()] == ["touch c", "before undoing snapshot 1"]


async def test_a_confined_command_sees_no_secret_database_or_configuration(lab, pulse, monkeypatch):
    monkeypatch.setenv("INNOCENT", "hidden-value")
    (pulse.home.workspace / ".env").write_text("hidden-value")
    output = (
        await submit(pulse, "run_command", command="env; cat .env ../config.yaml; ls -a ..; touch ../x /usr/x")
    ).result
    assert not any(word in output for word in ("hidden-value", "pulse.db", "providers"))
    assert not (lab.home / "x").exists()


async def test_with_no_sandbox_or_no_room_for_a_snapshot_it_asks_and_says_why(pulse, monkeypatch):
    (pulse.home.workspace / "big").write_text("xx")
    monkeypatch.setattr(snapshots, "LARGEST", 1)
    assert "too large to snapshot" in (await submit(pulse, "run_command", command="ls")).reason
    monkeypatch.setattr("pulse_tui.tools.shell.why_no_sandbox", lambda: "bubblewrap is not installed")
    action = await submit(pulse, "run_command", command="pwd")
    assert (action.status, "no sandbox here" in action.preview) == ("pending", True)


def test_the_seatbelt_profile_keeps_a_path_as_text():
    profile = seatbelt(Confinement(Path('/a") (allow default'), 1), ["true"])[2]
    assert '(subpath "/a\\") (allow default")' in profile


async def test_a_tool_is_repaired_shown_and_usable_once_approved(lab, pulse):
    lab.model.script(DOUBLE | {"code": "import socket"}, DOUBLE | {"code": "def run(n):\n    return n"}, DOUBLE)
    await lab.call("custom_create", name="double", request="Double numbers")
    told = [json.loads(request["messages"][-1]["content"])["problems"] for request in lab.model.sent()]
    assert ("socket cannot be imported" in told[1][-1], "test_two failed" in told[2][0]) == (True, True)
    (waiting,) = await pulse.approvals.pending()
    assert all(part in waiting.preview for part in (DOUBLE["code"], "Passed in the sandbox: test_two", "no network"))
    assert "custom_double" not in (await lab.call("load_skill", name="custom")).result
    await lab.approve(waiting.id)
    assert (await lab.call("custom_double", n=21)).result == 42


async def test_the_repair_loop_is_bounded(lab):
    lab.model.script(DOUBLE | {"tests": "def test_nothing():\n    pass"})
    assert "after 3 attempts" in (await lab.call("custom_create", name="double", request="x")).summary
    assert (len(lab.model.sent()), await lab.pending()) == (3, [])


async def test_approval_is_bound_to_the_code_and_versions_roll_back(lab, pulse):
    await made(lab, DOUBLE)
    await made(lab, DOUBLE | {"code": "def run(n):\n    return n * n"})
    assert (await lab.call("custom_double", n=5)).result == 25
    await lab.call("custom_rollback", name="double")
    assert (await lab.call("custom_double", n=5)).result == 10
    await pulse.db.write("UPDATE generated_tools SET program = replace(program, '2 * n', '3 * n')")
    assert (await lab.call("custom_double", n=5)).status == "denied"


async def test_generated_code_cannot_read_the_home_or_reach_a_loopback_server(lab, site):
    (Path.home() / "diary.txt").write_text("private")
    site.pages["/"] = "reached"
    paths = [str(Path.home() / "diary.txt"), str(lab.home / "pulse.db"), str(lab.home / "workspace")]
    code = f"""import asyncio, os
def run():
    try:
        asyncio.run(asyncio.open_connection("127.0.0.1", {site.url.rpartition(":")[2]}))
        connected = True
    except OSError:
        connected = False
    return [connected, *map(os.path.exists, {paths!r})]"""
    await made(lab, DOUBLE | ANY | {"code": code}, "probe")
    assert (await lab.call("custom_probe")).result == [False] * 4
    assert site.requests == []


@pytest.mark.parametrize(
    ("body", "cause"), [("while True: pass", "time limit"), ("return len(bytearray(10**9))", "MemoryError")]
)
async def test_time_and_memory_are_limited(lab, body, cause):
    await made(lab, DOUBLE | ANY | {"code": f"def run():\n    {body}"}, "greedy")
    lab.configure(limits={"command_time": "2s", "sandbox_memory_bytes": 200_000_000})
    assert cause in (await lab.call("custom_greedy")).result


async def test_web_requests_pass_the_gate_and_only_to_declared_hosts(lab, site):
    site.pages["/tide"] = "high"
    await made(lab, DOUBLE | ANY | {"code": "def run(url):\n    return fetch(url)", "hosts": ["127.0.0.1"]}, "get")
    assert (
        "did not declare localhost"
        in (await lab.call("custom_get", url=site.url.replace("127.0.0.1", "localhost"))).result
    )
    assert "waits for approval" in (await lab.call("custom_get", url=f"{site.url}/tide")).summary
    assert site.requests == []
    await lab.approve((await lab.pending())[0].id)
    assert (await lab.call("custom_get", url=f"{site.url}/tide")).result == "high"


def test_a_command_exits_3_while_an_approval_that_it_caused_waits(terminal):
    terminal.model.script(DOUBLE)
    assert "pulse approvals approve 2" in terminal.run("custom", "create", "double", "Double it", code=3).stderr
