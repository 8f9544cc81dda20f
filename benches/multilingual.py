"""Score Chinese queries over English specs, with the default set-up and a multilingual model.

Needs sentence-transformers, which toolvane itself does not. That model is slow, so the catalog has
only the smallest right spec of each lookup, and lookups whose specs are all large are left out.
"""

import tempfile
from pathlib import Path

from rich.console import Console
from rich.table import Column, Table
from sentence_transformers import SentenceTransformer

import toolvane as tv
from harness import corpus
from harness.scoring import DEPTH, corpus_lookups, score

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MOST_TOOLS = 50
MOST_TOKENS = 64


def main() -> None:
    corpus.fetch()
    modes = corpus_lookups()
    answers = {it.relevant: {key.split(" ")[0] for key in it.relevant} for it in modes["chinese"]}
    model = SentenceTransformer(MODEL)
    model.max_seq_length = MOST_TOKENS

    with tempfile.TemporaryDirectory(dir=corpus.CACHE) as scratch:

        def build(name: str, servers: set[str], **options) -> tv.Catalog:
            files = [corpus.FOLDER / f"{server}.json" for server in servers]
            specs = corpus.subset(files, Path(scratch, f"{name}-specs"))
            return tv.Catalog.build([specs], Path(scratch, name), **options)

        sizes = {it.id: it.tools for it in build("all", set().union(*answers.values())).servers()}
        smallest = {answer: min(sorted(ids), key=sizes.get) for answer, ids in answers.items()}
        kept = {answer: id for answer, id in smallest.items() if sizes[id] <= MOST_TOOLS}
        catalogs = {
            "default": build("default", set(kept.values())),
            MODEL: build("multilingual", set(kept.values()), embedder=model.encode),
        }
        table = Table(
            "hit@1 / hit@5 / nDCG@10",
            *(Column(language, justify="right") for language in ("English", "Chinese")),
            title=f"{len(kept)} lookups, {len(catalogs['default']):,} tools",
        )
        for name, catalog in catalogs.items():
            cells = []
            for mode in ("raw", "chinese"):
                lookups = [it for it in modes[mode] if it.relevant in kept]
                results = catalog.search_many([it.query for it in lookups], k=DEPTH)
                cells.append(" / ".join(f"{it:.1f}" for it in score(lookups, results)))
            table.add_row(name, *cells)
    Console().print(table)


if __name__ == "__main__":
    main()
