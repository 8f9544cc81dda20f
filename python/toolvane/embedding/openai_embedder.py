"""Embeddings from OpenAI, or from any server with the same interface."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from toolvane.embedding.embedder import cause
from toolvane.errors import ModelError, UsageError
from toolvane.extras import require
from toolvane.masking import MASK

if TYPE_CHECKING:
    import httpx2
    import openai

# OpenAI's limits, which are in tokens. No token is shorter than a byte.
MAX_INPUTS = 2048
MAX_INPUT_BYTES = 8192
MAX_REQUEST_BYTES = 300_000
# A build that fails has to embed everything again, so it waits longer than the SDK would.
RETRIES = 6
# The SDK would keep a search waiting for ten minutes at each attempt.
QUERY_TIMEOUT_SECONDS = 30
QUERY_RETRIES = 2


class OpenAIEmbedder:
    """An embeddings endpoint, called through the `openai` SDK. It needs the `openai` extra.

    A catalog records the model and its dimensions, and a hash of the address, but never the key.

    Args:
        dimensions: Ask for shorter vectors, which `text-embedding-3` and later can give.
        base_url: By default `OPENAI_BASE_URL`, and else OpenAI's own.
        api_key: By default `OPENAI_API_KEY`.
        batch_size: The most texts for one request, for servers that take fewer than OpenAI.
    """

    def __init__(
        self,
        model: str = "text-embedding-3-small",
        *,
        dimensions: int | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        batch_size: int = MAX_INPUTS,
    ) -> None:
        if not model or batch_size < 1 or (dimensions is not None and dimensions < 1):
            raise UsageError("give a model's name, and dimensions and a batch size of at least 1")
        with require("openai", ModelError):
            import openai

        self.name = f"openai:{model}" + (f"?dimensions={dimensions}" if dimensions else "")
        """What a catalog records."""
        self._model, self._dimensions = model, dimensions or openai.omit
        self._batch_size = min(batch_size, MAX_INPUTS)
        transport = openai.DefaultHttpxClient(event_hooks={"response": [_stop_if_out_of_quota]})
        try:
            self._client = openai.OpenAI(
                base_url=base_url, api_key=api_key, max_retries=RETRIES, http_client=transport
            )
        except openai.OpenAIError as error:
            raise ModelError(f"cannot use {self.name}: {cause(error)}") from error
        # Without the login and the query, which may hold secrets.
        url = self._client.base_url
        place = f"{url.scheme}://{url.host}:{url.port or ''}{url.path.rstrip('/')}"
        self._endpoint_hash = hashlib.sha256(place.encode()).hexdigest()[:32]

    @classmethod
    def _from_name(cls, name: str) -> Self:
        """Make `openai:MODEL` or `openai:MODEL?dimensions=N`."""
        model, _, option = name.removeprefix("openai:").partition("?")
        dimensions = option.removeprefix("dimensions=")
        if option and not dimensions.isdecimal():
            raise UsageError(f"{name} has a wrong option: the only one is dimensions=N")
        return cls(model, dimensions=int(dimensions) if option else None)

    def __call__(self, texts: Sequence[str]) -> NDArray[np.float32]:
        return self._embed_all(self._client, texts)

    def embed_requests(self, texts: Sequence[str]) -> NDArray[np.float32]:
        """Return one row for each query. Somebody is waiting, so it gives up sooner."""
        client = self._client.with_options(timeout=QUERY_TIMEOUT_SECONDS, max_retries=QUERY_RETRIES)
        return self._embed_all(client, texts)

    def _embed_all(self, client: "openai.OpenAI", texts: Sequence[str]) -> NDArray[np.float32]:
        import openai

        try:
            return np.array([row for it in self._batches(texts) for row in self._embed(client, it)])
        except openai.APIError as error:
            raise ModelError(f"{self.name} failed: {self._explain(error)}") from error
        # The SDK does not check a reply, and a wrong address may well answer with a web page.
        except (AttributeError, TypeError, ValueError) as error:
            raise ModelError(f"{self.name} gave a reply that holds no vectors") from error

    def _batches(self, texts: Sequence[str]) -> Iterator[list[str]]:
        batch: list[str] = []
        room = MAX_REQUEST_BYTES
        for text in texts:
            # An empty input is refused.
            cut = text.encode(errors="replace")[:MAX_INPUT_BYTES] or b" "
            if len(batch) == self._batch_size or len(cut) > room:
                yield batch
                batch, room = [], MAX_REQUEST_BYTES
            batch.append(cut.decode(errors="ignore"))
            room -= len(cut)
        if batch:
            yield batch

    def _embed(self, client: "openai.OpenAI", batch: list[str]) -> NDArray[np.float32]:
        reply = client.embeddings.create(
            model=self._model, input=batch, dimensions=self._dimensions
        )
        if len(reply.data) != len(batch):
            raise ModelError(f"{self.name} gave {len(reply.data)} vectors for {len(batch)} texts")
        in_order = sorted(reply.data, key=lambda item: item.index or 0)
        return np.array([item.embedding for item in in_order], dtype=np.float32)

    def _explain(self, error: "openai.APIError") -> str:
        if "insufficient_quota" in (error.type, error.code):
            return "the account is out of quota; check its plan and billing"
        # Some servers repeat the key that they refuse.
        return cause(error).replace(self._client.api_key or "\0", MASK)


def _stop_if_out_of_quota(response: "httpx2.Response") -> None:
    """The SDK retries every 429, but waiting does not pay a bill."""
    if response.status_code == 429 and b"insufficient_quota" in response.read():
        response.headers["x-should-retry"] = "false"
