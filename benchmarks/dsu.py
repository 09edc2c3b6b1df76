"""PersistentDSU and KeyedDSU against fast-unionfind and SciPy's DisjointSet."""

import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import count, islice
from typing import Any

import numpy as np
import pandas as pd
from fast_unionfind import unionfind
from scipy.cluster.hierarchy import DisjointSet
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from benchmarks.measure import Comparison, Entrant, Footprint, Scaling, calling, draws
from herring import KeyedDSU, PersistentDSU

TARGET_SIZES = [10**6]


def after_unions(dsu: Any, method: str, us: Sequence[Any], vs: Sequence[Any]) -> Any:
    unite = getattr(dsu, method)
    for u, v in zip(us, vs, strict=True):
        unite(u, v)
    return dsu


def labels_by_scipy(size: int, us: Sequence[int], vs: Sequence[int]) -> Any:
    return connected_components(coo_array((np.ones(len(us)), (us, vs)), shape=(size, size)))[1]


def connected_at(size: int, edges: Any, queries: Sequence[list[int]], calls: int) -> list[bool]:
    """Goes through the queries in order of time, on a union-find without a history."""
    (firsts, seconds, times), pairs = queries, zip(*np.asarray(edges).tolist(), strict=True)
    plain, answers, clock = unionfind(size), [False] * calls, 0
    for query in sorted(range(calls), key=times.__getitem__):
        for u, v in islice(pairs, times[query] - clock):
            plain.unite(u, v)
        answers[query], clock = plain.connected(firsts[query], seconds[query]), times[query]
    return answers


def comparisons(size: int) -> Iterator[Comparison]:
    us, vs, firsts, seconds, times = (draws(size, size, seed) for seed in range(5))
    ours = after_unions(PersistentDSU(size), "union", us, vs)
    fast = after_unions(unionfind(size), "unite", us, vs)
    plain = after_unions(DisjointSet(range(size)), "merge", us, vs)

    union = calling("herring", lambda: PersistentDSU(size).union, us, vs)
    fast_union = calling("fast-unionfind", lambda: unionfind(size).unite, us, vs)
    yield Comparison("`union`", union, fast_union, 1 / 1.5)
    yield Comparison("`union`", union, calling("SciPy", lambda: DisjointSet(range(size)).merge, us, vs), 20)

    now = calling("herring", lambda: ours.connected, firsts, seconds)
    fast_now = calling("fast-unionfind", lambda: fast.connected, firsts, seconds)
    yield Comparison("`connected` now", now, fast_now, 1 / 1.5)
    yield Comparison("`connected` now", now, calling("SciPy", lambda: plain.connected, firsts, seconds))
    past = calling("herring", lambda: ours.connected, firsts, seconds, times)
    expected = partial(connected_at, size, (us, vs), (firsts, seconds, times), size)
    yield Comparison("`connected` at a past time", past, fast_now, 1 / 2.5, expected)

    edges, pairs = np.array([us, vs]), np.array([firsts, seconds])
    unions = Entrant("herring", lambda: PersistentDSU(size), lambda dsu, _: dsu.union_many(*edges), size)
    unions = replace(unions, answer=lambda dsu, _: size - dsu.count())
    yield Comparison("`union_many`, per item", unions, replace(fast_union, answer=lambda _, got: sum(got)), 1)
    asks = Entrant("herring", list, lambda *_: ours.connected_many(*pairs), size, lambda _, got: list(got))
    yield Comparison("`connected_many`, per item", asks, fast_now, 1)
    yield from keyed_comparisons(size, us, vs, firsts, seconds)
    for kind in str, int:
        yield from key_table_comparisons(size, kind)
    yield from factorize_comparisons(size)
    yield copy_comparison(size, edges)


def keyed_comparisons(size: int, *columns: list[int]) -> Iterator[Comparison]:
    keys = [f"record-{number}" for number in range(size)]
    us, vs, firsts, seconds = ([keys[number] for number in column] for column in columns)
    yield Comparison(
        "`KeyedDSU.union`, string keys",
        calling("herring", lambda: KeyedDSU(keys).union, us, vs),
        calling("SciPy", lambda: DisjointSet(keys).merge, us, vs),
        4,
    )
    ours, plain = (
        after_unions(KeyedDSU(keys), "union", us, vs),
        after_unions(DisjointSet(keys), "merge", us, vs),
    )
    yield Comparison(
        "`KeyedDSU.connected`, string keys",
        calling("herring", lambda: ours.connected, firsts, seconds),
        calling("SciPy", lambda: plain.connected, firsts, seconds),
    )


