"""A real Gitea, driven from the Swagger 2.0 that it serves itself."""

import base64

import httpx2
import pytest

import toolvane as tv
from gitea_service import PASSWORD


@pytest.fixture(scope="module")
def catalog(gitea, tmp_path_factory):
    folder = tmp_path_factory.mktemp("gitea")
    (folder / "gitea.json").write_bytes(httpx2.get(f"{gitea[0]}/swagger.v1.json").content)
    return tv.Catalog.build([folder / "gitea.json"], folder / "apis")


@pytest.mark.parametrize("kind", ["token", "basic"])
def test_a_repository_from_creation_to_deletion(gitea, catalog, kind, executors, monkeypatch):
    address, token = gitea
    monkeypatch.setenv("GITEA_SECRET", token if kind == "token" else f"ann:{PASSWORD}")
    auth = {
        "token": {"AuthorizationHeaderToken": {"env": "GITEA_SECRET", "prefix": "token "}},
        "basic": {"BasicAuth": {"env": "GITEA_SECRET"}},
    }
    server = {
        "base_url": f"{address}/api/v1",
        "auth": auth[kind],
        "fixed": {"path": {"owner": "ann"}},
    }
    allow = ["createCurrentUserRepo", "issue*"]
    executor = executors(catalog, {"servers": {"gitea": server | {"allow": allow}}})

    def find(request, name):
        assert f"gitea/{name}" in [hit.id for hit in catalog.search(request)]
        return f"gitea/{name}"

    repo = {"repo": kind}
    create = find("create a repository", "createCurrentUserRepo")
    made = executor.call(create, {"body": {"name": kind, "private": True}})
    assert (made.status, made.body["full_name"]) == (201, f"ann/{kind}")
    again = executor.call(create, {"body": {"name": kind}})
    assert again.text.startswith("HTTP 409")
    assert "already exists" in again.text

    report = find("create an issue with a title and a body", "issueCreateIssue")
    for title, closed in [("Crème brûlée & co", False), ("Done already", True)]:
        executor.call(report, {"path": repo, "body": {"title": title, "closed": closed}}).unwrap()

    picture = bytes(range(256))
    file = "data:image/png;name=shot.png;base64," + base64.b64encode(picture).decode()
    attach = find("attach a file to an issue", "issueCreateIssueAttachment")
    attached = executor.call(attach, {"path": repo | {"index": 1}, "body": {"attachment": file}})
    assert attached.unwrap()["name"] == "shot.png"
    stored = httpx2.get(attached.body["browser_download_url"], auth=("ann", PASSWORD))
    assert stored.content == picture

    listing = find("list a repository's issues", "issueListIssues")
    for state, title in [("open", "Crème brûlée & co"), ("closed", "Done already")]:
        listed = executor.call(listing, {"path": repo, "query": {"state": state}}, fields=["title"])
        assert listed.body == [{"title": title}]

    delete = find("delete a repository", "repoDelete")
    assert isinstance(executor.call(delete, {"path": repo}).error, tv.PolicyError)
    assert executor.call(delete, {"path": repo}, approve=lambda *_: True).status == 204
    assert executor.call("gitea/repoGet", {"path": repo}).status == 404
