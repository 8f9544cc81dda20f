import pytest

from toolvane.masking import may_be_key, secrets_in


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


@pytest.mark.parametrize(
    ("name", "value", "is_key"),
    [("token", "abc", True), ("t", "a1" * 16, True), ("v", "2", False), ("token", "", False)],
)
def test_a_key_in_a_query_is_told_by_its_name_or_its_look(name, value, is_key):
    assert may_be_key(name, value) == is_key


@pytest.mark.parametrize("name", ["API_KEYS", "GITHUB_TOKENS"])
def test_each_of_a_list_of_keys_is_a_secret(name):
    keys = ["a1" * 12, "b2" * 12]
    assert set(keys) <= set(secrets_in(name, ", ".join(keys)))
    assert secrets_in("MAX_TOKENS", "4096") == []


@pytest.mark.parametrize("part", ["a:-", "token="])
def test_a_long_setting_with_many_names_is_read_at_once(part):
    # Reading the value of each name would take minutes.
    assert secrets_in("SETTING", part * 50_000 + ";token=abc")[-1] == "abc"
