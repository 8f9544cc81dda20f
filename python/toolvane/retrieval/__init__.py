"""Catalogs of tools, and finding the right one in them."""

from toolvane.retrieval.catalog import Catalog
from toolvane.retrieval.hits import Explanation, Hit, ServerHit
from toolvane.retrieval.results import BuildReport, CatalogInfo, Server

__all__ = [
    "BuildReport",
    "Catalog",
    "CatalogInfo",
    "Explanation",
    "Hit",
    "Server",
    "ServerHit",
]
