"""A spec or arguments past a limit are refused by name, and those only large are dealt with."""

import json
from pathlib import Path

import pytest

from robustness.caps import assert_names, cap


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def spec(body=None, schemas=None, **fields):
    content = {"application/json": {"schema": body or {}}}
    operation = {"operationId": "add", "requestBody": {"content": content}}
    head = {"openapi": "3.1.0", "info": {"title": "Large", "version": "1"}}
    rest = {"paths": {"/": {"post": operation}}, "components": {"schemas": schemas or {}}}
    return json.dumps(head | rest | fields)


def doubling_aliases(level):
    levels = (f"x-{n + 1}: &a{n + 1} {level.replace('@', f'*a{n}')}\n" for n in range(60))
    return "openapi: 3.1.0\nx-0: &a0 a\n" + "".join(levels)


def callbacks(count, width):
    def item(n):
        onward = {"$ref": f"#/components/pathItems/{n + 1}"}
        return {"get": {"callbacks": {"a": dict.fromkeys("ab"[:width], onward)}}}

    items = {str(n): item(n) for n in range(count)} | {str(count): {}}
    return spec(components={"pathItems": items})


def doubling_files():
    level = {str(n): [{"$ref": f"#/{n + 1}"}] * 200 for n in range(4)} | {"4": "a" * 1000}
    return {"spec": spec(**{"x-a": {"$ref": "part#/0"}}), "part": json.dumps(level)}


def under_a_long_key(count):
    lost = {f"p{n}": {"$ref": "#/gone"} for n in range(count)}
    return spec({"properties": {"k" * 500_000: {"properties": lost}}})


REFUSED = {
    "nested JSON": (lambda: '{"a":' * 1_000_000, "256 levels"),
    "nested flow YAML": (lambda: "a: " + "[" * 1_000_000, "256 levels"),
    "nested block YAML": (lambda: "- " * 1_000_000, "256 levels"),
    "nesting by references": (lambda: callbacks(5000, 1), "256 levels"),
    "aliases of lists": (lambda: doubling_aliases("[@, @]"), "64 MB"),
    "aliases of mappings": (lambda: doubling_aliases("{a: @, b: @}"), "64 MB"),
    "doubling references": (lambda: callbacks(60, 2), "512 MB"),
    "notes under a long key": (lambda: under_a_long_key(20_000), "512 MB"),
    "doubling files": (doubling_files, "64 MB"),
    "many files": (
        lambda: spec({"oneOf": [{"$ref": f"{n}.json"} for n in range(20_001)]}),
        "20,000 files",
    ),
}


@pytest.mark.parametrize(("make", "limit"), REFUSED.values(), ids=REFUSED)
def test_a_spec_past_a_limit_is_refused(capped, tmp_path, make, limit):
    files = make()
    for name, text in (files if isinstance(files, dict) else {"spec": files}).items():
        (tmp_path / name).write_text(text)
    assert_names(limit, capped("convert", "spec"))


def test_a_downgrade_that_repeats_a_schema_too_often_is_refused(capped):
    parameters = [{"name": f"p{n}", "in": "query", "schema": ref("A")} for n in range(20_000)]
    schemas = {"A": {"type": "string", "description": "a" * 1_000_000}}
    text = spec(schemas=schemas, paths={"/": {"get": {"parameters": parameters}}})
    assert_names("64 MB", capped("convert", "-", "--to", "2.0", stdin=text))


def test_a_huge_file_is_refused(capped, tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(20 << 30)
    assert_names("512 MiB", capped("convert", "huge.json"))


def test_endless_input_is_refused(cli):
    with (
        Path("/dev/zero").open() as zeros,
        cli.start("convert", "-", stdin=zeros, preexec_fn=cap) as run,
    ):
        assert "512 MiB" in run.communicate()[1]
    assert run.returncode == 1


def test_problems_under_a_long_key_are_counted(capped, tmp_path):
    (tmp_path / "spec").write_text(under_a_long_key(5000))
    outcome = capped("validate", "spec", "--json")
    assert outcome.code == 1
    assert "more problems are not listed" in outcome.stdout


def dry_run(capped, text, body):
    built = capped("build", "big=-", stdin=text)
    assert built.code == 0, built.stderr
    arguments = json.dumps({"body": body})
    return capped("call", "big/add", "--args", "-", "--dry-run", stdin=arguments)


@pytest.fixture
def config(tmp_path):
    (tmp_path / "toolvane.toml").write_text(
        '[servers.big]\nbase_url = "http://127.0.0.1:9"\nallow = ["*"]'
    )


def chain(length, link):
    return spec(ref(0), {str(n): link(ref(n + 1)) for n in range(length)} | {str(length): {}})


@pytest.mark.usefixtures("config")
def test_deep_arguments_are_refused(capped):
    assert_names("128 levels", dry_run(capped, spec(), json.loads("[" * 200 + "]" * 200)))


@pytest.mark.usefixtures("config")
def test_a_long_chain_of_schemas_is_checked_and_a_longer_one_refused(capped):
    def link(onward):
        return {"oneOf": [onward, {"type": "null"}]}

    assert dry_run(capped, chain(2000, link), 1).code == 0
    assert_names("4,096 schemas", dry_run(capped, chain(20_000, link), 1))


@pytest.mark.usefixtures("config")
def test_many_unknown_names_among_many_known_ones_are_all_counted(capped):
    known = {"properties": {f"known{n}": {} for n in range(10_000)}, "additionalProperties": False}
    outcome = dry_run(capped, spec(known), {f"other{n}": 1 for n in range(10_000)})
    assert outcome.code == 1
    assert "9950 more" in outcome.stderr.replace(",", "")


def test_wide_merges_are_exact(capped):
    count = 40_000
    members = [{"properties": {f"p{n}": {}}, "required": [f"p{n}"]} for n in range(count)]
    numbers = [{"enum": list(range(count))}, {"enum": list(range(1, count + 1))}]
    text = spec(schemas={"Members": {"allOf": members}, "Numbers": {"allOf": numbers}})
    merged = capped("convert", "-", stdin=text).json()["components"]["schemas"]
    names = [f"p{n}" for n in range(count)]
    assert list(merged["Members"]["properties"]) == merged["Members"]["required"] == names
    assert merged["Numbers"] == {"enum": list(range(1, count))}


def test_server_variables_cannot_multiply_a_url(capped, tmp_path):
    (tmp_path / "toolvane.toml").write_text('servers.big.allow = ["*"]')
    server = {"url": "http://{a}" * 300_000, "variables": {"a": {"default": "b" * 300_000}}}
    text = spec(servers=[server])
    assert "host" not in capped("convert", "-", "--to", "2.0", stdin=text).json()
    outcome = dry_run(capped, text, 1)
    assert outcome.stdout.startswith("POST /\n")
    assert "set `base_url`" in outcome.stderr
