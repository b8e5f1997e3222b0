"""Draw the README's picture: the real dashboard, with a scripted model.

python -m tests.bench.screenshot docs/dashboard.png [COLUMNS ROWS]
"""

import asyncio
import sys
from pathlib import Path

import resvg_py

from pulse_tui.sdk.testing import Say, open_lab
from tests.support.screen import dashboard

TALK = {
    "Remind me to call the dentist tomorrow at 9": (
        Say.call("remind", text="Call the dentist", when="tomorrow 9am"),
        "I'll remind you **tomorrow at 09:00**.",
    ),
    "Remember that I prefer aisle seats": (Say.call("memory_save", text="Prefers aisle seats"), "Noted."),
    "Clear out the old exports in my workspace": (
        Say(
            "Deleting cannot be undone, so this waits for you.", [("run_command", {"command": "rm -r exports/2026-*"})]
        ),
    ),
}


async def main(target, size):
    async with open_lab(models={"chat": "test/demo", "judge": "test/judge"}) as lab:
        await lab.call("remind", text="Stand up and stretch", when="in 40 minutes", every="2h")
        async with dashboard(lab.pulse, size) as screen:
            for number, (message, replies) in enumerate(TALK.items(), 1):
                lab.model.script(*replies, route="demo")
                await screen.say(message)
                await screen.until(lambda number=number: len(lab.model.sent("judge")) == number)
                await asyncio.sleep(1)
            drawing = screen.app.export_screenshot(title="pulse").replace("Fira Code", "DejaVu Sans Mono")
    Path(target).write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=drawing)))


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1], tuple(map(int, sys.argv[2:])) or (110, 26)))
