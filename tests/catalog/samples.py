"""Store small catalogs in today's format, which every later release must open whole.

Run it once for each new format, and commit the folders that it makes. Never remake a released one.
"""

import json
import shutil
import tempfile
import zlib
from pathlib import Path

import numpy as np

import toolvane as tv
from toolvane.sources import Inline

ROOT = Path(__file__).parents[2]
FIELDS = ["id", "method", "path", "summary", "read_only", "input_schema", "output_schema"]

TOOL_LIST = {
    "tools": [
        {
            "name": "files.read",
            "description": "Read a text file from disk",
            "inputSchema": {"type": "object", "properties": {"path": {"type": "string"}}},
            "annotations": {"readOnlyHint": True},
        }
    ]
}

REPAIRED = """
swagger: '2.0'
info: {title: Kennel, version: '1'}
paths:
  /dogs/{name}:
    put:
      operationId: boardDog
      summary: Board a dog overnight
      parameters:
        - {name: name, in: path, required: true, type: string}
        - {name: stay, in: body, schema: {$ref: '#/definitions/Stay'}}
      responses: {'200': {description: Boarded, schema: {$ref: '#/definitions/Lost'}}}
definitions:
  Stay: {type: object, properties: {nights: {type: integer}, next: {$ref: '#/definitions/Stay'}}}
"""


def hashed_words(texts):
    """A user's own embedder, whose vectors are stored and cannot be derived again."""
    vectors = np.ones((len(texts), 64), dtype=np.float32)
    for row, text in enumerate(texts):
        for word in text.lower().split():
            vectors[row, zlib.crc32(word.encode()) % 64] += 10
    return vectors


EMBEDDERS = {"table": None, "embedder": hashed_words}


def store(kind, embedder):
    # Given as content, so that the catalog holds no path of the machine that made it.
    examples = sorted((ROOT / "examples/specs").glob("*.json"))
    first = [Inline(file.stem, file.name, file.read_bytes()) for file in examples]
    kennel = Inline("kennel", "kennel.yaml", REPAIRED.encode())
    files = Inline("files", "files.json", json.dumps(TOOL_LIST).encode())

    with tempfile.TemporaryDirectory() as scratch:
        tv.Catalog.build(
            [*first, Inline("gone", "gone.yaml", kennel.content)], scratch, embedder=embedder
        )
        catalog = tv.Catalog.build([kennel, files], scratch, index="hnsw", embedder=embedder)
        catalog.remove("gone")
        folder = ROOT / f"tests/data/catalogs/format-{catalog.info().format}-{kind}"
        shutil.copytree(scratch, folder / "catalog", ignore=shutil.ignore_patterns("*.lock"))
        expected = {
            "notes": {s.id: [note.code for note in catalog.notes(s.id)] for s in catalog.servers()},
            "tools": [{name: getattr(tool, name) for name in FIELDS} for tool in catalog.tools()],
        }
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    for kind, embedder in EMBEDDERS.items():
        store(kind, embedder)
