"""Reviews by key, on a phone and in chat; the book of mistakes; and the nudge."""

from datetime import datetime

import pytest

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import CHAT
from pulse_tui.sdk.testing import Say, open_lab
from tests.skills.learning.samples import with_cards
from tests.support import web_app
from tests.support.chat import ask, offered, submit
from tests.support.screen import dashboard

OWL = ("Owl in German?", "die Eule")
FOX = ("Fox in German?", "der Fuchs")


async def in_the_book(lab):
    return [(each["question"], each["said"], each["times"]) for each in (await lab.call("learning_mistakes")).result]


async def test_fsrs_gives_the_intervals(lab):
    lab.configure(timezone="Asia/Shanghai")
    await with_cards(lab, OWL)
    waits = []
    for _ in range(5):
        receipt = await lab.call("learning_grade", id=1, grade="good")
        waits.append(receipt.summary.removeprefix("Good. It comes back in "))
        lab.clock.time = datetime.fromisoformat(receipt.result["due"])
    assert waits == ["10 minutes.", "2 days.", "11 days.", "46 days.", "163 days."]


async def test_a_known_card_is_due_from_the_morning_of_its_day(lab):
    await with_cards(lab, OWL)
    due = datetime.fromisoformat((await lab.call("learning_grade", id=1, grade="easy")).result["due"])
    lab.clock.time = due.replace(hour=0, minute=0)
    assert len(await lab.view("Review")) == 1
    lab.clock.time = due.replace(day=due.day - 1, hour=23)
    assert await lab.view("Review") == []


async def test_only_so_many_new_cards_come_in_a_day(lab):
    lab.configure(packs={"learning": {"new_per_day": 1}})
    await with_cards(lab, OWL, FOX)
    await lab.call("learning_grade", id=1, grade="easy")
    assert (await lab.call("learning_quiz")).summary == "No cards are due. New cards follow tomorrow."
    lab.clock.advance("1d")
    assert (await lab.call("learning_quiz")).result["question"] == FOX[0]


async def test_cards_are_reviewed_by_key(lab):
    await with_cards(lab, OWL, FOX)
    async with dashboard(lab.pulse) as screen:
        await screen.reach("f5", OWL[0])
        assert OWL[1] not in screen.text
        await screen.reach("enter", "good: in 10 minutes")
        assert OWL[1] in screen.text
        await screen.reach("3", FOX[0])
        await screen.reach("1", FOX[1])  # a grade only turns a card whose answer has not been seen
        assert await in_the_book(lab) == []
        await screen.reach("1", "No card is due")
    assert await in_the_book(lab) == [(FOX[0], "", 1)]


async def test_cards_are_reviewed_on_a_phone(lab):
    await with_cards(lab, OWL, FOX)
    async with web_app.serving(lab.pulse) as port, web_app.chromium() as browser:
        page = await browser.new_page(**web_app.PHONE)
        await web_app.pair(page, lab.pulse, port, "/packs/learning/review")
        await page.get_by_role("link", name=OWL[0]).click()
        for (question, answer), grade in ((OWL, "Good"), (FOX, "Again")):
            await page.get_by_role("heading", name=question).wait_for()
            assert answer not in await page.content()
            await page.get_by_role("button", name="Show answer").click()
            await page.get_by_text(answer).wait_for()
            await page.get_by_role("button", name=grade).click()
        await page.get_by_text("No card is due").wait_for()
    assert await in_the_book(lab) == [(FOX[0], "", 1)]


async def test_in_chat_the_persons_own_reply_is_marked(lab, pulse):
    await with_cards(lab, OWL, FOX)
    lab.model.script(Say.call("learning_quiz", deck="mistakes"))
    first = await ask(pulse, "Quiz me")
    assert (first.reply, len(lab.model.sent())) == ("2 cards to review, 2 new. Question: Owl in German?", 1)
    assert "learning_answer" in offered(lab)
    lab.model.script({"reply_is": "wrong"}, route="cheap")
    lab.model.script(Say.call("learning_answer", reply="die Eule"))
    second = await ask(pulse, "der Adler", first.run.conversation)
    assert "learning_answer" in str(lab.model.sent()[-1]["response_format"])
    assert OWL[1] not in str(lab.model.sent())
    assert second.reply == "Wrong. The answer is: die Eule. Next question: Fox in German?"
    assert await in_the_book(lab) == [(OWL[0], "der Adler", 1)]


async def test_another_request_is_neither_cut_short_by_a_question_nor_taken_for_its_reply(lab, pulse):
    await with_cards(lab, OWL)
    lab.model.script(Say.call("learning_quiz"), Say.call("remind", text="Tea", when="5pm"), OWL[0])
    both = await ask(pulse, "Quiz me, and remind me at 5pm to make tea")
    assert [each.tool for each in both.receipts] == ["learning_quiz", "remind"]
    lab.model.script(Say.call("learning_quiz"), Say.call("remind", text="Bins", when="6pm"), "Set.")
    first = await ask(pulse, "Quiz me")
    await ask(pulse, "Remind me at 6pm to take the bins out", first.run.conversation)
    assert "response_format" not in lab.model.sent()[-2]


