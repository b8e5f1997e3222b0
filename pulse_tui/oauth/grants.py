"""What a sign-in granted: its tokens, kept as keys are, and renewed by one process at a time."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import filelock  # its asynchronous lock is slow to import, and comes only when it is named

from pulse_tui.config.home import Home, require_person
from pulse_tui.config.secrets import Secrets
from pulse_tui.core.errors import PulseError
from pulse_tui.oauth.client import OAuthClient, OAuthRefusal, Tokens
from pulse_tui.store.database import Database
from pulse_tui.store.state import State

_LOCK_SECONDS = 90
_EARLY_SECONDS = 120
"""A token is renewed this long before it expires, so that it outlasts the request that it is for."""


class SignedOut(PulseError):
    """There is no grant, or the provider has ended it. Only a new sign-in helps."""


class Grant:
    def __init__(self, name: str, home: Home, secrets: Secrets, db: Database) -> None:
        self._home = home
        self._secrets = secrets
        self._clock = db.clock
        self._state = State(db)
        self._access = f"oauth.{name}.access"
        self._refresh = f"oauth.{name}.refresh"
        self._renew_at = f"oauth.{name}.renew_at"

    @property
    def exists(self) -> bool:
        return self._access in self._secrets.names()

    async def keep(self, tokens: Tokens) -> None:
        """Of a new sign-in."""
        async with self._locked():
            self._secrets.remove(self._refresh)
            await self._store(tokens)

    async def forget(self) -> None:
        async with self._locked():
            self._remove()

    async def access_token(self, client: OAuthClient, *, instead_of: str | None = None) -> str:
        """`instead_of` is one that a server has refused."""
        # A provider may rotate the refresh token as it answers. Cancelling must not lose the new one.
        return await self._fresh(instead_of) or await asyncio.shield(self._renew(client, instead_of))

    async def _fresh(self, instead_of: str | None) -> str | None:
        is_due = self._clock.now().timestamp() >= await self._state.get(self._renew_at, 0)
        token = None if is_due else self._secrets.stored(self._access)
        return None if token == instead_of else token

    async def _renew(self, client: OAuthClient, instead_of: str | None) -> str:
        # Using a rotated refresh token a second time can end the whole grant, so look again under the lock.
        async with self._locked():
            if token := await self._fresh(instead_of):
                return token
            if not (refresh_token := self._secrets.stored(self._refresh)):
                raise SignedOut("Its sign-in has expired." if self.exists else "It is not signed in.")
            require_person("renew a sign-in")
            try:
                tokens = await client.exchange("refresh_token", refresh_token=refresh_token)
            except OAuthRefusal as refusal:
                if refusal.code == "invalid_grant":
                    self._remove()
                raise SignedOut(refusal.message) from refusal
            await self._store(tokens)
            return tokens.access

    async def _store(self, tokens: Tokens) -> None:
        """The refresh token goes first: all else can be had again from it."""
        if tokens.refresh:
            self._secrets.store(self._refresh, tokens.refresh)
        self._secrets.store(self._access, tokens.access)
        usable_for = tokens.lifetime - min(_EARLY_SECONDS, tokens.lifetime / 2)
        await self._state.set(self._renew_at, self._clock.now().timestamp() + usable_for)

    def _remove(self) -> None:
        for name in {self._access, self._refresh} & set(self._secrets.names()):
            self._secrets.remove(name)

    @asynccontextmanager
    async def _locked(self) -> AsyncIterator[None]:
        try:
            async with filelock.AsyncFileLock(self._home.locks / "tokens.lock", timeout=_LOCK_SECONDS):
                yield
        except filelock.Timeout:
            raise PulseError("Another Pulse is still renewing a sign-in.", "Try again in a minute.") from None
