"""Views with keys, forms and filters; the one search; and undoing by a key."""

from textual import events

from pulse_tui.sdk.testing import Say
from tests.release.filling import done
from tests.support.screen import dashboard


async def open_tasks(screen):
    await screen.reach("f5", "Health")
    await screen.click("Tasks")
    await screen.shows("a add")


async def test_a_dormant_pack_is_opened_from_the_last_tab(lab, pulse):
    async with dashboard(pulse) as screen:
        await screen.reach("f5", "More")
        assert "Agenda" not in screen.text
        await screen.reach("left", "not in use yet")
        await screen.reach("enter", "Nothing in the next two weeks")


async def test_a_task_is_added_edited_finished_and_brought_back(lab, pulse):
    await done(lab, "tasks_list")
    async with dashboard(pulse) as screen:
        await open_tasks(screen)
        await screen.reach("a", "Waiting for")
        await screen.fill("Buy stamps", "whenever")
        await screen.shows("whenever")
        await screen.fill("Buy stamps", "tomorrow 3pm")
        await screen.shows("Added task 1")
        await screen.until(lambda: screen.app.query_one("#desk").rows.selected == "1")
        await screen.reach("e", "Waiting for")
        await screen.fill("Buy envelopes")
        await screen.shows("Changed task 1 on To do: Buy envelopes, due")
        await screen.reach("d", "Nothing to do")
        await screen.reach("ctrl+z", "Undo this?")
        await screen.press("y")
        await screen.lacks("Nothing to do")
    assert (await done(lab, "tasks_list"))[0]["due"].endswith("15:00:00Z")


async def test_a_filter_narrows_the_rows(lab, pulse):
    await done(lab, "tasks_add", text="Tax form")
    await done(lab, "tasks_add", text="Lentils", list="Shopping")
    async with dashboard(pulse) as screen:
        await open_tasks(screen)
        await screen.shows("Lentils")
        await screen.reach("f", "Show only")
        await screen.reach("down down enter", "Tasks · Shopping")
        await screen.lacks("Tax form")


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
