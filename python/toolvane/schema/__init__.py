"""Tools, their schemas, and their definitions for each model provider."""

from toolvane.schema.applications import Application, application
from toolvane.schema.request import Request
from toolvane.schema.tool import Tool

__all__ = ["Application", "Request", "Tool", "application"]
