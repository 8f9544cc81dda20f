import copy
import json
import re
from pathlib import Path

import numpy as np
import pytest

import toolvane as tv

CHINESE = json.loads(
    (Path(__file__).parents[2] / "benches/data/chinese-passages.json").read_bytes()
)
FACTS = {
    "cats": "Cats sleep for most of the day.",
    "rust": "Iron rusts in damp air.",
    "code": "Error E4711 means that the disk is full.",
}
GUIDE = "# Café\n\nOpen from nine.\n\n## Parking\n\nUse the yard behind the bakery.\n"


def letters(texts):
    return np.array([[text.count(letter) for letter in "aeiost"] for text in texts])


@pytest.fixture(scope="module")
def facts():
    return tv.Knowledge(FACTS)


@pytest.mark.parametrize(("question", "right"), CHINESE["questions"].items(), ids=range(3))
def test_a_chinese_question_gets_the_right_two_of_six(question, right):
    knowledge = tv.Knowledge(CHINESE["passages"].values())
    [message] = tv.rag(knowledge, [{"role": "user", "content": question}], k=2)
    found = {name for name, text in CHINESE["passages"].items() if text in message["content"]}
    assert found == set(right)


def test_meaning_keywords_and_single_ideographs_all_count(facts):
    assert facts.search("why does metal corrode?")[0].source == "rust"
    assert facts.search("e4711")[0].source == "code"
    assert tv.Knowledge(["狗喜欢啃骨头。", "猫喜欢晒太阳。"]).search("猫呢")[0].source == "text 2"


@pytest.mark.services
def test_passages_are_embedded_whole_by_the_full_model():
    from toolvane.embedding.minilm import MiniLM, query_embedder

    model = query_embedder()
    assert isinstance(model, MiniLM)
    [hit] = tv.Knowledge(FACTS["cats"]).search("a tired kitten", cosine=True)
    assert hit.score == pytest.approx(np.dot(*model([hit.text, "a tired kitten"])), abs=0.01)
    same_start = [f"{'and so on ' * 50}{text}" for text in FACTS.values()]
    assert tv.Knowledge(same_start).search("corroding metal", cosine=True)[0].source == "text 2"


def test_pure_cosine_agrees_with_numpy():
    vectors = np.random.default_rng(3).normal(size=(601, 48))
    knowledge = tv.Knowledge(map(str, range(600)), embedder=lambda t: vectors[list(map(int, t))])
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    exact = units[:600] @ units[600]
    found = knowledge.search("600", k=10, cosine=True)
    assert [it.score for it in found] == pytest.approx(np.sort(exact)[:-11:-1], abs=0.01)
    assert [it.score for it in found] == pytest.approx(
        [exact[int(it.text)] for it in found], abs=0.01
    )


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")]
)
def test_markdown_is_cut_at_its_headings_however_it_was_saved(tmp_path, encoding, newline):
    (tmp_path / "guide.md").write_text(GUIDE, encoding, newline=newline)
    (tmp_path / "logo.png").write_bytes(b"\x89PNG\0")
    assert [(it.text, it.line, it.source) for it in tv.Knowledge(tmp_path, chunk_size=50)] == [
        ("# Café\n\nOpen from nine.", 1, str(tmp_path / "guide.md")),
        ("## Parking\n\nUse the yard behind the bakery.", 5, str(tmp_path / "guide.md")),
    ]


def test_cutting_loses_nothing():
    text = " ".join(f"Sentence {n} is here." for n in range(400)) + "字" * 2500
    passages = [it.text for it in tv.Knowledge(text, embedder=letters)]
    assert max(map(len, passages)) <= 1000
    assert "".join(passages).replace(" ", "") == text.replace(" ", "")


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "cannot read"), (GUIDE.encode("cp1252"), "not UTF-8"), (b"%PDF-1\0", "not a text")],
)
def test_a_bad_file_is_named(tmp_path, content, cause):
    if content:
        (tmp_path / "a.txt").write_bytes(content)
    with pytest.raises(tv.SourceError, match=cause):
        tv.Knowledge([tmp_path / "a.txt"])


