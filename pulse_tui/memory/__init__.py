"""What Pulse remembers, and how it is found again."""
