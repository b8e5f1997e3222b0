"""Today, a reminder's buttons, the sign of typing, and commands across a crash."""

import asyncio
import threading

from pulse_tui.app.slash_commands import SlashCommand
from pulse_tui.channels import commands, inbox
from pulse_tui.channels.inbox import ChannelInbox
from pulse_tui.sdk.testing import Say
from tests.channels.chatting import all_sent, only, paired
from tests.channels.platforms import Discord, Feishu, Matrix, Slack, Telegram, WeCom
from tests.support.chat import submit
from tests.support.pictures import plain
from tests.support.resident import resident, until


async def test_a_reminders_buttons_answer_that_reminder_once(lab, pulse, platform):
    for text in ("Tea", "Bins"):
        await lab.call("remind", text=text, when="in 1 minute")
    async with paired(pulse, platform):
        lab.clock.advance("2m")
        await platform.shows("Reminder: Tea")
        await platform.shows("Reminder: Bins")
        await all_sent(pulse)
        numbers = {each.text[10:]: each.id for each in await pulse.outbox.latest(0)}
        snooze, done = f"/snooze #{numbers['Tea']} 1h", f"/done #{numbers['Bins']}"
        if isinstance(platform, Matrix):
            await platform.shows(f"!{snooze[1:]}")
        else:
            assert {snooze, done} <= set(platform.buttons())
        await platform.press(snooze, 2)
        assert (await platform.shows("Snoozed until")).endswith("Tea")
        await platform.press(snooze, 3)
        await platform.shows("answered already")
        await platform.press(done, 4)
        await platform.shows("Put away.")
        await until(lambda: isinstance(platform, WeCom) or not platform.buttons())
        lab.clock.advance("61m")
        await until(lambda: sum("Reminder: Tea" in text for text in platform.texts()) == 3)  # with the receipt
    assert [each.text for each in await pulse.outbox.latest(0) if not each.done] == ["Reminder: Tea"]


@only(Telegram)
async def test_an_unanswered_reminder_is_not_watched_for_ever(lab, pulse, platform):
    async with paired(pulse, platform):
        await pulse.outbox.add("Tea", "test", urgent=True)
        await platform.shows("Tea")
        lab.clock.advance("8d")
        await until(lambda: pulse.db.value("SELECT count(*) = 0 FROM letters WHERE notification"))
    assert "/done #1" in platform.buttons()


@only(Telegram, Matrix)
async def test_today_has_bold_headings_and_literal_items(lab, pulse, platform):
    await lab.call("remind", text="Buy *milk*", when="in 1 hour")
    async with paired(pulse, platform):
        await platform.say("!today", 2)
        heading = (await platform.shows("Buy *milk*")).partition("\n")[0]
    assert (("bold", heading) in platform.styles, lab.model.requests) == (True, [])


@only(Telegram, Discord, Slack, Matrix, Feishu)
async def test_typing_shows_while_the_model_works(lab, pulse, platform, monkeypatch):
    monkeypatch.setattr(inbox, "TYPING_AFTER_SECONDS", 0.1)
    hold = threading.Event()
    lab.model.script(Say("Here.", hold=hold))
    async with paired(pulse, platform):
        await platform.say("think", 2)
        await until(lambda: True in platform.typing)
        hold.set()
        await platform.shows("Here.")
        await until(lambda: isinstance(platform, Telegram | Discord) or not platform.typing[-1])  # theirs lapses


@only(Telegram)
async def test_what_was_acknowledged_before_a_crash_is_dealt_with_after_it(lab, pulse, platform, monkeypatch):
    await submit(pulse, "run_command", command="echo ran >> trace")
    with monkeypatch.context() as crashed:
        crashed.setattr(ChannelInbox, "work", lambda *_: asyncio.Future())
        async with paired(pulse, platform):
            await platform.press("/approve 1", 2)
            await platform.upload("photo", "", plain(), 3, "Look")
            await until(lambda: not platform.updates)
    async with resident(pulse):
        await platform.shows("Approval 1 is done")
        await platform.shows("Hello.")
        await until(lambda: pulse.db.value("SELECT count(*) = 0 FROM channel_inbox"))
    assert (pulse.home.workspace / "trace").read_text() == "ran\n"


@only(Telegram)
async def test_a_command_that_a_crash_cut_short_is_repeated_only_if_that_is_safe(pulse, platform, monkeypatch):
    begun = []

    async def never_ends(session, words):
        begun.append(words)
        await asyncio.Future()

    with monkeypatch.context() as crashed:
        for name in ("approvals", "undo"):
            crashed.setitem(commands.COMMANDS.by_name, name, SlashCommand(name, never_ends))
        async with paired(pulse, platform):
            await platform.say("/approvals", 2)
            await platform.say("/undo 4", 3)
            await until(lambda: len(begun) == 2)
    async with resident(pulse):
        await platform.shows("Nothing is waiting.")
        await platform.shows("Pulse was interrupted during /undo 4.")


@only(Slack)
async def test_slacks_own_slash_commands_and_an_exclamation_that_is_none(pulse, platform):
    async with paired(pulse, platform):
        await platform.command("/pulse", "approvals", 2)
        await platform.shows("Nothing is waiting.")
        await platform.command("/today", "", 3)
        await until(lambda: platform.styles)
        await platform.say("!important a < b, see https://a.example/?x=1&y=2", 4)
        await platform.shows("Hello.")
    assert await pulse.transcript.typed_lately(9) == ["!important a < b, see https://a.example/?x=1&y=2"]
