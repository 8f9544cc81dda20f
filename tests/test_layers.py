"""Imports run one way, between the package's parts and between its modules."""

import ast
import graphlib
from pathlib import Path

import toolvane as tv

PACKAGE = Path(tv.__file__).parent

# A part may import only those of the rows below its own.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"server", "agent"},
    {"execution", "knowledge"},
    {"retrieval"},
    {"schema", "validation", "walking", "mcp_servers"},
    {"conversion"},
    {"sources", "cluster"},
    {"download", "extras", "background"},
    {"errors", "http_logs"},
    {"problems", "openapi", "text", "masking", "exact_json", "state"},
    {"_core"},
]
DEPTH = {part: depth for depth, parts in enumerate(LAYERS) for part in parts}

MODULES = {
    ".".join(path.relative_to(PACKAGE).with_suffix("").parts).removesuffix(".__init__"): path
    for path in PACKAGE.rglob("*.py")
    if path != PACKAGE / "__init__.py"
}


def imports(path):
    """The modules of ours that a file imports anywhere, even in a function or only for types."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
        else:
            continue
        for package, _, name in (name.partition(".") for name in names):
            if package == "toolvane":
                yield name if name in MODULES or name == "_core" else name.rpartition(".")[0]


GRAPH = {module: set(imports(path)) for module, path in MODULES.items()}


def test_a_part_imports_only_the_layers_below_it():
    edges = {(a.split(".")[0], b.split(".")[0]) for a in GRAPH for b in GRAPH[a]}
    assert {part for edge in edges for part in edge} == {"", *DEPTH}, "place each part in LAYERS"
    assert [(a, b) for a, b in edges if b and a != b and DEPTH[a] >= DEPTH[b]] == []
    assert {a for a, b in edges if not b} == {"cli"}, "only the CLI goes through `toolvane` itself"


def test_no_modules_import_each_other():
    graphlib.TopologicalSorter(GRAPH).prepare()
