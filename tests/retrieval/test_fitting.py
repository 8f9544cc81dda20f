"""The fitting of the ranking, whose gradients are written out, on problems with known answers."""

from contextlib import closing

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import logsumexp

import toolvane as tv
from harness import vectors as cached
from harness.scoring import Lookup, key
from toolvane.embedding.minilm import query_embedder
from training.ranking import adapter, scorer, trial
from training.ranking.study import Studies, Tools, study, tools_of

ALL = 100


@pytest.fixture
def folder(example_specs, tmp_path, monkeypatch):
    """A catalog whose trials keep no vectors on disk."""
    monkeypatch.setattr(trial, "query_vectors", query_embedder())
    tv.Catalog.build([example_specs], tmp_path / "apis")
    return tmp_path / "apis"


def lookup(text, tool):
    return Lookup(text, None, frozenset([key(tool)]), alternatives=True)


def test_a_study_holds_what_a_search_explains(folder):
    hits = tv.Catalog.open(folder).search("refund a payment", k=ALL, explain=True)
    model = trial.Model.read()
    seen = study(folder, model, [lookup("refund a payment", hits[2])], 1, ALL)
    names = trial.Trial(folder, model).study([("any request", None)])["names"]
    explained = [[hit.explanation.features[name] for name in names] for hit in hits]
    assert seen.features[seen.present] == pytest.approx(np.array(explained), rel=1e-3, abs=1e-3)
    assert np.flatnonzero(seen.right).tolist() == [2]


def test_the_adapters_gradient_is_that_of_the_cross_entropy():
    rng, candidates = np.random.default_rng(0), np.array([[0, 1, 2], [3, 4, 5]])
    vectors, queries = rng.normal(size=(6, 4)) / 4, rng.normal(size=(2, 4)) / 4
    is_right = np.array([[True, True, False], [True, False, False]])

    def loss(queries):
        # A target, its own negatives, and the first and last of every row but for itself.
        competing = [[0, 2, 2, 3, 5], [3, 4, 5, 0, 2, 5]]
        pairs = zip(competing, queries.reshape(2, 4), strict=True)
        logits = [adapter.INVERSE_TEMPERATURE * vectors[rows] @ query for rows, query in pairs]
        return sum(logsumexp(it) - it[0] for it in logits)

    gradient = adapter._loss_gradient(
        queries, candidates, is_right, Tools({}, np.arange(6), np.zeros(6), np.zeros(6)), vectors
    )
    assert gradient.ravel() == pytest.approx(approx_fprime(queries.ravel(), loss), abs=1e-4)


def test_a_search_uses_what_the_adapter_learnt(folder):
    nicknames = ["walrus", "saxophone", "volcano", "pancake"]
    tools = list(tv.Catalog.open(folder))[::3]
    lookups = [lookup(text, tool) for text, tool in zip(nicknames, tools, strict=False)]
    plain = trial.Model(trial.Model.read().weights, b"")
    pairs = study(folder, plain, lookups, 1, ALL)
    vectors = trial.Trial(folder, plain).tool_vectors().reshape(-1, pairs.wholes.shape[1])
    fitted = adapter.fit(pairs[np.arange(200) % 4], tools_of(folder), vectors)
    catalog = trial.Trial(folder, trial.Model(plain.weights, fitted))
    for each in lookups:
        hits = catalog.search(each.text, k=ALL, explain=True)
        assert (
            key(max(hits, key=lambda hit: hit.explanation.features["adapter_tool"]))
            in each.relevant
        )


def test_the_second_stage_learns_an_interaction_but_no_fixed_weight():
    """The right tool has the highest `a` where `b` is set, and else the lowest."""
    rng, names, count = np.random.default_rng(0), ["bias", "a", "b", "deprecated"], 6000
    features = np.ones((count, 3, len(names)))
    features[..., 1] = rng.normal(5, 2, (count, 3))
    features[..., 2] = rng.integers(2, size=(count, 1))
    answers = (features[..., 1] * (2 * features[..., 2] - 1)).argmax(axis=1)
    features[..., 3] = features[..., 1] == np.median(features[..., 1], axis=1, keepdims=True)
    right = answers[:, None] == np.arange(3)
    lookups = np.array([Lookup("", None, frozenset(), alternatives=True)] * count)
    unused, present = np.zeros(count), np.ones_like(right)
    studies = Studies(
        lookups, np.ones(count), unused, unused, unused, present, right, features, right
    )
    fitted = scorer.fit_plain(studies, names)

    def weighted(weights):
        return features @ [weights.get(name, 0) for name in names]

    units = fitted["hidden_layer"]
    scores = weighted(fitted["raw"]["plain"])
    scores += sum(unit["output"] * weighted(unit["weights"]).clip(0) for unit in units)
    assert np.mean(scores.argmax(axis=1) == answers) > 0.9
    assert fitted["raw"]["plain"]["deprecated"] == scorer.FIXED["deprecated"]
    assert not any("deprecated" in unit["weights"] for unit in units)


def test_static_embeddings_are_never_cached_as_minilms(tmp_path, monkeypatch):
    monkeypatch.setattr(cached, "query_embedder", lambda: lambda texts: np.ones((1, 4), "f4"))
    with closing(cached.open_cache(tmp_path / "texts.sqlite")) as database:
        monkeypatch.setattr(cached, "_database", lambda: database)
        with pytest.raises(SystemExit, match="needs MiniLM"):
            cached.query_vectors(["refund a payment"])
        assert database.execute("SELECT * FROM vectors").fetchall() == []
