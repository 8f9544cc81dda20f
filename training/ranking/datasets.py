"""The lookups and catalogs that only training uses."""

import json
import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import toolvane as tv
from harness import corpus
from harness.scoring import MODES, corpus_lookups, provider, read_lines
from harness.sets import CATALOGS, LookupSet

EVERYDAY_FILE = Path(__file__).parents[1] / "data/corpus-everyday.jsonl"
# The weight of each set in training the ranking model, whatever its size.
EVERYDAY_SHARE, SMALL_SHARE = 10, 0.06
# The number of specs in each of the small catalogs, and the most lookups of each mode in one.
SMALL_SIZES, SMALL_LOOKUPS = (2, 2, 3, 4, 6, 8, 16, 48) * 3, 30


def for_training(benchmarks: Sequence[LookupSet]) -> tuple[list[LookupSet], LookupSet]:
    """Return the sets of `harness.sets.load` followed by the small ones, and the everyday set."""
    everyday = _everyday(benchmarks[0])
    return [*benchmarks, *_small(everyday)], everyday


def _everyday(beside: LookupSet) -> LookupSet:
    """The lookups that the query adapter learns from, in both modes, on the catalog of `beside`."""
    modes = corpus_lookups(EVERYDAY_FILE)
    lookups = [lookup for mode in MODES for lookup in modes[mode]]
    return replace(beside, name="everyday", lookups=lookups, share=EVERYDAY_SHARE)


def _small(everyday: LookupSet) -> list[LookupSet]:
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
