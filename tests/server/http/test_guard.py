import asyncio
import socket
from concurrent.futures import ThreadPoolExecutor

import httpx2
import pytest
from mcp import Client
from mcp.client.streamable_http import streamable_http_client

WAIT = {"id": "notes/v1/wait"}


@pytest.mark.parametrize("path", ["/", "/mcp", "/api/catalog"])
@pytest.mark.parametrize(
    ("header", "value", "status"),
    [
        ("host", "evil.test:{port}", 421),
        ("host", "localhost.evil.test", 421),
        ("host", "evil.test@localhost", 421),
        ("origin", "http://evil.test:{port}", 403),
        ("origin", "http://127.0.0.1:1", 403),
        ("origin", "null", 403),
    ],
)
def test_foreign_hosts_and_origins_are_refused(api, path, header, value, status):
    reply = api.get(path, headers={header: value.format(port=api.base_url.port)})
    assert reply.status_code == status
    assert header.title() in reply.json()["error"]["message"]


def test_its_own_names_are_accepted(api, guarded):
    local = f"localhost:{api.base_url.port}"
    assert api.get("/api/catalog", headers={"host": local, "origin": f"http://{local}"}).is_success
    proxied = {"host": "tools.test", "origin": "https://tools.test"}
    assert guarded.get("/api/catalog", headers=proxied).is_success
    assert not api.get("/api/catalog", headers=proxied).is_success


def test_it_listens_on_loopback_and_elsewhere_needs_a_token(api, site, cli):
    assert api.base_url.host == "127.0.0.1"
    outcome = cli("serve", "-c", site.catalog, "--http", "--port", "0", "--host", "127.0.0.2")
    assert outcome.code == 2
    assert "TOOLVANE_TOKEN" in outcome.stderr


def test_a_taken_port_is_reported(api, site, cli):
    outcome = cli("serve", "-c", site.catalog, "--http", "--port", api.base_url.port)
    assert outcome.code == 1
    assert "in use" in outcome.stderr


@pytest.mark.parametrize(
    "given", [b"", b"Bearer wrong", b"Bearer \xff", b"Basic client-token-51c2"]
)
def test_only_the_page_and_health_need_no_token(guarded, given):
    headers = {"authorization": given}
    for path in ["/mcp", "/api/catalog", "/metrics"]:
        reply = guarded.get(path, headers=headers)
        assert (reply.status_code, reply.headers["www-authenticate"]) == (401, "Bearer")
    for path in ["/", "/page/main.js", "/healthz"]:
        reply = guarded.get(path, headers=headers)
        assert reply.is_success
        assert "default-src 'none'" in reply.headers["content-security-policy"]


def test_the_clients_token_is_not_passed_upstream(guarded, service):
    async def over_mcp():
        async with httpx2.AsyncClient(headers=guarded.headers, trust_env=False) as http:
            transport = streamable_http_client(f"{guarded.url}/mcp", http_client=http)
            async with Client(transport) as client:
                await client.call_tool("call_tool", {"id": "notes/v1/listNotes"})

    guarded.post("/api/call", json={"id": "notes/v1/listNotes"})
    asyncio.run(over_mcp())
    assert len(service.requests) == 2
    assert guarded.token not in str(service.requests) + str(guarded.log)


@pytest.mark.parametrize(("path", "mebibytes"), [("/mcp", 4), ("/api/spec/validate", 16)])
def test_an_oversized_body_is_refused(api, path, mebibytes):
    with socket.create_connection(("127.0.0.1", api.base_url.port), timeout=30) as connection:
        length = (mebibytes << 20) + 1
        head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Length: {length}\r\n\r\n"
        connection.sendall(head.encode())
        assert connection.recv(12) == b"HTTP/1.1 413"
    undeclared = api.post(path, content=(b" " * (1 << 20) for _ in range(mebibytes + 1)))
    assert undeclared.status_code == 413
    assert f"{mebibytes} MiB" in undeclared.json()["error"]["message"]


def test_endless_headers_are_refused(api):
    with socket.create_connection(("127.0.0.1", api.base_url.port), timeout=30) as connection:
        connection.sendall(b"GET / HTTP/1.1\r\nHost: localhost\r\nLong: " + b"a" * (1 << 16))
        assert connection.recv(12) == b"HTTP/1.1 400"


def test_overload_is_refused_while_searching_and_monitoring_go_on(guarded, service):
    with ThreadPoolExecutor() as pool:
        calls = [pool.submit(guarded.post, "/api/call", json=WAIT) for _ in range(2)]
        assert all(service.waiting.acquire(timeout=30) for _ in calls)
        refused = guarded.post("/api/call", json={"id": "notes/v1/listNotes"})
        others = [guarded.get(path) for path in ("/healthz", "/metrics", "/api/search?q=notes")]
        service.release.set()
    assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
    assert all(reply.is_success for reply in others)
    assert all(call.result().json()["ok"] for call in calls)
    assert guarded.post("/api/call", json={"id": "notes/v1/listNotes"}).is_success
