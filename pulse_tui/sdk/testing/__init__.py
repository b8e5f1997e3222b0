"""Testing a pack inside a real Pulse: a real database and gate, a clock that you move, and a scripted model."""

from pulse_tui.sdk.testing.clock import ManualClock
from pulse_tui.sdk.testing.lab import Lab, open_lab
from pulse_tui.sdk.testing.model import Say, ScriptedModel

__all__ = ["Lab", "ManualClock", "Say", "ScriptedModel", "open_lab"]
