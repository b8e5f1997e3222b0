"""Targets that are only told things, through Apprise: ntfy, Slack, Discord, mail and many more."""

from __future__ import annotations

import asyncio
import hashlib
from collections.abc import Iterable

from pulse_tui.channels.channel import Receive
from pulse_tui.core.errors import BadInput, PulseError

NAME = "notify"


class Notifiers:
    name, longest, gap = NAME, 1800, 1.0

    def __init__(self, addresses: Iterable[str]) -> None:
        import apprise

        self.targets = {}
        """By a name that does not give the address away, since it holds a key."""
        for address in addresses:
            if not (target := apprise.Apprise()).add(address):
                raise BadInput(f"channels.notify: Apprise cannot use the {address.partition(':')[0][:20]} address.")
            self.targets[f"{address.partition(':')[0]}-{hashlib.sha256(address.encode()).hexdigest()[:6]}"] = target

    async def listen(self, receive: Receive) -> None:
        await asyncio.Future()

    async def send(self, account: str, text: str, action: int | None) -> str:
        literal = text.replace("@", "@\u200b").replace("<!", "<\u200b!")  # or it could summon a whole team
        if not await asyncio.to_thread(self.targets[account].notify, literal, title="Pulse", body_format="text"):
            raise PulseError(f"{account} did not take the notification.")
        return "sent"

    async def settle(self, account: str, sent_as: str, text: str, outcome: str) -> None:
        """It was never offered a decision."""
