"""Continues from a policy, and adapts it to recorded episodes."""
