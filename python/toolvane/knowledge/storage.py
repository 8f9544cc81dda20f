"""A knowledge base as one file: a zip of its passages and their vectors.

The keyword index is made again on opening, so the file does not depend on how words are matched.
"""

import json
import secrets
import zipfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from toolvane.errors import OutputError, SourceError
from toolvane.knowledge.passages import Passage
from toolvane.knowledge.vectors import Vectors

# Format 2 adds `endpoint`, which a reader of format 1 would ignore.
_FORMAT = 2


@dataclass(frozen=True, slots=True)
class Records:
    passages: list[Passage]
    vectors: Vectors
    embedder: str | None
    """None for the default."""
    endpoint: str | None
    """A hash of the embedder's address, if it is a service and the file records it."""


def save(records: Records, path: Path) -> None:
    rows = [[it.text, it.source, it.line] for it in records.passages]
    contents = {
        "format": _FORMAT,
        "embedder": records.embedder,
        "endpoint": records.endpoint,
        "passages": rows,
    }
    draft = path.parent / f".{secrets.token_hex(8)}.partial"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with zipfile.ZipFile(draft, "x") as archive:
            archive.writestr("passages.json", json.dumps(contents), zipfile.ZIP_DEFLATED)
            with archive.open("vectors.npy", "w", force_zip64=True) as member:
                np.save(member, records.vectors)
        draft.replace(path)
    except OSError as error:
        raise OutputError(f"cannot write {path}: {error.strerror}") from None
    finally:
        if draft.exists():
            draft.unlink()


def load(path: Path) -> Records:
    try:
        with zipfile.ZipFile(path) as archive:
            contents = json.loads(archive.read("passages.json"))
            if contents["format"] > _FORMAT:
                raise SourceError(f"{path} was saved by a newer toolvane")
            with archive.open("vectors.npy") as member:
                vectors = np.ascontiguousarray(np.load(member), dtype=np.float32)
        passages = [Passage(*row) for row in contents["passages"]]
        if vectors.ndim != 2 or len(vectors) != len(passages):
            raise ValueError("its vectors do not match its passages")
        return Records(passages, vectors, contents["embedder"], contents.get("endpoint"))
    except SourceError:
        raise
    except OSError as error:
        raise SourceError(f"cannot read {path}: {error.strerror}") from None
    except Exception as error:  # zipfile, zlib and numpy share no base class.
        raise SourceError(f"{path} is damaged or is not a knowledge base: {error}") from error
