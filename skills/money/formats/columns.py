"""What each column of a table means, by its name and by what it holds. No bank is known by name."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from pulse_tui.sdk import BadInput, did_you_mean, folded

from ..amounts import currency_in
from .cells import amount_in, is_day

Row = Sequence[str]


def _any(*words: str) -> re.Pattern[str]:
    return re.compile("|".join(words))


# The words of English, German, French, Spanish and Chinese, as `plain_name` writes them.
_DATE = _any(
    r"date|datum|fecha|^f |\b(day|time|timestamp|posted|created|tag|dia|jour|buchung|valuta)\b|buchungstag|umsatztag",
    "wertstellung|日期|时间|時間|[易账帐賬费]日",
)
_OTHER_DATE = _any(r"\bdue\b|fallig|echeance|vencimiento|statement|updated|还款日|账单日|到期|修改")
_DATES_BY_WORTH = (
    _any(r"trans|operaci|operation|^date op|purchase|started|umsatz|beleg|kauf|交易|消费"),
    _any(r"^(date|datum|fecha|日期)$"),
    _any("^(?!.*(val|wert|起息|interest))"),
)
_BALANCE = _any(r"\bbal\b|balance|saldo|solde|kontostand|余额|餘額|结余|結餘")
_OUT = _any(
    r"debit|withdraw|\bout\b|outflow|outgoing|spent|\bcharges?\b|expense|\bdr\b|\bsoll\b|belastung|ausgang|ausgabe",
    r"lastschrift|abgang|auszahlung|retrait|sortie|depense|\bcargos?\b|\bdebe\b|gastos?\b|retiro|egreso|salida",
    "支出|借|支取|转出|提取|出账",
)
_IN = _any(
    r"credit|deposit|\bin$|^in\b|\b(paid|money) in\b|inflow|incoming|received|income|\bcr\b|haben|gutschrift|eingang",
    r"einnahme|zugang|einzahlung|depot|entree|recette|abono|haber|ingreso|entrada",
    "收入|贷|貸|存入|转入",
)
_AMOUNT = _any(
    r"amount|\bamt\b|^(value|sum|total|net|gross|netto|brutto)\b|betrag|umsatz|montant|somme|importe|monto|cantidad",
    "^valor|金额|金額|发生额|發生額|交易额|净额",
)
_NOT_THE_AMOUNT = _any(
    r"\b(fees?|rate|tax|vat|limit|points)\b|gebuhr|kurs|taux|frais|comision|费$|费 |退款|优惠|积分|额度"
)
_FEE = _any(r"^(fees?|gebuhr(en)?|frais|comision|手续费)$")
_FOREIGN = _any(r"orig|foreign|local|\bfx\b|ursprung|fremd|交易地|原币|外币")
_BOOKED = _any(r"billing|billed|settle|account|\bnet(to)?\b|记账|记帐|入账|结算|人民币")
_CURRENCY = _any(r"currency|\bccy\b|\bcur+\b|wa(e)?hrung|whrg|devise|monn|moneda|divisa|币|幣")
_CURRENCY_IN_NAME = _any(r"(?<![A-Za-z])[A-Z]{3}\b|(?i:euros?)\b|[€£]|人民币|美元|港[币元]|(?<=[(（])元")
"""In the name of an amount's column, as it is written."""
_DIRECTION = _any(r"^收 ?支|借 ?贷|借 ?貸")
_STATUS = _any(r"status|^state$|statut|^etat|estado|^info$|交易状态|当前状态|^状态|狀態")
_CLEARED = _any("clear|reconcil")  # where C is no credit
_ACCOUNT = _any(
    r"^(account|acct)( (name|number|no|num|id|label))?$|^iban( auftragskonto)?$|^(auftrags)?konto(nummer|name)?$",
    r"^(n\w* (de )?)?(compte|cuenta)$|^(交易|本方)?(账号|账户|帐号|賬戶)$",
)
_CATEGORY = _any(r"categor|kategorie|^class$|分类|类别|類別")
_CODES = _any(
    r"iban|\bbic\b|swift|\b(id|no|number|code|account|card|member|holder|city|country|state|address)\b|konto|nummer",
    "blz|compte|cuenta|账号(?!.*户名)|帐号|单号|卡号|账户|银行|行名|地区",
)
_PAYER = _any(r"^(payer|sender|debtor|auftraggeber(in)?|absender|ordenante)( name)?$|^zahlungspflichtige|^付款[方人]")
_TEXTS_BY_WORTH = (
    _any(
        r"payee|merchant|counter ?party|benefici|partner|vendor|recipient|creditor|empfa(e)?nger|begu(e)?nstigt",
        r"beteiligt|gegenpartei|handler|commercant|tiers|comercio|establecimiento|对方|對方|对手|商户|商家|场所|收款[方人]",
    ),
    _any(r"^(name|nom|nombre)$"),
    _any(r"^(transaction )?(desc|description|descripcion|beschreibung|libelle|concepto|label|narrative)$"),
    _any(
        r"desc|beschreibung|libelle|concepto|narrat|particulars|verwendungszweck|\bvwz|商品|描述|说明|說明|标题|詳情|详情"
    ),
    _any(r"detail|detalle|text|movimiento|purpose|motif|objet|title|^(transaction|operation)$|摘要|用途"),
    _any(r"memo|note|remark|comment|reference|referenz|observac|communication|bemerkung|备注|備註|附言"),
    _any(r"\btype\b|\btyp\b|umsatzart|umsatztyp|vorgang|\btipo\b|nature|类型"),
)
_SIDES = {
    "out": """debit|debito|d|dr|db|dbit|s|soll|out|af|expense|withdrawal|purchase|sale|charge|fee|belastung|ausgabe
              |ausgang|lastschrift|cargo|debe|gasto|retiro|retrait|depense|支出|支|借|借方|支取|消费|-""",
    "in": """credit|credito|c|cr|crdt|h|haben|in|bij|income|deposit|refund|return|gutschrift|einnahme|eingang|abono
             |haber|ingreso|deposito|depot|recette|收入|收|贷|貸|贷方|存入|+""",
    "neutral": "不计收支|其他|中性交易",
}
SIDE_OF = {word.strip(): side for side, words in _SIDES.items() for word in words.split("|")}
_NAMEABLE = ("date", "payee", "memo", "amount", "out", "in", "direction", "balance", "currency", "category", "account")
_SKIPPED = ("", "-", "_", "skip", "ignore")
_LEAST_FITTING = 0.3
"""The share of a column's cells that must be dates, or amounts. The rest are then named as unreadable."""


