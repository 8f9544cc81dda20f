"""Tools, their schemas, and their definitions for each model provider."""

from toolvane.schema.tool import Tool

__all__ = ["Tool"]
