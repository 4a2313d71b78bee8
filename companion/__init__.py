"""Igloo Companion's server side. Only the names in `companion.rules.__all__` are public."""

__all__ = ["rules"]
