import pytest
import yaml

import toolvane as tv

SPEC = """\
openapi: 3.2.0
info: {title: t, version: "1"}
paths:
  x-draft: {get: {}}
  /a~b:
    post:
      callbacks: {done: {"{$url}": {put: {}}}}
      responses:
        200:
          content:
            application/json:
              schema: {properties: {on: {example: {items: {}}}, example: {}, any: true}}
    additionalOperations: {PURGE: {operationId: purge}}
webhooks:
  ping: {post: {}}
components:
  schemas:
    Tree: {items: {$ref: "#/components/schemas/Tree"}}
"""


def test_operations_come_in_document_order():
    spec = yaml.safe_load(SPEC)
    served = [("post", "/a~b"), ("purge", "/a~b")]
    assert [(it.method, it.path) for it in tv.walk_operations(spec)] == served
    everywhere = tv.walk_operations(spec, everywhere=True)
    assert [it.path for it in everywhere] == ["/a~b", "{$url}", "/a~b", "ping"]
    assert everywhere[2].pointer == "/paths/~1a~0b/additionalOperations/PURGE"
    assert everywhere[2].value is spec["paths"]["/a~b"]["additionalOperations"]["PURGE"]


def test_schemas_are_a_dicts_own_parts_and_data_is_not_entered():
    spec = yaml.safe_load(SPEC)
    nodes = tv.walk_schemas(spec)
    names = [node.pointer.rpartition("/")[2] for node in nodes]
    assert names == ["schema", "true", "example", "Tree", "items"]
    for node in nodes:
        node.value.pop("example", None)
    assert nodes[0].value["properties"] == {True: {}, "example": {}, "any": True}


def test_swagger_and_documents(example_specs):
    swagger = {"swagger": "2.0", "definitions": {"A": {}}, "responses": {"b": {"schema": {}}}}
    pointers = [node.pointer for node in tv.walk_schemas(swagger)]
    assert pointers == ["/definitions/A", "/responses/b/schema"]

    spec = example_specs / "payments.json"
    names = [it.value["operationId"] for it in tv.walk_operations(tv.convert(spec))]
    assert names == [tool.name for tool in tv.application(spec).tools]


def test_what_is_no_document_is_refused():
    with pytest.raises(tv.SpecError, match="openapi"):
        tv.walk_schemas({"type": "string"})
    with pytest.raises(tv.UsageError, match="convert"):
        tv.walk_operations("pets.yaml")
