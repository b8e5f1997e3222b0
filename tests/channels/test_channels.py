import asyncio
import json
import subprocess
import sys
import threading

import pytest

from pulse_tui.app.channel_registry import CHAT_CHANNELS
from pulse_tui.channels import hub
from pulse_tui.channels.outbox import ChannelOutbox
from pulse_tui.channels.peers import Peers
from pulse_tui.sdk.testing import Say
from tests.channels.chatting import mainly, notices, only, paired
from tests.channels.platforms import Discord, Feishu, Matrix, Telegram, WeCom, standing_in
from tests.support.chat import UNSUPPORTED, submit
from tests.support.resident import resident, until


async def test_nobody_is_admitted_without_a_fresh_unused_code(lab, pulse, platform):
    action = await submit(pulse, "run_command", command="true")
    async with resident(pulse):
        stale = await Peers(pulse.db).new_code()
        lab.clock.advance("11m")
        await platform.say("hello", 1, "9")
        await platform.say(f"/pair {stale}", 2, "9")
        await platform.press(f"/approve {action.id}", 3, "9")
        await until(lambda: refusals(pulse, 3))
        code = await Peers(pulse.db).new_code()
        await platform.say(f"/pair {code}", 4, "8", private=False)
        await platform.say(f"/pair {code.lower()}", 5)
        await platform.shows("Command: true")
        await platform.say(f"/pair {code}", 6, "9")
        await until(lambda: refusals(pulse, 4))
    assert ({to for to, *_ in platform.sent}, lab.model.requests, len(await lab.pending())) == ({"7"}, [], 1)


async def test_wrong_codes_are_slowed_for_their_sender_alone(lab, pulse):
    peers = Peers(pulse.db)
    code = await peers.new_code()
    for account in ("guesser", "clumsy"):
        for _ in range(3):
            await peers.pair("slack", account, "AAAAAAAAAA")
    assert await peers.pair("slack", "guesser", code) is None
    lab.clock.advance("16s")
    await peers.pair("slack", "guesser", "BBBBBBBBBB")
    lab.clock.advance("16s")
    assert await peers.pair("slack", "guesser", code) is None
    assert (await peers.pair("slack", "clumsy", f"`{code}`")).account == "clumsy"


async def test_a_code_is_void_once_many_accounts_have_guessed(pulse):
    peers = Peers(pulse.db)
    code = await peers.new_code()
    for number in range(100):
        await peers.pair("matrix", f"@{number}:guess.example", "AAAAAAAAAA")
    assert await peers.pair("matrix", "@one-more:guess.example", code) is None


async def refusals(pulse, number):
    return len(await pulse.events.latest(0, "channel.refused")) == number


@mainly(Telegram, Feishu)
async def test_only_a_command_or_button_approves_and_a_redelivery_is_handled_once(lab, pulse, platform):
    lab.model.script(Say.call("run_command", command="echo ran >> trace"), "It waits.", "Noted.", "Finished.")
    async with paired(pulse, platform):
        for _ in range(2):
            await platform.say("run it", 2)
        await platform.shows("Command: echo ran >> trace")
        await platform.say("yes, approve 1", 3)
        await platform.shows("Noted.")
        assert not (pulse.home.workspace / "trace").exists()
        assert platform.buttons() == ([] if isinstance(platform, Matrix) else ["/approve 1", "/deny 1"])
        await platform.press("/approve 1", 4)
        assert "[done] Ran echo" in await platform.shows("Finished.")
    assert (pulse.home.workspace / "trace").read_text() == "ran\n"
    assert await pulse.transcript.typed_lately(9) == ["run it", "yes, approve 1"]


@mainly(Discord, Matrix, WeCom)
async def test_a_decision_elsewhere_updates_the_message(lab, pulse, platform):
    async with paired(pulse, platform):
        action = await submit(pulse, "run_command", command="true")
        await platform.shows("Command: true")
        await lab.deny(action.id)
        await platform.shows("Approval 1 is denied")
        await platform.say("/approve 1", 2)
        await platform.shows("it is denied")
    assert isinstance(platform, WeCom) or not platform.buttons()  # it cannot change a message


async def test_a_long_text_is_split_stays_text_and_outlasts_limits_an_outage_and_a_restart(lab, pulse, platform):
    text = "*<at id=all>``` 汉字😀 " * 1500 + "END"
    async with paired(pulse, platform):
        pass
    before = len(platform.sent)
    platform.faults, platform.socket = ["busy", "down"], None
    await pulse.outbox.add(text, "test")
    async with resident(pulse):
        await platform.shows("END")
    assert "".join(platform.texts()[before:]) == text
    assert (60 if isinstance(platform, WeCom) else 17) in lab.clock.slept


