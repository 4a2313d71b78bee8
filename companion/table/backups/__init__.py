"""Backups, restoring them, and carrying on after damage. docs/data.md describes them."""
