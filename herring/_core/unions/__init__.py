"""PersistentDSU and KeyedDSU."""
