"""Recorded episodes in other programs' formats."""
