"""A long document a piece at a time: some pages, or the passages that fit a query. What is left out is always said."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace

from pulse_tui.core.errors import BadInput
from pulse_tui.core.text import count
from pulse_tui.documents.document import Document, DocumentPage
from pulse_tui.formats.words import folded, words_in

PORTION = 7000
"""Characters. A longer result would be cut before a model sees it."""
PASSAGE = 1200
MOST_PASSAGES = 5
_BREAKS = ("\n#", "\n\n", "\n", ". ", "。", " ")
_CHINESE = re.compile("[\u3040-\u9fff]{2,}")


@dataclass(frozen=True)
class Portion:
    text: str
    extent: str
    """Such as 'pages 1-3 of 300'. Empty if it is the whole document."""
    next_page: int | None


def passages_of(text: str, longest: int = PASSAGE) -> Iterator[str]:
    """Pieces that add up to the text exactly, and end at a heading, a paragraph or a sentence where one is near."""
    start = 0
    while len(text) - start > longest:
        ends = (text.rfind(mark, start + longest // 2, start + longest) + 1 for mark in _BREAKS)
        end = next(filter(None, ends), start + longest)
        yield text[start:end]
        start = end
    if text[start:]:
        yield text[start:]


def portion_of(document: Document, page: int = 1, room: int = PORTION) -> Portion:
    """As many whole pages as fit, from that one on, and at least one. A long text without pages is read in parts."""
    if len(document.text) <= room and page <= 1:
        return Portion(document.text_with_notes, "", None)
    document = _in_pages(document)
    total = len(document.pages)
    if not 1 <= page <= total:
        raise BadInput(f"There is no {document.unit} {page}: it has {count(total, document.unit)}.")
    texts: list[str] = []
    for each in document.pages[page - 1 :]:
        text = f"[{document.label(each)}]\n{each.text}"
        room -= len(text) + 2
        if texts and room < 0:
            break
        texts.append(text)
    last = page + len(texts) - 1
    extent = f"{document.unit} {page}" if last == page else f"{document.unit}s {page}-{last}"
    notes = [f"[{note}]" for note in document.notes]
    return Portion("\n\n".join(texts + notes), f"{extent} of {total}", last + 1 if last < total else None)


def search_document(document: Document, query: str) -> Portion:
    """The best passages, each under its page's label. A rare word counts for more than a common one."""
    document = _in_pages(document)
    passages = [(page, text) for page in document.pages for text in passages_of(page.text)]
    plain = [folded(text) for _, text in passages]
    scores = [0.0] * len(passages)
    for term in _terms(query):
        holding = [at for at, text in enumerate(plain) if term.search(text)]
        for at in holding:
            scores[at] += math.log(1 + len(plain) / len(holding))
    ranked = sorted((at for at, score in enumerate(scores) if score), key=lambda at: -scores[at])
    best = [passages[at] for at in ranked[:MOST_PASSAGES] if scores[at] >= scores[ranked[0]] / 2]
    texts = [f"[{document.label(page)}]\n{text.strip()}" for page, text in best]
    extent = f"the best {len(best)} of {count(len(ranked), 'passage')} that fit" if best else "no passage fits"
    return Portion("\n\n".join(texts + [f"[{note}]" for note in document.notes]), extent, None)


def _terms(query: str) -> list[re.Pattern[str]]:
    """A word's stem at the start of a word, Chinese by pairs of characters, and the query as a phrase."""
    import Stemmer

    plain = folded(query)
    pairs = [run[at : at + 2] for run in _CHINESE.findall(plain) for at in range(len(run) - 1)]
    words = words_in(_CHINESE.sub(" ", plain))
    if not words and not pairs:
        raise BadInput("There is nothing to search for.", "Give a word or a number.")
    patterns = [*pairs, r"\W*".join(words_in(plain))]
    for word, stem in zip(words, Stemmer.Stemmer("english").stemWords(words), strict=True):
        if not word.isascii():
            patterns.append(word)
        elif len(word) <= 3 or word.isdigit():
            patterns.append(rf"(?<![a-z0-9]){word}s?(?![a-z0-9])")
        else:
            patterns.append(rf"(?<![a-z0-9])(?:{word}|{stem})")
    return [re.compile(each) for each in dict.fromkeys(patterns)]


def _in_pages(document: Document) -> Document:
    if len(document.pages) > 1 or len(document.text) <= PORTION:
        return document
    parts = passages_of(document.pages[0].text, PORTION - 100)
    return replace(document, unit="part", pages=tuple(DocumentPage(at, text) for at, text in enumerate(parts, 1)))
