"""Store small catalogs in today's format, which every later release must open whole.

Run it once for each new format, and commit the folders that it makes. Never remake a released one.
"""

import json
import shutil
import tempfile
import zlib
from contextlib import closing
from pathlib import Path

import numpy as np

import toolvane as tv
from toolvane import Inline, _core
from toolvane.embedding.static import static_embeddings
from toolvane.sources.preparation import prepare

ROOT = Path(__file__).parents[3]
TOOL_FIELDS = [
    *("id", "method", "path", "summary", "description", "tags", "deprecated"),
    *("read_only", "destructive", "idempotent", "input_schema", "output_schema"),
]
SERVER_FIELDS = ["id", "title", "description", "version", "tools", "source"]
NOTE_FIELDS = ["code", "pointer", "message", "file"]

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

# It uses every stored field, since one that is optional could otherwise be lost without an error.
KENNEL = """
swagger: '2.0'
info: {title: Kennel, description: Looks after dogs, version: '1'}
host: kennel.example.com
basePath: /v1
securityDefinitions: {Key: {type: apiKey, in: header, name: X-Key}}
security: [{Key: []}]
paths:
  /dogs/{name}:
    put:
      operationId: boardDog
      summary: Board a dog overnight
      description: It is fed twice a day.
      parameters:
        - {name: name, in: path, required: true, type: string}
        - {name: X-Key, in: header, type: string}
        - {name: stay, in: body, schema: {$ref: '#/definitions/Stay'}}
      responses: {'200': {description: Boarded, schema: {$ref: '#/definitions/Lost'}}}
    get:
      operationId: dogs.look
      summary: Look at a dog's collar
      tags: [dogs]
      deprecated: true
      responses: {'200': {description: Its collar, schema: {$ref: 'collar.yaml'}}}
    delete:
      parameters: [{$ref: 'absent.yaml'}]
definitions:
  Padding: {description: Fills a frame so that the next schema is in another PADDING}
  Stay: {type: object, properties: {nights: {type: integer}, next: {$ref: '#/definitions/Stay'}}}
""".replace("PADDING", "." * (64 << 10))
COLLAR = "{type: object, properties: {tag: {$ref: '#/lost'}}}"
LAUNCH_HASH = "0123456789abcdef" * 2


def hashed_words(texts):
    """A user's own embedder, whose vectors are stored and cannot be derived again."""
    vectors = np.ones((len(texts), 64), dtype=np.float32)
    for row, text in enumerate(texts):
        for word in text.lower().split():
            vectors[row, zlib.crc32(word.encode()) % 64] += 10
    return vectors


hashed_words._endpoint_hash = "fedcba9876543210" * 2
EMBEDDERS = {"table": None, "embedder": hashed_words}


def holdings(catalog):
    """What a user can read from a sample, as JSON data."""

    def fields(items, names):
        return [{name: getattr(item, name) for name in names} for item in items]

    servers, board = catalog.servers(), catalog.tool("kennel/boardDog")
    request = board.request({"path": {"name": "Rex"}, "body": {"nights": 2}})
    found = {
        "servers": fields(servers, SERVER_FIELDS),
        "notes": {it.id: fields(catalog.notes(it.id), NOTE_FIELDS) for it in servers},
        "tools": fields(catalog.tools(), TOOL_FIELDS),
        "request": [request.method, request.url, request.body.decode()],
        "omitted": list(board.omitted),
    }
    return json.loads(json.dumps(found))


def store(kind, embedder):
    # Given as content, so that the catalog holds no path of the machine that made it.
    examples = sorted((ROOT / "examples/specs").glob("*.json"))
    first = [Inline(file.stem, file.name, file.read_bytes()) for file in examples]
    kennel = Inline("kennel", "kennel.yaml", KENNEL.encode())
    files = Inline("files", "files.json", json.dumps(TOOL_LIST).encode())
    gone = Inline("gone", "gone.json", files.content)

    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryDirectory() as parts:
        Path(parts, "collar.yaml").write_text(COLLAR)
        tv.Catalog.build([*first, gone], scratch, embedder=embedder)
        catalog = tv.Catalog.build(
            [kennel, files], scratch, index="hnsw", root=parts, embedder=embedder
        )
        catalog.remove("gone")
        # What the build of an `mcpServers` file stores, without a path of this machine.
        with closing(
            _core.Build([prepare(files)], scratch, static_embeddings(), None, 1, False)
        ) as run:
            run.pin_launch("files", LAUNCH_HASH)
            run.finish(None)
        folder = ROOT / f"tests/data/catalogs/format-{catalog.info().format}-{kind}"
        shutil.copytree(scratch, folder / "catalog", ignore=shutil.ignore_patterns("*.lock"))
        expected = holdings(catalog)
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    for kind, embedder in EMBEDDERS.items():
        store(kind, embedder)
