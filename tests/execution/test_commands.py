"""`toolvane call`, `toolvane doctor`, and the config file that they read."""

import json
import os
import subprocess
import sys

import pytest

import toolvane as tv

KEY = "k3y-0123456789"


@pytest.fixture
def configure(spec, api, tmp_path, cli):
    (tmp_path / "notes.json").write_text(json.dumps(spec))
    listing = {"tools": [{"name": "ping", "inputSchema": {"type": "object"}}]}
    (tmp_path / "pinger.json").write_text(json.dumps(listing))
    tv.Catalog.build([tmp_path / "notes.json", tmp_path / "pinger.json"], tmp_path / ".toolvane")

    def write(more=""):
        text = f'[servers.notes]\nbase_url = "{api.url}"\nauth.Query = {{ env = "KEY" }}\n{more}'
        (tmp_path / "toolvane.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")

    write()
    assert cli("trust").code == 0
    return write


def test_call_prints_the_body_or_the_whole_result(cli, configure, api):
    api.reply(body=[{"id": 1, "title": "a"}])
    assert cli("call", "notes/listNotes", "--fields", "id", env={"KEY": KEY}).json() == [{"id": 1}]
    api.reply(404, {"no": KEY})
    failed = cli("call", "notes/listNotes", "--args", "-", "--json", stdin="{}", env={"KEY": KEY})
    assert failed.code == 1
    assert {"ok": False, "status": 404, "body": {"no": "TOOLVANE_REDACTED"}}.items() <= json.loads(
        failed.stdout
    ).items()


def test_a_pipe_gets_the_whole_body_or_a_failure(cli, configure, api):
    rows = [{"id": n} for n in range(20_000)]
    api.reply(body=rows)
    assert cli("call", "notes/listNotes", env={"KEY": KEY}).json() == rows
    configure("max_bytes = 1000")
    api.reply(body=rows)
    cut = cli("call", "notes/listNotes", "--json", env={"KEY": KEY})
    assert (cut.code, json.loads(cut.stdout)["complete"]) == (1, False)


@pytest.mark.parametrize(
    ("media_type", "content"),
    [
        ("image/png", b"\x89PNG\r\n\0\xff"),
        ("text/csv", b"caf\xe9\r\n"),
        ("text/csv", b"a\tb  \r\n"),
        ("text/xml", b'<?xml version="1.0" encoding="ISO-8859-1"?><a>caf\xe9</a>'),
    ],
)
def test_a_file_gets_the_bytes_that_came(configure, api, tmp_path, media_type, content):
    api.reply(body=content, content_type=media_type)
    command = [sys.executable, "-m", "toolvane", "call", "notes/listNotes"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | {"KEY": KEY}, capture_output=True)
    assert (done.returncode, done.stdout) == (0, content)


def test_a_repeated_key_is_not_dropped(cli, configure):
    done = cli("call", "notes/listNotes", "--args", '{"query": {"state": "open", "state": "x"}}')
    assert done.code == 2
    assert "duplicate key" in done.stderr


def test_decimals_keep_their_digits_both_ways(cli, configure, api):
    configure('allow = "*"')
    api.reply(body=b"[12345678901234567.89]", content_type="application/json")
    arguments = '{"body":{"amount":1.000000000000000001}}'
    done = cli("call", "notes/addNote", "--args", arguments, env={"KEY": KEY})
    assert api.seen[0].body == b'{"amount":1.000000000000000001}'
    assert "12345678901234567.89" in done.stdout


def test_a_change_is_refused_but_can_be_previewed(cli, configure, api):
    command = ["call", "notes/addNote", "--args", '{"body": {"title": "a"}}']
    refused, dry = cli(*command, env={"KEY": KEY}), cli(*command, "--dry-run", env={"KEY": KEY})
    assert (refused.code, dry.code, api.seen) == (1, 0, [])
    assert "`allow`" in refused.stderr
    assert (
        dry.stdout == f"POST {api.url}/notes?key=TOOLVANE_REDACTED\n"
        'content-type: application/json\n\n{"title":"a"}\n'
    )


