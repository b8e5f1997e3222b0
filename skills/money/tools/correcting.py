"""What the person decides: categories, budgets, names, and what needs no more attention."""

from __future__ import annotations

from typing import Annotated

from pydantic import Field

from pulse_tui.sdk import BadInput, Claim, Effect, Intent, NotFound, NumberOrWords, Pack, Result, count, one_line

from .. import budgets, settling, sorting
from ..accounts import LONGEST_NAME
from ..amounts import checked_currency, shown
from ..categories import INCOME, TRANSFERS, UNCATEGORISED, meant_by
from ..formats.cells import lone_amount
from ..notifying import tell_news
from ..settings import Ctx
from ..store import ACCOUNTS, BILLS, BUDGETS, FINDINGS, RULES, TRANSACTIONS, account_names, categories_in_use
from ..totals import EVERYTHING, rule_words

LONGEST_CATEGORY = 40
Category = Annotated[str, Field(description="Such as groceries, eating out, transfers, or a new one.")]
OnlyThis = Annotated[bool, Field(description="Only this transaction, and not its payee's others.")]

part = Pack()


@part.tool(
    effect=Effect.STORE, silences=True, title="File {payee} under {category}", claims=Claim.OTHER, shows=(), undo=RULES
)
async def categorise(ctx: Ctx, payee: NumberOrWords, category: Category, only_this: OnlyThis = False) -> Result:
    """Put a payee's bank transactions in a category, now and from now on. Name the payee, or a transaction's number."""
    name = await _one_category(ctx, category)
    target: dict[str, object] = {"payee": None, "words": None, "only": None}
    if isinstance(payee, int):
        transaction = await TRANSACTIONS.get(ctx, payee)
        is_single = only_this or not transaction.payee_key
        target |= {"only": payee} if is_single else {"payee": transaction.payee_key}
    elif only_this:
        raise BadInput(
            "Give the transaction's number.", "money_list shows it.", for_person="Find it with: pulse money list"
        )
    elif not rule_words(payee).strip():
        raise BadInput("Name the payee by a word without digits.")
    else:
        target["words"] = rule_words(payee)
    async with ctx.db.transaction():
        # A correction of this one row would otherwise outrank what the person has just said of its payee.
        sql = "SELECT id FROM money_rules WHERE NOT by_model AND (payee = ? OR words = ? OR only = ?)"
        for rule in await ctx.db.column(sql, target["payee"], target["words"], payee):
            await RULES.delete(ctx, rule)
        await RULES.insert(ctx, **target, category=name, by_model=False, outside=ctx.outside)
        await settling.settle_all(ctx)
    await tell_news(ctx)
    if target["only"]:
        return Result({"category": name, "transactions": 1}, f"Transaction {payee} is now in {name}.")
    sql = "SELECT count(*) FROM money_transactions WHERE payee_key = ? OR instr(words, ?)"
    changed = await ctx.db.value(sql, target["payee"], target["words"])
    whose = f"The payee of transaction {payee}" if isinstance(payee, int) else f"'{payee}'"
    receipt = f"{whose} is now in {name}: {count(changed, 'transaction')} so far, and any that come later."
    return Result({"category": name, "transactions": changed}, receipt)


async def _one_category(ctx: Ctx, text: str) -> str:
    meant = meant_by(text, await categories_in_use(ctx))
    if meant[1:]:
        raise BadInput(f"'{text}' stands for {' and '.join(meant)}.", "Which of them is meant?")
    name = meant[0] if meant else " ".join(text.lower().split())
    if not 0 < len(name) <= LONGEST_CATEGORY:
        hint = "money_remove_rule takes a rule back."
        raise BadInput(
            f"Name a category, in at most {LONGEST_CATEGORY} characters.",
            hint,
            for_person="To take a rule back, use: pulse money remove-rule",
        )
    return name


@part.tool(effect=Effect.READ, title="List the rules for categories", outside_content=True)
async def rules(ctx: Ctx) -> Result:
    """List the rules by which payees are put in spending categories."""
    sql = """SELECT id, coalesce(payee, trim(words), 'transaction ' || only) AS matches, category,
                 iif(by_model, 'a model', 'you') AS made_by
             FROM money_rules WHERE category != '' ORDER BY by_model, id DESC"""
    rows = await ctx.db.all(sql)
    return Result(rows, "" if rows else "You have made no rule. The built-in words decide.")


@part.tool(effect=Effect.STORE, silences=True, title="Remove category rule {id}", claims=Claim.OTHER, undo=RULES)
async def remove_rule(ctx: Ctx, id: int) -> Result:
    """Remove a rule that puts a payee in a spending category."""
    if not await RULES.state(ctx, id):
        raise NotFound(
            f"There is no rule {id}.",
            "money_rules gives their numbers.",
            for_person="List them with: pulse money rules",
        )
    async with ctx.db.transaction():
        await RULES.delete(ctx, id)
        await settling.settle_all(ctx)
    return Result({"id": id}, f"Removed rule {id}.")


@part.tool(
    effect=Effect.STORE, silences=True, title="Have a model sort new payees", claims=Claim.OTHER, time_limit="30m"
)
async def sort(ctx: Ctx) -> Result:
    """Have a model put the payees that have no spending category into one. It sees their names, and no amounts."""
    known, asked = await sorting.sort_new(ctx)
    await tell_news(ctx)
    receipt = f"The model sorted {known:,} of {count(asked, 'new payee')}." if asked else "There is no new payee."
    return Result({"sorted": known, "payees": asked}, receipt, without_effect=not known)


