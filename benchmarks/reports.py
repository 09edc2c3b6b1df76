"""Forest's reports against NumPy, which goes level by level, and has its index and depths already."""

import pickle
import sys
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.forest import HOSTILE_SHAPES, SHAPES
from benchmarks.measure import Comparison, Entrant
from herring import Forest

TARGET_SIZES = [10**6]
FILL = -1


class Hierarchy:
    """A row for each node, in any order. `levels` has the rows at each depth."""

    def __init__(self, ids: Any, parents: Any) -> None:
        self.ids, self.parents, self.index = ids, parents, pd.Index(ids)
        depths = Forest(ids, ids[parents]).depth_many(ids)
        self.levels = [np.flatnonzero(depths == depth) for depth in range(depths.max() + 1)]
        self.above = [parents[rows] for rows in self.levels]

    def rollup(self, ids: Any, values: Any) -> Any:
        totals = np.bincount(self.index.get_indexer(ids), values, len(self.ids))
        for rows, above in zip(self.levels[:0:-1], self.above[:0:-1], strict=True):
            np.add.at(totals, above, totals[rows])
        return totals

    def inherit_sums(self, ids: Any, values: Any) -> Any:
        totals = np.bincount(self.index.get_indexer(ids), values, len(self.ids))
        for rows, above in zip(self.levels[1:], self.above[1:], strict=True):
            totals[rows] += totals[above]
        return totals

    def inherit_nearest(self, ids: Any, values: Any) -> Any:
        found = np.full(len(self.ids), float(FILL))
        found[self.index.get_indexer(ids)] = values
        for rows, above in zip(self.levels[1:], self.above[1:], strict=True):
            own = found[rows]
            found[rows] = np.where(own == FILL, found[above], own)
        return found

    def level_columns(self) -> Any:
        table = np.full((len(self.ids), len(self.levels)), FILL)
        for depth, (rows, above) in enumerate(zip(self.levels, self.above, strict=True)):
            table[rows, :depth] = table[above, :depth]
            table[rows, depth] = self.ids[rows]
        return table


def shuffled(parents: Any, ids: Any) -> tuple[Any, Any]:
    """The ids and their parents' rows, in a random order."""
    order = np.random.default_rng(2).permutation(len(ids))
    return ids, order.argsort()[parents[order]]


def comparisons(size: int) -> Iterator[Comparison]:
    rng = np.random.default_rng(3)
    ids, parents = shuffled(SHAPES["a random tree"](size), rng.permutation(8 * size)[:size])
    forest, hierarchy = Forest(ids, ids[parents]), Hierarchy(ids, parents)
    facts, values = rng.choice(ids, size), rng.integers(1, 99, size) / 4

    def in_rows(table: dict[str, Any], fill: int) -> list[float]:
        return pd.Series(table["value"], table["id"]).reindex(ids, fill_value=fill).tolist()

    def race(
        call: str, ours: Callable[..., Any], theirs: Callable[..., Any], fill: int
    ) -> Iterator[Comparison]:
        rival = Entrant("NumPy", list, lambda *_: theirs(facts, values), 1, lambda _, got: got.tolist())
        for work, options in (call, {}), (f"{call}, with `keys`", {"keys": ids, "fill": fill}):
            entrant = Entrant(
                "herring", list, lambda *_, given=options: ours(**given), 1, lambda _, got: in_rows(got, fill)
            )
            yield Comparison(work, entrant, rival, 1)

    yield from race("`rollup`", lambda **given: forest.rollup(facts, values, **given), hierarchy.rollup, 0)
    for how, theirs, fill in ("sum", hierarchy.inherit_sums, 0), ("nearest", hierarchy.inherit_nearest, FILL):
        yield from race(
            f"`inherit`, {how}",
            lambda how=how, **given: forest.inherit(facts, values, how, **given),
            theirs,
            fill,
        )

    rival = Entrant("NumPy", list, lambda *_: hierarchy.level_columns(), 1, lambda _, got: got.tobytes())
    for work, vs in ("`levels()`", None), ("`levels(vs)`", ids):
        rows = slice(None) if vs is ids else pd.Index(list(forest)).get_indexer(ids)
        ours = Entrant(
            "herring",
            list,
            lambda *_, vs=vs: forest.levels(vs, fill=FILL),
            1,
            lambda _, table, rows=rows: np.column_stack(list(table.values()))[rows].tobytes(),
        )
        yield Comparison(work, ours, rival, 1)

    as_many = np.ones(sys.getsizeof(forest.copy()), "u1")
    ours = Entrant("herring", list, lambda *_: forest.copy(), 1)
    yield Comparison(
        "`copy`",
        ours,
        Entrant("NumPy, as many bytes", list, lambda *_: as_many.copy(), 1),
        1 / 6,
        lambda: forest,
    )


def after_a_move(call: Callable[[Any, Any], object], rows: int | None = None) -> Callable[[Any, Any], object]:
    return lambda forest, ids: (forest.move(ids[0], forest.parent(ids[0])), call(forest, ids[:rows]))


CALLS: dict[str, Callable[[Any, Any], object]] = {
    "`rollup`": lambda forest, ids: forest.rollup(ids, np.ones(len(ids)), keys=ids),
    "`inherit`": lambda forest, ids: forest.inherit(ids, np.ones(len(ids)), keys=ids),
    "six `levels`": lambda forest, ids: forest.levels(ids, max_depth=5, fill=ids[0]),
    "`set_value_many`": lambda forest, ids: forest.set_value_many(ids, 1),
    "`spanned`": lambda forest, ids: forest.spanned(ids),
}
HOSTILE_CALLS = *CALLS, "`from_edges`", "loading a pickle"
HOSTILE_FORESTS = [*HOSTILE_SHAPES, "a random tree of strings"]


def seconds_of(call: Callable[..., object], *arguments: object) -> float:
    rounds, began = 0, time.perf_counter()
    while not rounds or time.perf_counter() < began + 0.1:
        call(*arguments)
        rounds += 1
    return (time.perf_counter() - began) / rounds


def hostile_seconds(shape: str, size: int) -> Iterator[tuple[float, ...]]:
    """Each of CALLS follows a move, and is for every node, and then for ten."""
    ids = np.random.default_rng(5).permutation(size)
    ids = np.char.add("node-", ids.astype(str)).astype(object) if shape.endswith("strings") else ids
    ids, parents = shuffled(HOSTILE_SHAPES[shape.removesuffix(" of strings")](size), ids)
    forest, branches = Forest(ids, ids[parents]), parents != np.arange(size)
    forest.sum(ids[0])
    for call in CALLS.values():
        yield seconds_of(after_a_move(call), forest, ids), seconds_of(after_a_move(call, 10), forest, ids)
    yield (seconds_of(Forest.from_edges, ids[branches], ids[parents[branches]]),)
    yield (seconds_of(pickle.loads, pickle.dumps(forest)),)
