"""The six steps of a digest. All but publish take values and return values."""
