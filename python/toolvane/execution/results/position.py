"""Where a result stands in a paged list, so that no selection or cut loses rows unseen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

Path = tuple[str, ...]

WITHHELD = "… withheld: see the note"


@dataclass(frozen=True, kw_only=True)
class Position:
    more: str
    """A sentence's start that says whether more follows. Empty if nothing is known to."""
    how: str
    """The arguments that ask for it. Empty if they are not known."""
    follows: bool
    """Whether `pages` can go on from here."""
    stopped: str
    """Why fewer pages were fetched than were asked for, unless the list ended."""
    cursors: tuple[Path, ...]
    """The members of the body that point past its rows."""
    headers: tuple[str, ...]
    """The headers that do."""
    rows_at: Path | None
    rows: int
    size: str
    """The argument that sets the size of a page, if it would help."""

    @property
    def note(self) -> str:
        ways = " or with ".join(filter(None, [self.how, "a larger `pages`" * self.follows]))
        return self.more and (f"{self.more}: call again with {ways}." if ways else f"{self.more}.")

    def with_cursor(self, selected: Any, whole: Any) -> Any:
        """`selected`, with the cursor of `whole` put back."""
        for path in self.cursors:
            selected = put(selected, path, at(whole, path))
        return selected

    def without_cursor(self, body: Any) -> Any:
        for path in self.cursors:
            if at(body, path) is not None:
                body = put(body, path, WITHHELD)
        return body

    def cut_note(self, short: Any, whole: Any) -> str:
        """What to say in place of `note`, if `short` lacks rows that the next page would skip."""
        if not self.more or self.rows_at is None:
            return ""
        rows, kept = at(whole, self.rows_at), at(short, self.rows_at)
        if isinstance(whole, str) or (rows and not isinstance(kept, list)):
            shown = 0
        elif rows and kept[-1] != rows[-1] and str(kept[-1]).endswith(" more items"):
            shown = len(kept) - 1
        else:
            return ""
        cut = f"Only {shown:,} of these {self.rows:,} items are" if shown else "Not every item is"
        fewer = f"{self.size}={shown}" if self.size and shown else "fewer items"
        then = f", and only then go on with {self.how}" if self.how else ""
        return (
            f"{self.more}. {cut} shown, and the next page would skip the others. Ask again with "
            f"{fewer}, or with `fields` until all {self.rows:,} fit{then}."
        )


def at(value: Any, path: Path) -> Any:
    for step in path:
        value = value.get(step) if isinstance(value, dict) else None
    return value


def put(value: Any, path: Path, member: Any) -> Any:
    """A copy of `value` with `member` at `path`. It shares all else."""
    if not path:
        return member
    members = value if isinstance(value, Mapping) else {}
    return {**members, path[0]: put(members.get(path[0]), path[1:], member)}
