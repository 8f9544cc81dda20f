"""`toolvane.toml`, or a mapping of the same shape."""

import os
import re
import tomllib
from collections.abc import Callable, Iterator, Mapping
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Self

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
from toolvane.masking import is_secret_name, secrets_in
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
# What APIs ask for as the password where the username is the key.
_NO_PASSWORD = ("", "x", "api_token", "x-oauth-basic")
_SHORTEST_KEY = 16


class Secret:
    """A value that is read when it is needed: from the environment, or from the caller's code.

    It is `confidential` unless the setting that holds it finds that it is no credential.
    """

    def __init__(self, given: str | Mapping[str, str] | Callable[[], Any]) -> None:
        self.variable = given["env"] if isinstance(given, Mapping) else None
        self.provider = given if callable(given) else None
        self._literal = given if isinstance(given, str) else ""
        self.confidential = True
        self.name = ""
        """What it is sent as, if that is known."""

    def peek(self) -> str:
        """The value if it can be had without running code, and else nothing."""
        return (os.environ.get(self.variable, "") if self.variable else self._literal).strip()

    @property
    def missing(self) -> bool:
        return self.variable is not None and not self.peek()

    def __repr__(self) -> str:
        return f"Secret({self.variable or '...'})"


def is_key_as_username(username: str, password: str) -> bool:
    """Whether a login has no real password, as with Stripe, so that its name is the secret."""
    return password.lower() in _NO_PASSWORD or (
        len(password) < 4 and len(username) >= _SHORTEST_KEY
    )


def _named(secret: Secret, name: str) -> Secret:
    """It is a credential only if `name` or its variable's name says so."""
    secret.name = name
    secret.confidential = is_secret_name(name) or is_secret_name(secret.variable or "")
    return secret


def _credentials(name: str, value: Any) -> Iterator[Secret]:
    """Those in a setting: all of it, or a part such as a URL's password."""
    if isinstance(value, Secret):
        if value.confidential or value.missing:
            yield value
        else:
            yield from map(Secret, secrets_in("", value.peek()) or [""])
    elif isinstance(value, list):
        for item in value:
            yield from _credentials(name, item)
    elif isinstance(value, Mapping):
        for key, member in value.items():
            yield from _credentials(str(key), member)
    elif isinstance(value, str) or type(value) is int:
        yield from map(Secret, secrets_in(name, str(value)))


def _names_variable(value: object) -> bool:
    return isinstance(value, Mapping) and list(value) == ["env"] and isinstance(value["env"], str)


def _secret(value: Any, info: ValidationInfo) -> Secret:
    if isinstance(value, str) and info.context == "file":
        raise ValueError('a secret does not belong in this file: write { env = "NAME" }')
    if not (isinstance(value, str) or callable(value) or _names_variable(value)):
        raise ValueError('should be { env = "NAME" }')
    return Secret(value)


def _text_or_secret(value: Any, info: ValidationInfo) -> str | Secret:
    return value if isinstance(value, str) else _secret(value, info)


def _classified(headers: dict[str, str | Secret]) -> dict[str, str | Secret]:
    found = dict(headers)
    for name, value in headers.items():
        if isinstance(value, Secret):
            is_plain = any(map(_PLAIN_NAME.search, (name, value.variable or "")))
            value.confidential = _named(value, name).confidential or not is_plain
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


def _leaves(tree: Any, steps: tuple[str, ...] = ()) -> dict[tuple[str, ...], Any]:
    if steps and (_names_variable(tree) or callable(tree)):
        return {steps: _named(Secret(tree), str(steps[-1]))}
    if isinstance(tree, Mapping):
        return {k: v for key in tree for k, v in _leaves(tree[key], (*steps, key)).items()}
    if not steps:
        raise ValueError('should be a table, as in fixed.path.owner = "acme"')
    # TOML reads an unquoted date as a date.
    return {steps: tree.isoformat() if hasattr(tree, "isoformat") else tree}


