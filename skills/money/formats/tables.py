"""Finding the transactions in a table, between its titles, remarks and totals."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date
from itertools import islice, takewhile
from sys import intern

from pulse_tui.sdk import BadInput, folded, one_line

from ..amounts import currency_in
from . import conventions
from .balances import add_fees_if_charged, check_running_balance
from .cells import SpreadsheetDate, WrittenAmount, amount_in, day_and_time, day_readings, is_day
from .columns import SIDE_OF, Columns, Row, as_given, by_meaning, is_header, plain_name
from .conventions import Evidence, quoted
from .signs import Signs
from .statement import Answers, Entry, Statement, Unclear, some_of, tidy

Rows = Callable[[], Iterator[tuple[int, list[str]]]]
"""Gives a table's filled rows with their numbers, as often as it is called. A large one is never held whole."""
KnownAnswers = Callable[[str], Answers]

_SAMPLED_ROWS = 300
_BALANCE_LINE = re.compile(
    r"((opening|closing|beginning|ending|starting|previous|new|final|initial) balance|balance (brought|carried|forward)"
    r"|(anfangs|end|schluss|eroffnungs)saldo|(alter|neuer) (kontostand|saldo)|(ancien|nouveau) solde"
    r"|solde (initial|final|precedent|au)|saldo (inicial|final|anterior)|[期上本][初末期][余餘账])\w*"
    r"( (as of|as at|forward|on|am|au|al))?[\d\W]*$"
)
_SUMMARY = re.compile(
    r"total|\bsum(me)?\b|gesamt|somme|\bsuma\b|balance|saldo|solde|kontostand|[合总總小][计計]|余额|笔"
)
_PENDING = re.compile(r"pending|uncleared|processing|^offen|vorgemerkt|en attente|en cours|pendiente|处理中|未入账")
_CLOSED = re.compile(
    r"^(cancell?ed|declined|denied|failed|reverted|rejected|void(ed)?|storniert|abgelehnt|annulee?|refusee?"
    r"|cancelad[ao]|rechazad[ao]|anulad[ao])$|关闭|關閉|失败|已取消|已撤销"
)
_DATE_SHAPE = re.compile(r"\d+[-/.]\d+[-/.]\d+|\d{8}")
_SWALLOWED_ROW = re.compile(r'\n"?\d+[-/.]\d+[-/.]\d+[^\n]*[,;\t|][^\n]*\d')
_ACCOUNT_IN_TITLE = re.compile(
    r"(?:iban|account|konto|compte|cuenta|card|karte|卡\s*号|[账帐]\s*[号户])(?P<between>[^\d\n]{0,20}?)"
    r"(?P<number>(?:[a-z]{2})?\d[\d*x -]{2,40}\d)(?![.,/]?\d)"
)
_NO_ACCOUNT = re.compile(r"stand|limit|(?<!\d)(19|20)\d\d(-\d\d?\b|$)|\d-(19|20)\d\d\b")
_CURRENCY_IN_TITLE = re.compile(r"(?i:currency|währung|devise|moneda|divisa|币\s*种)\W{1,4}([A-Z]{3}\b|[一-鿿]{2,3})")
_WALLETS = {
    "Alipay": "支付宝.{0,30}(明细|账户|回单)|收/付款方式",
    "WeChat Pay": "微信支付账单|微信昵称|当前状态.*商户单号",
}


class UnknownLayout(BadInput):
    """The file is no statement, as far as Pulse can tell."""


class _UnreadableRow(Exception):
    pass


@dataclass(frozen=True)
class _Section:
    """A header, and the rows down to the next one that differs from it."""

    table: Rows
    header: Row
    title: str
    first: int
    end: float = float("inf")
    width: int = 0

    def rows(self) -> Iterator[tuple[int, list[str]]]:
        width = max(len(self.header), self.width)
        for number, row in takewhile(lambda numbered: numbered[0] < self.end, self.table()):
            if number >= self.first and row != self.header:
                yield number, row + [""] * (width - len(row))

    def sample(self) -> list[Row]:
        return [row for _, row in islice(self.rows(), _SAMPLED_ROWS)]

    @property
    def heading(self) -> str:
        return f"{self.title}\n{', '.join(self.header)}"

    @property
    def layout(self) -> str:
        return ",".join(filter(None, map(plain_name, self.header))) or f"{self.width} columns"


def read_table(table: Rows, given: Answers, known: KnownAnswers) -> list[Statement]:
    sections = [] if given.columns else _sections(table)
    named = [(section, by_meaning(section.header, section.sample())) for section in sections]
    usable = [(section, columns) for section, columns in named if columns.dates and columns.money]
    usable = [(section, columns) for section, columns in usable if columns.texts] or usable
    if not usable:
        usable = [_without_known_header(table, given, known)]
    return [_Reading(section, columns, given, known(section.layout)).statement() for section, columns in usable]


