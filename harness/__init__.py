"""Fixtures that the tests and the benchmarks share."""
