"""Setting Pulse up without an editor."""
