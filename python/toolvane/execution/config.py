"""`toolvane.toml`, or a mapping of the same shape."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import httpx2
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainValidator,
    ValidationError,
    ValidationInfo,
    model_validator,
)
from pydantic_core import ErrorDetails

from toolvane import _core
from toolvane.errors import ConfigError
from toolvane.execution.secret import Secret, credentials_in, is_key_as_username, named
from toolvane.masking import is_secret_name
from toolvane.text import decode

ConfigSource = str | PathLike[str] | Mapping[str, Any] | None

# A header from the environment is taken for a credential unless it or its variable is named so.
_PLAIN_NAME = re.compile(
    r"(?:^|[-_])(?:accept|account|agent|author|branch|charset|count|country|currency|date|email"
    r"|encoding|env|environment|format|from|host|lang|language|level|limit|locale|mode|model|name"
    r"|namespace|org|organi[sz]ation|origin|prefer|project|referr?er|region|size|stage|team|tenant"
    r"|timeout|timezone|title|tokens|type|tz|user|username|version|workspace|zone)(?:[-_]?id)?$"
    r"|client[-_]?id$",
    re.IGNORECASE,
)
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
# The keys of a table that says where a secret is.
SECRET_SOURCES = ("env", "file", "header")
_MCP_TABLES = ("env", "headers")
# Where an MCP server's entry says whose account it uses.
MCP_CREDENTIALS = (*_MCP_TABLES, "envFile")


class _Origin(NamedTuple):
    """Where the config came from."""

    is_file: bool
    folder: Path


def _points_to(value: object, *keys: str) -> bool:
    """Whether it is a table such as `{ env = "NAME" }`, with one of these keys and no other."""
    if not isinstance(value, Mapping) or len(value) != 1:
        return False
    return any(isinstance(value.get(key), str | PathLike) for key in keys)


def _secret(value: Any, info: ValidationInfo) -> Secret:
    origin: _Origin = info.context or _Origin(is_file=False, folder=Path.cwd())
    forms = '{ env = "NAME" } or { file = "PATH" }'
    if isinstance(value, str) and origin.is_file:
        raise ValueError(f"a secret does not belong in this file: write {forms}")
    if _points_to(value, "file"):
        if "\0" in str(value["file"]):
            raise ValueError("`file` holds a null character")
        return Secret(origin.folder / os.path.expanduser(value["file"]))  # noqa: PTH111
    if _points_to(value, "header"):
        if not _HEADER_NAME.fullmatch(value["header"]):
            raise ValueError("`header` should be the name of a header, such as X-Api-Key")
        if value["header"].lower() == "authorization":
            raise ValueError("Authorization holds the caller's token, which never goes upstream")
    elif not (isinstance(value, str) or callable(value) or _points_to(value, "env")):
        raise ValueError(f"should be {forms}")
    return Secret(value)


def _token(value: Any, info: ValidationInfo) -> Secret:
    secret = _secret(value, info)
    if secret.header or secret.provider:
        raise ValueError('should be { env = "NAME" } or { file = "PATH" }')
    return secret


def _text_or_secret(value: Any, info: ValidationInfo) -> str | Secret:
    return value if isinstance(value, str) else _secret(value, info)


def _classified(headers: "dict[str, str | Secret | Auth]") -> "dict[str, str | Secret | Auth]":
    found = dict(headers)
    for name, value in headers.items():
        if isinstance(value, Secret):
            is_plain = any(map(_PLAIN_NAME.search, (name, value.label)))
            value.confidential = named(value, name).confidential or not is_plain
        elif isinstance(value, Auth):
            continue
        elif is_secret_name(name) or value.lower().startswith(("bearer ", "basic ")):
            found[name] = secret = Secret(value)
            secret.name = name
    return found


def address(value: str) -> str:
    try:
        url = httpx2.URL(value := value.strip())
    except httpx2.InvalidURL as error:
        raise ValueError(str(error)) from None
    if url.scheme not in ("http", "https") or not url.host or url.fragment:
        raise ValueError("should be an address like https://api.example.com/v1")
    if url.userinfo:
        raise ValueError("should not hold credentials: give them under `auth`")
    return value


def _loopback(value: str) -> str:
    found = re.fullmatch(r"http://(?:127\.0\.0\.1|\[::1]|localhost):(\d{1,5})(/[^{}]*)?", value)
    if not found or int(found[1]) >> 16:
        raise ValueError("should be a loopback address like http://127.0.0.1:8976/callback")
    return value


def is_loopback(url: str) -> bool:
    return httpx2.URL(url).host in ("localhost", "127.0.0.1", "::1")


def secure_address(value: str) -> str:
    """An address whose replies nobody on the way can forge."""
    if httpx2.URL(value := address(value)).scheme != "https" and not is_loopback(value):
        raise ValueError("should be an https address, unless it is on this machine")
    return value


def _fixed(tree: Any, info: ValidationInfo) -> dict[tuple[str, ...], Any]:
    return _leaves(tree, info, ())


def _leaves(tree: Any, info: ValidationInfo, steps: tuple[str, ...]) -> dict[tuple[str, ...], Any]:
    # `file` and `header` are common arguments too, so they count only under a credential's name.
    sources = SECRET_SOURCES if steps and is_secret_name(str(steps[-1])) else ("env",)
    if steps and (_points_to(tree, *sources) or callable(tree)):
        return {steps: named(_secret(tree, info), str(steps[-1]))}
    if isinstance(tree, Mapping):
        return {k: v for key in tree for k, v in _leaves(tree[key], info, (*steps, key)).items()}
    if not steps:
        raise ValueError('should be a table, as in fixed.path.owner = "acme"')
    # TOML reads an unquoted date as a date.
    return {steps: tree.isoformat() if hasattr(tree, "isoformat") else tree}


_Secret = Annotated[Secret, PlainValidator(_secret)]
_Value = Annotated[str | Secret, PlainValidator(_text_or_secret)]
_Address = Annotated[str, AfterValidator(address)]
_Identity = Annotated[
    _Value, AfterValidator(lambda value: named(value, "") if isinstance(value, Secret) else value)
]
_Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Auth(_Table):
    """The credentials for one security scheme."""

    value: _Secret | None = None
    prefix: str = ""
    username: _Identity | None = Field(default=None, repr=False)
    password: _Secret | None = None
    client_id: _Identity | None = None
    client_secret: _Secret | None = None
    refresh_token: _Secret | None = None
    token_url: _Address | None = Field(default=None, repr=False)
    scopes: _Names | None = None
    login: bool = False
    """Whether to use the tokens of `toolvane login`, which the next four keys are for."""
    issuer: _Address | None = None
    authorization_url: _Address | None = None
    device_url: _Address | None = None
    redirect_uri: Annotated[_Address, AfterValidator(_loopback)] | None = None

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return {"value": given}
        rest = dict(given)
        source = {key: rest.pop(key) for key in SECRET_SOURCES if key in rest}
        return {"value": source, **rest} if source else rest

    @model_validator(mode="after")
    def _complete(self) -> Self:
        # The password flow may have a client's secret beside the user's.
        client = self.client_secret if self.username is None and not self.login else None
        kinds = [self.value, self.username, self.refresh_token or client, self.login or None]
        if sum(kind is not None for kind in kinds) != 1:
            raise ValueError(
                "give one of `env`/`file`, `username`, `client_secret`/`refresh_token` "
                "or `login = true`"
            )
        for key in ("issuer", "authorization_url", "device_url", "redirect_uri"):
            if getattr(self, key) and not self.login:
                raise ValueError(f"`{key}` needs `login = true`")
        if self.client_secret and not self.client_id:
            raise ValueError("`client_secret` needs `client_id`")
        return self

    @property
    def missing(self) -> bool:
        """Whether it names a variable or a file that gives no value."""
        return any(isinstance(value, Secret) and value.missing for _, value in self)

    def secrets(self) -> Iterator[Secret]:
        if self.login:
            yield Secret("")  # Its tokens come from the store, which needs trust too.
        for _, value in self:
            yield from credentials_in("", value)
        username = self.username.peek() if isinstance(self.username, Secret) else self.username
        password = self.password.peek() if self.password else ""
        if self.value and ":" in self.value.peek():
            username, _, password = self.value.peek().partition(":")
        is_known = self.password is None or bool(password)
        if username and is_known and is_key_as_username(username, password):
            yield Secret(username)


def _header(value: Any, info: ValidationInfo) -> str | Secret | Auth:
    if isinstance(value, Mapping) and not _points_to(value, *SECRET_SOURCES):
        return Auth.model_validate(value, context=info.context)
    return _text_or_secret(value, info)


_Header = Annotated[str | Secret | Auth, PlainValidator(_header)]


def _mcp(entry: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
    """Beside text, its `env` and `headers` take secrets."""

    def checked(value: Any) -> Any:
        if not isinstance(value, Mapping):
            return value
        if not value.keys() & SECRET_SOURCES:
            raise ValueError('a value should be text, { env = "NAME" } or { file = "PATH" }')
        return Auth.model_validate(value, context=info.context)

    tables = (key for key in _MCP_TABLES if isinstance(entry.get(key), Mapping))
    return entry | {key: {name: checked(it) for name, it in entry[key].items()} for key in tables}


class ServerTable(_Table):
    """A server's settings as they are written. Those of a user or a group may be partial."""

    base_url: _Address | None = Field(default=None, repr=False)
    description: str = ""
    allow: _Names = []
    deny: _Names = []
    ask: _Names = []
    read_only: bool = False
    auth: dict[str, Auth] = {}
    headers: Annotated[dict[str, _Header], AfterValidator(_classified)] = {}
    sign: Callable[..., Any] | None = None
    fixed: Annotated[dict[tuple[str, ...], Any], PlainValidator(_fixed)] = {}
    multi_segment: _Names = []
    mcp: Annotated[dict[str, Any], AfterValidator(_mcp)] | None = None
    trust_hints: bool = False
    timeout: float = Field(default=30, gt=0)
    retries: int = Field(default=2, ge=0)
    max_bytes: int = Field(default=64 << 20, ge=1)
    max_chars: int = Field(default=40_000, ge=200)

    def check_origin(self) -> None:
        """Raises `ValueError` if it has credentials, and does not say where they may go."""
        # An MCP server has no `base_url`, and its login is bound to its own address.
        keys = [auth for auth in self.auth.values() if not auth.login]
        if self.base_url is None and (keys or self.headers or self.sign):
            raise ValueError("`base_url` is required beside `auth`, `headers` and `sign`")

    def written(self) -> dict[str, Any]:
        """The keys that the table sets."""
        return {key: value for key, value in self if key in self.model_fields_set}

    def secrets(self) -> Iterator[Secret]:
        """The credentials, whose `peek()` is what is masked.

        Any other value from the environment or a function is listed too, but as an empty one. So
        only a table that reads nothing from outside itself has none, which trust relies on.
        """
        for auth in self.auth.values():
            yield from auth.secrets()
        for name, value in self.headers.items():
            yield from value.secrets() if isinstance(value, Auth) else credentials_in(name, value)
        yield from self.planned_secrets()
        for _, _, auth in self.mcp_secrets():
            yield from auth.secrets()

    def mcp_secrets(self) -> Iterator[tuple[str, str, Auth]]:
        """The table and the name of each value of `mcp` that is written as a secret."""
        for key in _MCP_TABLES:
            if isinstance(table := (self.mcp or {}).get(key), dict):
                yield from ((key, name, it) for name, it in table.items() if isinstance(it, Auth))

    def mcp_entry(self) -> dict[str, Any]:
        """`mcp` without those, as an `mcpServers` file would have it."""
        entry = dict(self.mcp or {})
        for key, secret, _ in self.mcp_secrets():
            entry[key] = {name: it for name, it in entry[key].items() if name != secret}
        return entry

    @property
    def lacks_mcp_address(self) -> bool:
        """Whether `mcp` is set, and has no more than credentials."""
        return self.mcp is not None and not self.mcp.keys() - MCP_CREDENTIALS

    @property
    def needs_a_caller(self) -> bool:
        """Whether a secret comes from a header of a request to the gateway."""
        return any(secret.header for secret in self.secrets())

    def missing_secrets(self) -> list[str]:
        """Why each variable or file that gives no value gives none."""
        problems = (secret.missing for secret in self.secrets() if secret.header is None)
        return list(dict.fromkeys(filter(None, problems)))

    def planned_secrets(self) -> Iterator[Secret]:
        """Those that a request holds from the start: in `base_url`, and among its arguments."""
        yield from credentials_in("", self.base_url)
        for steps, value in self.fixed.items():
            yield from credentials_in(str(steps[-1]), value)


