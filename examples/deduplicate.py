"""Finds names that are probably one company, and reads the clusters at several thresholds."""

from difflib import SequenceMatcher
from itertools import combinations

from herring import KeyedDSU

NAMES = ["Acme Ltd", "ACME Ltd.", "Acme Limited", "Globex", "Globex Corp", "Globex Corp.", "Initech"]


def distance(first: str, second: str) -> float:
    return round(1 - SequenceMatcher(None, first.lower(), second.lower()).ratio(), 2)


clusters: KeyedDSU[str] = KeyedDSU(NAMES)
# The distance plays the part of time, so the closest pairs go first.
for first, second in sorted(combinations(NAMES, 2), key=lambda pair: distance(*pair)):
    clusters.union(first, second, time=distance(first, second))

for threshold in 0.0, 0.1, 0.3:
    print(f"within {threshold}:", [group for group in clusters.groups(at=threshold) if len(group) > 1])
print("Globex meets Globex Corp. at", clusters.joined_at("Globex", "Globex Corp."))
