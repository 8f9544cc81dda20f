"""Neither converting nor downgrading lets an operation ask for less than it did."""

import pytest

import toolvane as tv

DEVICE = {"deviceAuthorizationUrl": "/device", "tokenUrl": "/token", "scopes": {"read": ""}}
SCHEMES = {
    "cert": {"type": "mutualTLS", "description": "Issued by us."},
    "key": {"type": "apiKey", "in": "header", "name": "X-Key"},
    "cookie": {"type": "apiKey", "in": "cookie", "name": "session"},
    "bearer": {"type": "http", "scheme": "bearer"},
    "digest": {"type": "http", "scheme": "digest"},
    "oidc": {"type": "openIdConnect", "openIdConnectUrl": "/oidc"},
    "device": {"type": "oauth2", "flows": {"deviceAuthorization": DEVICE}},
}


def spec(security):
    operation = {"security": security, "responses": {"200": {"description": "Done"}}}
    return {
        "openapi": "3.2.0",
        "info": {"title": "Meters", "version": "1"},
        "security": security,
        "paths": {"/meters": {"get": operation}},
        "components": {"securitySchemes": SCHEMES},
    }


def requirements(document):
    return document["security"], document["paths"]["/meters"]["get"]["security"]


@pytest.mark.parametrize("version", ["3.0", "2.0"])
@pytest.mark.parametrize(
    "security",
    [
        *([{name: []}] for name in SCHEMES),
        [{"cert": []}, {"key": []}],
        [{"cert": [], "bearer": []}],
        [{"device": ["read"]}, {"oidc": ["admin"], "cert": []}],
    ],
)
def test_a_downgrade_keeps_every_requirement_and_declares_its_schemes(security, version):
    older = tv.convert(spec(security)).downgrade(version)
    assert requirements(older.to_dict()) == (security, security)
    assert tv.validate(older.json) == []


@pytest.mark.parametrize("version", ["3.0", "2.0"])
def test_the_stand_in_for_a_certificate_is_noted_and_converts_back(version):
    older = tv.convert(spec([{"cert": []}])).downgrade(version)
    noted = [note.code for note in older.notes if note.pointer.endswith("/cert")]
    assert noted == ["approximated"]
    assert tv.convert(older).to_dict()["components"]["securitySchemes"]["cert"] == SCHEMES["cert"]


@pytest.mark.parametrize("security", [{"$ref": "gone.yaml"}, [{"$ref": "gone.yaml"}]])
def test_a_requirement_that_cannot_be_read_does_not_allow_anonymous_access(security):
    document = tv.convert(spec(security))
    assert requirements(document.to_dict()) == ([{"gone.yaml": []}],) * 2
    assert "dangling-ref" in {note.code for note in document.notes}
