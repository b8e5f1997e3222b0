"""Only the messages in sight are laid out, which nobody must be able to tell."""

from contextlib import asynccontextmanager

from pulse_tui.core.origin import CHAT
from pulse_tui.tui.chat.entries import Opening, Reply
from pulse_tui.tui.prose import ProseView
from tests.support.screen import dashboard


@asynccontextmanager
async def long_conversation(pulse):
    """Five replies of twelve lines. Before them is a refused call, which can take the focus."""
    chat = await pulse.db.insert("conversations", origin=str(CHAT), updated_at=pulse.clock.now())
    turns = [("tool", "No such tool", "")]
    turns += [("assistant", "\n\n".join(f"Reply {n}, part {part}." for part in range(6)), "ok") for n in range(5)]
    for position, (role, text, checked) in enumerate(turns, 1):
        columns = {"role": role, "text": text, "checked": checked, "failed": role == "tool", "run": position}
        await pulse.db.insert("messages", conversation=chat, position=position, time=pulse.clock.now(), **columns)
    async with dashboard(pulse, (80, 24)) as screen:
        await screen.app.chat.open(chat)
        await screen.shows("Reply 4, part 5.")
        yield screen


async def test_earlier_messages_are_laid_out_when_they_are_scrolled_to(pulse):
    async with long_conversation(pulse) as screen:
        first = screen.app.query(Reply).first()
        assert not first.region
        await screen.reach("pageup pageup pageup pageup", "Reply 0, part 0.")
        await screen.shows("No such tool")
        await screen.reach("pagedown pagedown", "Reply 2, part 5.")


async def test_the_focus_brings_an_earlier_line_into_sight(pulse):
    async with long_conversation(pulse) as screen:
        screen.app.query_one(Opening).focus()
        await screen.shows("No such tool")
        assert isinstance(screen.app.focused, Opening)


async def test_a_selection_holds_the_messages_that_it_was_scrolled_over(pulse):
    async with long_conversation(pulse) as screen:
        replies = screen.app.query(ProseView)
        await screen.pilot.mouse_down(replies.last(), (16, 10))
        await screen.pilot.hover(replies.last(), (0, 8))
        screen.app.chat.transcript.scroll_home(animate=False)
        await screen.shows("Reply 0, part 0.")
        await screen.pilot.hover(replies.first(), (0, 0))
        await screen.pilot.mouse_up(replies.first(), (0, 0))
        selected = screen.app.screen.get_selected_text()
        assert [f"Reply {n}, part 3." in selected for n in range(5)] == [True] * 5
