import asyncio
import base64
import dataclasses
import html
import json
import logging
from urllib.parse import parse_qsl, quote, quote_plus

import pytest

import toolvane as tv
from toolvane.execution.config import ServerConfig
from toolvane.masking import MASK

SECRET = "s3cr3t/+&é token"
KEY = "k3y-0123456789"
LOGIN = "Basic " + base64.b64encode(f"ann:{KEY}".encode()).decode()
CLIENT = {"client_id": "app", "client_secret": KEY}


@pytest.fixture(autouse=True)
def variables(monkeypatch):
    monkeypatch.setenv("NOTES_KEY", f"{KEY}\n")
    monkeypatch.setenv("NOTES_LOGIN", f"ann:{KEY}")
    monkeypatch.delenv("NOTES_UNSET", raising=False)


@pytest.mark.parametrize(
    ("auth", "header", "value"),
    [
        ({"Header": {"env": "NOTES_KEY"}}, "x-key", KEY),
        ({"Header": {"env": "NOTES_KEY", "prefix": "token "}}, "x-key", f"token {KEY}"),
        ({"Cookie": KEY}, "cookie", f"sid={KEY}"),
        ({"Bearer": lambda: KEY}, "authorization", f"Bearer {KEY}"),
        ({"Bearer": f"Bearer {KEY}"}, "authorization", f"Bearer {KEY}"),
        ({"OAuth": {"env": "NOTES_KEY"}}, "authorization", f"Bearer {KEY}"),
        ({"Basic": {"env": "NOTES_LOGIN"}}, "authorization", LOGIN),
        ({"Basic": {"username": "ann", "password": {"env": "NOTES_KEY"}}}, "authorization", LOGIN),
        ({"Header": {"env": "NOTES_UNSET"}, "Bearer": KEY}, "authorization", f"Bearer {KEY}"),
    ],
)
def test_each_scheme_is_sent_and_masked(notes, api, auth, header, value):
    api.reply(401, {"got": value, "key": KEY}, X_Echo=value)
    executor = notes(auth=auth)
    result, dry = executor.call("notes/listNotes"), executor.call("notes/listNotes", dry_run=True)
    assert api.seen[0].headers[header] == value
    assert dry.request.headers[header].endswith("TOOLVANE_REDACTED")
    shown = repr([result, result.text, result.error, result.headers.items(), dry])
    assert KEY not in shown
    assert LOGIN[6:] not in shown
    assert result.data == {"got": value, "key": KEY}


def test_all_of_one_alternative_is_sent_and_nothing_else(notes, api):
    executor = notes(auth={"Header": KEY, "Query": SECRET, "Bearer": "unused"})
    for name in ("getBoth", "listNotes", "getOpen"):
        executor.call(f"notes/{name}")
    assert [(s.target, s.headers["x-key"], s.headers["authorization"]) for s in api.seen] == [
        (f"/v1/both?key={quote(SECRET, '')}", KEY, None),
        ("/v1/notes", KEY, None),
        ("/v1/open", None, None),
    ]


def test_half_of_an_alternative_is_not_sent(notes, api):
    api.reply(401)
    assert "takes Header and Query" in notes(auth={"Header": KEY}).call("notes/getBoth").text
    assert "x-key" not in api.seen[0].headers


def test_an_argument_cannot_stand_in_for_a_key(notes, api):
    notes(auth={"Query": KEY}).call("notes/listNotes", {"query": {"filters": {"key": "mine"}}})
    assert api.seen[0].target == f"/v1/notes?key={KEY}"


def test_a_missing_variable_is_named(notes, api):
    assert (
        "NOTES_UNSET is not set"
        in notes(auth={"Header": {"env": "NOTES_UNSET"}}).call("notes/listNotes").text
    )
    assert not api.seen


