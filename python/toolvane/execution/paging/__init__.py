"""Lists that come in pages: whether there is more, how to get it, and joining the pages."""
