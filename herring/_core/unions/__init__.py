"""PersistentDSU and KeyedDSU."""

EXPORTS = ("checks", "dsu", "history", "timeline")
