"""From nothing to a call as a person, with Gitea as both the API and its provider."""

import html
import re
import webbrowser
from pathlib import Path

import httpx2

from gitea_service import PASSWORD


def authorize(url):
    with httpx2.Client(follow_redirects=True, trust_env=False, timeout=60) as browser:
        page = browser.get(url)
        for action, typed in [
            ("/user/login", {"user_name": "ann", "password": PASSWORD}),
            ("/login/oauth/grant", {"granted": "true"}),
        ]:
            hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text)
            fields = {name: html.unescape(value) for name, value in hidden} | typed
            page = browser.post(page.url.join(action), data=fields)


def test_add_probe_and_login(run, gitea, stored, monkeypatch):
    address, token = gitea
    assert run("add", "gitea", f"{address}/swagger.v1.json")[0] == 0
    added = (config := Path("toolvane.toml")).read_text()
    for password, base_path, expected in [
        (PASSWORD, "/api/v1", "GET /user answered HTTP 200"),
        ("wrong", "/api/v1", "check the credentials"),
        (PASSWORD, "", "check `base_url`"),
    ]:
        monkeypatch.setenv("GITEA_LOGIN", f"ann:{password}")
        config.write_text(added.replace("/api/v1", base_path))
        code, said = run("doctor", "--probe")
        assert (code, expected in said) == (int("check" in expected), True), said

    app = httpx2.post(
        f"{address}/api/v1/user/applications/oauth2",
        json={"name": "toolvane", "redirect_uris": ["http://127.0.0.1/callback"]},
        headers={"authorization": f"token {token}"},
        trust_env=False,
    ).json()
    keys = f'login = true, issuer = "{address}", client_id = "{app["client_id"]}"'
    config.write_text(re.sub(r"(?m)^auth\..*", f"headers.Authorization = {{ {keys} }}", added))
    monkeypatch.setattr(webbrowser, "open", authorize)
    code, said = run("login", "gitea")
    assert code == 0, said
    stored(expired=True)
    code, said = run("doctor", "--probe")
    assert (code, "GET /user answered HTTP 200" in said) == (0, True), said
    assert stored()["access_tokens"][""]["expires"] > 0