def _sections(table: Rows) -> list[_Section]:
    sections: list[_Section] = []
    above: list[str] = []
    for number, row in table():
        if not is_header(row):
            if any(map(is_day, row[:2])) and sections:
                above.clear()
            elif len(above) < _SAMPLED_ROWS:
                above.append(" ".join(row))
        elif not sections or row != sections[-1].header:
            sections[-1:] = [replace(section, end=number) for section in sections[-1:]]
            sections.append(_Section(table, row, "\n".join(above), number + 1))
            above.clear()
    return sections


def _without_known_header(table: Rows, given: Answers, known: KnownAnswers) -> tuple[_Section, Columns]:
    top = list(islice(table(), _SAMPLED_ROWS))
    if not top:
        raise UnknownLayout("The file is empty.", "Download it again.")
    data = [(number, row) for number, row in top if any(map(is_day, row)) and sum(map(bool, row)) > 1]
    data = [(number, row) for number, row in data if sum(bool(is_day(cell) or amount_in(cell)) for cell in row) > 1]
    above = [(number, row) for number, row in top if not data or number < data[0][0]]
    fullest = max(above, key=lambda numbered: sum(map(bool, numbered[1])), default=(0, []))
    has_header = sum(map(bool, fullest[1])) > 1 or not data
    start, header = fullest if has_header else (0, [])
    title = "\n".join(" ".join(row) for number, row in above if number != start)
    section = _Section(table, header, title, start + 1, width=max(len(row) for _, row in top))
    if data and (written := given.columns or known(section.layout).columns):
        return section, as_given(written, section.sample())
    advice = "Name each column in order, as in --columns date,payee,out,in,balance. Others are amount, memo and skip."
    if not has_header:
        raise Unclear(f"The file has no header. It begins: {some_of([quoted(row) for _, row in data[:2]])}.", advice)
    seen = one_line(", ".join(filter(None, header)), 180)
    raise UnknownLayout(f"Found no column of dates with one of amounts. The columns seen are: {seen}.", advice)


def _account_in(title: str) -> str:
    """Its number. The same words also stand before a balance or a period."""
    for found in _ACCOUNT_IN_TITLE.finditer(folded(title)):
        is_long = len(re.findall(r"[\d*x]", found["number"])) > 9 and "-" not in found["number"]
        if not _SUMMARY.search(found["between"]) and (is_long or not _NO_ACCOUNT.search(found[0])):
            return found["number"].upper()
    return ""


