"""Bills that came by mail, and the payments that settle them. No model reads an amount."""

from __future__ import annotations

import re
from datetime import timedelta

from pulse_tui.sdk import MailContents, folded, one_line

from .amounts import UNIT
from .formats.cells import lone_amount
from .payees import bare_words
from .settings import Ctx
from .store import BILLS, Bill

OLDEST_BILL = timedelta(days=90)
_LONGEST_READ = 20_000
_CURRENCY = r"(?:[A-Z]{0,2}[$€£¥￥]|\b[A-Z]{3}\b|[Ee]uros?|元)"
_FIGURE = r"\d+(?:[.,'\u00a0\u202f]\d{2,3})*"
_MONEY = re.compile(rf"{_CURRENCY}\s?{_FIGURE}|{_FIGURE}\s?{_CURRENCY}")
_TO_PAY = re.compile(
    r"\b(due|to pay|payable|please pay|owe)\b|zu zahlen|fallig|rechnungsbetrag|a (payer|regler|pagar)|应[缴付还]|待缴"
)
_TOTAL = re.compile(r"\b(total|amount|bill|invoice|balance|montant|importe)\b|betrag|summe|合计|金额")
_ANOTHER = re.compile(r"minimum|previous|last (bill|month)|subtotal|\b(vat|tax|fee)\b|mwst|最低|上期")
_BILL = re.compile(r"\b(bill|invoice|rechnung|facture|factura)\b|账单|缴费")
_COMMON = frozenset(("com", "org", "net", "the", "bill", "bills", "billing", "invoice", "mail", "noreply", "company"))


def looks_like_a_bill(mail: MailContents) -> bool:
    """For mail that no model has sorted."""
    return bool(_BILL.search(folded(mail.message.subject)) and _TO_PAY.search(folded(_text_of(mail))))


def _text_of(mail: MailContents) -> str:
    texts = (mail.message.subject, mail.message.body, *mail.attached_texts)
    return "\n".join(text[:_LONGEST_READ] for text in texts)


def amount_due(text: str) -> tuple[int | None, str | None]:
    """The amount that the words before it call due, or else a total, or else the only one."""
    ranked: dict[tuple[int, str | None], int] = {}
    start = 0
    for found in _MONEY.finditer(text):
        units, currency = lone_amount(found[0])
        if units is None:
            continue
        before = re.split(r"[.;。]\s", folded(text[max(start, found.start() - 60) : found.start()]))[-1]
        start = found.end()
        if units and not _ANOTHER.search(before):
            rank = 2 if _TO_PAY.search(before) else 1 if _TOTAL.search(before) else 0
            ranked[units, currency] = max(ranked.get((units, currency), 0), rank)
    best = [key for key, rank in ranked.items() if rank == max(ranked.values())]
    return best[0] if len(best) == 1 else (None, None)


async def note(ctx: Ctx, mail: MailContents) -> None:
    message = mail.message
    day = message.time.astimezone(ctx.zone).date()
    if day < ctx.today() - OLDEST_BILL:
        return
    units, currency = amount_due(_text_of(mail))
    sender = one_line(f"{message.sender_name} <{message.sender}>".strip(), 120)
    sql = "INSERT OR IGNORE INTO money_bills (message, sender, subject, day, units, currency) VALUES (?, ?, ?, ?, ?, ?)"
    await ctx.db.write(sql, message.id, sender, one_line(message.subject, 120), day.isoformat(), units, currency)


async def match(ctx: Ctx) -> None:
    """A bill whose payment has been taken back with its import is open again."""
    gone = "NOT EXISTS (SELECT 1 FROM money_transactions WHERE id = paid_by)"
    await ctx.db.write(f"UPDATE money_bills SET paid_by = NULL, told = 0 WHERE paid_by NOT NULL AND {gone}")
    for bill in await BILLS.select(ctx, "paid_by IS NULL AND NOT ticked AND units NOT NULL ORDER BY day, id"):
        if payment := await _payment_of(ctx, bill):
            await ctx.db.update(BILLS.name, bill.id, paid_by=payment)


async def _payment_of(ctx: Ctx, bill: Bill) -> int | None:
    """Of that very amount, and to a payee that shares a word with the sender, unless the amount is telling alone."""
    sql = """SELECT id, words, category FROM money_transactions
             WHERE units = -? AND day BETWEEN ? AND ? AND NOT neutral AND coalesce(currency = ?, true)
                 AND id NOT IN (SELECT paid_by FROM money_bills WHERE paid_by NOT NULL) ORDER BY day"""
    days = ((bill.day - timedelta(days=1)).isoformat(), (bill.day + OLDEST_BILL).isoformat())
    payments = await ctx.db.all(sql, bill.units, *days, bill.currency)
    for payment in payments:
        if _names_the_sender(payment["words"], bill.sender):
            return int(payment["id"])
    is_plausible = len(payments) == 1 and payments[0]["category"] not in ("groceries", "eating out", "shopping")
    return int(payments[0]["id"]) if is_plausible and _is_telling(bill.units or 0) else None


def _names_the_sender(words: str, sender: str) -> bool:
    names = [word for word in bare_words(sender).split() if len(word) > 2 and word not in _COMMON]
    paid_to = [word for word in words.split() if len(word) > 3 and word not in _COMMON]
    return any(f" {name} " in words or any(word in name or name in word for word in paid_to) for name in names)


def _is_telling(units: int) -> bool:
    """Small amounts, round ones and those that end in .99 are often met by chance."""
    cent = UNIT // 100
    return units > 20 * UNIT and units % (5 * cent) != 0 and units % UNIT != 99 * cent


async def latest(ctx: Ctx, most: int) -> list[Bill]:
    """The open ones first."""
    return await BILLS.select(ctx, "true ORDER BY (ticked OR paid_by NOT NULL), day DESC LIMIT ?", most)


async def still_open(ctx: Ctx) -> list[Bill]:
    oldest = (ctx.today() - OLDEST_BILL).isoformat()
    return await BILLS.select(ctx, "paid_by IS NULL AND NOT ticked AND day >= ? ORDER BY day", oldest)
