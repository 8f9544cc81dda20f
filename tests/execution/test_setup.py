"""From nothing to a first call: `toolvane add` and `doctor --probe`."""

import json
import tomllib

import pytest

import toolvane as tv
from toolvane.cli import app
from toolvane.execution.config import load
from toolvane.execution.probe import with_probes

KEY = "k3y-0123456789"


@pytest.fixture
def saved(spec, tmp_path):
    def save():
        (tmp_path / "notes.json").write_text(json.dumps(spec))
        return "notes.json"

    return save


def servers(folder):
    return tomllib.loads((folder / "toolvane.toml").read_text())["servers"]


def test_two_commands_and_one_secret_make_a_call(cli, saved, api):
    added = cli("add", "my-notes", saved(), "--base-url", api.url.removesuffix("/v1"))
    assert (added.code, "MY_NOTES_KEY" in added.stderr) == (0, True)
    api.reply(body=["first"])
    assert cli("call", "my-notes/listNotes", env={"MY_NOTES_KEY": KEY}).json() == ["first"]
    assert (api.seen[0].target, api.seen[0].headers["x-key"]) == ("/v1/notes", KEY)


def test_the_check_that_add_advises_names_its_catalog_and_config(cli, saved):
    added = cli("add", "notes", saved(), "-c", "my apis", "--config", "own.toml")
    assert "`toolvane doctor --probe -c 'my apis' --config own.toml`" in added.stderr


def test_a_config_that_was_there_is_kept_and_not_trusted(cli, saved, spec, tmp_path):
    spec["components"]["securitySchemes"]['x"\n[users]'] = {"type": "http", "scheme": "bearer"}
    (tmp_path / "toolvane.toml").write_bytes(old := b"# Ours.\r\n[servers.other]  # kept")
    assert cli("add", "a.b", saved()).code == 0
    assert (tmp_path / "toolvane.toml").read_bytes().startswith(old + b"\r\n\r\n[")
    table = {"base_url": "https://notes.test/v1", "auth": {"Header": {"env": "A_B_KEY"}}}
    assert servers(tmp_path) == {"other": {}, "a.b": table}
    assert "not trusted" in cli("call", "a.b/listNotes", env={"A_B_KEY": KEY}).stderr
    assert "already" in cli("add", "a.b", saved()).stderr
    assert servers(tmp_path)["a.b"] == table


@pytest.mark.parametrize(
    "url",
    ["https://10.0.0.1", "http://notes.test", "/v1", "https://db", "https://[64:ff9b::a00:1]"],
)
def test_a_spec_alone_does_not_choose_a_private_address(cli, saved, spec, tmp_path, url):
    spec["servers"] = [{"url": url}]
    refused = cli("add", "notes", saved())
    assert (refused.code, "--base-url" in refused.stderr) == (2, True)
    assert [path.name for path in tmp_path.iterdir()] == ["notes.json"]


def test_a_spec_from_a_url_is_served_where_it_lies(cli, spec, api, tmp_path):
    api.reply(body=spec | {"servers": [{"url": "/api"}]})
    assert cli("add", "notes", f"{api.url}/openapi.json").code == 0
    assert servers(tmp_path)["notes"]["base_url"] == api.url.replace("/v1", "/api")


@pytest.mark.parametrize(
    ("status", "media_type", "said"),
    [
        (200, "application/json", None),
        (401, "application/json", "check the credentials"),
        (404, "application/json", "base path"),
        (200, "text/html", "a web page"),
    ],
)
def test_a_probe_is_one_harmless_read(cli, saved, spec, api, status, media_type, said):
    spec["paths"]["/account/me"] = {"get": {"operationId": "getMe"}}
    cli("add", "notes", saved(), "--base-url", api.url)
    api.reply(status, b"{}", content_type=media_type)
    done = cli("doctor", "--probe", env={"NOTES_KEY": KEY})
    assert [(it.method, it.target) for it in api.seen] == [("GET", "/v1/account/me")]
    assert done.code == int(said is not None)
    assert (said or "answered HTTP 200") in done.stdout
    assert done.stdout.startswith("error" if said else "ok")


def test_a_probe_carries_the_credentials_or_says_that_it_cannot(notes, spec, api):
    spec["paths"]["/me"] = {"get": {"operationId": "getMe", "security": [{"Bearer": []}]}}

    def probed(**settings):
        executor = notes(auth={"Header": KEY}, **settings)
        return with_probes(executor, executor.diagnose())[-1]

    assert (probed().severity, api.seen[-1].headers["x-key"]) == ("ok", KEY)
    for status, deny in (401, ["listNotes"]), (200, ["listNotes", "getMe", "getBoth"]):
        api.reply(status)
        finding = probed(deny=deny)
        assert (finding.severity, "were not checked" in finding.message) == ("warning", True)


