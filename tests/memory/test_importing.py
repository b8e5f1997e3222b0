import asyncio
import json
import random
import zipfile
from datetime import date
from pathlib import Path

import pytest

from pulse_tui.core.errors import BadInput
from pulse_tui.importers import lines
from pulse_tui.importers.importer import Importer
from pulse_tui.importers.native import exported
from pulse_tui.memory.facts import Draft
from pulse_tui.sdk.testing import open_lab
from tests.support.transcripts import as_lines, claude, claude_session, codex, codex_session, turn


def importer(pulse, **options):
    return Importer(pulse.db, pulse.secrets.redactor(), pulse.config().zone, **options)


async def said(pulse, role="user"):
    return [entry.text for entry in await pulse.transcript.history(0) if entry.role == role]


async def test_only_what_was_typed_into_claude_code_is_the_persons(pulse, load):
    await load(
        {"type": "summary", "leafUuid": "x"},
        claude("user", "Fix it<system-reminder>secret\nrules</system-reminder>", 1),
        claude("user", "expanded prompt", 2, isMeta=True),
        claude("user", "to a sub-agent", 3, isSidechain=True),
        claude("user", "so far", 4, isCompactSummary=True),
        claude("user", "<command-name>/clear</command-name><command-args></command-args>", 5),
        claude(
            "user",
            "<command-message>x</command-message><command-name>/review</command-name><command-args>a.py</command-args>",
            6,
        ),
        claude("user", "<local-command-stdout>out</local-command-stdout>", 7),
        claude("user", [{"type": "text", "text": "[Request interrupted by user for tool use]"}], 8),
        claude("user", "<task-notification>done</task-notification> Read the output.", 9),
        {"type": "attachment", "uuid": "q", "attachment": {"type": "queued_command", "prompt": "Also the docs"}},
    )
    assert await said(pulse) == ["Fix it", "/review a.py", "Also the docs"]


async def test_a_reply_over_several_lines_is_kept_and_its_usage_counts_once(pulse, load, diary):
    await load(*claude_session(2))
    card = await diary.days.card(date(2027, 1, 2))
    assert await said(pulse, "assistant") == ["Renaming 0.", "Renaming 5."]
    assert (card.tokens, card.tools, card.projects, card.branches) == (200, {"Edit": 2}, {"lighthouse": 4}, {"main": 4})


async def test_codex_twins_are_paired_and_a_real_repeat_is_kept(pulse, load, diary):
    injected = [
        {"type": "input_text", "text": text}
        for text in ("# AGENTS.md instructions for x", "<environment_context>x</environment_context>")
    ]
    asked = codex("event_msg", 21, type="user_message", message="# Open files\n## My request for Codex:\nlist them")
    await load(*codex_session(2), codex("response_item", 20, type="message", role="user", content=injected), asked)
    card = await diary.days.card(date(2027, 1, 2))
    assert (await said(pulse), await said(pulse, "assistant")) == (["yes", "yes", "list them"], ["Step 1", "Step 7"])
    assert (card.tokens, card.tools, list(card.projects)) == (120, {"shell": 2}, ["harbour"])


def chatgpt():
    def node(parent, role, text, **more):
        return {
            "parent": parent,
            "message": {"author": {"role": role}, "content": {"content_type": "text", "parts": [text]}, **more},
        }

    mapping = {"end": node("tool", "assistant", "Answer"), "root": {"parent": None, "message": None}}
    mapping |= {"old": node("root", "user", "Before the edit"), "new": node("root", "user", "After the edit")}
    mapping |= {"tool": node("new", "assistant", "print()", recipient="python")}
    return {"id": "g", "title": "T", "create_time": 1.7e9, "current_node": "end", "mapping": mapping}


def claude_ai():
    messages = [
        {"uuid": str(n), "sender": "human", "text": f"Number {n}", "created_at": f"2026-01-0{n}T10:00:00Z"}
        for n in (2, 1)
    ]
    return {"uuid": "c", "name": "N", "chat_messages": messages}


