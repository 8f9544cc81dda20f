"""Whether Chinese questions get the right two of six passages. Needs sentence-transformers."""

import json
import sys
from pathlib import Path

from sentence_transformers import SentenceTransformer

import toolvane as tv

MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
DATA = json.loads((Path(__file__).parent / "data/chinese-passages.json").read_bytes())


def right_answers(label: str, knowledge: tv.Knowledge, *, cosine: bool) -> int:
    print(label)
    count = 0
    for question, right in DATA["questions"].items():
        found = knowledge.search(question, k=3, cosine=cosine)
        is_right = {passage.source for passage in found[:2]} == set(right)
        count += is_right
        ranking = ", ".join(f"{passage.source} {passage.score:.2f}" for passage in found)
        print(f"  {'right' if is_right else 'wrong'}  {question}  {ranking}")
    return count


if __name__ == "__main__":
    default = tv.Knowledge(DATA["passages"])
    multilingual = tv.Knowledge(DATA["passages"], embedder=SentenceTransformer(MODEL).encode)
    right_answers("The defaults", default, cosine=False)
    right_answers("MiniLM, pure cosine", default, cosine=True)
    right_answers(f"{MODEL} with keywords", multilingual, cosine=False)
    right = right_answers(f"{MODEL}, pure cosine", multilingual, cosine=True)
    sys.exit(right < len(DATA["questions"]))
