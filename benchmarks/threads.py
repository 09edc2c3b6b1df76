"""How long calls get on with other threads. It needs two cores."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import partial
from statistics import median
from typing import Any

import numpy as np
import pyarrow as pa

from benchmarks.clustering import random_ids, strings
from benchmarks.components import random_graph
from benchmarks.forest import SHAPES
from herring import Components, Forest, KeyedDSU, PersistentDSU, SqrtParentArray

# A function that prepares a call, untimed.
Preparation = Callable[[], Callable[[], object]]
# Each turns numbers below the size into a column of ids.
IDS: dict[str, Callable[[int, Any], Any]] = {
    "ids `0..n-1`": lambda size, numbers: numbers,
    "64-bit ids in Arrow": lambda size, numbers: pa.array(random_ids(size)[numbers]),
    "strings in Arrow": lambda size, numbers: pa.array(strings(size, "str")).take(numbers),
}
ROUNDS = 5


@dataclass(frozen=True)
class Sharing:
    call: str
    seconds: float
    # Another thread's longest stall, as a share of the call.
    stall: float
    # The call's time beside a busy Python thread, over its time alone.
    slowdown: float


@contextmanager
def beside(step: Callable[[], object]) -> Iterator[list[float]]:
    """Another thread repeats `step`. Afterwards, the list has the longest time that one took."""
    longest, is_over = [0.0], threading.Event()

    def repeat() -> None:
        previous = time.perf_counter()
        while not is_over.is_set():
            step()
            now = time.perf_counter()
            longest[0], previous = max(longest[0], now - previous), now

    thread = threading.Thread(target=repeat)
    thread.start()
    try:
        yield longest
    finally:
        is_over.set()
        thread.join()


def timed(call: Callable[[], object]) -> tuple[float, object]:
    """The result is returned so that freeing it is not timed."""
    began = time.perf_counter()
    result = call()
    return time.perf_counter() - began, result


def seconds_and_stall(prepare: Preparation, step: Callable[[], object] | None) -> tuple[float, float]:
    """Nothing outlasts it, so that each run finds the memory in the same state."""
    call = prepare()
    with nullcontext([0.0]) if step is None else beside(step) as longest:
        seconds, _result = timed(call)
    return seconds, longest[0]


def sharing(name: str, prepare: Preparation) -> Sharing:
    """The quickest round of each kind counts, since fresh memory makes some far slower."""
    rounds = []
    for _ in range(ROUNDS):
        alone = seconds_and_stall(prepare, None)[0]
        watched, stall = seconds_and_stall(prepare, lambda: time.sleep(0.0005))
        contended = seconds_and_stall(prepare, lambda: None)[0]
        rounds.append((alone, stall / watched, contended))
    alones, stalls, contendeds = zip(*rounds, strict=True)
    return Sharing(name, min(alones), median(stalls), min(contendeds) / min(alones))


def keyed_calls(size: int, ids: Callable[[int, Any], Any]) -> Iterator[tuple[str, Preparation]]:
    firsts, seconds, weights = random_graph(size)
    us, vs = ids(size, firsts), ids(size, seconds)
    nodes, parents = ids(size, np.arange(size)), ids(size, SHAPES["a random tree"](size))
    u, v = pa.array(us[:2]).to_pylist()

    def graph() -> Components[Any]:
        return Components(us, vs, weights)

    yield "`Components(...)`", lambda: graph
    yield "`labels`", lambda: graph().labels
    yield "the first `connected` at a threshold", lambda: partial(graph().connected, u, v, 0.5)
    yield "the first `joined_at`", lambda: partial(graph().joined_at, u, v)
    yield "`KeyedDSU.union_many`", lambda: partial(KeyedDSU[Any]().union_many, us, vs)
    yield "`Forest(...)`", lambda: partial(Forest, nodes, parents)
    yield "`Forest.lca_many`", lambda: partial(Forest(nodes, parents).lca_many, us, vs)


def numbered_calls(size: int) -> Iterator[tuple[str, Preparation]]:
    (us, vs, _), parents = random_graph(size), np.r_[-1, SHAPES["a random tree"](size)[1:]]
    yield "`PersistentDSU.union_many`", lambda: partial(PersistentDSU(size).union_many, us, vs)
    yield "`SqrtParentArray.lca_many`", lambda: partial(SqrtParentArray(parents).lca_many, us, vs)


def sharings(size: int) -> Iterator[Sharing]:
    for kind, ids in IDS.items():
        for name, prepare in keyed_calls(size, ids):
            yield sharing(f"{name}, {kind}", prepare)
    for name, prepare in numbered_calls(size):
        yield sharing(name, prepare)


def two_against_one(kind: str, size: int) -> float:
    """Each thread builds a graph of its own, and reads it."""
    firsts, seconds, weights = random_graph(size)
    us, vs = IDS[kind](size, firsts), IDS[kind](size, seconds)

    def work(_: int) -> object:
        graph = Components(us, vs, weights)
        return graph.labels(0.5), graph.joined_at_many(us[:size], vs[-size:])

    def seconds_with(threads: int) -> float:
        with ThreadPoolExecutor(threads) as pool:
            return timed(lambda: list(pool.map(work, range(threads))))[0]

    ones, twos = zip(*[(seconds_with(1), seconds_with(2)) for _ in range(ROUNDS)], strict=True)
    return float(min(twos) / min(ones))
