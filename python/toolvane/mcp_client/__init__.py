"""Other people's MCP servers: how they are started, listed and called."""
