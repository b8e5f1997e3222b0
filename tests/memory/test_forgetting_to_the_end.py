"""Forgetting finishes or says so, and names every copy that it leaves."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import apsw
import pytest

from pulse_tui.actions.file_marks import FileMarks, Provenance
from pulse_tui.privacy.scrubbing import FINISHED
from pulse_tui.sdk.testing import Say
from pulse_tui.store import backups, copies
from pulse_tui.timing.schedule import Schedule
from tests.support.chat import add_pack, ask, submit
from tests.support.needs import program
from tests.support.terminal import PULSE
from tests.support.victims import kill_at, run

LONG = "Collect the parcel from the depot behind the station, and take the receipt for the customs fee along"


def holding(folder, word):
    files = [file for file in folder.rglob("*") if file.is_file() and file.suffix != ".out"]
    return sorted(file.name for file in files if word.encode() in file.read_bytes().lower())


async def forget(forgetting, *what, **named):
    return await forgetting.erase(await forgetting.plan(*what, **named))


async def attach(pulse, kind, text):
    """To a message in a conversation of its own, which says nothing else of it."""
    chat = (await ask(pulse, "What is next?")).run.conversation
    context = [{"kind": kind, "text": text, "ref": ""}, {"kind": kind, "text": "Lunch is at noon", "ref": ""}]
    await pulse.db.write("UPDATE messages SET context = ? WHERE conversation = ? AND role = 'user'", context, chat)


@pytest.mark.parametrize("kind", ["memory", "change", "file", "at_hand", "skill", "a later kind"])
async def test_a_topic_goes_from_whatever_rode_with_a_message(lab, pulse, kind, forgetting):
    await attach(pulse, kind, "- reminder, today 15:00: Ring Quuxcorp (id reminder-1)")
    assert (await forget(forgetting, topic="Quuxcorp")).is_complete
    assert holding(lab.home, "quuxcorp") == []
    assert await pulse.db.column("SELECT value ->> 'text' FROM messages, json_each(context)") == ["Lunch is at noon"]


async def test_a_line_that_quotes_a_reminder_goes_though_it_was_cut_before_the_topic(lab, pulse, forgetting):
    await lab.call("remind", text=f"{LONG} to Quuxcorp", when="in 1 hour")
    await attach(pulse, "at_hand", f"- reminder, today 13:00: {LONG[:79]}… (id reminder-1)")
    await forget(forgetting, topic="Quuxcorp")
    assert holding(lab.home, "the depot") == []


async def test_a_reminder_outlives_its_conversation_and_is_named_but_quoted_no_more(lab, pulse, forgetting):
    lab.model.script(Say.call("remind", text="Ring Quuxcorp", when="in 1 hour"), "Set.")
    chat = (await ask(pulse, "Remind me")).run.conversation
    await attach(pulse, "at_hand", "- reminder, today 13:00: Ring Quuxcorp (id reminder-1)")
    assert (await forget(forgetting, conversation=chat)).tables == ["patrols"]
    assert await pulse.db.value("SELECT count(*) FROM messages WHERE instr(context, 'Quuxcorp')") == 0


async def test_a_topic_goes_from_the_hint_of_a_receipt(lab, pulse, forgetting):
    action = await submit(pulse, "list_directory", path=".")
    await pulse.db.update("actions", action.id, receipt="Listed. Ask Quuxcorp.", hint="Ask Quuxcorp.")
    await forget(forgetting, topic="Quuxcorp")
    assert holding(lab.home, "quuxcorp") == []


@pytest.mark.parametrize("name", ["quuxcorp", "quuxcorp-news", "Watch_Quuxcorp"])
@pytest.mark.parametrize("is_removed", [False, True])
async def test_a_topic_goes_from_a_patrols_name(lab, pulse, name, is_removed, forgetting):
    await lab.call("remind", text="Stretch", when="in 1 hour")
    await pulse.patrols.add("prompt", "Say hello", Schedule.parse(None, every="1h"), name=name)
    await lab.pass_time("61m")
    assert len(lab.model.sent()) == 1
    if is_removed:
        await pulse.patrols.remove(name)
    assert (await forget(forgetting, topic="Quuxcorp")).is_complete
    assert holding(lab.home, "quuxcorp") == []
    assert "Reminder: Stretch" in await lab.notifications()


async def test_every_copy_that_is_left_is_named(lab, pulse, tell, tmp_path, forgetting):
    backups.make(pulse.home, pulse.clock.now())
    await tell("Worked at Quuxcorp")
    add_pack(lab, "ledger", "pack = Pack()", m001="CREATE TABLE ledger_lines (line TEXT)")
    await pulse.packs.load_all()
    await pulse.db.insert("ledger_lines", line="Paid by QUUXCORP")
    await pulse.db.write("ALTER TABLE runs ADD COLUMN added_later TEXT DEFAULT 'Quuxcorp'")
    await ask(pulse)
    made = [backups.make(pulse.home, pulse.clock.now(), target) for target in (None, tmp_path / "away.bak")]
    (note := lab.home / "workspace/note.txt").write_text("Dear Quuxcorp", "utf-16")
    (sealed := lab.home / "workspace/letter.pdf").write_bytes(b"%PDF-1.7\0\1\2")
    (lab.home / "workspace/link.db").symlink_to(pulse.home.database)
    erased = await forget(forgetting, topic="Quuxcorp")
    assert set(erased.backups) == set(map(str, made))
    assert (erased.tables, erased.files, erased.unsearched) == (["ledger_lines", "runs"], [str(note)], [str(sealed)])
    assert all(each in str(erased) for each in [*erased.backups, *erased.tables, *erased.files, *erased.unsearched])


async def test_forgetting_lifts_no_mark_from_a_file_that_is_still_there(lab, pulse, forgetting):
    marks = FileMarks(pulse.db, pulse.presence)
    kept, gone = (lab.home / os.fsdecode(name) for name in (b"workspace/quuxcorp \xff.sh", b"workspace/quuxcorp.py"))
    kept.touch()
    for path in (kept, gone):
        await marks.record(path, b"", Provenance.MARKED)
    erased = await forget(forgetting, topic="Quuxcorp")
    assert (await marks.marked(), erased.files, erased.tables) == ([kept], [str(kept)], ["written_files"])
    assert await marks.provenance(gone, b"") is Provenance.OTHER


async def test_pulses_own_words_are_not_named_as_copies(lab, pulse, forgetting):
    lab.model.script(Say.call("list_directory", path="."), "Nothing there.")
    await ask(pulse, "What files have I?")
    assert [(await forget(forgetting, topic=word)).tables for word in ("Monday", "assistant", "chat")] == [[], [], []]


async def test_a_cleaned_backup_names_the_tables_that_forgetting_does_not_reach(lab, pulse, tell, forgetting):
    await tell("Worked at Quuxcorp")
    await pulse.db.write("CREATE TABLE ledger_lines AS SELECT 'Paid by Quuxcorp' AS line")
    backup = str(backups.make(pulse.home, pulse.clock.now()))
    plan = await forgetting.plan(topic="Quuxcorp")
    cleaned = await forgetting.clean_backups(plan, await forgetting.erase(plan))
    assert (cleaned.cleaned, cleaned.left) == ([backup], {backup: ["ledger_lines"]})


async def test_the_report_that_a_chat_keeps_does_not_bring_the_topic_back(lab, pulse):
    (lab.home / "workspace/quuxcorp.txt").write_text("A letter")
    waiting = await submit(pulse, "memory_forget", topic="Quuxcorp")
    assert "workspace/[forgotten]" in (await lab.approve(waiting.id)).result
    assert holding(lab.home, "quuxcorp") == []


async def test_a_reader_in_the_way_is_told_of_and_the_resident_finishes_after_it(lab, pulse, tell, forgetting):
    await tell("Has quuxitis")
    pulse.db._patience = 0.1
    with copies.opened(pulse.home.database) as reader:
        reader.execute("BEGIN; SELECT count(*) FROM facts").fetchall()
        erased = await forget(forgetting, topic="quuxitis")
        assert (erased.in_log, "not finished" in str(erased)) == (True, True)
        await lab.pass_time()
        assert await lab.notifications() == []
    await lab.pass_time()
    assert (await lab.notifications(), holding(lab.home, "quuxitis")) == ([FINISHED], [])


def test_backups_are_cleaned_on_request_and_keep_their_dates_and_all_else(terminal):
    for text in ("Has quuxitis", "Worked at Quuxcorp", "Plays the oboe"):
        run(terminal, "memory", "add", text)
    run(terminal, "memory", "export", "export.jsonl")
    run(terminal, "backup", away := terminal.folder / "away.db")
    made = away.stat().st_mtime_ns
    told = run(terminal, "memory", "forget", 1, "--yes")
    assert all(each in told for each in (str(away), "export.jsonl", "pulse backup --clean"))
    assert f"Cleaned {away}" in run(terminal, "backup", "--clean")
    assert holding(terminal.folder, "quuxitis") == ["export.jsonl"]
    report = json.loads(run(terminal, "memory", "forget", "--topic", "quuxcorp", "--yes", "--clean-backups", "--json"))
    assert (report["backups"], report["cleaned"]) == ([], [str(away)])
    assert holding(terminal.folder, "quuxcorp") == ["export.jsonl"]
    assert (away.stat().st_mtime_ns, away.stat().st_mode & 0o777) == (made, 0o600)
    assert apsw.Connection(str(away)).execute("SELECT text FROM facts").get == "Plays the oboe"


def test_a_backup_that_cannot_be_cleaned_is_named_and_left_as_it_is(terminal):
    run(terminal, "memory", "add", "Has quuxitis")
    backup = Path(json.loads(run(terminal, "backup", "--json"))["path"])
    backup.write_bytes(cut := backup.read_bytes()[:-8192])
    told = run(terminal, "memory", "forget", 1, "--yes", "--clean-backups", code=1)
    assert (f"{backup} was not cleaned" in told, backup.read_bytes()) == (True, cut)


@pytest.mark.parametrize("step", ["scrub", "_rewrite"])
def test_after_a_kill_half_way_the_next_command_finishes(terminal, step):
    run(terminal, "memory", "add", "Has quuxitis")
    kill_at(f"pulse_tui.privacy.scrubbing.Scrubbing.{step}", terminal, "memory", "forget", 1, "--yes")
    assert [each["text"] for each in json.loads(run(terminal, "notifications", "--json"))] == [FINISHED]
    assert holding(terminal.home, "quuxitis") == []


def test_a_kill_before_the_erasing_is_saved_leaves_the_fact_whole(terminal):
    run(terminal, "memory", "add", "Has quuxitis")
    kill_at("pulse_tui.privacy.scrubbing.Scrubbing.owe", terminal, "memory", "forget", 1, "--yes")
    assert "Has quuxitis" in run(terminal, "memory", "search", "quuxitis")


FILLING = """
cp "$0" "$PULSE_HOME/config.yaml"
pulse memory add "Has quuxitis" >/dev/null
yes "some text" | head -c 4000000 > "$PULSE_HOME/workspace/big.txt"
pulse run write_file --args '{"path": "big.txt", "content": "x"}' >/dev/null
cat /dev/zero > "$PULSE_HOME/filler" 2>/dev/null
truncate --size=-1500000 "$PULSE_HOME/filler"
pulse memory forget 1 --yes; echo "exit $?"
rm "$PULSE_HOME/filler"
pulse notifications
grep -rl quuxitis "$PULSE_HOME"; echo "grep $?"
"""


def test_on_a_disk_that_is_really_too_full_it_says_so_and_finishes_afterwards(terminal):
    config = shutil.copy(terminal.home / "config.yaml", terminal.folder)
    on_a_small_disk = [program("bwrap"), "--dev-bind", "/", "/", "--size", "30000000", "--tmpfs", terminal.home]
    env = terminal.env | {"PATH": f"{Path(PULSE).parent}:{os.defpath}"}
    done = subprocess.run(
        [*on_a_small_disk, "sh", "-c", FILLING, config], env=env, input="", capture_output=True, text=True
    )
    before, _, after = done.stdout.partition("exit 1\n")
    assert ("not finished" in before, "too full" in before) == (True, True), done
    assert ("now finished" in after, after.endswith("grep 1\n")) == (True, True), done
