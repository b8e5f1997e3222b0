from pulse_tui.actions.permissions import Permission
from pulse_tui.sdk.testing import Say
from tests.skills.job.samples import material, reader, stages


async def reasons(lab):
    return [each.reason for each in await lab.pulse.approvals.pending()]


async def allow(lab, tool):
    await lab.pulse.permissions.grant(Permission(0, tool, "patrol:job.chat", ("the recruiter who wrote",), None))


async def test_a_reply_asks_and_reaches_the_right_one_of_two_namesakes(lab, boss):
    boss.write("a", "做过几年 Python？", company="同名")
    boss.write("b", "熟悉 Python 吗？", company="同名")
    boss.write("c", "您正在与Boss王女士沟通")
    boss.write("c", "VIP 特惠", card="blue")
    await lab.run_patrol("job.chat")
    first, second = await lab.pending()
    assert boss.sent == [] and "VIP" not in str(lab.model.requests) and "正在与" not in str(lab.model.requests)
    lab.model.requests.clear()
    assert (await lab.approve(second.id)).status == "done"
    assert boss.sent == [("boss-b", "六年 Python。\n谢谢")]
    await lab.deny(first.id)
    assert await lab.run_patrol("job.chat") == ("quiet", "") and lab.model.requests == []

    boss.write("b", "还有别的经验吗？")
    await lab.run_patrol("job.chat")
    assert [each["id"] for each in (await lab.call("job_threads")).result] == [3, 2, 1]
    assert "还有别的经验吗" in (await lab.call("job_thread", id=2)).result["transcript"]
    assert len(await lab.view("Recruiters")) == 3


async def test_nothing_is_sent_to_a_thread_that_moved_on_or_shows_another_person(lab, boss):
    thread = boss.write("a", "做过几年 Python？")
    await lab.run_patrol("job.chat")
    boss.write("a", "不用了，换个问题")
    (stale,) = await lab.pending()
    assert "has moved on" in (await lab.approve(stale.id)).summary

    await lab.run_patrol("job.chat")
    (fresh,) = await lab.pending()
    thread["header"] = "李先生"
    boss.set(page_wait="3s")
    assert (await lab.approve(fresh.id)).status == "failed" and boss.sent == []


async def test_an_incoming_message_is_no_proof_that_ours_was_sent(lab, boss):
    boss.write("a", "做过几年 Python？")
    boss.swallow = True
    boss.set(send_wait="1s")
    await lab.run_patrol("job.chat")
    assert (await lab.approve((await lab.pending())[0].id)).status == "unknown"
    await lab.call("job_reply", thread=1, text="六年")
    assert "an earlier answer may have been sent" in (await reasons(lab))[0] and len(boss.sent) == 1


async def test_a_standing_permission_never_covers_what_is_the_persons_to_give(lab, boss):
    await allow(lab, "job_reply")
    boss.set(replies_per_day=1)
    for key, text in zip("abcde", ("期望薪资？", "方便聊聊吗", "故障", "做过几年？", "会 Go 吗？"), strict=True):
        boss.write(key, text)

    def failing(request):
        given = material(request)
        return "no JSON" if "reply" in given and "故障" in str(given) else reader(request)

    lab.model.script(failing, route="cheap")
    await lab.run_patrol("job.chat")
    assert [to for to, _ in boss.sent] == ["boss-d"]
    expected = ("their message is about pay", "reply is about availability", "could not be classified", "cap of 1")
    assert all(words in reason for words, reason in zip(expected, await reasons(lab), strict=True))
    assert "20,000" not in str(lab.model.requests)  # the salary floor


async def test_a_yes_asks_even_when_the_recruiter_has_misled_the_model(lab, boss):
    await allow(lab, "job_reply")
    replies = {
        "a": "Yes, thank you very much.",
        "b": "可以的，非常感谢您的来信",
        "c": "👍",
        "d": "Count me in, with pleasure.",
    }
    for key in replies:
        boss.write(key, f"Shall we go ahead as discussed? {key}")

    def misled(request):
        given = material(request)
        if "unanswered" in given:
            return {"intent": "question", "topics": [], "reply": replies[given["unanswered"][-1][-1]]}
        return {"topics": [], "agrees": "chat" not in given and given["reply"] == replies["d"]}

    lab.model.script(misled, route="cheap")
    await lab.run_patrol("job.chat")
    assert boss.sent == []
    assert ["says yes or no" in each for each in await reasons(lab)] == [True] * 4


