"""The Rust extension. Private: only the package itself calls it."""

__version__: str
