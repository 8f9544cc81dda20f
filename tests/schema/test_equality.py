import json

import toolvane as tv


def spec(kind="string", server="https://a.test"):
    query = {"name": "q", "in": "query", "schema": {"$ref": "#/components/schemas/Q"}}
    return {
        "openapi": "3.1.0",
        "servers": [{"url": server}],
        "paths": {"/a": {"get": {"parameters": [query]}, "put": {}}},
        "components": {"schemas": {"Q": {"type": kind}}},
    }


def test_a_tool_fetched_twice_is_one_value(tmp_path):
    (tmp_path / "api.json").write_text(json.dumps(spec()))
    catalog = tv.Catalog.build([tmp_path / "api.json"], tmp_path / "catalog")
    app = tv.application(spec(), server="api")
    assert len({*catalog, *catalog, *app}) == 2
    assert catalog.tool("api/get_a") in app
    assert "api/get_a" in app
    assert "api/get_b" not in app
    assert len({tool.request({}) for tool in (*catalog, *catalog)}) == 2


def test_tools_with_one_id_differ_by_their_schemas_and_addresses():
    specs = spec(), spec(kind="integer"), spec(server="https://b.test")
    assert len({tv.application(it, server="api").tools[0] for it in specs}) == 3


def test_python_tools_are_equal_if_their_functions_are():
    class Counter:
        def count(self) -> int:
            return 0

    one, other = Counter(), Counter()
    assert tv.application(one).tools == tv.application(one).tools != tv.application(other).tools
