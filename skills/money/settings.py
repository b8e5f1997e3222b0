"""The pack's section of the configuration."""

from typing import Annotated, TypeAlias

from pydantic import Field

from pulse_tui.sdk import Context, Settings, Texts, parsed_by

from .amounts import checked_currency

SOURCE = "a bank statement"
"""Payees and memos are written by other people."""


class MoneySettings(Settings):
    currency: Annotated[str | None, parsed_by(checked_currency)] = None
    """For a statement that names none."""
    warn_at: Annotated[int, Field(ge=1, le=100)] = 100
    """The percentage of a budget at which its one warning comes."""
    sort_with_model: bool = False
    """Consent for the cheap model to see the names of new payees, and sort them into categories."""
    statements_from: Texts = ()
    """Addresses or domains whose attachments are imported as they arrive."""


Ctx: TypeAlias = Context[MoneySettings]
