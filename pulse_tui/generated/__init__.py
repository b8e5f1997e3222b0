"""Tools that a model writes, and that only ever run in the sandbox."""
