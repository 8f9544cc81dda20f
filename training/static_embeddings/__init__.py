"""Distilling MiniLM into one vector for each WordPiece token."""
