"""The one search."""

from dataclasses import replace
from datetime import UTC, datetime

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import Origin
from tests.skills.mail.samples import imported, message
from tests.support.chat import submit


async def everywhere(lab, word="Boiler"):
    await imported(lab, message(f"{word} invoice", "You owe 186 euros."))
    await lab.call("calendar_add", summary=f"{word} service", start="tomorrow 10am")
    await lab.call("tasks_add", text=f"Pay for the {word}")
    await lab.call("memory_save", text=f"The {word} is in the attic")


async def test_each_hit_has_its_source_and_mark(lab):
    await everywhere(lab)
    hits = {hit["pack"]: hit for hit in await lab.search("boilers")}
    assert {pack: hit["outside"] for pack, hit in hits.items()} == {
        "mail": True,
        "calendar": False,
        "tasks": False,
        "memory": False,
    }
    assert (hits["mail"]["ref"], hits["mail"]["title"]) == ("mail:message:1", "Boiler invoice")
    assert "@" in hits["mail"]["source"]


async def test_chinese_is_found_inside_a_sentence(lab):
    await everywhere(lab, "热水器维修")
    assert len(await lab.search("维修")) == 4


async def test_a_record_with_every_word_comes_first(lab):
    await everywhere(lab)
    assert (await lab.search("boiler 186"))[0]["pack"] == "mail"


async def test_an_event_is_found_with_its_own_time(lab):
    await lab.call("calendar_add", summary="Physio", start="2031-03-04T10:00Z")
    await lab.call("calendar_add", summary="Holiday", start="2031-03-05")
    assert [hit["time"] for hit in await lab.search("physio")] == [datetime(2031, 3, 4, 10, tzinfo=UTC)]
    assert [hit["time"] for hit in await lab.search("holiday")] == [None]


async def test_it_follows_changes(lab):
    await lab.call("calendar_add", summary="Physio", start="tomorrow 10am")
    assert len(await lab.search("physio")) == 1
    await lab.call("calendar_edit", id="1", summary="Massage")
    assert (await lab.search("physio"), len(await lab.search("massage"))) == ([], 1)
    await lab.call("calendar_cancel", id="1")
    assert await lab.search("massage") == []


async def test_what_is_typed_is_never_an_operator(lab):
    await everywhere(lab)
    assert len(await lab.search('"boiler* OR (NEAR -title:')) == 4


async def test_only_outside_hits_mark_the_conversation(lab, pulse):
    await everywhere(lab)
    assert (await submit(pulse, "search", query="attic")).source == ""
    assert (await submit(pulse, "search", query="invoice")).source == "mail"


async def test_an_mcp_client_finds_only_what_it_is_served(lab, pulse):
    await everywhere(lab)
    client = Caller(Origin.of_mcp_client("editor"), served=("search", "calendar_show"))
    assert {hit["pack"] for hit in (await submit(pulse, "search", client, query="boiler")).result} == {
        "calendar",
        "memory",
    }
    allowed = replace(client, served=("search", "mail_read"))
    assert "mail" in {hit["pack"] for hit in (await submit(pulse, "search", allowed, query="boiler")).result}
