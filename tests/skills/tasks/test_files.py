import pytest

from pulse_tui.sdk.testing import open_lab
from tests.release.filling import done

AWKWARD = (
    "x marks the spot",
    "(A) is a grade",
    "Ask about due:friday +1 +extra",
    "![img](http://a.example) <b>_x_",
    "买豆腐",
)


async def everything(lab):
    tasks = [*await done(lab, "tasks_list"), *await done(lab, "tasks_list", finished=True)]
    shown = [await done(lab, "tasks_show", id=each["id"]) for each in tasks]
    return sorted(str({name: value for name, value in each.items() if name != "id"}) for each in shown)


async def load(lab, name, data):
    (file := lab.home / "workspace" / name).write_bytes(data)
    return await lab.call("tasks_import", file=file)


@pytest.mark.parametrize("name", ["tasks.md", "todo.txt"])
async def test_an_export_reads_back_whole(lab, name):
    for text in AWKWARD:
        await done(lab, "tasks_add", text=text, list="Odd things")
    await done(lab, "tasks_add", text="Bins", due="every other tuesday at 7pm", priority="high", remind="1h")
    await done(lab, "tasks_add", text="Roof", due="friday", notes="Two tiles\n50% off", waiting_for="the roofer")
    await done(lab, "tasks_done", id=(await done(lab, "tasks_add", text="Old", priority="low"))["id"])
    await done(lab, "tasks_export", file=name, finished=True)
    data = (lab.home / "workspace" / name).read_bytes()
    async with open_lab() as other:
        assert (await load(other, name, data)).result == {"added": 8, "problems": []}
        assert await everything(other) == await everything(lab)
        assert (await load(other, name, data)).result["added"] == 0


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_todo_txt_as_other_programs_write_it(lab, encoding):
    text = "(A) 2027-01-02 Call Zoë @phone +Family due:2030-01-31 rec:+1m\r\n\r\nx 2027-01-03 2027-01-01 Post it\r\n"
    await load(lab, "todo.txt", text.encode(encoding))
    (task,) = await done(lab, "tasks_list")
    assert (task["text"], task["list"], task["due"], task["priority"]) == (
        "Call Zoë @phone",
        "Family",
        "2030-01-31",
        "high",
    )
    assert (await done(lab, "tasks_done", id=task["id"]))["due"] == "2030-02-28"
    assert [each["text"] for each in await done(lab, "tasks_list", finished=True)] == ["Post it"]


async def test_a_note_with_checklists_gives_only_its_items(lab):
    text = "# Trip\nSome words.\n* [ ] Tent 📅 2030-05-01 ⏫\n    - [X] Pegs ✅ 2027-01-01\n"
    text += "```\n- [ ] code\n```\n- a bullet\n"
    assert (await load(lab, "trip.md", text.encode())).result["added"] == 2
    (tent,) = await done(lab, "tasks_list")
    assert (tent["text"], tent["list"], tent["due"], tent["priority"]) == ("Tent", "Trip", "2030-05-01", "high")


@pytest.mark.parametrize("tag", ["due:2030-02-31", "rec:FREQ=NEVER", "rec:sometimes", "link:nothing"])
async def test_details_that_cannot_be_read_are_kept_as_notes(lab, tag):
    (problem,) = (await load(lab, "todo.txt", f"Pay {tag}".encode())).result["problems"]
    assert problem.startswith("Line 1: its details went into its notes.")
    assert (await done(lab, "tasks_show", id=1))["notes"] == tag.replace(":", ": ", 1)


@pytest.mark.parametrize(("name", "data"), [("a.md", b"Only words."), ("a.txt", b"")])
async def test_a_file_without_tasks_is_refused(lab, name, data):
    assert f"There is no task in {name}" in (await load(lab, name, data)).summary


async def test_a_picture_is_refused(lab):
    assert "a.png is not a text file" in (await load(lab, "a.png", b"\x89PNG\0\0")).summary


async def test_no_break_spaces_and_split_accents_read_like_plain_ones(lab):
    await load(lab, "pasted.txt", "(A)\u00a0Call\u00a0Zoe\u0308".encode())
    (task,) = await done(lab, "tasks_list")
    assert (task["text"], task["priority"]) == ("Call Zo\u00eb", "high")
    assert (await load(lab, "typed.txt", "(A) Call Zo\u00eb".encode())).result["added"] == 0
