"""The Desk: its side list, pages, filters, keys and week; the one search; and undoing by a key."""

import re

import pytest
from textual import events

from pulse_tui.packs.desk import views_of
from pulse_tui.sdk import Ref
from pulse_tui.sdk.testing import Say
from tests.release.filling import done
from tests.skills.mail.samples import imported, message
from tests.support.chat import add_pack
from tests.support.screen import dashboard

ACCOUNT = {"address": "me@home.example", "password": "x", "imap": "127.0.0.1:1", "smtp": "127.0.0.1:1"}
BIRDS = """
    pack = Pack()

    @pack.tool(effect=Effect.{effect}, silences=False)
    async def look(ctx: Context, id: int) -> dict:
        '''Look at a bird.'''
        {looking}
        return {{"id": id, "song": "[red]tweet"}}

    @pack.tool(effect=Effect.STORE, silences=False)
    async def ring(ctx: Context, id: int) -> Result:
        '''Ring a bird.'''
        return Result(id, f"Ringed bird {{id}}.")

    @pack.view("Birds", actions=[look, ring])
    async def birds(ctx: Context) -> list:
        return {rows}
"""


async def add_birds(lab, effect="READ", looking="pass", rows="[{'id': 7, 'name': 'Wren'}]"):
    add_pack(lab, "birds", BIRDS.format(effect=effect, looking=looking, rows=rows))
    await lab.pulse.packs.load("birds")
    await lab.pulse.packs.wake("birds")


async def open_view(screen, title):
    await screen.reach("f5", "Packs")
    await screen.shows(title)
    await screen.click(title)
    await screen.shows(f"─ {title} ")


async def open_tasks(screen):
    await open_view(screen, "Tasks")
    await screen.shows("a add")


async def tools_logged(pulse):
    return await pulse.db.column("SELECT tool FROM actions ORDER BY id")


async def test_a_dormant_pack_is_opened_from_the_end_of_the_side_list(lab, pulse):
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "More packs")
        assert "Agenda" not in screen.text
        await screen.reach("left end right", "Enter starts using it")
        await screen.reach("enter", "Nothing in the next two weeks")


@pytest.mark.parametrize("columns", [60, 110])
async def test_a_date_is_not_cut_to_make_room_for_a_long_title(lab, pulse, columns):
    await add_birds(lab, rows="[{'id': 7, 'name': 'Wren ' * 30, 'seen': '2031-09-24', 'place': 'Hedge ' * 9}]")
    async with dashboard(pulse, (columns, 30)) as screen:
        await open_view(screen, "Birds")
        await screen.until(lambda: re.search("Wren[^│]*… +Wed 24 Sep 2031", screen.text))


async def test_a_task_is_added_edited_finished_and_brought_back(lab, pulse):
    await done(lab, "tasks_list")
    async with dashboard(pulse) as screen:
        await open_tasks(screen)
        await screen.reach("a", "Waiting for")
        await screen.fill("Buy stamps", "tomorrow 3pm")
        await screen.shows("Added task 1")
        await screen.shows("enter read")
        await screen.reach("e", "Waiting for")
        await screen.fill("Buy envelopes")
        await screen.shows("Changed task 1 on To do: Buy envelopes, due")
        await screen.reach("d", "Nothing to do")
        await screen.reach("ctrl+z", "Undo this?")
        await screen.press("y")
        await screen.lacks("Nothing to do")
    assert (await done(lab, "tasks_list"))[0]["due"].endswith("15:00:00Z")


async def test_a_row_that_was_just_added_is_selected(lab, pulse):
    await done(lab, "tasks_add", text="Tax form")
    async with dashboard(pulse) as screen:
        await open_tasks(screen)
        await screen.reach("a", "Waiting for")
        await screen.fill("Stamps", "", "Errands")
        await screen.until(lambda: re.search(r"│ List +Errands", screen.text))


async def test_the_page_follows_the_selection(lab, pulse):
    await done(lab, "tasks_add", text="Roof", notes="Two tiles are [red]loose")
    await done(lab, "tasks_add", text="Fence", notes="One post leans")
    async with dashboard(pulse) as screen:
        await open_tasks(screen)
        await screen.shows("Two tiles are [red]loose")
        await screen.reach("down", "One post leans")
        await screen.lacks("Two tiles")


async def test_a_page_from_a_tool_leaves_nothing_in_the_action_log(lab, pulse):
    await add_birds(lab)
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "Song  [red]tweet")
        await screen.reach("enter", "back to the list")
    assert await tools_logged(pulse) == []


