"""Having a model sort the payees that no rule knows. It sees only their names, without any word that has a digit."""

from __future__ import annotations

import json
from itertools import islice

from pydantic import BaseModel

from . import settling
from .categories import INCOME, TRANSFERS
from .settings import Ctx
from .store import categories_in_use

MOST_IN_A_BATCH = 25
MOST_PAYEES = 500
"""In one go. The rest wait for the next."""
_NEW = """SELECT payee_key FROM money_transactions
          WHERE category = '' AND kind = 'spending' AND payee_key != ''
              AND payee_key NOT IN (SELECT payee FROM money_rules WHERE by_model = 1)
          GROUP BY 1 ORDER BY count(*) DESC, 1 LIMIT ?"""
_TASK = """These are the payees on a bank statement. Give each payee's category, which is one of: {categories}.
Give the category unknown for a person, or if you do not know the business."""


class _Sorted(BaseModel):
    payee: str
    category: str


class _Answer(BaseModel):
    payees: list[_Sorted]


async def new_payees(ctx: Ctx) -> list[str]:
    return await ctx.db.column(_NEW, MOST_PAYEES)


async def sort_new(ctx: Ctx) -> tuple[int, int]:
    """How many were sorted, of how many. One that the model did not know is noted too, and never sent again."""
    payees = await new_payees(ctx)
    # A model's word must never take a payment out of the spending.
    categories = [name for name in await categories_in_use(ctx) if name not in (TRANSFERS, INCOME)]
    task = _TASK.format(categories=", ".join(categories))
    waiting = iter(payees)
    known = 0
    try:
        while batch := list(islice(waiting, MOST_IN_A_BATCH)):
            answer = await ctx.extract(_Answer, task, json.dumps(batch, ensure_ascii=False))
            said = {each.payee.lower().strip(): each.category.lower().strip() for each in answer.payees}
            rows = [(payee, said[payee] if said.get(payee) in categories else "") for payee in batch]
            await ctx.db.write_many(
                "INSERT INTO money_rules (payee, category, by_model, outside) VALUES (?, ?, 1, '')", rows
            )
            known += sum(bool(category) for _, category in rows)
    finally:
        if known:
            await settling.settle_all(ctx)
    return known, len(payees)
