"""The tool with which a model takes back its own request for approval."""

from __future__ import annotations

from pulse_tui.actions.context import LiveContext
from pulse_tui.actions.withdrawing import Withdrawals
from pulse_tui.sdk import Claim, Effect, Pack, Result

pack = Pack()


@pack.tool(effect=Effect.STORE, silences=False, title="Withdraw approval {id}", claims=Claim.OTHER)
async def withdraw(ctx: LiveContext, id: int) -> Result:
    """Take back an action of yours that waits for approval, when the person cancels it or wants another instead.
    Not for what has already run."""
    await Withdrawals(ctx.services).withdraw(id, ctx.caller)
    return Result(f"Approval {id} is withdrawn, and will not run.", f"Withdrew approval {id}")
