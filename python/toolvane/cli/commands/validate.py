import re
from collections import Counter

from rich.text import Text

import toolvane as tv
from toolvane.cli import output
from toolvane.cli.options import Fetch, Flag, Json, Root, Sources, Threads
from toolvane.cli.output import count
from toolvane.cli.progress import progress_bar
from toolvane.cli.sources import with_stdin

_STYLES = {"error": "bold red", "warning": "bold yellow"}
_FIRST_TOKEN = re.compile(r""""[^"]*"|'[^']*'|[^\s:,]+|.?""")


def validate(
    sources: Sources,
    /,
    *,
    strict: Flag = False,
    root: Root = None,
    fetch: Fetch = False,
    threads: Threads = None,
    json: Json = False,
) -> int:
    """Check API specs against Swagger 2.0 or OpenAPI 3.0, 3.1 or 3.2.

    Every problem is listed with its file, line and column. The exit code is 1
    if any is an error.

    For example:
      toolvane validate petstore.yaml
      toolvane validate specs/ --strict --json

    Parameters
    ----------
    sources
        Spec files, folders, globs, http(s) URLs, or `-` for stdin.
    strict
        Fail on warnings too, such as an undeclared path parameter.
    """
    from toolvane.conversion.validation import excerpts

    given = with_stdin(sources)
    with progress_bar("Validating") as progress:
        results = tv.validate_all(given, root=root, fetch=fetch, threads=threads, progress=progress)
    totals = Counter(problem.severity for result in results for problem in result.problems)
    if json:
        fields = "source", "valid", "problems"
        output.show_json([{name: getattr(each, name) for name in fields} for each in results])
    else:
        for result in results:
            for problem, excerpt in zip(result.problems, excerpts(result), strict=True):
                _show(problem, excerpt)
        checked = count(len(results), "spec")
        if len(results) > 1:
            checked += f" ({sum(not result.valid for result in results):,} invalid)"
        found = f"{count(totals['error'], 'error')}, {count(totals['warning'], 'warning')}"
        output.show(f"Checked {checked}: {found}")
    return int(bool(totals["error"] or (strict and totals["warning"])))


def _show(problem: "tv.Problem", excerpt: tuple[str, str] | None) -> None:
    """Print the line that compilers print, which editors can jump from, and its context."""
    style = _STYLES[problem.severity]
    place = ":".join(str(part) for part in (problem.file, problem.line, problem.column) if part)
    headline = Text.assemble(
        output.text(f"{place}: ", "bold"),
        (f"{problem.severity}: ", style),
        output.text(problem.message),
        (f" [{problem.code}]", "dim"),
    )
    if not output.stdout.is_terminal:
        print(headline.plain)
        return
    lines = [headline]
    if problem.pointer:
        lines.append(output.text(f"    at #{problem.pointer}", "dim"))
    if excerpt:
        before, after = map(output.text, excerpt)
        gutter = f"{problem.line:>3} │ "
        token = Text(next(_FIRST_TOKEN.finditer(after.plain))[0])
        marks = " " * before.cell_len + "^" * max(token.cell_len, 1)
        lines.append(Text.assemble((gutter, "dim"), before, after))
        lines.append(Text.assemble(("│ ".rjust(len(gutter)), "dim"), (marks, style)))
    output.stdout.print(Text("\n").join([*lines, Text()]), soft_wrap=True)
