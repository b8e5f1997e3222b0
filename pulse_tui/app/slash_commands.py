"""The slash commands of every front end. Each returns what the person is told, if anything."""

from __future__ import annotations

import re
from collections.abc import Awaitable, Callable, Iterable
from dataclasses import dataclass
from typing import Generic, TypeVar

from pulse_tui.actions.records import Status
from pulse_tui.agent.runs import Run
from pulse_tui.app import long_work
from pulse_tui.app.notifications import finish_notification
from pulse_tui.app.session import Session
from pulse_tui.app.today import Today
from pulse_tui.app.undoing import last_change, undo_action
from pulse_tui.core.effects import Caller
from pulse_tui.core.errors import BadInput, did_you_mean
from pulse_tui.core.origin import Origin
from pulse_tui.formats.cells import cell
from pulse_tui.tools import notifications
from pulse_tui.tools.search import search_everything

Where = TypeVar("Where", bound=Session, contravariant=True)
MOST_SHOWN = 8
_COMMAND = re.compile(r"/([A-Za-z]+)(?:\s+(.*))?", re.DOTALL)


@dataclass(frozen=True)
class SlashCommand(Generic[Where]):
    name: str
    run: Callable[[Where, str], Awaitable[str | None]]
    takes: str = ""
    """Its words, such as 'ID [NOTE]'."""

    @property
    def help(self) -> str:
        return self.run.__doc__ or ""

    @property
    def usage(self) -> str:
        return f"/{self.name} {self.takes}".strip()


class SlashCommands(Generic[Where]):
    def __init__(self, commands: Iterable[SlashCommand[Where]]) -> None:
        """A later command replaces an earlier one of its name."""
        self.by_name = {command.name: command for command in commands}

    def starting_with(self, text: str) -> list[SlashCommand[Where]]:
        return [each for name, each in self.by_name.items() if text and f"/{name}".startswith(text)]

    def find(self, text: str, *, by_prefix: bool = False) -> tuple[SlashCommand[Where], str] | None:
        """The command with its words. None for a message, even one that starts with a path such as /etc/hosts."""
        if not (found := _COMMAND.fullmatch(text.strip())):
            return None
        name = found[1]
        words = found[2] or ""
        if name in self.by_name:
            return self.by_name[name], words
        if by_prefix and len(matches := self.starting_with(f"/{name}")) == 1:
            return matches[0], words
        raise BadInput(f"/{name} is not a command.", f"{did_you_mean(name, self.by_name)} /help lists them.")

    def __str__(self) -> str:
        return "\n".join(f"{each.usage}: {each.help}" for each in self.by_name.values())


def _number(words: str, usage: str) -> int:
    if not (words.isascii() and words.isdecimal() and len(words) < 18):
        raise BadInput(f"Write it as: {usage}")
    return int(words)


async def _help(session: Session, _: str) -> str:
    """List the commands."""
    return str(SHARED)


async def _new(session: Session, _: str) -> str:
    """Start a new conversation."""
    await session.open(None)
    return "New conversation."


async def _stop(session: Session, words: str) -> str:
    """Interrupt the reply or a command that you approved, or stop a run by its number."""
    if words:
        run = await session.pulse.agent.stop(_number(words, "/stop ID"), session.by)
        return f"Stopped: {run.title}. /continue {run.id} goes on."
    return "Stopped." if await long_work.stop_here(session) else "Nothing is running."


async def _approvals(session: Session, _: str) -> str | None:
    """Show what is waiting for you."""
    pending = await session.pulse.approvals.pending()
    for action in pending:
        await session.offer(action)
    return None if pending else "Nothing is waiting."


async def _approve(session: Session, words: str) -> str | None:
    """Run an action as it was shown."""
    action = (await session.approve(_number(words, "/approve ID"))).action
    if action.status is Status.APPROVED:
        return f"Approval {action.id} runs once a dashboard or daemon is open, and any pause is over."
    return None


async def _deny(session: Session, words: str) -> None:
    """Refuse an action. The assistant is told your note."""
    number, *note = words.split(maxsplit=1) or [""]
    await session.deny(_number(number, "/deny ID NOTE"), "".join(note))


async def _continue(session: Session, words: str) -> None:
    """Take up an interrupted run."""
    await session.resume(await _run_meant(session, words))


async def _dismiss(session: Session, words: str) -> None:
    """Leave an interrupted run as it is."""
    await session.pulse.agent.dismiss((await _run_meant(session, words)).id)


async def _run_meant(session: Session, words: str) -> Run:
    runs = session.pulse.agent.runs
    if words:
        return await runs.get(_number(words, "/continue ID or /dismiss ID"))
    if not (interrupted := await runs.interrupted()):
        raise BadInput(
            "Nothing was interrupted.", "For a run that failed or was stopped, give its number: /continue ID"
        )
    return next((run for run in interrupted if run.conversation == session.conversation), interrupted[-1])


async def _undo(session: Session, words: str) -> str:
    """Take back this conversation's last change, or an action by its number."""
    pulse = session.pulse
    action = _number(words, "/undo ID") if words else (await last_change(pulse, session.conversation)).id
    return (await undo_action(pulse, action, Origin(session.by))).outcome


