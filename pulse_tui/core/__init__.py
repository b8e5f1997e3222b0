"""Plain values that every layer uses: errors, the clock, effects, messages and events."""
