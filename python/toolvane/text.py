"""Text that can be sent and stored."""


def encodable(text: str) -> str:
    """`text` with `?` for each lone surrogate, as in a file name that is not UTF-8."""
    return text.encode(errors="replace").decode()
