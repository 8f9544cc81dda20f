"""What changed between two versions of some tools, and which tools are poor."""
