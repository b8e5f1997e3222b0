"""Forgetting and export reach every pack, and the files that packs write."""

import json

from pulse_tui.importers.native import exported
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.packs.folders import storage_in
from pulse_tui.privacy import cleaning_backups, erasing
from pulse_tui.privacy.export import export_everything
from pulse_tui.store import backups
from pulse_tui.store.pack_tables import owners_of_tables
from tests.skills.intel.news import editor
from tests.skills.job.samples import greenhouse, on_greenhouse
from tests.skills.mail.samples import imported, message

TOPIC = "Zorblax"


def files_holding(lab, word=TOPIC):
    """But for the mail that the person imported, which is their own file."""
    files = (file for file in lab.home.rglob("*") if file.is_file() and file.suffix != ".eml")
    return [file.name for file in files if word.lower().encode() in file.read_bytes().lower().replace(b"\r\n ", b"")]


async def test_every_table_says_how_it_is_forgotten(lab, pulse):
    assert await lab.undeclared_tables() == []
    packs = tuple(f"{owner}_" for owner in await owners_of_tables(pulse.db))
    sql = "SELECT name FROM pragma_table_list WHERE type IN ('table', 'virtual') AND name NOT GLOB 'sqlite_*'"
    own = {name for name in await pulse.db.column(sql) if not name.startswith(packs) and "_vectors" not in name}
    assert own == {
        *erasing.BLANKED,
        *erasing.DELETED,
        *erasing.ERASED_BY_HAND,
        *erasing.ONLY_NAMED,
        *erasing.WITHOUT_TEXT,
    }


async def test_mail_drafts_events_tasks_and_their_reminders_go_and_the_rest_stays(lab):
    for name in (TOPIC, "Marmalade"):
        await imported(lab, message(f"{name} results", f"The {name} test is back."))
        # Long enough for iCalendar to break the line inside the word.
        await lab.call("calendar_add", summary="Clinic", start="tomorrow 3pm", notes=f"{'x' * 58} {name}", remind="1h")
        await lab.call("tasks_add", text="Ring back", due="tomorrow", notes=name)
    await lab.call("mail_draft", body="Thanks.", to="a@example.org", subject=TOPIC)
    await lab.call("calendar_move", id="1", start="5pm")
    assert len(await lab.search(TOPIC)) >= 3
    assert "still hold" not in await lab.forget(TOPIC)
    assert files_holding(lab) == []
    assert {hit["pack"] for hit in await lab.search("Marmalade")} == {"mail", "calendar", "tasks"}
    assert (await lab.call("mail_search", query=TOPIC)).result == []
    assert len((await lab.call("reminders_list")).result) == 2


async def test_a_story_leaves_its_digests_file_and_does_not_come_back_as_news(lab, site):
    items = "".join(
        f"<item><title>{each} opens</title><guid>{at}</guid></item>" for at, each in enumerate((TOPIC, "Harbour"))
    )
    site.pages["/feed"] = f'<rss version="2.0"><channel>{items}</channel></rss>'
    (lab.home / "packs/intel").mkdir(parents=True)
    topic = {"sources": [{"url": f"{site.url}/feed", "private": True}], "publish": {"markdown": "news"}}
    (lab.home / "packs/intel/town.yaml").write_text(json.dumps(topic))
    lab.model.script(editor(), route="cheap")
    await lab.call("intel_run")
    (digest,) = (lab.home / "workspace/news").iterdir()
    assert TOPIC in digest.read_text()
    await lab.forget(TOPIC)
    assert "nothing new" in (await lab.call("intel_run")).result
    assert (files_holding(lab), "Harbour" in digest.read_text()) == ([], True)


async def test_a_posting_is_not_found_anew(lab, site):
    await on_greenhouse(lab, site, [greenhouse(1, title=f"Backend Engineer, {TOPIC}"), greenhouse(2)])
    await lab.call("job_scan")
    await lab.forget(TOPIC)
    await lab.call("job_scan")
    assert (files_holding(lab), len((await lab.call("job_list")).result)) == ([], 1)


async def test_a_bundled_pack_that_is_off_is_reached_too(lab):
    await lab.call("calendar_add", summary=TOPIC, start="tomorrow 3pm")
    lab.configure(disabled_skills=["calendar"])
    await lab.forget(TOPIC)
    assert files_holding(lab) == []


async def test_a_kill_before_the_files_are_written_is_made_good_at_the_next_start(lab, pulse):
    await lab.call("calendar_add", summary=TOPIC, start="tomorrow 3pm")
    await erasing.erase_rows(pulse.db, await pulse.forgetting.plan(topic=TOPIC))
    assert "calendar.ics" in files_holding(lab)
    async with Pulse.open(pulse.home, lab.clock):
        assert "calendar.ics" not in files_holding(lab)


async def test_a_restore_does_not_bring_a_packs_rows_back(lab, pulse):
    await imported(lab, message(TOPIC, "Results."))
    await lab.call("tasks_add", text=f"Ring {TOPIC}")
    await lab.call("tasks_add", text="Buy tea")
    backup = backups.make(pulse.home, lab.clock.now())
    await lab.forget(TOPIC)
    await cleaning_backups.restore(pulse.home, backup, lab.clock, storage_in(pulse.home))
    assert (await lab.search(TOPIC), len(await lab.search("tea"))) == ([], 1)
    assert files_holding(lab) == [backup.name]


async def test_an_export_has_every_packs_rows_and_is_named_by_a_later_forgetting(lab, pulse, tmp_path):
    await imported(lab, message(TOPIC, "Results."))
    await lab.call("tasks_add", text="Buy tea")
    lab.configure(disabled_skills=["tasks"])
    await export_everything(pulse.db, pulse.home, tmp_path / "out", exported(pulse.db, pulse.config().zone))
    assert json.loads((tmp_path / "out/tasks/tasks_items.jsonl").read_text())["text"] == "Buy tea"
    assert str(tmp_path / "out/mail/mail_messages.jsonl") in await lab.forget(TOPIC)
