"""Tools for agent frameworks. Each module is named after one, and needs its extra."""
