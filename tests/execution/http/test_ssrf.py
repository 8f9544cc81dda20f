"""The address guard, on a mock network: no request here reaches a socket."""

import httpx2
import pytest

PRIVATE = [
    *["127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "169.254.169.254"],
    *["100.64.0.1", "224.0.0.1", "::1", "::", "fe80::1", "fd00::1", "fec0::1", "::ffff:127.0.0.1"],
    *["64:ff9b::a00:1", "2002:a00:1::", "::10.0.0.1"],
]


@pytest.mark.parametrize("address", PRIVATE)
@pytest.mark.parametrize("by_name", [False, True])
def test_a_spec_cannot_name_a_private_address(spec, mocked, network, address, by_name):
    network.names["notes.test"] = ["93.184.216.34", address]
    if not by_name:
        spec["servers"] = [
            {"url": f"http://[{address}]" if ":" in address else f"http://{address}"}
        ]
    assert "private" in mocked().call("notes/listNotes").text
    assert not network.seen


@pytest.mark.parametrize("location", ["http://10.0.0.1/", "//inside.test/", "http://127.0.0.1:2/"])
def test_a_redirect_cannot_either(mocked, network, location):
    network.names["inside.test"] = ["192.168.0.9"]
    network.redirect(location)
    assert "private" in mocked(base_url="http://127.0.0.1:1").call("notes/listNotes").text
    assert len(network.seen) == 1


def test_only_http_is_followed(mocked, network):
    network.redirect("file:///etc/passwd")
    assert "only http and https" in mocked().call("notes/listNotes").text


@pytest.mark.parametrize("location", ["http://a.test:99999/", "http://a:b"])
def test_a_malformed_redirect_is_a_failed_call(mocked, network, location):
    network.redirect(location)
    assert not mocked().call("notes/listNotes").ok
    assert len(network.seen) == 1


def test_the_users_own_base_url_is_trusted(mocked, network):
    network.redirect("/elsewhere")
    assert mocked(base_url="http://10.0.0.1/api").call("notes/listNotes").ok
    assert [str(r.url) for r in network.seen] == [
        "http://10.0.0.1/api/notes",
        "http://10.0.0.1/elsewhere",
    ]


def test_the_address_that_was_checked_is_the_one_connected_to(mocked, network):
    network.names["notes.test"] = ["2606:2800:220:1::1", "93.184.216.34"]
    network.script.append(httpx2.ConnectError("no route"))
    assert mocked(retries=0).call("notes/listNotes").ok
    assert [request.url.host for request in network.seen] == network.names["notes.test"]
    request = network.seen[-1]
    assert (request.headers["host"], request.extensions["sni_hostname"]) == ("notes.test",) * 2


def test_a_silent_address_gives_way_to_the_next_which_has_all_the_time(mocked, network):
    network.names["notes.test"] = ["2606:2800:220:1::1", "93.184.216.34"]
    network.script.append(httpx2.ConnectTimeout("no route"))
    assert mocked(allow="*").call("notes/addNote", {"body": {}}).ok
    assert [request.extensions["timeout"]["connect"] for request in network.seen] == [3, None]
