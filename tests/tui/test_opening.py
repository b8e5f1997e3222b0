"""The dashboard takes typing before the rest of Pulse is there."""

import asyncio
import subprocess
import sys
from contextlib import asynccontextmanager

from textual.geometry import Region

from pulse_tui.tui.app import Dashboard, OpenHome
from pulse_tui.tui.first_frame import EarlyInput
from tests.support.screen import Screen
from tests.support.terminal import PULSE
from tests.support.window import window


@asynccontextmanager
async def still_opening(pulse):
    """The screen, and a function that lets the home open."""
    may_open = asyncio.Event()

    async def open_home():
        await may_open.wait()
        return OpenHome(pulse)

    async with Dashboard(open_home).run_test(size=(120, 36)) as pilot:
        yield Screen(pilot), may_open.set


async def test_early_typing_is_shown_and_goes_on_in_the_real_input(pulse):
    async with still_opening(pulse) as (screen, let_it_open):
        await screen.reach("h l o x backspace left left", "hlo")
        let_it_open()
        await screen.shows("Nothing is waiting")
        await screen.press("e", "l")
        await screen.until(lambda: screen.app.chat.composer.text == "hello")


async def test_a_message_that_is_entered_early_is_sent_once(lab, pulse):
    lab.model.script("Good morning.")
    async with still_opening(pulse) as (screen, let_it_open):
        await screen.reach("h i enter m o r e", "sent in a moment")
        let_it_open()
        await screen.shows("Good morning.")
        await screen.until(lambda: screen.app.chat.composer.text == "more")
    assert await pulse.db.column("SELECT text FROM messages WHERE role = 'user'") == ["hi"]


async def test_a_screens_key_that_is_pressed_early_acts_once_it_has_opened(pulse):
    async with still_opening(pulse) as (screen, let_it_open):
        await screen.press("f4")
        let_it_open()
        await screen.shows("e on/off")


async def test_the_early_input_can_be_drawn_once_more_after_it_has_gone(pulse):
    async with still_opening(pulse) as (screen, let_it_open):
        early = screen.app.query_one(EarlyInput)
        let_it_open()
        await screen.until(lambda: not early.is_attached)
        await screen.shows("Nothing is waiting")
        assert [line.text for line in early.render_lines(Region(0, 0, 3, 1))] == ["   "]


async def test_quitting_does_not_wait_for_it_to_open(pulse):
    async with still_opening(pulse) as (screen, _):
        await screen.press("ctrl+q")
        await screen.until(lambda: screen.app.return_code == 0)


def test_an_error_while_opening_is_told_with_what_was_typed(terminal):
    (terminal.home / "pulse.db").write_text("Not a database. " * 100)
    script = f"read first; {PULSE}; echo exit code $?; read last"
    with window(terminal, "sh", "-c", script) as screen:
        screen.tmux("send-keys", "Enter", "buy milk")
        screen.wait_for("exit code 1")
        screen.wait_for("pulse.db is damaged")
        screen.wait_for("You had typed: buy milk")


def test_the_first_frame_needs_neither_the_database_nor_the_configuration():
    code = "import sys, pulse_tui.cli.dashboard, pulse_tui.tui.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert "textual" in loaded
    assert not {"apsw", "pydantic", "pulse_tui.sdk", "pulse_tui.kernel"} & set(loaded)
