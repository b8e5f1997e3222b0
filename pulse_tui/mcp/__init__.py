"""Pulse as an MCP server."""
