"""De-duplicates a table of people from scored pairs. Needs pandas, SciPy and matplotlib.

python examples/deduplicate.py [PICTURE]
"""

import sys
from difflib import SequenceMatcher
from itertools import combinations, product
from random import Random

import pandas as pd
from matplotlib.figure import Figure
from scipy.cluster.hierarchy import dendrogram

from herring import Components

THRESHOLD = 0.85
PEOPLE = product(["Marianne", "Josephine", "Christopher"], ["Lindqvist", "Okonkwo", "Fairweather"])


def invent_records() -> pd.DataFrame:
    """Each person three times, with a letter dropped from some."""
    rng, names = Random(1), []
    for name in [*map(" ".join, PEOPLE)] * 3:
        slip = rng.randrange(len(name) + 5)
        names.append(name[:slip] + name[slip + 1 :])
    return pd.DataFrame({"id": [f"r{number}" for number in range(len(names))], "name": names})


def score_pairs(records: pd.DataFrame) -> pd.DataFrame:
    """Stands in for a record-linkage model."""
    rows = [
        (first.id, second.id, round(SequenceMatcher(None, first.name, second.name).ratio(), 2))
        for first, second in combinations(records.itertuples(), 2)
    ]
    return pd.DataFrame(rows, columns=["a", "b", "score"]).query("score >= 0.6")


def draw(people: Components[str], names: list[str], path: str) -> None:
    figure = Figure(figsize=(7, 6), layout="constrained")
    axes = figure.subplots()
    matrix = people.linkage(height=lambda score: 1 - score, fill=0.5)
    dendrogram(matrix, labels=names, orientation="right", color_threshold=1 - THRESHOLD, ax=axes)
    axes.axvline(1 - THRESHOLD, color="grey", linestyle=":")
    axes.set_xlabel(f"1 - score; the dotted line is the threshold, a score of {THRESHOLD}")
    figure.savefig(path)


def main(picture: str = "dendrogram.png") -> None:
    records = invent_records()
    pairs = score_pairs(records)
    is_late = pairs.b.isin(records.id[18:])
    early, late = pairs[~is_late], pairs[is_late]

    people = Components(early.a, early.b, early.score, descending=True, keys=records.id[:18])
    print(f"{len(people)} records, {people.count(THRESHOLD)} people")

    people.add_edges(late.a, late.b, late.score)  # clusters keep their labels as records join them
    records["cluster"] = people.labels(THRESHOLD, keys=records.id)
    print(records[records.cluster == "r0"].to_string(index=False))

    people.add_edge("r9", "r4", 0.99)  # say that two people shared a telephone number
    print("why r0 matches r13:", people.path("r0", "r13"))
    people.remove_edge("r9", "r4")
    print("once that pair is rejected:", people.connected("r0", "r13", THRESHOLD))

    draw(people, records.set_index("id").name[list(people)].tolist(), picture)
    print(f"{len(people)} records, {people.count(THRESHOLD)} people")


if __name__ == "__main__":
    main(*sys.argv[1:])
