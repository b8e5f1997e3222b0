"""Providers' SDKs in a child process, as the daemon runs them."""

import asyncio
import threading

import psutil
import pytest

from pulse_tui.core.messages import Message, Role, ToolSpec
from pulse_tui.llm import adapter_process
from pulse_tui.llm.adapter_process import AdapterProcess
from pulse_tui.llm.endpoints import Endpoint
from pulse_tui.llm.failures import Declined, KeyRefused
from pulse_tui.llm.request import ModelError, Request, unheard
from pulse_tui.sdk.testing import Say, ScriptedModel
from tests.llm.stand_ins import blocks, call, deltas, refusal, response, serve

HELLO = Request("Be brief.", [Message(Role.USER, "Hello")])
LOOK = ToolSpec("look", "Look around.", {"type": "object", "properties": {"at": {"type": "string"}}})
SKY = {"at": "sky"}
CHAT_COMPLETION = deltas({"content": "Wait."}, {"tool_calls": [call("look", SKY, index=0, id="c1")]})
ANSWERS = {
    "anthropic": (
        "/v1/messages",
        blocks({"type": "text", "text": "Wait."}, {"type": "tool_use", "id": "c1", "name": "look", "input": SKY}),
    ),
    "openai": (
        "/responses",
        response(
            {"type": "message", "id": "m1", "content": [{"type": "output_text", "text": "Wait."}]},
            {"type": "function_call", "call_id": "c1", "name": "look", "arguments": '{"at": "sky"}'},
        ),
    ),
    "ollama": (
        "/api/chat",
        {
            "message": {"content": "Wait.", "tool_calls": [{"function": {"name": "look", "arguments": SKY}}]},
            "done": True,
        },
    ),
    "openai-compatible": ("/chat/completions", CHAT_COMPLETION),
    "local": ("/chat/completions", CHAT_COMPLETION),
}
"""For each kind of provider: where it is asked, and one and the same reply in its own format."""


@pytest.fixture
def model():
    scripted = ScriptedModel()
    yield scripted
    scripted.close()


@pytest.fixture
async def adapter(model):
    started = AdapterProcess(Endpoint("test", "openai-compatible", model.url, "none", 60, local=True))
    yield started
    await started.close()
    assert children() == []


def children():
    alive = (each for each in psutil.Process().children() if each.status() != psutil.STATUS_ZOMBIE)
    return [each for each in alive if adapter_process.__name__ in each.cmdline()]


async def held_reply(adapter, model, hold):
    """Returns once its first piece has come."""
    model.script(Say("Well,", hold=hold), "Hello.")
    heard = asyncio.Event()
    reply = asyncio.create_task(adapter.stream("chat", HELLO, lambda piece: heard.set()))
    await heard.wait()
    return reply


@pytest.mark.parametrize("kind", ANSWERS)
async def test_every_adapter_works_in_the_child(site, kind):
    path, answer = ANSWERS[kind]
    answers = [answer, refusal(401, "Wrong key")]
    serve(site, lambda _: answers.pop(0), path)
    site.pages.update({"/api/version": {"version": "0.12.0"}, "/api/show": {"capabilities": ["tools"]}})
    pieces = []
    adapter = AdapterProcess(Endpoint("test", kind, site.url, "a-key", 60, local=True))
    try:
        reply = await adapter.stream("chat", Request(HELLO.system, HELLO.messages, tools=[LOOK]), pieces.append)
        with pytest.raises(KeyRefused, match="Wrong key"):
            await adapter.stream("chat", HELLO, unheard)
    finally:
        await adapter.close()
    assert (reply.text, pieces) == ("Wait.", ["Wait."])
    assert [(each.name, each.arguments) for each in reply.calls] == [("look", SKY)]


async def test_replies_stream_side_by_side(adapter, model):
    hold = threading.Event()
    slow = await held_reply(adapter, model, hold)
    pieces = []
    quick = await adapter.stream("chat", HELLO, pieces.append)
    assert (quick.text, pieces, slow.done()) == ("Hello.", ["Hello."], False)
    hold.set()
    assert (await slow).text == "Well,"


async def test_errors_keep_their_kind_and_their_details(adapter, model):
    model.script(Say("Slow down", status=429, headers={"retry-after": "7"}), Say(finish="content_filter"))
    with pytest.raises(ModelError) as busy:
        await adapter.stream("chat", HELLO, unheard)
    assert (busy.value.transient, busy.value.status, busy.value.wait) == (True, 429, 7)
    with pytest.raises(Declined) as declined:
        await adapter.stream("chat", HELLO, unheard)
    assert declined.value.message == "test/chat declined to answer: its content filter withheld the reply."


async def test_a_child_that_dies_is_a_passing_fault(adapter, model):
    hold = threading.Event()
    reply = await held_reply(adapter, model, hold)
    children()[0].kill()
    with pytest.raises(ModelError, match="ended before the answer came") as lost:
        await reply
    hold.set()
    assert lost.value.transient
    assert (await adapter.stream("chat", HELLO, unheard)).text == "Hello."


async def test_the_child_ends_once_its_last_call_is_given_up(adapter, model, monkeypatch):
    monkeypatch.setattr(adapter_process, "IDLE_SECONDS", 0)
    hold = threading.Event()
    reply = await held_reply(adapter, model, hold)
    (child,) = children()
    reply.cancel()
    while child.is_running():
        await asyncio.sleep(0.05)
    hold.set()
    assert (await adapter.stream("chat", HELLO, unheard)).text == "Hello."
