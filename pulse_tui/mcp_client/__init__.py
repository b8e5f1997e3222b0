"""Other programs' MCP servers, as skills."""