async def test_a_page_cannot_start_an_action(lab, pulse):
    await add_birds(lab, looking="await ctx.submit(ring(id))")
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "birds_ring cannot be called")
    assert await tools_logged(pulse) == []


async def test_a_rule_that_denies_a_tool_holds_for_its_page(lab, pulse):
    await add_birds(lab)
    lab.configure(rules=[{"tool": "birds_look", "decision": "deny"}])
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "Not shown")
        assert "tweet" not in screen.text


async def test_a_first_action_that_does_more_than_read_waits_for_enter(lab, pulse):
    await add_birds(lab, effect="FETCH")
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "enter look")
        await screen.until(lambda: screen.text.count("Wren") == 2)
        assert await tools_logged(pulse) == []
        await screen.reach("enter", "[red]tweet")
    assert await tools_logged(pulse) == ["birds_look"]


async def test_an_action_with_no_key_keeps_its_digit(lab, pulse):
    await add_birds(lab)
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "Wren")
        await screen.click("2 ring")
        await screen.shows("Ringed bird 7.")


async def test_only_the_grades_of_a_flashcard_have_digits_for_keys_as_in_anki(pulse):
    views = views_of((await pulse.packs.load_all())[0], pulse.gate)
    assert [each.key for each in views if any(map(str.isdigit, each.keys))] == [("learning", "Review")]


async def test_a_view_that_fails_says_why_in_its_place(lab, pulse):
    await add_birds(lab, rows="1 / 0")
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "This view failed")
        await screen.reach("f5", "─ Health ")


async def test_a_week_whose_rows_have_no_times_says_so(lab, pulse):
    code = """
        pack = Pack()

        @pack.view("Birds", week=True)
        async def birds(ctx: Context, monday) -> list:
            return [{"name": "Wren"}]
    """
    add_pack(lab, "birds", code)
    await pulse.packs.load("birds")
    await pulse.packs.wake("birds")
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "needs `_from` and `_until`")


async def test_a_filter_by_column_narrows_the_rows(lab, pulse):
    await done(lab, "tasks_add", text="Tax form")
    await done(lab, "tasks_add", text="Lentils", list="Shopping")
    async with dashboard(pulse) as screen:
        await open_tasks(screen)
        await screen.shows("Lentils")
        await screen.reach("f", "Show only")
        await screen.reach("down down enter", "Tasks · Shopping")
        await screen.lacks("Tax form")


async def test_typing_narrows_the_rows_until_escape(lab, pulse):
    for text in ("Tax form", "Book the Café"):
        await done(lab, "tasks_add", text=text)
    async with dashboard(pulse, (60, 20)) as screen:
        await open_tasks(screen)
        await screen.shows("Tax form")
        await screen.reach("/ c a f e space b o", "1 shown")
        await screen.lacks("Tax form")
        await screen.reach("escape", "Tax form")


async def test_typing_finds_mail_by_words_in_its_body(lab, pulse):
    await imported(lab, message("Lunch", "Bring the samovar."), message("Rent"))
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "Rent")
        await screen.reach("/ s a m o v a r", "Bring the samovar.")
        await screen.lacks("Rent")


async def test_mail_has_a_header_and_dims_what_it_quotes(lab, pulse):
    await imported(lab, message("Lunch", "Noon suits me.\n\n> Shall we eat?", sender="Ann Doe <ann@b.example>"))
    async with dashboard(pulse, (80, 24)) as screen:
        await screen.reach("f5", "Lunch")
        await screen.reach("enter", "> Shall we eat?")
        assert re.search(r"From +Ann Doe <ann@b.example>.*\n.*To +me@home.example", screen.text)
        colours = {each.text.strip(): each.style.color for strip in screen.strips for each in strip}
        assert colours["> Shall we eat?"] == colours["From"] != colours["Noon suits me."]


async def test_done_moves_on_to_the_next_mail_that_needs_the_person(lab, pulse):
    await imported(lab, message("Old", "Third."), message("Rent", "Second."), message("Lunch", "First."))
    await pulse.db.write("UPDATE mail_messages SET category = 'needs_reply'")
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "First.")
        await screen.reach("d", "Second.")


async def test_a_reply_waits_for_approval(lab, pulse):
    lab.configure(packs={"mail": {"accounts": {"home": ACCOUNT}}})
    await imported(lab, message("Lunch"))
    async with dashboard(pulse, (60, 20)) as screen:
        await screen.reach("f5", "Lunch")
        await screen.click("r reply")
        await screen.shows("To all")
        await screen.press(*"Yes", "enter", *"Me")
        await screen.click("ctrl+s ok")
        await screen.shows("waits for your approval")
    (waiting,) = await pulse.approvals.pending()
    assert (waiting.tool, waiting.arguments) == ("mail_reply", {"id": 1, "body": "Yes\nMe"})


