"""Which files count: exclusions, twins, and a sources file."""

import json

import pytest

import toolvane as tv
from toolvane.mcp_client.launch import ORIGIN_PREFIX
from toolvane.sources.source import Entry


@pytest.mark.parametrize(
    ("pattern", "dropped"),
    [
        ("drafts", ["drafts/a", "v1/drafts/a"]),
        ("drafts/*", ["drafts/a"]),
        ("specs/v1/", ["v1/b", "v1/drafts/a"]),
        ("[b].json", ["v1/b"]),
        ("**/drafts/**", ["drafts/a", "v1/drafts/a"]),
    ],
)
def test_what_is_excluded_leaves_the_catalog(cli, spec, write, tmp_path, pattern, dropped):
    for name in "top", "drafts/a", "v1/drafts/a", "v1/b", "node_modules/x/api":
        write(f"specs/{name}.json", spec("one"))
    assert len(tv.Catalog.build(tmp_path / "specs", tmp_path / ".toolvane")) == 4
    assert cli("build", "specs", "--exclude", pattern, "--json").json()["dropped"] == dropped


def test_node_modules_is_read_if_it_is_named(spec, write, tmp_path):
    write("specs/a.json", spec("one"))
    inner = write("specs/node_modules/x/api.json", spec("one"))
    tv.Catalog.build(f"x={inner.parent}", tmp_path / "apis")
    assert len(tv.Catalog.build(tmp_path / "specs", tmp_path / "apis")) == 2
    assert len(tv.application(tmp_path / "*/node_modules/**/*.json")) == 1


def test_a_twin_costs_a_warning(spec, write, tmp_path, caplog):
    write("specs/shop/openapi.json", spec("json"))
    write("specs/shop/openapi.yaml", spec("yaml"))
    write("specs/pets.json", "[1, 2]")
    write("specs/pets.yaml", spec("yaml"))
    catalog = tv.Catalog.build(tmp_path / "specs", tmp_path / "apis")
    assert sorted(tool.id for tool in catalog) == ["pets/yaml", "shop/openapi/json"]
    assert catalog.report.skipped == ()
    assert "pets.json is left out" in caplog.text


def test_what_leaves_the_list_leaves_the_catalog(cli, spec, write, start_host, overlay, tmp_path):
    host = start_host({"/a": spec("one", "two"), "/b": spec("one", "two")})
    write("reg/specs/c.json", spec("one", "two"))
    overlay("reg/specs/fix.json", {"target": "$.paths['/two']", "remove": True})
    tv.Catalog.build(write("mine.json", spec("one")), tmp_path / ".toolvane")
    remote = f'{{name = "a", source = "{host.url}/a", headers = {{X-Key = "${{KEY}}"}}}}'

    def build(*sources, folder="reg"):
        patterns = '[overlays]\n"[ac]" = ["specs/fix.json"]'
        write(f"{folder}/sources.toml", f"sources = [{', '.join(sources)}]\n{patterns}")
        outcome = cli("build", "--sources", f"{folder}/sources.toml", "--json", env={"KEY": "k"})
        report = outcome.json()
        return report["added"], report["dropped"], len(report["skipped"]), report["tools"]

    assert build(remote, f'"b={host.url}/b"', '"specs"') == (["a", "b", "c"], [], 0, 5)
    assert {path: sent["X-Key"] for path, _, sent in host.seen} == {"/a": "k", "/b": None}
    host.files["/a"] = 500
    (tmp_path / "reg/specs/c.json").rename(tmp_path / "c.json")
    assert build(remote, f'"b={host.url}/b"', '"specs/c.json"') == ([], [], 2, 5)
    (tmp_path / "c.json").rename(tmp_path / "reg/specs/c.json")
    assert build(remote, '"specs"') == ([], ["b"], 1, 3)
    (tmp_path / "reg").rename(tmp_path / "moved")
    assert build('"specs"', folder="moved") == ([], ["a"], 0, 2)
    assert build('"new=specs"', folder="moved") == (["new/c"], ["c"], 0, 3)


def test_a_listed_mcp_server_that_fails_is_kept(cli, spec, write, tmp_path):
    config = write("mcp.json", json.dumps({"mcpServers": {"m": {"command": "no-such-program"}}}))
    tools = json.dumps({"tools": [{"name": "t", "inputSchema": {}}]}).encode()
    listed = Entry(
        tv.Inline("m", f"{ORIGIN_PREFIX}{config}", tools), listed_in=str(tmp_path / "s.toml")
    )
    tv.Catalog.build([listed], tmp_path / ".toolvane")
    write("a.json", spec("one"))
    for sources, dropped in ('"a.json", "mcp.json"', []), ('"a.json"', ["m"]):
        write("s.toml", f"sources = [{sources}]")
        assert cli("build", "--sources", "s.toml", "--json").json()["dropped"] == dropped


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "lists no sources"),
        ("specs/", "must be TOML"),
        ('sources = ["~\\u0000"]', "null character"),
        ('sources = ["a"]\noverlays.a = ["o\\u0000"]', "null character"),
        ("[[sources]]\nsource = 'a'\noverlay = []", "did you mean `overlays`"),
        ("[[sources]]\nname = 'a'", "source 1 has no `source`"),
        ("[[sources]]\nsource = 'a'\nheaders.X = 's3cret'", "not an http or https URL"),
    ],
)
def test_a_mistake_in_the_list_changes_nothing(cli, write, tmp_path, text, cause):
    outcome = cli("build", "--sources", write("sources.toml", text))
    assert (outcome.code, cause in outcome.stderr, "s3cret" in outcome.stderr) == (1, True, False)
    assert not (tmp_path / ".toolvane").exists()


def test_a_listed_path_may_start_at_home(cli, spec, write, tmp_path):
    write("home/a.json", spec("one"))
    listed = write("reg/sources.toml", 'sources = ["~/a.json"]')
    outcome = cli("build", "--sources", listed, "--json", env={"HOME": str(tmp_path / "home")})
    assert outcome.json()["added"] == ["a"]
