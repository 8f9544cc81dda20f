"""What users give: archives, sources files, configs, MCP configs and bearer tokens."""

import asyncio
import base64
import gzip
import hashlib
import io
import json
import logging
import stat
import tarfile
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import atheris
import jwt
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from starlette.exceptions import HTTPException

from harness import Target, written

with atheris.instrument_imports(include=["toolvane"]):
    from toolvane import ConfigError, SourceError, ToolvaneError
    from toolvane.execution import config
    from toolvane.mcp_client import launch
    from toolvane.server.callers import oidc
    from toolvane.server.callers.roster import Roster
    from toolvane.server.http.authentication import Authenticator
    from toolvane.sources.archive import is_archive, unpack
    from toolvane.sources.headers import with_variables
    from toolvane.sources.sources_file import read_sources

# fmt: off
target = Target([
    "../", "./", "C:", "__MACOSX/",
    "${", "${env:", ":-", "${HOME}", "${input:a}", "$HOME", "--token=",
    "Bearer ", "http://", "[::1]", ":99999", "xn--", "a:b@", "?key=", "**", "env", "file", "header",
    "value", "login", "mcp", "fixed", "auth", "url", "cwd", "envFile", "type", "disabled", "name",
    "exclude", "overlays", "crit", "b64", "kid", "nbf", "iat", "jti", "HS256", "none", "inf", "nan",
])
# fmt: on

logging.disable()
# It is slow by design.
hashlib.scrypt = lambda *_, **__: b""


def _zip(files: dict[str, str], links: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive, warnings.catch_warnings(action="ignore"):
        for name, text in [*files.items(), *links.items()]:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = (stat.S_IFLNK if name in links else stat.S_IFREG) << 16
            archive.writestr(entry, text, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _tar(files: dict[str, str], links: dict[str, str]) -> bytes:
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w") as archive:
        for name, text in [*files.items(), *links.items()]:
            entry = tarfile.TarInfo(name)
            if name in links:
                entry.type, entry.linkname = tarfile.SYMTYPE, text
            else:
                entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


FILES = {"top/a.json": "{}", "top/é/b.yaml": "a: 1", "top/.git/c": "c"}


@target.check(*([FILES, {"top/d.json": "a.json"}, kind, 30, 0, 0] for kind in range(4)))
def archive(files: Any, links: Any, kind: int, at: int, flips: int, cut: int) -> None:
    """No file lies outside, and a damaged archive is refused or loses no file."""
    files, links = ({name: str(it) for name, it in each.items()} for each in (files, links))
    # The last kind is damaged before it is compressed, so its checksum is right.
    kind %= 4
    whole = (_tar if kind else _zip)(files, links)
    whole = gzip.compress(whole, mtime=0) if kind == 2 else whole
    damaged = bytearray(whole)
    damaged[at % len(whole)] ^= flips % 256
    del damaged[len(whole) - cut % len(whole) :]
    if kind == 3:
        whole, damaged = gzip.compress(whole), gzip.compress(damaged)
    with suppress(SourceError):
        members = unpack(bytes(damaged)) if is_archive(bytes(damaged)) else None
        for name, data in (members or {}).items():
            assert isinstance(data, str) or not {"", ".", ".."} & set(name.split("/")), name
        if members is not None and kind:
            assert members.keys() == unpack(whole).keys(), "files are lost"


def _toml(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_toml(key)} = {_toml(it)}" for key, it in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(_toml, value)) + "]"
    return "2026-01-02" if value is None else json.dumps(value, ensure_ascii=False)


def _toml_file(name: str, tables: dict[str, Any]) -> Path:
    return written(name, "".join(f"{_toml(key)} = {_toml(it)}\n" for key, it in tables.items()))


OVERLAY = "overlay: 1.0.0\ninfo: {title: a, version: b}\nactions: [{target: $}]"
REMOTE = {"source": "https://example.com/a", "name": "a", "headers": {"X-Key": "Bearer ${HOME}"}}


@target.check(
    [{"sources": ["specs", "b=~/b*.json", REMOTE], "exclude": ["./old/*"]}],
    [
        {
            "sources": [{"source": "a", "overlays": ["o.yaml"], "exclude": ["b"]}],
            "overlays": {"a*": ["o.yaml"]},
        }
    ],
)
def sources_file(tables: dict[str, Any]) -> None:
    """It lists sources whose headers can be sent, or is refused."""
    written("o.yaml", OVERLAY)
    with suppress(ToolvaneError):
        for entry in read_sources(_toml_file("sources.toml", tables)):
            assert all(map(str.isprintable, with_variables(entry.headers).values()))


SERVER = {
    "base_url": "https://example.com/v1",
    "allow": ["get*"],
    "auth": {"a": {"env": "KEY"}, "b": {"username": "me", "password": {"file": "key.txt"}}},
    "headers": {"X-Key": {"header": "X-Key"}, "Accept": "a/b"},
    "fixed": {"query": {"token": {"env": "KEY"}}},
    "timeout": 1.5,
}
USER = {"token": {"env": "HOME"}, "groups": ["g"], "servers": {"a": {"deny": "b"}}}
LOGIN = {"login": True, "client_id": "a", "redirect_uri": "http://127.0.0.1:1/a"}
OIDC = {"issuer": "http://127.0.0.1:1", "audience": "api"}


@target.check(
    [{"servers": {"a": SERVER}, "audit_log": "calls.jsonl"}],
    [{"users": {"u": USER}, "groups": {"g": {"servers": {"a": SERVER}}}, "oidc": OIDC}],
    [
        {
            "servers": {
                "a": {"auth": {"a": LOGIN}, "mcp": {"command": "a", "env": {"A": {"env": "B"}}}}
            }
        }
    ],
)
def gateway_config(tables: dict[str, Any]) -> None:
    """It can be served, or is refused."""
    with suppress(ConfigError):
        list(Roster(*config.load(_toml_file("toolvane.toml", tables)), None).problems())


PROGRAM = {
    "command": "~/serve",
    "args": ["--token", "abcdefgh1", "-e", "KEY=${KEY:-b}", "sh -c 'a --key=b'", 1],
    "env": {"API_KEY": "abcdefgh2", "ROOT": "${workspaceFolder}"},
    "envFile": "settings.env",
}
ADDRESS = {
    "url": "https://example.com/sse?key=a",
    "headers": {"Authorization": "Bearer ${env:HOME}"},
}


@target.check(
    [{"mcpServers": {"a": PROGRAM}}, "export A='b' # c\nTOKEN=\"d\\n\"", ""],
    [{"servers": {"a": ADDRESS}}, "", ""],
    [{"servers": {"a": {"command": "a"}}}, "", "// Mine\n"],
)
def mcp_config(document: dict[str, Any], settings: str, comment: str) -> None:
    """Each entry says how to reach a server, or is refused. Nothing is started."""
    written("settings.env", settings)
    # With a comment it is JSON5, whose parser is too slow for more than a short text.
    text = json.dumps(document)
    path = written("mcp.json", comment + text if len(comment + text) < 120 else text)
    with suppress(ConfigError):
        for entry in (launch.read_entries(path) or {}).values():
            launch.launch_secrets(entry, path.parent)
            launch.entry_hash(entry, path)
            made = launch.Launch.parse(entry, path.parent)
            assert made.command is not None or made.url


KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))
PUBLIC = jwt.algorithms.OKPAlgorithm.to_jwk(KEY.public_key(), as_dict=True)
ROSTER = Roster(*config.load({"oidc": OIDC}), "opensesame")
CLAIMS = {"iss": OIDC["issuer"], "aud": "api", "sub": "ann", "exp": 2**40, "groups": ["a"]}
LOOP = asyncio.new_event_loop()


