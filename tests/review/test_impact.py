"""What `diff --config` says of a team's tables, of new tools and of a spec that moves."""

import pytest

from .specs import operation, spec, write

ORDERS = {"/orders": {"post": operation("createOrder"), "delete": operation("deleteOrder")}}


@pytest.fixture
def diff(cli, tmp_path):
    def run(config, paths=ORDERS, url="https://shop.example/v1", *, options=("--json",)):
        write(
            tmp_path / "old/shop.json", spec(ORDERS, servers=[{"url": "https://shop.example/v1"}])
        )
        write(tmp_path / "new/shop.json", spec(paths, servers=[{"url": url}]))
        return cli("diff", "old", "new", "--config", write(tmp_path / "a.toml", config), *options)

    return run


def breaking(done):
    return [(it["code"], it["message"]) for it in done.json() if it["breaking"]]


def test_the_tables_of_groups_and_users_count(diff):
    config = """
        groups.g.servers.shop.deny = ["deleteOrder"]
        users.u.groups = ["g"]
        users.u.servers.shop.allow = ["*Order"]
    """
    paths = {"/orders": ORDERS["/orders"] | {"delete": operation("removeOrder")}}
    _, denied, closed, allowed = breaking(diff(config, paths))
    assert [denied[0], closed[0], allowed[0]] == [
        "deny-affected",
        "server-closed",
        "allow-affected",
    ]
    assert '[groups."g".servers."shop"]' in denied[1]
    assert '[users."u".servers."shop"]' in allowed[1]
    assert closed[1].endswith("now called removeOrder)")


@pytest.mark.parametrize(
    ("method", "more", "codes"),
    [("delete", "", ["allow-affected"]), ("get", "", []), ("delete", 'ask = ["DELETE *"]', [])],
)
def test_a_new_tool_that_will_run_without_approval_is_breaking(diff, method, more, codes):
    paths = ORDERS | {"/all": {method: operation("everyOrder")}}
    done = diff(f'[servers.shop]\nallow = ["*Order"]\n{more}', paths)
    assert [code for code, _ in breaking(done)] == codes


@pytest.mark.parametrize(
    ("setting", "url", "count"),
    [
        ("", "https://other.example/v1", 1),
        ("", "https://shop.example/v2", 0),
        ('base_url = "https://proxy.example/v1"', "https://other.example/v1", 0),
        ('base_url = "https://proxy.example/v1"', "https://shop.example/v2", 1),
    ],
)
def test_a_move_breaks_by_whether_there_is_a_base_url(diff, setting, url, count):
    done = diff(f"[servers.shop]\n{setting}\n[groups.g.servers.shop]\nretries = 1", url=url)
    assert [code for code, _ in breaking(done)] == ["address-affected"] * count


def test_a_move_is_printed_once(diff):
    done = diff("[servers.shop]", url="https://other.example/v1", options=())
    moved, affected, total = done.stdout.splitlines()
    assert moved.endswith("as for 1 other tool [address-changed]")
    assert "calls will go to https://other.example " in affected
    assert total == "3 changes in 2 tools, 1 breaking"
