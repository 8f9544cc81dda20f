"""Writing a server's table of `toolvane.toml` from what its spec says."""

import json
import re
import tomllib
import zlib
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from ipaddress import ip_address
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

import toolvane as tv
from toolvane.cli.draft import Draft
from toolvane.masking import secrets_in
from toolvane.schema import internals
from toolvane.text import decode

_LOCAL_SUFFIXES = (".localhost", ".local", ".internal", ".localdomain", ".svc")
# A label of a host that stands for the reader's own. Anybody may have registered it.
_PLACEHOLDER = re.compile(
    r"your.*|example.*|acme|demo|invalid|placeholder|change[-_]?me|x{3,}|(my[-_]?)?"
    r"(tenant|(sub)?domain|company|instance|host|server|site|org(ani[sz]ation)?|workspace)"
    r"([-_]?(name|id))?|my[-_]?(account|app|shop|store)"
)


class Block(NamedTuple):
    text: str
    variables: list[str]
    """The environment variables that it reads."""


def for_mcp(id: str, url: str | None, *, login: bool) -> Block:
    """Without a `url`, the catalog knows how to reach the server."""
    lines = [f"mcp = {{ url = {_string(url)} }}"] if url else []
    lines += ["auth.oauth = { login = true }"] * login
    return Block(_table(id, [*lines, "# trust_hints = true  # its reads need no approval"]), [])


def for_api(id: str, tools: Sequence[tv.Tool], base_url: str, taken: Collection[str]) -> Block:
    """The scheme that most operations take is switched on, and the others are comments.

    It names no variable that is `taken`, which would send another server's secret to this one.
    """
    accesses = [internals.access(tool) for tool in tools]
    schemes = accesses[0].schemes
    wanted = Counter(tuple(needs) for it in accesses for needs in it.requirements if needs)
    usable = {name: suffix for name, it in schemes.items() if (suffix := _variable_suffix(it))}
    choices = [names for names, _ in wanted.most_common() if usable.keys() >= set(names)]
    chosen = choices[0] if choices else tuple(usable)[:1]

    lines, variables, named = [f"base_url = {_string(base_url)}"], list[str](), {*taken}

    def variable(suffix: str) -> str:
        first = name = f"{_variable_prefix(id)}_{suffix}"
        number = 1
        while name in named:
            name = f"{first}_{(number := number + 1)}"
        return name

    for name in chosen:
        named.add(new := variable(usable[name]))
        variables.append(new)
        lines.append(_auth_line(name, new, usable[name]))
    for name, suffix in usable.items():
        if name not in chosen:
            lines.append(f"# {_auth_line(name, variable(suffix), suffix)}")
        for form in _oauth_forms(schemes[name], variable("SECRET")):
            lines.append(f"# auth.{_key(name)} = {form}")
    if not usable:
        token = variable("TOKEN")
        lines.append(f'# headers.Authorization = {{ env = "{token}", prefix = "Bearer " }}')
    return Block(_table(id, lines), variables)


def choose_base_url(tools: Sequence[tv.Tool], given: str | None, source: str | None) -> str:
    """The address that was given, with the spec's base path if it has none, or else the spec's.

    `source` is the spec's URL, if it came from one.

    Raises:
        UsageError: Only the spec names the address, and it is not one to trust unasked.
    """
    [(server, _)] = Counter(internals.access(tool).server for tool in tools).most_common(1)
    if given is not None:
        parts = urlsplit(given)
        path = parts.path.rstrip("/") or urlsplit(urljoin(given, server)).path.rstrip("/")
        if "{" in path:
            raise tv.UsageError(f"the base path {path} has a variable: give --base-url all of it")
        return parts._replace(path=path).geturl()
    address = urlsplit(urljoin(source, server or "/") if source else server)
    # `base_url` lifts the SSRF guard, so a spec alone must not choose a private one.
    is_source = source is not None and address[:2] == urlsplit(source)[:2]
    is_public = address.scheme == "https" and _is_public(address.hostname)
    if "{" in server or not (is_source or is_public):
        named = f"only {server}, which is not a public https address" if server else "no address"
        raise tv.UsageError(f"the spec names {named}: say where the API is with --base-url URL")
    if not is_source and any(map(_PLACEHOLDER.fullmatch, (address.hostname or "").split("."))):
        raise tv.UsageError(
            f"the spec names only {server}, which looks like a placeholder: "
            "say where the API is with --base-url URL"
        )
    host = address.netloc.rpartition("@")[2]
    return address._replace(netloc=host, query="", fragment="").geturl().rstrip("/")


