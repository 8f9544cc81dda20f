"""Our word pieces, judged by the `tokenizers` library."""

import random
import unicodedata
from importlib.resources import files

import pytest
from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

from toolvane.embedding.static import static_embeddings

AWKWARD = [
    "",
    " \t\r\n",
    "Refund a charge",
    "GET /repos/{owner}/{repo}/issues?per_page=100&state=open#top",
    "listDeletedItems snake_case kebab-case S3 v1.2.3 $9.99 50% a+b=c ~x^y| `z`",
    "don't “quote” me — it\u2019s «fine»… ¿qué?",
    "Café CAFÉ cafe\u0301 Ångström naïve Straße İstanbul Łódź tiếng Việt",
    "ΟΔΟΣ οδός Ёлка й",
    "在GitHub的仓库提个bug\uff1a结账按钮没反应。",
    "データベースを削除 がぎぐ 환불 요청",
    "استرداد الْمَبْلَغ שָׁלוֹם हिन्दी ภาษาไทย",
    "ship it🚀now 👩\u200d💻 ❤\ufe0f 🇫🇷",
    "\ufeffzero\u200bwidth soft\u00adhyphen \u202eright nul\x00byte \x1b[0m \ufffd \ue000",
    "a\u00a0b\u2003c\u3000d\u2028e\x0bf\x0cg\x85h",
    "\uff21\uff30\uff29 ﬁle x² ½ ™ \uf900 \U00020000",
    "[CLS] [SEP] [UNK] [unused1] ##ing",
    "a" * 100,
    "a" * 101,
    "д" * 100,
    "д" * 101,
]


@pytest.fixture(scope="module")
def judge():
    vocabulary = files("toolvane") / "data/vocabulary.txt"
    tokenizer = Tokenizer(models.WordPiece(str(vocabulary), max_input_chars_per_word=100))
    tokenizer.normalizer = normalizers.BertNormalizer(lowercase=True)
    tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
    compiled = tokenizer.compile()
    return lambda text: list(compiled.encode(text).ids)


@pytest.mark.parametrize("text", AWKWARD, ids=range(len(AWKWARD)))
def test_awkward_text(judge, text):
    assert static_embeddings().pieces(text) == judge(text)


def test_awkward_text_shuffled(judge):
    rng = random.Random(0)
    for _ in range(2000):
        parts = [text[rng.randint(0, len(text)) :][:6] for text in rng.choices(AWKWARD, k=5)]
        text = "".join(parts)
        assert static_embeddings().pieces(text) == judge(text), ascii(text)


def test_every_long_established_character(judge):
    """The judge's Unicode tables are older than ours, so newer characters can differ."""
    texts = [
        f"a{character}b"
        for character in map(chr, range(0x30000))
        if unicodedata.ucd_3_2_0.category(character) == unicodedata.category(character)
        and unicodedata.category(character) not in ("Cn", "Cs")
    ]
    assert len(texts) > 90_000
    assert [ascii(text) for text in texts if static_embeddings().pieces(text) != judge(text)] == []


def test_a_lone_surrogate_counts_for_nothing():
    assert static_embeddings().pieces("re\udcfffund") == static_embeddings().pieces("refund")
