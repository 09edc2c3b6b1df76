"""Ziftawi's Tree, solved on `IntTreap`."""
