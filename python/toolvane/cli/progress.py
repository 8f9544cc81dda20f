"""A progress bar on stderr, for terminals only."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from toolvane.cli.output import stderr


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[[int, int], None] | None]:
    """Yield a callback for bytes done and bytes in all, or None where nobody is watching."""
    if not stderr.is_terminal:
        yield None
        return

    from rich import progress

    with progress.Progress(
        progress.SpinnerColumn(),
        progress.TextColumn(label),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.DownloadColumn(),
        progress.TimeElapsedColumn(),
        console=stderr,
        transient=True,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task(label, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total or None)
