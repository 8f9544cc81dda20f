"""Postman collections as OpenAPI, and the credentials that stay behind."""

import json
from pathlib import Path

import pytest

import toolvane as tv

SEED = Path(__file__).parents[3] / "fuzz/seeds/import/postman.json"
HOST = "https://shop.example.com"


def collection(*items, **fields):
    schema = "https://schema.getpostman.com/json/collection/v2.1.0/collection.json"
    return {"info": {"name": "Shop", "schema": schema}, "item": list(items), **fields}


def item(name="Call", url=f"{HOST}/a", method="POST", **request):
    return {"name": name, "request": {"method": method, "url": url, **request}}


def pair(key, value, **more):
    return [{"key": key, "value": value, **more}]


def raw(text):
    return {"mode": "raw", "raw": text}


def operation_of(source):
    document = tv.convert(source).to_dict()
    [path_item] = document["paths"].values()
    [operation] = path_item.values()
    return document, operation


def test_every_entrance_takes_a_collection(cli, tmp_path):
    assert tv.validate(tv.convert(SEED).json) == []
    assert cli("validate", SEED).code == 0
    assert cli("convert", SEED).json()["openapi"].startswith("3.1")
    names = ["getOrder", "createOrder", "attachReceipt", "purgeOrders"]
    source = json.loads(SEED.read_bytes())
    for given in (SEED, SEED.read_bytes(), source, [source], {"collection": source}):
        assert sorted(tool.name for tool in tv.application(given)) == sorted(names)
    catalog = tv.Catalog.build([SEED], tmp_path / "apis")
    assert catalog.search("attach a receipt")[0].id == "postman/attachReceipt"


def test_variables_become_the_server_and_parameters():
    tools = {tool.name: tool for tool in tv.application(SEED)}
    request = tools["getOrder"].request({"path": {"id": "7"}, "query": {"expand": "lines"}})
    assert request.url == f"{HOST}/api/v2/orders/7?expand=lines"
    body = tools["createOrder"].input_schema["properties"]["body"]["properties"]
    assert body["count"] == {"type": "number", "examples": [2]}
    assert list(body["lines"]["items"]["properties"]) == ["sku", "gift"]
    assert tools["purgeOrders"].request({}).method == "PURGE"


@pytest.mark.parametrize(
    ("url", "base"),
    [
        ("{{base}}/getUserByIdAndName", f"{HOST}/v1"),
        ("{{base}}getUserByIdAndName", f"{HOST}/v1/"),
        ("{{base}}", f"{HOST}/v1/getUserByIdAndName"),
        ("{{base}}://shop.example.com/v1/getUserByIdAndName", "https"),
    ],
)
def test_a_variable_may_hold_any_start_of_the_url(url, base):
    [tool] = tv.application(collection(item(url=url), variable=pair("base", base)))
    assert tool.request({}).url == f"{HOST}/v1/getUserByIdAndName"


@pytest.mark.parametrize(
    ("base", "url"),
    [
        (f"{HOST}/@team", f"{HOST}/@team/a"),
        (f"{HOST}:8443/by/me@shop.example.org", f"{HOST}:8443/by/me@shop.example.org/a"),
        ("https://me:sword/fish@shop.example.com", f"{HOST}/a"),
        ("https://me@home:sword#fish@shop.example.com/v1", f"{HOST}/v1/a"),
    ],
)
def test_only_a_login_is_cut_from_a_url(base, url):
    for start in (base, "{{base}}"):
        [tool] = tv.application(collection(item(url=f"{start}/a"), variable=pair("base", base)))
        assert tool.request({}).url == url


def test_a_collection_wins_over_its_twin_that_is_no_spec(tmp_path):
    (tmp_path / "specs").mkdir()
    (tmp_path / "specs/shop.json").write_text("[1]")
    (tmp_path / "specs/shop.yaml").write_text(json.dumps(collection(item())))
    assert tv.Catalog.build(tmp_path / "specs", tmp_path / "apis").tool("shop/call").path == "/a"


