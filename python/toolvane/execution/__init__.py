"""Calling tools: policy, credentials, sending, and results that fit a model."""

from toolvane.execution.doctor import Finding
from toolvane.execution.executor import Executor
from toolvane.execution.policy.permissions import Permission
from toolvane.execution.results.result import Result

__all__ = ["Executor", "Finding", "Permission", "Result"]