class _Reading:
    def __init__(self, section: _Section, columns: Columns, given: Answers, known: Answers) -> None:
        self._section = section
        self._columns = columns
        self._given = given
        self._known = known
        self._heading = section.heading
        wallets = (name for name, words in _WALLETS.items() if re.search(words, self._heading))
        wallet = next(wallets, "Wallet") if columns.has_neutral_rows and "status" in columns.single else ""
        self._statement = Statement(layout=section.layout, wallet=wallet)
        titled = _CURRENCY_IN_TITLE.search(section.title)
        self._currency = columns.currency or (currency_in(titled[1]) if titled else None)
        self._currency = self._currency or given.currency or known.currency or ("CNY" if wallet else None)
        self._account = wallet or _account_in(section.title)
        evidence = Evidence(columns, (row for _, row in section.rows()))
        self._order = conventions.date_order(evidence, self._heading, given, known, self._statement.notes)
        in_column = (currency_in(columns.cell(row, "currency")) for row in section.sample())
        self._mark = conventions.decimal_mark(evidence, next(filter(None, in_column), self._currency), given, known)
        self._swaps_back = evidence.is_half_converted
        self._sides: list[str] = []
        self._fees: dict[int, int] = {}
        self._has_dollars = False

    def statement(self) -> Statement:
        statement = self._statement
        for number, row in self._section.rows():
            try:
                self._read(number, row)
            except _UnreadableRow as fault:
                statement.unreadable.append(f"row {number} {fault}")
        conventions.fill_in_years(statement.entries, self._heading, self._given.year)
        Signs(statement, self._sides, self._columns, self._heading).settle(self._given, self._known)
        add_fees_if_charged(statement, self._fees)
        check_running_balance(statement)
        if self._swaps_back:
            statement.notes.append("A spreadsheet had swapped day and month in some rows. They were swapped back.")
        if self._has_dollars:
            statement.notes.append("$ was read as USD. If it is not, import the file again with --currency.")
        statement.settled = replace(self._given, dates=self._order, year=None)
        return statement

    def _read(self, number: int, row: list[str]) -> None:
        columns = self._columns
        written_day, time = day_and_time(columns.date_in(row))
        cells = {at: row[at] for at in columns.money if row[at]}
        amounts = {at: amount for at, cell in cells.items() if (amount := amount_in(cell))}
        texts = [row[at] for at in columns.texts if row[at]]
        if any(_SWALLOWED_ROW.search(cell) for cell in row if "\n" in cell):
            raise _UnreadableRow("has a quotation mark that is not closed")
        if not day_readings(written_day):
            entries = self._statement.entries
            if entries and entries[-1].line == number - 1 and sum(map(bool, row)) == len(texts):
                entries[-1].memo = tidy(entries[-1].memo, *texts)  # its description goes on in this row
            self._pass_over(number, row, has_amount=bool(amounts), has_text=bool(texts))
            return
        if texts and _BALANCE_LINE.match(folded(texts[0])):
            return
        if not cells:
            self._statement.notes.append(f"Row {number} has no amount, and was left out: {quoted(row)}.")
            return
        self._check_amounts(row, cells, amounts)
        entry = Entry(
            line=number,
            day=self._day(written_day, is_converted=isinstance(columns.date_in(row), SpreadsheetDate)),
            units=0,
            payee=tidy(*texts[:1]),
            memo=tidy(*(text for text in texts[1:] if text != texts[0])),
            currency=self._currency_of(row, next(iter(amounts.values()))),
            account=intern(tidy(columns.cell(row, "account") or self._account)),
            label=intern(tidy(columns.cell(row, "category"))),
            balance=self._figure(columns.cell(row, "balance")),
            time=intern(time),
        )
        self._put_amount(entry, row, amounts)
        if fee := self._figure(columns.cell(row, "fee")):
            self._fees[number] = abs(fee)
        status = folded(columns.cell(row, "status"))
        entry.neutral = bool(_CLOSED.search(status))
        entry.pending = bool(_PENDING.search(status))
        if entry.units > 0 and (payer := columns.cell(row, "payer")):
            entry.payee = tidy(payer)
        if "退款成功" in status and "退款" not in entry.memo and self._sides[-1] != "out":
            entry.memo = tidy(entry.memo, "退款")
        self._statement.entries.append(entry)

    def _pass_over(self, number: int, row: Row, *, has_amount: bool, has_text: bool) -> None:
        """A row with no date is a remark or a total, unless it looks like a transaction."""
        written = self._columns.date_in(row)
        if _PENDING.search(folded(written or self._columns.cell(row, "status"))) and has_amount:
            self._statement.notes.append(f"Row {number} is not booked yet, and was left out: {quoted(row)}.")
            return
        is_summary = any(_SUMMARY.search(folded(cell)) for cell in row) or not (written or has_text)
        if (has_amount and not is_summary) or (_DATE_SHAPE.fullmatch(written) and (has_amount or has_text)):
            raise _UnreadableRow(f"has '{one_line(written, 24)}' for a date" if written else "has no date")

    def _check_amounts(self, row: Row, cells: dict[int, str], amounts: dict[int, WrittenAmount]) -> None:
        is_too_wide = any(row[max(len(self._section.header), self._section.width) :])
        for at, cell in cells.items():
            if at not in amounts or amounts[at].units(self._mark) is None:
                raise _UnreadableRow(f"has '{one_line(cell, 24)}' for an amount")
            if is_too_wide and re.fullmatch(r"\D*\d+,\d{2,3}(\.\d+)?", f"{cell},{row[at + 1]}"):
                raise _UnreadableRow("has an amount that a comma has split in two")

    def _day(self, written: str, *, is_converted: bool) -> date:
        if not (day := day_readings(written).get(self._order or "dmy")):
            raise _UnreadableRow(f"has the date {written}, which is not {self._order}")
        return day.replace(month=day.day, day=day.month) if is_converted and self._swaps_back else day

    def _currency_of(self, row: Row, amount: WrittenAmount) -> str | None:
        written = self._columns.cell(row, "currency") or amount.currency
        if code := currency_in(written):
            return code
        if re.fullmatch("[A-Z]{3,5}", written):  # such as BTC
            return written
        if len(written) > 2 and written != amount.currency and not self._currency:
            raise _UnreadableRow(f"has '{one_line(written, 24)}' for a currency")
        if written == "$" and not self._currency:
            self._has_dollars = True
            return "USD"
        return self._currency

    def _figure(self, cell: str) -> int | None:
        if not (cell and (amount := amount_in(cell))) or (units := amount.units(self._mark)) is None:
            return None
        return -abs(units) if amount.side == "out" else units

    def _put_amount(self, entry: Entry, row: Row, amounts: dict[int, WrittenAmount]) -> None:
        """As it is written, with its side noted. `Signs` gives it its sign once all rows are seen."""
        single = self._columns.single
        units = {at: amount.units(self._mark) or 0 for at, amount in amounts.items()}
        if "amount" in single:
            word = folded(self._columns.cell(row, "direction")).rstrip(".")
            unworded = amounts[single["amount"]].side or ("?" if word else "")
            side = SIDE_OF.get(word, "neutral" if self._columns.has_neutral_rows else unworded)
            entry.units = units[single["amount"]]
        else:
            went_out = units.get(single.get("out", -1), 0)
            came_in = units.get(single.get("in", -1), 0)
            side = "net" if went_out and came_in else "out" if went_out else "in"
            entry.units = abs(came_in) - abs(went_out) if side == "net" else went_out or came_in
        self._sides.append(side)