def test_a_placeholder_is_not_redacted():
    auth = {"type": "basic", "basic": {"password": "password"}}
    [tool] = tv.application(collection(item("Reset password", auth=auth)))
    assert tool.name == "resetPassword"


def test_an_unknown_host_is_not_made_up():
    source = collection(item("A"), item("B"), item("C", "{{elsewhere}}/c"))
    tools = {tool.name: tool for tool in tv.application(source)}
    assert [tools[name].request({}).url for name in "abc"] == [f"{HOST}/a", f"{HOST}/a", "/c"]


def test_namesakes_are_told_apart_by_folder_and_then_by_number():
    folders = [{"name": name, "item": [item("List")]} for name in ("Pets", "Toys", "Toys")]
    names = {tool.name for tool in tv.application(collection(*folders))}
    assert names == {"petsList", "toysList", "toysList_2"}


def test_a_query_that_selects_a_change_is_no_read():
    [tool] = tv.application(collection(item("Page", f"{HOST}/w?action=delete", "GET")))
    assert not tool.read_only


def test_a_request_that_cannot_be_imported_is_reported():
    source = collection(item(), item(url=""))
    assert [(it.code, it.pointer) for it in tv.convert(source).notes] == [
        ("request-dropped", "/item/1")
    ]
    assert [it.severity for it in tv.validate(source)] == ["error"]


def test_variables_that_refer_to_themselves_end():
    source = collection(item(url=HOST + "/{{a}}"), variable=pair("a", "{{a}}" * 50))
    assert list(tv.convert(source).to_dict()["paths"]) == ["/{a}"]


@pytest.mark.parametrize(
    ("fields", "scheme"),
    [
        ({"auth": {"type": "basic", "basic": {"password": "x"}}}, {"scheme": "basic"}),
        ({"header": pair("Authorization", "Bearer {{t}}")}, {"scheme": "bearer"}),
        ({"header": pair("X-Api-Key", "x")}, {"in": "header", "name": "X-Api-Key"}),
        ({"url": f"{HOST}/a?api_key=x"}, {"in": "query", "name": "api_key"}),
        ({"url": "https://me:x@shop.example.com/a"}, {"scheme": "basic"}),
        (
            {"auth": {"type": "apikey", "apikey": pair("key", "k") + pair("in", "query")}},
            {"in": "query", "name": "k"},
        ),
    ],
)
def test_a_credential_becomes_a_security_scheme(fields, scheme):
    document, operation = operation_of(collection(item(**fields)))
    [[name]] = operation["security"]
    assert scheme.items() <= document["components"]["securitySchemes"][name].items()
    assert not operation.get("parameters")


def test_auth_is_inherited_until_a_folder_turns_it_off():
    auth = {"type": "bearer", "bearer": pair("token", "x")}
    assert operation_of(collection(item(), auth=auth))[1]["security"] == [{"bearer": []}]
    folder = {"name": "Open", "auth": {"type": "noauth"}, "item": [item()]}
    assert operation_of(collection(folder, auth=auth))[1]["security"] == []


