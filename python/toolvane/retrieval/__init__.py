"""Catalogs of tools, and finding the right one in them."""

from toolvane.retrieval.catalog import Catalog
from toolvane.retrieval.results import BuildReport, CatalogInfo, Hit, Server, Skipped

__all__ = ["BuildReport", "Catalog", "CatalogInfo", "Hit", "Server", "Skipped"]
