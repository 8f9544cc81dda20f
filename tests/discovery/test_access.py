"""An anonymous caller cannot use the user's credentials or programs."""

import pytest

import toolvane as tv
from toolvane.discovery import CallRequest, Discovery
from toolvane.discovery.steps import Driver

URL = "http://127.0.0.1:9"


@pytest.fixture(scope="module")
def mixed(site, tmp_path_factory):
    folder = tmp_path_factory.mktemp("mixed")
    (folder / "bank.json").write_text('{"tools": [{"name": "pay", "inputSchema": {}}]}')
    return tv.Catalog.build(
        [site.folder / "specs/notes/v1.json", folder / "bank.json"], folder / "c"
    )


@pytest.mark.parametrize(
    ("settings", "verdict"),
    [
        ({"base_url": URL}, "allow"),
        ({"base_url": URL, "fixed": {"path": {"team": "acme"}}}, "allow"),
        ({"base_url": URL, "fixed": {"path": {"team": {"env": "TEAM"}}}}, "deny"),
        ({"base_url": URL, "auth": {"Key": "k3y-0123456789"}}, "deny"),
        ({"base_url": URL, "headers": {"X-Acme": "k3y-0123456789"}}, "deny"),
        ({"base_url": URL, "sign": lambda request: request}, "deny"),
        ({"base_url": f"{URL}?code=k3y-0123456789"}, "deny"),
        ({"base_url": f"{URL}/hooks/k3y0123456789abcdefghijk"}, "deny"),
        ({"mcp": {"url": URL}}, "allow"),
        ({"mcp": {"url": f"{URL}?key=k3y-0123456789"}}, "deny"),
        ({"mcp": {"url": URL, "headers": {"X-Acme": "k3y-0123456789"}}}, "deny"),
        ({"mcp": {"command": "never-started"}}, "deny"),
    ],
)
def test_what_needs_a_token(mixed, settings, verdict):
    tool = next(it for it in mixed if it.name == ("pay" if "mcp" in settings else "listNotes"))
    executor = tv.Executor(mixed, {"servers": {tool.server: settings | {"allow": "*"}}})
    discovery = Discovery(executor, anonymous=True, token_advice="Ask the operator")
    with executor:
        assert discovery.access.permission(tool).verdict == verdict
        assert Discovery(executor).access.permission(tool).verdict == "allow"
        if verdict == "deny":
            result = Driver(discovery.call(CallRequest(tool.id, {}))).finish()
            assert result.text.endswith("no token to tell who is calling. Ask the operator")
