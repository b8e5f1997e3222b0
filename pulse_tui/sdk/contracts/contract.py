"""What every contract has: calls through the gate, and lookups."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

from pydantic import TypeAdapter

from pulse_tui.core.errors import PulseError, Uncertain
from pulse_tui.sdk.tool import Call

if TYPE_CHECKING:
    from pulse_tui.sdk.context import Context, Receipt

Shape = TypeVar("Shape")


class Contract:
    """A call that is not done raises PulseError."""

    NAME: ClassVar[str]
    TOOLS: ClassVar[tuple[str, ...]]

    def __init__(self, ctx: Context, provider: str) -> None:
        self._ctx = ctx
        self._provider = provider

    async def _call(self, shape: type[Shape], tool: str, /, **arguments: object) -> Shape:
        receipt = await self._ctx.submit(Call(f"{self._provider}_{tool}", arguments))
        return TypeAdapter(shape).validate_python(result_of(receipt))

    async def _look_up(self, lookup: str, /, **arguments: object) -> list[Any]:
        return await self._ctx.consult(self._provider, lookup, **arguments) or []


def result_of(receipt: Receipt) -> Any:
    if receipt.status == "failed":
        raise PulseError(receipt.summary)
    if receipt.status == "unknown":
        raise Uncertain(
            f"Action {receipt.id} is unknown: it may or may not have happened.",
            "Check whether it did before you try again.",
        )
    if receipt.status != "done":
        raise PulseError(f"Action {receipt.id} is {receipt.status}.", f"See it with: pulse actions show {receipt.id}")
    return receipt.result
