"""Who is admitted: only an account that has sent a one-time code shown in the terminal."""

from __future__ import annotations

import hashlib
import secrets
from dataclasses import dataclass
from datetime import datetime, timedelta

from pulse_tui.config.home import require_person
from pulse_tui.core.errors import NotFound
from pulse_tui.core.events import EventKind
from pulse_tui.store.database import Database
from pulse_tui.store.driver import moment
from pulse_tui.store.state import State

CODE_LASTS = timedelta(minutes=10)
FREE_TRIES = 3
FIRST_PAUSE = timedelta(seconds=15)
"""After an account's free tries. Each wrong code doubles it."""
MOST_WRONG_CODES = 100
"""From all accounts together. The code is then void."""
_CODE_LENGTH = 10


@dataclass(frozen=True)
class Peer:
    id: int
    channel: str
    account: str
    paired_at: datetime
    conversation: int | None
    failures: int


def _digest(code: str) -> str:
    return hashlib.sha256(code.upper().encode(errors="replace")).hexdigest()


def _pause_after(wrong_codes: int) -> float:
    return FIRST_PAUSE.total_seconds() * 2.0 ** (wrong_codes - FREE_TRIES)


class Peers:
    def __init__(self, db: Database) -> None:
        self._db = db
        self._state = State(db)

    async def all(self) -> list[Peer]:
        return await self.select()

    async def select(self, rest: str = "", *arguments: object) -> list[Peer]:
        return [
            Peer(paired_at=moment(row.pop("paired_at")), **row)
            for row in await self._db.all(f"SELECT * FROM peers {rest}", *arguments)
        ]

    async def on_channel(self, channel: str) -> list[Peer]:
        return await self.select("WHERE channel = ?", channel)

    async def find(self, channel: str, account: str) -> Peer | None:
        return next(iter(await self.select("WHERE channel = ? AND account = ?", channel, account)), None)

    async def new_code(self) -> str:
        require_person("pair an account")
        code = "".join(secrets.choice("ABCDEFGHJKMNPQRSTVWXYZ23456789") for _ in range(_CODE_LENGTH))
        await self._state.set(
            "pairing", {"code": _digest(code), "until": (self._db.clock.now() + CODE_LASTS).timestamp()}
        )
        return code

    async def pair(self, channel: str, account: str, code: str) -> Peer | None:
        """While an account waits out its pause, not even the right code is looked at. Others are not held up."""
        now = self._db.clock.now().timestamp()
        code = code.strip().strip("`*_.\"'")  # an app may paste it with formatting
        async with self._db.transaction():
            offer = await self._state.get("pairing", {})
            if not offer or offer["until"] < now or len(code) != _CODE_LENGTH:
                return None
            wrong = offer.setdefault("wrong", {})
            times = wrong.setdefault(_digest(f"{channel} {account}"), [])
            if len(times) >= FREE_TRIES and now < times[-1] + _pause_after(len(times)):
                return None
            if offer["code"] != _digest(code):
                times.append(now)
                await self._state.set("pairing", offer if sum(map(len, wrong.values())) < MOST_WRONG_CODES else {})
                return None
            await self._state.set("pairing", {})
            await self._db.emit(EventKind.CHANNEL_PAIRED, channel=channel)
            return await self.admit(channel, account)

    async def admit(self, channel: str, account: str) -> Peer | None:
        await self._db.write(
            "INSERT OR IGNORE INTO peers (channel, account, paired_at) VALUES (?, ?, ?)",
            channel,
            account,
            self._db.clock.now(),
        )
        return await self.find(channel, account)

    async def unsent(self, peer: int) -> int:
        return int(await self._db.value("SELECT count(*) FROM letters WHERE peer = ? AND sent_as IS NULL", peer))

    async def remove(self, peer: int) -> None:
        if not await self._db.write("DELETE FROM peers WHERE id = ? RETURNING id", peer):
            raise NotFound(f"There is no paired account {peer}.", "List them with: pulse channels")
