"""`pulse demo`."""
