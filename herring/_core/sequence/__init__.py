"""The treaps."""

EXPORTS = ("checks", "numbers", "tracked")
