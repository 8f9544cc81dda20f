"""Calling tools: policy, credentials, sending, and results that fit a model."""

from toolvane.execution.doctor import Finding
from toolvane.execution.executor import Executor
from toolvane.execution.policy import Permission
from toolvane.execution.result import Result

__all__ = ["Executor", "Finding", "Permission", "Result"]
