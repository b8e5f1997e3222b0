from pathlib import Path

PACKS = {file.parent.name for file in Path(__file__).parents[2].glob("skills/*/SKILL.md")}
IN_THE_FIRST_RELEASE = {"calendar", "intel", "job", "mail", "system", "workspace"}


async def test_a_skill_keeps_its_name_when_a_pack_of_that_name_is_bundled_later(lab, pulse):
    later = sorted(PACKS - IN_THE_FIRST_RELEASE)
    for name in later:
        (folder := lab.home / "skills" / name).mkdir()
        (folder / "SKILL.md").write_text(f"---\nname: {name}\ndescription: My own.\n---\nDo it my way.\n")
    lab.configure()
    assert [name for name in later if "Do it my way." not in (await lab.call("load_skill", name=name)).result] == []
