"""Collects training data and validates, in worker processes."""
