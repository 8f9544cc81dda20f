"""Rust's imports run one way too: between crates, between folders, and between a folder's files.

Rust allows cycles within a crate, so this reads the sources. It sees `use` and paths that start
with `crate` or `super`, and follows re-exports. A module and those inside it may use each other.
"""

import graphlib
import re
import tomllib
from collections import defaultdict
from pathlib import Path

import pytest

RUST = Path(__file__).parents[1] / "rust"

# A crate may depend only on those after it.
CRATES = ["py", "catalog", "ingest", "tools", "spec"]

# A top-level module may use only those of the rows below its own.
LAYERS = {
    "py": [
        {"application", "build", "convert", "hooks", "knowledge", "review", "validate", "wildcard"},
        {"contents", "export", "request", "search", "sources", "toolset"},
        {"catalog"},
        {"static_embeddings", "threads", "tool"},
        {"objects"},
        {"allocator", "errors", "stack", "text"},
    ],
    "catalog": [
        {"review", "search", "writer"},
        {"reader"},
        {"index"},
        {"store"},
        {"analysis", "once"},
        {"error"},
    ],
    "ingest": [
        {"diff", "lint"},
        {"convert", "load", "validate"},
        {"format", "pipeline", "task"},
        {"parts", "schedule", "warnings"},
        {"progress", "source"},
        {"error"},
    ],
    "tools": [
        {"diff", "export", "lint", "regroup", "serialize"},
        {"dialect", "normal_form", "request", "search_text"},
        {"tool"},
        {"check", "mcp", "secrets"},
        {"api"},
        {"operations"},
        {"http", "strays"},
        {"name", "prose"},
        {"invisible"},
        {"schema"},
        {"error"},
        {"card", "problem", "wildcard"},
    ],
    "spec": [
        {"contents", "downgrade", "emend"},
        {"upgrade", "validate"},
        {"overlay"},
        {"bundle", "import"},
        {"operations", "refs", "to_extensions"},
        {"walk"},
        {"files", "grammar", "read", "test_table"},
        {"keyword", "notes", "version", "yaml"},
        {"error", "foreign"},
        {"ascii", "json", "lines", "suggest"},
        {"swar"},
    ],
}

_NOT_CODE = re.compile(
    r"""//[^\n]*|\bb?r(#*)".*?"\1|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'""", re.DOTALL
)
_TESTS = re.compile(r"^#\[cfg\(test\)\]\n(?:pub\S* )?mod \w+ \{$.*?^\}", re.DOTALL | re.MULTILINE)
_USE = re.compile(r"\buse ([^;]+);")
_PATH = re.compile(r"\b(?:crate|super)(?:::\w+)+")
_GROUP = re.compile(r"([\w:]*)\{([^{}]*)\}")


def paths_in(source):
    """Each path as its steps, with the name that it binds if it is in a `use`."""
    code = _TESTS.sub("", _NOT_CODE.sub("", source))

    def flatten(group):
        return ",".join(group[1] + it.strip() for it in group[2].split(",") if it.strip())

    for tree in _USE.findall(code):
        while _GROUP.search(tree):
            tree = _GROUP.sub(flatten, tree)
        for item in tree.split(","):
            path, _, alias = item.strip().partition(" as ")
            steps = path.removesuffix("::self").split("::")
            yield steps, alias or steps[-1]
    for path in _PATH.findall(_USE.sub("", code)):
        yield path.split("::"), None


def dependencies(sources):
    """Which module uses which of those beside it. A folder counts as one module."""
    paths = {}
    for file, source in sources.items():
        *folder, name = Path(file).with_suffix("").parts
        if name != "tests":
            module = tuple(folder if name in ("lib", "mod") else [*folder, name])
            paths[module] = list(paths_in(source))

    def resolve(module, steps):
        """The module that defines what `steps` name."""
        for step in steps:
            if step in ("crate", "super"):
                module = () if step == "crate" else module[:-1]
            elif (*module, step) in paths:
                module = (*module, step)
            elif step != "self":
                found = (it for it, name in paths[module] if name == step and it[0] != step)
                return resolve(module, next(found, []))
        return module

    graph = defaultdict(set)
    for module, used in paths.items():
        for other in (resolve(module, steps) for steps, _ in used):
            for depth, (a, b) in enumerate(zip(module, other, strict=False)):
                if a != b:
                    graph["::".join(module[: depth + 1])].add("::".join(other[: depth + 1]))
                    break
    return dict(graph)


