"""Everything that a pack may import. These names are public, and keep working in later releases."""

from pulse_tui.core.clock import spoken
from pulse_tui.core.effects import Effect, Intent
from pulse_tui.core.errors import BadInput, HandOver, OverBudget, PulseError, Skip, Uncertain, describe
from pulse_tui.core.events import Event
from pulse_tui.core.fields import Duration, Settings, Texts
from pulse_tui.core.http import HttpError, Response
from pulse_tui.core.text import decode, one_line
from pulse_tui.core.when import parse_when
from pulse_tui.sdk.context import Check, Context, PatrolState, Receipt, Recollection
from pulse_tui.sdk.pack import Pack
from pulse_tui.sdk.tool import Call, Result

__all__ = [
    "BadInput",
    "Call",
    "Check",
    "Context",
    "Duration",
    "Effect",
    "Event",
    "HandOver",
    "HttpError",
    "Intent",
    "OverBudget",
    "Pack",
    "PatrolState",
    "PulseError",
    "Receipt",
    "Recollection",
    "Response",
    "Result",
    "Settings",
    "Skip",
    "Texts",
    "Uncertain",
    "decode",
    "describe",
    "one_line",
    "parse_when",
    "spoken",
]