class DictDSU:
    """What KeyedDSU would be with a dict for its key table. No loop of it runs in Python."""

    def __init__(self) -> None:
        self.numbers: dict[Any, int] = defaultdict(count().__next__)

    def numbered(self, keys: list[Any]) -> Any:
        return np.fromiter(map(self.numbers.__getitem__, keys), np.int64, len(keys))

    def union_many(self, us: list[Any], vs: list[Any]) -> None:
        firsts, seconds = self.numbered(us), self.numbered(vs)
        self.dsu = PersistentDSU(len(self.numbers))
        self.dsu.union_many(firsts, seconds)

    def connected_many(self, us: list[Any], vs: list[Any]) -> Any:
        return self.dsu.connected_many(self.numbered(us), self.numbered(vs))


def key_table_comparisons(size: int, kind: type) -> Iterator[Comparison]:
    """Each key is an object of its own, as it is in a column that was read from a file."""
    us, vs = ([kind(1000 * number) for number in draws(size, size, seed)] for seed in range(2))

    def united(dsu: Any, _: int = 0) -> Any:
        dsu.union_many(us, vs)
        return dsu

    def connected(dsu: Any, _: object) -> Any:
        return dsu.connected_many(us, vs[::-1]).tobytes()

    ours = Entrant("herring", KeyedDSU, united, size, connected)
    work = f"`KeyedDSU.union_many`, {kind.__name__} keys, per item"
    yield Comparison(work, ours, replace(ours, name="a dict", prepare=DictDSU), 1.5)
    table, plain = united(KeyedDSU()), united(DictDSU())
    ours = Entrant("herring", lambda: table, connected, size)
    work = f"`KeyedDSU.connected_many`, {kind.__name__} keys, per item"
    yield Comparison(work, ours, replace(ours, name="a dict", prepare=lambda: plain), 1.5)


def factorize_comparisons(size: int) -> Iterator[Comparison]:
    """herring numbers the keys of 4n pairs and unites them, where pandas only numbers them."""
    keys = np.array([f"record-{number}" for number in range(size)], object)
    numbers = np.random.default_rng(1).integers(size, size=(2, 4 * size))

    def expected() -> list[str]:
        return keys[pd.unique(numbers.ravel("F"))].tolist()

    for dtype in "object", "str":
        columns = [pd.Series(column, dtype=dtype) for column in keys[numbers]]
        yield Comparison(
            f"`KeyedDSU.union_many` of 4n pairs of strings, of dtype `{dtype}`",
            Entrant("herring", KeyedDSU, partial(unite_columns, columns), 1, lambda dsu, _: list(dsu)),
            Entrant("`factorize`", partial(pd.concat, columns), lambda both, _: pd.factorize(both), 1),
            1 / 0.7,
            expected,
        )


def unite_columns(columns: list[Any], dsu: KeyedDSU[str], _: int) -> None:
    dsu.union_many(*columns)


def copy_comparison(size: int, edges: Any) -> Comparison:
    dsu = PersistentDSU(size, values=edges[0])
    dsu.union_many(*edges)
    dsu.distinct(0)  # merges the sets of values
    memory = np.ones(sys.getsizeof(dsu), np.uint8)

    def readings(each: PersistentDSU) -> list[Any]:
        return [each.labels(size // 2).tolist(), *map(each.runs, range(size))]

    return Comparison(
        "`copy` with values",
        Entrant("herring", lambda: dsu, lambda dsu, _: dsu.copy(), 1, lambda _, twin: readings(twin)),
        Entrant("NumPy, as many bytes", lambda: memory, lambda memory, _: memory.copy(), 1),
        1 / 2,
        partial(readings, dsu),
    )


def footprints(size: int) -> Iterator[Footprint]:
    dsu = PersistentDSU(size)
    yield Footprint("as built", sys.getsizeof(dsu) / size, 48)
    dsu.union_many(*np.random.default_rng(1).integers(size, size=(2, 3 * size)))
    yield Footprint("after 3n unions", sys.getsizeof(dsu) / size, 48)
    yield Footprint("with values", sys.getsizeof(PersistentDSU(size, values=range(size))) / size)


def scalings(size: int) -> Iterator[Scaling]:
    edges = np.random.default_rng(1).integers(size, size=(2, size))
    queries = [draws(100_000, size, seed) for seed in range(3)]
    dsu = PersistentDSU(size)
    dsu.union_many(*edges)
    entrant = calling("herring", lambda: dsu.connected, *queries)
    yield Scaling("`connected` at a past time", "log n", entrant, partial(connected_at, size, edges, queries))

    def distinct_in_first(_: int) -> int:
        labels = labels_by_scipy(size, *edges)
        return len(np.unique(edges[0][labels == labels[0]]))

    unions = Entrant(
        "herring",
        lambda: PersistentDSU(size, values=edges[0]),
        lambda dsu, _: (dsu.union_many(*edges), dsu.distinct(0))[1],
        size,
    )
    yield Scaling("`union_many` and `distinct`, per item", "log n", unions, distinct_in_first)
