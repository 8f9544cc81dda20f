"""Problems for people: one by one as a compiler gives them, or counted by rule."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from rich.table import Column, Table
from rich.text import Text

from toolvane.cli import output, tables
from toolvane.cli.reporting.checked import CheckedSource, with_pointer
from toolvane.problems import Problem

_STYLES = {"error": "bold red", "warning": "bold yellow"}
_FIRST_TOKEN = re.compile(r""""[^"]*"|'[^']*'|[^\s:,]+|.?""")


def show(results: Sequence[CheckedSource]) -> None:
    show_one = _show_in_context if output.stdout.is_terminal else _show_line
    for each in results:
        for problem in each.problems:
            show_one(each, problem)


def by_rule(results: Sequence[CheckedSource]) -> list[dict[str, Any]]:
    """How often each rule was broken and in how many sources: errors first, then the commonest."""
    rules = [[(problem.severity, problem.code) for problem in each.problems] for each in results]
    problems = Counter(rule for broken in rules for rule in broken)
    sources = Counter(rule for broken in rules for rule in set(broken))
    return [
        {"code": rule[1], "severity": rule[0], "problems": problems[rule], "sources": sources[rule]}
        for rule in sorted(problems, key=lambda rule: (rule[0], -problems[rule], rule[1]))
    ]


def summary(results: Sequence[CheckedSource], noun: str) -> Table:
    counts = (Column(name, justify="right") for name in ("Problems", f"{noun.capitalize()}s"))
    table = tables.table(Column("Rule"), Column("Severity"), *counts)
    for row in by_rule(results):
        severity = Text(row["severity"], _STYLES[row["severity"]])
        table.add_row(row["code"], severity, f"{row['problems']:,}", f"{row['sources']:,}")
    return table


def _place(checked: CheckedSource, problem: Problem) -> str:
    parts = checked.file_of(problem), problem.line, problem.column
    return f"{':'.join(str(part) for part in parts if part)}: "


def _show_line(checked: CheckedSource, problem: Problem) -> None:
    """Print the line that compilers print, which editors can jump from."""
    place, message = output.line(_place(checked, problem)), output.line(with_pointer(problem))
    print(f"{place}{problem.severity}: {message} [{problem.code}]")


def _show_in_context(checked: CheckedSource, problem: Problem) -> None:
    style = _STYLES[problem.severity]
    headline = Text.assemble(
        output.text(_place(checked, problem), "bold"),
        (f"{problem.severity}: ", style),
        output.text(problem.message),
        (f" [{problem.code}]", "dim"),
    )
    lines = [headline]
    if problem.pointer:
        lines.append(output.text(f"    at #{problem.pointer}", "dim"))
    if excerpt := checked.excerpts.get(problem):
        before, after = map(output.text, excerpt)
        gutter = f"{problem.line:>3} │ "
        token = Text(next(_FIRST_TOKEN.finditer(after.plain))[0])
        marks = " " * before.cell_len + "^" * max(token.cell_len, 1)
        lines.append(Text.assemble((gutter, "dim"), before, after))
        lines.append(Text.assemble(("│ ".rjust(len(gutter)), "dim"), (marks, style)))
    output.stdout.print(Text("\n").join([*lines, Text()]), soft_wrap=True)
