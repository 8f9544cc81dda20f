"""Policy by kind: `read_only`, `ask`, and patterns of method and path."""

import pytest

import toolvane as tv

NAMES = "listNotes", "addNote", "ownNotes", "clearNotes", "GET_TerminateInstances"


def verdicts(executor):
    return " ".join(executor.permission(f"notes/{name}").verdict for name in NAMES)


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"allow": "*", "read_only": True}, "allow deny allow deny deny"),
        ({"allow": "*", "ask": ["listnotes", "add*"]}, "ask ask allow allow allow"),
        ({"ask": "*", "deny": "addNote"}, "ask deny ask ask ask"),
        ({"allow": "*", "deny": "DELETE *"}, "allow allow allow deny allow"),
        ({"allow": "*", "deny": "delete /{who}/Notes/"}, "allow allow allow deny allow"),
        ({"deny": "* /*/notes"}, "allow ask deny deny ask"),
        ({"allow": "POST /notes"}, "allow allow allow ask ask"),
        ({"allow": "POST /Notes"}, "allow ask allow ask ask"),
        ({"deny": "DELETE /notes"}, "deny deny deny deny deny"),
        ({"ask": "exportAll"}, "deny deny deny deny deny"),
    ],
)
def test_verdicts(notes, settings, expected):
    assert verdicts(notes(**settings)) == expected


def test_no_approval_opens_a_read_only_server(notes, api):
    executor = notes(allow="*", read_only=True, approve=lambda *_: True)
    assert "read-only" in executor.call("notes/addNote", {"body": {}}).text
    assert not api.seen


@pytest.mark.parametrize(("trusted", "verdict"), [(False, "deny"), (True, "allow")])
def test_an_mcp_servers_word_makes_no_read(executors, trusted, verdict):
    listed = {"name": "look", "inputSchema": {}, "annotations": {"readOnlyHint": True}}
    settings = {"allow": "*", "read_only": True, "trust_hints": trusted}
    executor = executors(tv.application([listed], server="m"), {"servers": {"m": settings}})
    assert executor.permission("m/look").verdict == verdict


@pytest.mark.parametrize("key", ["deny", "ask"])
@pytest.mark.parametrize(
    ("pattern", "cause"),
    [
        ("/repos/*", "is not one method and a path"),
        ("DELETE repos/*", "is not one method and a path"),
        ("DELET /repos/*", "is not one method and a path"),
        ("PUT,DELETE *", "is not one method and a path"),
        ("DELETE /v1/repos/*", "leave out /v1"),
        ("DELETE /repos/acme/*", "where /repos/{owner}/{repo} has a parameter"),
        ("* /repos/*/site", "where /repos/{owner}/{repo} has a parameter"),
        ("PATCH *", None),
        ("* /admin/*", None),
        ("PUT /repos/acme/*", None),
    ],
)
def test_a_route_that_misses_by_a_slip_closes_its_server(notes, spec, key, pattern, cause):
    spec["paths"]["/repos/{owner}/{repo}"] = {"delete": {"operationId": "dropRepo"}}
    permission = notes(allow="*", **{key: pattern}).permission("notes/dropRepo")
    assert permission.verdict == ("deny" if cause else "allow")
    assert (cause or "") in permission.reason
