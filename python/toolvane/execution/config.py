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
        return Secret(origin.folder / os.path.expanduser(value["file"]))  # noqa: PTH111
    if not (isinstance(value, str) or callable(value) or _points_to(value, "env")):
        raise ValueError(f"should be {forms}")
    return Secret(value)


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


def _fixed(tree: Any, info: ValidationInfo) -> dict[tuple[str, ...], Any]:
    return _leaves(tree, info, ())


def _leaves(tree: Any, info: ValidationInfo, steps: tuple[str, ...]) -> dict[tuple[str, ...], Any]:
    # `file` is a common argument too, so it points to a secret only under a credential's name.
    sources = ("env", "file") if steps and is_secret_name(str(steps[-1])) else ("env",)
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
        source = {key: rest.pop(key) for key in ("env", "file") if key in rest}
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
    if isinstance(value, Mapping) and not _points_to(value, "env", "file"):
        return Auth.model_validate(value, context=info.context)
    return _text_or_secret(value, info)


_Header = Annotated[str | Secret | Auth, PlainValidator(_header)]


class ServerConfig(_Table):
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
    mcp: dict[str, Any] | None = None
    trust_hints: bool = False
    timeout: float = Field(default=30, gt=0)
    retries: int = Field(default=2, ge=0)
    max_bytes: int = Field(default=64 << 20, ge=1)
    max_chars: int = Field(default=40_000, ge=200)

    @model_validator(mode="after")
    def _secrets_have_an_origin(self) -> Self:
        # An MCP server has no `base_url`, and its login is bound to its own address.
        keys = [auth for auth in self.auth.values() if not auth.login]
        if self.base_url is None and (keys or self.headers or self.sign):
            raise ValueError("`base_url` is required beside `auth`, `headers` and `sign`")
        return self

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

    def missing_secrets(self) -> list[str]:
        """Why each variable or file that gives no value gives none."""
        return list(dict.fromkeys(filter(None, (secret.missing for secret in self.secrets()))))

    def planned_secrets(self) -> Iterator[Secret]:
        """Those that a request holds from the start: in `base_url`, and among its arguments."""
        yield from credentials_in("", self.base_url)
        for steps, value in self.fixed.items():
            yield from credentials_in(str(steps[-1]), value)


class Config(_Table):
    servers: dict[str, ServerConfig] = {}
    audit_log: Path | None = None


def load(source: ConfigSource) -> tuple[Config, Path]:
    """Return the config, and the folder that its paths are relative to."""
    if source is None or isinstance(source, Mapping):
        return _checked(source or {}, "the config", _Origin(False, Path.cwd())), Path.cwd()
    path = Path(source)
    try:
        if (text := decode(path.read_bytes())) is None:
            raise ConfigError(f"{path} is not UTF-8, which TOML requires")
        tables = tomllib.loads(text)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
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


def _explain(error: ErrorDetails) -> str:
    steps = [str(step) for step in error["loc"] if step != "value"]
    place = ".".join(f'"{step}"' if "." in step or "/" in step else step for step in steps)
    if error["type"] != "extra_forbidden":
        return f"{place}: {error['msg'].removeprefix('Value error, ')}"
    known = {1: [*Config.model_fields], 3: [*ServerConfig.model_fields]}.get(
        len(steps), ["env", "file", *Auth.model_fields]
    )
    if near := _core.nearest(steps[-1], known):
        return f"{place}: unknown key; did you mean `{near}`?"
    if len(steps) == 3 and isinstance(error["input"], dict):
        quoted = f'[servers."{steps[1]}.{steps[2]}"]'
        return f"{place}: unknown key; an id with a dot needs quotes, as in {quoted}"
    return f"{place}: unknown key; the keys are {', '.join(known)}"
