"""`NAME=SOURCE` means the same for a path, a URL, stdin and an MCP config."""

from pathlib import Path

import pytest

from toolvane.sources.argument import parse_argument


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("specs/*.json", ("", "specs/*.json", False)),
        ("/acme/pay/=specs", ("acme/pay", "specs", False)),
        (Path("pay=a=b.json"), ("pay", "a=b.json", False)),
        ("=a.json", ("", "a.json", False)),
        ("k=v.yml", ("", "k=v.yml", False)),
        ("pay=k=v.yml", ("pay", "k=v.yml", False)),
        ("caf\udce9=a.json", ("", "caf\udce9=a.json", False)),
        ("pay=-", ("pay", "-", False)),
        ("https://a.test/x?v=-", ("", "https://a.test/x?v=-", True)),
        ("pay/=HTTP://a.test/x?v=1", ("pay", "HTTP://a.test/x?v=1", True)),
    ],
)
def test_the_name_is_split_off_unless_the_path_exists(source, expected, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("k=v.yml").touch()
    assert parse_argument(source) == expected
