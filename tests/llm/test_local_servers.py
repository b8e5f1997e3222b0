"""What only a server on the person's own machines is sent."""

import json

from pydantic import BaseModel

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from pulse_tui.llm.request import Request
from pulse_tui.llm.structured import extract
from pulse_tui.sdk.testing import Say


class Colour(BaseModel):
    name: str


async def colour(pulse, **options):
    return await extract(pulse.models, "cheap", Colour, "Name the colour.", "grass", Caller(CHAT), **options)


async def test_a_local_server_is_held_to_the_schema_at_temperature_zero(lab, pulse):
    lab.model.script({"name": "green"}, route="cheap")
    await colour(pulse)
    (sent,) = lab.model.requests
    assert sent["response_format"]["json_schema"]["schema"]["required"] == ["name"]
    assert sent["temperature"] == 0


async def test_a_hosted_server_gets_neither_schema_nor_temperature(lab, pulse):
    lab.configure(providers={"test": lab.model.config["providers"]["test"] | {"free": False}})
    lab.model.script({"name": "green"}, route="cheap")
    await colour(pulse)
    assert not {"response_format", "temperature"} & set(lab.model.requests[0])


async def test_a_refused_schema_is_not_sent_again(lab, pulse):
    lab.model.script(lambda sent: Say(status=400) if "response_format" in sent else {"name": "green"}, route="cheap")
    await colour(pulse)
    await colour(pulse)
    assert ["response_format" in sent for sent in lab.model.requests] == [True, False, False]


async def test_examples_are_sent_as_earlier_turns(lab, pulse):
    lab.model.script({"name": "green"}, route="cheap")
    await colour(pulse, examples=[("sky", '{"name": "blue"}')])
    turns = [(each["role"], each["content"]) for each in lab.model.requests[0]["messages"][1:]]
    assert turns == [("user", "sky"), ("assistant", '{"name": "blue"}'), ("user", "grass")]


async def test_warming_asks_for_one_token_unlogged(lab, pulse, site):
    site.pages["/models"] = {"data": [{"id": "chat"}]}
    lab.configure(providers={"test": {"kind": "openai-compatible", "base_url": site.url}})
    await pulse.models.warm(Request("Be brief.", []), Caller(CHAT))
    assert json.loads(site.requests[-1].body)["max_tokens"] == 1
    assert not await pulse.db.all("SELECT * FROM requests")


async def test_a_hosted_model_is_not_warmed(lab, pulse, site):
    lab.configure(providers={"test": {"kind": "openai-compatible", "base_url": site.url, "free": False}})
    await pulse.models.warm(Request("Be brief.", []), Caller(CHAT))
    assert not site.requests
