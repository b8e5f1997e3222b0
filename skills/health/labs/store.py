"""Reports and their results. A result counts, and is found by searching, only once the person has confirmed it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from datetime import date

from pulse_tui.sdk import Records, folded, spoken_day

from ..settings import Ctx
from .ranges import has_decimal_comma, number_in, place_in_range

_SAME_TEST = {
    "hemoglobin": ("hb", "hgb", "hemoglobin hb", "血红蛋白"),
    "hba1c": ("a1c", "a1c hemoglobin", "glycated hemoglobin", "糖化血红蛋白"),
    "wbc": ("cell count white", "blood cell count white", "blood cells white", "leukocytes", "白细胞", "白细胞计数"),
    "rbc": ("cell count red", "blood cell count red", "blood cells red", "erythrocytes", "红细胞", "红细胞计数"),
    "platelets": ("plt", "count platelet", "血小板", "血小板计数"),
    "ldl": ("cholesterol ldl", "c ldl", "低密度脂蛋白胆固醇"),
    "hdl": ("cholesterol hdl", "c hdl", "高密度脂蛋白胆固醇"),
    "cholesterol": ("cholesterol total", "总胆固醇"),
    "triglycerides": ("triglyceride", "甘油三酯"),
    "tsh": ("hormone stimulating thyroid", "促甲状腺激素"),
}
"""Other names of a test, each with its words in alphabetical order."""
_KEYS = {other: key for key, others in _SAME_TEST.items() for other in others}


@dataclass(frozen=True)
class Report:
    id: int
    file: str
    day: date
    is_scan: bool
    unread: list[str]


@dataclass(frozen=True)
class LabResult:
    id: int
    report: int
    day: date
    test: str
    value: str
    unit: str
    range: str
    flag: str
    line: str
    is_corrected: bool
    is_confirmed: bool

    @property
    def is_draft(self) -> bool:
        return not self.is_confirmed

    @property
    def amount(self) -> str:
        return f"{self.value} {self.unit}".strip()

    @property
    def title(self) -> str:
        return f"{self.test} {self.amount}"

    @property
    def place(self) -> str:
        return place_in_range(self.value, self.range)

    @property
    def key(self) -> str:
        return key_of(self.test)


REPORTS = Records(
    "health_reports",
    Report,
    kind="lab-report",
    title="file",
    searched=["file"],
    personal=["file", "unread"],
    outside=True,
    blanked={"file": "a report", "unread": "[]"},
    if_missing="health_results lists them.",
    found_with="pulse health results",
)
RESULTS = Records(
    "health_results",
    LabResult,
    kind="lab-result",
    title="title",
    searched=["test", "value", "unit"],
    personal=["test", "value", "line"],
    outside=True,
    hidden="is_draft",
    if_missing="health_results lists them.",
    found_with="pulse health results",
)


def key_of(test: str) -> str:
    """What the names that two laboratories give one test have in common."""
    whole = _words_of(test)
    bare = _words_of(re.sub(r"\((?:[A-Z][A-Z\d-]+|Hb|HbA1c)\)", " ", test))  # an abbreviation, and not "(urine)"
    return _KEYS.get(bare, bare) or whole


def _words_of(test: str) -> str:
    name = folded(test).replace("haem", "hem").replace("leuco", "leuko")
    return " ".join(sorted(set(re.findall(r"[^\W_]+|[%#]", name)) - {"serum", "plasma", "level"}))


def _unit_key(unit: str) -> str:
    """OCR confuses the letters of mIU/L, and laboratories write micro in three ways."""
    plain = unit.casefold().replace("mc", "u").replace("μ", "u").replace(" ", "")
    return re.sub(r"^[x×*]?10[\^*ea4]?(?=(3|6|9|12)/)", "10^", plain).translate(str.maketrans("i1", "ll"))


async def results_of(ctx: Ctx, report: int) -> list[LabResult]:
    return await RESULTS.select(ctx, "report = ? ORDER BY id", report)


class History:
    """The confirmed results, by test."""

    def __init__(self, confirmed: list[LabResult]) -> None:
        self._by_test: dict[str, list[LabResult]] = {}
        for each in confirmed:
            self._by_test.setdefault(each.key, []).append(each)

    @classmethod
    async def load(cls, ctx: Ctx) -> History:
        return cls(await RESULTS.select(ctx, "is_confirmed ORDER BY day, id"))

    def of(self, result: LabResult) -> list[LabResult]:
        """Oldest first."""
        return self._by_test.get(result.key, [])

    def comparison(self, ctx: Ctx, result: LabResult) -> str:
        """With the result before it. Units are never converted, since the factor depends on the substance."""
        earlier = [each for each in self.of(result) if each.day < result.day]
        alike = [each for each in earlier if _unit_key(each.unit) == _unit_key(result.unit)]
        if not earlier:
            return ""
        before = (alike or earlier)[-1]
        on = f"on {spoken_day(before.day, ctx.today())}"
        if not alike:
            return f"was {before.amount} {on}, in another unit"
        old, new = (
            number_in(each.value, decimal_comma=has_decimal_comma(each.value, each.range)) for each in (before, result)
        )
        if old is None or new is None or old == new:
            return f"{'also' if before.value == result.value else 'was'} {before.value} {on}"
        return f"{'up' if new > old else 'down'} {abs(new - old):f} from {before.value} {on}"


def in_words(result: LabResult) -> str:
    """How it stands to the report's own range."""
    if not result.range:
        return "the report gives no range"
    return (
        f"{result.place} the report's range of {result.range}"
        if result.place
        else f"the report's range is {result.range}"
    )
