"""Plain values and pure functions that every other layer shares."""
