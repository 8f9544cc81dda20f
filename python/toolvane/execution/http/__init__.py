"""Sending one HTTP request: the SSRF guard, connection pools, redirects and backoff."""
