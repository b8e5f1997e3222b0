import pytest

from pulse_tui.llm.streaming import ReplyText, StreamedCalls
from tests.llm.stand_ins import call, deltas, hello, serve, use


def read(text, size):
    """The reply, and every draft that was on the screen."""
    drafts = [""]
    reply = ReplyText(lambda piece: drafts.append("" if piece is None else drafts[-1] + piece))
    for at in range(0, len(text), size):
        reply.add(text[at : at + size])
    return reply.finish(), drafts


@pytest.mark.parametrize("size", [1, 3, 1000])
@pytest.mark.parametrize(
    "text",
    [
        "<think>\nSECRET\n</think>\n\nLisbon.",
        "\n<thinking>SECRET</thinking>Lisbon.",
        "<thought>SECRET</thought><thought>SECRET</thought> Lisbon.",
        "[THINK]SECRET[/THINK]Lisbon.",
    ],
)
def test_thinking_between_tags_is_never_shown(text, size):
    reply, drafts = read(text, size)
    assert reply == drafts[-1] == "Lisbon."
    assert "SECRET" not in "".join(drafts)


def test_thinking_that_the_template_opened_is_taken_back():
    reply, drafts = read("They want a capital.\n</think>\n\nLisbon.", 5)
    assert reply == drafts[-1] == "Lisbon."


def test_thinking_that_never_ends_is_no_reply():
    assert read("<think>Lisbon, or else", 4)[0] == ""


@pytest.mark.parametrize(
    "text",
    [
        "<",
        "<table> is a tag.",
        "[The list](x)",
        "Models write <think>this</think>\nfirst.",
        "Close it with `</think>` at the end.",
        "Like so:\n```\n</think>\n```",
    ],
)
def test_a_reply_about_tags_stays_whole(text):
    assert read(text, 2)[0] == text


def fragment(arguments, name=None, **fields):
    return {"function": {"name": name, "arguments": arguments}, **fields}


ONE, TWO = '{"n": 1}', '{"n": 2}'


@pytest.mark.parametrize(
    "pieces",
    [
        [fragment(ONE, "a"), fragment(TWO, "a")],
        [fragment(ONE, "a", index=0, id=""), fragment(TWO, "a", index=0, id="")],
        [fragment(ONE, "a", index=0, id="same"), fragment(TWO, "a", index=0, id="same")],
        [fragment(ONE, "a", index=0, id="same"), fragment(TWO, "a", index=1, id="same")],
        [fragment("", "a"), fragment(ONE), fragment("", "a"), fragment('{"n":'), fragment(" 2}")],
        [
            fragment('{"n":', "a", id="x"),
            fragment('{"n":', "a", id="y"),
            fragment("1}", id="x"),
            fragment("2}", id="y"),
        ],
        [fragment("{}", "a", index=0), fragment(ONE, index=0), fragment({"n": 2}, "a", index=1)],
        [
            fragment(ONE, "a", index=0),
            fragment(ONE, "a", index=0),
            fragment(TWO, "a", index=1),
            fragment("", "a", index=1),
        ],
    ],
)
def test_two_calls_stay_two_however_they_are_numbered(pieces):
    streamed = StreamedCalls()
    for piece in pieces:
        streamed.add(piece)
    (first, second), _ = streamed.finish()
    assert [(each.name, each.arguments) for each in (first, second)] == [("a", {"n": 1}), ("a", {"n": 2})]
    assert first.id != second.id


async def test_content_may_be_a_list_of_parts(lab, pulse, site):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Six sevens."}]}
    serve(site, lambda _: deltas({"content": [thinking, {"type": "text", "text": "It is "}]}, {"content": "42."}))
    use(lab, site, "vllm/m")
    assert (await hello(pulse)).text == "It is 42."


async def test_only_fields_that_hold_reasoning_are_kept_to_go_back(lab, pulse, site):
    made = call("a", {}, id="c", thought_signature="s")
    serve(site, lambda _: deltas({"channel": "analysis", "reasoning": "Hm.", "tool_calls": [made]}))
    use(lab, site, "vllm/m")
    assert (await hello(pulse)).native.items == [{"reasoning": "Hm."}, {"id": "c", "thought_signature": "s"}]
