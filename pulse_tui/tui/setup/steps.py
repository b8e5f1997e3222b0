"""Setup in order: a model, the time zone and budget, and then optional things to start with."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pulse_tui.actions.naming import named
from pulse_tui.app.first_steps import FirstSteps
from pulse_tui.app.pack_setup import setup_forms
from pulse_tui.channels.connecting import FORMS, ChannelForm
from pulse_tui.core.errors import BadInput
from pulse_tui.diagnostics import evaluation
from pulse_tui.importers.importer import usual_places
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.patrol import service
from pulse_tui.sdk.setup import FormField, SetupForm
from pulse_tui.tui.dialogs import Dialog, Menu, Reader
from pulse_tui.tui.forms import Form, Working
from pulse_tui.tui.setup import accounts, search
from pulse_tui.tui.setup.model import choose_model
from pulse_tui.tui.shell import Shell
from pulse_tui.tui.text import DIM, GOOD, literal

_FINISH = "Finish"
_YOU = "About you"
_IN_ANY_REQUEST = "add connect set up account app"
_SANDBOX = "Use the sandbox"
_CHAT_APP = "Connect a chat app"


class _Step(NamedTuple):
    about: str
    take: Callable[[Shell], Awaitable[str | None]]
    """Returns what was done, unless the person backed out."""
    also: str = ""
    """Other words by which it may be asked for."""

    @classmethod
    def of_form(cls, about: str, form: Callable[[Pulse], Dialog[str]]) -> _Step:
        return cls(about, lambda app: app.ask(form(app.pulse)))


_ACCOUNT = _Step(accounts.ABOUT, accounts.manage_accounts, accounts.ALSO)


async def set_up(app: Shell) -> None:
    if (said := await choose_model(app, "Welcome to Pulse · 1 of 3")) is not None:
        await _about_you(app, "About you · 2 of 3", said)
        await optional_steps(app, "Anything else? · 3 of 3")


async def open_step(app: Shell, words: str) -> bool:
    """Open the one step that the words name, if there is one."""
    # Listing the steps loads every pack, and what is typed meanwhile would go to the chat.
    is_account = words.lower() in ("account", "mailbox")
    steps = {accounts.TITLE: _ACCOUNT} if is_account else await _optional(app.pulse)
    for form in FORMS.values():
        steps[form.title] = _Step.of_form("", partial(_of_channel, form))._replace(also=form.also)
    names = named(words, {name: f"{name} {step.also}" for name, step in steps.items()}, generic=_IN_ANY_REQUEST)
    if not names and "account" in words.lower():
        names = [accounts.TITLE]
    if len(names) != 1:
        return False
    if said := await steps[names[0]].take(app):
        await app.ask(Reader(names[0], said))
    return True


async def optional_steps(app: Shell, title: str) -> None:
    done: set[str] = set()
    intro = "Each is optional, and /start brings this list back."
    step: str | None = None
    steps = await _optional(app.pulse)
    while True:
        notes = {
            name: literal("✓ done", GOOD) if name in done else literal(it.about, DIM) for name, it in steps.items()
        }
        rows = {name: (name, notes.get(name, "")) for name in (*steps, _FINISH)}
        menu = Menu(title, intro, rows, leave="finish", at=step)
        if (step := await app.ask(menu)) is None or step == _FINISH:
            break
        try:
            if said := await steps[step].take(app):
                intro = said
                done.add(step)
        except BadInput as error:  # a step that this system cannot take
            intro = str(error)
    await app.reload()


async def _optional(pulse: Pulse) -> dict[str, _Step]:
    steps = {
        "Test the model": _Step.of_form("five everyday tasks", _trial),
        accounts.TITLE: _ACCOUNT,
        search.TITLE: _Step("choose where queries go", search.choose_search),
        "Import transcripts": _Step.of_form("Claude Code, Codex, ChatGPT", _transcripts),
    }
    for form, submit in await setup_forms(pulse):
        steps[form.title] = _Step.of_form(form.about, partial(_of_pack, form, submit))
    steps[_CHAT_APP] = _Step("Telegram, Slack, Matrix and more", _chat_app, "channel phone")
    if await FirstSteps(pulse).can_confine_commands():
        steps[_SANDBOX] = _Step.of_form("commands run in it unasked", _sandbox)
    steps["Install the daemon"] = _Step.of_form("runs while this is closed", _daemon)
    steps[_YOU] = _Step("name, town, time zone, budget", _about_you, "name town time zone budget")
    return steps


def _of_pack(form: SetupForm, submit: Callable[..., Awaitable[str]], pulse: Pulse) -> Form[str]:
    return Form(form.title, form.intro, form.fields, submit, form.meanwhile)


async def _about_you(app: Shell, title: str = _YOU, news: str = "") -> str | None:
    pulse = app.pulse
    config = pulse.config()
    steps = FirstSteps(pulse)

    async def save(name: str, town: str, zone: str, budget: str) -> str:
        basics = await steps.set_basics(zone, budget)
        return ", ".join(filter(None, (await steps.introduce(name, town), basics)))

    fields = [
        FormField("Your name", await pulse.memory.profile.name(), optional=True),
        FormField("Your town", await pulse.memory.profile.town(), "for the weather, from Open-Meteo", optional=True),
        FormField("Time zone", str(config.zone)),
        FormField("Daily budget", f"${config.budget.daily_usd:g}"),
    ]
    intro = "Reminders keep to this zone. Paid requests stop for the day when the budget is spent."
    return await app.ask(Form(title, f"✓ {news}\n\n{intro}" if news else intro, fields, save))


async def _chat_app(app: Shell) -> str | None:
    rows = {name: (form.title, "") for name, form in FORMS.items()}
    intro = "To talk to Pulse, and approve, from a phone. For the web app instead, run `pulse devices pair` in a shell."
    chosen = await app.ask(Menu(_CHAT_APP, intro, rows, leave="back"))
    return chosen and await app.ask(_of_channel(FORMS[chosen], app.pulse))


def _of_channel(form: ChannelForm, pulse: Pulse) -> Form[str]:
    return Form(f"Connect {form.title}", form.intro, form.fields, partial(form.connect, pulse), "Trying it…")


def _trial(pulse: Pulse) -> Working[str]:
    working: Working[str] = Working("Test the model", lambda: evaluation.short_form(pulse, working.report), "Starting…")
    return working


def _transcripts(pulse: Pulse) -> Form[str]:
    found = usual_places()

    def progress(done: int, total: int) -> None:
        form.report(f"Reading: {done * 100 // max(total, 1)}%")

    async def read(path: str) -> str:
        places = [Path(path.strip("'\"")).expanduser().resolve()] if path else found
        return await FirstSteps(pulse).import_transcripts(places, progress, keep_up=not path)

    if found:
        listed = "".join(f"\n  {_from_home(place)}" for place in found)
        intro = f"Enter imports these and keeps up with them:{listed}\nOr name a ChatGPT or Claude.ai export."
    else:
        intro = "No Claude Code or Codex sessions were found. Name their folder, or a ChatGPT or Claude.ai export."
    fields = [FormField("File or folder", example="~/Downloads/export.zip", optional=bool(found))]
    form = Form("Import transcripts", intro, fields, read, "Reading…")
    return form


def _sandbox(pulse: Pulse) -> Form[str]:
    intro = (
        "Shell commands will run without asking, in a sandbox that has the workspace and no network. "
        "`pulse undo` takes their changes back. A command that needs more still asks."
    )
    return Form(_SANDBOX, intro, [], FirstSteps(pulse).confine_commands)


def _daemon(pulse: Pulse) -> Form[str]:
    file = _from_home(service.service_for(pulse.home).file)
    intro = f"This writes and starts {file}, so that reminders and patrols go on while the dashboard is closed."
    return Form("Install the daemon", intro, [], FirstSteps(pulse).install_daemon, "Starting it…")


def _from_home(path: Path) -> Path:
    return "~" / path.relative_to(Path.home()) if path.is_relative_to(Path.home()) else path
