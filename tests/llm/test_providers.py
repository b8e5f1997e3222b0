"""Each hosted provider's habits, against a stand-in that refuses what the provider's documentation says it refuses."""

import json

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.messages import Message, Role, ToolSpec
from pulse_tui.core.origin import CHAT
from pulse_tui.llm.failures import ContextFull, KeyRefused
from pulse_tui.llm.request import ModelError, Request
from pulse_tui.sdk.testing import Say
from tests.llm.stand_ins import blocks, call, calls, deltas, events, hello, refusal, response, says, serve, use
from tests.support.chat import ask

LIST = call("list_directory", {"path": "."}, index=0, id="c1")
SIGNED = {"google": {"thought_signature": "c2lnbmVk"}}


def turns_of(request):
    return [each for each in request["messages"] if each["role"] == "assistant"]


def is_result(request):
    return request["messages"][-1]["role"] == "tool"


async def chat_with_another_model(lab):
    """A conversation in which some other model has called a tool."""
    lab.model.script(Say.call("list_directory", path="."), "Nothing there.")
    return (await ask(lab.pulse, "What is in my folder?")).run.conversation


def deepseek(request):
    if request.get("tools") and any("reasoning_content" not in turn for turn in turns_of(request)):
        return refusal(400, "The `reasoning_content` in the thinking mode must be passed back to the API.")
    return deltas({"reasoning_content": "They "}, {"reasoning_content": "greet me."}, {"content": "Hello."})


async def test_deepseek_gets_reasoning_back_on_every_turn(lab, pulse, site):
    chat = await chat_with_another_model(lab)
    seen = serve(site, deepseek)
    use(lab, site, "deepseek/deepseek-flash")
    assert [(await ask(pulse, "Hi", chat)).reply for _ in range(2)] == ["Hello.", "Hello."]
    assert [turn["reasoning_content"] for turn in turns_of(seen[-1])] == ["", "", "They greet me."]


def gemini(request):
    def error(message):
        return 400, {}, [{"error": {"code": 400, "message": message, "status": "INVALID_ARGUMENT"}}]

    if '"format": "' in json.dumps(request.get("tools")):
        return error("format: only 'enum' and 'date-time' are supported for STRING type")
    for turn in turns_of(request):
        if "tool_calls" in turn and "extra_content" not in turn["tool_calls"][0]:
            return error("Function call is missing a thought_signature in functionCall parts.")
    if is_result(request):
        return says("It is empty.", usage={"prompt_tokens": 100, "completion_tokens": 4, "total_tokens": 150})
    return deltas({"tool_calls": [LIST | {"extra_content": SIGNED}]})


async def test_gemini_takes_over_a_conversation_from_another_model(lab, pulse, site):
    chat = await chat_with_another_model(lab)
    serve(site, gemini)
    use(lab, site, "gemini/gemini-3.8-flash")
    assert (await ask(pulse, "Look again", chat)).reply == "It is empty."


async def test_geminis_signature_outlasts_compaction(lab, pulse, site):
    seen = serve(site, gemini)
    lab.model.script({"summary": "Earlier talk."}, route="cheap")
    use(lab, site, "gemini/gemini-3.8-flash", memory={"compact_at": 10})
    chat = (await ask(pulse, "What is in my folder?")).run.conversation
    assert (await ask(pulse, "Look again", chat)).compacted
    assert turns_of(seen[-1])[-1]["tool_calls"][0]["extra_content"] == SIGNED


async def test_geminis_thinking_is_counted_as_output(lab, pulse, site):
    serve(site, lambda _: says("Hi", usage={"prompt_tokens": 100, "completion_tokens": 4, "total_tokens": 150}))
    use(lab, site, "gemini/gemini-3.8-flash")
    assert (await hello(pulse)).usage.output == 50


async def test_gemini_refuses_a_key_with_400_in_a_list(lab, pulse, site):
    serve(site, lambda _: (400, {}, [{"error": {"code": 400, "message": "Please pass a valid API key"}}]))
    use(lab, site, "gemini/gemini-3.8-flash")
    with pytest.raises(KeyRefused, match=r"\(400: Please pass a valid API key\)"):
        await hello(pulse)


async def test_geminis_models_are_listed_without_their_prefix(lab, pulse, site):
    serve(site, lambda _: says("Hi"))
    site.pages["/models"] = {"data": [{"id": "models/gemini-2.5-pro"}, {"id": "models/gemini-3.8-flash"}]}
    assert await pulse.model_choice.models_of("gemini", "key", site.url) == ["gemini-3.8-flash", "gemini-2.5-pro"]


async def test_openrouter_is_asked_to_cache_and_gets_its_reasoning_back_whole(lab, pulse, site):
    block = {"type": "reasoning.text", "format": "anthropic-claude-v1", "index": 0}
    pieces = [{"text": "I should "}, {"text": "look."}, {"signature": "c2ln"}]
    thinking = [{"reasoning": each.get("text"), "reasoning_details": [block | each]} for each in pieces]
    seen = serve(site, lambda sent: says("Empty.") if is_result(sent) else deltas(*thinking, {"tool_calls": [LIST]}))
    use(lab, site, "openrouter/anthropic/claude-sonnet-5.5")
    assert (await ask(pulse, "list the files in the workspace")).reply == "Empty."
    assert seen[0]["cache_control"] == {"type": "ephemeral"}
    assert turns_of(seen[1])[0]["reasoning_details"] == [block | {"text": "I should look.", "signature": "c2ln"}]


