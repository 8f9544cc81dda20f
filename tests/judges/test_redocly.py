"""Redocly and toolvane apply the same overlays to real specs, and must get the same documents."""

import json
import os
import random
import re
import subprocess
from pathlib import Path

import pytest

import toolvane as tv

pytestmark = pytest.mark.services

JUDGES = Path(__file__).parents[2] / ".cache/judges"
NODE, REDOCLY = JUDGES / "conda/bin/node", JUDGES / "npm/node_modules/.bin/redocly"
OFFLINE = {"REDOCLY_TELEMETRY": "off", "REDOCLY_SUPPRESS_UPDATE_NOTICE": "true"}
# Redocly would download what such a reference names.
OUTSIDE = re.compile(rb'"(\$ref"\s*:\s*"[^#]|externalValue")')
OPERATIONS = "$.paths.*['get','put','post','patch','delete']"
TRACE = {"name": "X-Trace", "in": "header", "schema": {"type": "string"}}


def actions(spec, draw):
    path = json.dumps(draw.choice(list(spec["paths"])))
    return [
        {
            "target": "$",
            "update": {"info": {"x-owner": {"team": "api"}}, "tags": [{"name": "new"}]},
        },
        {"target": "$.info.title", "update": "Patched"},
        {"target": "$.paths.*.get", "update": {"x-safe": True, "tags": ["read"]}},
        {"target": "$.paths", "update": {"/copied": {}}},
        {"target": "$.paths['/copied']", "copy": f"$.paths[{path}]"},
        {"target": f"$.paths[{path}]", "remove": True},
        {"target": f"{OPERATIONS}.parameters", "update": TRACE},
        {"target": f"{OPERATIONS}.parameters[?@.in == 'query' && !@.required]", "remove": True},
        {"target": "$.paths..responses['400','404','default']", "remove": True},
        {"target": "$.components.schemas.*.required[0]", "remove": True},
        {"target": "$..properties[?@.type == 'integer']", "update": {"description": "A count"}},
        {"target": "$..properties[?length(@.enum) > 3].enum[1:3]", "remove": True},
        {"target": "$.paths.*[?search(@.operationId, '[Dd]elete')]", "remove": True},
    ]


def test_overlays_of_real_specs_give_the_same_documents(corpus, check_all, tmp_path):
    if not REDOCLY.exists():
        pytest.skip("Redocly is absent: `make judges` installs it")
    draw = random.Random(0)
    files = [it for it in sorted(corpus.rglob("*.json")) if 20_000 < it.stat().st_size < 500_000]
    draw.shuffle(files)
    left = 60 if check_all else 3
    for file in files:
        spec = json.loads(content := file.read_bytes())
        if OUTSIDE.search(content) or not spec.get("paths"):
            continue
        overlay = {"overlay": "1.1.0", "info": {"title": "Test", "version": "1"}}
        overlay["actions"] = actions(spec, draw)
        (tmp_path / "overlay.json").write_text(json.dumps(overlay))
        command = [NODE, REDOCLY, "bundle", file, "--overlay", "overlay.json", "-o", "theirs.json"]
        # An action may remove what a `$ref` leads to, and Redocly would then write nothing.
        command.append("--force")
        done = subprocess.run(command, cwd=tmp_path, env=os.environ | OFFLINE, capture_output=True)
        assert done.returncode == 0, (file, done.stderr)
        ours = tv.convert(content, overlays=[overlay]).to_dict()
        # Its bundler adds this, with or without an overlay.
        ours.setdefault("components", {})
        assert ours == tv.convert(tmp_path / "theirs.json").to_dict(), file
        assert ours["info"]["title"] == "Patched"
        if not (left := left - 1):
            break
    assert left == 0
