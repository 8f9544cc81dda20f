"""Serving a catalog: to MCP clients, to programs over HTTP, and to people on a web page."""
