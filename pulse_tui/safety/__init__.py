"""Pure decisions: no database, no model, no network."""
