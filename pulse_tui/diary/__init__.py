"""Days in review: cards, narratives and patterns."""
