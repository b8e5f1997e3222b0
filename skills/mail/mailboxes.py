"""The person's mailboxes: those under `accounts` in the configuration, and the pack's own."""

from __future__ import annotations

from pulse_tui.sdk import NotFound, did_you_mean

from .accounts import Account, Server, SharedAccount
from .settings import NO_ACCOUNT, Ctx


def accounts_of(ctx: Ctx) -> dict[str, Account]:
    """One that is in both places has the login of `accounts`, under the name that its mail is stored by."""
    accounts = dict(ctx.settings.accounts)
    names = {account.address.lower(): name for name, account in accounts.items()}
    for key, shared in ctx.accounts.items():
        if shared.imap or shared.smtp:
            name = names.get(shared.address.lower()) or (shared.address if key in accounts else key)
            accounts[name] = SharedAccount.of(shared, replacing=accounts.get(name))
    return accounts


def servers_of(ctx: Ctx) -> dict[str, Server]:
    """The IMAP server of each account that has one."""
    return {name: server for name, account in accounts_of(ctx).items() if (server := account.incoming)}


def own_addresses(ctx: Ctx) -> set[str]:
    return {account.address.lower() for account in accounts_of(ctx).values()}


def account_named(ctx: Ctx, name: str) -> str:
    """An account is known by its key or by its address."""
    accounts = accounts_of(ctx)
    for key, account in accounts.items():
        if name.lower() in (key.lower(), account.address.lower()):
            return key
    raise NotFound(f"There is no mail account '{name}'.", did_you_mean(name, accounts) or NO_ACCOUNT[1])
