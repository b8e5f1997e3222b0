"""The tools that every Pulse has."""
