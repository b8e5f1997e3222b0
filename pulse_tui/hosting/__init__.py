"""Serving the pages and apps that packs make."""
