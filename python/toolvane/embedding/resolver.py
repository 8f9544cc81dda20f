"""Which embedder a catalog uses: the one that was given, the one that it records, or MiniLM.

Nothing heavy is imported until one is needed: numpy takes longer than the rest together.
"""

from typing import TYPE_CHECKING, Any

from toolvane import forks
from toolvane.errors import ModelError, UsageError
from toolvane.sources.source import StrPath

if TYPE_CHECKING:
    from toolvane.embedding.embedder import Embedder, ValidatedEmbedder

SCHEMES = ("onnx:", "openai:")


class EmbedderResolver:
    """Picks the embedder from the user's arguments and the stored name, and loads it once."""

    def __init__(self, embedder: "Embedder | str | None", model: StrPath | None = None) -> None:
        is_named = isinstance(embedder, str) and embedder.startswith(SCHEMES)
        if not (embedder is None or is_named or callable(embedder)):
            raise UsageError(
                "an embedder is a function, or onnx:REPOSITORY, onnx:FOLDER or openai:MODEL, "
                f"not {embedder!r}"
            )
        if embedder is not None and model is not None:
            raise UsageError("give `model`, a folder that holds MiniLM, or `embedder`, not both")
        self._given, self._model = embedder, model
        self._loaded: dict[str, Embedder] = {}
        self._default: ValidatedEmbedder | None = None
        self._loading = forks.lock()

    @property
    def arguments(self) -> dict[str, Any]:
        """What it was made from, by keyword."""
        return {"embedder": self._given, "model": self._model}

    def endpoint_is_unknown(self, recorded: str | None, endpoint: str | None) -> bool:
        """Whether the recorded embedder is a service, and nothing says where it is."""
        return self._given is None and endpoint is None and (recorded or "").startswith("openai:")

    def for_indexing(
        self, recorded: str | None, endpoint: str | None = None
    ) -> "ValidatedEmbedder | None":
        """Return what embeds new tools, or None for the static embeddings or a missing function.

        Raises:
            ModelError: Texts would go to another endpoint than the one with the hash `endpoint`.
        """
        if self.endpoint_is_unknown(recorded, endpoint):
            raise ModelError(
                f"the catalog does not record which endpoint of {recorded} embedded it: check "
                f"OPENAI_BASE_URL, and build it again with {recorded} given as the embedder"
            )
        embedder = recorded if self._given is None else self._given
        if embedder is None or (isinstance(embedder, str) and not embedder.startswith(SCHEMES)):
            return None
        from toolvane.embedding.embedder import validated

        if not isinstance(embedder, str):
            return validated(embedder)
        # A name says nothing of the endpoint, which then comes from the environment.
        chosen = validated(self._load(embedder))
        if endpoint and chosen.endpoint not in (None, endpoint):
            # The caller may yet set the variable.
            self._loaded.pop(embedder, None)
            raise ModelError(
                f"the stored vectors come from another endpoint than {embedder} would use now, so "
                "nothing was sent: set OPENAI_BASE_URL to that one, or give "
                "OpenAIEmbedder(base_url=...) as `embedder`"
            )
        return chosen

    def for_queries(self, recorded: str | None, endpoint: str | None) -> "ValidatedEmbedder":
        """Return what embeds queries.

        Raises:
            ModelError: That would not be what embedded the tools.
        """
        if recorded is None and self._given is not None:
            raise ModelError("the catalog was built without an embedder, so it cannot take one")
        if recorded is None:
            return self.given_or_default()
        if chosen := self.for_indexing(recorded, endpoint):
            return chosen
        raise ModelError(
            f"the catalog was embedded by the function {recorded}; "
            "give it to Catalog.open as `embedder`"
        )

    def given_or_default(self) -> "ValidatedEmbedder":
        """Return the embedder that was given, or else MiniLM."""
        if given := self.for_indexing(None):
            return given
        if self._default is None:
            from toolvane.embedding.minilm import search_embedder

            self._default = search_embedder(self._model)
        return self._default

    def _load(self, name: str) -> "Embedder":
        from toolvane.embedding.onnx_embedder import OnnxEmbedder
        from toolvane.embedding.openai_embedder import OpenAIEmbedder

        with self._loading:
            if name not in self._loaded:
                kind = OnnxEmbedder if name.startswith("onnx:") else OpenAIEmbedder
                self._loaded[name] = kind._from_name(name)
            return self._loaded[name]
