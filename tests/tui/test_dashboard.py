import inspect
import re
import threading

import pytest
from textual import events

from pulse_tui.sdk.testing import Say
from pulse_tui.tui.list_pane import ListPane
from tests.support.chat import UNSUPPORTED, ask, submit
from tests.support.screen import dashboard

RUN = Say.call("run_command", command="echo ran >> trace")


@pytest.mark.parametrize("size", [(60, 20), (80, 24), (120, 36)])
async def test_an_approval_is_in_sight_and_runs_on_its_key(lab, pulse, size):
    lab.model.script(RUN, "It waits.", "Finished.")
    async with dashboard(pulse, size) as screen:
        await screen.say("run it")
        await screen.shows("Approvals (1)")
        assert screen.app.focused is screen.app.chat.composer
        await screen.press("ctrl+g")
        await screen.shows("a approve")
        await screen.shows("it runs a program")
        await screen.press("a")
        await screen.shows("Finished.")
        assert (pulse.home.workspace / "trace").read_text() == "ran\n"


async def test_enter_in_chat_never_approves_and_words_typed_on_the_pane_go_to_the_chat(lab, pulse):
    lab.model.script(RUN, "Noted.")
    async with dashboard(pulse) as screen:
        await screen.say("run it")
        await screen.shows("Approvals (1)")
        await screen.press("enter", "a", "enter", "ctrl+g")
        await screen.shows("a approve")
        async with screen.settling():
            for letter in "also":  # all at once, as a terminal delivers fast typing
                screen.app.post_message(events.Key(letter, letter))
            await screen.until(lambda: screen.app.chat.composer.text == "also")
        assert len(await lab.pending()) == 1


async def test_the_selection_follows_its_action_and_always_takes_a_second_step(lab, pulse):
    first, second = [await submit(pulse, "run_command", command=f"echo {word}") for word in ("one", "two\u202e")]
    async with dashboard(pulse) as screen:
        await screen.shows("Approvals (2)")
        await screen.press("ctrl+g")
        await screen.shows("a approve")
        await lab.deny(first.id)
        await submit(pulse, "run_command", command="echo three")
        await screen.shows("echo three")
        assert screen.app.chat.approvals.rows.selected == second.id
        await screen.press("s")
        await screen.shows("for exactly: echo two⟨U+202E⟩")
        await screen.press("enter")
        assert await pulse.permissions.all() == []
        await screen.press("y")
        await screen.until(pulse.permissions.all)


@pytest.mark.parametrize("screen_key", ["f2", "f3"])
async def test_ctrl_g_goes_to_the_approval_that_this_conversation_just_caused(lab, pulse, screen_key):
    await submit(pulse, "run_command", command="echo older")
    lab.model.script("Hello.", RUN, "It waits.")
    async with dashboard(pulse) as screen:
        await screen.say("hello")
        await screen.shows("checked")
        await screen.press(screen_key)
        answer = await ask(pulse, "run it", screen.app.chat.transcript.conversation)
        await submit(pulse, "run_command", command="echo newer")
        await screen.reach("ctrl+g", "a approve")
        assert screen.app.chat.approvals.rows.selected == answer.receipts[0].id


async def test_esc_stops_a_command_that_was_approved_here(pulse):
    await submit(pulse, "run_command", command="touch started; exec sleep 100")
    async with dashboard(pulse) as screen:
        await screen.shows("Approvals (1)")
        await screen.reach("ctrl+g", "a approve")
        await screen.reach("a", "esc stops it")
        await screen.until((pulse.home.workspace / "started").exists)
        await screen.reach("escape", "Stopped: ")
        await screen.lacks("esc stops it")


async def test_a_withdrawn_action_leaves_the_pane_and_says_so(lab, pulse):
    lab.model.script(RUN, "It waits.")
    async with dashboard(pulse) as screen:
        await screen.say("run it")
        await screen.until(lambda: pulse.db.value("SELECT 1 FROM runs WHERE status = 'waiting'"))
        lab.model.script(Say.call("withdraw", id=1), "Dropped.")
        await screen.say("no, leave it")
        await screen.shows("withdrawn  run_command")
        await screen.shows("Nothing is waiting")


async def test_edit_and_deny_with_a_note(lab, pulse):
    await submit(pulse, "run_command", command="wrong")
    async with dashboard(pulse) as screen:
        await screen.shows("Approvals (1)")
        await screen.press("ctrl+g")
        await screen.shows("a approve")
        await screen.press("e")
        await screen.shows("ctrl+s save")
        async with screen.settling():  # the pane gives up the focus a moment after its row has gone
            await screen.press("x", "ctrl+s")
            await screen.shows("Run xwrong")
        if not screen.app.chat.approvals.has_focus_within:
            await screen.press("ctrl+g")
        await screen.shows("a approve")
        await screen.press("d")
        await screen.shows("A note for")
        await screen.press(*"no", "enter")
        await screen.shows("Nothing is waiting")
    assert (await pulse.actions.get(2)).receipt == "Denied by the person: no"