def test_each_account_of_a_team_is_probed(spec, api, executors):
    def user(token, **table):
        return {"token": token, "servers": {"notes": table}}

    users = {
        "ann: a": user("token-of-ann", auth={"Header": KEY}),
        "bob": user("token-of-bob", auth={"Header": {"header": "X-Notes-Key"}}),
        "cy": user("token-of-cy", deny=["addNote"]),
    }
    config = {"servers": {"notes": {"base_url": api.url}}, "users": users}
    executor = executors(tv.application(spec, server="notes"), config)
    api.reply(401)
    api.reply(401)
    found = [it for it in with_probes(executor, executor.diagnose()) if it.severity != "ok"]
    assert sorted(it.headers.get("x-key", "") for it in api.seen) == ["", KEY]
    assert [(it.severity, it.message) for it in found] == [
        ("warning", "GET /both needs credentials, which only users or groups have"),
        ("error", "for user ann: a: GET /notes answered HTTP 401: check the credentials."),
        (
            "warning",
            "for user bob: it was not probed, since only a gateway's caller has its secret",
        ),
    ]


@pytest.fixture
def add(saved, tmp_path, monkeypatch, capsys):
    """The command in this process. It gives the exit code and stderr."""
    monkeypatch.chdir(tmp_path)
    return lambda name, *rest: (app.run(["add", name, saved(), *rest]), capsys.readouterr().err)


@pytest.mark.parametrize(
    "host",
    [
        "your-tenant.example.com",
        "api.example.org",
        "notes.example",
        "your-domain.notes.test",
        "YourCompany.notes.test",
        "mycompany.notes.test",
        "subdomain.notes.test",
    ],
)
def test_a_placeholder_is_no_address(add, spec, tmp_path, host):
    spec["servers"] = [{"url": "https://{host}/v1", "variables": {"host": {"default": host}}}]
    code, said = add("notes")
    assert (code, "placeholder" in said) == (2, True)
    assert add("notes", "--base-url", f"https://{host}")[0] == 0
    assert servers(tmp_path)["notes"]["base_url"] == f"https://{host}/v1"


def test_no_two_servers_share_a_variable(add, tmp_path):
    for name in "工单", "订单", "a-b", "a.b":
        add(name)
    variables = {table["auth"]["Header"]["env"] for table in servers(tmp_path).values()}
    assert (len(variables), "API_KEY" in variables) == (4, False)


def test_add_says_that_a_secret_which_is_set_goes_where_the_spec_says(add, monkeypatch):
    monkeypatch.setenv("NOTES_KEY", KEY)
    assert "calls will send NOTES_KEY" in add("notes")[1]


def test_the_commented_oauth_lines_are_valid(add, spec, tmp_path):
    flow = {"authorizationUrl": "/authorize", "tokenUrl": "/token", "scopes": {}}
    spec["components"]["securitySchemes"]["OAuth"]["flows"]["authorizationCode"] = flow
    add("notes")
    lines = (path := tmp_path / "toolvane.toml").read_text().splitlines()
    kinds = []
    for line in filter(lambda line: line.startswith("# auth.OAuth"), lines):
        path.write_text("\n".join([*lines, line.removeprefix("# ")]))
        kinds.append(load(path)[0].servers["notes"].auth["OAuth"].model_fields_set - {"client_id"})
    assert kinds == [{"value"}, {"client_secret"}, {"login"}]


@pytest.mark.parametrize(
    ("config", "options", "cause"),
    [
        ("servers = {}", [], "cannot take this table"),
        ("", ["--config", "no/such.toml"], "cannot write"),
        ("[servers.notes]", ["--base-url", "https://new.test/v2"], "set its `base_url` there"),
        ("", ["--base-url", "https://new.test"], "/{version} has a variable"),
    ],
)
def test_a_refusal_changes_nothing(add, spec, tmp_path, config, options, cause):
    spec["servers"] = [{"url": "https://notes.test/" + "{version}" * bool("variable" in cause)}]
    (tmp_path / "toolvane.toml").write_text(config)
    code, said = add("notes", *options)
    assert (code > 0, cause in said) == (True, True), said
    assert {path.name for path in tmp_path.iterdir()} == {"notes.json", "toolvane.toml"}
    assert (tmp_path / "toolvane.toml").read_text() == config


def test_serve_names_what_is_unset(cli, saved, api):
    cli("add", "notes", saved(), "--base-url", api.url)
    assert "NOTES_KEY is not set" in cli("serve", "--read-only").stderr
