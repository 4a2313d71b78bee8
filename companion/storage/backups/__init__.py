"""Backups, restoring them, and carrying on after damage. docs/build/data.md describes them."""