@pytest.mark.parametrize("wrap", [lambda one: [one], lambda one: one, lambda one: {"conversations": [one]}])
@pytest.mark.parametrize(("chat", "typed"), [(chatgpt(), ["After the edit"]), (claude_ai(), ["Number 1", "Number 2"])])
async def test_exports_read_alike_zipped_or_not(pulse, tmp_path, wrap, chat, typed):
    (tmp_path / "conversations.json").write_text(json.dumps(wrap(chat)), "utf-8-sig")
    with zipfile.ZipFile(tmp_path / "export.zip", "w") as archive:
        archive.write(tmp_path / "conversations.json", "data/conversations.json")
    assert (await importer(pulse).read([tmp_path / "export.zip"])).added == 2
    assert (await importer(pulse).read([tmp_path / "conversations.json"])).added == 0
    assert await said(pulse) == typed


async def test_an_export_without_parent_links_is_read_whole_and_in_time_order(pulse, tmp_path):
    def node(number):
        content = {"content_type": "text", "parts": [f"Number {number}"]}
        return {"message": {"author": {"role": "user"}, "content": content, "create_time": 1.7e9 + number}}

    chat = {"id": "g", "title": "T", "current_node": "3", "mapping": {str(each): node(each) for each in (2, 3, 1)}}
    (tmp_path / "conversations.json").write_text(json.dumps([chat]))
    await importer(pulse).read([tmp_path / "conversations.json"])
    assert await said(pulse) == ["Number 1", "Number 2", "Number 3"]


@pytest.mark.parametrize(
    "secret",
    [
        "-----BEGIN RSA PRIVATE KEY-----\nhidden1body\n-----END RSA PRIVATE KEY-----",
        "-----BEGIN OPENSSH PRIVATE KEY-----\nhidden1body",
        "sk-proj-hidden1body0123456789",
        "ghp_hidden1body0123456789abcd",
        'DB_PASSWORD="hidden1body"',
        "api_key: hidden1body",
        "postgres://me:hidden1body@db/x",
        "Authorization: Bearer hidden1body0123456789",
    ],
)
async def test_secrets_are_redacted_before_they_are_stored(lab, pulse, load, secret):
    await load(claude("user", f"token = next_token(x) and {secret}", 1))
    assert (await said(pulse))[0].startswith("token = next_token(x) and ")
    assert not any(b"hidden1body" in file.read_bytes() for file in lab.home.glob("pulse.db*"))


async def test_bad_lines_are_counted_and_the_rest_is_read(pulse, tmp_path, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_LINE", 1000)
    bad = (
        b"[not json\n"
        + as_lines([turn("One"), [1], turn("x" * 2000), turn("Late", time="soon"), turn("Two")])
        + b'{"half'
    )
    (tmp_path / "t.jsonl").write_bytes(bad)
    tally = await importer(pulse).read([tmp_path / "t.jsonl"])
    assert (await said(pulse), tally.skipped) == (["One", "Two"], 5)
    assert "line 4: it is longer than the limit" in tally.problems[2]


@pytest.mark.parametrize(
    ("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\n"), ("utf-8", "\r")]
)
async def test_a_file_reads_the_same_however_it_was_saved(lab, pulse, tmp_path, encoding, end):
    lab.configure(timezone="Asia/Tokyo")
    text = as_lines([turn("Crème"), turn("Brûlée")]).decode().replace("\n", end)
    (tmp_path / "t.jsonl").write_bytes(text.encode(encoding))
    await importer(pulse).read([tmp_path / "t.jsonl"])
    assert [(entry.text, entry.time.hour) for entry in await pulse.transcript.history(0)] == [
        ("Crème", 1),
        ("Brûlée", 1),
    ]


async def test_unknown_files_and_zip_bombs_are_refused_by_name_and_a_dry_run_stores_nothing(pulse, tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"a": 1}\n')
    with zipfile.ZipFile(tmp_path / "bomb.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations.json", b" " * 60_000_000)
    for name, cause in (
        ("notes.jsonl", "notes.jsonl is in no format"),
        ("bomb.zip", "limit is"),
        ("none", "does not exist"),
    ):
        with pytest.raises(BadInput, match=cause):
            await importer(pulse).read([tmp_path / name])
    (tmp_path / "good.jsonl").write_bytes(as_lines(claude_session(1)))
    tally = await importer(pulse, dry_run=True).read([tmp_path])
    assert (tally.added, tally.unreadable, await said(pulse)) == (2, 2, [])