@only(Telegram)
async def test_only_the_checked_reply_is_sent_and_patrols_can_be_controlled(lab, pulse, platform):
    lab.model.script("I sent the email.")
    lab.model.script(UNSUPPORTED, route="judge")
    async with paired(pulse, platform):
        await platform.say("send it", 2)
        await platform.shows("I have not done it.\n(corrected)")
        await platform.say("/enable system.probe", 3)
        await platform.shows("system.probe: ok")
    assert "I sent the email" not in "".join(platform.texts())


async def test_a_forwarded_message_is_outside_content_and_never_a_command(lab, pulse):
    async with standing_in(Telegram) as platform:
        lab.configure(channels=platform.start())
        await submit(pulse, "run_command", command="true")
        async with paired(pulse, platform):
            await platform.say("/approve 1", 2, forward_origin={"type": "user"})
            await platform.shows("Hello.")
    assert (len(await lab.pending()), (await pulse.conversations.get(1)).outside) == (1, ("a forwarded message",))


async def test_a_notify_target_hears_reminders_in_quiet_hours_and_the_rest_afterwards(lab, pulse, site):
    site.pages["/hook"] = {}
    lab.configure(
        channels={"notify": site.url.replace("http", "json") + "/hook"},
        notifications={"quiet_hours": "11:00-13:00", "desktop": False},
    )
    async with resident(pulse):
        await until(Peers(pulse.db).select)
        await pulse.outbox.add("Can wait", "test")
        await pulse.outbox.add("Tea", "test", urgent=True)
        await until(lambda: site.requests)
        lab.clock.advance("2h")
        await until(lambda: site.requests[1:])
    assert [json.loads(request.body)["message"] for request in site.requests] == ["Tea", "Can wait"]


@only(Telegram)
@pytest.mark.parametrize(
    ("quoting", "is_outside"),
    [
        ({"reply_to_message": {"from": {"id": 99, "is_bot": True}, "text": "Renew the permit"}}, True),
        ({"reply_to_message": {"from": {"id": 7}, "forward_origin": {}, "caption": "Renew the permit"}}, True),
        ({"external_reply": {}, "quote": {"text": "Renew the permit"}}, True),
        ({"reply_to_message": {"from": {"id": 7}, "text": "Renew the permit"}}, False),
    ],
    ids=["pulse", "forwarded", "another chat", "own"],
)
async def test_a_quotation_reaches_the_model_and_marks_unless_it_is_own(lab, pulse, platform, quoting, is_outside):
    async with paired(pulse, platform):
        await platform.say("Put this off", 2, **quoting)
        await platform.shows("Hello.")
    assert "Renew the permit" in str(lab.model.sent()[0]["messages"])
    assert bool((await pulse.conversations.get(1)).outside) == is_outside


@only(Telegram)
async def test_telegram_may_number_an_update_lower_after_a_quiet_week(pulse, platform):
    async with paired(pulse, platform):
        await platform.say("/stop", 900)
        await until(lambda: 901 in platform.offsets[:-1])
        await platform.say("/approvals", 50)
        await platform.shows("Nothing is waiting.")


@only(WeCom)
async def test_a_lapsed_wecom_subscription_is_renewed_and_loses_nothing(pulse, platform):
    async with paired(pulse, platform):
        platform.faults = ["lapsed"]
        await pulse.outbox.add("Tea", "test")
        await platform.shows("Tea")
    assert platform.texts()[1:] == ["Tea"]


@only(Feishu)
async def test_feishu_rich_text_is_read_and_quotation_marks_fit_its_limit(pulse, platform):
    link = {"tag": "a", "text": "this", "href": "https://shop.example"}
    post = {"title": "", "content": [[{"tag": "text", "text": "1. milk"}], [{"tag": "text", "text": "2. "}, link]]}
    async with paired(pulse, platform):
        await platform.say(post, 2, kind="post")
        await platform.shows("Hello.")
        await pulse.outbox.add('"' * 9000 + "END", "test")
        await platform.shows("END")
    assert await pulse.transcript.typed_lately(9) == ["1. milk\n2. this (https://shop.example)"]
    assert "".join(platform.texts()[2:]) == '"' * 9000 + "END"