@sort.inspect
async def _sorting(ctx: Ctx) -> Intent:
    """Unless the setting gives consent, the person is shown what would be sent."""
    if not ctx.has_model:
        raise BadInput(
            "No model is set up.",
            "Sort a payee yourself with money_categorise.",
            for_person="Sort a payee yourself with: pulse money categorise",
        )
    if ctx.settings.sort_with_model or not (payees := await sorting.new_payees(ctx)):
        return Intent()
    names = "\n".join(payees)
    reason = f"the model would see the names of {count(len(payees), 'payee')}"
    return Intent(must_ask=reason, preview=names, fingerprint=names)


@part.tool(
    effect=Effect.STORE,
    silences=True,
    title="Set the budget for {category} to {amount}",
    claims=Claim.OTHER,
    shows=(),
    undo=BUDGETS,
)
async def budget(
    ctx: Ctx,
    category: Annotated[str, Field(description="Such as food or transport; total for all spending.")],
    amount: Annotated[str, Field(description="For a month, such as 300 or 300 EUR. 0 removes the budget.")],
    currency: str = "",
) -> Result:
    """Set, change or remove a monthly budget for the person's spending. Not for Pulse's own model costs."""
    name, categories = await _budgeted(ctx, category)
    units, written_currency = lone_amount(amount.strip())
    if units is None or units < 0:
        raise BadInput(f"'{amount}' is not an amount.", "Write it like 300 or 300.50.")
    stated = checked_currency(currency) if currency.strip() else written_currency
    sql = "SELECT id, currency FROM money_budgets WHERE name = ?1 AND (?2 IS NULL OR coalesce(currency, ?2) = ?2)"
    old = await ctx.db.one(sql, name, stated)
    if not units:
        if not old:
            raise NotFound(
                f"There is no budget for {name}.",
                "money_budgets lists them.",
                for_person="List them with: pulse money budgets",
            )
        await BUDGETS.delete(ctx, old["id"])
        return Result({"category": name}, f"Removed the budget for {name}.")
    code = stated or (old["currency"] if old else await _main_currency(ctx))
    if old:
        await BUDGETS.update(ctx, old["id"], units=units, currency=code)
    else:
        new = {"name": name, "categories": categories, "since": str(ctx.today()), "outside": ctx.outside}
        await BUDGETS.insert(ctx, units=units, currency=code, **new)
    standings = await budgets.standings(ctx, ctx.today())
    standing = next(each for each in standings if (each.name, each.limit) == (name, units))
    await tell_news(ctx)
    receipt = f"The budget for {name} is {shown(units, code)} a month. {standing}"
    return Result({"category": name, "currency": code}, receipt)


async def _budgeted(ctx: Ctx, text: str) -> tuple[str, tuple[str, ...]]:
    if text.strip().lower() in EVERYTHING:
        return "total", ()
    in_use = [name for name in await categories_in_use(ctx) if name not in (INCOME, TRANSFERS)]
    meant = meant_by(text, in_use)
    if not meant or meant[0] in (INCOME, TRANSFERS):
        built_in = ", ".join(name for name in in_use if meant_by(name, ()))
        hint = f"Put a payee in it first with money_categorise, or choose from: total, food, {built_in}."
        raise NotFound(
            f"'{text}' is not a category of spending.",
            hint,
            for_person=f"Put a payee in it with `pulse money categorise`, or choose from: total, food, {built_in}.",
        )
    return "food" if meant[1:] else meant[0] or UNCATEGORISED, meant


async def _main_currency(ctx: Ctx) -> str | None:
    sql = """SELECT currency FROM (SELECT currency FROM money_transactions ORDER BY day DESC LIMIT 500)
             GROUP BY 1 ORDER BY count(*) DESC LIMIT 1"""
    return await ctx.db.value(sql) or ctx.settings.currency


@part.tool(effect=Effect.STORE, silences=True, title="Dismiss finding {id}", claims=Claim.OTHER, undo=FINDINGS)
async def dismiss(ctx: Ctx, id: int) -> Result:
    """Put away a price rise, double charge or unusual payment that the person says is fine."""
    await FINDINGS.update(ctx, (await FINDINGS.get(ctx, id)).id, dismissed=True)
    return Result({"id": id}, f"Finding {id} is put away.")


@part.tool(effect=Effect.STORE, silences=True, title="Tick off bill {id}", claims=Claim.OTHER, undo=BILLS)
async def tick_off(ctx: Ctx, id: int) -> Result:
    """Tick off a bill that the person paid in a way that no bank statement shows. It pays nothing."""
    await BILLS.update(ctx, (await BILLS.get(ctx, id)).id, ticked=True)
    return Result({"id": id}, f"Bill {id} is ticked off.")


@part.tool(effect=Effect.STORE, silences=True, title="Call account {id} {name}", claims=Claim.OTHER, undo=ACCOUNTS)
async def rename_account(ctx: Ctx, id: int, name: str) -> Result:
    """Give a bank account another name."""
    names = await account_names(ctx)
    name = one_line(name, LONGEST_NAME)
    if names.pop(id, None) is None:
        raise NotFound(
            f"There is no account {id}.",
            "money_accounts gives their numbers.",
            for_person="List them with: pulse money accounts",
        )
    if not name or name.casefold() in map(str.casefold, names.values()):
        raise BadInput("Give a name that no other account has.")
    await ACCOUNTS.update(ctx, id, name=name, is_named=True)
    return Result({"id": id, "name": name}, f"Account {id} is now called {name}.")