def test_arguments_that_are_not_json_are_wrong_usage(cli, configure):
    assert cli("call", "notes/listNotes", "--args", "{'a': 1}").code == 2


def test_doctor_passes_a_good_config_and_names_each_fault(cli, configure, api):
    [finding] = cli("doctor", "--json", env={"KEY": KEY}).json()
    assert finding["message"] == "4 allowed, 4 on approval, 0 denied"
    configure(
        'deny = ["clearNote"]\nauth.Baerer = { env = "KEY" }\nfixed.path.onwer = "a"\n'
        '[servers.note]\n[servers.pinger]\nmcp.command = "./absent"\n'
    )
    outcome = cli("doctor", env={"KEY": ""})
    assert (outcome.code, api.seen) == (1, [])
    for fault in [
        "KEY is not set",
        "did you mean clearNotes",
        "auth.Baerer is not one of",
        "fixed.path.onwer",
        "note: there is no such server; did you mean notes?",
        "the MCP server pinger could not be started",
    ]:
        assert fault in outcome.stdout
    configure("alow = []")
    assert "did you mean `allow`?" in cli("doctor").stdout


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[servers.a]\ndenny = ["x"]', "servers.a.denny: unknown key; did you mean `deny`?"),
        ("value = 1", "value: unknown key"),
        ("[servers.value]\nvalue = 1", "servers.value.value: unknown key"),
        ('[users.a]\ntoken = { file = "~\\u0000" }', "users.a.token: `file` holds a null"),
        ("[server.a]", "did you mean `servers`?"),
        ("[servers.stripe.com]", '[servers."stripe.com"]'),
        ('[servers.a]\nbase_url = "localhost:3000"', "should be an address"),
        (f'[servers.a]\nbase_url = "https://u:{KEY}@a.test"', "should not hold credentials"),
        (
            f'[servers.a]\nbase_url = "https://a.test"\nauth.K = "{KEY}"',
            "does not belong in this file",
        ),
        ("[servers.a]\ntimeout = 0", "servers.a.timeout"),
        ("[servers.a", "line 1"),
    ],
)
def test_a_mistake_in_the_config_is_named(spec, tmp_path, text, message):
    (tmp_path / "toolvane.toml").write_text(text + "\n")
    with pytest.raises(tv.ConfigError) as raised:
        tv.Executor(tv.application(spec), tmp_path / "toolvane.toml")
    assert message in str(raised.value)
    assert KEY not in str(raised.value)


def test_call_joins_pages(cli, configure, api):
    api.reply(body=[1], Link='<?page=2>; rel="next"')
    api.reply(body=[2])
    joined = cli("call", "notes/listNotes", "--pages", "5", env={"KEY": KEY})
    assert joined.json() == [1, 2]
    assert "reached the end" in joined.stderr
    assert api.seen[1].target == f"/v1/notes?page=2&key={KEY}"


def test_call_saves_only_a_whole_body(cli, configure, api, tmp_path):
    def save(name="out/saved"):
        return cli("call", "notes/listNotes", "-o", name, env={"KEY": KEY})

    assert "cannot write" in save().stderr
    assert not api.seen
    (folder := tmp_path / "out").mkdir()
    configure("max_bytes = 1000")
    api.reply(body=(image := b"\x89PNG\r\n\0" * 50), Content_Type="image/png")
    saved = save()
    assert (saved.code, saved.stdout) == (0, "")
    api.reply(body=image * 9, Content_Type="image/png")
    api.reply(404, {"error": "gone"})
    assert (save().code, save().code) == (1, 1)
    assert {file.name: file.read_bytes() for file in folder.iterdir()} == {"saved": image}


def test_a_local_path_is_not_uploaded_as_the_file(cli, configure, api):
    configure('allow = "*"')
    done = cli("call", "notes/upload", "--args", '{"body": {"file": "./a.png"}}', env={"KEY": KEY})
    assert (done.code, api.seen) == (2, [])
    assert "/body/file looks like a local path" in done.stderr
