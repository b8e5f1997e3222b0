"""Targets that are only told things, through Apprise: ntfy, Slack, Discord, mail and many more."""

from __future__ import annotations

import asyncio
import hashlib
from typing import Any

from pulse_tui.channels.channel import Channel, Outgoing
from pulse_tui.core.errors import BadInput, PulseError

NAME = "notify"


class Notifiers(Channel):
    name = NAME
    longest = 1800
    gap = 1.0
    has_buttons = False
    can_edit = False

    def __init__(self) -> None:
        self.targets: dict[str, Any] = {}
        """By a name that does not give the address away, since it holds a key."""

    def add(self, address: str) -> str:
        """Returns its name."""
        import apprise

        target = apprise.Apprise()
        scheme, has_scheme, _ = address.partition("://")
        if not target.add(address):
            which = f"the {scheme[:20]} address" if has_scheme else "an address with no scheme"
            raise BadInput(
                f"channels.notify: Apprise cannot use {which}.",
                "Write it as Apprise does, such as ntfys://ntfy.sh/TOPIC.",
            )
        account = f"{scheme}-{hashlib.sha256(address.encode()).hexdigest()[:6]}"
        self.targets[account] = target
        return account

    async def send(self, account: str, message: Outgoing) -> str:
        # Or it could summon a whole team.
        literal = message.text.plain.replace("@", "@\u200b").replace("<!", "<\u200b!")
        if not await asyncio.to_thread(self.targets[account].notify, literal, title="Pulse", body_format="text"):
            raise PulseError(f"{account} did not take the notification.", "Check its address under channels.notify.")
        return "sent"