def hiding_places(secret):
    """Collections that hold `secret` as a credential, and quote it where it has no name."""
    quoted = {"description": f"Try {secret}.", "header": pair("X-Note", secret)}
    for kind, key in [("basic", "password"), ("oauth2", "clientSecret"), ("apikey", "value")]:
        for settings in (pair(key, secret), {key: secret}):
            yield collection(item(**quoted), auth={"type": kind, kind: settings})
    yield collection(item(**quoted), variable=pair("x", secret, type="secret"))
    yield collection(item(url=HOST + "/{{apiKey}}", **quoted), variable=pair("apiKey", secret))
    yield collection(
        item(url=HOST + "/a?q={{inner}}", header=pair("Authorization", "Bearer {{outer}}")),
        variable=pair("outer", "{{inner}}") + pair("inner", secret),
    )
    for base in (f"https://me:{secret}@shop.example.com", f"{HOST}?token={secret}"):
        yield collection(item(url="{{base}}/a", **quoted), variable=pair("base", base))
        yield collection(item(name=base, url=base, **quoted))
    yield collection(item(header=pair("Cookie", f"a={secret}; b=1"), description=secret))
    yield collection(item(header=pair("X-Auth-Token", secret, disabled=True)))
    yield collection(item(header=f"Authorization: Token {secret}"))
    for body in (
        raw(json.dumps({"login": {"password": secret}})),
        raw(json.dumps({"credentials": {"first": [secret]}})),
        raw(json.dumps([{"name": "password", "value": secret}])),
        raw(f"the password is {secret}"),
        raw(f'<a b="{secret}"><!-- {secret} -->{secret}</a>')
        | {"options": {"raw": {"language": "xml"}}},
        {"mode": "urlencoded", "urlencoded": pair("client_secret", secret)},
        {"mode": "formdata", "formdata": pair("pwd", secret)},
        {"mode": "graphql", "graphql": {"query": f'{{ login(with: "{secret}") }}'}},
    ):
        yield collection(item(body=body))
    response = {"code": 200, "header": pair("X-A", secret), "body": json.dumps({"a": secret})}
    script = {"listen": "prerequest", "script": {"exec": [f"set('{secret}')"]}}
    yield collection(item() | {"response": [response], "event": [script]})


@pytest.mark.parametrize("secret", ["swordfish", "hunter22", "k7Qp2Zx9Lm4Vt8Rb1Nc6"])
def test_a_saved_credential_is_never_copied(secret):
    for source in hiding_places(secret):
        document = tv.convert(source)
        assert document.to_dict()["paths"]
        assert secret not in f"{document.json} {document.notes} {tv.validate(source)}", source


def test_a_credential_that_was_pasted_into_the_wrong_field_is_not_copied():
    as_names = [item(url=f"{HOST}/{it}") for it in (":idhunter22", "{hunter22}", "{{hunter22}}")]
    for request in item(url=f"hunter22{HOST}/a"), item(auth={"type": "hunter22"}), *as_names:
        document = tv.convert(collection(request, variable=pair("x", "hunter22", type="secret")))
        assert document.to_dict()["paths"]
        assert "hunter22" not in f"{document.json}"


def test_a_hidden_credential_takes_no_other_parameters_name():
    secret = pair("x", "hunter22", type="secret")
    document = tv.convert(collection(item(url=f"{HOST}/:hunter22/:value"), variable=secret))
    assert list(document.to_dict()["paths"]) == ["/{value2}/{value}"]


def test_a_credential_that_nothing_names_is_known_by_its_looks():
    secret = "k7Qp2Zx9Lm4Vt8Rb1Nc6"
    source = collection(
        item(url=f"{HOST}/bot{secret}/send?q={secret}", description=f"curl -u {secret}"),
        item(url="{{base}}/a", body=raw(json.dumps({secret: 1, "note": secret}))),
        variable=pair("base", f"{HOST}/v3/{secret}"),
    )
    document = tv.convert(source)
    assert secret.encode() not in document.json
    assert list(document.to_dict()["paths"]) == ["/{value}/send", "/a"]


def test_validate_prints_no_credential(cli, tmp_path):
    source = collection(item(header=pair("X-Api-Key", "swordfish")))
    (tmp_path / "shop.json").write_text(json.dumps(source))
    outcome = cli("validate", "shop.json")
    assert "saved credential" in outcome.stdout + outcome.stderr
    assert "swordfish" not in outcome.stdout + outcome.stderr


def test_lint_quotes_no_line_of_a_collection(tmp_path):
    (tmp_path / "shop.json").write_text(json.dumps(collection(item())))
    assert {it.line for it in tv.lint(tmp_path / "shop.json")} == {None}
