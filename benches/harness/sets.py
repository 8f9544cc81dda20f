"""The sets of lookups, each with the catalog that it searches."""

import json
import random
import shutil
import zlib
from dataclasses import dataclass, replace
from pathlib import Path

import toolvane as tv
from harness import corpus
from harness.scoring import DATA, MODES, Lookup, corpus_lookups, provider, read_lines

SHARED = corpus.ROOT.parent / "shared/lookups"
CATALOGS = corpus.CACHE / "lookups/catalogs"
PUBLIC = ("toole", "restbench", "bfcl", "livemcpbench")
# Its labels are those of a whole task, so it is neither fitted on nor part of the mean.
NOISY = "livemcp_route"
FITTING_FILES = ("corpus-extra.jsonl", "corpus-fit.jsonl")
EVERYDAY_FILE = "corpus-everyday.jsonl"
FOLDS = 5
# What each set counts for when the second stage is fitted, whatever its size.
EVERYDAY_SHARE, SMALL_SHARE, MORE_SHARE, PUBLIC_SHARE = 10, 0.06, 1, 1
# The number of specs in each of the small catalogs, and the most lookups of each mode in one.
SMALL_SIZES, SMALL_LOOKUPS = (2, 2, 3, 4, 6, 8, 16, 48) * 3, 30


@dataclass(frozen=True)
class LookupSet:
    name: str
    source: Path
    catalog: Path
    lookups: list[Lookup]
    share: float = 0
    """What it counts for in a fit."""

    def weight(self) -> float:
        """What one of its lookups counts for."""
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


def everyday(beside: LookupSet) -> LookupSet:
    """The lookups that the interpreter learns from, in both modes, given a set of the corpus."""
    modes = corpus_lookups(DATA / EVERYDAY_FILE)
    lookups = [lookup for mode in MODES for lookup in modes[mode]]
    return replace(beside, name="everyday", lookups=lookups, share=EVERYDAY_SHARE)


def small(everyday: LookupSet) -> list[LookupSet]:
    """Catalogs of a few specs, as most users have, with some of their everyday lookups."""
    rng, by_spec, sets = random.Random(0), {}, []
    for lookup in everyday.lookups:
        by_spec.setdefault(min(lookup.relevant).split(" ")[0], []).append(lookup)
    specs = [spec for spec, lookups in by_spec.items() if len(lookups) >= SMALL_LOOKUPS / 2]
    shutil.rmtree(CATALOGS / "small", ignore_errors=True)
    for number, size in enumerate(SMALL_SIZES):
        chosen, folder = rng.sample(specs, size), CATALOGS / f"small/{number}"
        source = corpus.subset([corpus.FOLDER / f"{it}.json" for it in chosen], folder / "specs")
        tv.Catalog.build([source], folder / "catalog")
        for mode in MODES:
            lookups = [it for spec in chosen for it in by_spec[spec] if it.mode == mode]
            lookups = rng.sample(lookups, min(SMALL_LOOKUPS, len(lookups)))
            sets.append(
                LookupSet(f"small {mode}", source, folder / "catalog", lookups, SMALL_SHARE)
            )
    return sets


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


def without(source: Path, catalog: Path, groups: set[str], folder: Path) -> Path:
    """Make a catalog in `folder` that lacks the providers, servers or tools in `groups`."""
    if source.is_dir():
        copy = tv.Catalog.merge([catalog], folder)
        copy.remove(*(it.id for it in copy.servers() if provider(it.id) in groups))
        return folder
    tools = read_lines(source)
    kept = [it for it in tools if groups.isdisjoint([it["server"], f"{it['server']}/{it['name']}"])]
    listing = folder.with_suffix(".jsonl")
    listing.write_text("".join(json.dumps(tool) + "\n" for tool in kept))
    tv.Catalog.build([listing], folder)
    return folder
