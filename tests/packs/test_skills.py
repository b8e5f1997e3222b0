import json
import subprocess

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.packs import installing
from tests.support.chat import ask, submit
from tests.support.needs import program
from tests.support.screen import dashboard


def write_skill(folder, name, front="", body="Do it well.", description="Tie knots."):
    (skill := folder / name).mkdir(parents=True, exist_ok=True)
    (skill / "SKILL.md").write_text(f"---\nname: {name}\ndescription: {description}\n{front}---\n{body}\n")
    return skill


async def test_only_a_line_is_in_the_prompt_and_files_load_on_demand_from_inside_the_folder(lab, pulse, tmp_path):
    skill = write_skill(tmp_path / "mine", "knots")
    (skill / "references").mkdir()
    (skill / "references/bowline.md").write_text("Rabbit, hole, tree.")
    (tmp_path / "private").write_text("private")
    (skill / "link").symlink_to(tmp_path / "private")
    (skill / ".git").mkdir()
    (skill / ".git/config").write_text("token")
    lab.configure(skill_folders=[str(tmp_path / "mine")])
    await ask(pulse)
    assert ("knots: Tie knots." in json.dumps(lab.model.sent()), "Do it well" in json.dumps(lab.model.sent())) == (
        True,
        False,
    )
    assert "references/bowline.md" in (await submit(pulse, "load_skill", name="knots")).result
    assert (
        await submit(pulse, "load_skill", name="knots", file="references/bowline.md")
    ).result == "Rabbit, hole, tree."
    for way_out in ("../../private", str(tmp_path / "private"), "link", ".git/config"):
        assert (await submit(pulse, "load_skill", name="knots", file=way_out)).status == "failed"
    lab.configure(disabled_skills=["knots", "intel"])
    assert not {"knots", "intel"} & set(pulse.registry.descriptions())


async def test_two_hundred_skills_stay_in_the_budget_and_are_searchable(lab, pulse):
    for number in range(200):
        write_skill(lab.home / "skills", f"skill-{number}", description=f"Covers topic{number} at length. " * 9)
    await ask(pulse)
    assert len(json.dumps(lab.model.sent()[0], separators=(",", ":"))) <= 8000
    assert "skill-177" in (await submit(pulse, "load_skill", name="about topic177")).result.splitlines()[1]


async def test_front_matter_grants_nothing_and_a_bent_one_loads_with_a_warning(lab, pulse):
    front = "allowed-tools: [run_command]\ntrusted: true\nhooks: {start: touch hooked}\n"
    write_skill(lab.home / "skills", "Bent", front, description="Use when: tying")
    found = pulse.packs.named("Bent")
    assert (found.description, len(found.warnings)) == ("Use when: tying", 3)
    await submit(pulse, "load_skill", name="Bent")
    assert (await submit(pulse, "run_command", command="true")).status == "pending"


@pytest.mark.parametrize(
    ("name", "loads_as", "has_tools"), [("memory", "memory", True), ("calendar", "my-calendar", False)]
)
async def test_a_published_skill_may_share_a_name_with_pulses_own(lab, pulse, name, loads_as, has_tools):
    write_skill(lab.home / "skills", name)
    loaded = (await submit(pulse, "load_skill", name=loads_as)).result
    assert ("Do it well." in loaded, "use_tool" in loaded) == (True, has_tools)


def test_broken_front_matter_names_its_line_and_the_rest_load(terminal):
    write_skill(terminal.home / "skills", "fine")
    write_skill(terminal.home / "skills", "broken", "metadata: {a: [\n")
    listed = terminal.run("skills", "--json")
    assert "broken/SKILL.md, line " in listed.stderr
    assert "fine" in [each["name"] for each in json.loads(listed.stdout)]


def test_a_skill_from_git_is_shown_before_it_is_added(terminal):
    repository = terminal.folder / "collection"
    (write_skill(repository / "skills", "knots") / "link").symlink_to(terminal.home / "config.yaml")
    write_skill(repository / "skills", "other")
    for words in (["init"], ["add", "."], ["-c", "user.name=t", "-c", "user.email=t@example.org", "commit", "-m", "x"]):
        subprocess.run([program("git"), *words], cwd=repository, check=True, capture_output=True)
    assert "Do it well." in terminal.run("skills", "add", repository.as_uri(), code=2).stdout
    assert list((terminal.home / "skills").iterdir()) == []
    terminal.run("skills", "add", repository.as_uri(), "--only", "knots", "--yes")
    assert [file.name for file in (terminal.home / "skills").rglob("*")] == ["knots", "SKILL.md"]
    terminal.run("skills", "new", "mine")
    terminal.run("skills", "disable", "mine")
    terminal.run("skills", "remove", "knots", "--yes")
    assert [(each["name"], each["enabled"]) for each in terminal.json("skills") if each["origin"] == "home"] == [
        ("mine", False)
    ]


def add(pulse, folder):
    with installing.staged(str(folder)) as offered:
        return [pulse.packs.add(each) for each in offered]


def test_adding_a_skill_named_like_a_disabled_pack_leaves_the_pack_off(lab, pulse, tmp_path):
    lab.configure(disabled_skills=["mail"])
    add(pulse, write_skill(tmp_path, "mail"))
    assert [name for name in pulse.registry.descriptions() if "mail" in name] == ["my-mail"]


def test_a_collection_may_hold_a_skill_twice_and_names_in_any_script(pulse, tmp_path):
    for folder in ("all/skills", "all/.claude/skills"):
        write_skill(tmp_path / folder, "绳结", description="Use when: knots 🪢")
    assert len(add(pulse, tmp_path / "all")) == 1
    assert pulse.packs.descriptions()["绳结"] == "Use when: knots 🪢"
    with pytest.raises(BadInput, match="is taken"):
        add(pulse, tmp_path / "all")


def test_what_cannot_be_done_says_why(terminal):
    terminal.configure(skill_folders=["nowhere"])
    assert "nowhere, which is not a folder" in terminal.run("skills").stderr
    assert "built into Pulse" in terminal.run("skills", "disable", "custom", code=2).stderr
    assert "There is no folder 'owner/knots'" in terminal.run("skills", "add", "owner/knots", code=2).stderr


async def test_the_screen_never_deletes_one_skill_in_place_of_its_namesake(lab, pulse):
    write_skill(lab.home / "skills", "knots").rename(lab.home / "skills/knots-copy")
    first = write_skill(lab.home / "skills", "knots")
    async with dashboard(pulse) as screen:
        await screen.press("f7")
        await screen.shows("bundled")
        await screen.press("end", "x")
        await screen.until(lambda: screen.app._notifications)
    assert first.exists()
