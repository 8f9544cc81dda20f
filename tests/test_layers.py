"""Imports run one way: between the package's parts, between folders, and between modules."""

import ast
import graphlib
from collections import defaultdict
from pathlib import Path

import toolvane as tv

PACKAGE = Path(tv.__file__).parent

# A part may import only those of the rows below its own.
LAYERS = [
    {"__main__"},
    {"cli"},
    {"integrations"},
    {"server", "agent"},
    {"discovery", "review"},
    {"execution", "knowledge"},
    {"retrieval"},
    {"schema", "embedding", "mcp_client"},
    {"conversion", "oauth"},
    {"sources"},
    {"extras", "background"},
    {"errors", "http_logs"},
    {"problems", "openapi", "text", "masking", "exact_json", "state", "forks"},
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


def test_no_folders_import_each_other():
    """A folder counts as one module, among the files and folders beside it."""
    siblings = defaultdict(set)
    for module, imported in GRAPH.items():
        for other in imported:
            ours, theirs = module.split("."), other.split(".")
            for depth, (a, b) in enumerate(zip(ours, theirs, strict=False)):
                if a != b and b:
                    siblings[(*ours[:depth], a)].add((*theirs[:depth], b))
                    break
    assert ("execution", "http") in siblings["execution", "backends"]
    graphlib.TopologicalSorter(siblings).prepare()


def test_the_front_ends_read_no_private_attribute_of_another_object():
    found = [
        f"{module}: {ast.unparse(node)}"
        for module, path in MODULES.items()
        if module.split(".")[0] in ("server", "agent", "discovery")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Attribute)
        and node.attr.startswith("_")
        and not node.attr.endswith("__")
        and ast.unparse(node.value) != "self"
    ]
    assert found == []