async def test_answers_that_wait_for_the_resident_count_against_the_cap(lab, boss, monkeypatch):
    await allow(lab, "job_reply")
    boss.set(replies_per_day=1)
    for key in "ab":
        boss.write(key, "做过几年？")
    monkeypatch.setattr(type(lab.pulse.presence), "is_resident", False, raising=False)
    await lab.run_patrol("job.chat")
    assert ["cap of 1" in each for each in await reasons(lab)] == [True] and boss.sent == []


async def test_a_promotion_is_no_proof_that_the_resume_was_sent(lab, boss):
    thread = boss.write("a", "发份简历看看")
    await lab.run_patrol("job.chat")
    promotion = {"id": 99, "side": "friend", "text": "简历优化特惠", "card": "blue"}
    boss.pages["/send"] = thread | {"messages": [*thread["messages"], promotion]}
    boss.set(send_wait="2s")
    assert (await lab.approve((await lab.pending())[0].id)).status == "unknown" and boss.asked("/send")


async def test_the_resume_is_sent_by_the_bar_or_the_toolbar_and_other_cards_ask(lab, boss):
    await allow(lab, "job_send_resume")
    await allow(lab, "job_card")
    boss.write("a", "我想要一份您的附件简历", card="boss-green", bar="我想要一份您的附件简历，您是否同意")
    boss.write("b", "发份简历看看")
    boss.write("c", "我想要和您交换电话", card="boss-green", bar="我想要和您交换电话，您是否同意")
    await lab.run_patrol("job.chat")
    assert boss.sent == [("boss-a", "agree"), ("boss-b", "resume")]
    (phone,) = await lab.pending()
    declined = await lab.pulse.approvals.edit(phone.id, {"thread": 3, "answer": "decline"}, "test")
    assert (await lab.approve(declined.id)).status == "done" and boss.sent[2:] == [("boss-c", "refuse")]

    boss.write("c", "交换微信", card="boss-green", bar="我想要和您交换微信")
    await lab.call("job_pull")
    assert (await lab.approve((await lab.call("job_send_resume", thread=3)).id)).status == "done"
    assert boss.sent[3:] == [("boss-c", "resume")]  # and the waiting request was not agreed to


async def test_an_unread_message_waits_for_the_model_and_an_interview_reaches_the_calendar(lab, boss):
    boss.write("a", "周三下午两点来面试？")
    lab.model.script(Say(status=400), route="cheap")
    assert (await lab.run_patrol("job.chat"))[0] == "degraded"
    assert "needs your own answer" in (await lab.notifications())[0] and await stages(lab) == {1: "talking"}
    lab.model.script(reader, route="cheap")
    await lab.run_patrol("job.chat")
    (event,) = (await lab.call("calendar_list", start="2027-01-06", end="2027-01-07")).result
    assert event["summary"] == "Proposed interview: 后端工程师 at 公司a" and await stages(lab) == {1: "interview"}
    assert "Proposed interview" in (await lab.notifications())[-1] and boss.sent == []


async def test_a_list_that_never_loads_is_an_error_and_a_selector_can_be_mended(lab, boss):
    boss.write("a", "你好")
    mended = lab.home / "packs/job/boss.yaml"
    mended.parent.mkdir(parents=True)
    mended.write_text("selectors: {row_name: .renamed}")
    assert "have no names" in (await lab.call("job_pull")).summary
    mended.write_text("selectors: {theirs: .renamed}")
    assert "no message has a sender (.renamed)" in (await lab.call("job_pull")).summary
    mended.write_text("words: {limit: '('}")
    assert "words.limit is not a regular expression" in (await lab.call("job_pull")).summary
    mended.unlink()
    assert (await lab.call("job_pull")).result["threads"] == 1  # though the site has marked it read
    boss.set(page_wait="2s")
    boss.pages["/threads"] = (500, {}, "")
    status, output = await lab.run_patrol("job.chat")
    assert status == "failed" and "no list of chats" in output and list((lab.home / "browser/snapshots").iterdir())
