"""A team's gateway whose catalog has a server with many notes, with many tools, and with errors."""

import json

import pytest

import toolvane as tv
from notes_site import STRING, Site, operation, record

NOTES = 230
MANY = 240
TOKENS = {"TOOLVANE_TOKEN": "shared-5d20c7a1", "ANN": "ann-5d20c7a1"}
ANN = """
[users.ann]
token = { env = "ANN" }
[users.ann.servers.untidy]
base_url = "https://untidy.test"
deny = ["getOffer"]
"""
HTML = (
    '<span class="tablenote"><b>Note:</b> A &amp; B</span><br />'
    '<table border="1"><tr><td>One</td></tr></table>See /offers/<id> or `<b>`'
)


def spec_of(title, paths):
    info = {"title": title, "version": "1"}
    servers = [{"url": "https://untidy.test"}]
    return {"openapi": "3.1.0", "info": info, "servers": servers, "paths": paths}


def untidy_spec(notes=NOTES):
    code = STRING | {"pattern": r"^[A-Z]{3}-\d{3}$"}
    id = {"name": "id", "in": "path", "required": True, "schema": code}
    body = record(name=STRING, **{"404": STRING, "200": STRING})

    def described(description, *arguments, **options):
        return operation(*arguments, **options) | {"description": description}

    whole = "Update a domain's configuration, including its name."
    paths = {
        "/domains/{id}": {
            "patch": described(whole, "updateDomain", "Update a domain", id, body=body)
        },
        "/domains": {
            "get": described("List domains. Newest first.", "listDomains", "List domains")
        },
        "/offer": {"get": described(HTML, "getOffer", "Get an offer")},
    }
    lost = record(**{f"lost{n}": {"$ref": f"#/nowhere/{n}"} for n in range(notes)})
    return spec_of("Untidy", paths) | {"components": {"schemas": {"Lost": lost}}}


@pytest.fixture(scope="session")
def untidy_site(tmp_path_factory, example_specs, running_service):
    site = Site(tmp_path_factory.mktemp("untidy"), example_specs, running_service)
    gauges = {f"/g{n}": {"get": operation(f"read{n}", f"Read gauge {n}")} for n in range(MANY)}
    specs = {
        "untidy": untidy_spec(),
        "many": spec_of("Gauges", gauges),
        "skipping": spec_of("Skipping", {"/a": {"get": operation("quiet", ""), "put": 7}}),
    }
    (site.folder / "more").mkdir()
    for name, spec in specs.items():
        (site.folder / f"more/{name}.json").write_text(json.dumps(spec))
    tv.Catalog.build([site.folder / "more"], site.catalog)
    config = site.folder / "toolvane.toml"
    config.write_text(config.read_text() + ANN)
    return site


@pytest.fixture(scope="session")
def untidy_server(untidy_site):
    """Its client is the caller without a name."""
    with untidy_site.serve(**TOKENS) as client:
        client.headers["authorization"] = f"Bearer {TOKENS['TOOLVANE_TOKEN']}"
        yield client
