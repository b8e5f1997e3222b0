"""The scheduler. It knows no domain."""