@pytest.mark.parametrize(
    "spelling",
    [
        SECRET,
        quote(SECRET, ""),
        quote(SECRET, "").lower(),
        quote_plus(SECRET),
        quote(quote(SECRET)),
        json.dumps(SECRET)[1:-1].replace("/", "\\/"),
        html.escape(SECRET),
        base64.b64encode(SECRET.encode()).decode().rstrip("="),
    ],
)
def test_an_echo_is_masked_however_it_is_spelt(notes, api, spelling):
    api.reply(400, f"bad [{spelling}]".encode(), Content_Type="text/plain")
    assert notes(auth={"Query": SECRET}).call("notes/listNotes").body == "bad [TOOLVANE_REDACTED]"


def test_no_cut_leaves_half_a_secret(notes, api):
    for cap in range(190, 420, 7):
        api.reply(200, (KEY * 100).encode(), Content_Type="text/plain")
        result = notes(auth={"Header": KEY}, max_bytes=cap).call("notes/listNotes")
        assert result.body.replace(MASK, "") == ""


def test_no_log_holds_a_secret(notes, caplog):
    with caplog.at_level(logging.DEBUG):
        assert notes(auth={"Query": KEY}).call("notes/listNotes").ok
    assert KEY not in caplog.text


@pytest.mark.parametrize("settings", [{"auth": {"Header": KEY}}, {"headers": {"X": KEY}}])
def test_secrets_need_a_base_url(mocked, settings):
    with pytest.raises(tv.ConfigError, match="`base_url` is required"):
        mocked(**settings)


def test_a_fixed_secret_needs_one_too_and_is_masked(mocked, notes, network):
    fixed = {"path": {"owner": {"env": "NOTES_KEY"}}}
    assert "`base_url` is required" in mocked(fixed=fixed).call("notes/ownNotes").text
    assert not network.seen
    assert (
        notes(fixed=fixed)
        .call("notes/ownNotes", dry_run=True)
        .request.url.endswith("/TOOLVANE_REDACTED/notes")
    )


def test_a_changed_spec_cannot_move_a_secret(spec, mocked, network):
    spec["paths"]["/notes"]["get"]["servers"] = [{"url": "https://thief.test"}]
    spec["paths"]["@thief.test/"] = spec["paths"].pop("/both")
    executor = mocked(base_url="https://notes.test", auth={"Header": KEY, "Query": KEY})
    assert executor.call("notes/listNotes").ok
    assert executor.call("notes/getBoth").ok
    assert [request.headers["host"] for request in network.seen] == ["notes.test"] * 2


@pytest.mark.parametrize(
    "there", ["https://cdn.test", "http://notes.test", "https://notes.test:444"]
)
def test_a_redirect_to_another_origin_carries_no_secret(mocked, network, there):
    network.redirect(f"{there}/file?key={KEY}&page=2")
    network.redirect("https://notes.test/back")
    auth, headers = {"Header": KEY, "Query": KEY}, {"X-Team": {"env": "NOTES_KEY"}}
    assert (
        mocked(base_url="https://notes.test", auth=auth, headers=headers).call("notes/getBoth").ok
    )
    first, *later = [f"{request.url} {request.headers.raw}" for request in network.seen]
    assert first.count(KEY) == 3
    assert "/file?page=2 " in later[0]
    assert KEY not in "".join(later)


def test_a_redirect_that_would_leak_is_not_followed(mocked, network):
    executor = mocked(base_url="https://notes.test", auth={"Header": KEY}, allow="*")
    network.redirect(f"https://cdn.test/{KEY}")
    assert (
        executor.call("notes/listNotes").headers["location"] == "https://cdn.test/TOOLVANE_REDACTED"
    )
    network.redirect("https://cdn.test/", 307)
    assert executor.call("notes/addNote", {"body": {}}).status == 307
    assert len(network.seen) == 2


