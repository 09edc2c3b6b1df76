"""The treaps."""
