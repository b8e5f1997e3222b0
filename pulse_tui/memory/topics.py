"""What a fact is about, judged by its likeness to examples. It needs no model, so it also sorts what is stored."""

from __future__ import annotations

import functools
import re
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pulse_tui.search.similarity import Similarity

FLOOR = 1.0
"""A fact that is less like its best topic's examples has none."""
_LOCKS = "door|gate|garage|alarm|entry|entrance|access|building|lock|locker|safe|keypad|shed|house|security|recovery"
_SECRET = re.compile(
    rf"\b(?:{_LOCKS})(?:'s)? (?:code|combination|combo)\b"
    rf"|\b(?:code|combination) (?:for|to|of) (?:\S+ ){{0,3}}(?:{_LOCKS})\b"
    r"|\b(?:pass(?:word|code|phrase)|wi-?fi key|api key|security answer|iban|ssn|cvv)\b(?! manager)"
    r"|(?-i:\bPIN\b)|\bpin(?: code| number)?(?: is|:) ?\d"
    r"|\b(?:passport|social security|national insurance|tax|id|card|account) (?:number|no\.)"
    r"|密码|口令|身份证号|护照号|卡号|passwort|türcode|wachtwoord|digicode|mot de passe|contraseña",
    re.IGNORECASE,
)


class Topic(StrEnum):
    """Those that matter most in a prompt come first."""

    NAME = "name"
    TOWN = "town"
    LANGUAGE = "language"
    HEALTH = "health"
    HOUSEHOLD = "household"
    WORK = "work"
    OTHER = "other"


@functools.cache
def _examples() -> tuple[list[Topic], Similarity]:
    """In topics.txt, a line that starts with # names the topic of the lines under it."""
    from pulse_tui.search.similarity import Similarity  # slow to import, and most commands only read facts

    _, *groups = Path(__file__).with_name("topics.txt").read_text("utf-8").split("# ")
    lines = [group.strip().splitlines() for group in groups]
    return [Topic(each[0]) for each in lines], Similarity([each[1:] for each in lines])


def topic_of(text: str) -> Topic:
    topics, similarity = _examples()
    score, topic = max(zip(similarity.scores(text), topics, strict=True))
    return topic if score >= FLOOR else Topic.OTHER


def names_a_secret(text: str) -> bool:
    """By its words and not by likeness, which would hide every fact that has a number."""
    return bool(_SECRET.search(text))
