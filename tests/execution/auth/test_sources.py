"""Secrets from files, and headers in the forms of `auth`."""

import pytest

import toolvane as tv
from toolvane.masking import MASK

KEY = "k3y-0123456789"


def test_a_secret_file_is_read_beside_the_config_for_each_call(spec, api, executors, tmp_path):
    config = tmp_path / "toolvane.toml"
    config.write_text(f'[servers.notes]\nbase_url = "{api.url}"\nauth.Header = {{ file = "key" }}')
    executor = executors(tv.application(spec, server="notes"), config)
    assert f"no secret file {tmp_path / 'key'}" in executor.call("notes/listNotes").text
    assert f"no secret file {tmp_path / 'key'}" in executor.diagnose()[0].message
    for key, encoding in (KEY, "utf-8"), (KEY[::-1], "utf-16"):
        (tmp_path / "key").write_text(f"{key}\r\n", encoding=encoding)
        api.reply(body=[key])
        assert executor.call("notes/listNotes").body == [MASK]
        assert api.seen[-1].headers["x-key"] == key


def test_a_fixed_argument_may_still_be_called_file(notes, tmp_path):
    result = notes(fixed={"body": {"file": "text"}}).call("notes/upload", dry_run=True)
    assert b"\r\n\r\ntext\r\n" in result.request.body


@pytest.mark.parametrize(
    ("name", "given", "sent"),
    [
        ("Authorization", {"env": "NOTES_KEY", "prefix": "token "}, f"token {KEY}"),
        ("X-Auth", {"username": "a", "password": {"env": "NOTES_KEY"}}, "Basic YTprM3ktMDEy"),
        ("X-Api", {"file": "key"}, KEY),
    ],
)
def test_a_header_takes_the_forms_of_auth(notes, api, monkeypatch, tmp_path, name, given, sent):
    monkeypatch.setenv("NOTES_KEY", KEY)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "key").write_text(KEY)
    api.reply(body=[KEY])
    executor = notes(headers={name: given})
    assert executor.call("notes/getOpen").body == [MASK]
    assert api.seen[0].headers[name].startswith(sent)
    assert executor.call("notes/getOpen", dry_run=True).request.headers[name.lower()].endswith(MASK)


def test_a_header_can_hold_an_oauth_token(notes, api):
    client = {"client_id": "app", "client_secret": KEY, "token_url": f"{api.url}/token"}
    api.reply(body={"access_token": "t0ken-from-issuer"})
    assert notes(headers={"Authorization": client}).call("notes/getOpen").ok
    assert api.seen[1].headers["authorization"] == "Bearer t0ken-from-issuer"