def sources_of(crate):
    root = RUST / crate / "src"
    return {file.relative_to(root): file.read_text("utf-8") for file in root.rglob("*.rs")}


def cycle_in(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return error.args[1][::-1]
    return None


def upward(graph, layers):
    depth = {module: depth for depth, row in enumerate(layers) for module in row}
    edges = ((a, b) for a in graph for b in graph[a] if "::" not in a)
    return sorted((a, b) for a, b in edges if depth[a] >= depth[b])


def test_a_crate_depends_only_on_those_below_it():
    assert {file.parent.name for file in RUST.glob("*/Cargo.toml")} == set(CRATES)
    for at, crate in enumerate(CRATES):
        needed = tomllib.loads((RUST / crate / "Cargo.toml").read_text("utf-8"))["dependencies"]
        ours = {name.removeprefix("toolvane-") for name in needed if name.startswith("toolvane-")}
        assert ours <= set(CRATES[at + 1 :]), crate


@pytest.mark.parametrize("crate", CRATES)
def test_a_module_uses_only_the_layers_below_it(crate):
    sources = sources_of(crate)
    modules = {Path(file.parts[0]).stem for file in sources} - {"lib"}
    assert modules == set().union(*LAYERS[crate]), "place each module in LAYERS"
    assert upward(dependencies(sources), LAYERS[crate]) == []


@pytest.mark.parametrize("crate", CRATES)
def test_no_folders_or_files_use_each_other(crate):
    graph = dependencies(sources_of(crate))
    assert graph
    assert cycle_in(graph) is None


def is_exported(crate, steps):
    """Whether each step is a public module, up to an item that the last of them exports."""
    folder = RUST / crate / "src"
    file = folder / "lib.rs"
    for step in steps:
        code = _NOT_CODE.sub("", file.read_text("utf-8"))
        if f"pub mod {step};" not in code:
            return bool(re.search(rf"\bpub (?:use [^;]*\b|\w+ ){step}\b(?!::)", code))
        folder /= step
        file = folder / "mod.rs" if folder.is_dir() else folder.with_suffix(".rs")
    return True


def test_the_fuzz_targets_import_only_what_exists():
    """Only `make fuzz` compiles them, so a rename could break them unnoticed."""
    files = [*RUST.parent.glob("fuzz/src/*.rs"), *RUST.parent.glob("fuzz/targets/*.rs")]
    used = [
        (crate, steps[1:])
        for file in files
        for steps, _ in paths_in(file.read_text("utf-8"))
        if (crate := steps[0].removeprefix("toolvane_")) in CRATES
    ]
    assert used
    assert [path for path in used if not is_exported(*path)] == []


@pytest.mark.parametrize(
    ("source", "is_seen"),
    [
        ("use crate::high::High;", True),
        ("use crate::{Error, high::{self, inner::*}};", True),
        ("use crate::Exported as Other;", True),
        ("fn f() { super::super::high::inner::g() }", True),
        ("fn f() { ('\"', crate::Exported, '\"') }", True),
        ('// crate::high\nconst A: &str = r#"" crate::high"#;', False),
        ("#[cfg(test)]\nmod tests {\n    use crate::high::High;\n}", False),
        ("use std::high::High;", False),
    ],
)
def test_a_wrong_import_is_found_however_it_is_written(source, is_seen):
    sources = {
        "lib.rs": "pub use high::inner::Inner as Exported;",
        "high/mod.rs": "",
        "high/inner.rs": "use crate::low::Low;",
        "low/mod.rs": "",
        "low/file.rs": source,
    }
    graph = dependencies(sources)
    assert upward(graph, [{"high"}, {"low"}]) == [("low", "high")] * is_seen
    assert bool(cycle_in(graph)) == is_seen
