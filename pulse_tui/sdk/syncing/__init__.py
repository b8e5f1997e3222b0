"""Keeping a pack's rows and a server's items in step, both ways. docs/connections/syncing.md says what is promised."""
