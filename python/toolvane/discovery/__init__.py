"""Tool discovery: how a model finds, reads about and calls tools, in every front end.

`Discovery` is the service for one caller. `MetaTools` presents it to a model as tools. The gateway
and the agent add only their transport, and their way of asking the user for approval.
"""

from toolvane.discovery.handler import ToolHandler, UnlistedToolError
from toolvane.discovery.messages import CallRequest, Reply
from toolvane.discovery.metatools import MetaTools
from toolvane.discovery.search import Match
from toolvane.discovery.service import Discovery

__all__ = [
    "CallRequest",
    "Discovery",
    "Match",
    "MetaTools",
    "Reply",
    "ToolHandler",
    "UnlistedToolError",
]
