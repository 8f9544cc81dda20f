"""Store a small catalog in today's format, which every later release must open whole.

Run it once for each new format, and commit the folder that it makes. Never remake a released one.
"""

import json
import shutil
import tempfile
from pathlib import Path

import toolvane as tv
from toolvane.sources import Inline

ROOT = Path(__file__).parent.parent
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


def main() -> None:
    # Given as content, so that the catalog holds no path of the machine that made it.
    examples = sorted((ROOT / "examples/specs").glob("*.json"))
    first = [Inline(file.stem, file.name, file.read_bytes()) for file in examples]
    kennel = Inline("kennel", "kennel.yaml", REPAIRED.encode())
    files = Inline("files", "files.json", json.dumps(TOOL_LIST).encode())

    with tempfile.TemporaryDirectory() as scratch:
        tv.Catalog.build([*first, Inline("gone", "gone.yaml", kennel.content)], scratch)
        catalog = tv.Catalog.build([kennel, files], scratch, index="hnsw")
        catalog.remove("gone")
        folder = ROOT / f"tests/data/catalogs/format-{catalog.info().format}"
        shutil.copytree(scratch, folder / "catalog", ignore=shutil.ignore_patterns("*.lock"))
        expected = {
            "notes": {s.id: [note.code for note in catalog.notes(s.id)] for s in catalog.servers()},
            "tools": [{name: getattr(tool, name) for name in FIELDS} for tool in catalog.tools()],
        }
    (folder / "expected.json").write_text(json.dumps(expected, indent=1) + "\n")


if __name__ == "__main__":
    main()
