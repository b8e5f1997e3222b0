"""Questions about the transactions. Each answer's figures are computed here, and a model only repeats them."""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from datetime import date
from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import Effect, Pack, Result, Spent, count

from .. import budgets as budgeting
from .. import findings as found
from ..amounts import exact, plain
from ..bills import latest as latest_bills
from ..categories import INCOME, TRANSFERS, UNCATEGORISED
from ..periods import ALWAYS, Period, period_named
from ..recurring import RHYTHMS
from ..report import last_week, report_on
from ..settings import SOURCE, Ctx
from ..store import TRANSACTIONS, Kind, Transaction, account_names
from ..totals import NO_STATEMENTS, Selection, gap_in, in_words, selection_for, spent, spent_in_words, totals_in_words

MOST_FOR_A_MODEL = 15
About = Annotated[str, Field(description="A category such as food, or a payee. Leave it out for everything.")]
When = Annotated[str, Field(description="As the person said it, such as March, last month or 2027.")]
Limit = Annotated[int, Field(ge=0, description="0 for all.")]
_WHY = {
    "correction": "You set it for this transaction.",
    "rule": "By a rule of yours.",
    "words": "By its words, or the bank's category.",
    "model": "A model sorted its payee.",
    "neutral": "The statement says that it is neither income nor spending.",
}

part = Pack()


def _period(ctx: Ctx, text: str, usual: Period) -> Period:
    return period_named(text, ctx.today()) if text.strip() else usual


async def selected(
    ctx: Ctx, period: Period, selection: Selection, order: str = "day DESC, id DESC", limit: int = 0
) -> list[Transaction]:
    condition = f"day BETWEEN ? AND ? AND {selection.condition} AND {selection.counted} ORDER BY {order} LIMIT ?"
    return await TRANSACTIONS.select(ctx, condition, *period.bounds, *selection.arguments, limit or -1)


async def _rows(ctx: Ctx, transactions: list[Transaction]) -> list[dict[str, object]]:
    accounts = await account_names(ctx)
    rows = [each.listed(accounts) for each in transactions]
    if ctx.by_model:
        return [{name: row[name] for name in ("id", "date", "payee", "amount", "currency")} for row in rows]
    return rows


@part.tool(effect=Effect.READ, title="Add up spending", shows=("about", "period"))
async def spending(ctx: Ctx, about: About = "", period: When = "this month") -> Result:
    """Say how much the person spent, on a category or at a payee, with the transactions behind it. Also for income."""
    days = _period(ctx, period, Period.month_of(ctx.today()))
    selection = await selection_for(ctx, about)
    totals = await spent(ctx, days, selection)
    rows = await selected(ctx, days, selection, "abs(units) DESC", MOST_FOR_A_MODEL if ctx.by_model else 0)
    number = sum(total.transactions for total in totals)
    amount = totals_in_words(totals, sign=-1 if selection.name == INCOME else 1) or "nothing"
    verb = {INCOME: "Received", TRANSFERS: "Moved between your accounts"}.get(selection.name)
    what = f" on {selection.name}" if selection.name and not verb else ""
    among = f", in {count(number, 'transaction')}" if number else ""
    sentences = [f"{verb or 'Spent'} {amount}{what} in {days}{among}.", await gap_in(ctx, days)]
    if number > len(rows):
        sentences.append(f"The {len(rows)} largest are shown.")
    if what and not selection.name.startswith(("'", UNCATEGORISED)):
        without = await spent_in_words(ctx, days, Selection.of_categories("", [""]))
        sentences.append(without and f"Other spending of {without} has no category yet.")
    listed = await _rows(ctx, sorted(rows, key=lambda each: (each.day, each.id)))
    return Result(listed, " ".join(filter(None, sentences)), SOURCE if rows else "")


@part.tool(effect=Effect.READ, title="Add up spending by category", shows=("period",))
async def totals(ctx: Ctx, period: When = "this month") -> Result:
    """Say where the person's money went: what was spent in each category."""
    days = _period(ctx, period, Period.month_of(ctx.today()))
    sums = await spent(ctx, days)
    rows = [
        {"category": category, "spent": plain(units, total.currency), "currency": total.currency}
        for total in sums
        for category, units in total.by_category.items()
    ]
    amount = totals_in_words(sums) or "nothing"
    return Result(rows, f"Spent {amount} in {days}. {await gap_in(ctx, days)}".strip(), SOURCE if rows else "")


@part.tool(effect=Effect.READ, name="list", title="List transactions", shows=("about", "period"))
async def list_transactions(ctx: Ctx, about: About = "", period: When = "", limit: Limit = 50) -> Result:
    """List bank transactions, the newest first. Not for a total: use money_spending."""
    selection = replace(await selection_for(ctx, about), counted="true")
    days = _period(ctx, period, ALWAYS)
    most = MOST_FOR_A_MODEL if ctx.by_model else limit
    rows = await selected(ctx, days, selection, limit=most and most + 1)
    if not rows:
        return Result([], await gap_in(ctx, days) or "There is no such transaction.")
    receipt = f"These are the latest {most}." if most and rows[most:] else ""
    return Result(await _rows(ctx, rows[: most or None]), receipt, SOURCE)


