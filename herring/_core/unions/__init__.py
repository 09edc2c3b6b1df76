"""PersistentDSU and KeyedDSU."""

EXPORTS = ("checks", "history", "linkage", "timeline")
