"""The loop that turns a message into a checked reply."""