async def test_asking_about_a_row_hands_chat_its_record(lab, pulse):
    await done(lab, "tasks_add", text="Tax form")
    asked = []
    async with dashboard(pulse) as screen:
        screen.app.ask_about = lambda *about: asked.append(about)
        await open_tasks(screen)
        await screen.click("? ask about this")
        await screen.until(lambda: asked)
    assert asked == [("Tax form", Ref("tasks", "task", 1))]


@pytest.mark.parametrize("size", [(60, 20), (120, 36)])
async def test_the_week_is_walked_by_day_and_turned_by_week(lab, pulse, size):
    await done(lab, "calendar_add", summary="Choir", start="2027-01-05 18:00", location="Chapel")
    await done(lab, "calendar_add", summary="Skiing", start="2027-01-12")
    async with dashboard(pulse, size) as screen:
        await open_view(screen, "Week")
        await screen.shows("Choir")
        await screen.reach("right", "Chapel")
        await screen.reach(">", "Tue 12 Jan, all day")
        await screen.lacks("Choir")
        await screen.click(". today")
        await screen.click("Choir")
        await screen.shows("Chapel")


async def test_adding_in_the_week_starts_from_the_chosen_day(lab, pulse):
    await done(lab, "calendar_list")
    async with dashboard(pulse) as screen:
        await open_view(screen, "Week")
        await screen.click("Thu 7")
        await screen.reach("a", "7 Jan 2027")
        await screen.press(*"Tea", "tab", *"16:00", "enter")
        await screen.shows("Added event 1: Tea, Thu 7 Jan 16:00")


async def test_the_search_key_finds_a_record_and_opens_it(lab, pulse):
    await done(lab, "tasks_add", text="Roof", notes="Two tiles are [red]loose")
    async with dashboard(pulse) as screen:
        await screen.reach("ctrl+f", "Search everything")
        await screen.reach("t i l e s", "tasks task")
        await screen.reach("enter", "Two tiles are [red]loose")


async def test_the_undo_key_undoes_typing_first_and_then_the_last_receipt(lab, pulse):
    lab.model.script(Say.call("tasks_add", text="Stamps"), "Added.")
    async with dashboard(pulse) as screen:
        await screen.say("Add stamps to my tasks")
        await screen.shows("1 action done")
        await screen.press("x", "ctrl+z")
        assert (screen.app.chat.composer.text, "Undo this?" in screen.text) == ("", False)
        await screen.reach("ctrl+z", "Undo this?")
        await screen.reach("y", "– undone")
    assert await done(lab, "tasks_list") == []


async def test_nothing_typed_in_the_input_approves(lab, pulse):
    waiting = await lab.call("run_command", command="true")
    async with dashboard(pulse) as screen:
        await screen.say(f"/approve {waiting.id}")
        await screen.shows("/approve is not a command")
    assert len(await lab.pending()) == 1


def burst(screen, *keys):
    """As a fast typist's keys, or a slow link's, arrive: all before the first has been dealt with."""
    for key in keys:
        screen.app.post_message(events.Key(key, key if len(key) == 1 else None))


async def test_keys_that_arrive_together_go_where_they_were_meant(lab, pulse):
    await lab.call("tasks_add", text="Return the lamp")
    async with dashboard(pulse) as screen:
        await open_tasks(screen)
        await screen.shows("Return the lamp")
        burst(screen, "a", "d")
        await screen.shows("Waiting for")
        burst(screen, *"Tea", "tab", *"today")
        await screen.shows("today")
        await screen.press("enter")
        await screen.shows("Added task 2")
    tasks = (await lab.call("tasks_list")).result
    assert {task["text"]: bool(task.get("due")) for task in tasks} == {"Return the lamp": False, "Tea": True}


async def test_letters_right_behind_the_filter_key_never_act_on_a_row(lab, pulse):
    await lab.call("tasks_add", text="Return the lamp")
    async with dashboard(pulse) as screen:
        await open_tasks(screen)
        await screen.shows("Return the lamp")
        burst(screen, "slash", *"dx")
        await screen.shows("Nothing matches")
    assert await tools_logged(pulse) == ["tasks_add"]


async def test_a_key_right_behind_a_move_acts_on_the_row_moved_to(lab, pulse):
    for text in ("First", "Second", "Third"):
        await lab.call("tasks_add", text=text)
    async with dashboard(pulse) as screen:
        await open_tasks(screen)
        await screen.shows("Third")
        burst(screen, "down", "d", "down")
        await screen.shows("Finished task 2")
