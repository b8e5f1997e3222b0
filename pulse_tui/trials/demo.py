"""A throwaway home in which the real packs have worked on sample mail, a feed and a coding session."""

from __future__ import annotations

import json
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from email.utils import format_datetime
from pathlib import Path
from string import Template

from starlette.staticfiles import StaticFiles

from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import PulseError
from pulse_tui.core.home import Home
from pulse_tui.core.listening import listening
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.memory.importing.importer import Importer
from pulse_tui.sdk.tool import Call

GREETING = """This is sample data in a throwaway home, and everything in it is really running.
An approval is waiting: ctrl+g. The Desk (F5) has mail, a calendar and a digest; Memory (F3) has facts and a diary."""


def _write_samples(folder: Path, now: datetime) -> None:
    """Dated around the present, so that they show up as recent and upcoming."""
    yesterday = now - timedelta(days=1)
    dates = {
        "mail_date": format_datetime(yesterday),
        "yesterday": f"{yesterday:%F}",
        "soon": f"{now + timedelta(days=3):%Y%m%d}",
    }
    folder.mkdir()
    for file in Path(__file__).with_name("sample").iterdir():
        (folder / file.name).write_text(Template(file.read_text("utf-8")).substitute(dates), "utf-8")


@asynccontextmanager
async def demo() -> AsyncIterator[Pulse]:
    with tempfile.TemporaryDirectory(prefix="pulse-demo-") as folder:
        (home := Home(Path(folder).resolve())).create()
        home.config.write_text(json.dumps({"memory": {"embedder": "none"}, "notifications": {"desktop": False}}))
        async with Pulse.open(home) as pulse:
            _write_samples(samples := home.workspace / "samples", pulse.clock.now())
            async with listening(StaticFiles(directory=samples), "127.0.0.1", 0) as port:
                await _fill(pulse, samples, f"http://127.0.0.1:{port}")
                yield pulse


async def _fill(pulse: Pulse, samples: Path, site: str) -> None:
    await Importer(pulse.db, str, pulse.config().zone).read([samples / "session.jsonl"])
    calls = [
        Call("mail_import", {"file": str(samples / "inbox.mbox")}),
        Call("intel_follow", {"topic": "gardening", "sources": [f"{site}/feed.xml"]}),
        Call("intel_run", {}),
        Call("remind", {"text": "Stretch your legs", "when": "in 2 minutes"}),
        Call("memory_save", {"text": "Prefers trains to planes"}),
        Call("memory_save", {"text": "Likes to work before 9", "kind": "inferred", "category": "schedule"}),
        Call("run_command", {"command": "wc -l samples/*"}),
    ]
    for call in calls:
        if (action := await pulse.gate.submit(call, Caller("cli", typed=True))).status == "failed":
            raise PulseError(f"The demo could not be set up: {action.summary}")
    await pulse.outbox.add(GREETING, "demo")