@dataclass
class Columns:
    """The positions that hold each meaning."""

    dates: list[int] = field(default_factory=list)
    """The best first, as for `texts`. A row takes the first that is filled."""
    texts: list[int] = field(default_factory=list)
    single: dict[str, int] = field(default_factory=dict)
    """amount, out, in, fee, direction, balance, currency, status, account, category and payer."""
    currency: str | None = None
    """What the name of the amount's column says."""
    has_neutral_rows: bool = False
    """As in a wallet's statement, where a row with no direction is neither income nor spending."""

    @property
    def money(self) -> list[int]:
        return [self.single[meaning] for meaning in ("amount", "out", "in") if meaning in self.single]

    def cell(self, row: Row, meaning: str) -> str:
        return row[self.single[meaning]] if meaning in self.single else ""

    def date_in(self, row: Row) -> str:
        written = [row[at] for at in self.dates if row[at]]
        return written[0] if written else ""


@lru_cache(maxsize=1024)
def plain_name(name: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return " ".join(re.findall(r"[^\W_]+", folded(spaced)))


def is_header(row: Row) -> bool:
    """It names a date and an amount in different cells, and holds neither."""
    if any(cell[:1].isdigit() for cell in row):
        return False
    names = [plain_name(cell) for cell in row if 0 < len(cell) < 60]
    dates = {name for name in names if _DATE.search(name)}
    money = {name for name in names if _AMOUNT.search(name) or _OUT.search(name) or _IN.search(name)}
    return bool(dates and money and len(dates | money) > 1) and not any(amount_in(cell) or is_day(cell) for cell in row)


def as_given(written: str, rows: Sequence[Row]) -> Columns:
    """By the person's list, which may count the columns that are empty throughout, or leave them out."""
    meanings = [word.strip().lower() for word in written.split(",")]
    if unknown := next((word for word in meanings if word not in (*_NAMEABLE, *_SKIPPED)), None):
        raise BadInput(f"'{unknown}' is not the meaning of a column.", did_you_mean(unknown, (*_NAMEABLE, "skip")))
    data = [row for row in rows if any(map(is_day, row))] or rows
    used = sorted({at for row in data for at, cell in enumerate(row) if cell})
    if len(meanings) != len(used) and not used[-1] < len(meanings) <= max(map(len, rows)):
        message = f"--columns names {len(meanings)} columns, and the file has {len(used)}."
        raise BadInput(message, "Name each one, with skip for one that is not needed.")
    columns = Columns()
    for at, meaning in zip(used if len(meanings) == len(used) else range(len(meanings)), meanings, strict=True):
        if meaning == "date":
            columns.dates.append(at)
        elif meaning in ("payee", "memo"):
            columns.texts.insert(0 if meaning == "payee" else len(columns.texts), at)
        elif meaning not in _SKIPPED:
            columns.single[meaning] = at
    if not (columns.dates and columns.money):
        raise BadInput("--columns must name date, and either amount or out and in.", "Write it like date,payee,amount.")
    return columns


def by_meaning(header: Row, rows: Sequence[Row]) -> Columns:
    """`rows` are some of those under the header."""
    return _Naming(header, rows).columns()


class _Naming:
    """Each column is taken once, by the first meaning that both its name and its cells fit."""

    def __init__(self, header: Row, rows: Sequence[Row]) -> None:
        self._header = header
        self._free = {at: plain_name(name) for at, name in enumerate(header)}
        self._rows = [row for row in rows if any(map(is_day, row))] or rows
        self._found = Columns()

    def columns(self) -> Columns:
        self._take_dates()
        self._take("balance", self._named(_BALANCE, holding=amount_in))
        self._take_money()
        self._take("fee", self._named(_FEE, holding=amount_in))
        self._take_direction()
        self._take_currency()
        self._take("status", self._named(_STATUS))
        self._take("account", self._own_accounts())
        self._take("category", self._named(_CATEGORY))
        self._take("payer", self._named(_PAYER))
        self._take_texts()
        return self._found

    def _cells(self, at: int) -> list[str]:
        return [row[at] for row in self._rows if at < len(row) and row[at]]

    def _named(self, words: re.Pattern[str], holding: Callable[[str], object] = bool) -> list[int]:
        named = {at: self._cells(at) for at, name in self._free.items() if words.search(name)}
        return [
            at
            for at, cells in named.items()
            if sum(bool(holding(cell)) for cell in cells) >= _LEAST_FITTING * len(cells)
        ]

    def _take(self, meaning: str, candidates: Sequence[int]) -> None:
        if candidates:
            self._found.single[meaning] = candidates[0]
            del self._free[candidates[0]]

    def _take_dates(self) -> None:
        def worth(at: int) -> list[bool]:
            name = self._free[at]
            return [bool(_OTHER_DATE.search(name)), *(not words.search(name) for words in _DATES_BY_WORTH)]

        dates = [at for at in self._named(_DATE, holding=is_day) if self._cells(at) or not self._rows]
        self._found.dates = sorted(dates, key=worth)
        for at in dates:
            del self._free[at]

    def _take_money(self) -> None:
        def worth(at: int) -> list[bool]:
            name = self._free[at]
            return [not self._cells(at), bool(_FOREIGN.search(name)), not _BOOKED.search(name)]

        numeric = self._named(re.compile(""), holding=amount_in)
        named: dict[str, list[int]] = {"out": [], "in": [], "amount": []}
        for at in sorted(numeric, key=worth):
            name = re.sub(r"(credit|debit) card", "", self._free[at])
            is_out = bool(_OUT.search(name))
            is_in = bool(_IN.search(name))
            if _NOT_THE_AMOUNT.search(name) or _BALANCE.search(name) or _CURRENCY.fullmatch(name):
                continue
            if is_out != is_in:
                named["out" if is_out else "in"].append(at)
            elif is_out or _AMOUNT.search(name) or currency_in(self._header[at].strip("$ ")):
                named["amount"].append(at)
        if named["out"] and not named["in"]:  # alone, this word means the amount that was booked
            named["in"] = [at for at in named["amount"] if "入账" in self._free[at]]
        sides = named["out"][:1] + named["in"][:1]
        is_paired = len(sides) == 2 and any(map(self._cells, sides))
        for meaning in ("out", "in") if is_paired or not named["amount"] else ("amount",):
            self._take(meaning, named[meaning])

    def _take_direction(self) -> None:
        """Whatever it is called, if most of what it holds is words such as debit and credit."""
        if "amount" not in self._found.single:
            return
        named = self._named(_DIRECTION, holding=lambda cell: cell in SIDE_OF)
        self._found.has_neutral_rows = bool(named) and self._free[named[0]].startswith("收")
        shares = {
            at: sum(folded(cell).rstrip(".") in SIDE_OF for cell in self._cells(at)) / (len(self._rows) or 1)
            for at, name in self._free.items()
            if not any(words.search(name) for words in (_STATUS, _CLEARED, *_TEXTS_BY_WORTH[:3]))
        }
        worded = sorted((at for at in shares if shares[at] >= 0.5), key=lambda at: -shares[at])
        marked = [at for at in shares if shares[at] and {folded(cell) for cell in self._cells(at)} <= {"cr", "dr"}]
        # Two words, of which only the rarer is known. Rows with the other are then named, and not taken for income.
        is_unsigned = not any("-" in cell for cell in self._cells(self._found.single["amount"]))
        half_known = [at for at in shares if is_unsigned and shares[at] and len(set(self._cells(at))) == 2]
        self._take("direction", named or worded or marked or half_known)

    def _take_currency(self) -> None:
        def worth(at: int) -> list[bool]:
            return [bool(_BALANCE.search(self._free[at])), not _BOOKED.search(self._free[at])]

        for at in self._found.money:
            for word in _CURRENCY_IN_NAME.findall(self._header[at]):
                self._found.currency = self._found.currency or currency_in(word)
        if self._found.currency:
            return
        named = [at for at in self._named(_CURRENCY, holding=currency_in) if not _FOREIGN.search(self._free[at])]
        beside = [at + 1 for at in self._found.money if self._free.get(at + 1) == ""]
        unnamed = [at for at in beside if self._cells(at) and all(map(currency_in, self._cells(at)))]
        self._take("currency", sorted(named, key=worth) or unnamed)

    def _own_accounts(self) -> list[int]:
        """A column that is simply called IBAN may well be the other party's, and then it varies or has gaps."""
        own = []
        for at in self._named(_ACCOUNT):
            cells = self._cells(at)
            is_name = not any(re.search(r"\d{6}", cell) for cell in cells)
            if len(cells) == len(self._rows) and (is_name or len(set(cells)) <= 1 + len(cells) // 20):
                own.append(at)
        return own

    def _take_texts(self) -> None:
        worded = [at for at in self._free if any(re.search(r"[^\W\d]", cell) for cell in self._cells(at))]
        texts = [at for at in self._free if not _CODES.search(self._free[at]) and (at in worded or not self._cells(at))]
        named = [at for words in _TEXTS_BY_WORTH for at in texts if words.search(self._free[at])]
        if not set(named) & set(worded):
            named += sorted(worded, key=lambda at: -sum(map(len, set(self._cells(at)))))[:1]
        self._found.texts = list(dict.fromkeys(named))