class ServerConfig(ServerTable):
    """All of a server's settings, for one caller."""

    # By key and entry, the user's or group's table that has it. The entry "" is the key as a whole.
    _sources: dict[tuple[str, str], str] = {}

    def noting(self, table: ServerTable, *steps: str) -> Self:
        """A copy which knows that `table`, at these steps of the config, was laid over it."""
        entries = [(key, it) for key in ("allow", "deny", "ask") for it in getattr(table, key)]
        entries += [("fixed", ".".join(place)) for place in table.fixed]
        entries += [("allow", "")] * ("allow" in table.model_fields_set)
        noted = self.model_copy()
        noted._sources = self._sources | dict.fromkeys(entries, f"[{_place(*steps)}]")
        return noted

    def source_of(self, key: str, entry: str) -> str | None:
        """The user's or group's table that has an entry. None stands for the shared one."""
        return self._sources.get((key, entry))

    @model_validator(mode="after")
    def _secrets_have_an_origin(self) -> Self:
        self.check_origin()
        return self


class Group(_Table):
    servers: dict[str, ServerTable] = {}


class User(_Table):
    token: Annotated[Secret, PlainValidator(_token)] | None = None
    groups: _Names = []
    servers: dict[str, ServerTable] = {}


class Oidc(_Table):
    issuer: Annotated[str, AfterValidator(secure_address)]
    audience: str = Field(min_length=1)
    groups_claim: str = "groups"


