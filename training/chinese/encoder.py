"""The forward pass of a multilingual sentence encoder, in NumPy, which saves installing torch."""

import json
from collections.abc import Sequence
from itertools import groupby

import numpy as np
from scipy.special import expit, softmax

from toolvane.embedding.runtime import hub_file

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
LAYERS, HEADS = 12, 12
START, END = 0, 2
BATCH = 256


class Encoder:
    def __init__(self) -> None:
        file = np.memmap(hub_file(REPOSITORY, "model.safetensors"), mode="r").view(np.ndarray)
        start = 8 + int(file[:8].view("<u8")[0])
        self._weights = {
            name: file[start:][slice(*it["data_offsets"])].view("<f4").reshape(it["shape"])
            for name, it in json.loads(bytes(file[8:start])).items()
            if it.get("dtype") == "F32"
        }

    def __call__(self, texts: Sequence[Sequence[int]]) -> np.ndarray:
        """Return a vector for each list of token ids."""
        vectors = {}
        for _, group in groupby(sorted(set(map(tuple, texts)), key=len), key=len):
            alike = list(group)
            for at in range(0, len(alike), BATCH):
                batch = alike[at : at + BATCH]
                ids = np.array([[START, *it, END] for it in batch])
                vectors.update(zip(batch, self._forward(ids), strict=True))
        return np.array([vectors[tuple(it)] for it in texts])

    def _forward(self, ids: np.ndarray) -> np.ndarray:
        def table(kind: str) -> np.ndarray:
            return self._weights[f"embeddings.{kind}_embeddings.weight"]

        x = table("word")[ids] + table("position")[: ids.shape[1]] + table("token_type")[0]
        x = self._norm("embeddings", x)
        for number in range(LAYERS):
            layer = f"encoder.layer.{number}"
            query, key, value = (
                self._dense(f"{layer}.attention.self.{part}", x)
                .reshape(*ids.shape, HEADS, -1)
                .swapaxes(1, 2)
                for part in ("query", "key", "value")
            )
            attention = softmax(query @ key.swapaxes(2, 3) / key.shape[-1] ** 0.5, axis=-1)
            mixed = (attention @ value).swapaxes(1, 2).reshape(x.shape)
            x += self._dense(f"{layer}.attention.output.dense", mixed)
            x = self._norm(f"{layer}.attention.output", x)
            inner = self._dense(f"{layer}.intermediate.dense", x)
            gelu = inner * expit(inner * (1.5957691 + 0.0713548 * inner * inner))
            x = self._norm(f"{layer}.output", x + self._dense(f"{layer}.output.dense", gelu))
        return x.mean(axis=1)

    def _dense(self, name: str, x: np.ndarray) -> np.ndarray:
        flat = x.reshape(-1, x.shape[-1]) @ self._weights[f"{name}.weight"].T
        return (flat + self._weights[f"{name}.bias"]).reshape(*x.shape[:-1], -1)

    def _norm(self, name: str, x: np.ndarray) -> np.ndarray:
        x = (x - x.mean(axis=-1, keepdims=True)) / x.std(axis=-1, keepdims=True)
        scale, shift = (self._weights[f"{name}.LayerNorm.{it}"] for it in ("weight", "bias"))
        return x * scale + shift