async def test_a_reply_streams_as_text_and_esc_interrupts_it(lab, pulse):
    lab.model.script(Say("[URGENT] [b]x \x1b[2J", hold=(hold := threading.Event())))
    async with dashboard(pulse) as screen:
        await screen.say("[red]hi")
        await screen.shows("[URGENT] [b]x ⟨U+001B⟩[2J")
        await screen.press("escape")
        await screen.shows("cut short")
        await screen.shows("you    [red]hi")
    hold.set()


async def test_a_withdrawn_claim_leaves_the_screen(lab, pulse):
    lab.model.script("I sent the email.")
    lab.model.script(UNSUPPORTED, route="judge")
    async with dashboard(pulse) as screen:
        await screen.say("send it")
        await screen.shows("corrected: no receipt")
        await screen.lacks("I sent the email")


async def test_history_completion_and_the_picker(lab, pulse):
    await ask(pulse, "about lighthouses")
    await ask(pulse, "about bees")
    async with dashboard(pulse) as screen:
        composer = screen.app.chat.composer
        await screen.press("up", "up")
        assert composer.text == "about lighthouses"
        await screen.press("down", "down", "a", "ctrl+j", "b")
        assert composer.text == "a\nb"
        composer.put("")
        await screen.press("/", "o", "tab", "enter")
        await screen.shows("about bees")
        await screen.press(*"light")
        await screen.until(lambda: "about bees" not in screen.text)
        await screen.press("enter")
        await screen.shows("you    about lighthouses")
        await screen.press("ctrl+y")
        await screen.until(lambda: screen.app.clipboard == "Hello.")
        await screen.say("see @./missing.txt")
        await screen.shows("There is no file")
        await screen.until(lambda: composer.text == "see @./missing.txt")


async def test_quitting_in_mid_reply_offers_to_continue_next_time(lab, pulse):
    lab.model.script(Say("Half", hold=(hold := threading.Event())), "Whole.")
    async with dashboard(pulse) as screen:
        await screen.say("tell me")
        await screen.shows("Half")
    hold.set()
    async with dashboard(pulse) as screen:
        await screen.shows("Interrupted: /continue or /dismiss")
        await screen.say("/continue")
        await screen.shows("Whole.")


async def test_it_opens_with_what_happened_and_the_screens_answer_their_keys(lab, pulse):
    await lab.call("remind", text="Water the ferns", when="in 1 hour")
    await ask(pulse, "traced words")
    lab.clock.advance("3h")
    async with dashboard(pulse) as screen:
        await screen.shows("While away  1 patrol ran")
        await screen.shows("Reminder: Water the ferns")
        await screen.press("f8")
        await screen.until(pulse.patrols.paused)
        await screen.press("f4")
        await screen.shows("system.probe")
        await screen.click("system.probe")
        await screen.press("e", "r")
        await screen.shows("quiet")
        assert (await pulse.patrols.get("system.probe")).enabled
        await screen.press("f6", "/", *"model", "enter")
        await screen.until(lambda: "patrol." not in screen.text and "model.done" in screen.text)
        await screen.press("enter")
        await screen.shows("user       traced words")
        await screen.press("escape", "f5")
        await screen.shows("← packs")


@pytest.mark.parametrize(("opener", "title", "key"), [("ctrl+o", "Conversations", "enter"), ("f1", "Help", "escape")])
async def test_a_key_pressed_twice_closes_only_its_dialog(lab, pulse, opener, title, key):
    await ask(pulse)
    async with dashboard(pulse) as screen:
        await screen.press(opener)
        await screen.shows(f" {title} ")
        dialog = screen.app.screen
        for _ in range(2):
            screen.app.post_message(events.Key(key, None))
        await screen.until(lambda: screen.app.screen is not dialog)
        dialog.action_close()
        lab.model.script("Still here.")
        await screen.say("hello")
        await screen.shows("Still here.")


async def test_a_notice_keeps_its_place_when_a_queued_message_is_admitted(lab, pulse):
    async with dashboard(pulse) as screen:
        await screen.press("f2")
        view = screen.app.chat.transcript
        await view.announce("An earlier notice")
        lab.clock.advance("1m")
        run = await pulse.agent.say("A later message", None)
        view.conversation = run.conversation
        await pulse.agent.runs.take_turn(run.id)
        await view.sync()
        await pulse.transcript.admit((await pulse.transcript.of_run(run.id))[0], [])
        await view.sync()
        lines = ("An earlier notice", "you    A later message", "reading your message…")  # the title has its words too
        await screen.until(lambda: "queued" not in screen.text and all(line in screen.text for line in lines))
        assert tuple(sorted(lines, key=screen.text.rindex)) == lines


