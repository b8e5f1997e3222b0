"""Forgetting and export."""
