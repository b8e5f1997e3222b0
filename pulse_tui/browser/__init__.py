"""A real browser for packs, and the skill through which the model uses it."""