@target.check(
    [
        "Bearer JWT",
        {"alg": "EdDSA", "kid": "a"},
        CLAIMS,
        {"kid": "a", "alg": "EdDSA", "x": PUBLIC["x"]},
    ],
    ["bearer  opensesame", {}, {}, {}],
)
def bearer(header: str, head: dict[str, Any], claims: dict[str, Any], key: dict[str, Any]) -> None:
    """A caller is let in only with the token or with a signed JWT, and is otherwise told why."""

    def encoded(data: bytes) -> bytes:
        return base64.urlsafe_b64encode(data).rstrip(b"=")

    signed = b".".join(encoded(json.dumps(it).encode()) for it in (head, claims))
    token = signed + b"." + encoded(KEY.sign(signed))
    headers = [
        (b"host", b"localhost"),
        (b"authorization", header.encode().replace(b"JWT", token, 1)),
    ]
    authenticator = Authenticator(SimpleNamespace(roster=ROSTER, wants_token=True))

    async def fetch_keys(issuer: str) -> tuple[str, list[dict[str, Any]]]:
        return issuer, [key | {"kty": "OKP", "crv": "Ed25519", "x": key.get("x")}]

    oidc.fetch_keys = fetch_keys
    with suppress(HTTPException):
        scope = {"path": "/mcp", "headers": headers}
        identity = LOOP.run_until_complete(authenticator.authenticate(scope))
        assert ("JWT" if identity.issuer else "opensesame") in header
        assert identity.user == (claims["sub"] if identity.issuer else None)


if __name__ == "__main__":
    target.main()
