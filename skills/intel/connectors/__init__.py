"""Fetching sources."""
