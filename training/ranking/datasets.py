"""The lookups and catalogs that only training uses."""

import random
import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import toolvane as tv
from harness import corpus
from harness.scoring import DATA, MODES, Lookup, corpus_lookups
from harness.sets import CATALOGS, FITTING_FILES, LookupSet

EVERYDAY_FILE = Path(__file__).parents[1] / "data/corpus-everyday.jsonl"
# The weight of each set in training the ranking model, whatever its size.
EVERYDAY_SHARE, CHINESE_SHARE, SMALL_SHARE = 10, 1, 0.15
# The number of specs in each of the small catalogs, and the most lookups of each mode in one.
SMALL_SIZES, SMALL_LOOKUPS = (2, 2, 3, 4, 6, 8, 16, 48) * 3, 100
# A spec is used in them only if it has this many lookups.
MIN_LOOKUPS = 15
# The requests that nothing serves, for the corpus and for each set of a small catalog.
UNRELATED, SMALL_UNRELATED = 2000, 60
# The share of the raw ones that are tried with the name of a server.
NAMED_SHARE = 0.8


def for_training(benchmarks: Sequence[LookupSet]) -> tuple[list[LookupSet], LookupSet]:
    """Return `benchmarks` followed by the Chinese and the small sets, and the everyday set."""
    everyday = _everyday(benchmarks[0])
    chinese = [it for name in FITTING_FILES for it in corpus_lookups(DATA / name)["chinese"]]
    in_chinese = replace(everyday, name="more chinese", lookups=chinese, share=CHINESE_SHARE)
    return [*benchmarks, in_chinese, *_small(everyday)], everyday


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
    specs = [spec for spec, lookups in by_spec.items() if len(lookups) >= MIN_LOOKUPS]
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
        terse = [_terse(it, rng) for it in sets[-1].lookups[: SMALL_LOOKUPS // 2]]
        sets.append(LookupSet("small terse", source, folder / "catalog", terse, SMALL_SHARE / 2))
    return sets


def _terse(hinted: Lookup, rng: random.Random) -> Lookup:
    """As people type into a search box: near the spec's words, and perhaps with a name."""
    forms = [hinted.text, f"{hinted.hint} {hinted.text}", f"{hinted.text} in {hinted.hint}"]
    return replace(hinted, text=rng.choice(forms).lower(), hint=None)


def unrelated(every: Sequence[LookupSet], everyday: LookupSet) -> list[LookupSet]:
    """Searches that nothing serves: what was asked of one provider, asked of another.

    A few, such as "list users", are served after all.
    """
    rng = random.Random(0)
    by_mode = {mode: [it for it in everyday.lookups if it.mode == mode] for mode in MODES}

    hint_of = {it.relevant: it.hint for it in by_mode["hinted"]}

    def swapped(each: LookupSet, hosts: Sequence[Lookup], count: int) -> LookupSet:
        lookups, present = [], {group for it in hosts for group in it.groups}
        for host in rng.choices(hosts, k=count):
            other = rng.choice(by_mode[host.mode])
            text = other.text
            # The corpus serves every request, unless it is asked of one service.
            if host.hint is None and (each is everyday or rng.random() < NAMED_SHARE):
                if not _is_name(hint_of[host.relevant]) or _is_name(hint_of[other.relevant]):
                    continue
                text = f"{text.rstrip('.?')} in {hint_of[host.relevant]}"
            if set(other.groups).isdisjoint(host.groups if each is everyday else present):
                lookups.append(replace(host, text=text, relevant=frozenset()))
        return replace(each, lookups=lookups)

    small = [it for it in every if it.name in ("small raw", "small hinted")]
    on_corpus = swapped(everyday, everyday.lookups, UNRELATED)
    sets = [on_corpus, *(swapped(it, it.lookups, SMALL_UNRELATED) for it in small)]
    # Without these, every short query in training would have an answer.
    sets += [
        _terse_unrelated(it, by_mode["hinted"], rng) for it in small if it.name == "small hinted"
    ]
    return [it for it in sets if it.lookups]


def _terse_unrelated(each: LookupSet, hinted: Sequence[Lookup], rng: random.Random) -> LookupSet:
    present = {group for it in each.lookups for group in it.groups}
    others = [it for it in hinted if present.isdisjoint(it.groups)]
    lookups = [
        _terse(replace(host, text=rng.choice(others).text, relevant=frozenset()), rng)
        for host in rng.choices(each.lookups, k=SMALL_UNRELATED)
    ]
    return replace(each, name="small terse", lookups=lookups)


def _is_name(hint: str) -> bool:
    """Whether a hint names its service, as "Stripe" does and "payments" does not."""
    return not hint.islower()
