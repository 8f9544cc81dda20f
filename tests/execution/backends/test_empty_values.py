import pytest

import toolvane as tv

EMPTY = [
    ({}, [], "/query/ids"),
    ({}, {}, "/query/ids"),
    ({"explode": False}, [], "/query/ids"),
    ({"style": "pipeDelimited"}, [], "/query/ids"),
    ({"style": "deepObject"}, {"in": []}, "/query/ids/in"),
    ({}, [[]], "/query/ids/0"),
    ({"in": "cookie"}, [], "/cookie/ids"),
]


@pytest.fixture
def call(spec, notes):
    def call(method, value, **fields):
        ids = {"name": "ids", "in": "query", "schema": {}} | fields
        spec["paths"]["/items"] = {method: {"operationId": "items", "parameters": [ids]}}
        return notes(allow="*").call("notes/items", {ids["in"]: {"ids": value}})

    return call


@pytest.mark.parametrize(("fields", "value", "pointer"), EMPTY)
@pytest.mark.parametrize(
    ("method", "required"), [("delete", False), ("post", False), ("get", True)]
)
def test_a_change_or_a_required_parameter_refuses_it(
    call, api, method, required, fields, value, pointer
):
    result = call(method, value, required=required, **fields)
    assert isinstance(result.error, tv.ArgumentsError)
    assert [problem.pointer for problem in result.error.problems] == [pointer]
    assert not api.seen


@pytest.mark.parametrize(("fields", "value", "pointer"), EMPTY)
def test_a_read_says_that_it_was_left_out(call, api, fields, value, pointer):
    result = call("get", value, **fields)
    assert result.ok
    assert f"{pointer} is empty, so it was left out" in result.text
    assert api.seen[0].target == "/v1/items"


def test_null_does_not_lift_the_filter_of_a_deletion(call, api):
    assert not call("delete", None).ok
    assert not api.seen
    assert call("post", None).ok


def test_it_is_sent_where_the_spec_has_a_spelling_for_it(call, api):
    assert call("delete", [], content={"application/json": {}}).ok
    assert call("post", [], explode=False, allowEmptyValue=True).ok
    assert [seen.target for seen in api.seen] == ["/v1/items?ids=%5B%5D", "/v1/items?ids="]


@pytest.mark.parametrize(
    ("media_type", "body", "pointer"),
    [
        ("multipart/form-data", {"ids": []}, "/body/ids"),
        ("application/x-www-form-urlencoded", {"where": {"ids": [], "a": 1}}, "/body/where/ids"),
    ],
)
def test_it_does_not_vanish_from_a_form(spec, notes, api, media_type, body, pointer):
    encoding = {"where": {"style": "deepObject"}}
    content = {media_type: {"schema": {"type": "object"}, "encoding": encoding}}
    spec["paths"]["/notes"]["post"]["requestBody"] = {"content": content}
    result = notes(allow="*").call("notes/addNote", {"body": body})
    assert [problem.pointer for problem in result.error.problems] == [pointer]
    assert not api.seen


def test_a_deletion_whose_id_has_no_place_is_not_sent(spec, notes, api):
    id = {"name": "id", "in": "path", "required": True, "schema": {"type": "string"}}
    spec["paths"]["/notes"]["delete"] = {"operationId": "dropNote", "parameters": [id]}
    result = notes(allow="*").call("notes/dropNote", {"path": {"id": "7"}})
    assert "might delete all of /notes" in result.text
    assert not api.seen
