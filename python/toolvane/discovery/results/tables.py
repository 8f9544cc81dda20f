"""CSV as a list of objects, so that a query can filter and sum it."""

import csv
import io
import re
from typing import Any

from toolvane import exact_json

_TYPES = ("text/csv", "text/tab-separated-values")
# As JSON writes one, so a postcode's leading zero keeps its column text.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,99})(?:\.[0-9]{1,99})?")
_COLUMN_NAME = re.compile(r"\D.{0,63}|")
_EXCEL_SEPARATOR = re.compile(r"sep=([,;\t|])\r?\n")


def table(text: str, media_type: str) -> list[dict[str, Any]] | None:
    """The rows by the names in the first line, or None if the text is no such table."""
    text = text.lstrip("\ufeff\r\n")
    if stated := _EXCEL_SEPARATOR.match(text):
        separator, text = stated[1], text[stated.end() :]
    else:
        separator = max(",;\t", key=text.partition("\n")[0].count)
    lines = filter(None, csv.reader(io.StringIO(text, newline=""), delimiter=separator))
    try:
        names = [name.strip() for name in next(lines, ())]
        # The lines of a log can have one comma each, too.
        is_header = len(names) > 1 and all(map(_COLUMN_NAME.fullmatch, names))
        if not (is_header or media_type in _TYPES) or len(set(names)) < len(names):
            return None
        _, *rows = zip(*zip(names, *lines, strict=True), strict=True)
    except (csv.Error, ValueError):
        return None
    columns = map(_typed, zip(*rows, strict=True))
    objects = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    return objects if objects or media_type in _TYPES else None


def _typed(column: tuple[str, ...]) -> list[Any]:
    """As numbers if every cell is one or is empty."""
    cells = [cell.strip() for cell in column]
    if any(cells) and all(not cell or _NUMBER.fullmatch(cell) for cell in cells):
        return list(exact_json.loads(f"[{','.join(cell or 'null' for cell in cells)}]"))
    return list(column)
