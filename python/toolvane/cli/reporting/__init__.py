"""The problems that `validate`, `lint` and `diff` find, as reports for people and for CI."""

from toolvane.cli.reporting.checked import CheckedSource
from toolvane.cli.reporting.report import Report, ReportOptions

__all__ = ["CheckedSource", "Report", "ReportOptions"]
