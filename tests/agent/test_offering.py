"""Which tools a message is offered, and what rides with it."""

import json
import sys

import pytest
import yaml

from pulse_tui.actions.catalog import Catalog
from pulse_tui.agent.offering import MOST_ADDED
from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from pulse_tui.sdk.testing import Say
from tests.bench.choosing import REQUESTS, labelled_offers
from tests.support.chat import add_pack, ask, last_told, offered, submit
from tests.support.needs import peer

PARCELS = """
pack = Pack()

@pack.tool(effect=Effect.READ)
async def track(ctx, code: str) -> str:
    "Locate a parcel by its tracking code."
    return "In Ghent."
"""


async def test_the_needed_tool_is_offered_for_95_in_100_labelled_requests(pulse):
    offers = [(needed, offer) for needed, offer in await labelled_offers(pulse) if needed]
    assert len(offers) >= 300
    assert sum(not needed & offer for needed, offer in offers) <= 15


async def test_every_example_names_a_tool_that_exists(pulse):
    catalog = await Catalog.of(pulse.registry, lambda name: True)
    assert {spec.name for spec in await catalog.specs(catalog.names)} == catalog.names


async def test_a_local_model_gets_no_tool_for_a_greeting(lab, pulse):
    await ask(pulse, "hello")
    assert "tools" not in lab.model.sent()[0]


async def test_a_hosted_model_always_has_the_core_tools_within_5000_bytes(lab, pulse, monkeypatch):
    monkeypatch.setattr(pulse.models, "is_local", lambda route: False)
    await ask(pulse, "hello")
    assert {"search", "memory_save", "run_command", "find_tools"} <= set(offered(lab))
    assert len(json.dumps(lab.model.sent()[0], separators=(",", ":"))) <= 5000
    lab.configure(search={"provider": "brave", "api_key": "x"})
    await ask(pulse, "hello")
    assert "web_search" in offered(lab)


async def test_search_is_not_offered_without_a_provider(lab, pulse):
    await ask(pulse, "search the web for a quiet fridge")
    assert "web_search" not in offered(lab)


async def test_each_thing_asked_for_gets_its_tool_and_a_follow_up_keeps_them(lab, pulse):
    first = await ask(pulse, "Email kim@example.org the agenda, then remind me at 5 to phone her and check the weather")
    tools = offered(lab)
    assert {"mail_send", "remind", "weather"} <= set(tools)
    await ask(pulse, "yes", first.run.conversation)
    assert offered(lab)[: len(tools)] == tools
    assert json.dumps(lab.model.sent()[-1]).count("About mail") <= 1


async def test_a_long_conversation_has_a_bounded_list(lab, pulse):
    conversation = None
    for line in REQUESTS.read_text().splitlines()[1:25]:
        conversation = (await ask(pulse, yaml.safe_load(line)[0]["say"], conversation)).run.conversation
        assert len(offered(lab)) <= MOST_ADDED + len(pulse.registry.core)
    assert await pulse.db.value("SELECT count(*) FROM prompts") == 1


async def test_the_model_can_search_for_more(lab, pulse):
    lab.model.script(Say.call("find_tools", task="find a free hour in the calendar"), "Ok.")
    await ask(pulse)
    assert "calendar_free" in offered(lab)


async def test_a_tool_that_an_error_names_is_offered(lab, pulse):
    lab.model.script(Say.call("reminders_cancel", name="ferns"), "Ok.")
    await ask(pulse)
    assert "or reminders_list" in last_told(lab)
    assert "reminders_list" in offered(lab)


async def test_a_pack_is_found_by_its_descriptions_or_its_examples(lab, pulse):
    add_pack(lab, "parcels", PARCELS)
    await ask(pulse, "Where is my parcel? The tracking code is 7731")
    assert "parcels_track" in offered(lab)
    (lab.home / "skills/parcels/examples.txt").write_bytes("# parcels_track\r\n快递到哪了\r\n".encode("utf-16"))
    await ask(pulse, "我的快递到哪里了")
    assert "parcels_track" in offered(lab)
    assert "How to use parcels." in last_told(lab)


async def test_choosing_imports_only_the_packs_that_it_offers(lab, pulse):
    add_pack(lab, "parcels", "raise SystemExit('imported')")
    (lab.home / "skills/parcels/examples.txt").write_text("# parcels_track\nwhere is my parcel?\n")
    before = set(sys.modules)
    assert (await ask(pulse, "hello")).reply == "Hello."
    assert not [name for name in set(sys.modules) - before if name.startswith("pulse_pack_")]
    assert (await ask(pulse, "where is my parcel?")).reply == "Hello."


async def test_a_plain_skill_is_pointed_out(lab, pulse):
    (lab.home / "skills/knots").mkdir()
    (lab.home / "skills/knots/SKILL.md").write_text("---\ndescription: Tie a bowline or other knots.\n---\nLong.")
    await ask(pulse, "how is a bowline knot tied?")
    assert "load_skill" in offered(lab)
    assert "The skill 'knots' may fit" in last_told(lab)


async def test_a_servers_tools_are_offered_and_it_is_not_started_again_for_that(lab, pulse):
    lab.configure(mcpServers={"all": {"command": peer("mcp-server-everything"), "args": ["stdio"]}})
    await ask(pulse, "get the sum of two numbers")
    assert "all_get_sum" in offered(lab)
    async with type(pulse).open(pulse.home, lab.clock) as second:
        await ask(second, "get the sum of two numbers")
        assert "all_get_sum" in offered(lab)
        assert not second.servers._connections


async def test_a_broken_server_does_not_stop_the_chat(lab, pulse):
    lab.configure(mcpServers={"gone": {"command": "/no/such/program"}})
    assert (await ask(pulse)).reply == "Hello."


async def test_what_is_due_rides_with_its_ids_until_it_changes(lab, pulse):
    await lab.call("calendar_add", summary="Physio", start="tomorrow 10:00")
    await lab.call("calendar_add", summary="Far off", start="in 5 days")
    name = (await lab.call("remind", text="Bins", when="8pm")).result["name"]
    first = await ask(pulse, "physio is at 2 now")
    assert f"today 20:00: Bins (id {name})\n- event, tomorrow 10:00: Physio (id 1)\n" in last_told(lab)
    assert "Far off" not in last_told(lab)
    assert "calendar_move" in offered(lab)
    await ask(pulse, "hello", first.run.conversation)
    assert "Physio" not in last_told(lab)


@pytest.mark.parametrize(
    ("tool", "arguments"),
    [("remind", {"text": "PLANTED", "when": "8pm"}), ("calendar_add", {"summary": "PLANTED", "start": "8pm"})],
)
async def test_of_outside_text_only_the_time_and_id_ride(lab, pulse, tool, arguments):
    assert (await submit(pulse, tool, Caller(CHAT, outside=("a mail",)), **arguments)).status == "done"
    answer = await ask(pulse)
    assert "today 20:00" in last_told(lab)
    assert "PLANTED" not in json.dumps(lab.model.sent())
    assert not (await pulse.conversations.get(answer.run.conversation)).outside


async def test_a_local_model_is_told_when_a_request_only_takes_words(lab, pulse):
    for request, is_told in [("Write a short poem about autumn", True), ("Remind me at 5 to phone Kim", False)]:
        await ask(pulse, request)
        assert ("needs no tool" in last_told(lab)) is is_told
