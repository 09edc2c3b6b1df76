"""Components as a live store, and from groups: against NumPy with SciPy, KeyedDSU and pandas."""

import time
from collections.abc import Callable, Iterator
from multiprocessing import get_context
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.components import random_graph, scipy_labels
from benchmarks.measure import Comparison, Entrant, draws
from benchmarks.scale import peak_of
from herring import Components, KeyedDSU

TARGET_SIZES = [10**6]
BANDS = 8


def band_hashes(size: int) -> Any:
    """15 in 100 documents copy an earlier one, and share each of its bands with a chance of 4 in 5."""
    rng = np.random.default_rng(1)
    bands, copies = (
        rng.integers(2**64, size=(BANDS, size), dtype="uint64"),
        rng.permutation(size)[: size * 15 // 100],
    )
    originals = rng.integers(size, size=len(copies))
    for band in bands:
        shared = rng.random(len(copies)) < 0.8
        band[copies[shared]] = band[originals[shared]]
    return bands.T


def by_herring(bands: Any) -> Any:
    return Components.from_groups(bands, np.arange(len(bands))).labels()


def by_sorting(bands: Any) -> Any:
    us, vs = [], []
    for band in bands.T:
        order = band.argsort()
        in_order = band[order]
        ties = np.flatnonzero(in_order[1:] == in_order[:-1])
        us.append(order[ties].astype("int32"))
        vs.append(order[ties + 1].astype("int32"))
    return scipy_labels(len(bands), np.concatenate(us), np.concatenate(vs))


def minhash_peak(cluster: Callable[[Any], Any], size: int) -> int:
    bands = band_hashes(size)
    cluster(bands[:9])  # loads what it needs
    return peak_of(lambda: cluster(bands))[0]


def minhash_peaks(size: int) -> list[int]:
    """herring's and the rival's, each in a new process. They need Linux."""
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        return [pool.apply(minhash_peak, (cluster, size)) for cluster in (by_herring, by_sorting)]


def minhash_comparison(size: int) -> Comparison:
    bands = band_hashes(size)
    ours, rival = (
        Entrant(name, lambda: bands, lambda data, _, cluster=cluster: cluster(data), 1, clusters)
        for name, cluster in [("herring", by_herring), ("`argsort` and SciPy", by_sorting)]
    )
    return Comparison(f"`from_groups` of {BANDS} columns, and `labels`", ours, rival, 2)


def clusters(_: object, labels: Any) -> bytes:
    return pd.factorize(labels)[0].tobytes()


def service_comparison(size: int, thresholds: list[float]) -> Comparison:
    """Each is asked once beforehand. The rival keeps a KeyedDSU for the first threshold alone."""
    (us, vs, scores), calls = random_graph(size), 20_000
    rows = list(zip(*(draws(calls, size, seed) for seed in range(3)), thresholds * calls, strict=False))

    def graph() -> Any:
        built = Components(us, vs, scores, descending=True, keys=range(size))
        for at in thresholds:
            built.label(0, at)
        return built

    def dsu() -> Any:
        built = KeyedDSU(range(size))
        built.union_many(us[scores >= thresholds[0]], vs[scores >= thresholds[0]])
        return built

    def serve(built: Any, _: int) -> None:
        for u, v, asked, at in rows:
            built.add_edge(u, v, 0.99)
            built.label(asked, at)

    def unite(built: Any, _: int) -> None:
        for u, v, asked, _ in rows:
            built.union(u, v)
            built.find(asked)

    ours = Entrant("herring", graph, serve, calls, lambda built, _: built.count(thresholds[0]))
    rival = Entrant("`KeyedDSU.union` and `find`", dsu, unite, calls, lambda built, _: built.count())
    work = "one threshold" if len(thresholds) == 1 else "two thresholds in turn"
    return Comparison(f"`add_edge`, then `label` at {work}, in a giant component", ours, rival, 1 / 5)


def lone_keys_comparison(size: int) -> Comparison:
    us, vs = np.random.default_rng(1).integers(size, size=(2, size // 20))
    labels = pd.Series(Components(us, vs, keys=range(size)).labels())
    ours = Entrant(
        "herring",
        lambda: Components(us, vs, keys=range(size)),
        lambda graph, _: graph.groups(min_size=2),
        1,
        lambda _, groups: [*map(len, groups)],
    )
    rival = Entrant(
        "pandas' `groupby(labels).size()`",
        list,
        lambda *_: labels.groupby(labels).size(),
        1,
        lambda _, sizes: sizes[sizes > 1].tolist(),
    )
    return Comparison("`groups(min_size=2)`, where nine keys in ten are alone", ours, rival, 1 / 3)


def comparisons(size: int) -> Iterator[Comparison]:
    yield minhash_comparison(size)
    yield service_comparison(size, [0.5])
    yield service_comparison(size, [0.5, 0.7])
    yield lone_keys_comparison(size)


def seconds_of(call: Callable[..., object], *arguments: object) -> float:
    began = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - began


EDITS: dict[str, Callable[[Any, Any, Any, int], object]] = {
    "`add_edge`": lambda graph, us, vs, step: graph.add_edge(us[step], vs[-step], 0.9),
    "`add_edges` of m / 100": lambda graph, us, vs, step: graph.add_edges(
        us[step::100], vs[::-1][step::100], np.full(len(us[step::100]), 0.6)
    ),
    "`set_weight`": lambda graph, us, vs, step: graph.set_weight(us[step], vs[step], step % 2 / 1),
    "`remove`": lambda graph, us, vs, step: graph.remove(step),
    "`trim`": lambda graph, us, vs, step: graph.trim(step / 200),
}


def slowest_read(size: int, edit: str, is_sorted: bool) -> float:
    """Of a `label` or a `size` after each of 40 edits of a giant component, over a first `labels`."""
    us, vs, scores = random_graph(size)
    graph = Components(us, vs, scores, descending=True, keys=range(size))
    first_labels, slowest = sorted(seconds_of(graph.copy().labels, 0.5) for _ in range(3))[1], 0.0
    if is_sorted:
        graph.labels(max_size=9)
    for step in range(40):
        EDITS[edit](graph, us, vs, step)
        slowest = max(slowest, seconds_of(graph.size if step % 2 else graph.label, size - 1 - step, 0.5))
    return slowest / first_labels


def cliffs(size: int) -> Iterator[tuple[str, float]]:
    """The seconds for one call."""
    ids, rounds = np.arange(size), 1000
    graph = Components.from_groups(np.where(ids % 2, ids, 0), ids)
    sources = np.random.default_rng(1).integers(4, size=size)
    yield (
        "one group with half the ids, under `one_per`",
        seconds_of(lambda: graph.constrained(one_per=(ids, sources))),
    )
    graph.has_edge(0, 2), graph.connected(0, 2)
    seconds = seconds_of(lambda: [(graph.remove(2 * key), graph.label(size - 2)) for key in range(rounds)])
    yield "removing its first id, then `label`", seconds / rounds
    star = Components(ids * 0, ids)
    star.has_edge(0, 1)
    seconds = seconds_of(lambda: [star.remove_edges([0], [leaf]) for leaf in range(1, rounds)])
    yield "`remove_edges([hub], [leaf])`", seconds / rounds
    yield "`labels(keys=[])`", seconds_of(lambda: [star.labels(keys=[]) for _ in range(rounds)]) / rounds