@part.tool(effect=Effect.READ, title="Show transaction {id}", outside_content=True)
async def show(ctx: Ctx, id: int) -> dict[str, object]:
    """Show one bank transaction, with why it has its category and what it was matched with."""
    transaction = await TRANSACTIONS.get(ctx, id)
    details = {"memo": transaction.memo, "pending": transaction.pending, "why": await why(ctx, transaction)}
    return transaction.listed(await account_names(ctx)) | details


async def why(ctx: Ctx, transaction: Transaction) -> str:
    if transaction.link is None:
        return _WHY.get("neutral" if transaction.neutral else transaction.decided_by, "")
    other = await TRANSACTIONS.get(ctx, transaction.link)
    relation = "It is the same money as" if transaction.kind is Kind.TRANSFER else "It refunds"
    account = (await account_names(ctx))[other.account]
    return f"{relation} transaction {other.id} of {other.day} in {account}: {other.title}."


@part.tool(effect=Effect.READ, title="Write a report on spending", outside_content=True, shows=("period",))
async def report(ctx: Ctx, period: When = "") -> str:
    """A report on the person's money with charts, budgets and findings. Without a period, it is of the past week."""
    return await report_on(ctx, _period(ctx, period, last_week(ctx)))


@part.tool(effect=Effect.READ, title="List the budgets", shows=())
async def budgets(ctx: Ctx, month: When = "") -> Result:
    """Say how each monthly budget stands, and how much of it is left."""
    standings = await budgeting.standings(ctx, _period(ctx, month, Period.month_of(ctx.today())).last)
    rows = [
        {
            "category": each.name,
            "budget": plain(each.limit, each.currency),
            "spent": plain(each.spent, each.currency),
            "left": plain(each.limit - each.spent, each.currency),
            "currency": each.currency,
        }
        for each in standings
    ]
    receipt = await gap_in(ctx, standings[0].month) if rows else "No budget is set."
    return Result(rows, receipt, next((each.outside for each in standings if each.outside), ""))


@part.tool(effect=Effect.READ, title="List the subscriptions", outside_content=True)
async def subscriptions(ctx: Ctx) -> Result:
    """List the subscriptions and other regular payments in the bank statements, with what they cost in a year."""
    yearly: Counter[str | None] = Counter()
    rows = []
    for each in await found.subscriptions(ctx):
        yearly[each.currency] += each.units * RHYTHMS[each.every].a_year
        rows.append(
            {
                "id": each.id,
                "payee": each.payee,
                "amount": plain(each.units, each.currency),
                "currency": each.currency,
                "every": each.every,
                "next": each.due,
                "reason": f"{each.times} times since {each.since}",
            }
        )
    return Result(rows, f"They come to {in_words(yearly)} a year." if rows else "No regular payment was found.")


@part.tool(effect=Effect.READ, title="List what was found in the statements", outside_content=True, shows=())
async def findings(ctx: Ctx, period: When = "", limit: Limit = 50) -> Result:
    """List price rises, double charges, unusual spending and new subscriptions, each with its reason."""
    days = _period(ctx, period, ALWAYS)
    newest = (await found.between(ctx, days.first, days.last))[: MOST_FOR_A_MODEL if ctx.by_model else limit or None]
    rows = [
        {"id": each.id, "date": each.day, "kind": each.kind, "reason": each.reason, "transaction": each.charge}
        for each in newest
    ]
    return Result(rows, "" if rows else "Nothing stands out in the statements.")


@part.tool(effect=Effect.READ, title="List the bills", outside_content=True)
async def bills(ctx: Ctx) -> Result:
    """List the bills that came by mail, and whether a bank statement shows each as paid."""
    rows = [
        {
            "id": each.id,
            "date": each.day,
            "from": each.sender,
            "subject": each.subject,
            "amount": each.units and plain(each.units, each.currency),
            "currency": each.currency,
            "paid": each.is_paid,
            "transaction": each.paid_by,
        }
        for each in await latest_bills(ctx, 100)
    ]
    return Result(rows, "" if rows else "No bill has been seen in the mail.")


@part.tool(effect=Effect.READ, title="List the bank accounts", outside_content=True)
async def accounts(ctx: Ctx) -> Result:
    """List the bank accounts that statements were imported for, and the days that each covers."""
    sql = """SELECT account AS id, name, currency, count(*) AS transactions, min(day) AS first, max(day) AS last
             FROM money_transactions JOIN money_accounts ON money_accounts.id = account GROUP BY 1, 3 ORDER BY 2"""
    rows = await ctx.db.all(sql)
    return Result(rows, "" if rows else NO_STATEMENTS)


@part.lookup
async def spent_between(ctx: Ctx, first: date, last: date, without_recurring: bool) -> list[Spent]:
    regular = """category IN ('housing', 'utilities', 'insurance', 'taxes') OR payee_key IN (
                     SELECT payee_key FROM money_subscriptions CROSS JOIN money_transactions USING (id))"""
    selection = Selection(
        condition=f"NOT ({regular})" if without_recurring else "true",
    )
    return [
        Spent(
            currency=total.currency,
            total=exact(total.units, total.currency),
            by_category={name: exact(units, total.currency) for name, units in total.by_category.items()},
            transactions=total.transactions,
        )
        for total in await spent(ctx, Period(first, last), selection)
    ]
