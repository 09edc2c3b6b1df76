"""Hierarchies and samplers by the column: against pandas' search for the ids, and a sum tree in NumPy."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.forest import SHAPES
from benchmarks.measure import Comparison, Entrant
from herring import FloatTreap, Forest

TARGET_SIZES = [10**6]
ID_KINDS: dict[str, Callable[[int], Any]] = {
    "shuffled `0..n-1`": lambda size: np.random.default_rng(2).permutation(size),
    "random 64-bit ids": lambda size: np.random.default_rng(2).integers(2**62, size=size),
}


def forest_comparisons(size: int, kind: str) -> Iterator[Comparison]:
    """Facts about any node of a random tree, so a few have no ancestor at depth 2."""
    nodes, rng = size // 5, np.random.default_rng(3)
    ids, parents, rows = ID_KINDS[kind](nodes), SHAPES["a random tree"](nodes), rng.integers(nodes, size=size)
    forest, index, facts, values = (
        Forest(ids, ids[parents]),
        pd.Index(ids),
        ids[rows],
        rng.integers(99, size=size),
    )
    rival = Entrant("`get_indexer`", list, lambda *_: index.get_indexer(facts), 1)

    def totals() -> dict[int, int]:
        sums, counts = np.bincount(rows, values, nodes).tolist(), np.bincount(rows, None, nodes).tolist()
        for node in range(nodes - 1, 0, -1):
            sums[parents[node]] += sums[node]
            counts[parents[node]] += counts[node]
        return {key: total for key, total, count in zip(ids.tolist(), sums, counts, strict=True) if count}

    def tops() -> list[Any]:
        depths, found = [0] * nodes, [None] * nodes
        for node, parent in enumerate(parents.tolist()[1:], 1):
            depths[node] = depths[parent] + 1
            found[node] = ids[node] if depths[node] == 2 else found[parent]
        return [found[row] for row in rows.tolist()]

    ours = Entrant(
        "herring", list, lambda *_: forest.ancestor_at_many(facts, 2), 1, lambda _, got: got.tolist()
    )
    yield Comparison(f"`ancestor_at_many`, {kind}", ours, rival, 1 / 2, tops)
    ours = Entrant(
        "herring",
        list,
        lambda *_: forest.rollup(facts, values),
        1,
        lambda _, table: dict(zip(table["id"].tolist(), table["value"].tolist(), strict=True)),
    )
    yield Comparison(f"`rollup`, {kind}", ours, rival, 1 / 2, totals)


class SumTree:
    """With the calls of a FloatTreap. Node i has the children 2i and 2i + 1."""

    def __init__(self, priorities: Any) -> None:
        self.size, self.levels = len(priorities), len(priorities).bit_length() - 1
        self.sums = np.zeros(2 * self.size)
        self[np.arange(self.size)] = priorities

    def sum(self) -> Any:
        return self.sums[1]

    def bisect_sum_many(self, totals: Any) -> Any:
        nodes = np.ones(len(totals), np.intp)
        for _ in range(self.levels):
            nodes <<= 1
            left = self.sums.take(nodes)
            goes_right = totals >= left
            totals -= left * goes_right
            nodes += goes_right
        return nodes - self.size

    def __getitem__(self, indices: Any) -> Any:
        return self.sums.take(indices + self.size)

    def __setitem__(self, indices: Any, priorities: Any) -> None:
        nodes, lefts, rights = indices + self.size, self.sums[::2], self.sums[1::2]
        self.sums[nodes] = priorities
        for _ in range(self.levels):
            nodes >>= 1
            self.sums[nodes] = lefts[nodes] + rights[nodes]


def replay_comparison(size: int, batch: int, target: float) -> Comparison:
    """Whole priorities, so that both sides draw the very same batches."""
    rng, rounds = np.random.default_rng(4), 100_000 // batch
    start, draws = rng.integers(1, 1000, 1 << size.bit_length()).astype(float), rng.random((rounds, batch))
    updates = rng.integers(1, 1000, (rounds, batch)).astype(float)

    def replay(buffer: Any, _: int) -> float:
        seen = 0.0
        for fractions, priorities in zip(draws, updates, strict=True):
            indices = buffer.bisect_sum_many(fractions * buffer.sum())
            seen += buffer[indices].sum()
            buffer[indices] = priorities
        return seen

    def summed_treap() -> FloatTreap:
        (treap := FloatTreap(start)).sum()
        return treap

    ours = Entrant("herring", summed_treap, replay, rounds)
    rival = Entrant("a sum tree in NumPy", lambda: SumTree(start), replay, rounds)
    return Comparison(f"a replay buffer: draw {batch:,}, read and set them", ours, rival, 1 / target)


def comparisons(size: int) -> Iterator[Comparison]:
    for kind in ID_KINDS:
        yield from forest_comparisons(size, kind)
    yield replay_comparison(size, 256, 1)
    yield replay_comparison(size, 4096, 1.5)


def after_an_edit(call: Callable[[Any, Any], object]) -> Callable[[Any, Any], object]:
    return lambda forest, nodes: (forest.set_length(1, 1), call(forest, nodes[:10]))


HOSTILE_CALLS: dict[str, Callable[[Any, Any], object]] = {
    "`ancestor_at_many`": lambda forest, nodes: forest.ancestor_at_many(nodes, 1),
    "`ancestor_at_many` of ten": after_an_edit(lambda forest, nodes: forest.ancestor_at_many(nodes, 1)),
    "`rollup`": lambda forest, nodes: forest.rollup(nodes, nodes),
    "`rollup` of ten": after_an_edit(lambda forest, nodes: forest.rollup(nodes, nodes)),
    "`spanned`": lambda forest, nodes: forest.spanned(nodes),
    "`spanned` of ten": after_an_edit(lambda forest, nodes: forest.spanned(nodes)),
    "`move_many`": lambda forest, nodes: forest.move_many(nodes, nodes // 2),
}


def hostile_seconds(shape: str, size: int) -> Iterator[float]:
    """Of every node but the root, in any order; or of ten of them, after an edit."""
    forest, nodes = (
        Forest(np.arange(size), SHAPES[shape](size)),
        np.random.default_rng(5).permutation(size - 1) + 1,
    )
    forest.sum(0)
    for call in HOSTILE_CALLS.values():
        rounds, began = 0, time.perf_counter()
        while not rounds or time.perf_counter() < began + 0.1:
            call(forest, nodes)
            rounds += 1
        yield (time.perf_counter() - began) / rounds
