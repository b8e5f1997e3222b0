"""Finding skills and loading packs."""
