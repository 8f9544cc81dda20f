"""Turn API specs and MCP tool lists into tools that a language model can find and call."""
