"""Texts as vectors: the static embeddings in the wheel, MiniLM, and users' own embedders."""
