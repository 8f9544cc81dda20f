"""The sets of lookups, each with the catalog that it searches."""

import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import toolvane as tv
from harness import corpus
from harness.scoring import DATA, MODES, Lookup, corpus_lookups, read_lines

SHARED = corpus.ROOT.parent / "shared/lookups"
CATALOGS = corpus.CACHE / "lookups/catalogs"
PUBLIC = ("toole", "restbench", "bfcl", "livemcpbench")
# Its labels are those of a whole task, so it is neither fitted on nor part of the mean.
NOISY = "livemcp_route"
FITTING_FILES = ("corpus-extra.jsonl", "corpus-fit.jsonl")
FOLDS = 5
# The weight of each set in training the ranking model, whatever its size.
MORE_SHARE, PUBLIC_SHARE = 1, 1


@dataclass(frozen=True)
class LookupSet:
    name: str
    source: Path
    catalog: Path
    lookups: list[Lookup]
    share: float = 0
    """Its weight in training."""

    def weight(self) -> float:
        """The weight of one of its lookups."""
        return self.share / len(self.lookups)

    def part(self, fold: int, folds: int = FOLDS) -> "LookupSet":
        """The lookups in one fold. A provider's are all in the same one."""
        chosen = [it for it in self.lookups if fold_of(it, folds) == fold]
        return replace(self, lookups=chosen)


def fold_of(lookup: Lookup, folds: int = FOLDS) -> int:
    return zlib.crc32(lookup.groups[0].encode()) % folds


def load(index: str = "exact") -> list[LookupSet]:
    """Bring the catalogs up to date. The public sets are left out where `../shared` is absent."""
    corpus.fetch()
    folder = CATALOGS / f"corpus-{index}"
    tv.Catalog.build([corpus.FOLDER], folder, index=index)
    scored, more = corpus_lookups(), [corpus_lookups(DATA / name) for name in FITTING_FILES]
    sets = []
    for mode in MODES:
        sets.append(LookupSet(mode, corpus.FOLDER, folder, scored[mode]))
        lookups = [lookup for modes in more for lookup in modes[mode]]
        sets.append(LookupSet(f"more {mode}", corpus.FOLDER, folder, lookups, MORE_SHARE))
    return sets + [public(name, CATALOGS) for name in (*PUBLIC, NOISY) if SHARED.is_dir()]


def public(name: str, catalogs: Path) -> LookupSet:
    """Build a public set's catalog below `catalogs`, and read its lookups."""
    source, folder = SHARED / name / "tools.jsonl", catalogs / name
    catalog = tv.Catalog.build([source], folder)
    servers = {tool.id: tool.server for tool in catalog} if catalog.info().servers > 1 else {}
    lookups = [
        Lookup(
            row.get("tool_hint", row["query"]),
            row.get("server_hint"),
            frozenset(row["relevant"]),
            alternatives=False,
            groups=tuple(servers.get(id, id) for id in row["relevant"]),
        )
        for row in read_lines(SHARED / name / "queries.jsonl")
    ]
    return LookupSet(name, source, folder, lookups, PUBLIC_SHARE if name in PUBLIC else 0)
