"""Typed configuration, read from YAML."""
