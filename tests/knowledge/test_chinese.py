"""Chinese questions and passages, with the default embedder."""

import json
from dataclasses import replace

import pytest

import toolvane as tv
from harness.scoring import DATA
from toolvane.knowledge import storage

TEA = json.loads((DATA / "chinese-passages.json").read_bytes())
ENGLISH = {"refunds": "We refund an order within ten days.", "logins": "Reset your password here."}
CHINESE = {"refunds": "订单可以在十天内退款。", "logins": "在这里重置你的密码。"}


@pytest.mark.parametrize("passages", [ENGLISH, CHINESE])
@pytest.mark.parametrize("cosine", [False, True])
def test_either_language_finds_the_other(passages, cosine):
    knowledge = tv.Knowledge(passages)
    questions = {"怎么退钱": "refunds", "忘記密碼了": "logins", "forgot my password": "logins"}
    for question, source in questions.items():
        assert knowledge.search(question, cosine=cosine)[0].source == source


def test_an_unrelated_question_scores_far_below_a_real_one():
    knowledge = tv.Knowledge(TEA["passages"])
    real = min(knowledge.search(question)[0].score for question in TEA["questions"])
    for question in ("今天的股票行情怎么样", "如何更换汽车的轮胎", "who won the match"):
        assert knowledge.search(question)[0].score < real / 2


def test_stored_vectors_of_chinese_passages_are_made_again(tmp_path):
    file = tmp_path / "knowledge"
    tv.Knowledge({"first": "An English passage."} | CHINESE).save(file)
    records = storage.load(file)
    storage.save(replace(records, vectors=records.vectors[[0, 2, 1]]), file)
    assert tv.Knowledge.open(file).search("refund", cosine=True)[0].source == "refunds"
