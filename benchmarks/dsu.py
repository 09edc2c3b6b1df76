"""PersistentDSU and KeyedDSU against fast-unionfind and SciPy's DisjointSet."""

import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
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


def checked_against(entrant: Entrant, expected: Callable[[int], list[bool]]) -> Entrant:
    """For rivals that answer different questions: each is compared with its own right answers."""

    def answer(_: Any, result: list[bool]) -> bool:
        if result[:3] != expected(3):
            raise SystemExit(f"{entrant.name} gives a wrong answer")
        return True

    return replace(entrant, answer=answer)


def connected_at(
    size: int, edges: Sequence[list[int]], queries: Sequence[list[int]], calls: int
) -> list[bool]:
    (us, vs), answers = edges, []
    for u, v, at in zip(*(column[:calls] for column in queries), strict=True):
        labels = labels_by_scipy(size, us[:at], vs[:at])
        answers.append(bool(labels[u] == labels[v]))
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
    yield Comparison("`connected` now", now, calling("SciPy", lambda: plain.connected, firsts, seconds), 20)
    past = calling("herring", lambda: ours.connected, firsts, seconds, times)
    yield Comparison(
        "`connected` at a past time",
        checked_against(past, partial(connected_at, size, (us, vs), (firsts, seconds, times))),
        checked_against(fast_now, partial(connected_at, size, (us, vs), (firsts, seconds, [size] * 3))),
        1 / 2.5,
    )

    edges, pairs = np.array([us, vs]), np.array([firsts, seconds])
    unions = Entrant("herring", lambda: PersistentDSU(size), lambda dsu, _: dsu.union_many(*edges), size)
    unions = replace(unions, answer=lambda dsu, _: size - dsu.count())
    yield Comparison("`union_many`, per item", unions, replace(fast_union, answer=lambda _, got: sum(got)), 1)
    asks = Entrant("herring", list, lambda *_: ours.connected_many(*pairs), size, lambda _, got: list(got))
    yield Comparison("`connected_many`, per item", asks, fast_now, 1)
    yield from keyed_comparisons(size, us, vs, firsts, seconds)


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
        4,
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
        lambda dsu, _: dsu.union_many(*edges),
        size,
        lambda dsu, _: dsu.distinct(0),
    )
    yield Scaling("`union_many` with values, per item", "log n", unions, distinct_in_first)
