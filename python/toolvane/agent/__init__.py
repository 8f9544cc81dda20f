"""Running a model with tools: the agent loop, its events, and the parts for a loop of your own."""

from toolvane.agent.events import (
    Called,
    Calling,
    Corrected,
    Event,
    Replied,
    Retrieved,
    Run,
    Searched,
    Usage,
)
from toolvane.agent.loop import Agent
from toolvane.agent.tool_provider import ToolOptions
from toolvane.agent.toolbox import Toolbox

__all__ = [
    "Agent",
    "Called",
    "Calling",
    "Corrected",
    "Event",
    "Replied",
    "Retrieved",
    "Run",
    "Searched",
    "ToolOptions",
    "Toolbox",
    "Usage",
]