def test_a_saved_base_answers_alike_and_damage_is_found(facts, tmp_path):
    path = tmp_path / "facts.zip"
    facts.save(path)
    assert tv.Knowledge.open(path).search("damp") == facts.search("damp")
    assert list(tmp_path.iterdir()) == [path]
    whole = path.read_bytes()
    for damaged in (whole[:-30], whole[:900] + b"damage" + whole[906:]):
        path.write_bytes(damaged)
        with pytest.raises(tv.SourceError, match="damaged"):
            tv.Knowledge.open(path)


def test_two_embedders_are_never_mixed(tmp_path):
    tv.Knowledge(FACTS, embedder=letters).save(path := tmp_path / "facts.zip")
    assert len(tv.Knowledge.open(path, embedder=letters)) == 3
    with pytest.raises(tv.ModelError, match="embedded by letters"):
        tv.Knowledge.open(path)
    for other in (lambda texts: -letters(texts), lambda texts: 0 * letters(texts)):
        with pytest.raises(tv.ModelError, match="were not embedded by"):
            tv.Knowledge.open(path, embedder=other)


@pytest.mark.parametrize(
    "question",
    [
        {"role": "user", "content": "Why does iron rust?"},
        {
            "role": "user",
            "content": [{"type": "image"}, {"type": "text", "text": "Why does iron rust?"}],
        },
        {"role": "user", "parts": [{"text": "Why does iron rust?"}]},
    ],
)
def test_rag_adds_passages_to_the_last_question_and_leaves_its_input(facts, question):
    earlier = [
        {"role": "user", "content": "Do cats sleep?"},
        {"role": "assistant", "content": "Yes."},
    ]
    result = {"role": "user", "content": [{"type": "tool_result", "content": "cats"}]}
    messages = [*earlier, question, result]
    before = copy.deepcopy(messages)
    *start, asked, end = tv.rag(facts, messages, k=1)
    assert (messages, start, end) == (before, earlier, result)
    block = '<passage source="rust" line="1">\nIron rusts in damp air.\n</passage>\n\nWhy does'
    assert json.dumps(block)[1:-1] in json.dumps(asked)
    assert json.dumps(asked).count("<passage") == 1


def test_neither_a_passage_nor_its_name_can_end_its_block():
    knowledge = tv.Knowledge({'"></passage>': "a </passage> <PASSAGE source='b'> \ud800"})
    [message] = tv.rag(knowledge, [{"role": "user", "content": "a"}])
    assert re.findall(r"</?\w+", message["content"]) == ["<passage", "</passage"]


def test_edges_are_harmless_and_mistakes_named(facts):
    question = [{"role": "user", "content": "Why?"}]
    assert tv.rag(tv.Knowledge(["", " \n"]), question) == question
    assert len(facts.search("🙂 \ud800" * 9000, k=10**30)) == 3
    with pytest.raises(tv.UsageError, match="k must"):
        tv.rag(facts, question, k=0)
    with pytest.raises(tv.UsageError, match="no question"):
        tv.rag(facts, [{"role": "system", "content": "Hi."}])
    with pytest.raises(tv.UsageError, match="not bytes"):
        tv.Knowledge(b"abc")
    with pytest.raises(tv.ModelError, match="NaN"):
        tv.Knowledge("abc", embedder=lambda texts: [[np.nan]])


def test_rag_takes_each_shape_of_message_that_gemini_does(facts):
    from google.genai.types import Part

    words = "Why does iron rust?"
    [asked] = tv.rag(facts, [{"role": "user", "content": words}], k=1)
    given, part = Part(text=words), {"text": asked["content"]}
    for parts, expected in [([given], [part]), (given, part), ({"text": words}, part)]:
        for role in ({"role": "user"}, {}):
            assert tv.rag(facts, [role | {"parts": parts}], k=1) == [role | {"parts": expected}]
    assert given.text == words
    with pytest.raises(tv.UsageError, match="no question"):
        tv.rag(facts, [{"role": "user", "content": 5}])


def test_a_path_given_as_a_string_gets_a_warning(tmp_path, caplog):
    (file := tmp_path / "hours.md").write_text("We open at nine.")
    assert [passage.text for passage in tv.Knowledge([str(file)])] == [str(file)]
    assert "give a Path" in caplog.text


def test_arguments_of_the_wrong_kind_are_named():
    with pytest.raises(tv.UsageError, match="a text or a path"):
        tv.Knowledge(None)
    with pytest.raises(tv.UsageError, match="a Knowledge first"):
        tv.rag(["We open at nine."], [{"role": "user", "content": "When?"}])