async def test_a_model_cannot_answer_for_the_person(lab, pulse):
    await with_cards(lab, OWL)
    lab.model.script(Say.call("learning_quiz"), Say.call("learning_answer", reply="die Eule"), "So.")
    answer = await ask(pulse, "Quiz me, and remind me at 5pm to make tea")
    assert "has not replied yet" in answer.receipts[1].receipt


async def test_a_quiz_on_a_strangers_cards_needs_no_approvals_but_a_grade_does(lab, pulse):
    marked = Caller(CHAT, outside=("a page",))
    await submit(pulse, "learning_add", marked, question=OWL[0], answer=OWL[1])
    lab.model.script(Say.call("learning_quiz"), Say.call("learning_answer", reply=""), "Yes.")
    first = await ask(pulse, "Quiz me")
    second = await ask(pulse, "Die Eule!", first.run.conversation)
    assert (first.receipts[0].source, second.receipts[0].receipt[:6]) == ("a page", "Right.")
    assert lab.model.sent("cheap") == []
    assert (await submit(pulse, "learning_grade", marked, id=1, grade="easy")).status == "pending"


async def test_a_reply_that_is_no_answer_changes_nothing(lab):
    await with_cards(lab, OWL)
    await lab.call("learning_quiz")
    lab.model.script({"reply_is": "no_answer"}, route="cheap")
    assert (await lab.call("learning_answer", reply="enough for now")).result == {"marked": False}
    assert (await lab.call("learning_cards")).result[0]["due"] == "new"


async def test_without_a_model_the_person_grades_a_reply_that_differs():
    async with open_lab(with_model=False) as lab:
        await with_cards(lab, OWL)
        await lab.call("learning_quiz")
        assert "The answer is: die Eule" in (await lab.call("learning_answer", reply="Eule")).summary
        assert "comes back in 10 minutes" in (await lab.call("learning_answer", reply="good")).summary


async def test_a_card_that_was_graded_elsewhere_is_not_graded_again(lab):
    await with_cards(lab, OWL)
    await lab.call("learning_quiz")
    await lab.call("learning_grade", id=1, grade="good")
    assert "No question is waiting" in (await lab.call("learning_answer", reply=OWL[1])).summary


async def test_a_mistake_leaves_the_book_once_it_is_known_on_two_later_days(lab):
    await with_cards(lab, OWL, FOX)
    await lab.call("learning_grade", id="fox", grade="again")
    stays = []
    for wait in ("10m", "1d", "1h", "1d"):
        lab.clock.advance(wait)
        assert (await lab.call("learning_quiz", deck="my mistakes")).result["question"] == FOX[0]
        await lab.call("learning_answer", reply=FOX[1])
        stays.append(bool(await lab.view("Mistakes")))
    assert stays == [True, True, True, False]


async def test_a_grade_is_taken_back(lab):
    await with_cards(lab, OWL)
    graded = await lab.call("learning_grade", id=1, grade="again")
    await lab.call("undo", action=graded.id)
    assert (await in_the_book(lab), (await lab.call("learning_cards")).result[0]["due"]) == ([], "new")


@pytest.mark.parametrize(("deck", "said"), [("german", OWL[0]), ("Germn", "Did you mean 'German'?")])
async def test_a_deck_is_found_by_its_name_or_its_nearest_is_named(lab, deck, said):
    await with_cards(lab, ("2 + 2?", "4"))
    await with_cards(lab, OWL, deck="German::Animals")
    assert said in (await lab.call("learning_quiz", deck=deck)).summary


async def test_there_is_one_nudge_a_day_and_only_when_cards_are_due(lab):
    await with_cards(lab, OWL)
    told = []
    for _ in range(3):  # from noon
        for wait in ("5h", "2h", "2h", "15h"):
            await lab.pass_time(wait)
        told.append(len(await lab.notifications()))
        if len(told) == 2:
            await lab.call("learning_grade", id=1, grade="easy")
    assert (told, lab.model.requests) == ([1, 2, 2], [])


async def test_a_bare_yes_after_the_nudge_is_offered_the_quiz(lab):
    await with_cards(lab, OWL)
    await lab.pass_time("7h")
    await ask(lab.pulse, "ok")
    assert "learning_quiz" in offered(lab)


async def test_a_nudge_that_was_switched_off_stays_off(lab):
    await with_cards(lab, OWL)
    await lab.call("system_stop", name="learning.nudge")
    await with_cards(lab, FOX)
    await lab.pass_time("7h")
    assert await lab.notifications() == []
