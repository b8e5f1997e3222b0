from email.utils import format_datetime

from pulse_tui.app.today import Today
from pulse_tui.sdk.testing import Say, open_lab
from tests.skills.mail.samples import imported, invitation, listed, message, starts, verdicts
from tests.support.chat import add_pack

REJECTION = message("Your interview", "Thank you for the interview on 12 January at 14:00. We chose somebody else.")
FOLLOWER = """
    pack = Pack()

    @pack.patrol(every="1h")
    async def follow(ctx: Context) -> str:
        return " ".join(["{message}:{category}".format(**each.data) async for each in ctx.events("mail.classified")])
"""


def mbox(messages):
    return b"".join(b"From x@acme.example Mon Jan  4 11:00:00 2027\n" + each + b"\n" for each in messages)


async def test_a_rejection_that_mentions_an_interview_is_no_invitation(lab):
    lab.model.script(verdicts({"Your interview": ("rejection", {"start": "2027-01-12T14:00"})}), route="cheap")
    await imported(lab, REJECTION)
    assert (await listed(lab, "category"), await starts(lab), await lab.notifications()) == (["rejection"], [], [])


async def test_without_a_model_structure_decides_and_words_do_not():
    async with open_lab(with_model=False) as lab:
        await imported(lab, REJECTION, message("News", List_Id="<news.example>"), message(invitation=invitation()))
        assert await listed(lab, "category") == ["other", "newsletter", "needs_reply"]
        assert (len(await starts(lab)), len(await lab.notifications())) == (1, 1)


async def on_today(lab):
    (card,) = [each for each in (await Today(lab.pulse).page()).cards if each.title == "Mail"]
    return [(line.text, line.note) for line in card.lines]


async def test_without_a_model_today_lists_new_mail_that_may_need_the_person():
    async with open_lab(with_model=False) as lab:
        today = format_datetime(lab.clock.now())
        await imported(lab, message("Lunch?", Date=today), message("News", Date=today, List_Id="<news.example>"))
        assert await on_today(lab) == [("hr@acme.example: Lunch?", "not sorted")]
        lab.clock.advance("3d")
        assert await on_today(lab) == []


async def test_today_lists_new_mail_until_the_model_has_sorted_it(lab):
    lab.model.script(Say(status=403), verdicts({"Hello": "other"}), route="cheap")
    await imported(lab, message(Date=format_datetime(lab.clock.now())))
    assert await on_today(lab) == [("hr@acme.example: Hello", "not sorted")]
    lab.clock.advance("5m")
    await lab.run_patrol("mail.watch")
    assert await on_today(lab) == []


async def test_200_messages_take_at_most_15_requests(lab):
    lab.model.script(verdicts({}), route="cheap")
    assert (await imported(lab, mbox(message(f"n{number}") for number in range(200)))).result["problems"] == []
    assert len(lab.model.requests) <= 15


async def test_a_failed_classification_is_tried_again_later(lab):
    lab.model.script(Say(status=403), verdicts({"Hello": "offer"}), route="cheap")
    assert "could not be classified" in (await imported(lab, message())).result["problems"][0]
    await lab.run_patrol("mail.watch")
    assert (await listed(lab, "category"), len(lab.model.requests)) == (["other"], 1)
    lab.clock.advance("5m")
    await lab.run_patrol("mail.watch")
    assert (await listed(lab, "category"), len(await lab.notifications())) == (["offer"], 1)


async def test_a_message_that_the_model_never_answers_for_is_given_up(lab):
    await imported(lab, message())
    for _ in range(8):
        lab.clock.advance("5h")
        await lab.run_patrol("mail.watch")
    assert len(lab.model.requests) == 5


async def test_one_bad_verdict_does_not_spoil_its_batch(lab):
    said = [{"id": 1, "category": "spam"}, {"id": 2, "category": "bill", "dates": None}, {"id": 9, "category": "bill"}]
    lab.model.script({"messages": said}, route="cheap")
    await imported(lab, mbox([message("a"), message("b")]))
    assert await listed(lab, "category") == ["other", "bill"]


async def test_only_fresh_mail_that_matters_notifies_and_every_message_emits_once(lab):
    add_pack(lab, "jobs", FOLLOWER)
    lab.model.script(verdicts({"a": "offer", "b": "newsletter", "c": "offer"}), route="cheap")
    await imported(lab, message("a"), message("b"), message("c", Date="1 Dec 2026 10:00 +0000"), message("a"))
    assert await lab.notifications() == ["Offer: a, from hr@acme.example (message 1)"]
    assert (await lab.run_patrol("jobs.follow"))[1] == "1:offer 2:newsletter 3:offer"


async def test_the_desk_puts_what_needs_the_person_first(lab):
    lab.model.script(verdicts({"a": "bill"}), route="cheap")
    await imported(lab, message("a"), message("b"))
    assert [row["subject"] for row in await lab.view("Mail")] == ["a", "b"]
    await lab.call("mail_done", id=1)
    assert [row["subject"] for row in await lab.view("Mail")] == ["b", "a"]
