from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

import toolvane as tv
from toolvane.cli import output
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, Index, Json, Threads
from toolvane.cli.output import count
from toolvane.cli.progress import progress_bar


def merge(
    shards: Annotated[list[Path], Parameter(name="SHARD")],
    /,
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    index: Index = None,
    threads: Threads = None,
    json: Json = False,
) -> None:
    """Add the servers of other catalogs to a catalog.

    A server that is there already must have the same content.

    For example:
      toolvane merge shard-1 shard-2 -c apis

    Parameters
    ----------
    shards
        Catalogs, which are only read.
    """
    with progress_bar("Merging") as progress:
        merged = tv.Catalog.merge(shards, catalog, index=index, threads=threads, progress=progress)
    about = merged.info()
    if json:
        output.show_json(about)
    else:
        held = f"{count(about.tools, 'tool')} of {count(about.servers, 'server')}"
        output.show(output.text(f"{catalog} holds {held}"))
