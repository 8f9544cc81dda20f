"""The options of a report, and the steps from problems to output and an exit code.

The formats and the baseline are imported on use, since most runs of `diff` need none.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from toolvane._core import nearest
from toolvane.cli import output
from toolvane.cli.options import Flag, Json
from toolvane.cli.output import count
from toolvane.cli.reporting.checked import CheckedSource
from toolvane.errors import UsageError


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class ReportOptions:
    """
    Parameters
    ----------
    format
        `sarif`, `junit` and `github` are for CI. Default: text.
    summary
        Count the problems by rule, instead of listing them.
    ignore
        Leave out the problems with this code. Give it once for each.
    baseline
        Leave out the problems that this file lists, so that only new ones fail.
    write_baseline
        Write the problems to this file, for --baseline, and exit with 0.
    """

    format: Literal["text", "json", "sarif", "junit", "github"] | None = None
    json: Json = False
    summary: Flag = False
    ignore: Annotated[list[str] | None, Parameter(metavar="CODE")] = None
    baseline: Annotated[Path | None, Parameter(metavar="FILE")] = None
    write_baseline: Annotated[Path | None, Parameter(metavar="FILE")] = None


class Report:
    """Make it before the work, so that a wrong option or a damaged baseline costs no waiting."""

    def __init__(self, options: ReportOptions | None, command: str, *, strict: bool) -> None:
        self._options = options = options or ReportOptions()
        if options.json and options.format not in (None, "json"):
            raise UsageError(f"give --json or --format {options.format}, not both")
        self.format = options.format or ("json" if options.json else "text")
        self._command = command
        self._failing = ("error", "warning") if strict else ("error",)
        self._baseline = None
        if options.baseline is not None:
            from toolvane.cli.reporting.baseline import Baseline

            self._baseline = Baseline(options.baseline, command)
        self._left_out: list[str] = []

    @property
    def besides(self) -> str:
        """What `select` left out, to end a line of totals with."""
        return f" (besides {' and '.join(self._left_out)})" if self._left_out else ""

    def select(self, results: Sequence[CheckedSource]) -> list[CheckedSource]:
        """The results without what is ignored or known. It writes the new baseline, if any."""
        options = self._options
        ignored = {code.strip() for given in options.ignore or () for code in given.split(",")}
        found = {problem.code for each in results for problem in each.problems}
        for code in sorted(ignored - found):
            if near := nearest(code, sorted(found - ignored)):
                output.warn(f"--ignore {code} leaves out nothing; did you mean {near}?")
        kept = [
            replace(each, problems=[it for it in each.problems if it.code not in ignored])
            for each in results
        ]
        if options.write_baseline is not None:
            from toolvane.cli.reporting import baseline

            baseline.write(options.write_baseline, self._command, kept)
            output.remark(f"Wrote {count(_total(kept), 'problem')} to {options.write_baseline}")
        new = self._baseline.without_known(kept) if self._baseline else kept
        for why, before, after in ("ignored", results, kept), ("in the baseline", kept, new):
            if number := _total(before) - _total(after):
                self._left_out.append(f"{number:,} {why}")
        return new

    def show(self, results: Sequence[CheckedSource], noun: str = "spec") -> int:
        """Print what `select` gave, and return the exit code."""
        from toolvane.cli.reporting import text

        summary = self._options.summary
        if self._options.write_baseline is not None and self.format == "text" and not summary:
            return 0
        totals = Counter(problem.severity for each in results for problem in each.problems)
        match self.format:
            case "json" if summary:
                output.show_json(text.by_rule(results))
            case "json":
                fields = "source", "valid", "problems"
                output.show_json([{it: getattr(each, it) for it in fields} for each in results])
            case "sarif":
                from toolvane.cli.reporting import sarif

                sarif.show(results)
            case "junit":
                from toolvane.cli.reporting import junit

                junit.show(results, self._failing)
            case "github":
                from toolvane.cli.reporting import github

                github.show(results)
            case "text" if not summary:
                text.show(results)
        if summary and totals and self.format != "json":
            # Beside a report for CI, the table goes to its log.
            show = output.show if self.format == "text" else output.stderr.print
            show(text.summary(results, noun))
        if self.format == "text":
            checked = count(len(results), noun)
            if len(results) > 1 and self._command == "validate":
                checked += f" ({sum(not each.valid for each in results):,} invalid)"
            found = f"{count(totals['error'], 'error')}, {count(totals['warning'], 'warning')}"
            output.show(f"Checked {checked}: {found}{self.besides}")
        fails = any(severity in self._failing for severity in totals)
        return int(fails and self._options.write_baseline is None)


def _total(results: Sequence[CheckedSource]) -> int:
    return sum(len(each.problems) for each in results)
