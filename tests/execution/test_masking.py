import base64
import json
import random

import pytest

from toolvane.masking import MASK, Mask, is_secret_name, secrets_in, without_secrets

KEY = "made-up/key+0b7e55d1"


def test_a_program_gets_what_came_and_a_model_gets_it_masked(notes, api):
    api.reply(body=(echo := {"echo": KEY, KEY: [f"a {KEY}"], "state": "active"}), X_Echo=KEY)
    result = notes(auth={"Header": KEY}).call("notes/listNotes")
    assert result.unwrap() == result.data == json.loads(result.raw) == echo
    assert result.body == {"echo": MASK, MASK: [f"a {MASK}"], "state": "active"}
    assert result.headers["x-echo"] == MASK
    assert "stands for a secret" in result.notes[0]
    assert KEY not in result.text + repr(result)


def test_a_short_password_leaves_ordinary_words_alone(notes, api):
    api.reply(body=(user := {"role": "admin", "is_admin": True, "admin": "administration"}))
    login = {"username": "operator", "password": "admin"}
    result = notes(auth={"Basic": login}).call("notes/listNotes")
    assert (result.body, result.notes) == (user, ())
    api.reply(body=["signed in as operator:admin"])
    assert notes(auth={"Basic": login}).call("notes/listNotes").body == [f"signed in as {MASK}"]


@pytest.mark.parametrize(
    ("template", "masked"),
    [
        ("password=%s&a=1", True),
        ('{"apiKey": "%s"}', True),
        (r"{\"token\":\"%s\"}", True),
        ("Authorization: Bearer %s", True),
        ("<Password>%s</Password>", True),
        ("the key is '%s'.", True),
        ("postgres://app:%s@db/shop", True),
        ("/x?appid=%s", True),
        ("密码: %s", True),
        ("size=%s", False),
        ("max_tokens=%s", False),
        ("token=%s0", False),
        ("token: 1.%s", False),
        ("%s", False),
    ],
)
def test_a_short_secret_is_masked_where_it_stands_as_a_credential(template, masked):
    mask = Mask()
    mask.add("4096", name="appid")
    assert mask.text(template % "4096") == template % (MASK if masked else "4096")


def test_numbers_are_masked_whole_or_not_at_all():
    value = {"password": 4096, "size": 4096, "a": 12345678, "b": 912345678}
    assert Mask(["4096", "12345678"]).json(value) == value | {"password": MASK, "a": MASK}


@pytest.mark.parametrize("encode", [base64.b64encode, base64.urlsafe_b64encode, base64.encodebytes])
def test_base64_is_masked_at_every_alignment_and_across_lines(encode):
    rng = random.Random(0)
    for offset in range(60):
        secret = "".join(rng.choices("abc>?~123", k=rng.randrange(8, 40)))
        text = encode(b"x" * offset + secret.encode() + b"y" * rng.randrange(3)).decode()
        for form in text, json.dumps(text):
            masked = Mask([secret]).text(form)
            assert len(form) - len(masked.replace(MASK, "")) >= len(secret) * 4 // 3 - 1


@pytest.mark.parametrize(
    "title",
    [
        MASK,
        f"https://hooks.test/in?key={MASK}&v=2",
        base64.b64encode(f"TOKEN={MASK}\n".encode()).decode(),
        "the start… 1,950 more characters",
    ],
)
def test_a_change_cannot_write_a_marker_back(notes, api, title):
    executor = notes(allow="*")
    result = executor.call("notes/addNote", {"body": {"title": title}})
    assert [(p.code, p.pointer) for p in result.error.problems] == [("placeholder", "/body/title")]
    assert not api.seen
    assert executor.call("notes/listNotes", {"query": {"filters": {"q": title}}}).ok


