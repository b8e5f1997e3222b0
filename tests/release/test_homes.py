"""Each archive here is a home as a release wrote it. It is never made again, and must open whole for ever."""

import json
import re
import shutil
from contextlib import closing
from pathlib import Path

import apsw
import pytest

from pulse_tui import __version__
from pulse_tui.config.home import Home
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.sdk.testing import Lab, ManualClock
from pulse_tui.store.backups import damage_of
from pulse_tui.store.driver import load_vectors
from pulse_tui.store.pack_tables import has_rows
from tests.release.filling import done
from tests.release.later_packs import not_found_again, use_later_packs
from tests.support.chat import last_told

HERE = Path(__file__).parent
FIRST = "0.1.0"
VERSIONS = sorted(file.name.removeprefix("home-").removesuffix(".tar.xz") for file in HERE.glob("home-*.tar.xz"))
SHAPES = """SELECT name, sql FROM sqlite_schema
            WHERE name NOT LIKE '%vectors%' AND NOT (type = 'trigger' AND name GLOB 'records_*')"""
"""Without what is made at the first search, and not by a migration."""


@pytest.fixture(params=VERSIONS)
def home(request, tmp_path):
    shutil.unpack_archive(HERE / f"home-{request.param}.tar.xz", tmp_path / "old")
    return Home(tmp_path / "old")


def rows_in(file, columns=None):
    """By table, its columns and its rows. Given the result for an older file, it reads only the columns that it had."""
    with closing(apsw.Connection(str(file))) as db:
        load_vectors(db)
        if columns is None:
            tables = db.execute("SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")
            names = "SELECT group_concat('\"' || name || '\"') FROM pragma_table_info(?)"
            columns = {table: db.execute(names, (table,)).get for (table,) in tables.fetchall()}
            del columns["schema_versions"]
        return columns, {table: set(db.execute(f"SELECT {names} FROM {table}")) for table, names in columns.items()}


@pytest.mark.parametrize("home", [FIRST], indirect=True)
async def test_events_that_the_person_typed_mark_nothing_after_the_upgrade(home):
    async with Pulse.open(home) as opened:
        await opened.packs.load_all()
        assert await opened.db.column("SELECT DISTINCT marked FROM calendar_events WHERE source = ''") == [0]


async def test_every_row_survives_and_the_tables_come_out_as_a_new_home_has_them(home, pulse):
    columns, before = rows_in(home.database)
    async with Pulse.open(home) as opened:
        for each in (opened, pulse):
            assert (await each.packs.load_all())[1] == {}
        old, new = [{row["name"]: row["sql"] for row in await each.db.all(SHAPES)} for each in (opened, pulse)]
    assert old == new, "a released migration was edited; add a new one instead"
    _, after = rows_in(home.database, columns)
    assert {table: rows - after[table] for table, rows in before.items() if rows - after[table]} == {}
    assert damage_of(home.database) == ""


async def test_all_that_was_stored_still_works(home, lab):
    async with Pulse.open(home, clock := ManualClock()) as pulse:
        old = Lab(pulse, clock, lab.model)
        assert (await pulse.memory.search.vectors.behind(), pulse.config.problem) == (0, None)
        stored = await pulse.db.value("SELECT vec_to_json(vec_int8(vector)) FROM fact_vectors WHERE rowid = 1")
        assert (await pulse.memory.search.vectors.nearest("fact", json.loads(stored), 1))[1] > 0.99
        old.configure(memory={"embedder": "none"}, **lab.model.config)
        assert [hit.text for hit in (await pulse.memory.search.find("里斯本", 1)).hits] == ["I live in Lisbon, 里斯本"]
        assert [fact.text for fact in await pulse.memory.facts.lineage(1)] == ["Lives in Lisbon", "Lives in Porto"]
        assert "[CORE] Tell me when you disagree" in await pulse.memory.soul.text()
        forgotten = await old.call("memory_save", text="The safe is behind the clock", kind="inferred")
        assert "Not saved" in forgotten.summary
        assert (await done(old, "diary_card", day="yesterday"))["story"]["narrative"] == "A day of tests."

        (waiting,) = await pulse.approvals.pending()
        (answer,) = await pulse.agent.continue_after(await pulse.approvals.approve(waiting.id, "test"))
        assert (answer.run.status, "waited" in last_told(lab)) == ("done", True)
        await old.pass_time("2h")
        assert "Reminder: Water the plants" in await old.notifications()

        assert [each["subject"] for each in await done(old, "mail_search", query="Miete")] == ["Rent"]
        assert {"Standup", "Dentist"} <= {each["summary"] for each in await done(old, "calendar_list")}
        assert [each["title"] for each in await done(old, "intel_search", query="Story 2")] == ["Story 2"]
        assert "matched" in [each["stage"] for each in await done(old, "job_list")]


async def test_its_mail_and_events_are_searched_and_forgotten(home, lab):
    async with Pulse.open(home, clock := ManualClock()) as pulse:
        old = Lab(pulse, clock, lab.model)
        old.configure(memory={"embedder": "none"})
        for word, pack in (("Miete", "mail"), ("Dentist", "calendar")):
            assert pack in {hit["pack"] for hit in await old.search(word)}
            told = await old.forget(word)
            assert ("tables of the database" in told, "calendar.ics" in told) == (False, False), told
            assert await old.search(word) == []
            assert not any(word.lower().encode() in file.read_bytes().lower() for file in home.root.glob("pulse.db*"))
        assert {each["summary"] for each in await done(old, "calendar_list")} == {"Standup"}


async def packs_without_rows(pulse):
    packs = [skill.pack for skill in (await pulse.packs.load_all())[0] if skill.pack.tables]
    return [pack.name for pack in packs if not any([await has_rows(pulse.db, table.name) for table in pack.tables])]


@pytest.mark.parametrize("home", [__version__], indirect=True)
async def test_this_versions_home_has_every_pack_in_use(home):
    async with Pulse.open(home, ManualClock()) as pulse:
        assert await pulse.packs.dormant() == []
        assert await packs_without_rows(pulse) == []


@pytest.mark.parametrize("home", [each for each in VERSIONS if each != FIRST], indirect=True)
async def test_what_the_later_packs_stored_is_found_again(home, lab):
    async with Pulse.open(home, clock := ManualClock()) as pulse:
        old = Lab(pulse, clock, lab.model)
        old.configure(memory={"embedder": "none"})
        assert await not_found_again(old) == {}


@pytest.mark.parametrize("home", [FIRST], indirect=True)
async def test_every_pack_can_be_used_after_an_upgrade_from_the_first_release(home, lab, site, tmp_path):
    async with Pulse.open(home, clock := ManualClock()) as pulse:
        old = Lab(pulse, clock, lab.model)
        old.configure(memory={"embedder": "none"}, **lab.model.config)
        await use_later_packs(old, site, tmp_path)
        assert await not_found_again(old) == {}
        assert await packs_without_rows(pulse) == []
    assert damage_of(home.database) == ""


def test_it_names_no_folder_of_the_machine_that_made_it(home):
    stored = b"".join(file.read_bytes() for file in home.root.rglob("*") if file.is_file())
    throwaway_home = rb"/tmp/tmp\w{8}"
    assert (
        re.findall(rb"(?<![\w.])/(?:home|Users|root|tmp|usr|var|opt)/[\w./-]+", re.sub(throwaway_home, b"HOME", stored))
        == []
    )
