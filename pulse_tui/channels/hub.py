"""Keeps every configured channel connected, and its letters moving."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name

from pulse_tui.app.channel_registry import CHAT_CHANNELS, configured_chat_channels, note_failure, was_set_up_since
from pulse_tui.channels.channel import Busy, ChatChannel, Host
from pulse_tui.channels.delivery import Delivery
from pulse_tui.channels.inbox import ChannelInbox
from pulse_tui.channels.notifiers import NAME, Notifiers
from pulse_tui.channels.outbox import ChannelOutbox
from pulse_tui.channels.peers import Peers
from pulse_tui.core.cancelling import cancel_all
from pulse_tui.core.errors import BadInput, HandOver, describe
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.driver import StoreError

FIRST_WAIT = 1.0
LONGEST_WAIT = 300.0
TELL_AFTER = 4
SET_UP_SECONDS = 2.0
"""How soon a channel notices that its form has been filled in again."""
HEALTHY_SECONDS = 60
"""A failure after this long is the first of a new series."""
_WHAT_NEXT = "Pulse keeps trying, and `pulse channels` shows how it stands."


def _chat_channel(pulse: Pulse, name: str, settings: object) -> ChatChannel:
    channel: ChatChannel = resolve_name(CHAT_CHANNELS[name])(settings, Host(pulse, name))
    return channel


async def _admit_target(pulse: Pulse, notifiers: Notifiers, written: str) -> str:
    address = await asyncio.to_thread(pulse.secrets.resolve, written, "channels.notify")
    account = await asyncio.to_thread(notifiers.add, address)
    await Peers(pulse.db).admit(NAME, account)
    return account


async def _notify(pulse: Pulse, notifiers: Notifiers, written: str) -> None:
    await Delivery(pulse, notifiers).run(await _admit_target(pulse, notifiers, written))


async def _match_targets(pulse: Pulse, notifiers: Notifiers) -> None:
    """Admit the configured targets, and drop the others."""
    all_known = True
    for written in pulse.config().channels.notify:
        try:
            await _admit_target(pulse, notifiers, written)
        except BadInput:  # its own task reports it
            all_known = False
    if all_known:  # or a locked keyring would cost a target its unsent letters
        sql = "DELETE FROM peers WHERE channel = ? AND account NOT IN (SELECT value FROM json_each(?))"
        await pulse.db.write(sql, NAME, list(notifiers.targets))


async def run_channels(pulse: Pulse) -> None:
    """Each channel and each target has its own tasks, so that one that fails holds up no other."""
    configured = configured_chat_channels(pulse.config())
    chats = [await asyncio.to_thread(_chat_channel, pulse, name, settings) for name, settings in configured.items()]
    notifiers = Notifiers()
    outbox = ChannelOutbox(pulse, {each.name: each for each in chats} | {NAME: notifiers})
    await outbox.cursor()
    await _match_targets(pulse, notifiers)
    async with asyncio.TaskGroup() as tasks:
        inbox = ChannelInbox(pulse, outbox, tasks)
        tasks.create_task(_persist(pulse, "channels", outbox.collect))
        for channel in chats:
            tasks.create_task(_serve(pulse, inbox, channel, configured[channel.name]))
        for written in dict.fromkeys(pulse.config().channels.notify):
            tasks.create_task(_persist(pulse, NAME, partial(_notify, pulse, notifiers, written)))


async def _serve(pulse: Pulse, inbox: ChannelInbox, channel: ChatChannel, settings: object) -> None:
    """It starts afresh each time that the person sets it up, which may change its keys and none of its settings."""
    name = channel.name
    while True:
        began = pulse.clock.now()
        listen = partial(channel.listen, partial(inbox.receive, channel))
        jobs = (listen, partial(inbox.work, channel), Delivery(pulse, channel).run)
        running = [asyncio.create_task(_persist(pulse, name, job)) for job in jobs]
        try:
            while not await was_set_up_since(pulse, name, began):
                await asyncio.sleep(SET_UP_SECONDS)
        finally:
            await cancel_all(running)
        channel = _chat_channel(pulse, name, settings)


async def _persist(pulse: Pulse, name: str, work: Callable[[], Awaitable[None]]) -> None:
    """Start it again after each failure, ever more slowly, and tell the person once a day if it goes on."""
    failures = 0
    wait = FIRST_WAIT
    while True:
        began = time.monotonic()
        try:
            await _ungrouped(work)
            await asyncio.sleep(FIRST_WAIT)  # the platform asked for a new connection
        except Busy as busy:
            await pulse.clock.sleep(busy.seconds)
        except HandOver as error:
            await _stand_down(pulse, name, error)
        except Exception as error:
            if time.monotonic() - began > HEALTHY_SECONDS:
                failures = 0
                wait = FIRST_WAIT
            failures += 1
            with suppress(StoreError):  # which may be the very failure
                await _record(pulse, name, error, tell=failures >= TELL_AFTER)
            await asyncio.sleep(wait)
            wait = min(2 * wait, LONGEST_WAIT)


async def _ungrouped(work: Callable[[], Awaitable[None]]) -> None:
    """A connection's tasks fail as a group, whose first error is the cause."""
    try:
        await asyncio.ensure_future(work())
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
    finally:
        if (task := asyncio.current_task()) and task.cancelling():  # a group that fails just then swallows it
            raise asyncio.CancelledError


async def _stand_down(pulse: Pulse, name: str, error: HandOver) -> None:
    """Connecting again would do harm, so wait until the person has set the channel up anew."""
    problem = f"{error} Pulse stays away from it until a restart, or until you run: pulse channels connect {name}"
    with suppress(StoreError):
        await pulse.outbox.add(problem, "channels", once=f"{pulse.clock.now():%F} {name} stood down")
    while True:  # or `pulse doctor` would soon take it for mended
        with suppress(StoreError):
            await note_failure(pulse, name, problem)
        await asyncio.sleep(LONGEST_WAIT)


async def _record(pulse: Pulse, name: str, error: Exception, *, tell: bool) -> None:
    now = pulse.clock.now()
    problem = pulse.secrets.redact(describe(error))
    await note_failure(pulse, name, problem)
    if tell:
        await pulse.outbox.add(f"{name} keeps failing: {problem} {_WHAT_NEXT}", "channels", once=f"{now:%F} {name}")
