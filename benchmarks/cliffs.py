"""Components on the graphs and the orders of calls that an opponent would choose."""

import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from benchmarks.components import random_graph, scipy_labels
from benchmarks.removals import grid, random_tree
from herring import Components

SECONDS_PER_CELL, MOST_ROUNDS = 0.3, 20_000


def path(size: int, weights: Callable[[int], Any]) -> tuple[Any, Any, Any]:
    return np.arange(size - 1), np.arange(1, size), weights(size - 1)


def shuffled(count: int) -> Any:
    return np.random.default_rng(2).random(count)


SHAPES: dict[str, Callable[[int], tuple[Any, Any, Any]]] = {
    "a path, strongest first": lambda size: path(size, lambda count: np.linspace(0, 1, count)),
    "a path, strongest last": lambda size: path(size, lambda count: np.linspace(1, 0, count)),
    "a path, shuffled": lambda size: path(size, shuffled),
    "a star": lambda size: (np.zeros(size - 1, int), np.arange(1, size), shuffled(size - 1)),
    "a giant component": random_graph,
    "a giant component, all tied": lambda size: (*random_graph(size)[:2], np.full(4 * size, 0.5)),
    "pairs": lambda size: (np.arange(0, size - 1, 2), np.arange(1, size, 2), shuffled(size // 2)),
}


def add_again(graph: Any, u: int, v: int) -> None:
    graph.add_edge(u, v, -time.perf_counter())  # stronger than any before it


def replace_edge(graph: Any, u: int, v: int) -> None:
    graph.remove_edge(u, v)
    add_again(graph, u, v)


# An edit of an edge that is there, and a read. Neither changes the components.
ROUNDS: dict[str, tuple[Callable[[Any, int, int], None], Callable[[Any, int, int], object]]] = {
    "add, `connected`": (add_again, lambda graph, u, far: graph.connected(u, far, 0.5)),
    "add, `size` at 0.5": (add_again, lambda graph, u, _: graph.size(u, 0.5)),
    "add, `path`": (add_again, lambda graph, u, far: graph.path(u, far)),
    "add, `labels`": (add_again, lambda graph, *_: graph.labels(0.5)),
    "remove, no read": (replace_edge, lambda *_: None),
}


def seconds(shape: str, size: int) -> Iterator[float]:
    """For each edge of a build with a read after every edge; then for each kind of round."""
    us, vs, weights = SHAPES[shape](size)
    graph, rng = Components(keys=np.arange(size)), np.random.default_rng(3)
    rows = zip(us.tolist(), vs.tolist(), weights.tolist(), strict=True)
    began = time.perf_counter()
    for u, v, weight in rows:
        graph.add_edge(u, v, weight)
        graph.connected(u, 0)
    yield (time.perf_counter() - began) / len(us)
    for edit, read in ROUNDS.values():
        edges = rng.integers(len(us), size=MOST_ROUNDS)
        calls = zip(
            us[edges].tolist(), vs[edges].tolist(), rng.integers(size, size=MOST_ROUNDS).tolist(), strict=True
        )
        graph.size(0), graph.path(us[0], vs[0])  # what the last cell left to do is not this one's
        began = time.perf_counter()
        for done, (u, v, far) in enumerate(calls, 1):
            edit(graph, u, v)
            read(graph, u, far)
            if done >= 4 and time.perf_counter() > began + SECONDS_PER_CELL:
                break
        yield (time.perf_counter() - began) / done
    check(graph, shape)


def tied(us: Any, vs: Any) -> tuple[Any, Any, Any]:
    return us, vs, np.full(len(us), 0.5)


def scored(us: Any, vs: Any) -> tuple[Any, Any, Any]:
    return us, vs, shuffled(len(us))


def ladder(size: int) -> tuple[Any, Any]:
    return np.r_[: size - 2, : size - 1 : 2], np.r_[2:size, 1:size:2]


def halves(size: int) -> tuple[Any, Any]:
    """The bridge is at the first key."""
    us, vs, _ = random_graph(size // 2)
    us, vs = np.maximum(us, 1), np.maximum(vs, 1)
    return np.r_[0, 0, us, us + size // 2], np.r_[1, size // 2 + 1, vs, vs + size // 2]


REMOVAL_SHAPES: dict[str, Callable[[int], tuple[Any, Any, Any]]] = {
    "a giant component": random_graph,
    "the same, all tied": SHAPES["a giant component, all tied"],
    "two of them, joined at the first key": lambda size: scored(*halves(size)),
    "a grid": lambda size: scored(*grid(size)),
    "a grid, all tied": lambda size: tied(*grid(size)),
    "a ladder": lambda size: scored(*ladder(size)),
    "a star": SHAPES["a star"],
    "a random tree": lambda size: scored(*random_tree(size)[:2]),
    "a cycle": lambda size: scored(np.arange(size), np.arange(1, size + 1) % size),
    "pairs": SHAPES["pairs"],
}


def any_edges(us: Any, _vs: Any, _weights: Any) -> Any:
    return np.random.default_rng(3).permutation(len(us))


def strongest_edges(_us: Any, _vs: Any, weights: Any) -> Any:
    return np.argsort(weights, kind="stable")


def first_keys_edges(us: Any, vs: Any, _weights: Any) -> Any:
    return np.resize(np.flatnonzero((us == 0) | (vs == 0)), MOST_ROUNDS)


def census(graph: Any, key: int) -> object:
    return graph.size(key), graph.label(key), graph.count()


# Which edges are taken in turn, and what is removed. After the reads, that edge is added again.
REMOVALS = {
    "any edge": (any_edges, Components.remove_edge),
    "the strongest": (strongest_edges, Components.remove_edge),
    "the first key's": (first_keys_edges, Components.remove_edge),
    "a key": (any_edges, lambda graph, u, v: graph.remove(max(u, v))),
}


def removal_seconds(shape: str, size: int) -> Iterator[float]:
    """For each kind of removal, on a new graph."""
    us, vs, weights = REMOVAL_SHAPES[shape](size)
    for choose, remove in REMOVALS.values():
        graph, edges = (
            Components(us, vs, weights, keys=np.arange(size)),
            choose(us, vs, weights)[:MOST_ROUNDS],
        )
        graph.path(us[0], vs[0])
        rows = zip(us[edges].tolist(), vs[edges].tolist(), weights[edges].tolist(), strict=True)
        began = time.perf_counter()
        for done, (u, v, weight) in enumerate(rows, 1):
            remove(graph, u, v)
            census(graph, min(u, v) if u != v else 0)
            graph.add_edge(u, v, weight)
            graph.connected(u, v)  # or its next removal would be free
            if done >= 4 and time.perf_counter() > began + 3 * SECONDS_PER_CELL:
                break
        yield (time.perf_counter() - began) / done
        fresh = graph.copy()
        if any(census(graph, key) != census(fresh, key) for key in (0, u, v)):
            raise SystemExit(f"{shape}: the graph and its copy give different answers")


def check(graph: Any, shape: str) -> None:
    edges = graph.edges()
    for at in 0.5, 1:
        labels = scipy_labels(len(graph), *(edges[end][edges["weight"] <= at] for end in "uv"))
        if not np.array_equal(graph.labels(at), np.unique(labels, return_index=True)[1][labels]):
            raise SystemExit(f"{shape}: herring and SciPy give different answers")
