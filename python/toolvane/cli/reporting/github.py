"""GitHub Actions' workflow commands, which annotate a pull request's lines."""

from collections.abc import Sequence

from toolvane.cli import output
from toolvane.cli.reporting.checked import CheckedSource, from_here, with_pointer

_IN_MESSAGE = {ord("%"): "%25", ord("\r"): "%0D", ord("\n"): "%0A"}
_IN_PROPERTY = _IN_MESSAGE | {ord(":"): "%3A", ord(","): "%2C"}


def show(results: Sequence[CheckedSource]) -> None:
    for each in results:
        for problem in each.problems:
            given = {
                "file": from_here(each.file_of(problem)),
                "line": problem.line,
                "col": problem.column,
                "title": problem.code,
            }
            properties = (f"{k}={str(v).translate(_IN_PROPERTY)}" for k, v in given.items() if v)
            message = with_pointer(problem).translate(_IN_MESSAGE)
            print(output.text(f"::{problem.severity} {','.join(properties)}::{message}").plain)
