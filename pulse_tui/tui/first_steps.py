"""After the model: the time zone, the budget, and optional things to start with."""

from __future__ import annotations

import asyncio
from collections.abc import Awaitable, Callable
from typing import TYPE_CHECKING

from pulse_tui.core import config_file
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput, PulseError
from pulse_tui.core.text import count
from pulse_tui.memory.importing.importer import Importer, usual_places
from pulse_tui.patrol import service
from pulse_tui.sdk.tool import Call
from pulse_tui.tui.dialogs import Confirm, Editor, Picker, Question, among

if TYPE_CHECKING:
    from pulse_tui.tui.app import Dashboard


async def first_steps(app: Dashboard) -> None:
    await _basics(app)
    while step := await app.push_screen_wait(
        Picker("Anything else? Each is optional", among(_ROWS), "Nothing matches.")
    ):
        try:
            if said := await _STEPS[step](app):
                app.tell(said)
        except PulseError as error:
            app.tell(str(error), warn=True)


async def _basics(app: Dashboard) -> str:
    config = app.pulse.config()
    shown = {"Time zone": str(config.zone), "Daily budget, in dollars": f"{config.budget.daily_usd:g}"}

    async def save(texts: dict[str, str]) -> None:
        """What was left as it was is not written, so the zone goes on following the system's."""
        keys = dict(zip(shown, (("timezone",), ("budget", "daily_usd")), strict=True))
        if changes := {keys[name]: text.strip() for name, text in texts.items() if text.strip() != shown[name]}:
            config_file.change(app.pulse.config.path, changes)

    await app.push_screen_wait(Editor("Is this right?", shown, save))
    return ""


async def _transcripts(app: Dashboard) -> str:
    if not (places := usual_places()):
        raise BadInput("No Claude Code or Codex sessions were found.", "For an export, run: pulse import FILE")
    question = Confirm("Import these, and keep up with them?", "\n".join(map(str, places)), "import")
    if not await app.push_screen_wait(question):
        return ""
    app.tell("Importing…")
    tally = await Importer(app.pulse.db, app.pulse.secrets.redactor(), app.pulse.config().zone).read(places)
    await app.pulse.patrols.switch("memory.transcripts", True)
    return f"Imported {count(tally.added, 'turn')}."


async def _topic(app: Dashboard) -> str:
    async def save(texts: dict[str, str]) -> None:
        name, sources = texts.values()
        app.tell(await _call(app, Call("intel_follow", {"topic": name.strip(), "sources": sources.split()})))

    await app.push_screen_wait(Editor("Follow a topic", {"Name": "", "Sites or feeds, one to a line": ""}, save))
    return ""


async def _mailbox(app: Dashboard) -> str:
    pulse = app.pulse
    if not (
        address := await app.push_screen_wait(Question("Add a mailbox", "Its address, at Gmail, iCloud, QQ or 163:"))
    ):
        return ""
    if not (
        password := await app.push_screen_wait(
            Question("App password", "Your provider issues one for mail programs.", password=True)
        )
    ):
        return ""
    key = ("packs", "mail", "accounts", name := "".join(filter(str.isalnum, address)).lower()[:30])
    pulse.secrets.store(f"mail-{name}", password.strip())
    config_file.change(pulse.config.path, {key: {"address": address.strip(), "password": f"secret:mail-{name}"}})
    try:
        await pulse.registry.skill("mail")
    except PulseError:  # an account that the pack cannot use would keep all of it from loading
        config_file.change(pulse.config.path, {key: None})
        raise
    said = await _call(app, Call("mail_sync", {}))
    await pulse.patrols.switch("mail.watch", True)
    return said


async def _daemon(app: Dashboard) -> str:
    unit = service.service_for(app.pulse.home)
    if not await app.push_screen_wait(
        Confirm("Keep Pulse running?", f"This writes and starts {unit.file}.", "install")
    ):
        return ""
    if problem := await asyncio.to_thread(service.install, app.pulse.home, unit, start=True):
        raise PulseError(f"It was written, but did not start: {problem}")
    return "The daemon takes over whenever this window is closed."


async def _call(app: Dashboard, call: Call) -> str:
    action = await app.pulse.gate.submit(call, Caller("desk", typed=True))
    if action.status == "failed":
        raise BadInput(action.summary)
    return action.summary


_STEPS: dict[str, Callable[[Dashboard], Awaitable[str]]] = {
    "Import your Claude Code and Codex sessions": _transcripts,
    "Follow a news topic": _topic,
    "Add a mailbox": _mailbox,
    "Keep Pulse running in the background": _daemon,
    "Change the time zone or the budget": _basics,
}
_ROWS = {name: (name,) for name in _STEPS}
