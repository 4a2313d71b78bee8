"""The Ice Giant: what it hears and where it stakes. The method is in docs/develop/giant-mind.md."""