class Config(_Table):
    servers: dict[str, ServerConfig] = {}
    audit_log: Path | None = None
    users: dict[str, User] = {}
    groups: dict[str, Group] = {}
    oidc: Oidc | None = None

    @model_validator(mode="after")
    def _members_are_complete(self) -> Self:
        for name, group in self.groups.items():
            self._check_servers(("groups", name), [group])
        for name, user in self.users.items():
            # A misspelt group would go without its `deny`.
            if unknown := [it for it in user.groups if it not in self.groups]:
                place, table = _place("users", name, "groups"), _place("groups", unknown[0])
                raise ValueError(f"{place}: the config has no [{table}]")
            self._check_servers(("users", name), [*(self.groups[it] for it in user.groups), user])
        return self

    def _check_servers(self, steps: tuple[str, str], members: list[Group | User]) -> None:
        for id in members[-1].servers:
            table: ServerTable = self.servers.get(id) or ServerTable()
            for layer in (member.servers[id] for member in members if id in member.servers):
                mcp = {"mcp": (table.mcp or {}) | layer.mcp} if layer.mcp is not None else {}
                table = table.model_copy(update=layer.written() | mcp)
            own = members[-1].servers[id]
            entries = [*own.auth.values(), *own.headers.values()]
            try:
                table.check_origin()
                if table.lacks_mcp_address:
                    raise ValueError("`mcp` needs `command` or `url`, here or in an earlier table")
                if any(isinstance(it, Auth) and it.login for it in entries):
                    raise ValueError("`login` is one account for everybody: give a `refresh_token`")
            except ValueError as error:
                raise ValueError(f"{_place(*steps, 'servers', id)}: {error}") from None


