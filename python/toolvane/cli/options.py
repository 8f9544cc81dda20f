"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter, validators

DEFAULT_CATALOG = Path(".toolvane")

CatalogPath = Annotated[
    Path,
    Parameter(name=["--catalog", "-c"], env_var="TOOLVANE_CATALOG", help="The catalog's folder."),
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

Json = Annotated[
    bool,
    Parameter(name="--json", show_default=False, help="Print JSON, for programs."),
]

Sources = Annotated[list[str], Parameter(name="SOURCE", allow_leading_hyphen=True)]

Root = Annotated[
    Path | None,
    Parameter(help="The folder that a $ref must stay in. Default: the one given, or the file's."),
]

Fetch = Annotated[bool, Parameter(show_default=False, help="Follow a $ref to a URL.")]

Threads = Annotated[
    int | None,
    Parameter(
        validator=validators.Number(gte=1), help="How many threads to use. Default: one a core."
    ),
]

ConfigPath = Annotated[
    Path | None,
    Parameter(
        name="--config",
        env_var="TOOLVANE_CONFIG",
        help="The policy and the credentials. Default: toolvane.toml, if it exists.",
    ),
]


def config_or_default(given: Path | None) -> Path | None:
    default = Path("toolvane.toml")
    return given or (default if default.exists() else None)
