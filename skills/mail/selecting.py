"""Which messages a tool is to change: one, several by number, or all of a category or a sender."""

from __future__ import annotations

import re
from typing import Annotated, Any

from pydantic import BeforeValidator, Field

from pulse_tui.sdk import BadInput, NotFound

from . import searching
from .settings import Category, Ctx
from .store import IN_SIGHT, MESSAGES, SENT, Message

MOST_IN_BATCH = 200
_NUMBERS = re.compile(r"#?\d{1,17}(?:(?:[\s,;，、]|and)+#?\d{1,17})*")
_ALL_FROM = re.compile(r"(?:all|every(?:thing)?)\b(?:.*?\bfrom\b)?\s*(?:the\s+)?(.+)", re.IGNORECASE)
_CATEGORIES = {
    **{f"{each.replace('_', ' ')}{ending}": each for each in Category for ending in ("", "s")},
    "deliveries": Category.DELIVERY,
}


def _joined(given: Any) -> Any:
    return ",".join(map(str, given)) if isinstance(given, list) else given


Which = Annotated[
    str,
    Field(description="A message's number or words from it; or several: '3,4', 'all newsletters', 'all from NAME'."),
    BeforeValidator(_joined),
]


def are_numbers(which: str) -> bool:
    return bool(_NUMBERS.fullmatch(which.strip("[] ")))


async def chosen(ctx: Ctx, which: str) -> list[Message]:
    if are_numbers(which):
        ids = dict.fromkeys(map(int, re.findall(r"\d+", which)))
        if len(ids) > MOST_IN_BATCH:
            raise BadInput(f"That is {len(ids)} messages, and one batch takes {MOST_IN_BATCH}.", "Give them in parts.")
        return [await MESSAGES.get(ctx, id) for id in ids]
    which = " ".join(which.split())
    if not which:
        raise BadInput("No message is named.", "Give its number, or words from it.")
    words = re.sub(r"^(all |every )?(the |my )?", "", which.lower()).replace("_", " ")
    # "The bill" is one message, and "bills" are all of them.
    means_many = which.lower().startswith(("all ", "every ")) or words.endswith("s")
    if means_many and words in _CATEGORIES:
        return await _all(ctx, which, "category = ?", _CATEGORIES[words])
    if sender := _ALL_FROM.fullmatch(which):
        return await _all(ctx, which, "instr(lower(sender || ' ' || sender_name), lower(?))", sender[1])
    return [await searching.named(ctx, which)]


async def _all(ctx: Ctx, which: str, condition: str, argument: str) -> list[Message]:
    """Of those that have not been put away, the newest."""
    sql = f"{condition} AND category != ? AND {IN_SIGHT} ORDER BY time DESC, id DESC LIMIT ?"
    if found := await MESSAGES.select(ctx, sql, argument, SENT, MOST_IN_BATCH):
        return found
    raise NotFound(
        f"No mail in the inbox fits '{which}'.",
        "Call mail_list, and give the numbers.",
        for_person="Give the numbers from: pulse mail list",
    )
