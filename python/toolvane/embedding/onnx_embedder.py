"""Any sentence model in ONNX form, from the Hugging Face hub or a folder."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import parse_qsl, urlencode

import numpy as np
from numpy.typing import NDArray

from toolvane.embedding.embedder import cause
from toolvane.embedding.runtime import Session, hub_file, map_on_cores
from toolvane.errors import ModelError, UsageError
from toolvane.extras import require
from toolvane.sources.source import StrPath
from toolvane.text import encodable

DEFAULT_FILE = "onnx/model.onnx"
MAX_TOKENS = 256

_INPUTS: dict[str, Callable[[Any], Sequence[int]]] = {
    "input_ids": lambda encoding: encoding.ids,
    "attention_mask": lambda encoding: encoding.attention_mask,
    "token_type_ids": lambda encoding: encoding.type_ids,
    "position_ids": lambda encoding: range(len(encoding)),
}


class OnnxEmbedder:
    """An ONNX model with its `tokenizer.json`. It needs the `onnx` extra.

    Args:
        model: A folder, or else a repository on the hub.
        file: The model's path in it. A folder may also have that file at its top.
        pooling: How the tokens' vectors become one, unless the model gives one itself.
        request_prefix: Put before each query, such as `query: ` for E5.
        text_prefix: Put before each tool's text, such as `passage: `.

    Raises:
        ModelError: The model cannot be found or loaded.
    """

    def __init__(
        self,
        model: StrPath,
        *,
        file: str = DEFAULT_FILE,
        pooling: Literal["mean", "cls"] = "mean",
        request_prefix: str = "",
        text_prefix: str = "",
    ) -> None:
        if pooling not in ("mean", "cls"):
            raise UsageError(f"pooling must be mean or cls, not {pooling!r}")
        with require("onnx", ModelError):
            from tokenizers import Tokenizer, Truncation

        folder = Path(model).expanduser().absolute()
        source = folder if folder.is_dir() else str(model)
        try:
            tokenizer = Tokenizer.from_file(str(_find(source, "tokenizer.json")))
            tokenizer.padding, tokenizer.truncation = None, Truncation(MAX_TOKENS)
            self._tokenizer = tokenizer.compile()
            self._session = _open(source, file)
        except Exception as error:  # The hub, tokenizers and onnxruntime share no base class.
            raise ModelError(f"cannot load the ONNX model {source}: {cause(error)}") from error
        if others := set(self._session.inputs) - _INPUTS.keys():
            raise ModelError(f"{source} is not a sentence model: it takes the input {min(others)}")
        outputs = self._session.outputs
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._pooling = pooling
        self._request_prefix, self._text_prefix = request_prefix, text_prefix

        options = {
            "file": file if file != DEFAULT_FILE else "",
            "pooling": pooling if pooling != "mean" else "",
            "request_prefix": request_prefix,
            "text_prefix": text_prefix,
        }
        query = urlencode({key: value for key, value in options.items() if value}, safe="/:")
        self.name = f"onnx:{source}?{query}".removesuffix("?")
        """All that is needed to load it again."""

    @classmethod
    def _from_name(cls, name: str) -> Self:
        """Load `onnx:MODEL`, which may end in options such as `?pooling=cls&file=model.onnx`."""
        model, _, query = name.removeprefix("onnx:").partition("?")
        try:
            return cls(model, **dict(parse_qsl(query, strict_parsing=True)))  # type: ignore[arg-type]
        except (TypeError, ValueError) as error:
            raise UsageError(f"{name} has a wrong option: {cause(error)}") from error

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return np.array(map_on_cores(self._embed, [self._text_prefix + text for text in texts]))

    def embed_requests(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one row for each query."""
        return np.array(map_on_cores(self._embed, [self._request_prefix + text for text in texts]))

    def _embed(self, text: str) -> NDArray[np.float32]:
        encoding = self._tokenizer.encode(encodable(text))
        inputs = {
            name: np.array([_INPUTS[name](encoding)], dtype=np.int64)
            for name in self._session.inputs
        }
        vector: NDArray[np.float32] = self._session.run(self._output, inputs)[0]
        if vector.ndim == 2:
            vector = vector[0] if self._pooling == "cls" else vector.mean(axis=0)
        return vector


def _open(source: Path | str, file: str) -> Session:
    model, weights = _find(source, file), f"{file}_data"
    try:
        return Session(model)
    except Exception as error:
        # A large model keeps its weights in a second file, which only loading it asks for.
        if isinstance(source, Path) or Path(weights).name not in str(error):
            raise
    hub_file(source, weights)
    return Session(model)


def _find(source: Path | str, name: str) -> Path:
    if isinstance(source, Path):
        for file in (source / name, source / Path(name).name):
            if file.is_file():
                return file
        raise FileNotFoundError(f"it has no {name}")
    return hub_file(source, name)
