"""Write `traditional.txt` and `derived.txt` of the Chinese glossary: `make chinese`.

Each Chinese word of a multilingual encoder's vocabulary gets the nearest English words of the
everyday lookups. Nearness is CSLS (arXiv:1710.04087), which discounts words that are near to all.
"""

import json
import re
import subprocess
from collections import Counter

import numpy as np
from tokenizers import Tokenizer

from harness.scoring import read_lines
from toolvane.embedding.runtime import hub_file
from toolvane.retrieval.searching import WEIGHTS_FILE
from training.chinese.encoder import REPOSITORY, Encoder
from training.ranking.datasets import EVERYDAY_FILE
from training.static_embeddings.fit import unit

FOLDER = WEIGHTS_FILE.with_name("chinese")
IDEOGRAPHS = [chr(code) for code in range(0x4E00, 0xA000)]
# An English word is a candidate if the lookups have it this often in lower case.
MIN_COUNT = 2
NEIGHBOURS = 10
# A lone character has many senses, so it must be nearer than a word.
MIN_COSINE, MIN_CHARACTER_COSINE = 0.55, 0.7
# The second nearest word is another sense if its CSLS is within this of the first's.
SENSE_MARGIN = 0.05
# An English word that is nearest to more Chinese words than this is a hub, and no translation.
MAX_SOURCES = 15
# The vocabulary also has phrases, which a particle or a pronoun gives away. Their words do better.
PHRASE = re.compile("[的了是我你您他她都也就在很这那一不有]")


def main() -> None:
    simplified = _simplified()
    (FOLDER / "traditional.txt").write_text("".join(f"{a}{b}\n" for a, b in simplified.items()))

    file = hub_file(REPOSITORY, "tokenizer.json")
    vocabulary = json.loads(file.read_bytes())["model"]["vocab"]
    fold, chinese = str.maketrans(simplified), {}
    for number, (piece, _) in enumerate(vocabulary):
        # The vocabulary is in order of frequency, so the commoner spelling of a word wins.
        if re.fullmatch("[\u4e00-\u9fff]{1,4}", piece):
            chinese.setdefault(piece.translate(fold), [number])
    english, tokenizer, encode = _english(), Tokenizer.from_file(str(file)).compile(), Encoder()
    spelt = [tokenizer.encode(word).ids[1:-1] for word in english]
    sources, targets = (
        unit(it - it.mean(axis=0)) for it in map(encode, [[*chinese.values()], spelt])
    )

    cosines = sources @ targets.T
    hubness = np.partition(cosines, -NEIGHBOURS, axis=0)[-NEIGHBOURS:].mean(axis=0)
    glosses = {}
    for word, row in sorted(zip(chinese, cosines, strict=True), key=lambda it: it[0]):
        csls = 2 * row - hubness
        first, second = np.argpartition(-csls, [0, 1])[:2]
        if row[first] >= (MIN_COSINE if len(word) > 1 else MIN_CHARACTER_COSINE):
            senses = [first, second] if csls[first] - csls[second] < SENSE_MARGIN else [first]
            glosses[word] = [english[it] for it in senses]
    sources_of = Counter(senses[0] for senses in glosses.values())
    lines = [
        f"{'/'.join(senses)}={word}\n"
        for word, senses in glosses.items()
        if sources_of[senses[0]] <= MAX_SOURCES and not PHRASE.search(word)
    ]
    (FOLDER / "derived.txt").write_text("".join(lines))
    print(f"{len(lines):,} of {len(chinese):,} words have a gloss")


def _simplified() -> dict[str, str]:
    """The Simplified form of each Traditional character, by ICU's transform."""
    command, text = (
        ["uconv", "-f", "utf-8", "-t", "utf-8", "-x", "Hant-Hans"],
        "\n".join(IDEOGRAPHS),
    )
    done = subprocess.run(command, input=text, capture_output=True, encoding="utf-8", check=True)
    return {a: b for a, b in zip(IDEOGRAPHS, done.stdout.split(), strict=True) if a != b}


def _english() -> list[str]:
    rows = read_lines(EVERYDAY_FILE)
    text = " ".join(row[key] for row in rows for key in ("query", "tool_hint", "server_hint"))
    counts = Counter(re.findall(r"\b[a-z]{3,}\b", text))
    return sorted(word for word, count in counts.items() if count >= MIN_COUNT)


if __name__ == "__main__":
    main()
