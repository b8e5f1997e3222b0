"""The pack's tables, and their rows."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from enum import StrEnum

from pulse_tui.sdk import FORGOTTEN, Records, Table

from .amounts import plain, shown
from .categories import UNCATEGORISED, built_in
from .settings import Ctx

AMONG = "IN (SELECT value FROM json_each(?))"
IS_SPENT = "kind IN ('spending', 'refund')"
"""What was spent is the sum of these, so a refund takes its purchase back."""


class Kind(StrEnum):
    SPENDING = "spending"
    REFUND = "refund"
    INCOME = "income"
    TRANSFER = "transfer"
    NEUTRAL = "neutral"


@dataclass(frozen=True)
class Transaction:
    id: int
    account: int
    day: date
    units: int
    currency: str | None
    payee: str
    payee_key: str
    memo: str
    neutral: bool
    pending: bool
    category: str
    decided_by: str
    kind: Kind
    link: int | None

    @property
    def title(self) -> str:
        return f"{self.payee or 'No payee'}, {shown(self.units, self.currency)}"

    @property
    def noon(self) -> datetime:
        return datetime.combine(self.day, time(12), UTC)

    def listed(self, accounts: dict[int, str]) -> dict[str, object]:
        return {
            "id": self.id,
            "date": self.day.isoformat(),
            "payee": self.payee,
            "amount": plain(self.units, self.currency),
            "currency": self.currency,
            "category": self.category or UNCATEGORISED,
            "kind": self.kind,
            "account": accounts[self.account],
            "neutral": self.neutral,
        }


@dataclass(frozen=True)
class Finding:
    id: int
    key: str
    charge: int
    kind: str
    day: date
    reason: str


@dataclass(frozen=True)
class Bill:
    id: int
    message: int
    sender: str
    subject: str
    day: date
    units: int | None
    currency: str | None
    paid_by: int | None
    ticked: bool

    @property
    def is_paid(self) -> bool:
        return self.ticked or self.paid_by is not None

    @property
    def title(self) -> str:
        return f"{self.subject}, {shown(self.units, self.currency)}" if self.units else self.subject


TRANSACTIONS = Records(
    "money_transactions",
    Transaction,
    kind="transaction",
    title="title",
    searched=("payee", "memo"),
    personal=("payee", "memo", "payee_key", "words", "category"),
    outside=True,
    time="noon",
    shown_by="show",
    if_missing="money_list gives their numbers.",
    found_with="pulse money list",
)
FINDINGS = Records(
    "money_findings",
    Finding,
    kind="finding",
    title="reason",
    searched=("reason",),
    personal=("reason",),
    outside=True,
    if_missing="money_findings gives their numbers.",
    found_with="pulse money findings",
)
BILLS = Records(
    "money_bills",
    Bill,
    kind="bill",
    title="title",
    searched=("sender", "subject"),
    personal=("sender", "subject"),
    outside=True,
    if_missing="money_bills gives their numbers.",
    found_with="pulse money bills",
)
ACCOUNTS = Table("money_accounts", personal=("name",), blanked={"name": FORGOTTEN})
RULES = Table("money_rules", personal=("payee", "words", "category"))
BUDGETS = Table("money_budgets", personal=("name", "categories"))
FOLDERS = Table("money_folders", personal=("path",))
TABLES = (
    *(TRANSACTIONS, FINDINGS, BILLS, ACCOUNTS, RULES, BUDGETS, FOLDERS),
    Table("money_account_keys", personal=("key",)),
    Table("money_repeats", personal=()),
    Table("money_subscriptions", personal=()),
    Table("money_files", personal=("path",)),
)


async def account_names(ctx: Ctx) -> dict[int, str]:
    return {row["id"]: row["name"] for row in await ctx.db.all("SELECT id, name FROM money_accounts")}


async def covered(ctx: Ctx) -> tuple[date, date] | None:
    """The first and the last day that any statement has."""
    first = await ctx.db.value("SELECT min(day) FROM money_transactions")
    last = await ctx.db.value("SELECT max(day) FROM money_transactions")
    return (date.fromisoformat(first), date.fromisoformat(last)) if first else None


async def categories_in_use(ctx: Ctx) -> list[str]:
    own = await ctx.db.column("SELECT DISTINCT category FROM money_rules WHERE NOT by_model ORDER BY 1")
    return list(dict.fromkeys([*built_in(), *own]))