_Secret = Annotated[Secret, PlainValidator(_secret)]
_Value = Annotated[str | Secret, PlainValidator(_text_or_secret)]
_Address = Annotated[str, AfterValidator(address)]
_Identity = Annotated[
    _Value, AfterValidator(lambda value: _named(value, "") if isinstance(value, Secret) else value)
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

    @model_validator(mode="before")
    @classmethod
    def _expand(cls, given: Any) -> Any:
        if not isinstance(given, Mapping):
            return {"value": given}
        rest = dict(given)
        return {"value": {"env": rest.pop("env")}, **rest} if "env" in rest else rest

    @model_validator(mode="after")
    def _complete(self) -> Self:
        # The password flow may have a client's secret beside the user's.
        client = self.client_secret if self.username is None else None
        kinds = [self.value, self.username, self.refresh_token or client]
        if sum(kind is not None for kind in kinds) != 1:
            raise ValueError("give one of `env`, `username`, or `client_secret`/`refresh_token`")
        if self.client_secret and not self.client_id:
            raise ValueError("`client_secret` needs `client_id`")
        return self

    @property
    def missing(self) -> bool:
        """Whether it names a variable that is not set."""
        return any(isinstance(value, Secret) and value.missing for _, value in self)

    def secrets(self) -> Iterator[Secret]:
        for _, value in self:
            yield from _credentials("", value)
        username = self.username.peek() if isinstance(self.username, Secret) else self.username
        password = self.password.peek() if self.password else ""
        if self.value and ":" in self.value.peek():
            username, _, password = self.value.peek().partition(":")
        is_known = self.password is None or bool(password)
        if username and is_known and is_key_as_username(username, password):
            yield Secret(username)


class ServerConfig(_Table):
    base_url: _Address | None = Field(default=None, repr=False)
    description: str = ""
    allow: _Names = []
    deny: _Names = []
    auth: dict[str, Auth] = {}
    headers: Annotated[dict[str, _Value], AfterValidator(_classified)] = {}
    sign: Callable[..., Any] | None = None
    fixed: Annotated[dict[tuple[str, ...], Any], PlainValidator(lambda v: _leaves(v))] = {}
    multi_segment: _Names = []
    mcp: dict[str, Any] | None = None
    trust_hints: bool = False
    timeout: float = Field(default=30, gt=0)
    retries: int = Field(default=2, ge=0)
    max_bytes: int = Field(default=64 << 20, ge=1)
    max_chars: int = Field(default=40_000, ge=200)

    @model_validator(mode="after")
    def _secrets_have_an_origin(self) -> Self:
        if self.base_url is None and (self.auth or self.headers or self.sign):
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
            yield from _credentials(name, value)
        yield from self.planned_secrets()

    def planned_secrets(self) -> Iterator[Secret]:
        """Those that a request holds from the start: in `base_url`, and among its arguments."""
        yield from _credentials("", self.base_url)
        for steps, value in self.fixed.items():
            yield from _credentials(str(steps[-1]), value)


class Config(_Table):
    servers: dict[str, ServerConfig] = {}
    audit_log: Path | None = None


def load(source: ConfigSource) -> tuple[Config, Path]:
    """Return the config, and the folder that its paths are relative to."""
    if source is None or isinstance(source, Mapping):
        return _checked(source or {}, "the config", "code"), Path.cwd()
    path = Path(source)
    try:
        if (text := decode(path.read_bytes())) is None:
            raise ConfigError(f"{path} is not UTF-8, which TOML requires")
        tables = tomllib.loads(text)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}{_pasted(text or '')}") from None
    return _checked(tables, str(path), "file"), path.absolute().parent


def _pasted(text: str) -> str:
    """What copying from a page may have brought along, which the parser does not name."""
    if text.lstrip().startswith("```"):
        return "; remove the ``` lines"
    return "; a no-break space in it may be the cause" if "\xa0" in text else ""


def _checked(tables: Mapping[str, Any], name: str, context: str) -> Config:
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
        len(steps), ["env", *Auth.model_fields]
    )
    if near := _core.nearest(steps[-1], known):
        return f"{place}: unknown key; did you mean `{near}`?"
    if len(steps) == 3 and isinstance(error["input"], dict):
        quoted = f'[servers."{steps[1]}.{steps[2]}"]'
        return f"{place}: unknown key; an id with a dot needs quotes, as in {quoted}"
    return f"{place}: unknown key; the keys are {', '.join(known)}"
