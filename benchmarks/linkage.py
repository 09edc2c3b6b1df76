"""Rules, truth and bridges, beside a build and `merges()`, and on the inputs that an opponent would give."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster.hierarchy import is_valid_linkage

from benchmarks.clustering import small_clusters
from benchmarks.components import random_graph, scipy_labels
from benchmarks.measure import Comparison, Entrant, draws
from herring import Components

TARGET_SIZES = [10**6]


def greedy_labels(size: int, us: Any, vs: Any, scores: Any, sources: Any) -> list[int]:
    up, masks, order = list(range(size)), (1 << sources).tolist(), np.argsort(-scores, kind="stable")

    def root(key: int) -> int:
        while up[key] != key:
            key = up[key]
        return key

    for u, v in zip(us[order].tolist(), vs[order].tolist(), strict=True):
        first, second = sorted((root(u), root(v)))
        if not masks[first] & masks[second]:
            up[second], masks[first] = first, masks[first] | masks[second]
    return list(map(root, range(size)))


def pairs_that_share(*columns: Any) -> int:
    sizes = pd.DataFrame(np.transpose(columns)).value_counts()
    return int((sizes * (sizes - 1) // 2).sum())


def bridges_among(us: Any, vs: Any, is_chosen: Any) -> set[frozenset[int]]:
    import networkx

    rows = is_chosen[us]
    graph = networkx.Graph(zip(us[rows].tolist(), vs[rows].tolist(), strict=True))
    return set(map(frozenset, networkx.bridges(graph)))


def comparisons(size: int) -> Iterator[Comparison]:
    (us, vs, scores), ids, rng = small_clusters(size), np.arange(size), np.random.default_rng(4)
    clusters = scipy_labels(size, us, vs)
    sources, classes = rng.integers(4, size=size), 3 * clusters + rng.integers(3, size=size)
    is_sampled = clusters % 200 == 0  # NetworkX is too slow to check them all

    def build() -> Any:
        return Components(us, vs, scores, descending=True, keys=ids)

    def beside_merges(work: str, call: Callable[[Any], Any], answer: Any, expected: Any) -> Comparison:
        ours = Entrant("herring", list, lambda *_: call(build()), 1, lambda _, result: answer(result))
        rival = Entrant("build and `merges()`", list, lambda *_: build().merges(), 1)
        return Comparison(work, ours, rival, 1 / 3, expected)

    yield beside_merges(
        "build, `constrained` to one from each of four sources, and `labels`",
        lambda graph: graph.constrained(one_per=(ids, sources)).labels(),
        np.ndarray.tolist,
        lambda: greedy_labels(size, us, vs, scores, sources),
    )
    yield beside_merges(
        "build and `merges(truth=)`",
        lambda graph: graph.merges(truth=(ids, classes)),
        lambda table: table["precision"][-1],
        lambda: pairs_that_share(clusters, classes) / pairs_that_share(clusters),
    )
    yield beside_merges(
        "build and `bridges`",
        lambda graph: graph.bridges(),
        lambda table: {
            frozenset(pair) for pair in zip(table["u"], table["v"], strict=True) if is_sampled[pair[0]]
        },
        lambda: bridges_among(us, vs, is_sampled),
    )
    yield linkage_beside_merges(size)
    yield beside_a_small_graph("`edges([key])`", size, lambda graph, key: len(graph.edges([key])["u"]) > 0)
    yield beside_a_small_graph("`has_edge`", size, lambda graph, key: graph.has_edge(key, key + 1))


def linkage_beside_merges(size: int) -> Comparison:
    """The edges are sorted already, so that neither side's time is mostly the sort."""
    us, vs, weights = random_graph(size)
    graph = Components(us, vs, weights, keys=np.arange(size))
    merges = graph.merges()
    count = len(merges["weight"])

    def checked_heights(_: object, matrix: Any) -> object:
        return is_valid_linkage(matrix) and matrix[:count, 2].tolist()

    return Comparison(
        "`linkage`",
        Entrant("herring", list, lambda *_: graph.linkage(fill=1), 1, checked_heights),
        Entrant("`merges()`", list, lambda *_: graph.merges(), 1),
        1 / 3,
        merges["weight"].tolist,
    )


def beside_a_small_graph(work: str, size: int, call: Callable[[Any, int], bool]) -> Comparison:
    """A chain through all the keys makes every answer True."""

    def entrant(name: str, keys: int) -> Entrant:
        us, vs, _ = small_clusters(keys)
        graph = Components(np.r_[us, : keys - 1], np.r_[vs, 1:keys])
        graph.has_edge(0, 1)
        asked = draws(10_000, keys - 1, 1)
        return Entrant(name, list, lambda _, calls: [call(graph, key) for key in asked[:calls]], len(asked))

    return Comparison(work, entrant("herring", size), entrant("the same with 1,000 keys", 1000))


def chain(size: int) -> tuple[Any, Any, Any]:
    return np.arange(size - 1), np.arange(1, size), np.random.default_rng(2).random(size - 1)


def blocks(size: int) -> tuple[Any, Any, Any]:
    """Chains of 500 keys, and weaker edges at random."""
    (us, vs, weights), inner = random_graph(size), np.flatnonzero(np.arange(size) % 500)
    return np.r_[inner - 1, us], np.r_[inner, vs], np.r_[inner * 0, weights]


HOSTILE_GRAPHS = {
    "small clusters": small_clusters,
    "a giant component": random_graph,
    "a chain": chain,
    "blocks of 500": blocks,
}
HOSTILE_CALLS: dict[str, Callable[[Any, Any], object]] = {
    "`merges`": lambda graph, _: graph.merges(),
    "`bridges`": lambda graph, _: graph.bridges(),
    "`truth`, in pairs": lambda graph, ids: graph.merges(truth=(ids, ids // 2)),
    "`one_per`, n groups": lambda graph, ids: graph.constrained(one_per=(ids, ids)),
    "the same, in pairs": lambda graph, ids: graph.constrained(one_per=(ids, ids // 2)),
    "half in one group": lambda graph, ids: graph.constrained(one_per=(ids, ids % 2 * ids)),
    "one in 500 in it": lambda graph, ids: graph.constrained(one_per=(ids, np.where(ids % 500 == 3, 3, ids))),
    "one `apart` from all": lambda graph, ids: graph.constrained(apart=(ids[1:] * 0, ids[1:])),
}


def hostile_seconds(shape: str, size: int) -> Iterator[float]:
    """Each on a new graph."""
    columns, ids = HOSTILE_GRAPHS[shape](size), np.arange(size)
    for call in HOSTILE_CALLS.values():
        graph, began = Components(*columns, keys=ids), time.perf_counter()
        call(graph, ids)
        yield time.perf_counter() - began
