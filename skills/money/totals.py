"""Adding up what was spent. Every sum is of one currency."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from pulse_tui.sdk import NotFound

from .amounts import shown
from .categories import INCOME, TRANSFERS, UNCATEGORISED, meant_by
from .payees import bare_words
from .periods import Period
from .settings import Ctx
from .store import AMONG, IS_SPENT, categories_in_use, covered

NO_STATEMENTS = "No statement has been imported. Run: pulse money import FILE"
EVERYTHING = frozenset(("", "all", "everything", "total", "overall", "spending", "any", "全部", "总共"))


@dataclass(frozen=True)
class Selection:
    """Some of the transactions, as SQL."""

    name: str = ""
    condition: str = "true"
    arguments: tuple[object, ...] = ()
    counted: str = IS_SPENT

    @classmethod
    def of_categories(cls, name: str, categories: Sequence[str]) -> Selection:
        return cls(name, f"category {AMONG}", (list(categories),)) if categories else cls(name)


@dataclass
class Total:
    currency: str | None
    units: int = 0
    """Positive for spending."""
    transactions: int = 0
    by_category: dict[str, int] = field(default_factory=dict)
    """The largest first."""


async def selection_for(ctx: Ctx, about: str) -> Selection:
    """A category, or else words in a payee or a memo."""
    if about.strip().lower() in EVERYTHING:
        return Selection()
    in_use = await categories_in_use(ctx)
    categories = meant_by(about, in_use)
    if categories == (INCOME,):
        return Selection(INCOME, "kind = 'income'", counted="true")
    if categories == (TRANSFERS,):
        return Selection(TRANSFERS, "kind = 'transfer'", counted="units < 0")
    if categories:
        return Selection.of_categories(" and ".join(name or UNCATEGORISED for name in categories), categories)
    words = rule_words(about)
    if words.strip() and await ctx.db.one("SELECT 1 FROM money_transactions WHERE instr(words, ?)", words.rstrip()):
        return Selection(f"'{about.strip()}'", "instr(words, ?)", (words.rstrip(),))
    if not await covered(ctx):
        raise NotFound(NO_STATEMENTS)
    known = ", ".join(await ctx.db.column("SELECT DISTINCT guess FROM money_transactions WHERE guess != '' ORDER BY 1"))
    raise NotFound(f"No category or payee is called '{about}'.", f"The categories include: {known or 'groceries'}.")


def rule_words(text: str) -> str:
    """What to look for in a row's `words`: whole words, except in a script that has no spaces."""
    bare = bare_words(text)
    return bare if any("\u2e80" <= letter <= "\ud7ff" for letter in bare) else f" {bare} "


async def spent(ctx: Ctx, period: Period, selection: Selection | None = None) -> list[Total]:
    """The currency with the most transactions first."""
    selection = selection or Selection()
    sql = f"""SELECT currency, category, -sum(units) AS units, count(*) AS transactions FROM money_transactions
              WHERE day BETWEEN ? AND ? AND {selection.counted} AND {selection.condition}
              GROUP BY 1, 2 ORDER BY 3 DESC"""
    totals: dict[str | None, Total] = {}
    for row in await ctx.db.all(sql, *period.bounds, *selection.arguments):
        total = totals.setdefault(row["currency"], Total(row["currency"]))
        total.units += row["units"]
        total.transactions += row["transactions"]
        total.by_category[row["category"] or UNCATEGORISED] = row["units"]
    return sorted(totals.values(), key=lambda total: -total.transactions)


def in_words(sums: Mapping[str | None, int]) -> str:
    """'12.00 EUR and 300 JPY'. An amount of no known currency says so, beside others."""
    unknown = " in an unnamed currency" if len(sums) > 1 else ""
    return " and ".join(shown(units, currency) + ("" if currency else unknown) for currency, units in sums.items())


def totals_in_words(totals: Sequence[Total], *, sign: int = 1) -> str:
    return in_words({total.currency: sign * total.units for total in totals})


async def spent_in_words(ctx: Ctx, period: Period, selection: Selection | None = None) -> str:
    """Empty if nothing was spent."""
    return totals_in_words(await spent(ctx, period, selection))


async def income_in_words(ctx: Ctx, period: Period) -> str:
    return totals_in_words(await spent(ctx, period, Selection(counted="kind = 'income'")), sign=-1)


async def gap_in(ctx: Ctx, period: Period) -> str:
    """A sentence if the statements do not reach over all of the period that has passed."""
    if not (span := await covered(ctx)):
        return NO_STATEMENTS
    first, last = span
    if last < period.first or first > period.last:
        return f"The statements run from {first} to {last}."
    return f"The statements end on {last}." if (min(period.last, ctx.today()) - last).days > 3 else ""
