"""The contest problems, one folder each. Only their commands are public."""

_NAMES = ("fallacy", "osama", "ziftawi")