async def _search(session: Session, words: str) -> str:
    """Search memory and everything that packs hold."""
    hits = await search_everything(session.pulse.services, words, MOST_SHOWN)
    return "\n".join(f"{hit.where} {hit.id}: {hit.title}" for hit in hits) or "Nothing matches."


async def _today(session: Session, _: str) -> str:
    """Show your day."""
    return str(await Today(session.pulse).page())


async def _week(session: Session, _: str) -> str:
    """Review the past seven days, and the next."""
    return str(await Today(session.pulse, weekly=True).page())


async def _notification_named(session: Session, words: str) -> tuple[int | None, str]:
    """The one that a leading #ID names, as a button does, and the other words. A second press must do nothing."""
    if not words.startswith("#"):
        return None, words
    number, _, rest = words[1:].partition(" ")
    notification = await session.pulse.outbox.get(_number(number, "/done #ID or /snooze #ID 1h"))
    if notification.done:
        raise BadInput("That one has been answered already.", "/today shows what is still open.")
    return notification.id, rest.strip()


async def _snooze(session: Session, words: str) -> str:
    """Show the latest notification again later: /snooze 1h."""
    named, duration = await _notification_named(session, words)
    call = notifications.snooze(id=named, duration=duration) if duration else notifications.snooze(id=named)
    return (await session.pulse.gate.submit(call, Caller(Origin(session.by), typed=True))).outcome


async def _done(session: Session, words: str) -> str:
    """Put the latest notification away, and tick off what it was about."""
    named, _ = await _notification_named(session, words)
    return await finish_notification(session.pulse, named, Origin(session.by))


async def _keep(session: Session, _: str) -> str:
    """Keep the memory that this conversation last suggested."""
    memory = session.pulse.memory
    suggested = await memory.last_suggested(session.conversation)
    return f"Kept: {(await memory.keep(suggested.id)).text}"


async def _good(session: Session, rule: str) -> str:
    """Rate the last reply good. Words after it become a preference."""
    return await _rate(session, rule, good=True)


async def _bad(session: Session, rule: str) -> str:
    """Rate the last reply bad: /bad what to do instead."""
    return await _rate(session, rule, good=False)


async def _rate(session: Session, rule: str, *, good: bool) -> str:
    feedback = session.pulse.memory.feedback
    if not (reply := session.conversation and await feedback.last_reply(session.conversation)):
        raise BadInput("This conversation has no reply yet.", "Ask for something, and then rate the answer.")
    change = await feedback.give(reply, good=good, note=rule)
    return f"The preference is {change.status}; Memory (F3) shows it." if change else "Noted."


async def _patrols(session: Session, _: str) -> str:
    """List what is scheduled."""
    zone = session.pulse.config().zone
    states = await session.pulse.patrols.states()
    return "\n".join(f"{each.name}: {each.state} {cell(each.next_run, zone)}".strip() for each in states)


async def _enable(session: Session, name: str) -> str:
    """Switch a patrol on."""
    return await _switch(session, name, enabled=True)


async def _disable(session: Session, name: str) -> str:
    """Switch a patrol off."""
    return await _switch(session, name, enabled=False)


async def _switch(session: Session, name: str, *, enabled: bool) -> str:
    await session.pulse.declare_patrol(name)
    return f"{name}: {(await session.pulse.patrols.switch(name, enabled)).state}"


async def _run(session: Session, name: str) -> str:
    """Run a patrol now."""
    await session.pulse.declare_patrol(name)
    return f"{name}: {(await session.pulse.scheduler.run_now(name)).status}"


async def _pause(session: Session, _: str) -> str:
    """Stop all unattended work."""
    await session.pulse.patrols.set_paused(True)
    return "Paused. Reminders still fire."


async def _resume(session: Session, _: str) -> str:
    """Start unattended work again."""
    await session.pulse.patrols.set_paused(False)
    return "Resumed."


SHARED = SlashCommands[Session](
    [
        SlashCommand("new", _new),
        SlashCommand("today", _today),
        SlashCommand("week", _week),
        SlashCommand("done", _done),
        SlashCommand("snooze", _snooze, "[DURATION]"),
        SlashCommand("stop", _stop, "[ID]"),
        SlashCommand("background", long_work.background, "[TASK]"),
        SlashCommand("work", long_work.work),
        SlashCommand("approvals", _approvals),
        SlashCommand("approve", _approve, "ID"),
        SlashCommand("deny", _deny, "ID [NOTE]"),
        SlashCommand("continue", _continue, "[ID]"),
        SlashCommand("dismiss", _dismiss, "[ID]"),
        SlashCommand("undo", _undo, "[ID]"),
        SlashCommand("search", _search, "WORDS"),
        SlashCommand("keep", _keep),
        SlashCommand("good", _good),
        SlashCommand("bad", _bad),
        SlashCommand("patrols", _patrols),
        SlashCommand("enable", _enable, "NAME"),
        SlashCommand("disable", _disable, "NAME"),
        SlashCommand("run", _run, "NAME"),
        SlashCommand("pause", _pause),
        SlashCommand("resume", _resume),
        SlashCommand("help", _help),
    ]
)