@pytest.mark.parametrize(
    "name",
    [
        "API_KEY",
        "GITHUB_PAT",
        "PGPASSWORD",
        "accessToken",
        "X-Api-Key",
        "Authorization",
        "hapikey",
        "SECRET_KEY_BASE",
        "GITHUB_TOKEN_2",
        "MYSQL_PWD",
        "--api-key",
        "API_KEYS",
        "SLACK_WEBHOOK_URL",
        "JSESSIONID",
        "ENCRYPTIONKEY",
        "WALLET_MNEMONIC",
        "SEED_PHRASE",
        "GITHUB_OAUTH",
        "数据库密码",
    ],
)
def test_a_name_says_that_it_is_a_credential(name):
    assert is_secret_name(name)


@pytest.mark.parametrize(
    "name",
    [
        "MAX_TOKENS",
        "GIT_AUTHOR_NAME",
        "PATH",
        "PWD",
        "TOKEN_URL",
        "AUTH_TYPE",
        "KEY_FILE",
        "sortKey",
        "page_token",
        "keyword",
        "JIRA_PROJECT_KEY",
        "TOKENIZERS_PARALLELISM",
        "BYPASS_CACHE",
        "KEY_COLUMN",
        "TOKEN_ENCODING",
        "MAX_OUTPUT_TOKEN",
        "SSH_AUTH_SOCK",
        "OAUTH_ISSUER",
        "Idempotency-Key",
    ],
)
def test_a_name_only_resembles_one(name):
    assert not is_secret_name(name)


@pytest.mark.parametrize(
    ("value", "secrets"),
    [
        ("postgres://app:p%40ss@db/shop?ssl=1", ["p%40ss", "p@ss"]),
        ("redis://:hunter2@cache", ["hunter2"]),
        ("https://a.test/v1?api_key=k1&format=json", ["k1"]),
        ("Server=db;Password=hunter2;Pooling=true", ["hunter2"]),
        ('{"Authorization": "Bearer abc", "Version": "2"}', ["Bearer abc"]),
        ("ssh://git@host/repo", []),
        ("postgres://app:p/ss#w?rd@db/shop", ["p/ss#w?rd"]),
        ("postgres://db:5432/shop?user=ann@a.test", []),
        ("app:hunter2@tcp(db:3306)/shop", ["hunter2"]),
        ("jdbc:oracle:thin:app/hunter2@db:1521/shop", ["hunter2"]),
        ("host=db password=hunter2 dbname=shop", ["hunter2"]),
        ("--token=hunter2 --require other.js", ["hunter2"]),
        ("Password=open sesame;Pooling=true", ["open sesame"]),
        ("Authorization: Basic YTpiYw==", ["Basic YTpiYw=="]),
        ("Bearer made-up-0b7e", ["Bearer made-up-0b7e"]),
        ("Basic subscription", []),
    ],
)
def test_secrets_are_found_inside_a_setting(value, secrets):
    assert secrets_in("SETTING", value) == secrets


def test_a_url_is_shown_without_its_keys():
    url = f"https://ann:pw@a.test/x.json?v=2&token=abc&t={'a1' * 16}"
    assert without_secrets(url) == f"https://a.test/x.json?v=2&token={MASK}&t={MASK}"


@pytest.mark.parametrize("name", ["API_KEYS", "GITHUB_TOKENS"])
def test_each_of_a_list_of_keys_is_a_secret(name):
    keys = ["a1" * 12, "b2" * 12]
    assert set(keys) <= set(secrets_in(name, ", ".join(keys)))
    assert secrets_in("MAX_TOKENS", "4096") == []


def test_a_secret_with_white_space_is_masked_in_json_text():
    secret = "open\tsesame\r\nnow"
    assert Mask([secret]).text(json.dumps(secret)) == f'"{MASK}"'


@pytest.mark.parametrize("space", ["\t", "\n"])
def test_a_short_secret_is_masked_after_any_white_space(notes, api, space):
    api.reply(body=f"password:{space}admin".encode(), Content_Type="text/plain")
    result = notes(auth={"Header": "admin"}).call("notes/listNotes")
    assert result.body == f"password:{space}{MASK}"
