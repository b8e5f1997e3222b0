"""How an account proves who it is, and whom it trusts."""

from __future__ import annotations

import asyncio
import os
import signal
import ssl
import subprocess
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TypeVar

from pulse_tui.sdk import BadInput, PulseError, describe, one_line

from ..accounts import Account, SharedAccount
from ..settings import Ctx

Value = TypeVar("Value")
PATIENCE = 60
"""Seconds, for a server's answer and for a command."""
_TRY_COMMAND = "Try it in a terminal; it must print the password without asking anything."


class Refused(PulseError):
    """The server said no to the login. Trying again could lock the account."""


@dataclass(frozen=True)
class Login:
    user: str
    secret: str = field(repr=False)
    is_token: bool
    trust: ssl.SSLContext


def _trust(ca_file: str) -> ssl.SSLContext:
    """By default the system's authorities, as for the web. On macOS, Python's own list may be empty."""
    import httpx2

    return ssl.create_default_context(cafile=os.path.expanduser(ca_file)) if ca_file else httpx2.create_ssl_context()


async def with_login(
    ctx: Ctx, account: Account, work: Callable[[Login], Awaitable[Value]], *, reports: bool = True
) -> Value:
    """`work` runs a second time if a token is refused and can be renewed.

    A refusal that it `reports` stops the account's mail until it is mended, and comes out as LoginRefused.
    """
    if not isinstance(account, SharedAccount):
        return await work(await _own_login(ctx, account))
    shared = ctx.accounts[account.key]
    trust = await shared.trust()
    given = await shared.credentials("mail")
    may_renew = given.is_token
    while True:
        try:
            value = await work(Login(given.user, given.secret, given.is_token, trust))
        except Refused as error:
            if may_renew:
                given = await shared.credentials("mail", instead_of=given)
                may_renew = False
                continue
            if reports:
                raise await shared.refused("mail", error.message) from error
            raise
        await shared.accepted("mail")
        return value


async def _own_login(ctx: Ctx, account: Account) -> Login:
    command = account.password_command or account.token_command
    secret = await _output_of(command) if command else ctx.secret(account.password or account.token)
    if not secret:
        raise BadInput(f"The password of {account.address} is empty.", "Check it under packs.mail.accounts.")
    try:
        trust = await asyncio.to_thread(_trust, account.ca_file)
    except OSError as error:
        message = f"Cannot use the ca_file {account.ca_file}: {describe(error)}."
        raise BadInput(message, "Name a file of certificates in PEM format.") from error
    return Login(account.user or account.address, secret, bool(account.token or account.token_command), trust)


async def _output_of(command: str) -> str:
    """The first line, as `pass` and token helpers print it."""
    process = await asyncio.create_subprocess_shell(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True
    )
    try:
        output, complaint = await asyncio.wait_for(process.communicate(), PATIENCE)
    except TimeoutError:
        raise PulseError(f"The password command did not finish within {PATIENCE} seconds.", _TRY_COMMAND) from None
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                if hasattr(os, "killpg"):
                    os.killpg(process.pid, signal.SIGKILL)
                else:
                    process.kill()
            await process.wait()
    if process.returncode:
        reason = one_line(complaint.decode(errors="replace"), 120) or f"exit code {process.returncode}"
        raise PulseError(f"The password command failed: {reason.rstrip('.')}.", _TRY_COMMAND)
    return output.decode(errors="replace").partition("\n")[0].strip()


def unreachable(host: str, error: BaseException) -> PulseError:
    if isinstance(error, ssl.SSLCertVerificationError):
        hint = "If the server has its own authority, name that in ca_file."
        return PulseError(f"The certificate of {host} is not trusted: {error.verify_message.rstrip('.')}.", hint)
    hint = "Check its port and security." if isinstance(error, ssl.SSLError) else "Check the connection, and try again."
    return PulseError(f"Could not talk to {host}: {describe(error).rstrip('.')}.", hint)
