"""Draw docs/pictures/web.png from the real web app, on the demo's data and with a scripted model.

python -m tests.bench.web_screenshot [FOLDER]
"""

import asyncio
import io
import json
import sys
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

import yaml
from PIL import Image

from pulse_tui.demo.home import demo
from pulse_tui.sdk.testing import ManualClock, Say
from pulse_tui.sdk.testing.model import ScriptedModel
from tests.support.web_app import PHONE, chromium, go, pair, say, serving, shows

NOW = datetime(2027, 1, 4, 8, 10, tzinfo=UTC)
GAP = 16
REPLY = """These are the **old exports**:

| Folder | Files | Size |
|---|--:|--:|
| `2026-q3` | 14 | 52 MB |
| `2026-q4` | 9 | 31 MB |"""


async def pictures(page, model):
    async def taken():
        await asyncio.sleep(1.5)
        return Image.open(io.BytesIO(await page.screenshot()))

    await go(page, "/inbox")  # so that no notification stands above the rest
    await shows(page, "Notifications")
    await go(page, "/today")
    await shows(page, "Agenda")
    yield await taken()
    model.script(Say(REPLY, [("run_command", {"command": "rm -r exports/2026-*"})]), "Deleting them waits for you.")
    await page.emulate_media(color_scheme="dark")
    await go(page, "/chat/new")
    await say(page, "Clear out my old exports")
    await shows(page, "actions checked")
    yield await taken()
    await page.emulate_media(color_scheme="light")
    await go(page, "/packs/calendar/week")
    await shows(page, "Stand-up")
    yield await taken()


async def main(folder):
    with closing(ScriptedModel()) as model:
        async with demo(ManualClock(NOW), "UTC") as pulse, serving(pulse) as port, chromium() as browser:
            pulse.home.config.write_text(json.dumps(yaml.safe_load(pulse.home.config.read_text()) | model.config))
            page = await browser.new_page(**PHONE, locale="en-GB")
            page.set_default_timeout(90_000)
            await pair(page, pulse, port)
            taken = [picture async for picture in pictures(page, model)]
    width, height = taken[0].size
    sheet = Image.new("RGB", (GAP + len(taken) * (width + GAP), height + 2 * GAP), "#868d95")
    for place, picture in enumerate(taken):
        sheet.paste(picture, (GAP + place * (width + GAP), GAP))
    sheet.quantize(128, Image.Quantize.FASTOCTREE).save(folder / "web.png", optimize=True)


if __name__ == "__main__":
    asyncio.run(main(Path(sys.argv[1] if sys.argv[1:] else "docs/pictures")))
