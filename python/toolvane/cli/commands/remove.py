from typing import Annotated

from cyclopts import Parameter

import toolvane as tv
from toolvane.cli import output
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, Json
from toolvane.cli.output import count


def remove(
    servers: Annotated[list[str], Parameter(name="SERVER")],
    /,
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    json: Json = False,
) -> None:
    """Remove servers and their tools from a catalog.

    A later build of their sources adds them again.

    For example:
      toolvane remove payments -c apis

    Parameters
    ----------
    servers
        Server ids, as `toolvane info --servers` lists them.
    """
    opened = tv.Catalog.open(catalog)
    opened.remove(*servers)
    removed = sorted(set(servers))
    if json:
        output.show_json({"removed": removed, "tools": len(opened)})
    else:
        left = f"{catalog} holds {count(len(opened), 'tool')}"
        output.show(output.text(f"Removed {count(len(removed), 'server')}; {left}"))
