"""`toolvane.toml`, or a mapping of the same shape."""

import os
import tomllib
from collections.abc import Callable, Iterator, Mapping
from difflib import get_close_matches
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

from toolvane.errors import ConfigError
from toolvane.masking import is_secret_name

ConfigSource = str | PathLike[str] | Mapping[str, Any] | None


class Secret:
    """A value that is read when it is needed: from the environment, or from the caller's code."""

    def __init__(self, given: str | Mapping[str, str] | Callable[[], Any]) -> None:
        self.variable = given["env"] if isinstance(given, Mapping) else None
        self.provider = given if callable(given) else None
        self._literal = given if isinstance(given, str) else ""

    def peek(self) -> str:
        """The value if it can be had without running code, and else nothing."""
        return (os.environ.get(self.variable, "") if self.variable else self._literal).strip()

    @property
    def missing(self) -> bool:
        return self.variable is not None and not self.peek()

    def __repr__(self) -> str:
        return f"Secret({self.variable or '...'})"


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


def _keys_as_secrets(headers: dict[str, str | Secret]) -> dict[str, str | Secret]:
    return {
        name: Secret(value) if isinstance(value, str) and is_secret_name(name) else value
        for name, value in headers.items()
    }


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
        return {steps: Secret(tree)}
    if isinstance(tree, Mapping):
        return {k: v for key in tree for k, v in _leaves(tree[key], (*steps, key)).items()}
    if not steps:
        raise ValueError('should be a table, as in fixed.path.owner = "acme"')
    # TOML reads an unquoted date as a date.
    return {steps: tree.isoformat() if hasattr(tree, "isoformat") else tree}


_Secret = Annotated[Secret, PlainValidator(_secret)]
_Value = Annotated[str | Secret, PlainValidator(_text_or_secret)]
_Address = Annotated[str, AfterValidator(address)]
_Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class _Table(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)


class Auth(_Table):
    """The credentials for one security scheme."""

    value: _Secret | None = None
    prefix: str = ""
    username: _Value | None = None
    password: _Secret | None = None
    client_id: _Value | None = None
    client_secret: _Secret | None = None
    refresh_token: _Secret | None = None
    token_url: _Address | None = None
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
        kinds = [self.value, self.username, self.client_secret or self.refresh_token]
        if sum(kind is not None for kind in kinds) != 1:
            raise ValueError("give one of `env`, `username`, or `client_secret`/`refresh_token`")
        if self.client_secret and not self.client_id:
            raise ValueError("`client_secret` needs `client_id`")
        return self

    def secrets(self) -> list[Secret]:
        return [value for _, value in self if isinstance(value, Secret)]


class ServerConfig(_Table):
    base_url: _Address | None = None
    allow: _Names = []
    deny: _Names = []
    auth: dict[str, Auth] = {}
    headers: Annotated[dict[str, _Value], AfterValidator(_keys_as_secrets)] = {}
    sign: Callable[..., Any] | None = None
    fixed: Annotated[dict[tuple[str, ...], Any], PlainValidator(lambda v: _leaves(v))] = {}
    multi_segment: _Names = []
    mcp: dict[str, Any] | None = None
    trust_hints: bool = False
    timeout: float = Field(default=30, gt=0)
    retries: int = Field(default=2, ge=0)
    max_bytes: int = Field(default=4 << 20, ge=1)
    max_chars: int = Field(default=40_000, ge=200)

    @model_validator(mode="after")
    def _secrets_have_an_origin(self) -> Self:
        if self.base_url is None and (self.auth or self.headers or self.sign):
            raise ValueError("`base_url` is required beside `auth`, `headers` and `sign`")
        return self

    def secrets(self) -> Iterator[Secret]:
        for auth in self.auth.values():
            yield from auth.secrets()
        values = [*self.headers.values(), *self.fixed.values()]
        yield from (value for value in values if isinstance(value, Secret))


class Config(_Table):
    servers: dict[str, ServerConfig] = {}
    audit_log: Path | None = None


def load(source: ConfigSource) -> tuple[Config, Path]:
    """Return the config, and the folder that its paths are relative to."""
    if source is None or isinstance(source, Mapping):
        return _checked(source or {}, "the config", "code"), Path.cwd()
    path = Path(source)
    try:
        text = path.read_bytes().decode("utf-8-sig")
        tables = tomllib.loads(text)
    except OSError as error:
        raise ConfigError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeError:
        raise ConfigError(f"{path} is not UTF-8, which TOML requires") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ConfigError(f"{path} is not valid TOML: {error}{_pasted(text)}") from None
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
    if near := get_close_matches(steps[-1], known, 1):
        return f"{place}: unknown key; did you mean `{near[0]}`?"
    if len(steps) == 3 and isinstance(error["input"], dict):
        quoted = f'[servers."{steps[1]}.{steps[2]}"]'
        return f"{place}: unknown key; an id with a dot needs quotes, as in {quoted}"
    return f"{place}: unknown key; the keys are {', '.join(known)}"
