"""Keeping the dashboard current: the event log, notifications, and what happened while it was closed."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence

from pulse_tui.actions.records import Action
from pulse_tui.conversations.records import COMPACTED_NOTICE
from pulse_tui.core.errors import explain
from pulse_tui.core.events import Event, EventKind
from pulse_tui.patrol.delivery import is_quiet
from pulse_tui.tools.manual import CONNECT, form_named_in
from pulse_tui.tui.chat.view import ChatView
from pulse_tui.tui.shell import Shell

CLOCK_SECONDS = 30
BETWEEN_BATCHES = 0.03
MOST_NOTIFICATIONS = 20


class Updates:
    def __init__(self, app: Shell, chat: ChatView) -> None:
        self._app = app
        self._chat = chat
        self._pulse = app.pulse
        self._transcript = chat.transcript
        self._tending = asyncio.Lock()

    async def follow(self, resident_settled: asyncio.Event) -> None:
        app = self._app
        last = await self._pulse.events.last_id()
        await app.reload()
        await resident_settled.wait()
        await self._welcome()
        app.set_interval(CLOCK_SECONDS, lambda: app.attempt(app.reload({"clock"})))
        async for batch in self._pulse.events.follow(last):
            try:
                await self._catch_up(batch)
            except Exception as error:  # one bad moment must not leave the screen frozen
                app.tell(explain(error), warn=True)
            await asyncio.sleep(BETWEEN_BATCHES)

    async def _welcome(self) -> None:
        interrupted = await self._pulse.agent.runs.interrupted()
        if interrupted and not self._transcript.conversation:
            await self._chat.open(interrupted[-1].conversation)
        await self._show_notifications(aloud=False)
        await self._app.reload()

    async def _catch_up(self, batch: Sequence[Event]) -> None:
        here = self._transcript.conversation
        subjects = {event.subject for event in batch}
        if any(each.kind == EventKind.MESSAGE_COMPACTED and each.data["conversation"] == here for each in batch):
            await self._transcript.announce(COMPACTED_NOTICE)
        if any(each.kind == EventKind.MEMORY_FORGOTTEN for each in batch):
            await self._chat.forget()
        await self._app.reload(subjects)
        for event in batch:
            if event.kind == EventKind.ACTION_DONE and event.data.get("tool") == CONNECT:
                await self._offer_form(await self._pulse.actions.get(event.data["action"]))
        if "message" in subjects and not self._tending.locked():
            self._app.attempt(self._tend())
        if "notification" in subjects:
            await self._show_notifications(aloud=True)

    async def _offer_form(self, action: Action) -> None:
        """The manual's steps name their form. It does not open over typing, or at the word of outside content."""
        is_free = not (self._chat.composer.text or self._app.screen_stack[1:] or self._app.sample)
        is_asked_here = action.caller.conversation == self._transcript.conversation and not action.caller.outside
        if is_free and is_asked_here and action.caller.conversation and (command := form_named_in(str(action.result))):
            self._app.attempt(self._app.run_command(*command))

    async def _tend(self) -> None:
        """Beside a daemon too, so that this process's embedder is warm for the next message."""
        async with self._tending:
            await self._pulse.memory.search.tend()

    async def _show_notifications(self, *, aloud: bool) -> None:
        pulse = self._pulse
        app = self._app
        unseen = await pulse.outbox.latest(0, unseen=True)
        if earlier := unseen[MOST_NOTIFICATIONS:]:
            await self._transcript.announce(f"{len(earlier)} earlier notifications are in /notifications.")
        latest = reversed(unseen[:MOST_NOTIFICATIONS])
        await self._transcript.show_notifications((app.times.stamp(each.time), each) for each in latest)
        if not self._transcript.conversation and (aloud or not app.sample):  # the demo opens on its welcome
            self._transcript.anchor()
        loud = [each for each in unseen if each.urgent or not is_quiet(pulse.config(), pulse.clock.now())]
        if aloud and loud:
            app.bell()
            if not self._chat.shows_transcript:
                app.tell(loud[0].text)
        await pulse.outbox.mark_seen(unseen)
