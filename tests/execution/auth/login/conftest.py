"""The command line in this process, with a person at the browser, and a strict provider."""

import html
import json
import re
import subprocess
import webbrowser
from pathlib import Path

import httpx2
import pytest

from toolvane.cli import app
from toolvane.cli.commands import login
from toolvane.oauth import flows

JUDGES = Path(__file__).parents[4] / ".cache/judges"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """`run("login", "notes")` gives the exit code and all that was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(webbrowser, "open", None)

    def run(*arguments):
        code = app.run(list(arguments))
        return code, "".join(capsys.readouterr())

    return run


@pytest.fixture
def stored(state_home):
    """The one stored login. `stored(expired=True)` makes its access token old first."""

    def read(expired=False):
        [path] = state_home.glob("toolvane/tokens/*.json")
        assert path.stat().st_mode & 0o077 == 0
        content = json.loads(path.read_text())
        if expired:
            content["access_tokens"][""]["expires"] = 0
            path.write_text(json.dumps(content))
        return content

    return read


@pytest.fixture(scope="session")
def strict_issuer(services):
    """oidc-provider, which is OpenID Certified. `provider.mjs` has its settings."""
    package = JUDGES / "npm/node_modules/oidc-provider"
    if not package.is_dir():
        pytest.skip("oidc-provider is absent: `make judges` installs it")
    command = [JUDGES / "conda/bin/node", Path(__file__).with_name("provider.mjs"), package]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield next(line for line in process.stdout if line.startswith("http://")).strip()
        finally:
            process.kill()


def fill_in_forms(url):
    """Sign in as `ann` on oidc-provider's pages, and agree to all that they ask."""
    with httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
        page = browser.get(url)
        while page.is_success and (form := re.search(r'<form[^>]* action="([^"]+)"', page.text)):
            hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text)
            fields = dict(hidden) | {"login": "ann", "password": "any"}
            page = browser.post(page.url.join(html.unescape(form[1])), data=fields)


@pytest.fixture
def issuer(strict_issuer, run, monkeypatch):
    """That provider, with a person who signs in wherever they are sent."""
    monkeypatch.setattr(webbrowser, "open", fill_in_forms)
    monkeypatch.setattr(login._Terminal, "enter", lambda _, code, url: fill_in_forms(url))
    monkeypatch.setattr(flows, "_POLL_SECONDS", 0.01)
    return strict_issuer