async def test_openrouters_stated_cost_counts_for_a_model_of_unknown_price(lab, pulse, site):
    serve(site, lambda _: says("Hi", usage={"prompt_tokens": 10, "completion_tokens": 1, "cost": 0.25}))
    use(lab, site, "openrouter/new/model", free=False)
    await hello(pulse)
    assert (await pulse.budget.allowances())[0].used == 0.25


async def test_a_qwen_key_that_is_refused_may_be_of_another_region(lab, pulse, site):
    serve(site, lambda _: refusal(401, "Incorrect API key provided."))
    use(lab, site, "qwen/qwen-plus")
    with pytest.raises(KeyRefused, match="region"):
        await hello(pulse)


async def test_a_cheap_model_that_is_gone_does_not_cost_the_key(lab, pulse, site):
    serve(site, lambda sent: refusal(404, "No endpoints found.") if "haiku" in sent["model"] else says("Hi"))
    assert "haiku-4.5 did not answer" in await pulse.model_choice.use_key("openrouter", "key", address=site.url)
    assert pulse.models.names("cheap") == ("openrouter/anthropic/claude-sonnet-5.5",)


async def test_a_server_that_fails_only_on_a_tools_result_fails_its_trial(lab, pulse, site):
    serve(
        site, lambda sent: refusal(400, "Roles must alternate.") if is_result(sent) else calls("weather", city="Oslo")
    )
    use(lab, site, "vllm/m")
    with pytest.raises(ModelError, match="must alternate"):
        await pulse.models.try_out("vllm/m", "setup")


async def test_vllm_without_tool_calls_fails_its_trial(lab, pulse, site):
    complaint = '"auto" tool choice requires --enable-auto-tool-choice and --tool-call-parser to be set'
    serve(site, lambda sent: refusal(400, complaint) if "tools" in sent else says("Hi"))
    use(lab, site, "vllm/m")
    with pytest.raises(ModelError, match=r"cannot call tools.*--enable-auto-tool-choice"):
        await pulse.models.try_out("vllm/m", "setup")


async def test_a_model_that_only_talks_passes_its_trial_with_a_warning(pulse):
    assert "did not call a tool" in await pulse.models.try_out("test/chat", "setup")


@pytest.mark.parametrize("is_listed", [True, False])
async def test_vllm_counts_the_reply_limit_against_its_window(lab, pulse, site, is_listed):
    def vllm(request):
        if len(json.dumps(request["messages"])) // 3 + request["max_tokens"] > 8192:
            limit = f"'max_tokens' or 'max_completion_tokens' is too large: {request['max_tokens']}."
            return refusal(400, f"{limit} This model's maximum context length is 8192 tokens.")
        return says("Hello.")

    serve(site, vllm)
    site.pages["/models"] = {"data": [{"id": "m", "max_model_len": 8192 if is_listed else None}]}
    use(lab, site, "vllm/m")
    assert await pulse.models.window("chat") == (8192 if is_listed else None)
    assert (await ask(pulse, "hi")).reply == "Hello."
    assert await pulse.models.window("chat") == 8192


async def test_a_cap_on_replies_is_found_once(lab, pulse, site):
    complaint = refusal(400, "Range of max_tokens should be [1, 2048]")
    seen = serve(site, lambda sent: complaint if sent["max_tokens"] > 2048 else says("Hi"))
    use(lab, site, "qwen/small")
    await hello(pulse)
    await hello(pulse)
    assert [each["max_tokens"] for each in seen] == [4096, 2048, 2048]


async def test_lm_studios_window_is_that_of_the_model_as_it_is_loaded_now(lab, pulse, site):
    use(lab, site, "lmstudio/m", base_url=f"{site.url}/v1")
    for loaded in (4096, 32768):
        site.pages["/api/v0/models"] = {
            "data": [{"id": "m", "max_context_length": 2**17, "loaded_context_length": loaded}]
        }
        assert await pulse.models.window("chat") == loaded


async def test_lm_studio_reports_an_overflow_inside_the_stream(lab, pulse, site):
    complaint = "Trying to keep the first 5000 tokens. The model is loaded with context length of only 4096 tokens."
    seen = serve(site, lambda _: events({"error": {"message": complaint}}))
    use(lab, site, "lmstudio/m")
    with pytest.raises(ContextFull):
        await hello(pulse)
    assert (len(seen), await pulse.models.window("chat")) == (1, 4096)


async def test_a_hosted_models_window_comes_from_the_price_library(lab, pulse, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "unused")
    lab.configure(models={"chat": "anthropic/claude-haiku-4-5"})
    assert await pulse.models.window("chat") == 200_000


# OpenAI


def message(number, phase, text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"type": "message", "id": f"msg_{number}", "role": "assistant", "phase": phase, "content": content}


