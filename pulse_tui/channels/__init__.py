"""Chat platforms, through which a paired person reaches Pulse."""
