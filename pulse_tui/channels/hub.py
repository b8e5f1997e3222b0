"""Keeps every configured channel connected, and its letters moving."""

from __future__ import annotations

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial

from pulse_tui.channels.channel import Busy, Channel
from pulse_tui.channels.notifiers import NAME, Notifiers
from pulse_tui.channels.peers import Peers
from pulse_tui.channels.post import Post
from pulse_tui.channels.talk import Talk
from pulse_tui.core.errors import describe
from pulse_tui.kernel.pulse import Pulse
from pulse_tui.store.state import State

FIRST_WAIT, LONGEST_WAIT, TELL_AFTER = 1.0, 300.0, 4


def _configured(pulse: Pulse) -> list[Channel]:
    settings, secret, channels = (
        pulse.config().channels,
        partial(pulse.secrets.resolve, what="channels"),
        list[Channel](),
    )
    if settings.telegram:
        from pulse_tui.channels.telegram import Telegram

        channels.append(Telegram(pulse.http, settings.telegram.base_url, secret(settings.telegram.token)))
    if settings.feishu:
        from pulse_tui.channels.feishu import Feishu

        channels.append(
            Feishu(pulse.http, settings.feishu.base_url, settings.feishu.app_id, secret(settings.feishu.app_secret))
        )
    if settings.wecom:
        from pulse_tui.channels.wecom import WeCom

        channels.append(WeCom(settings.wecom.url, settings.wecom.bot_id, secret(settings.wecom.secret)))
    return [*channels, Notifiers(map(secret, settings.notify))] if settings.notify else channels


async def run_channels(pulse: Pulse) -> None:
    channels = {each.name: each for each in await asyncio.to_thread(_configured, pulse)}
    post, peers = Post(pulse, channels), Peers(pulse.db)
    last = await post.start()
    targets = told.targets if isinstance(told := channels.get(NAME), Notifiers) else {}
    await pulse.db.write(
        "DELETE FROM peers WHERE channel = ? AND account NOT IN (SELECT value FROM json_each(?))", NAME, list(targets)
    )
    for account in targets:
        await peers.admit(NAME, account)
    async with asyncio.TaskGroup() as tasks:
        talk = Talk(pulse, post, tasks)
        tasks.create_task(post.collect(last))
        for name, channel in channels.items():
            tasks.create_task(_persist(pulse, name, partial(channel.listen, partial(talk.receive, name))))
            tasks.create_task(_persist(pulse, name, partial(post.deliver, channel)))


async def _persist(pulse: Pulse, name: str, work: Callable[[], Awaitable[None]]) -> None:
    """Start it again after each failure, ever more slowly, and tell the person once a day if it goes on."""
    failures = 0
    while True:
        began = time.monotonic()
        try:
            await work()
        except Busy as busy:
            await pulse.clock.sleep(busy.seconds)
        except Exception as error:
            failures, problem = (
                1 if time.monotonic() - began > 60 else failures + 1,
                pulse.secrets.redact(describe(error)),
            )
            await State(pulse.db).set(
                f"channels.problem.{name}", {"time": pulse.clock.now().timestamp(), "text": problem}
            )
            if failures == TELL_AFTER:
                await pulse.outbox.add(
                    f"{name} keeps failing: {problem}", "channels", once=f"{pulse.clock.now():%F} {name}"
                )
            await asyncio.sleep(min(FIRST_WAIT * 2 ** min(failures - 1, 20), LONGEST_WAIT))
