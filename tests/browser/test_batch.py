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


async def test_words_typed_into_a_batch_decide_nothing(lab, monkeypatch):
    await lab.call("run_command", command="echo one", unconfined=True)
    async with dashboard(lab.pulse) as screen:
        await screen.shows("Approvals (1)")
        await screen.press("ctrl+g", "b")
        await screen.shows("1 of 1")
        await screen.until(lambda: screen.app.screen.armed)
        monkeypatch.setattr("pulse_tui.tui.chat.approvals.HOLD_SECONDS", 600)
        await screen.press(*"okay", "enter", "escape")
        assert len(await lab.pending()) == 1