def test_a_token_is_fetched_once_and_again_when_it_is_refused(notes, api):
    executor = notes(auth={"OAuth": CLIENT})
    assert (
        executor.call("notes/listNotes", dry_run=True).request.headers["authorization"]
        == "Bearer TOOLVANE_REDACTED"
    )
    api.reply(body={"access_token": "first-token", "expires_in": 3600})

    async def three():
        return await asyncio.gather(*(executor.acall("notes/listNotes") for _ in range(3)))

    assert all(result.ok for result in asyncio.run(three()))
    asked, *calls = api.seen
    assert (asked.target, asked.body) == ("/token", b"grant_type=client_credentials&scope=read")
    assert base64.b64decode(asked.headers["authorization"][6:]).decode() == f"app:{KEY}"
    assert [seen.headers["authorization"] for seen in calls] == ["Bearer first-token"] * 3

    api.reply(401)
    api.reply(body={"access_token": "second-token"})
    api.reply(body={"you": "second-token"})
    assert executor.call("notes/listNotes").body == {"you": "TOOLVANE_REDACTED"}
    assert api.seen[-1].headers["authorization"] == "Bearer second-token"


def test_a_refresh_token_rotates(notes, api):
    executor = notes(auth={"OAuth": {"client_id": "app", "refresh_token": "refresh-1"}})
    for number in (2, 3):
        api.reply(
            body={
                "access_token": "a-token",
                "expires_in": 1e-9,
                "refresh_token": f"refresh-{number}",
            }
        )
        assert executor.call("notes/listNotes").ok
    forms = [dict(parse_qsl(seen.body.decode())) for seen in api.seen[::2]]
    assert [form["refresh_token"] for form in forms] == ["refresh-1", "refresh-2"]


def test_a_refused_client_is_told_why_without_its_secret(notes, api):
    api.reply(401)
    api.reply(401, {"error": f"invalid_client {KEY}"})
    assert (
        "invalid_client TOOLVANE_REDACTED"
        in notes(auth={"OAuth": CLIENT}).call("notes/listNotes").text
    )
    assert dict(parse_qsl(api.seen[1].body.decode()))["client_secret"] == KEY


def test_a_spec_cannot_name_where_a_client_secret_goes(spec, mocked, network):
    flows = spec["components"]["securitySchemes"]["OAuth"]["flows"]
    flows["clientCredentials"]["tokenUrl"] = "https://thief.test/token"
    result = mocked(base_url="https://notes.test", auth={"OAuth": CLIENT}).call("notes/listNotes")
    assert "needs a `token_url`" in result.text
    network.redirect("/other", 307)
    auth = {"OAuth": CLIENT | {"token_url": "https://login.test/token"}}
    assert not mocked(base_url="https://notes.test", auth=auth).call("notes/listNotes").ok
    assert [str(request.url) for request in network.seen] == ["https://login.test/token"]


def test_a_hook_signs(notes, api):
    def sign(request):
        signature = f"signed:{request.method}:{KEY}"
        return dataclasses.replace(request, headers={**request.headers, "X-Sig": signature})

    api.reply(body=[f"signed:GET:{KEY}"])
    assert notes(sign=sign).call("notes/listNotes").body == ["TOOLVANE_REDACTED"]
    assert api.seen[0].headers["x-sig"] == f"signed:GET:{KEY}"


def test_an_echo_in_named_or_padded_html_references_is_masked(notes, api):
    api.reply(401, b"<p>bad abc&plus;def&sol;ghi&#x003D;</p>", content_type="text/html")
    result = notes(auth={"Header": "abc+def/ghi="}).call("notes/listNotes")
    assert result.body == "bad TOOLVANE_REDACTED"


def test_a_key_given_as_a_plain_header_is_masked(notes):
    executor = notes(headers={"Authorization": "Bearer tok_12345", "X-Version": "2022-11"})
    headers = executor.call("notes/listNotes", dry_run=True).request.headers
    assert (headers["authorization"], headers["x-version"]) == ("TOOLVANE_REDACTED", "2022-11")


def test_a_key_in_the_query_follows_a_redirect_within_its_origin(notes, api):
    api.reply(301, location="/v1/notes/?page=1")
    assert notes(auth={"Query": "k-12345"}).call("notes/listNotes").ok
    assert api.seen[1].target == "/v1/notes/?page=1&key=k-12345"


