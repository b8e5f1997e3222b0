"""Working out what each row is: its category, and whether it is spending, income, a transfer or a refund."""

from __future__ import annotations

import json
from collections import Counter
from datetime import date, timedelta

from pulse_tui.sdk import Pack

from . import bills, findings
from .settings import Ctx

TRANSFER_DAYS = 5
REFUND_DAYS = 90
_MARGIN = timedelta(days=2 * TRANSFER_DAYS)
_ALWAYS = date(1900, 1, 1)

# Each row by itself: a correction of that row, then the newest of the person's rules, its words, and the model.
_RESET = """
    WITH candidates AS MATERIALIZED (
        SELECT id, units, neutral, says_refund, guess,
            (SELECT category FROM money_rules WHERE only = own.id) AS corrected,
            (SELECT category FROM money_rules AS rule
             WHERE by_model = 0 AND (rule.payee = own.payee_key OR instr(own.words, rule.words))
             ORDER BY +id DESC LIMIT 1) AS ruled,
            (SELECT nullif(category, '') FROM money_rules WHERE by_model = 1 AND payee = own.payee_key) AS sorted
        FROM money_transactions AS own
        WHERE day >= ?1 OR (day >= ?2 AND link IN (SELECT id FROM money_transactions WHERE day >= ?1))
    ), categorised AS (
        SELECT *, coalesce(corrected, ruled, nullif(guess, ''), sorted, '') AS category,
            CASE WHEN corrected IS NOT NULL THEN 'correction' WHEN ruled IS NOT NULL THEN 'rule'
                 WHEN guess != '' THEN 'words' WHEN sorted IS NOT NULL THEN 'model' ELSE '' END AS decided_by
        FROM candidates
    ), sorted AS (
        SELECT id, category, decided_by,
            CASE WHEN neutral THEN 'neutral' WHEN category = 'transfers' THEN 'transfer'
                 WHEN units < 0 THEN 'spending' WHEN category IN ('', 'income') THEN 'income'
                 WHEN decided_by = 'correction' OR (says_refund AND category != 'taxes') THEN 'refund'
                 ELSE 'income' END AS kind
        FROM categorised
    )
    UPDATE money_transactions AS old
    SET category = new.category, decided_by = new.decided_by, kind = new.kind, link = NULL
    FROM sorted AS new
    WHERE new.id = old.id AND (old.link NOT NULL
        OR (old.category, old.decided_by, old.kind) != (new.category, new.decided_by, new.kind))"""

_IS_OPEN = "{0}.link IS NULL AND ({0}.category = 'transfers' OR {0}.decided_by NOT IN ('correction', 'rule'))"
_IS_NEAR = f"""other.day BETWEEN date(own.day, '-{TRANSFER_DAYS} days') AND date(own.day, '+{TRANSFER_DAYS} days')
               AND coalesce(other.currency = own.currency, true)"""
_CHOICES = "json_group_array(json_array(other.id, abs(julianday(other.day) - julianday(own.day))))"
# Equal and opposite amounts can be chance, so the words must agree too. Within one account they must on both sides:
# two statements that name no account may have been taken for one.
_TRANSFERS = f"""
    SELECT own.id, (
        SELECT {_CHOICES} FROM money_transactions AS other INDEXED BY money_transactions_units
        WHERE other.units = -own.units AND {_IS_NEAR} AND {_IS_OPEN.format("other")} AND NOT other.neutral AND CASE
            WHEN other.category = 'transfers' AND own.category = 'transfers' THEN true
            WHEN other.account = own.account
            THEN other.origin != own.origin AND own.says_transfer AND other.says_transfer
            WHEN own.says_transfer AND other.says_transfer THEN true
            WHEN own.category NOT IN ('', 'transfers') OR other.category NOT IN ('', 'transfers') THEN false
            ELSE own.says_transfer OR other.says_transfer OR 'transfers' IN (own.category, other.category)
                OR own.payee_key = other.payee_key END
    ) AS choices
    FROM money_transactions AS own
    WHERE day >= ? AND +units > 0 AND NOT neutral AND NOT says_refund AND category != 'income'
        AND {_IS_OPEN.format("own")} AND choices != '[]'"""
_THROUGH_WALLETS = f"""
    SELECT own.id, (
        SELECT {_CHOICES} FROM money_transactions AS other INDEXED BY money_transactions_units
        WHERE other.units IN (own.units, -own.units) AND (other.units = own.units OR other.neutral) AND {_IS_NEAR}
            AND other.account IN (SELECT id FROM money_accounts WHERE is_wallet)
    ) AS choices
    FROM money_transactions AS own
    WHERE day >= ? AND says_wallet AND link IS NULL AND decided_by != 'correction'
        AND account NOT IN (SELECT id FROM money_accounts WHERE is_wallet) AND choices != '[]'"""
