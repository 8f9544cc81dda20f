"""A knowledge base of passages, and adding the best of them to a conversation."""

from toolvane.knowledge.base import Knowledge
from toolvane.knowledge.passages import Passage
from toolvane.knowledge.prompting import rag

__all__ = ["Knowledge", "Passage", "rag"]
