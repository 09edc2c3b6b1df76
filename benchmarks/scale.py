"""What large inputs cost besides time: peak memory, and how long Ctrl-C waits. The peaks need Linux."""

import gc
import signal
import sys
import time
from collections.abc import Callable, Iterator
from itertools import pairwise
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.clustering import random_ids, strings
from benchmarks.components import random_graph
from benchmarks.forest import SHAPES
from benchmarks.measure import Footprint
from herring import Components, Forest, KeyedDSU

IDS = {"ids `0..n-1`": np.arange, "64-bit ids": random_ids, "strings": lambda size: strings(size, "str")}
BATCH = 10**6


def resident(field: str) -> int:
    return 1024 * int(Path("/proc/self/status").read_text().split(f"{field}:")[1].split()[0])


def peak_of(work: Callable[[], Any]) -> tuple[int, Any]:
    """The most memory that it adds to the process, and its result."""
    Path("/proc/self/clear_refs").write_text("5")
    before, result = resident("VmRSS"), work()
    return resident("VmHWM") - before, result


def build_peak(ids: str, size: int) -> float:
    """Over what the graph holds, with its strings."""
    (us, vs, weights), names = random_graph(size), IDS[ids](size)
    us, vs = pd.Series(names[us]), pd.Series(names[vs])
    Components(us[:9], vs[:9])  # loads what it needs
    peak, graph = peak_of(lambda: Components(us, vs, weights))
    return peak / (sys.getsizeof(graph) + sum(sys.getsizeof(key) for key in graph if type(key) is str))


def stream_peak(size: int) -> float:
    """For ten pairs a key, a batch at a time. The batches count too."""
    names, rng, dsu = random_ids(size), np.random.default_rng(1), KeyedDSU[int]()

    def cluster() -> None:
        for _ in range(0, 10 * size, BATCH):
            us, vs = rng.integers(size, size=(2, BATCH))
            dsu.union_many(names[us], names[np.minimum(us // 8 * 8 + vs % 8, size - 1)])
        for start in range(0, size, BATCH):
            dsu.find_many([key for key in names[start : start + BATCH].tolist() if key in dsu])

    return peak_of(cluster)[0] / len(dsu)


def footprints(size: int) -> Iterator[Footprint]:
    """Each in a new process, which has no freed memory to use again."""
    with get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for ids in IDS:
            yield Footprint(f"a build from {ids}, over the graph", pool.apply(build_peak, (ids, size)), 2)
        yield Footprint("a stream of 10n pairs, in bytes a key", pool.apply(stream_peak, (size,)), 90)


def longest_wait(call: Callable[[], object]) -> tuple[float, float]:
    """The call's seconds, and the most in which no signal handler ran."""
    moments = [time.perf_counter()]
    previous = signal.signal(signal.SIGALRM, lambda *_: moments.append(time.perf_counter()))
    signal.setitimer(signal.ITIMER_REAL, 0.01, 0.01)
    try:
        result = call()
        moments.append(time.perf_counter())
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        signal.signal(signal.SIGALRM, previous)
    del result
    return moments[-1] - moments[0], max(later - earlier for earlier, later in pairwise(moments))


def graph_calls(size: int, names: Any) -> Iterator[tuple[str, Callable[[], object]]]:
    us, vs, weights = random_graph(size)
    us, vs, graph, dsu = pd.Series(names[us]), pd.Series(names[vs]), Components[Any](), KeyedDSU[Any]()
    u, v = us[0], vs[size]
    yield "Components(...)", lambda: graph.__init__(us, vs, weights)
    yield "labels", graph.labels
    yield "groups", lambda: graph.groups(0.1)
    yield "sizes", lambda: graph.sizes(0.1)
    yield "connected", lambda: graph.connected(u, v)
    yield "labels with max_size", lambda: graph.labels(max_size=9)
    yield "members", lambda: graph.members(u, 0.99)
    yield "path", lambda: graph.path(u, v)
    yield "joined_at_many", lambda: graph.joined_at_many(us[:size], vs[:size])
    yield "merges", graph.merges
    yield "edges", graph.edges
    yield "copy", graph.copy
    ids, groups = us[:size], np.arange(size) // 2
    yield "bridges", graph.bridges
    yield "merges with truth", lambda: graph.merges(truth=(ids, ids))
    yield "constrained", lambda: graph.constrained(one_per=(ids, groups))
    yield "edges of keys", lambda: graph.edges(ids[: size // 4])
    yield "from_groups", lambda: Components.from_groups(groups, ids)
    yield "remove_edges", lambda: graph.remove_edges(us[:size], vs[:size])
    yield "count after that", graph.count
    yield "add_edges", lambda: graph.add_edges(us, vs, weights)
    yield "trim", lambda: graph.trim(0.5)
    graph.__init__()
    yield "KeyedDSU.union_many", lambda: dsu.union_many(us, vs)
    yield "KeyedDSU.find_many", lambda: dsu.find_many(us[:size], size)
    yield "KeyedDSU.labels", dsu.labels
    yield "KeyedDSU.groups", lambda: dsu.groups(size // 4)
    yield "KeyedDSU.members", lambda: dsu.members(u)
    yield "KeyedDSU.copy", dsu.copy
    yield "KeyedDSU.rollback", lambda: dsu.rollback(0)


def forest_calls(size: int, names: Any) -> Iterator[tuple[str, Callable[[], object]]]:
    rows, forest = np.random.default_rng(2).permutation(size), Forest[Any]()
    ids, parents = pd.Series(names[rows]), pd.Series(names[SHAPES["a random tree"](size)[rows]])
    yield "Forest(...)", lambda: forest.__init__(ids, parents)
    yield "Forest.sum", lambda: forest.sum(names[0])
    yield "Forest.lca_many", lambda: forest.lca_many(ids, parents[::-1])
    yield "Forest.table", forest.table
    yield "Forest.descendants", lambda: forest.descendants(names[0])
    yield "Forest.ancestor_at_many", lambda: forest.ancestor_at_many(ids, 2)
    yield "Forest.rollup", lambda: forest.rollup(ids, rows)
    yield "Forest.spanned", lambda: forest.spanned(ids[: size // 4])
    yield "Forest.move_many", lambda: forest.move_many(ids[rows % 4 == 1], parents[rows % 4 == 1])
    yield "Forest.copy", forest.copy
    yield "Forest.prune", lambda: forest.prune(names[0])


def waits(size: int) -> Iterator[tuple[str, float, float]]:
    """The garbage collector is off, since its pauses are Python's."""
    gc.disable()
    try:
        for ids in "64-bit ids", "strings":
            for calls in graph_calls, forest_calls:
                for name, call in calls(size, IDS[ids](size)):
                    yield f"`{name}`, {ids}", *longest_wait(call)
    finally:
        gc.enable()