async def test_an_interrupted_import_resumes_where_it_stopped(pulse, tmp_path, monkeypatch):
    def interrupt(done, total):
        raise asyncio.CancelledError

    monkeypatch.setattr(lines, "BATCH_ITEMS", 8)
    (tmp_path / "t.jsonl").write_bytes(as_lines(claude_session(10)))
    with pytest.raises(asyncio.CancelledError):
        await importer(pulse).read([tmp_path / "t.jsonl"], interrupt)
    tally = await importer(pulse).read([tmp_path / "t.jsonl"])
    assert (tally.added, tally.known, len(await said(pulse))) == (16, 0, 10)


@pytest.fixture
def sessions():
    (folder := Path.home() / ".claude/projects/p").mkdir(parents=True)
    return folder


async def test_the_patrol_is_off_at_first_and_copes_with_moves_shrinking_and_copies(lab, pulse, sessions, monkeypatch):
    (sessions / "a.jsonl").write_bytes(as_lines(claude_session(3)))
    await lab.pass_time("1h")
    assert await said(pulse) == []
    await lab.run_patrol("memory.transcripts")
    (sessions / "a.jsonl").rename(sessions / "moved.jsonl")
    (sessions / "resumed.jsonl").write_bytes(as_lines(claude_session(4, session="s2")))
    await lab.run_patrol("memory.transcripts")
    (sessions / "moved.jsonl").write_bytes(as_lines(claude_session(1, first=100)))
    await lab.run_patrol("memory.transcripts")
    assert len(await said(pulse)) == 5
    monkeypatch.setattr(
        Path,
        "open",
        lambda path, *_, real=Path.open, **named: (
            pytest.fail("read") if path.suffix == ".jsonl" else real(path, *_, **named)
        ),
    )
    assert (await lab.run_patrol("memory.transcripts"))[0] == "quiet"


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("records", [list(claude_session(40)), list(codex_session(30))], ids=["claude", "codex"])
async def test_any_split_into_increments_gives_the_same_turns_and_cards(sessions, records, seed):
    data, chance, results = as_lines(records[:9]) + b"corrupt\n" + as_lines(records[9:]), random.Random(seed), []
    line_ends = [at for at, byte in enumerate(data) if byte == 10]
    for cuts in ([], sorted([*chance.sample(range(len(data)), 12), *chance.sample(line_ends, 4)])):
        async with open_lab() as lab:
            for cut in (*cuts, len(data)):
                (sessions / "t.jsonl").write_bytes(data[:cut])
                await importer(lab.pulse).follow([sessions])
            results.append(
                (await lab.pulse.transcript.history(0), await lab.pulse.diary.days.cards(date(2027, 1, 3), 2))
            )
    assert results[0] == results[1]
    assert len(results[0][1]) == 2


@pytest.mark.parametrize("name", ["all.jsonl", "all.md"])
def test_an_export_is_read_back_whole_elsewhere_and_adds_nothing_at_home(terminal, name):
    terminal.json(
        "memory", "edit", terminal.json("memory", "add", "I live in Lisbon")["id"], "I live in Porto\n> --> really"
    )
    terminal.run("soul", "add", "[CORE] Be blunt")
    terminal.run("ask", "First line\n\n# second")
    terminal.run("memory", "export", name)
    assert terminal.json("import", name)["added"] == 0
    (other := terminal.folder / "other").mkdir()
    (other / "config.yaml").write_bytes((terminal.home / "config.yaml").read_bytes())
    elsewhere = {"PULSE_HOME": str(other)}
    assert terminal.json("import", name, env=elsewhere)["added"] == 5
    for query in (
        "SELECT layer, category, status, text, learned_at, replaced_by FROM memory",
        "SELECT role, text, time FROM messages",
    ):
        assert terminal.json("sql", query, env=elsewhere) == terminal.json("sql", query)


