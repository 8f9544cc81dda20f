"""Options that several commands share."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter, Token, validators

import toolvane as tv
from toolvane._core import DIALECTS
from toolvane.cli import output

if TYPE_CHECKING:
    from cyclopts.completion import CompletionContext

DEFAULT_CATALOG = Path(".toolvane")
DEFAULT_CONFIG = Path("toolvane.toml")


def _with_home(_type: object, tokens: Sequence[Token]) -> Path:
    """An MCP client starts us without a shell, which would have expanded `~`."""
    return Path(os.path.expanduser(tokens[0].value))  # noqa: PTH111 (it raises for `~unknown`)


def _complete_id(context: "CompletionContext") -> list[str]:
    """The servers that fit what is typed or, once it is down to one, that server's tools."""
    typed = context.incomplete
    catalog = tv.Catalog.open(context["--catalog"].value)
    prefixes = (f"{server.id}/" for server in catalog.servers())
    fitting = [it for it in prefixes if it.startswith(typed) or typed.startswith(it)]
    opened = [it for it in fitting if len(fitting) == 1 or typed.startswith(it)]
    tools = [tool.id for prefix in opened for tool in catalog.tools(prefix[:-1])]
    # The ids come from specs, and go to a terminal.
    return [it for it in tools + fitting if it not in opened and it.isprintable()]


Flag = Annotated[bool, Parameter(show_default=False)]

Count = Annotated[int, Parameter(validator=validators.Number(gte=1))]

CatalogPath = Annotated[
    Path,
    Parameter(
        name=["--catalog", "-c"],
        converter=_with_home,
        env_var="TOOLVANE_CATALOG",
        help="The catalog's folder.",
    ),
]

Dialect = Annotated[
    str | None,
    Parameter(
        metavar="NAME",
        help=f"Print JSON as this provider takes it: {', '.join(DIALECTS)}.",
    ),
]

Strict = Annotated[Flag, Parameter(help="Use the dialect's strict mode.")]

Budget = Annotated[
    Count,
    Parameter(
        metavar="BYTES", help="The size of a definition. Deep optional parts are folded to fit."
    ),
]

Index = Annotated[
    Literal["auto", "exact", "hnsw"] | None,
    Parameter(
        help="Scan every vector, or search a graph of them; `auto` goes by the catalog's size. "
        "Default: as the catalog has it, at first `auto`."
    ),
]

Ray = Annotated[
    str | None,
    Parameter(
        metavar="ADDRESS",
        help="Spread the files over this Ray cluster, whose workers must see the same paths.",
    ),
]

Json = Annotated[Flag, Parameter(name="--json", help="Print JSON, for programs.")]

# It is always a `str`, since a URL is no path. `Path` has shells complete file names.
Source = str | Path

Sources = Annotated[list[Source], Parameter(name="SOURCE", allow_leading_hyphen=True)]

OptionalSources = Annotated[
    list[Source] | None, Parameter(name="SOURCE", allow_leading_hyphen=True)
]

SourcesFile = Annotated[
    Path | None,
    Parameter(
        name="--sources",
        metavar="FILE",
        help="A TOML file that lists sources, with their headers and overlays.",
    ),
]

Overlays = Annotated[
    list[Path] | None,
    Parameter(
        metavar="FILE",
        json_list=False,
        help="Patch each source with this OpenAPI Overlay. Repeatable.",
    ),
]

Exclude = Annotated[
    list[str] | None,
    Parameter(
        metavar="GLOB",
        json_list=False,
        help="Leave out the files and folders that match. Repeatable.",
    ),
]

Headers = Annotated[
    list[str] | None,
    Parameter(
        metavar="'NAME: VALUE'",
        json_list=False,
        help="Send this header with downloads. ${VAR} is read from the environment. Repeatable.",
    ),
]

ToolId = Annotated[
    str, Parameter(completer=_complete_id, help="The tool's id, as `search` lists it.")
]

Root = Annotated[
    Path | None,
    Parameter(help="The folder that a $ref must stay in. Default: the one given, or the file's."),
]

Fetch = Annotated[Flag, Parameter(help="Follow a $ref to a URL.")]

Threads = Annotated[
    int | None,
    Parameter(
        validator=validators.Number(gte=1, lte=1024),
        help="How many threads to use. Default: one a core.",
    ),
]

ConfigPath = Annotated[
    Path | None,
    Parameter(
        name="--config",
        converter=_with_home,
        env_var="TOOLVANE_CONFIG",
        help="The policy and the credentials. Default: toolvane.toml, which needs `toolvane trust` "
        "to use secrets or start programs.",
    ),
]


def check_dialect(dialect: str | None, strict: bool) -> None:
    """Refuse a wrong one before any work is done, and even if there turn out to be no tools."""
    if dialect is not None:
        tv.Toolset([], dialect, strict=strict)
    elif strict:
        raise tv.UsageError("--strict needs --dialect")


def config_or_default(given: Path | None) -> os.PathLike[str] | None:
    """The config for an executor. Every command gets it here, which says which one it is."""
    if given is not None:
        output.remark(f"Using the config {given.absolute()}")
        return given
    if not DEFAULT_CONFIG.exists():
        return None
    from toolvane.cli import trust
    from toolvane.execution.policy.untrusted import Untrusted

    path = trust.location(DEFAULT_CONFIG)
    if trust.is_trusted(path):
        output.remark(f"Using the config {path}")
        return path
    output.remark(
        f"Using the config {path}, which may start no program and use no secret "
        "until you run `toolvane trust`"
    )
    return Untrusted(
        path, "read it, and then run `toolvane trust` in its folder or name it with --config"
    )
