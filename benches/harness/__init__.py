"""What benchmarks share: the corpus, process measurement and the peer."""