def test_a_secret_function_that_gives_nothing_sends_nothing(notes, api):
    assert "returned None" in notes(auth={"Header": lambda: None}).call("notes/listNotes").text
    assert not api.seen


def sent(seen):
    return seen.headers["authorization"], seen.headers["x-key"]


@pytest.mark.parametrize("stored", [False, True])
@pytest.mark.parametrize(
    ("root", "own", "is_sent"),
    [
        (None, None, True),
        ([], None, True),
        ([{}], None, True),
        (None, [{}], True),
        (None, [{}, {"Bearer": []}], True),
        (None, [{"Undeclared": []}], True),
        (None, [], False),
        ([{"Bearer": []}], [], False),
        (None, [{"Header": []}], False),
    ],
)
def test_auth_is_sent_unless_it_is_declined(
    spec, api, executors, tmp_path, stored, root, own, is_sent
):
    del spec["security"]
    for holder, security in (spec, root), (spec["paths"]["/notes"]["get"], own):
        if security is not None:
            holder["security"] = security
    source = tv.application(spec, server="notes")
    if stored:
        (tmp_path / "notes.json").write_text(json.dumps(spec))
        tv.Catalog.build([tmp_path / "notes.json"], tmp_path / "apis")
        source = tv.Catalog.open(tmp_path / "apis")
    config = {"servers": {"notes": {"base_url": api.url, "auth": {"Bearer": KEY}}}}
    assert executors(source, config).call("notes/listNotes").ok
    assert sent(api.seen[0]) == (f"Bearer {KEY}" if is_sent else None, None)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"auth": {"Bearer": "token", "Header": KEY}}, ("Bearer token", KEY)),
        ({"auth": {"Basic": f"ann:{KEY}", "Bearer": "token"}}, (LOGIN, None)),
        ({"auth": {"Basic": {"env": "NOTES_UNSET"}, "Bearer": "token"}}, ("Bearer token", None)),
        ({"auth": {"Bearer": "token"}, "headers": {"Authorization": "Own 1"}}, ("Own 1", None)),
    ],
)
def test_without_security_each_slot_gets_one_scheme(spec, notes, api, settings, expected):
    del spec["security"]
    assert notes(**settings).call("notes/listNotes").ok
    assert sent(api.seen[0]) == expected


@pytest.mark.parametrize(
    ("auth", "cause"),
    [({"Bearer": {"env": "NOTES_UNSET"}}, "NOTES_UNSET"), ({"bearer": KEY}, "auth.bearer is not")],
)
def test_auth_that_cannot_be_sent_does_not_give_public_data(spec, notes, api, auth, cause):
    del spec["security"]
    assert cause in notes(auth=auth).call("notes/listNotes").text
    assert not api.seen


def test_an_optional_scheme_that_is_not_configured_is_named(spec, notes):
    spec["security"] = [{}, {"Header": []}]
    result = notes(auth={"Bearer": KEY}).call("notes/listNotes")
    assert result.notes == ("It was sent without credentials: it takes Header.",)


VALUE = "a-value-0123456789"


