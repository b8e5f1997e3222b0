"""What a pack gets for declaring it, and what it is told when a declaration is wrong."""

import json
import subprocess
import sys

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.sdk import HttpError, Pack
from pulse_tui.sdk.testing import Say
from tests.support.chat import add_pack, ask, offered, submit

TABLE = "CREATE TABLE birds_seen (id INTEGER PRIMARY KEY, name TEXT NOT NULL)"
BIRDS = """
    from dataclasses import dataclass
    Path(__file__).with_name("imported").touch()

    @dataclass
    class Bird:
        id: int
        name: str

    given = dict(kind="bird", title="name", searched=[], personal=["name"], outside=False) | {change}
    SEEN = Records(given.pop("table", "birds_seen"), Bird, **given)
    pack = Pack(tables=[SEEN])

    @pack.tool(effect=Effect.STORE, silences=False, undo=SEEN)
    async def log(ctx: Context, name: str) -> int:
        '''Log a sighting of a bird, such as a kestrel.'''
        return await SEEN.insert(ctx, name=name)

    @pack.patrol(every="1h")
    async def count(ctx: Context) -> None: ...

    @pack.view("Birds", actions=[ViewAction(log, {key!r})])
    async def birds(ctx: Context) -> list:
        return await SEEN.select(ctx)
"""


def add_birds(lab, change=None, key="l"):
    add_pack(lab, "birds", BIRDS.format(change=change or {}, key=key), m1=TABLE)
    return lab.home / "skills/birds/imported"


@pytest.mark.parametrize(
    ("change", "key", "said"),
    [
        ({"title": "nmae"}, "l", "birds_seen: `title` names 'nmae', which is not there. Did you mean 'name'?"),
        ({"personal": ["colour"]}, "l", "`personal` names 'colour'"),
        ({"table": "mail_messages"}, "l", "`tables` names 'mail_messages', which its migrations do not create"),
        ({"shown_by": "show"}, "l", "`shown_by` names 'show'"),
        ({}, "f", "The view 'Birds': `key` is 'f'. Give each action its own"),
    ],
)
async def test_a_wrong_declaration_names_the_pack_and_the_field_and_stops_no_other(lab, pulse, change, key, said):
    add_birds(lab, change, key)
    skills, problems = await pulse.packs.load_all()
    assert problems["birds"].startswith("The skill 'birds' is broken: ")
    assert said in problems["birds"]
    assert "calendar" in [skill.name for skill in skills]


async def test_a_dormant_pack_is_not_imported_and_has_no_patrol(lab, pulse):
    imported = add_birds(lab)
    await lab.pass_time("1h")
    await ask(pulse, "hello")
    await lab.search("kestrel")
    assert not imported.exists()
    assert {name.partition(".")[0] for name in await pulse.db.column("SELECT name FROM patrols")} <= {
        "memory",
        "diary",
        "import",
        "system",
    }
    assert [skill.name for skill in await pulse.packs.awake()] == ["system"]


async def test_a_dormant_pack_is_offered_and_wakes_when_it_is_used(lab, pulse):
    add_birds(lab)
    lab.model.script(Say.call("birds_log", name="Kestrel"), "Logged.")
    await ask(pulse, "Log a sighting of a kestrel")
    assert "birds_log" in offered(lab)
    await lab.pass_time()
    assert await pulse.patrols.state("birds.count")
    assert [hit["ref"] for hit in await lab.search("kestrel") if hit["ref"]] == ["birds:bird:1"]


async def test_settings_files_or_a_named_patrol_wake_a_pack(lab, pulse):
    lab.configure(packs={"job": {}})
    (lab.home / "packs/intel").mkdir(parents=True)
    (lab.home / "packs/intel/news.yaml").write_text("sources: []")
    await lab.call("system_start", name="calendar.briefing")
    assert [skill.name for skill in await pulse.packs.awake()] == ["calendar", "intel", "job", "system"]


async def test_a_call_to_a_pack_that_is_off_says_so_and_changes_nothing(lab, pulse):
    lab.configure(disabled_skills=["tasks"])
    with pytest.raises(BadInput, match=r"The pack 'tasks' is off\. Switch it on with: pulse skills enable tasks"):
        await submit(pulse, "tasks_add", text="Tea")
    assert await pulse.actions.latest(0) == []
    await lab.call("calendar_add", summary="Exam", start="tomorrow 9am")
    assert (await lab.call("calendar_task", id="exam")).summary.startswith("No pack for to-dos is on.")


async def test_the_persons_own_pack_keeps_a_name_that_was_bundled_later(lab):
    code = """
        pack = Pack()

        @pack.tool(effect=Effect.READ)
        async def mine(ctx: Context) -> str:
            'Mine.'
            return "mine"
    """
    add_pack(lab, "tasks", code)
    assert (await lab.call("tasks_mine")).result == "mine"


async def test_a_pack_keeps_a_secret_out_of_logs_and_from_other_packs(lab, pulse):
    own, other = [pulse.gate.context((await pulse.packs.load(name)).pack, None) for name in ("mail", "job")]
    own.store_secret("token", "refresh-0123456789")
    assert (own.stored_secret("token"), other.stored_secret("token")) == ("refresh-0123456789", None)
    assert pulse.secrets.redact("got refresh-0123456789") == "got [redacted]"


async def test_a_refused_request_comes_with_its_body(pulse, site):
    site.pages["/gone"] = lambda request: (409, {}, json.dumps({"error": "taken"}))
    with pytest.raises(HttpError) as refused:
        await pulse.gate.context(Pack(), None).http.request("POST", f"{site.url}/gone")
    assert (refused.value.status, refused.value.response.json()) == (409, {"error": "taken"})


def test_a_new_pack_works_at_once_and_passes_its_own_test(terminal):
    folder = (
        terminal.run("skills", "new", "bird-log", "--pack").stdout.splitlines()[0].removeprefix("Made and enabled ")
    )
    assert terminal.json("bird-log", "add", "Wren") == {"id": 1, "text": "Wren"}
    assert [hit["ref"] for hit in terminal.json("search", "wren")] == ["bird_log:entry:1"]
    tested = subprocess.run([sys.executable, "-m", "pytest", "tests"], cwd=folder, capture_output=True, text=True)
    assert tested.returncode == 0, tested.stdout
    assert "is taken" in terminal.run("skills", "new", "mail", "--pack", code=2).stderr