async def test_a_notice_goes_out_of_view_with_the_messages_around_it_and_comes_back(lab, pulse, monkeypatch):
    monkeypatch.setattr("pulse_tui.tui.chat.transcript.WINDOW", 3)
    async with dashboard(pulse) as screen:
        await screen.press("f2")
        view = screen.app.chat.transcript
        await view.announce("An old notice")
        for number in range(2):
            lab.clock.advance("1m")
            lab.model.script(f"Reply {number}.")
            await screen.say(f"Message {number}")
            await screen.shows(f"Reply {number}.")
        await screen.until(lambda: "earlier messages" in screen.text and "An old notice" not in screen.text)
        await view.page_up()
        await screen.until(lambda: "An old notice" in screen.text and "Message 0" in screen.text)


async def test_a_narrow_patrols_screen_says_what_a_reminder_is_for_and_when(lab, pulse):
    await lab.call("remind", text="Take the bins out", when="now", cron="0 19 * * tue")
    async with dashboard(pulse, (60, 20)) as screen:
        await screen.press("f4")
        await screen.shows("Take the bins out")
        screen.app.query_one("#patrols").rows.select("reminder-1")
        await screen.shows("at 19:00 on Tuesday")


async def test_the_skills_screen_shows_a_skill_before_adding_it_and_switches_it(pulse, tmp_path):
    (tmp_path / "knots").mkdir()
    (tmp_path / "knots/SKILL.md").write_text("---\nname: knots\ndescription: Tie knots.\n---\nOver and under.\n")
    async with dashboard(pulse) as screen:
        await screen.press("f7")
        await screen.shows("bundled")
        await screen.press("n")
        await screen.shows("git URL")
        screen.app.screen.query_one("Input").value = str(tmp_path / "knots")
        await screen.press("enter")
        await screen.shows("Over and under.")
        await screen.press("y")
        await screen.until(lambda: "Tie knots." in screen.text and "Over" not in screen.text)
        await screen.press("end", "e")
        await screen.until(lambda: pulse.config().disabled_skills == ("knots",))


async def test_an_approval_too_long_for_its_pane_is_shown_to_its_last_line_before_it_runs(lab, pulse):
    await submit(pulse, "run_command", command="\n".join(f"echo {number}" for number in range(40)))
    async with dashboard(pulse, (60, 20)) as screen:
        await screen.shows("Approvals (1)")
        await screen.press("ctrl+g")
        await screen.click("a approve")
        await screen.shows("y approve")
        await screen.press("end")
        await screen.shows("Expires")
        assert len(await lab.pending()) == 1


async def test_a_table_is_fitted_again_when_the_terminal_is_resized(pulse):
    async with dashboard(pulse, (60, 20)) as screen:
        await screen.press("f4")
        await screen.shows("Summarise new")
        await screen.lacks("memory.diary")
        await screen.pilot.resize_terminal(120, 36)
        await screen.shows("memory.diary")
        await screen.shows("resident")


async def test_every_key_that_a_list_offers_is_bound_to_a_method_of_its_own(pulse):
    async with dashboard(pulse) as screen:
        for pane in screen.app.query(ListPane):
            bound = {key: each[0].action for key, each in pane._bindings.key_to_bindings.items()}
            assert {key for key in pane.hints if key.isalpha() and len(key) == 1} <= set(bound)
            for method in re.findall(r"selected\('(\w+)'\)", " ".join(bound.values())):
                assert inspect.iscoroutinefunction(vars(type(pane))[method])


async def test_the_screen_says_what_a_slow_model_is_doing_and_for_how_long(lab, pulse):
    lab.model.script(Say("", hold=(hold := threading.Event())))
    async with dashboard(pulse) as screen:
        await screen.say("hello")
        await screen.shows("reading your message…")
        await screen.until(lambda: lab.model.sent())
        lab.clock.advance("42s")
        await screen.shows("reading your message… 42 s")
        hold.set()


async def test_typing_has_a_local_model_read_ahead_once(lab, pulse, monkeypatch):
    read = []

    async def warm(request, caller, route="chat"):
        read.append(route)

    monkeypatch.setattr(pulse.models, "warm", warm)
    async with dashboard(pulse) as screen:
        await screen.press("h", "i", "!")
        await screen.until(lambda: "judge" in read)
    assert read == ["chat", "judge"]


async def test_next_leaves_out_housekeeping(lab, pulse):
    await pulse.declare_patrols()
    await lab.call("system_start", name="system.probe")
    await lab.call("remind", text="Water the ferns", when="in 3 days")
    async with dashboard(pulse) as screen:
        await screen.shows("Water the ferns")
        coming = screen.app.query_one("#next OptionList")
        await screen.until(lambda: coming.option_count)
        assert coming.option_count == 1
