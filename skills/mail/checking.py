"""Trying each account's login, for the doctor."""

from __future__ import annotations

from pulse_tui.sdk import Check, PulseError

from .accounts import Account, Server
from .credentials import Refused, login_of
from .imap import Session
from .settings import Ctx, pack


@pack.check
async def logins(ctx: Ctx) -> list[Check]:
    return [
        await _login(ctx, name, account, account.incoming)
        for name, account in ctx.settings.accounts.items()
        if account.incoming
    ]


async def _login(ctx: Ctx, name: str, account: Account, server: Server) -> Check:
    try:
        async with Session(server, await login_of(ctx, account)) as session:
            for folder in account.folders:
                await session.examine(folder)
    except PulseError as error:
        usual = account.advice if isinstance(error, Refused) else f"Check packs.mail.accounts.{name}."
        return Check(f"mail {name}", "failed", error.message, error.hint or usual)
    return Check(f"mail {name}", "ok", f"{account.address} logs in at {server.host}")
