"""Components under edits, against SciPy's connected_components and against KeyedDSU."""

import sys
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from benchmarks.measure import Comparison, Entrant, Footprint, draws
from herring import Components, KeyedDSU, PersistentDSU

TARGET_SIZES = [10**6]


def random_graph(size: int) -> tuple[Any, Any, Any]:
    rng = np.random.default_rng(1)
    us, vs = rng.integers(size, size=(2, 4 * size))
    return us, vs, rng.random(4 * size)


def scipy_labels(size: int, us: Any, vs: Any) -> Any:
    matrix = coo_array((np.ones(len(us), bool), (us, vs)), shape=(size, size))
    return connected_components(matrix, directed=False)[1]


def window_comparison(size: int) -> Comparison:
    """Each edge is the newest, and so the strongest. A query sees the last `size` edges."""
    count = 4 * size
    rows = list(zip(*(draws(count, size, seed) for seed in range(4)), range(count), strict=True))

    def slide(graph: Any, _: int) -> list[bool]:
        answers = []
        for u, v, a, b, time in rows:
            graph.add_edge(u, v, time)
            answers.append(graph.connected(a, b, time - size))
        return answers

    def accumulate(dsu: Any, _: int) -> list[bool]:
        answers = []
        for u, v, a, b, time in rows:
            dsu.union(u, v, time)
            answers.append(dsu.connected(a, b))
        return answers

    ours = Entrant("herring", lambda: Components(keys=range(size), descending=True), slide, count)
    rival = Entrant("`KeyedDSU`, with no window", lambda: KeyedDSU(range(size)), accumulate, count)
    work = "a sliding window: `add_edge`, then `connected`"
    return Comparison(work, ours, rival, 1 / 3, lambda: window_answers(size, rows))


def window_answers(size: int, rows: list[tuple[int, ...]]) -> list[bool]:
    """Offline, by halving: a span of queries unites the edges that all of them see, and then rolls back."""
    dsu, answers = PersistentDSU(size), []

    def solve(start: int, stop: int, united: range) -> None:
        clock, shared = dsu.time, range(max(0, stop - 1 - size), start + 1)
        ahead, behind = range(shared.start, united.start), range(united.stop, shared.stop)
        for time in chain(ahead, behind) if united else shared:
            dsu.union(rows[time][0], rows[time][1])
        if stop - start == 1:
            answers.append(dsu.connected(rows[start][2], rows[start][3]))
        else:
            solve(start, (start + stop) // 2, shared)
            solve((start + stop) // 2, stop, shared)
        dsu.rollback(clock)

    solve(0, len(rows), range(0))
    return answers


def editing_comparison(size: int) -> Comparison:
    """Clusters of four keys, two of which each new edge joins for a moment."""
    us, vs, weights = random_graph(size)
    vs = us // 4 * 4 + vs % 4
    pairs = zip(draws(20_000, size, 1), draws(20_000, size, 2), strict=True)
    pairs = [(u, v) for u, v in pairs if u // 4 != v // 4]
    graph = Components(us, vs, weights, keys=np.arange(size))

    def edit(*_: object) -> list[tuple[int, int]]:
        answers = []
        for u, v in pairs:
            graph.add_edge(u, v, 0.25)
            label = graph.label(u, 0.5)
            graph.remove_edge(u, v)
            answers.append((label, graph.size(u)))
        return answers

    def expected() -> list[tuple[int, int]]:
        strong, whole = scipy_labels(size, us[weights <= 0.5], vs[weights <= 0.5]), scipy_labels(size, us, vs)
        firsts, sizes = np.unique(strong, return_index=True)[1], np.bincount(whole)
        return [(min(firsts[strong[u]], firsts[strong[v]]), sizes[whole[u]]) for u, v in pairs]

    return Comparison(
        "`add_edge`, `label` at a threshold, `remove_edge` and `size`, in small clusters",
        Entrant("herring", list, edit, len(pairs)),
        Entrant("SciPy, once", list, lambda *_: scipy_labels(size, us, vs), 1),
        2000,
        expected,
    )


def comparisons(size: int) -> Iterator[Comparison]:
    yield window_comparison(size)
    yield editing_comparison(size)


def bytes_with_every_view(size: int, us: Any, vs: Any, weights: Any) -> int:
    graph = Components(us, vs, weights, keys=np.arange(size))
    graph.path(us[0], vs[0])
    graph.count(0.5)
    return sys.getsizeof(graph)


def footprints(size: int) -> Iterator[Footprint]:
    """An edge's share is what doubling the edges adds. The rest is the keys'."""
    columns = random_graph(size)
    whole = bytes_with_every_view(size, *columns)
    per_edge = (bytes_with_every_view(size, *(np.tile(column, 2) for column in columns)) - whole) / (4 * size)
    yield Footprint("an edge, with every view built", per_edge, 40)
    yield Footprint("a key, with every view built", whole / size - 4 * per_edge, 120)