async def test_openais_output_goes_back_whole_and_in_order(lab, pulse, site):
    reasoning = {"type": "reasoning", "id": "rs_1", "summary": [], "encrypted_content": "c2VjcmV0"}
    output = [message(1, "commentary", "Let me see."), reasoning, message(2, "final_answer", "It is 4.")]
    seen = serve(site, lambda _: response(*output), "/responses")
    use(lab, site, "openai/gpt-5.6-terra")
    first = await ask(pulse)
    await ask(pulse, "Sure?", first.run.conversation)
    assert first.reply == "Let me see.\n\nIt is 4."
    assert seen[1]["input"][1:-1] == output


async def test_openai_reports_an_overflow_inside_the_stream(lab, pulse, site):
    error = {"code": "context_length_exceeded", "message": "Please adjust your input and try again."}
    serve(site, lambda _: events({"type": "response.failed", "response": {"error": error}}), "/responses")
    use(lab, site, "openai/gpt-5.6-terra")
    with pytest.raises(ContextFull):
        await hello(pulse)


async def test_an_account_without_credit_is_asked_once(lab, pulse, site):
    seen = serve(site, lambda _: refusal(429, "You exceeded your quota.", code="insufficient_quota"), "/responses")
    use(lab, site, "openai/gpt-5.6-terra")
    with pytest.raises(ModelError, match="no credit"):
        await hello(pulse)
    assert len(seen) == 1


# Anthropic


def text(words):
    return {"type": "text", "text": words}


def sonnet(request):
    """It signs a thinking block for the tools that it was shown, and writes an update as such a block."""
    signature = f"signed-for-{len(request['tools'])}-tools"
    for turn in turns_of(request):
        if any(block.get("signature", signature) != signature for block in turn["content"]):
            return refusal(400, "Invalid `signature` in `thinking` block. It is bound to a different conversation.")
    if "tool_choice" in request:
        return refusal(400, 'tool_choice: type "any" is not supported for this model.')
    update = "I will look first." if request.get("thinking") == {"type": "between_tools"} else ""
    use_tool = {"type": "tool_use", "id": "t1", "name": "look", "input": {}}
    return blocks({"type": "thinking", "thinking": update, "signature": signature}, use_tool, stop="tool_use")


LOOK = ToolSpec("look", "Look around.", {"type": "object", "properties": {}})


async def test_what_sonnet_says_before_a_call_is_shown_even_when_a_call_is_demanded(lab, pulse, site):
    serve(site, sonnet, "/v1/messages")
    use(lab, site, "anthropic/claude-sonnet-5-5")
    assert (await hello(pulse, tools=[LOOK], force_tool=True)).text == "I will look first."


@pytest.mark.parametrize(("more_tools", "kinds"), [(0, ["thinking", "tool_use"]), (1, ["text", "tool_use"])])
async def test_thinking_goes_back_until_more_tools_void_it(lab, pulse, site, more_tools, kinds):
    seen = serve(site, sonnet, "/v1/messages")
    use(lab, site, "anthropic/claude-sonnet-5-5")
    reply = await hello(pulse, tools=[LOOK])
    turn = Message(Role.ASSISTANT, reply.text, calls=reply.calls, native=reply.native)
    history = [Message(Role.USER, "Hello"), turn, Message(Role.TOOL, "Nothing.", answers="t1")]
    await pulse.models.ask("chat", Request("Be brief.", history, [LOOK] * (1 + more_tools)), Caller(CHAT))
    assert [block["type"] for block in turns_of(seen[-1])[0]["content"]] == kinds


async def test_reasoning_is_not_shown_where_the_setting_for_updates_is_refused(lab, pulse, site):
    def gateway(request):
        if "thinking" in request:
            return refusal(400, "thinking.type: Input should be 'enabled' or 'disabled'")
        return blocks({"type": "thinking", "thinking": "They greet me.", "signature": "s"}, text("Hello."))

    serve(site, gateway, "/v1/messages")
    use(lab, site, "anthropic/claude-sonnet-5-5")
    assert (await hello(pulse)).text == "Hello."


def anthropic_declines(request):
    if "forbidden" in json.dumps(request["messages"]):
        return blocks(stop="refusal", type="refusal", explanation="It could enable harm.")
    return blocks(text("Hello."))


def dashscope_declines(request):
    if "forbidden" in json.dumps(request["messages"]):
        return refusal(400, "It could enable harm.", code="data_inspection_failed")
    return says("Hello.")


@pytest.mark.parametrize(
    ("model", "path", "answer"),
    [("anthropic/m", "/v1/messages", anthropic_declines), ("qwen/m", "/chat/completions", dashscope_declines)],
)
async def test_a_conversation_goes_on_after_a_refusal(lab, pulse, site, model, path, answer):
    seen = serve(site, answer, path)
    use(lab, site, model)
    refused = await ask(pulse, "Something forbidden")
    assert "declined to answer: It could enable harm." in refused.run.error
    assert len(seen) == 1
    assert (await ask(pulse, "Then just say hello", refused.run.conversation)).reply == "Hello."
    assert await pulse.db.value("SELECT text FROM messages ORDER BY id") == "Something forbidden"
