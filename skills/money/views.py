"""The pack's views in the Desk."""

from __future__ import annotations

from collections.abc import Mapping
from datetime import date
from typing import Any

from dateutil.relativedelta import relativedelta

from pulse_tui.sdk import Chart, Pack, Page, ViewAction, ViewField

from . import bills, budgets, findings
from .amounts import UNIT, plain, shown
from .categories import UNCATEGORISED
from .periods import ALWAYS, Period, short_day
from .recurring import RHYTHMS
from .report import MOST_BARS, report_on
from .settings import Ctx
from .store import BILLS, FINDINGS, TRANSACTIONS, Transaction, account_names, covered
from .tools import asking, correcting
from .tools.exporting import export
from .tools.importing import import_file
from .totals import Selection, income_in_words, rule_words, spent, spent_in_words, totals_in_words

MOST_ON_DESK = 500
_MONTHS = 24
_EVERY_KIND = Selection(counted="true")
_IMPORT = ViewAction(
    import_file,
    "i",
    "import",
    asks=("dates", "spending", "year", "columns", "currency"),
    on_row=False,
    fields={"file": ViewField("File", "~/Downloads/statement.csv. The rest only if Pulse asks for it.")},
)

part = Pack()


def _chart(title: str, units: Mapping[str, int], currency: str | None) -> Chart:
    bars = {name: max(each, 0) / UNIT for name, each in units.items()}
    return Chart(title, bars, {name: shown(each, currency) for name, each in units.items()})


async def _latest_month(ctx: Ctx) -> Period:
    span = await covered(ctx)
    return Period.month_of(min(span[1], ctx.today()) if span else ctx.today())


async def _by_category(ctx: Ctx) -> Chart:
    month = await _latest_month(ctx)
    if not (totals := await spent(ctx, month)):
        return Chart("", {})
    largest = dict(list(totals[0].by_category.items())[:5])
    return _chart(f"{month}: {totals_in_words(totals)}", largest, totals[0].currency)


async def _transaction_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    each = await TRANSACTIONS.get(ctx, row["id"])
    fields = {
        "Amount": shown(each.units, each.currency),
        "Date": each.day,
        "Account": (await account_names(ctx))[each.account],
        "Counts as": f"{each.kind}, pending" if each.pending else each.kind,
        "Category": each.category or UNCATEGORISED,
        "Why": await asking.why(ctx, each),
    }
    return Page(each.payee or "No payee", fields, each.memo)


def _row(each: Transaction, accounts: Mapping[int, str]) -> dict[str, object]:
    return {
        "id": each.id,
        "date": each.day,
        "payee": each.payee,
        "amount": shown(each.units, each.currency),
        "category": each.category or (UNCATEGORISED if each.kind == "spending" else each.kind),
        "account": accounts[each.account],
        "_category": each.category,
        "_words": each.memo,
    }


async def _search(ctx: Ctx, words: str) -> list[dict[str, object]]:
    typed = rule_words(words).strip() or words
    selection = Selection("", "(instr(words, ?) OR category = ?)", (typed, typed), counted="true")
    accounts = await account_names(ctx)
    return [_row(each, accounts) for each in await asking.selected(ctx, ALWAYS, selection, limit=MOST_ON_DESK)]


@part.view(
    "Transactions",
    empty="No statement yet. i imports one: CSV, XLSX, OFX, CAMT.053 or MT940.",
    detail=asking.show,
    page=_transaction_page,
    chart=_by_category,
    search=_search,
    filters=("category", "account"),
    named_by="payee",
    actions=[
        ViewAction(correcting.categorise, "c", "category", asks=("category", "only_this"), takes={"payee": "id"}),
        _IMPORT,
        ViewAction(export, "e", on_row=False, fields={"file": ViewField("File", "money.csv, .journal or .beancount")}),
    ],
)
async def transactions(ctx: Ctx) -> list[dict[str, object]]:
    accounts = await account_names(ctx)
    return [_row(each, accounts) for each in await asking.selected(ctx, ALWAYS, _EVERY_KIND, limit=MOST_ON_DESK)]


async def _recent_months(ctx: Ctx, most: int) -> list[Period]:
    if not (span := await covered(ctx)):
        return []
    months = (Period.month_of(span[1] - relativedelta(months=back)) for back in range(most))
    return [month for month in months if month.last >= span[0]]


async def _by_month(ctx: Ctx) -> Chart:
    totals = {month: await spent(ctx, month) for month in await _recent_months(ctx, MOST_BARS - 2)}
    currency = next((sums[0].currency for sums in totals.values() if sums), None)
    units = {
        f"{month.first:%b %Y}": sum(total.units for total in sums if total.currency == currency)
        for month, sums in totals.items()
    }
    return _chart("Spent by month", units, currency)


async def _month_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    title, _, body = (await report_on(ctx, Period.month_of(date.fromisoformat(row["id"])))).partition("\n")
    return Page(title, body=body.strip("\n"))


