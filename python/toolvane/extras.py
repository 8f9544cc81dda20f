"""Importing the packages that only an extra installs."""

from collections.abc import Iterator
from contextlib import contextmanager

from toolvane.errors import ToolvaneError

# As pyproject.toml has them.
REQUIREMENTS = {
    "anthropic": "anthropic>=2",
    "gemini": "google-genai>=3",
    "langchain": "langchain>=1.7",
    "onnx": "tokenizers>=1",
    "openai": "openai>=3",
    "openai-agents": "openai-agents>=0.30",
    "pydantic-ai": "pydantic-ai-slim>=2.84",
    "ray": "ray>=2.50",
}


@contextmanager
def require(extra: str, failure: type[ToolvaneError]) -> Iterator[None]:
    """Turn a failed import into `failure`, with the command that installs the extra."""
    try:
        yield
    except ImportError as error:
        # Not `toolvane[extra]`, for which pip may turn to whoever has that name on PyPI.
        raise failure(
            f'this needs the `{extra}` extra: run `pip install "{REQUIREMENTS[extra]}"`, or '
            f'`pip install ".[{extra}]"` in a clone of toolvane'
        ) from error
