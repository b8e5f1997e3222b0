"""Draw the pictures in docs/pictures from the real dashboard: the chat with a scripted model, the others from the demo.

python -m tests.bench.screenshot [FOLDER]
"""

import asyncio
import io
import sys
from datetime import UTC, datetime
from pathlib import Path

import resvg_py
from PIL import Image

from pulse_tui.demo.home import demo
from pulse_tui.sdk.testing import ManualClock, Say, open_lab
from tests.support.screen import dashboard

TALK = {
    "Remind me to call the dentist tomorrow at 9": (
        Say.call("remind", text="Call the dentist", when="tomorrow 9am"),
        "I'll remind you **tomorrow at 09:00**.",
    ),
    "Remember that I prefer aisle seats": (Say.call("memory_save", text="Prefers aisle seats"), "Noted."),
    "Clear out the old exports in my workspace": (
        Say.call("run_command", command="rm -r exports"),
        "Deleting cannot be undone, so this waits for you.",
    ),
}


async def save(screen, file):
    await asyncio.sleep(1)
    drawing = screen.app.export_screenshot(title="pulse").replace("Fira Code", "DejaVu Sans Mono")
    picture = Image.open(io.BytesIO(bytes(resvg_py.svg_to_bytes(svg_string=drawing))))
    picture.quantize(128, Image.Quantize.FASTOCTREE).save(file, optimize=True)


async def chat(folder):
    async with open_lab(models={"chat": "test/demo", "judge": "test/judge"}) as lab:
        await lab.call("remind", text="Stand up and stretch", when="in 40 minutes", every="2h")
        async with dashboard(lab.pulse, (110, 26)) as screen:
            for message, replies in TALK.items():
                lab.model.script(*replies, route="demo")
                await screen.say(message)
                await screen.shows(replies[-1].replace("**", ""))
                await screen.lacks("esc interrupts")
            await screen.shows("nothing was done")
            await save(screen, folder / "dashboard.png")


async def today(folder):
    morning = datetime(2027, 3, 9, 8, 45, tzinfo=UTC)
    async with demo(ManualClock(morning), "UTC") as pulse, dashboard(pulse, (132, 35), sample=True) as screen:
        await screen.shows("overcast")
        await save(screen, folder / "today.png")


async def samples(folder):
    async with demo(ManualClock(), "UTC") as pulse, dashboard(pulse, (100, 26), sample=True) as screen:
        await screen.press("f4")
        await screen.click("Make the digest")
        await screen.shows("Published")
        await save(screen, folder / "dashboard-patrols.png")
        screen.app.theme = "pulse-light"
        await screen.press("f3", "f3", "f3", "f3")
        await screen.shows("rain-gauge")
        await save(screen, folder / "dashboard-diary.png")


async def desk(folder):
    async with demo(ManualClock(), "UTC") as pulse, dashboard(pulse, (120, 34), sample=True) as screen:
        await screen.reach("f5", "Agenda")
        await screen.press("f5")
        await save(screen, folder / "desk-week.png")
        await screen.open_pack("Mail")
        await screen.shows("Re: Sunday")
        await screen.press("/", *"the", "enter")  # leaves out a Chinese subject, which the picture's font lacks
        await screen.lacks("Library")
        await screen.click("Re: Sunday")
        await save(screen, folder / "desk.png")


if __name__ == "__main__":
    for draw in (today, chat, samples, desk):
        asyncio.run(draw(Path(sys.argv[1] if sys.argv[1:] else "docs/pictures")))
