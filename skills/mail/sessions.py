"""Logging in to an account for anything but fetching, and the logins that were refused."""

from __future__ import annotations

from collections.abc import Awaitable, Callable
from typing import TypeVar

from pulse_tui.sdk import BadInput

from .accounts import Account, SharedAccount
from .connectors.credentials import Login, Refused, with_login
from .connectors.folders import FolderSession
from .mailboxes import account_named, accounts_of, servers_of
from .settings import Ctx

Value = TypeVar("Value")
RETRY = "Then run: pulse mail sync --retry"


async def in_session(ctx: Ctx, name: str, work: Callable[[FolderSession], Awaitable[Value]]) -> Value:
    """`name` is the account's name or address. A refused login is told once, and not tried again."""
    name = account_named(ctx, name)
    account = accounts_of(ctx)[name]
    if not (server := account.incoming):
        raise BadInput(f"The account '{name}' has no imap server.", "Give it one, or name another account.")
    if reason := (await refusals_of(ctx)).get(name):
        raise Refused(reason, RETRY)

    async def logged_in(login: Login) -> Value:
        async with FolderSession(server, login) as session:
            return await work(session)

    try:
        return await with_login(ctx, account, logged_in)
    except Refused as error:
        raise Refused(await note_refusal(ctx, name, error), RETRY) from None


async def refusals_of(ctx: Ctx) -> dict[str, str]:
    """Of the pack's own accounts. A shared one keeps its refusals itself."""
    rows = await ctx.db.all("SELECT account, reason FROM mail_refusals")
    own = {name for name in servers_of(ctx) if not isinstance(accounts_of(ctx)[name], SharedAccount)}
    return {row["account"]: row["reason"] for row in rows if row["account"] in own}


async def note_refusal(ctx: Ctx, name: str, error: Refused, *, tell: bool = True) -> str:
    """So that the login is not tried again. Returns the reason, with the provider's advice."""
    reason = f"{name}: {error.message} {accounts_of(ctx)[name].advice}"
    async with ctx.db.transaction():
        await ctx.db.write("INSERT OR IGNORE INTO mail_refusals (account, reason) VALUES (?, ?)", name, reason)
        # When the last account is refused, the patrol's handover tells the person.
        if tell and len(await refusals_of(ctx)) < len(servers_of(ctx)):
            await ctx.notify(f"{reason} {RETRY}")
    return reason


def cursor_of(account: Account, folder: str, *, is_sent: bool = False) -> str:
    """By address and server, so that renaming an account keeps its place and repointing it does not."""
    host = account.incoming.host if account.incoming else ""
    return f"{account.address} {host} {folder}{' as sent' if is_sent else ''}"


async def has_been_fetched(ctx: Ctx, account: Account) -> bool:
    return any([await ctx.cursor(cursor_of(account, folder)) for folder in account.folders])
