"""How the tables of groups and users overlay the shared ones, and what is wrong with them."""

import tomllib

import pytest

import toolvane as tv
from toolvane.execution import team
from toolvane.execution.config import load
from toolvane.execution.policy.permissions import ServerPolicy

SHARED = """
[servers.notes]
base_url = "https://notes.test"
allow = ["addNote"]
deny = ["clearNotes"]
auth.Key = { env = "SHARED_KEY" }
headers = { X-Api-Token = { env = "SHARED_TOKEN" }, X-Tenant = "acme" }
fixed = { path.owner = "acme", query.api_key = { env = "SHARED_QUERY_KEY" } }
mcp = { command = "notes", env.TOKEN = "${SHARED}" }
"""


def notes_of(text, user="ann", groups=()):
    config, _ = load(tomllib.loads(SHARED + text))
    return team.servers_for(config, user, groups)["notes"]


def test_restrictions_add_up_and_the_rest_is_replaced():
    tables = """
    [groups.a.servers.notes]
    allow = ["a"]
    read_only = true
    deny = ["x"]
    [groups.b.servers.notes]
    allow = ["b"]
    read_only = false
    ask = ["y"]
    [users.ann]
    groups = ["a"]
    [users.ann.servers.notes]
    allow = ["own"]
    deny = []
    headers.x-tenant = "ann"
    fixed.path.owner = "ann"
    """
    bob = notes_of(tables, "bob", ["b", "a", "unknown"])
    assert (bob.allow, bob.deny, bob.ask) == (["a", "b"], ["clearNotes", "x"], ["y"])
    assert bob.read_only
    ann = notes_of(tables)
    assert (ann.allow, ann.deny, ann.ask) == (["own"], ["clearNotes", "x"], [])
    assert (list(ann.headers), ann.fixed["path", "owner"]) == (["X-Api-Token", "x-tenant"], "ann")
    assert ann.auth["Key"].value.variable == "SHARED_KEY"
    assert notes_of(tables, None) == notes_of("")


@pytest.mark.parametrize(
    "own",
    [
        "auth = {}",
        'auth.Other = { env = "OWN" }',
        'auth.Other = { header = "X-Own" }',
        'headers.Authorization = { env = "OWN", prefix = "Bearer " }',
        'headers.X-Session = { file = "own" }',
        'fixed.query.token = { env = "OWN" }',
        'mcp.headers.Authorization = "Bearer ${OWN}"',
    ],
)
@pytest.mark.parametrize("holder", ["users.ann", "groups.oncall"])
def test_a_credential_of_ones_own_leaves_none_of_the_shared_account(holder, own):
    server = notes_of(f"[{holder}.servers.notes]\n{own}", groups=["oncall"])
    assert "SHARED" not in repr(dict(server))
    assert "SHARED" in repr(dict(notes_of("")))
    assert (server.headers["X-Tenant"], server.fixed["path", "owner"]) == ("acme", "acme")
    assert server.mcp["command"] == "notes"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[users.ann]\ntoken = "abc"', "users.ann.token: a secret does not belong"),
        ('[users.ann]\ntoken = { header = "X" }', "users.ann.token: should be"),
        ('[users.ann]\ntokn = { env = "A" }', "did you mean `token`"),
        ("[users.ann.smith]", r'needs quotes, as in \[users."ann.smith"\]'),
        ("[users.ann.servers.a.com]", r'as in \[users.ann.servers."a.com"\]'),
        ("[groups.a.servers.notes]\ndenny = []", "did you mean `deny`"),
        (
            '[users.ann]\ngroups = ["oncal"]',
            r"users.ann.groups: the config has no \[groups.oncal\]",
        ),
        ('[users.ann.servers.b]\nauth.K = { env = "A" }', "users.ann.servers.b: `base_url` is"),
        ('[groups.a.servers.notes]\nauth.K = { header = "authorization" }', "never goes upstream"),
        (
            '[users.a.servers.notes]\nmcp.env.K = { header = "Authorization" }',
            "never goes upstream",
        ),
        ('[groups.a.servers.notes]\nauth.K = { header = "X Key" }', "the name of a header"),
        ("[users.ann.servers.notes]\nauth.K = { login = true }", "one account for everybody"),
        ('[users.ann.servers.b]\nmcp.env.K = "a"', "users.ann.servers.b: `mcp` needs `command`"),
        ('[users.ann.servers.notes]\nmcp.env.K = { fil = "a" }', "notes.mcp: a value should be"),
        ('[oidc]\nissuer = "http://login.test"\naudience = "a"', "oidc.issuer: should be an https"),
        ('[oidc]\nissuer = "https://login.test"', "oidc.audience"),
    ],
)
def test_mistakes_are_named(tmp_path, text, cause):
    (path := tmp_path / "toolvane.toml").write_text(SHARED + text)
    with pytest.raises(tv.ConfigError, match=cause):
        load(path)


def test_the_doctor_checks_every_user(spec, executors, monkeypatch):
    monkeypatch.setenv("SAME", "one-token-for-two")
    users = {
        "ann": {"token": {"env": "SAME"}, "servers": {"notes": {"deny": "clearNote"}}},
        "bob": {"token": {"env": "SAME"}, "servers": {"nots": {}}},
        "cy": {"token": {"env": "UNSET"}},
    }
    executor = executors(tv.application(spec, server="notes"), {"users": users})
    errors = [it.message for it in executor.diagnose() if it.severity == "error"]
    causes = ["also that of user ann", "UNSET is not set", "for user ann: the server is closed"]
    for error, cause in zip(errors, [*causes, "for user bob: there is no such"], strict=True):
        assert cause in error


def test_a_refusal_names_the_table_to_change(spec):
    tables = """
    servers.notes = { allow = ["upload"], deny = ["clearNotes"] }
    groups.dev.servers.notes.ask = ["listNotes"]
    users.ann.servers.notes = { allow = [], deny = ["getOpen"] }
    """
    server = team.servers_for(load(tomllib.loads(tables))[0], "ann", ["dev"])["notes"]
    app = tv.application(spec, server="notes")
    policy = ServerPolicy("notes", server, lambda: app.tools)
    for name, place in [
        ("clearNotes", '`deny` under [servers."notes"]'),
        ("getOpen", "`deny` under [users.ann.servers.notes]"),
        ("listNotes", "`ask` under [groups.dev.servers.notes]"),
        ("upload", "`allow` under [users.ann.servers.notes]"),
    ]:
        assert place in policy.permission(app.tool(name)).reason
