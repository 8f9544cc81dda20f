"""How each kind of tool is run: HTTP operations, MCP tools and Python functions."""
