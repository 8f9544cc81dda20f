import toolvane as tv
from toolvane.cli import output
from toolvane.cli.options import DEFAULT_CATALOG, CatalogPath, Flag, Json


def verify(
    *,
    catalog: CatalogPath = DEFAULT_CATALOG,
    repair: Flag = False,
    json: Json = False,
) -> int:
    """Check every byte of a catalog against its checksums.

    For example:
      toolvane verify -c apis
      toolvane verify -c apis --repair

    Parameters
    ----------
    repair
        First rebuild damaged indexes and graphs, and drop servers whose records are unreadable.
    """
    problems = tv.Catalog.verify(catalog, repair=repair)
    if json:
        output.show_json({"ok": not problems, "problems": problems})
    elif problems:
        for problem in problems:
            output.error(problem)
        output.remark("Restore a copy, or run `toolvane verify --repair` and then build again.")
    else:
        output.show(output.text(f"{catalog} is whole"))
    return 1 if problems else 0
