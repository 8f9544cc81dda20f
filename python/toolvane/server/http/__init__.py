"""The HTTP server: the JSON API, its guards and its metrics."""
