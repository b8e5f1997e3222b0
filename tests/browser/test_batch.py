from pulse_tui.tui.chat.approvals import BatchItem
from tests.support.screen import dashboard


async def test_a_batch_shows_each_item_and_takes_a_key_for_each(lab):
    commands = [await lab.call("run_command", command=f"echo item-{name}", unconfined=True) for name in "abc"]

    async def statuses():
        return [(await lab.pulse.actions.get(each.id)).status for each in commands]

    async def decided():
        return await statuses() == ["done", "denied", "pending"]

    async with dashboard(lab.pulse) as screen:
        await screen.shows("Approvals (3)")
        await screen.press("ctrl+g", "b")
        for number, key in enumerate(("y", "n", "space"), 1):
            await screen.shows(f"{number} of 3")
            await screen.until(lambda: screen.app.screen.armed)
            await screen.press(key)
        await screen.until(decided)
        assert not isinstance(screen.app.screen, BatchItem)