@part.view(
    "Months",
    empty="No statement yet. i imports one.",
    page=_month_page,
    chart=_by_month,
    named_by="month",
    actions=[_IMPORT],
)
async def months(ctx: Ctx) -> list[dict[str, object]]:
    rows: list[dict[str, object]] = []
    for month in await _recent_months(ctx, _MONTHS):
        out = await spent_in_words(ctx, month)
        came_in = await income_in_words(ctx, month)
        rows.append({"id": month.first.isoformat(), "month": str(month), "spent": out, "came_in": came_in})
    return rows


async def _used(ctx: Ctx) -> Chart:
    shares = {each.name: max(each.spent, 0) * 100 // each.limit for each in await budgets.standings(ctx, ctx.today())}
    return Chart(f"Used in {ctx.today():%B}", shares, {name: f"{share}%" for name, share in shares.items()})


async def _budget_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    standing = next(each for each in await budgets.standings(ctx, ctx.today()) if each.id == row["id"])
    rows = await asking.selected(ctx, standing.month, standing.selection, limit=50)
    lines = [f"{short_day(each.day)}  {each.title}" for each in rows if each.currency == standing.currency]
    return Page(str(standing), body="\n".join(lines))


@part.view(
    "Budgets",
    empty="No budget yet. a sets one for a month, such as 400 for food.",
    page=_budget_page,
    chart=_used,
    named_by="category",
    actions=[
        ViewAction(correcting.budget, "a", "add", on_row=False),
        ViewAction(correcting.budget, "e", "change", asks=("amount",)),
        ViewAction(correcting.budget, "x", "remove", given={"amount": "0"}, takes={"currency": "_currency"}),
    ],
)
async def budget_rows(ctx: Ctx) -> list[dict[str, object]]:
    return [
        {
            "id": each.id,
            "category": each.name,
            "budget": shown(each.limit, each.currency),
            "spent": shown(each.spent, each.currency),
            "left": shown(each.limit - each.spent, each.currency),
            "_amount": f"{plain(each.limit, each.currency)} {each.currency or ''}".strip(),
            "_currency": each.currency or "",
            "_attention": each.is_over,
        }
        for each in await budgets.standings(ctx, ctx.today())
    ]


async def _yearly(ctx: Ctx) -> Chart:
    found = await findings.subscriptions(ctx)
    currencies = [each.currency for each in found]
    currency = max(currencies, key=currencies.count, default=None)
    yearly = [(each.payee, each.units * RHYTHMS[each.every].a_year) for each in found if each.currency == currency]
    return _chart("Cost in a year", dict(sorted(yearly, key=lambda pair: -pair[1])[:5]), currency)


@part.view(
    "Subscriptions",
    empty="None found. It takes three months of statements to see one.",
    page=_transaction_page,
    chart=_yearly,
    named_by="payee",
)
async def subscriptions(ctx: Ctx) -> list[dict[str, object]]:
    return [
        {
            "id": each.id,
            "payee": each.payee,
            "amount": shown(each.units, each.currency),
            "every": each.every,
            "next": date.fromisoformat(each.due),
        }
        for each in await findings.subscriptions(ctx)
    ]


async def _finding_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    finding = await FINDINGS.get(ctx, row["id"])
    charge = await TRANSACTIONS.get(ctx, finding.charge)
    earlier = await TRANSACTIONS.select(ctx, "payee_key = ? ORDER BY day DESC LIMIT 12", charge.payee_key)
    lines = "\n".join(f"{each.day}  {shown(each.units, each.currency)}" for each in earlier)
    return Page(finding.kind.capitalize(), body=finding.reason, sections={charge.payee: lines})


@part.view(
    "Findings",
    empty="Nothing stands out. Price rises, double charges and unusual spending appear here.",
    page=_finding_page,
    filters=("kind",),
    named_by="reason",
    actions=[ViewAction(correcting.dismiss, "x", "it is fine")],
)
async def finding_rows(ctx: Ctx) -> list[dict[str, object]]:
    newest = (await findings.between(ctx, ALWAYS.first, ALWAYS.last))[:MOST_ON_DESK]
    return [{"id": each.id, "date": each.day, "kind": each.kind, "reason": each.reason} for each in newest]


async def _bill_page(ctx: Ctx, row: dict[str, Any]) -> Page:
    bill = await BILLS.get(ctx, row["id"])
    payment = await TRANSACTIONS.get(ctx, bill.paid_by) if bill.paid_by else None
    paid = f"{payment.day}: {payment.title}" if payment else "You ticked it off." if bill.ticked else "Not seen yet."
    return Page(bill.title, {"From": bill.sender, "Came": bill.day, "Message": bill.message, "Paid": paid})


@part.view(
    "Bills",
    empty="No bills. Those that come by mail appear here, and are ticked off when a statement shows them paid.",
    page=_bill_page,
    actions=[ViewAction(correcting.tick_off, "d", "paid")],
)
async def bill_rows(ctx: Ctx) -> list[dict[str, object]]:
    return [
        {
            "id": each.id,
            "date": each.day,
            "subject": each.subject,
            "amount": shown(each.units, each.currency) if each.units else "",
            "state": "paid" if each.is_paid else "open",
            "_attention": not each.is_paid,
        }
        for each in await bills.latest(ctx, MOST_ON_DESK)
    ]
