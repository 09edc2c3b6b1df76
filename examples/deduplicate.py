"""Links two files of records, from scored pairs to a cluster column. Needs pandas, pyarrow and matplotlib."""

import pickle
from argparse import ArgumentParser
from difflib import SequenceMatcher
from itertools import product
from pathlib import Path
from random import Random

import pandas as pd
from matplotlib.figure import Figure

from herring import Components

FIRST = ["Maria", "Marian", "Marianne", "Josef", "Josefine", "Christa", "Christian", "Ana", "Anna", "Hanna"]
LAST = ["Lind", "Lindqvist", "Lundqvist", "Okonkwo", "Okonjo", "Fairweather", "Meyer", "Maier"]
TOWNS = 5
NAME = ["cluster_source", "cluster_row"]


def invent_file(source: str, seed: int) -> pd.DataFrame:
    """Most of the people, once each, and often with a letter dropped. Only a reviewer would know `person`."""
    rng, rows = Random(seed), []
    people = list(enumerate(product(FIRST, LAST, range(TOWNS))))
    for person, (first, last, town) in rng.sample(people, len(people) * 4 // 5):
        name, slip = f"{first} {last}", rng.randrange(25)
        rows.append((source, len(rows), name[:slip] + name[slip + 1 :], town, person))
    return pd.DataFrame(rows, columns=["source", "row", "name", "town", "person"]).set_index(
        ["source", "row"]
    )


def score_pairs(records: pd.DataFrame) -> pd.DataFrame:
    """Stands in for a record-linkage model. It compares the two files' records within each town."""
    sides = (records.loc[[source]].assign(id=lambda side: list(side.index)) for source in ("crm", "billing"))
    pairs = pd.merge(*sides, on="town", suffixes=("_a", "_b"))
    names = zip(pairs.name_a, pairs.name_b, strict=True)
    pairs["score"] = [round(SequenceMatcher(None, *pair).ratio(), 2) for pair in names]
    return pairs.query("score >= 0.8")


def choose_threshold(people: Components, sample: pd.DataFrame, picture: str) -> float:
    """The one with the best F1 score. Of the rows that tie in weight, the last is that threshold's."""
    merges = pd.DataFrame(people.merges(truth=(sample.index, sample.person)))
    curve = merges.groupby("weight")[["precision", "recall"]].last()
    best = (curve.precision * curve.recall / (curve.precision + curve.recall)).idxmax()
    figure = Figure(figsize=(7, 3.5), layout="constrained")
    axes = curve.plot(ax=figure.subplots(), xlabel="threshold", marker=".")
    axes.axvline(best, color="grey", linestyle=":")
    figure.savefig(picture)
    return best


def main(picture: str, parquet: str) -> None:
    # 1. Both files number their rows from 0, so an id is (source, row).
    records = pd.concat([invent_file("crm", 1), invent_file("billing", 2)])
    pairs = score_pairs(records)
    known = records[records.town < TOWNS - 1]  # the last town's records come late
    early, late = pairs[pairs.town < TOWNS - 1], pairs[pairs.town == TOWNS - 1]
    matches = Components(early.id_a, early.id_b, early.score, descending=True, keys=known.index)

    # 2. Reviewers have rejected some pairs, and neither file has anyone twice.
    rejected = early[early.person_a != early.person_b].nlargest(20, "score")
    apart = rejected.id_a, rejected.id_b
    people = matches.constrained(apart=apart, one_per=(known.index, known.index.get_level_values("source")))

    # 3. Someone has worked out who is who in one town. With the rules, a looser threshold is safe.
    threshold = choose_threshold(people, known[known.town == 0], picture)
    before, after = matches.sizes(threshold)[0], people.sizes(threshold)[0]
    print(f"at {threshold}, the rules cut the largest cluster from {before} records to {after}")

    # 4. The weak links that would glue the most together are the first to review.
    bridges = pd.DataFrame(matches.bridges(threshold)).eval("pairs_joined = u_side * v_side")
    print("the first links to review:")
    print(bridges.sort_values(["pairs_joined", "weight"], ascending=[False, True]).head(3))

    # 5. `people` takes no new edges, so the late ones go to `matches`.
    matches.add_edges(late.id_a, late.id_b, late.score)
    matches.add_many(records.index)  # some are in no pair
    people = matches.constrained(
        apart=apart, one_per=(records.index, records.index.get_level_values("source"))
    )
    print("rejected pairs that are still joined:", people.connected_many(*apart).sum())

    # 6. A cluster's name is a record's id, so it takes two columns.
    records[NAME] = people.labels(threshold, keys=records.index).tolist()
    records.to_parquet(parquet)
    Path(parquet).with_suffix(".pickle").write_bytes(pickle.dumps((matches, apart, threshold)))
    print("wrote", picture, "and", parquet)
    print(f"{len(records)} records, {people.count(threshold)} clusters")
    next_day(parquet, records.index[::40], pairs.iloc[::25].assign(score=0.5))


def next_day(parquet: str, deleted: pd.Index, rescored: pd.DataFrame) -> None:
    """Loads the graph, deletes and rescores, and lists the records whose cluster has changed."""
    records = pd.read_parquet(parquet)
    matches, apart, threshold = pickle.loads(Path(parquet).with_suffix(".pickle").read_bytes())
    yesterday = records.index, pd.MultiIndex.from_frame(records[NAME])
    matches.set_weights(rescored.id_a, rescored.id_b, rescored.score)
    matches.remove_many(deleted)

    left = records.drop(deleted)
    sources = left.index, left.index.get_level_values("source")
    people = matches.constrained(apart=apart, one_per=sources, missing_ok=True)
    names = people.labels(threshold, keys=left.index, previous=yesterday).tolist()
    changed = left[(left[NAME] != pd.DataFrame(names, left.index, NAME)).any(axis=1)]
    print(changed[["name", "town"]])
    print(f"the next day, {len(deleted)} records have gone and {len(changed)} are in another cluster")


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument(
        "picture", nargs="?", default="precision_recall.png", help="to write; by default %(default)s"
    )
    parser.add_argument(
        "parquet", nargs="?", default="people.parquet", help="to write; by default %(default)s"
    )
    main(**vars(parser.parse_args()))
