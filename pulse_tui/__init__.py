"""Pulse: a personal AI assistant for the terminal that can be left running."""

__version__ = "0.2.0"
