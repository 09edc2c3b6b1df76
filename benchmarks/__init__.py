"""herring against its rivals: `python -m benchmarks`."""