_PURCHASES = f"""
    SELECT json_group_array(json_array(id, units, neutral)) FROM (
        SELECT id, units, neutral FROM money_transactions AS other INDEXED BY money_transactions_{{index}}
        WHERE other.day BETWEEN date(own.day, '-{REFUND_DAYS} days') AND own.day AND other.units < 0
            AND kind IN ('spending', 'neutral') AND coalesce(other.currency = own.currency, true) AND {{condition}}
        ORDER BY other.day DESC LIMIT 5)"""
_OF_ITS_AMOUNT = _PURCHASES.format(
    index="units",
    condition="""other.units = -own.units AND (other.payee_key = own.payee_key AND own.payee_key != ''
                 OR own.says_refund AND other.account = own.account)""",
)
_OF_MORE = _PURCHASES.format(index="payee", condition="other.payee_key = own.payee_key AND other.units < -own.units")
# Part of a purchase comes back from a shop. From a person, or a payee that nothing is known of, it has to say so.
_MAY_BE_PARTIAL = "payee_key != '' AND (says_refund OR category NOT IN ('', 'cash', 'housing') AND NOT says_transfer)"
_REFUNDS = f"""
    WITH received AS MATERIALIZED (
        SELECT id, day, units, ({_OF_ITS_AMOUNT}) AS whole, iif({_MAY_BE_PARTIAL}, ({_OF_MORE}), '[]') AS partial
        FROM money_transactions AS own
        WHERE day >= ? AND +units > 0 AND link IS NULL AND kind != 'transfer' AND category != 'income'
            AND (says_refund OR NOT neutral) AND decided_by != 'correction'
    )
    SELECT * FROM received WHERE whole != '[]' OR partial != '[]' ORDER BY day"""

part = Pack()


@part.reconcile
async def settle_all(ctx: Ctx) -> None:
    await settle(ctx, _ALWAYS)


async def settle(ctx: Ctx, first: date) -> None:
    """After the rows from this day on have changed. Earlier ones are left alone, so an import's cost stays flat."""
    start = (first - _MARGIN).isoformat()
    reach = (first - 2 * _MARGIN).isoformat()
    async with ctx.db.transaction():
        await ctx.db.write(_RESET, start, reach)
        await _match_wallets(ctx, reach)
        await _match_transfers(ctx, reach)
        await _match_refunds(ctx, reach)
        await findings.refresh(ctx)
        await bills.match(ctx)


async def _nearest_pairs(ctx: Ctx, sql: str, since: str, taken: set[int]) -> list[tuple[int, int]]:
    """Each row is in one pair at most, and the closest days go first."""
    rows = await ctx.db.all(sql, since)
    pairs = []
    for _, own, other in sorted((days, row["id"], id) for row in rows for id, days in json.loads(row["choices"])):
        if own not in taken and other not in taken:
            taken |= {own, other}
            pairs.append((own, other))
    return pairs


async def _mark_transfers(ctx: Ctx, pairs: list[tuple[int, int]]) -> None:
    sql = "UPDATE money_transactions SET link = ?2, kind = 'transfer', category = 'transfers' WHERE id = ?1"
    await ctx.db.write_many(sql, pairs)


async def _match_wallets(ctx: Ctx, since: str) -> None:
    """A card's payment through Alipay or WeChat Pay is in both statements. The wallet's row says more, and counts."""
    if await ctx.db.one("SELECT 1 FROM money_accounts WHERE is_wallet"):
        sql = "SELECT link FROM money_transactions WHERE day >= date(?, '-10 days') AND says_wallet AND link NOT NULL"
        taken = set(await ctx.db.column(sql, since))
        await _mark_transfers(ctx, await _nearest_pairs(ctx, _THROUGH_WALLETS, since, taken))


async def _match_transfers(ctx: Ctx, since: str) -> None:
    pairs = await _nearest_pairs(ctx, _TRANSFERS, since, set())
    await _mark_transfers(ctx, pairs + [(other, own) for own, other in pairs])


async def _match_refunds(ctx: Ctx, since: str) -> None:
    """No purchase is refunded for more than it cost. The refund of a closed order takes back nothing."""
    sql = f"""SELECT link, sum(units) AS units FROM money_transactions
              WHERE day >= date(?, '-{REFUND_DAYS} days') AND kind IN ('refund', 'neutral') AND link NOT NULL
              GROUP BY 1"""
    refunded = Counter({row["link"]: row["units"] for row in await ctx.db.all(sql, since)})
    matched = []
    for refund in await ctx.db.all(_REFUNDS, since):
        for purchase, units, is_closed in json.loads(refund["whole"]) + json.loads(refund["partial"]):
            if refunded[purchase] + refund["units"] <= -units:
                refunded[purchase] += refund["units"]
                matched.append((refund["id"], purchase, "neutral" if is_closed else "refund"))
                break
    sql = """UPDATE money_transactions SET link = ?2, kind = iif(neutral, ?3, 'refund'),
                 category = (SELECT category FROM money_transactions WHERE id = ?2) WHERE id = ?1"""
    await ctx.db.write_many(sql, matched)
