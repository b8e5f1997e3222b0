"""Pulse's own tools."""
