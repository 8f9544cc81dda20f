"""Bytes as text, and text that can be sent and stored."""

from toolvane import _core


def decode(content: bytes, label: str | None = None, *, partial: bool = False) -> str | None:
    """The text, read as a browser would: by its byte order mark, else by `label`, else as UTF-8.

    None if it does not decode. With `partial`, a character that the end cuts in two is left out.
    """
    return _core.decode_text(content, label, partial)


def encodable(text: str) -> str:
    """`text` with `?` for each lone surrogate, as in a file name that is not UTF-8."""
    return text.encode(errors="replace").decode()