def check_address(url: str, what: str) -> None:
    from toolvane.execution.config import address

    try:
        address(url)
    except ValueError as error:
        raise tv.UsageError(f"{what} {error}") from None
    if secrets_in("", url):
        raise tv.UsageError(f"{what} holds a key, which does not belong in a config file")


def configured(path: Path) -> dict[str, str | None]:
    """The `base_url` of each id that has a table. A config with a mistake is refused."""
    from toolvane.execution.config import load

    return {id: it.base_url for id, it in load(path)[0].servers.items()} if path.exists() else {}


def variables_in(path: Path) -> set[str]:
    """Every word that may name a variable, wherever in the config it stands."""
    with _writing(path):
        return set(re.findall(r"\w+", _text(path)))


@contextmanager
def appending(path: Path, blocks: Sequence[Block]) -> Iterator[None]:
    """Add the tables at the end, so that all that was there, comments too, stays as it is.

    That is done if the `with` block succeeds, which is not run if it cannot be done.
    """
    with _writing(path):
        _extended(path, blocks)
    with Draft(path) as draft:
        yield
        with _writing(path):
            draft.commit(_extended(path, blocks).encode())


def _extended(path: Path, blocks: Sequence[Block]) -> str:
    old, new = _text(path), "\n".join(block.text for block in blocks)
    if old.strip():
        new = "\n" * (1 if old.endswith("\n") else 2) + new
    text = old + (new.replace("\n", "\r\n") if "\r\n" in old else new)
    try:
        tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise tv.ConfigError(f"{path} cannot take this table ({error}):\n{new.strip()}") from None
    return text


def _text(path: Path) -> str:
    return (decode(path.read_bytes()) or "") if path.exists() else ""


@contextmanager
def _writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise tv.OutputError(f"cannot write {path}: {error.strerror}") from None


def _auth_line(scheme: str, variable: str, suffix: str) -> str:
    hint = "  # user:password" * (suffix == "LOGIN")
    return f'auth.{_key(scheme)} = {{ env = "{variable}" }}{hint}'


def _oauth_forms(scheme: Mapping[str, Any], secret: str) -> Iterator[str]:
    """The ways to get a token, for a user who has none."""
    from toolvane.execution.auth.oauth import DEVICE_FLOW, flows_of

    flows = flows_of(scheme)
    if "clientCredentials" in flows:
        yield f'{{ client_id = "...", client_secret = {{ env = "{secret}" }} }}'
    if scheme.get("type") == "openIdConnect" or flows.keys() & {"authorizationCode", DEVICE_FLOW}:
        yield '{ login = true, client_id = "..." }  # for `toolvane login`'


def _variable_prefix(id: str) -> str:
    # A bare API_KEY is often set already, for something else.
    prefix = re.sub(r"[^A-Z0-9]+", "_", id.upper()).strip("_") or f"{zlib.crc32(id.encode()):08X}"
    return prefix if prefix[0].isalpha() else f"API_{prefix}"


def _variable_suffix(scheme: Mapping[str, Any]) -> str | None:
    match scheme.get("type"), str(scheme.get("scheme")).lower():
        case "http", "basic":
            return "LOGIN"
        case "apiKey", _:
            return "TOKEN" if "token" in str(scheme.get("name")).lower() else "KEY"
        case "http" | "oauth2" | "openIdConnect", kind if kind != "digest":
            return "TOKEN"
    return None


def _is_public(host: str | None) -> bool:
    from toolvane.execution.http import ssrf

    try:
        return ssrf.is_public(ip_address(host or ""))
    except ValueError:
        name = (host or "").rstrip(".")
        return bool(re.search(r"\.[^.\d][^.]*$", name)) and not name.endswith(_LOCAL_SUFFIXES)


def _table(id: str, lines: list[str]) -> str:
    allow = "# allow = []  # the tools that may change things without approval"
    return "\n".join([f"[servers.{_key(id)}]", *lines, allow, ""])


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else _string(name)


def _string(text: str) -> str:
    """JSON's strings are TOML's too, but for DEL."""
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