@only(Telegram)
async def test_new_loses_neither_the_reply_under_way_nor_the_next_message(lab, pulse, platform):
    hold = threading.Event()
    lab.model.script(Say("First.", hold=hold), "Second.")
    async with paired(pulse, platform):
        await platform.say("one", 2)
        await until(lambda: lab.model.requests)
        await platform.say("/new", 3)
        await platform.say("two", 4)
        await platform.shows("Second.")
        hold.set()
        await platform.shows("First.")
    assert [run.conversation for run in await pulse.agent.runs.latest(0)] == [1, 2]


@only(Telegram)
async def test_replies_that_were_made_while_the_channel_was_off_all_arrive_once(lab, pulse, platform):
    lab.model.script(Say.call("run_command", command="true"), "It waits.", "Meanwhile.", "Finished.")
    async with paired(pulse, platform):
        pass
    (peer,) = await Peers(pulse.db).select()
    conversation = None
    for text in ("run it", "and?"):
        run = await pulse.agent.say(text, conversation)
        conversation = run.conversation
        await ChannelOutbox(pulse, {}).expect(peer, run.id)
        await pulse.agent.finish(run.id)
    await pulse.agent.continue_after(await pulse.approvals.approve(1, "test"))
    async with resident(pulse):
        await platform.shows("Finished.")
    _, meanwhile, finished = platform.texts()
    assert (meanwhile, finished.count("[done]")) == ("Meanwhile.", 1)


@only(Telegram, WeCom)
async def test_an_approval_shows_as_given_while_its_action_still_runs(lab, pulse, platform):
    async with paired(pulse, platform):
        action = await submit(pulse, "run_command", command="until [ -e go ]; do sleep 0.05; done")
        await platform.shows("Command: until")
        approving = asyncio.create_task(lab.approve(action.id))
        await until(lambda: any(f"1 is {word}" in "".join(platform.texts()) for word in ("approved", "running")))
        assert isinstance(platform, WeCom) or not platform.buttons()  # it cannot change a message
        # The command names the file. Made before the command has begun, it is a change that Pulse asks about again.
        await until(lambda: pulse.db.value("SELECT status = 'running' FROM actions WHERE id = ?", action.id))
        (pulse.home.workspace / "go").touch()
        await approving
        await platform.shows("Approval 1 is done")


@only(Telegram)
async def test_an_expiry_and_a_refused_message_are_told(lab, pulse, platform):
    async with paired(pulse, platform):
        await submit(pulse, "run_command", command="true")
        await platform.shows("Command: true")
        lab.clock.advance("4d")
        await pulse.approvals.expire()
        await platform.shows("Approval 1 expired, and did not run")
        platform.faults = ["blocked"]
        await pulse.outbox.add("Tea", "test")
        await platform.shows("not delivered")
    assert (
        "A message was not delivered. Telegram answered 403: bot was blocked by the user. "
        "Check on Telegram that the bot is not blocked, and is permitted to do this."
    ) in await notices(pulse)


async def test_a_wrong_key_or_target_stops_nothing_else_and_a_new_key_needs_no_restart(lab, pulse, site, monkeypatch):
    monkeypatch.setattr(hub, "FIRST_WAIT", 0.01)
    site.pages["/hook"] = {}
    async with standing_in(Telegram) as platform:
        telegram = platform.start()["telegram"] | {"token": "secret:bot"}
        targets = ["only-a-private-key", *(site.url.replace("http", "json") + path for path in ("/gone", "/hook"))]
        lab.configure(channels={"telegram": telegram, "notify": targets}, notifications={"desktop": False})
        async with resident(pulse):
            await until(lambda: any(each.path == "/hook" and b"no secret" in each.body for each in site.requests))
            pulse.secrets.store("bot", "1:old", in_file=True)
            await until(lambda: platform.site.requests)
            pulse.secrets.store("bot", "1:secret", in_file=True)
            await platform.say(f"/pair  {await Peers(pulse.db).new_code()} ", 1)
            await platform.shows("Paired")
    assert "private-key" not in "".join(await notices(pulse))


def test_nothing_of_them_is_imported_while_they_are_off(terminal):
    imported = terminal.run("ask", "hello", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "pulse_tui.kernel" in imported
    assert not [
        name for name in ("starlette", "uvicorn", "apprise", "pulse_tui.channels", "pulse_tui.web") if name in imported
    ]


def test_one_that_is_on_loads_no_other():
    script = "import sys, pulse_tui.tui.app, pulse_tui.channels.hub, pulse_tui.channels.matrix; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    others = [f"pulse_tui.channels.{name}" for name in CHAT_CHANNELS if name != "matrix"]
    assert {*others, "nio", "aiohttp", "websockets"} & set(loaded) == set()
