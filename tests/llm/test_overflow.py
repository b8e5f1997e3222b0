"""A conversation that outgrows the model."""

import json

import pytest

from pulse_tui.sdk.testing import Say
from tests.llm.stand_ins import events, refusal, says, serve, use
from tests.support.chat import ask

NOTES = "The beans need water and the roses need pruning. " * 150
CLAUSE = "The notice period is ninety days."


@pytest.fixture(autouse=True)
def summariser(lab):
    lab.model.script({"summary": "Garden notes."}, route="cheap")


def size(request):
    return len(json.dumps(request["messages"][1:]))


async def paste_notes(pulse, times):
    answers = [await ask(pulse, NOTES)]
    for _ in range(times - 1):
        answers.append(await ask(pulse, NOTES, answers[0].run.conversation))
    return answers


@pytest.mark.parametrize(
    "complaint",
    [
        refusal(400, "InvalidParameter: Range of input length should be [1, 8000]"),
        refusal(400, "The input token count (9000) exceeds the maximum number of tokens allowed (8192)."),
        (413, {}, "<h1>Request Entity Too Large</h1>"),
        refusal(400, "输入内容过长"),
        refusal(422, "E1261"),
        refusal(500, "Internal error"),
        events({"error": {"message": "Prediction failed."}}),
    ],
)
async def test_an_overflow_is_recovered_from_however_it_is_worded(lab, pulse, site, complaint):
    serve(site, lambda sent: complaint if size(sent) > 12_000 else says("Noted."))
    use(lab, site, "vllm/m")
    assert [(each.reply, each.compacted) for each in await paste_notes(pulse, 2)] == [
        ("Noted.", False),
        ("Noted.", True),
    ]


async def test_a_refusal_that_has_another_cause_summarises_nothing(lab, pulse):
    (first,) = await paste_notes(pulse, 1)
    lab.model.script(Say("This organization has been disabled.", status=400))
    answer = await ask(pulse, NOTES, first.run.conversation)
    assert "has been disabled" in answer.run.error
    assert not answer.compacted


async def test_a_known_window_is_never_overrun(lab, pulse, site):
    seen = serve(site, lambda _: says("Noted."))
    use(lab, site, "vllm/m", context=8000)
    assert {each.reply for each in await paste_notes(pulse, 6)} == {"Noted."}
    assert max(len(json.dumps(each)) // 4 for each in seen) < 8000


@pytest.fixture
def contract(lab):
    filler = "A clause about nothing much at all.\n" * 1500
    (lab.home / "workspace").mkdir(exist_ok=True)
    (lab.home / "workspace/contract.txt").write_text(f"{filler}{CLAUSE}\n{filler}")


async def test_an_attachment_stays_while_it_is_being_answered(lab, pulse, contract):
    lab.configure(memory={"embedder": "none", "compact_at": 20})
    lab.model.script(*(Say.call("memory_search", query=word) for word in ("notice", "period", "days")), "Ninety.")
    answer = await ask(pulse, "What is the notice period in @contract.txt ?")
    assert (answer.reply, answer.compacted) == ("Ninety.", True)
    assert [json.dumps(each).count(CLAUSE) for each in lab.model.sent()] == [1, 1, 1, 1]


async def test_an_attachment_stays_for_two_more_questions_and_is_then_named(lab, pulse, contract):
    chat = (await ask(pulse, "Read @contract.txt")).run.conversation
    for _ in range(3):
        await ask(pulse, "And what else?", chat)
    assert [CLAUSE in json.dumps(each) for each in lab.model.sent()] == [True, True, True, False]
    assert "Attached earlier: contract.txt" in json.dumps(lab.model.sent()[-1])


async def test_an_attachment_that_cannot_fit_is_named_and_the_chat_goes_on(lab, pulse, contract):
    lab.model.script(lambda sent: Say("prompt is too long", status=400) if size(sent) > 50_000 else "Hello.")
    refused = await ask(pulse, "Read @contract.txt")
    assert "Attach a part of contract.txt" in refused.run.error
    assert (await ask(pulse, "Hello then", refused.run.conversation)).reply == "Hello."
