"""Results that are too large or too binary for a model: kept by handle, previewed and read."""
