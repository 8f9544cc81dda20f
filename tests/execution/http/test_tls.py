"""Real TLS with a throwaway authority, and a real proxy, all on loopback."""

import select
import socket
import ssl
import threading
from base64 import b64encode
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_address

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

import toolvane as tv

PEM = serialization.Encoding.PEM


@pytest.fixture(autouse=True)
def no_proxies(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)


@pytest.fixture(scope="module")
def certificate(tmp_path_factory):
    """A file with a key and its certificate for notes.test and 127.0.0.1, its own authority."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=Throwaway")
    hosts = [x509.DNSName("notes.test"), x509.IPAddress(ip_address("127.0.0.1"))]
    signed = (
        x509.CertificateBuilder(name, name, key.public_key(), 1)
        .not_valid_before(now - timedelta(hours=1))
        .not_valid_after(now + timedelta(hours=1))
        .add_extension(x509.SubjectAlternativeName(hosts), critical=False)
        .sign(key, hashes.SHA256())
    )
    secret = key.private_bytes(PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    (path := tmp_path_factory.mktemp("tls") / "own.pem").write_bytes(
        signed.public_bytes(PEM) + secret
    )
    return path


@pytest.fixture
def trusted(certificate, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))


class Handler(BaseHTTPRequestHandler):
    """Answers requests itself. It tunnels to the server's `onward` port, whatever is asked for."""

    def do_POST(self):
        self.rfile.read(int(self.headers.get("content-length", 0)))
        self.answer(200)

    do_GET = do_POST

    def do_CONNECT(self):
        if self.path in self.server.refused:
            self.answer(403)
            return
        with socket.create_connection(("127.0.0.1", self.server.onward)) as far:
            self.answer(200)
            other = {far: self.connection, self.connection: far}
            while data := (ready := select.select(list(other), [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    def answer(self, status):
        self.server.seen.append((self.path, self.headers))
        self.send_response(status)
        self.end_headers()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    connections = 0

    def get_request(self):
        self.connections += 1
        return super().get_request()

    def handle_error(self, *_):
        pass


@contextmanager
def serving(tls=None):
    with Server(("127.0.0.1", 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        server.seen, server.refused = [], []
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.005], daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def secure(certificate):
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate)
    with serving(tls) as server:
        yield server


@pytest.fixture
def proxy(secure, monkeypatch):
    with serving() as server:
        server.onward = secure.server_port
        monkeypatch.setenv("ALL_PROXY", f"ann:sesame@{server.address}")
        yield server


@pytest.fixture
def add_note(spec, executors):
    """Calls the spec's own server, whose name has these `addresses`, or else `base_url`."""

    def call(addresses=(), **settings):
        async def resolve(_host):
            return addresses

        config = {"servers": {"notes": {"allow": "*"} | settings}}
        executor = executors(tv.application(spec, server="notes"), config, resolver=resolve)
        return executor.call("notes/addNote", {"body": {}})

    return call


def test_a_named_authority_is_trusted(secure, trusted, add_note):
    assert add_note(base_url=f"https://{secure.address}").status == 200


def test_an_unknown_authority_is_refused_once_with_the_remedy(secure, add_note):
    text = add_note(base_url=f"https://{secure.address}").text
    assert "certificate verify failed" in text
    assert "SSL_CERT_FILE" in text
    assert (secure.connections, secure.seen) == (1, [])


def test_a_tunnel_goes_to_the_checked_address_and_verifies_the_name(
    spec, secure, proxy, trusted, add_note
):
    assert add_note(["93.184.216.34"]).status == 200
    [(target, told_proxy)], [(_, told_api)] = proxy.seen, secure.seen
    assert (target, told_api["host"]) == ("93.184.216.34:443", "notes.test")
    assert told_proxy["proxy-authorization"] == f"Basic {b64encode(b'ann:sesame').decode()}"
    assert "proxy-authorization" not in told_api

    spec["servers"] = [{"url": "https://other.test"}]
    assert "not valid for 'other.test'" in add_note(["93.184.216.34"]).text


def test_an_address_that_the_proxy_refuses_gives_way_to_the_next(proxy, trusted, add_note):
    proxy.refused.append("93.184.216.34:443")
    assert add_note(["93.184.216.34", "93.184.216.35"]).status == 200
    assert add_note(["93.184.216.34"]).text == (
        "Error: the proxy does not connect to notes.test: 403 Forbidden"
    )


def test_plain_http_goes_through_the_proxy(proxy, add_note):
    assert add_note(base_url="http://notes.test/v1").status == 200
    assert proxy.seen[0][0] == "http://notes.test/v1/notes"


@pytest.mark.parametrize("entry", ["*", "127.0.0.1", "127.0.0.1:{port}", "a.test, 127.0.0.0/8"])
def test_no_proxy_exempts_hosts_ports_and_networks(
    secure, proxy, trusted, add_note, monkeypatch, entry
):
    monkeypatch.setenv("NO_PROXY", entry.format(port=secure.server_port))
    assert add_note(base_url=f"https://{secure.address}").status == 200
    assert not proxy.seen


@pytest.mark.parametrize(
    ("name", "value"), [("ALL_PROXY", "socks://ann:sesame@127.0.0.1"), ("SSL_CERT_FILE", "absent")]
)
def test_an_unusable_setting_is_named(secure, add_note, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    result = add_note(base_url=f"https://{secure.address}")
    assert isinstance(result.error, tv.ConfigError)
    assert name in result.text
    assert "sesame" not in result.text
    with pytest.raises(tv.SourceError, match="the proxy or the SSL_CERT_FILE"):
        tv.convert(f"https://{secure.address}/spec.json")