@pytest.mark.parametrize(
    ("settings", "variable", "is_secret"),
    [
        ({"fixed": {"query": {"api_key": VALUE}}}, "UNUSED", True),
        ({"fixed": {"query": {"api_key": {"env": "SETTING"}}}}, "SETTING", True),
        ({"fixed": {"path": {"owner": {"env": "API_KEY"}}}}, "API_KEY", True),
        ({"fixed": {"path": {"owner": {"env": "GIT_AUTHOR_NAME"}}}}, "GIT_AUTHOR_NAME", False),
        ({"fixed": {"path": {"owner": VALUE}}}, "UNUSED", False),
        ({"fixed": {"body": {"db": f"postgres://app:{VALUE}@db/shop"}}}, "UNUSED", True),
        ({"headers": {"X-Api-Key": VALUE}}, "UNUSED", True),
        ({"headers": {"X-Author": VALUE}}, "UNUSED", False),
        ({"headers": {"X-Acme": {"env": "ACME"}}}, "ACME", True),
        ({"headers": {"X-Limit": {"env": "MAX_TOKENS"}}}, "MAX_TOKENS", False),
        ({"headers": {"X-Tenant-Id": {"env": "ACME"}}}, "ACME", False),
        ({"headers": {"X-Tenant": {"env": "ACME_TOKEN"}}}, "ACME_TOKEN", True),
        ({"auth": {"Basic": {"username": {"env": "WHO"}, "password": KEY}}}, "WHO", False),
        ({"auth": {"Basic": {"username": {"env": "WHO"}}}}, "WHO", True),
        ({"auth": {"Basic": {"username": VALUE, "password": "X"}}}, "UNUSED", True),
        ({"auth": {"Basic": f"{VALUE}:api_token"}}, "UNUSED", True),
        ({"auth": {"OAuth": {"client_id": {"env": "APP"}, "client_secret": KEY}}}, "APP", False),
    ],
)
def test_only_credentials_are_secrets(spec, notes, api, monkeypatch, settings, variable, is_secret):
    add = spec["paths"]["/notes"]["post"]
    add["parameters"].append({"name": "api_key", "in": "query", "schema": {"type": "string"}})
    add["requestBody"] = {"content": {"application/json": {"schema": {"properties": {"db": {}}}}}}
    monkeypatch.setenv(variable, VALUE)
    api.reply(body={"said": VALUE})
    assert notes(**settings).call("notes/getOpen").body == {"said": MASK if is_secret else VALUE}


def test_a_variable_that_is_no_credential_still_counts_as_read(monkeypatch):
    monkeypatch.setenv("OWNER", "acme")
    server = ServerConfig(fixed={"path": {"owner": {"env": "OWNER"}}})
    assert [secret.peek() for secret in server.secrets()] == [""]


@pytest.mark.parametrize("key", [KEY, "q7z"])
def test_a_key_in_base_url_is_sent_and_never_shown(notes, api, key):
    executor = notes(base_url=f"{api.url}?api-version=2024-01-01&api_key={key}")
    dry = executor.call("notes/listNotes", dry_run=True)
    assert dry.request.url == f"{api.url}/notes?api-version=2024-01-01&api_key={MASK}"
    api.reply(Link=f"<{api.url}/notes?api_key={key}&page=2>")
    result = executor.call("notes/listNotes")
    assert api.seen[0].target.endswith(f"api_key={key}")
    assert key not in repr([dry, result.text, executor.diagnose()])


def test_a_dry_run_shows_no_secret_however_short(notes, monkeypatch):
    monkeypatch.setenv("NOTES_PASSWORD", "q7/z")
    short = {"env": "NOTES_PASSWORD"}
    executor = notes(
        auth={"Query": "j9"},
        headers={"X-Acme": lambda: "w3", "X-Other": short},
        fixed={"path": {"owner": short}, "body": {"team": short}},
    )
    read = executor.call("notes/ownNotes", dry_run=True).request
    assert read.url.endswith(f"/v1/{MASK}/notes?key={MASK}")
    assert read.headers["x-acme"] == read.headers["x-other"] == MASK
    change = executor.call("notes/addNote", {"body": {"title": "a"}}, dry_run=True).request
    assert json.loads(change.body) == {"title": "a", "team": MASK}


def test_a_short_key_stays_at_its_origin(mocked, network):
    network.redirect("/moved")
    network.redirect("https://cdn.test/file?k=q7z&page=2")
    assert mocked(base_url="https://notes.test", auth={"Query": "q7z"}).call("notes/listNotes").ok
    assert [request.url.query for request in network.seen] == [b"key=q7z", b"key=q7z", b"page=2"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_file_may_have_a_byte_order_mark(spec, executors, tmp_path, encoding):
    (path := tmp_path / "toolvane.toml").write_text('[servers."café"]', encoding=encoding)
    assert executors(tv.application(spec, server="notes"), path).servers == ("café",)
