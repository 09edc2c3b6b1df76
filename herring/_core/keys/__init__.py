"""The key table, and the one loop that finds keys, locks and checks again."""
