import toolvane as tv
from toolvane.cli.options import (
    Exclude,
    Fetch,
    Flag,
    Headers,
    OptionalSources,
    Overlays,
    Root,
    SourcesFile,
    Threads,
)
from toolvane.cli.progress import progress_bar
from toolvane.cli.reporting import CheckedSource, Report, ReportOptions
from toolvane.cli.sources import with_options, with_stdin


def validate(
    sources: OptionalSources = None,
    /,
    *,
    strict: Flag = False,
    sources_file: SourcesFile = None,
    overlay: Overlays = None,
    exclude: Exclude = None,
    header: Headers = None,
    root: Root = None,
    fetch: Fetch = False,
    threads: Threads = None,
    reporting: ReportOptions | None = None,
) -> int:
    """Check API specs against Swagger 2.0 or OpenAPI 3.0, 3.1 or 3.2.

    Every problem is listed with its file, line and column. The exit code is 1
    if any is an error.

    For example:
      toolvane validate petstore.yaml
      toolvane validate specs/ --strict --json
      toolvane validate specs/ --baseline known.json --format github

    Parameters
    ----------
    sources
        Spec files, folders, globs, archives, http(s) URLs, or `-` for stdin.
    strict
        Fail on warnings too, such as an undeclared path parameter.
    """
    from toolvane.conversion.validation import excerpts

    report = Report(reporting, "validate", strict=strict)
    given = with_options(with_stdin(sources or ()), sources_file, overlay, exclude, header)
    with progress_bar("Validating") as progress:
        results = tv.validate_all(given, root=root, fetch=fetch, threads=threads, progress=progress)
    checked = [
        CheckedSource(
            str(it.source), it.problems, dict(zip(it.problems, excerpts(it), strict=True))
        )
        for it in results
    ]
    return report.show(report.select(checked))
