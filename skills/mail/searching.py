"""Finding stored mail by its words."""

from __future__ import annotations

import re

from pulse_tui.sdk import BadInput, NotFound, spellings, words_in

from .settings import Ctx
from .store import MESSAGES, SENT, Message

MOST_WORDS = 20
MOST_NAMED = 200
_GENERIC_WORDS = "mail email e-mail message letter latest last recent 邮件"
_HAN = re.compile(r"[\u3400-\u9fff]+")


def words_of(query: str) -> list[str]:
    """A phrase in double quotes counts as one word."""
    found = re.findall(r'"([^"]+)"|([^\s"]+)', query.replace("\0", " "))
    if not found:
        raise BadInput("There is nothing to search for.", "Give a word from its sender, subject or text.")
    return [phrase or word for phrase, word in found][:MOST_WORDS]


def _in_any_spelling(word: str) -> str:
    forms = (form for form in spellings(word, whole=False) if '"' not in form)
    return "(" + " OR ".join(f'"{form}"' for form in forms) + ")"


async def with_all(ctx: Ctx, words: list[str], limit: int) -> list[int]:
    """The ids of the messages that hold every word, newest first."""
    # The index knows no word of under three characters, and most Chinese words have two.
    arguments = [word for word in words if len(word) < 3]
    conditions = ["instr(lower(concat_ws(' ', subject, sender, sender_name, body)), lower(?))"] * len(arguments)
    if indexed := " AND ".join(_in_any_spelling(word) for word in words if len(word) >= 3):
        conditions.append("id IN (SELECT rowid FROM mail_search WHERE mail_search MATCH ?)")
        arguments.append(indexed)
    sql = f"SELECT id FROM mail_messages WHERE {' AND '.join(conditions)} ORDER BY time DESC, id DESC LIMIT ?"
    return await ctx.db.column(sql, *arguments, limit or -1)


async def with_some(ctx: Ctx, query: str, limit: int) -> list[int]:
    """The ids of the messages that hold some of the words, best first. A model words a search as a question."""
    words = [word for word in words_in(_HAN.sub(" ", query)) if len(word) >= 3]
    words += [run[at : at + 3] for run in _HAN.findall(query) for at in range(len(run) - 2)]
    if not words:
        return []
    any_word = " OR ".join(map(_in_any_spelling, words[:MOST_WORDS]))
    sql = "SELECT rowid FROM mail_search WHERE mail_search MATCH ? ORDER BY rank LIMIT ?"
    return await ctx.db.column(sql, any_word, limit)


async def named(ctx: Ctx, name: int | str) -> Message:
    """By its number, or the newest of the one thread whose sender and subject the words fit."""
    if isinstance(name, int):
        return await MESSAGES.get(ctx, name)
    ids = await with_some(ctx, name, MOST_NAMED) or await with_all(ctx, words_of(name), MOST_NAMED)
    among = "id IN (SELECT value FROM json_each(?)) AND category != ? ORDER BY time DESC, id DESC"
    candidates = {each.id: each for each in await MESSAGES.select(ctx, among, ids, SENT)}
    headings = {id: f"{each.author} {each.subject}" for id, each in candidates.items()}
    fitting = [candidates[id] for id in ctx.named(name, headings, generic=_GENERIC_WORDS)]
    if not fitting:
        raise NotFound(
            f"There is no message '{name}'.",
            "Call mail_search to find its number.",
            for_person="Find its number with: pulse mail search",
        )
    if len({each.thread for each in fitting}) > 1:
        numbers = ", ".join(str(each.id) for each in fitting[:8])
        raise BadInput(f"'{name}' fits the messages {numbers}, newest first.", "Give one of these numbers.")
    return fitting[0]
