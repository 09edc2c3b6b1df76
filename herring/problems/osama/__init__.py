"""Osama-utiful Components, solved on `PersistentDSU`."""