def load(source: ConfigSource) -> tuple[Config, Path]:
    """Return the config, and the folder that its paths are relative to."""
    if source is None or isinstance(source, Mapping):
        return _checked(source or {}, "the config", _Origin(False, Path.cwd())), Path.cwd()
    path = Path(source)
    return parse(read(path), path)


def read(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None


def parse(content: bytes, path: Path) -> tuple[Config, Path]:
    """`load`, for a file that has been read."""
    try:
        if (text := decode(content)) is None:
            raise ConfigError(f"{path} is not UTF-8, which TOML requires")
        tables = tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}{_pasted(text or '')}") from None
    folder = path.absolute().parent
    return _checked(tables, str(path), _Origin(True, folder)), folder


def _pasted(text: str) -> str:
    """What copying from a page may have brought along, which the parser does not name."""
    if text.lstrip().startswith("```"):
        return "; remove the ``` lines"
    return "; a no-break space in it may be the cause" if "\xa0" in text else ""


def _checked(tables: Mapping[str, Any], name: str, context: _Origin) -> Config:
    try:
        return Config.model_validate(dict(tables), context=context)
    except ValidationError as error:
        raise ConfigError("\n".join(f"{name}: {_explain(e)}" for e in error.errors())) from None


def _place(*steps: str) -> str:
    return ".".join(f'"{step}"' if "." in step or "/" in step else step for step in steps)


def _explain(error: ErrorDetails) -> str:
    steps = [str(step) for step in error["loc"]]
    # `Auth` adds this step to what was written. Elsewhere it is the user's own key.
    if steps[3:][-1:] == ["value"] and error["type"] != "extra_forbidden":
        steps.pop()
    place = _place(*steps)
    if error["type"] != "extra_forbidden":
        return ": ".join(filter(None, [place, error["msg"].removeprefix("Value error, ")]))
    table = _table_at(steps[:-1])
    known = [*SECRET_SOURCES, *Auth.model_fields] if table is Auth else [*table.model_fields]
    if near := _core.nearest(steps[-1], known):
        return f"{place}: unknown key; did you mean `{near}`?"
    if table in (ServerTable, User, Group) and isinstance(error["input"], dict):
        quoted = _place(*steps[:-2], ".".join(steps[-2:]))
        return f"{place}: unknown key; an id with a dot needs quotes, as in [{quoted}]"
    return f"{place}: unknown key; the keys are {', '.join(known)}"


def _table_at(steps: list[str]) -> type[_Table]:
    match steps:
        case []:
            return Config
        case ["oidc"]:
            return Oidc
        case ["users", _]:
            return User
        case ["groups", _]:
            return Group
        case ["servers", _] | ["users" | "groups", _, "servers", _]:
            return ServerTable
    return Auth
