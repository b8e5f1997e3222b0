"""SimpleFIN, which gives read-only access to a person's accounts in return for a setup token."""

from __future__ import annotations

import base64
from datetime import UTC, datetime, timedelta
from decimal import Decimal, InvalidOperation
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ValidationError

from pulse_tui.sdk import BadInput, HandOver, HttpError, PulseError, one_line

from . import importing
from .amounts import currency_in, units_of
from .formats.statement import Entry, Statement, refusal_for, tidy
from .importing import Imported
from .settings import Ctx

MOST_REQUESTS = 24
"""In a day, as the service asks."""
WINDOW = timedelta(days=89)
"""One request covers 90 days at most."""
_OVERLAP = timedelta(days=14)
NOT_CONNECTED = "SimpleFIN is not connected.", "Run: pulse money connect TOKEN"
_SECRET = "simplefin"
_NONE = "disconnected"
_AGAIN = "Make a new setup token at your SimpleFIN server, and run: pulse money connect TOKEN"
_OR_A_FILE = "Try again later, or download a statement and run: pulse money import FILE"


class _Transaction(BaseModel):
    id: str | int = ""
    posted: int = 0
    amount: str | int | float | None = None
    description: str | None = None
    payee: str | None = None
    memo: str | None = None
    pending: bool = False


class _Account(BaseModel):
    id: str
    name: str = ""
    currency: str = ""
    transactions: list[_Transaction] = []


class _AccountSet(BaseModel):
    accounts: list[_Account]
    errlist: list[dict[str, Any]] = []
    errors: list[str] = []
    """What version 1 has in place of `errlist`."""


def is_connected(ctx: Ctx) -> bool:
    return ctx.stored_secret(_SECRET) not in (None, _NONE)


def disconnect(ctx: Ctx) -> None:
    ctx.store_secret(_SECRET, _NONE)


def claim_address(ctx: Ctx, token: str) -> str:
    try:
        address = base64.urlsafe_b64decode(token.strip().encode() + b"==").decode()
    except ValueError:
        address = ""
    if not _is_safe(ctx, address):
        raise BadInput("That is not a SimpleFIN setup token.", "Copy all of it from your SimpleFIN server's page.")
    return address


def _is_safe(ctx: Ctx, address: str) -> bool:
    return address.startswith("https://") or (address.startswith("http://") and ctx.is_private(address))


async def connect(ctx: Ctx, token: str) -> None:
    try:
        access = (await ctx.http.post(claim_address(ctx, token))).text.strip()
    except HttpError as error:
        if error.status != 403:
            raise
        used = "The token is unknown or has been used. If you did not use it, disable it: someone else may have."
        raise BadInput(used, _AGAIN) from error
    if not _is_safe(ctx, access):
        raise PulseError("The SimpleFIN server did not answer with an https address.", _AGAIN)
    ctx.store_secret(_SECRET, access)
    await ctx.move_cursor("simplefin", 0)


async def fetch(ctx: Ctx) -> Imported:
    """What has been booked since a little before the last fetch. After a long pause, it takes several requests."""
    now = ctx.now()
    reached = await ctx.cursor("simplefin", 0)
    start = datetime.fromtimestamp(reached, UTC) - _OVERLAP if reached else now - WINDOW
    answers = []
    while start < now:
        answers.append(await _accounts(ctx, start, start + WINDOW))
        start += WINDOW
    statements = [_statement(ctx, answer) for answer in answers]
    if unreadable := [fault for statement in statements for fault in statement.unreadable]:
        raise PulseError(refusal_for(unreadable).message, _OR_A_FILE)
    imported = await importing.store(ctx, "SimpleFIN", statements)
    if not any(answer.errlist or answer.errors for answer in answers):  # or a bank that was down would leave a gap
        await ctx.move_cursor("simplefin", now.timestamp())
    return imported


async def _accounts(ctx: Ctx, start: datetime, end: datetime) -> _AccountSet:
    now = ctx.now()
    recent = [time for time in await ctx.cursor("requests", []) if time > (now - timedelta(days=1)).timestamp()]
    if len(recent) >= MOST_REQUESTS:
        raise PulseError(f"SimpleFIN allows {MOST_REQUESTS} requests a day, and they are used up.", "Try tomorrow.")
    await ctx.move_cursor("requests", [*recent, now.timestamp()])
    # The login goes in a header, so that no error quotes it with the address.
    access = urlsplit(ctx.stored_secret(_SECRET) or "")
    address = access._replace(netloc=access.netloc.rpartition("@")[2]).geturl().rstrip("/")
    login = (unquote(access.username or ""), unquote(access.password or ""))
    query = {"version": 2, "start-date": int(start.timestamp())}
    query |= {"end-date": int(end.timestamp())} if end < now else {}
    try:
        answer = await ctx.http.get(f"{address}/accounts", params=query, auth=login)
        return _AccountSet.model_validate_json(answer.text)
    except ValidationError as error:
        raise PulseError("The SimpleFIN server's answer is not a list of accounts.", _OR_A_FILE) from error
    except HttpError as error:
        if error.status == 402:
            raise HandOver("SimpleFIN asks for payment.", "Renew your subscription there.") from error
        if error.status in (401, 403):
            raise HandOver("SimpleFIN no longer gives Pulse access.", _AGAIN) from error
        raise


def _statement(ctx: Ctx, answer: _AccountSet) -> Statement:
    said = [str(error.get("msg") or error.get("code")) for error in answer.errlist] or answer.errors
    statement = Statement(layout="simplefin", notes=[f"SimpleFIN says: {one_line(text)}" for text in said])
    names = [account.name for account in answer.accounts]
    for account in answer.accounts:
        if not (currency := currency_in(account.currency)):
            statement.notes.append(f"{one_line(account.name, 40)} was left out, as it is not kept in a currency.")
            continue
        name = account.name if names.count(account.name) == 1 and account.name else f"{account.name} {account.id[-6:]}"
        for number, each in enumerate(account.transactions, 1):
            if each.pending or not each.posted:
                continue
            if (units := _units(each.amount)) is None:
                statement.unreadable.append(f"transaction {number} of {one_line(name, 40)} has no readable amount")
                continue
            day = datetime.fromtimestamp(each.posted, UTC).date()  # a bank's day is sent as a time of that day in UTC
            entry = Entry(
                line=number,
                day=day,
                units=units,
                payee=tidy(each.payee or each.description),
                memo=tidy(each.description if each.payee else "", each.memo),
                currency=currency,
                account=tidy(name),
                reference=str(each.id),
            )
            statement.entries.append(entry)
    return statement


def _units(amount: object) -> int | None:
    try:
        return units_of(Decimal(str(amount)))
    except InvalidOperation:
        return None
