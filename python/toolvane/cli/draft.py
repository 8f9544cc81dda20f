"""A file that is written whole or not at all."""

import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Self

from toolvane.errors import OutputError


class Draft:
    """A temporary file beside `path`. It is made on entry, so a bad path fails before any work."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._target = path.resolve()
        self._draft = self._target.parent / f".{secrets.token_hex(8)}.partial"

    def __enter__(self) -> Self:
        with self._reporting():
            if self.path.exists() and not self.path.is_file():
                raise OutputError(f"cannot write {self.path}: it is not a regular file")
            self._draft.touch(exist_ok=False)
            with suppress(FileNotFoundError):
                shutil.copymode(self._target, self._draft)
        return self

    def commit(self, content: bytes) -> None:
        with self._reporting():
            self._draft.write_bytes(content)
            self._draft.replace(self._target)

    def __exit__(self, *_: object) -> None:
        self._draft.unlink(missing_ok=True)

    @contextmanager
    def _reporting(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise OutputError(f"cannot write {self.path}: {error.strerror}") from None
