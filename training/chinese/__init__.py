"""Deriving the parts of the Chinese glossary that are not in `terms.txt`."""