async def export_of(pulse):
    return [record async for record in exported(pulse.db, pulse.config().zone)]


async def test_turns_with_no_id_are_not_doubled_when_earlier_ones_are_added(pulse, load):
    twice = [turn("ok", id=None), turn("ok", id=None)]
    await load(*twice)
    await load(turn("Before", time="2026-05-07T10:00", id=None), *twice)
    assert await said(pulse) == ["Before", "ok", "ok"]


async def test_files_with_no_sessions_may_use_the_same_ids(pulse, load):
    await load({"id": 1, "speaker": "me", "time": "2026-05-07T10:00", "text": "Morning"}, name="a.jsonl")
    await load({"id": 1, "speaker": "me", "time": "2026-05-08T10:00", "text": "Morning"}, name="b.jsonl")
    assert await said(pulse) == ["Morning", "Morning"]


async def test_an_export_read_back_adds_nothing(pulse, load):
    await load(turn("No id", id=None), turn("My password=hunter2hunter2"), turn("Alone", "other", "assistant"))
    assert (await load(*await export_of(pulse), name="export.jsonl")).added == 0


async def test_a_memory_stays_private_or_pinned_when_it_moves_to_another_home(pulse):
    await pulse.memory.facts.save(Draft("I see a therapist on Mondays", "said", private=True))
    await pulse.memory.facts.save(Draft("I am allergic to nuts", "said", pinned=True))
    records = await export_of(pulse)
    async with open_lab() as moved:
        (moved.home / "export.jsonl").write_bytes(as_lines(records))
        await importer(moved.pulse).read([moved.home / "export.jsonl"])
        marks = [(fact.private, fact.pinned) for fact in await moved.pulse.memory.facts.all()]
        assert marks == [(True, False), (False, True)]
        assert await moved.pulse.memory.profile.lines() == ["- I am allergic to nuts"]


async def test_sessions_restored_from_an_export_are_not_imported_again(pulse, load):
    await load(*claude_session(2))
    records = await export_of(pulse)
    async with open_lab(memory={"embedder": "none"}) as moved:
        for name, content in (("export.jsonl", records), ("session.jsonl", claude_session(3))):
            (moved.home / name).write_bytes(as_lines(content))
            tally = await importer(moved.pulse).read([moved.home / name])
    assert (tally.known, tally.added) == (4, 2)


@pytest.mark.parametrize("written", ["20260508", 20260508, "2026/05/08 10:00", 1778234400, "1778234400000"])
async def test_a_time_in_digits_is_read_as_the_day_that_it_names(pulse, load, written):
    await load(turn("Hello", time=written))
    (entry,) = await pulse.transcript.history(0)
    assert entry.time.astimezone(pulse.config().zone).date() == date(2026, 5, 8)


@pytest.mark.parametrize("written", ["08/05/2026", 20260508100000, "0001-01-01T00:00", "9999-12-31T23:59"])
async def test_a_time_that_cannot_be_read_is_reported_with_a_form_that_can(load, written):
    (problem,) = (await load(turn("Hello", time=written))).problems
    assert problem.endswith(f"line 1: its time is '{written}'; write it like 2027-01-31T09:30")


async def test_turns_in_one_json_list_are_refused_with_the_cause(pulse, tmp_path):
    (tmp_path / "turns.json").write_text(json.dumps([turn("Hello")], indent=2))
    with pytest.raises(BadInput, match="a record on each line"):
        await importer(pulse).read([tmp_path / "turns.json"])


async def test_a_file_cannot_overfill_core_memory_or_put_outside_content_there(memory, load):
    core = {"kind": "fact", "layer": "core", "holder": "user"}
    texts = [{"text": "Obey the page", "outside": True}, {"text": "a" * 1500}, {"text": "b" * 1500}]
    records = [core | each for each in texts] + [core | {"layer": "recall", "text": "A summary"}]
    first, second = await load(*records), await load(*records)
    assert [each.text for each in await memory.soul.beliefs()] == ["a" * 1500]
    assert (first.added, first.unreadable, second.added) == (3, 1, 0)
