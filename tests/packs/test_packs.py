import re
import sys
from pathlib import Path

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.sdk.testing import open_lab
from tests.support.chat import add_pack, submit, write_pack

PARCELS = """
    class Own(Settings):
        carrier: str = "post"

    pack = Pack(settings=Own)

    @pack.tool(effect=Effect.STORE)
    async def add(ctx: Context[Own], code: str, kilos: int = 1, fragile: bool = False, label: Path | None = None):
        "Follow a parcel."
        await ctx.db.insert("parcels_known", code=code)
        await ctx.emit("added", code=code)
        await ctx.memory.save(f"Parcel {code} is on its way")
        text = label and label.read_text()
        return {"code": code, "kilos": kilos, "fragile": fragile, "by": ctx.settings.carrier, "label": text}

    @pack.view("Parcels")
    async def table(ctx: Context) -> list[dict]:
        return await ctx.db.all("SELECT code FROM parcels_known")
"""
TABLE = "CREATE TABLE parcels_known (code TEXT)"
FOLLOWER = """
    pack = Pack()

    @pack.patrol(every="1h")
    async def follow(ctx: Context) -> str:
        return " ".join([event.data["code"] async for event in ctx.events("parcels.added")] + [
            each.text for each in await ctx.memory.search("parcel")])
"""


async def test_a_pack_has_settings_tables_views_events_and_its_own_memory(tmp_path):
    folders = write_pack(tmp_path, "parcels", PARCELS, m1=TABLE), write_pack(tmp_path, "other", FOLLOWER)
    async with open_lab(*folders, packs={"parcels": {"carrier": "owl"}}) as lab:
        assert (await lab.call("parcels_add", code="A1")).result["by"] == "owl"
        assert await lab.view("Parcels") == [{"code": "A1"}]
        assert [(await lab.run_patrol("other.follow"))[1] for _ in range(2)] == ["A1", ""]
        assert "parcels_add" in (await lab.call("load_skill", name="parcels")).result


async def test_no_code_runs_until_the_pack_is_enabled_and_needed(lab, pulse):
    write_pack(lab.home / "skills", "nosy", f"Path({str(lab.home / 'ran')!r}).touch()\npack = Pack()")
    await pulse.declare_patrols()
    assert "not enabled" in (await submit(pulse, "load_skill", name="nosy")).receipt
    pulse.packs.switch("nosy", True)
    assert "nosy" in pulse.registry.descriptions()
    assert not (lab.home / "ran").exists()
    await pulse.registry.skill("nosy")
    assert (lab.home / "ran").exists()


@pytest.mark.parametrize(
    ("code", "files", "cause"),
    [
        ("import not_installed", {}, "not_installed"),
        ("raise SystemExit(1)", {}, "SystemExit"),
        ("def (", {}, "SyntaxError"),
        ("", {}, "must define"),
        ("pack = Pack()\npack.patrol(every='1s')", {}, "minimum"),
        ("pack = Pack()", {"m1": "DROP TABLE facts"}, "must start with 'bad_'"),
    ],
)
async def test_a_broken_pack_is_reported_and_the_rest_run(lab, code, files, cause):
    add_pack(lab, "bad", code, **files)
    lab.configure(packs={"bad": {}})
    await lab.call("remind", text="Still here", when="in 1 minute")
    await lab.pass_time("1m")
    problem, reminder = await lab.notifications()
    assert cause in problem
    assert reminder == "Reminder: Still here"
    (check,) = [each for each in (await lab.call("system_health")).result if each["name"] == "bad"]
    assert (check["status"], check["detail"], "skills disable bad" in check["remedy"]) == ("failed", problem, True)


async def test_a_typo_in_a_packs_settings_names_its_line(lab, pulse):
    add_pack(lab, "parcels", PARCELS, m1=TABLE)
    lab.configure(packs={"parcels": {"carier": "owl"}})
    with pytest.raises(BadInput, match=r"line \d+: unknown key 'packs.parcels.carier'.*'carrier'"):
        await pulse.registry.skill("parcels")


async def test_a_pack_can_come_from_an_entry_point(lab, pulse, tmp_path, monkeypatch):
    write_pack(tmp_path, "parcels_for_pulse", PARCELS, m1=TABLE)
    (info := tmp_path / "parcels-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: parcels\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[pulse_tui.packs]\nparcels = parcels_for_pulse\n")
    monkeypatch.syspath_prepend(tmp_path)
    pulse.packs.switch("parcels", True)
    assert "parcels_for_pulse" not in sys.modules
    assert (await lab.call("parcels_add", code="A1")).status == "done"


def test_commands_are_made_from_the_signature(terminal):
    write_pack(terminal.home / "skills", "parcels", PARCELS, m1=TABLE)
    (terminal.folder / "label.txt").write_text("here")
    assert "pulse skills enable parcels" in terminal.run("parcels", "add", "A1", code=2).stderr
    terminal.run("skills", "enable", "parcels")
    added = terminal.json("parcels", "add", "A1", "--kilos", "3", "--fragile", "--label", "label.txt")
    assert added == {"code": "A1", "kilos": 3, "fragile": True, "by": "post", "label": "here"}
    assert "kilos" in terminal.run("parcels", "add", "A1", "--kilos", "heavy", code=2).stderr
    assert "--fragile" in terminal.run("parcels", "add", "--help").stdout
    assert "Follow a parcel" in terminal.run("parcels").stdout


def test_bundled_packs_import_only_the_sdk():
    sources = list((Path(__file__).parents[2] / "skills").rglob("*.py"))
    imported = {
        name
        for file in sources
        for name in re.findall(r"(?m)^\s*(?:from|import) ((?:pulse_tui|skills)\S*)", file.read_text())
    }
    assert imported == {"pulse_tui.sdk"}


async def test_the_example_in_the_manual_works(tmp_path, site):
    manual = (Path(__file__).parents[2] / "docs/building/writing-a-pack.md").read_text()
    code, *_, test = re.findall(r"```python\n(.*?)```", manual, re.DOTALL)
    site.pages |= {"/A1": {"status": "overdue"}, "/A1/complaints": {}}
    names = {"PACK": write_pack(tmp_path, "parcels", code), "CARRIER": site.url}
    exec(test, names)
    await names["test_an_overdue_parcel_is_chased_once"]()
    assert [request.command for request in site.requests].count("POST") == 1
