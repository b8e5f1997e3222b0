"""Keyword search with FTS5, for languages with spaces and without."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from pulse_tui.formats.words import MARKS, folded, with_any_prefix, words_in
from pulse_tui.store.database import Database
from pulse_tui.store.state import State

TURNS = "turn_index"
FACTS = "fact_index"
MOST_TERMS = 48
IS_TURN = """role IN ('user', 'assistant') AND text != '' AND checked != 'withdrawn'
             AND (SELECT origin FROM conversations WHERE id = conversation) NOT LIKE 'patrol:%'"""
"""The messages that are indexed. A turn is what a person or an assistant said in a chat: not a tool's
result, and not a patrol's work."""

SPELLING = 2
"""Counts the changes to `indexed`. What an earlier one wrote is indexed again."""

# Kana, Han, Hangul, Thai, Lao, Burmese and Khmer: FTS5's tokenizer would take a whole run of these for one word.
_UNSPACED = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff\uac00-\ud7af\u0e00-\u0eff\u1000-\u109f\u1780-\u17d3"
    r"\U00020000-\U0002ffff]+"
)
# The tokenizer ends a word at a vowel sign, but takes a character for private use as a letter.
_MARKS_AS_LETTERS = {ord(mark): 0xF0000 + ord(mark) for mark in MARKS}
STOP_WORDS = frozenset(Path(__file__).with_name("stop_words.txt").read_text("utf-8").split())
VAGUE_WORDS = frozenset(Path(__file__).with_name("vague_words.txt").read_text("utf-8").split())
"""Worth searching for, but they do not tell one fact from another."""


def _pairs(run: str) -> list[str]:
    return [run[at : at + 2] for at in range(len(run) - 1)]


def indexed(text: str) -> str:
    """The text as the index sees it: unspaced runs become single characters and pairs."""
    if text.isascii():
        return text
    spaced = _UNSPACED.sub(lambda run: f" {' '.join([*run[0], *_pairs(run[0])])} ", folded(text))
    return spaced.translate(_MARKS_AS_LETTERS)


def terms_of(query: str, *, strict: bool = False) -> list[str]:
    """The words worth searching for. A query of only common words keeps them, unless `strict`."""
    text = unicodedata.normalize("NFKC", query[:4000]).lower()
    runs = _UNSPACED.findall(text)
    words = [*words_in(_UNSPACED.sub(" ", text)), *(term for run in runs for term in (*_pairs(run), *run))]
    telling = [word for word in words if not _is_common(word)]
    return list(dict.fromkeys(telling or ([] if strict else words)))[:MOST_TERMS]


def _is_common(word: str) -> bool:
    return word in STOP_WORDS or bool(_UNSPACED.match(word) and STOP_WORDS.issuperset(word))


def any_of(terms: Sequence[str]) -> str:
    """An FTS5 query in which nothing that the person typed is an operator."""
    forms = (form for term in terms for form in with_any_prefix(folded(term)))
    return " OR ".join(f'"{form.translate(_MARKS_AS_LETTERS)}"' for form in forms)


class KeywordIndex:
    """It holds no text, only terms, under the id of the row that they came from."""

    def __init__(self, db: Database, table: str) -> None:
        self._db = db
        self._table = table

    async def add(self, rows: Iterable[tuple[int, str]]) -> None:
        sql = f"INSERT OR REPLACE INTO {self._table} (rowid, terms) VALUES (?, ?)"
        await self._db.write_many(sql, ((row, indexed(text)) for row, text in rows))

    async def remove(self, rows: Iterable[int]) -> None:
        await self._db.write_many(f"DELETE FROM {self._table} WHERE rowid = ?", ((row,) for row in rows))

    async def compact(self) -> None:
        """Removing only hides a row's terms. This rewrites the index without them."""
        await self._db.write(f"INSERT INTO {self._table} ({self._table}) VALUES ('optimize')")


async def respell(db: Database) -> None:
    """Index again, once, the rows whose terms an earlier release spelled differently."""
    state = State(db)
    if await state.get("keywords.spelling") == SPELLING:
        return
    async with db.transaction():
        for index, table in ((FACTS, "facts"), (TURNS, "messages")):
            not_ascii = "length(text) != length(CAST(text AS BLOB))"
            rows = await db.all(f"SELECT id, text FROM {table} WHERE {not_ascii} AND id IN (SELECT rowid FROM {index})")
            await KeywordIndex(db, index).add((row["id"], row["text"]) for row in rows)
        await state.set("keywords.spelling", SPELLING)
