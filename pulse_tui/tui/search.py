"""The one search, as a dialog over any screen."""

from __future__ import annotations

from pulse_tui.core.effects import Caller
from pulse_tui.core.origin import DESK
from pulse_tui.core.text import excerpt
from pulse_tui.sdk.pack import Pack
from pulse_tui.sdk.records import Ref
from pulse_tui.tools.search import SearchHit, search_everything
from pulse_tui.tui.dialogs import Picker, Reader
from pulse_tui.tui.rows import Row
from pulse_tui.tui.shell import Shell
from pulse_tui.tui.text import DIM, Fields, literal

MOST_HITS = 40
LONGEST_READ = 20_000


async def search_and_read(app: Shell, typed: str) -> None:
    """After a hit has been read, the list comes back as it was."""

    async def search(text: str) -> dict[SearchHit, Row]:
        nonlocal typed
        typed = text
        hits = await search_everything(app.pulse.services, text, MOST_HITS, wait=False) if text.strip() else []
        return {hit: (literal(hit.where, DIM), hit.title, literal(hit.source, DIM)) for hit in hits}

    while hit := await app.ask(Picker("Search everything", search, "Memory, and all that packs hold.", typed)):
        await app.ask(Reader(hit.where.capitalize(), await _fields(app, hit)))


async def _fields(app: Shell, hit: SearchHit) -> Fields:
    fields = [
        ("Title", hit.title if hit.ref else ""),
        ("Time", app.times.whole(hit.time) if hit.time else ""),
        ("Source", hit.source),
        ("Mark", "Outside content: somebody else wrote or shaped it." if hit.outside else ""),
        ("Text", excerpt(await _whole_text(app, hit), LONGEST_READ)),
        ("Link", hit.ref),
    ]
    return [(name, value) for name, value in fields if value]


async def _whole_text(app: Shell, hit: SearchHit) -> str:
    pulse = app.pulse
    if hit.ref:
        record = await pulse.gate.context(Pack(), Caller(DESK)).look_up(Ref.parse(hit.ref))
        return record.text if record else "It has been deleted."
    if hit.kind == "fact":
        return (await pulse.memory.facts.get(hit.id)).text
    return "\n\n".join(f"{turn.speaker or turn.role}: {turn.text}" for turn in await pulse.transcript.around(hit.id, 1))
