"""Tools, their schemas, and their definitions for each model provider."""

from toolvane.schema.applications import Application, application
from toolvane.schema.hiding import Parameter
from toolvane.schema.request import Request
from toolvane.schema.structured import ReplySchema, parameters
from toolvane.schema.tool import Tool
from toolvane.schema.toolset import DIALECTS, Toolset

__all__ = [
    "DIALECTS",
    "Application",
    "Parameter",
    "ReplySchema",
    "Request",
    "Tool",
    "Toolset",
    "application",
    "parameters",
]
