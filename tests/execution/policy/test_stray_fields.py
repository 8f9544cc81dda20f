"""A value cannot pass itself off as another field or action, and an empty one is not dropped."""

import pytest

import toolvane as tv


def tool(method, **operation):
    paths = {"/x": {method: {"operationId": "thing", **operation}}}
    spec = {"openapi": "3.1.0", "servers": [{"url": "https://example.com"}], "paths": paths}
    return tv.application(spec).tools[0]


def body(media_type, **media):
    return {"content": {media_type: {"schema": {"type": "object"}, **media}}}


def test_a_get_that_takes_any_action_is_not_a_read():
    action = {"name": "Action", "in": "query", "schema": {"type": "string"}}
    assert tool("get").read_only
    assert not tool("get", parameters=[action]).read_only
    assert tool("get", parameters=[action], operationId="listEvents").read_only


def test_an_exploded_object_cannot_name_an_action():
    spread = {"name": "filter", "in": "query", "schema": {"type": "object"}}
    with pytest.raises(tv.ArgumentsError, match="another meaning"):
        tool("get", parameters=[spread]).request({"query": {"filter": {"Action": "Terminate"}}})


def test_an_exploded_object_cannot_repeat_another_part():
    upload = body("multipart/form-data", encoding={"meta": {"explode": True}})
    with pytest.raises(tv.ArgumentsError, match="another meaning"):
        tool("post", requestBody=upload).request({"body": {"owner": "a", "meta": {"owner": "b"}}})


def test_empty_containers_in_a_form_are_sent():
    form = tool("post", requestBody=body("application/x-www-form-urlencoded"))
    assert form.request({"body": {"a": [], "o": {}, "n": None}}).body == b"a=&o=%7B%7D&n="
