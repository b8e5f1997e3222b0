"""The pack's section of the configuration."""

from typing import Literal, TypeAlias

from pulse_tui.sdk import Context, Settings

WeightUnit: TypeAlias = Literal["kg", "lb", "st", "jin"]


class HealthSettings(Settings):
    weight_unit: WeightUnit | None = None
    """Without one, weights are shown in the unit of the latest."""
    distance_unit: Literal["km", "mi"] = "km"
    notes: bool = True
    """Whether a lasting departure from the person's usual figures is told."""


Ctx: TypeAlias = Context[HealthSettings]
