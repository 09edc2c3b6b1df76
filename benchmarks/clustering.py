"""Two columns of ids in, and a label for each id out: Components against SciPy's connected_components."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import polars as pl

from benchmarks.components import random_graph, scipy_labels
from benchmarks.measure import Comparison, Entrant
from herring import Components

TARGET_SIZES = [10**6]
THRESHOLDS = np.linspace(0.95, 0.5, 10).tolist()


def small_clusters(size: int) -> tuple[Any, Any, Any]:
    """Of about eight keys each, whose numbers lie far apart."""
    us, vs, scores = random_graph(size)
    names = np.random.default_rng(2).permutation(size)
    return names[us], names[np.minimum(us // 8 * 8 + vs % 8, size - 1)], scores


SHAPES = {"giant": random_graph, "small clusters": small_clusters}


def random_ids(size: int) -> Any:
    return np.random.default_rng(3).integers(-(2**63), 2**63, size)


def strings(size: int, dtype: str) -> Any:
    return pd.Series(range(size)).astype("str").radd("record-").astype(dtype).array


def by_scipy(size: int, us: Any, vs: Any, scores: Any) -> list[Any]:
    if scores is None:
        return [scipy_labels(size, us, vs)]
    return [scipy_labels(size, us[seen], vs[seen]) for seen in (scores >= at for at in THRESHOLDS)]


def partitions(keys: Any, labelings: list[Any], ends: Any) -> list[bytes]:
    """The clusters of the edges' ends, numbered in the order in which they come."""
    places = pd.Index(keys).get_indexer(ends)
    return [pd.factorize(labels[places])[0].tobytes() for labels in labelings]


def comparison(
    work: str, target: float, frame: Any, is_dense: bool, convert: Callable[[Any], Any] = lambda frame: frame
) -> Comparison:
    """`target` is herring's time over the rival's. herring gets the frame as `convert` makes it."""
    table, scores = convert(frame), frame.score.to_numpy() if "score" in frame else None

    def by_herring(*_: object) -> tuple[Any, list[Any]]:
        if scores is None:
            graph = Components(table["u"], table["v"])
            return graph, [graph.labels()]
        graph = Components(table["u"], table["v"], table["score"], descending=True)
        return graph, [graph.labels(at) for at in THRESHOLDS]

    def as_they_are(*_: object) -> tuple[Any, list[Any]]:
        us, vs = frame.u.to_numpy(), frame.v.to_numpy()
        size = max(us.max(), vs.max()) + 1
        return range(size), by_scipy(size, us, vs, scores)

    def factorized(*_: object) -> tuple[Any, list[Any]]:
        codes, keys = pd.factorize(pd.concat([frame.u, frame.v]))
        return keys, by_scipy(len(keys), codes[: len(frame)], codes[len(frame) :], scores)

    def answer(_: object, result: tuple[Any, list[Any]]) -> list[bytes]:
        return partitions(list(result[0]), result[1], pd.concat([frame.u, frame.v]))

    rival = ("SciPy", list, as_they_are) if is_dense else ("`factorize` and SciPy", list, factorized)
    ours = Entrant("herring", list, by_herring, 1, answer)
    return Comparison(work, ours, Entrant(*rival, 1, answer), 1 / target)


def comparisons(size: int) -> Iterator[Comparison]:
    for shape, make in SHAPES.items():
        us, vs, scores = make(size)

        def named(ids: Any, us: Any = us, vs: Any = vs) -> Any:
            return pd.DataFrame({"u": ids[us], "v": ids[vs]}, dtype=object if ids.dtype == "O" else None)

        dense = named(np.arange(size))
        yield comparison(f"ids `0..n-1`, {shape}", 0.35, dense, True)
        yield comparison(f"random 64-bit ids, {shape}", 0.5, named(random_ids(size)), False)
        text = named(strings(size, "str"))
        yield comparison(f"pandas strings, {shape}", 0.6, text, False)
        yield comparison(f"polars strings, {shape}", 0.6, text, False, pl.from_pandas)
        yield comparison(f"strings of dtype `object`, {shape}", 0.6, text.astype(object), False)
        yield comparison(f"ten thresholds, {shape}", 0.35, dense.assign(score=scores), True)
