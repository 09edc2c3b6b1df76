"""The key table, lookups of single keys and of columns, and the base of the structures that have keys."""
