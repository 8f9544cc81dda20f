"""Small specs for the tests of `diff` and `lint`."""

import json


def spec(paths, **fields):
    return {"openapi": "3.1.0", "info": {"title": "Pets", "version": "1"}, "paths": paths} | fields


def content(schema):
    return {"content": {"application/json": {"schema": schema}}}


def operation(name, **fields):
    return {"operationId": name, "summary": f"About {name}", "responses": {}} | fields


def posting(body=None, result=None, **schemas):
    """A spec whose one tool takes `body` and gives `result`."""
    fields = {}
    if body is not None:
        fields["requestBody"] = content(body) | {"required": True}
    if result is not None:
        fields["responses"] = {"200": content(result) | {"description": "Fine"}}
    return spec({"/pets": {"post": operation("addPet", **fields)}}, components={"schemas": schemas})


def obj(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required)}


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def write(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(document if isinstance(document, str) else json.dumps(document, indent=1))
    return path


TEXT, WHOLE, NUMBER = ({"type": name} for name in ("string", "integer", "number"))
