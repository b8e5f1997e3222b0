"""What the model, the command line and the Desk are offered."""

from pulse_tui.sdk import Pack

pack = Pack()
PATROL = "intel.digest.{}"
