"""Times what users call. `python -m benchmarks.timing` prints one table."""
