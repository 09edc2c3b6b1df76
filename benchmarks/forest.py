"""Forest against pandas and SciPy, TreeSwift, and the structures that it is built from."""

import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order
from treeswift import Node, Tree

from benchmarks.measure import Comparison, Entrant, Footprint, draws, spans
from herring import Forest, IntTreap, SqrtParentArray

TARGET_SIZES = [10**6]
CALLS = 20_000
Move = tuple[int, int, int, int]  # a node and its new parent; then two nodes to measure between

# Each node's parent, which has a lower number. A root is its own.
SHAPES: dict[str, Callable[[int], Any]] = {
    "a path": lambda size: np.arange(-1, size - 1).clip(0),
    "a star": lambda size: np.zeros(size, int),
    "a random tree": lambda size: (np.random.default_rng(1).random(size) * np.arange(size)).astype(int),
}


def below_root(parents: Any) -> SqrtParentArray:
    return SqrtParentArray(np.r_[-1, parents[1:]])


def build_comparison(size: int, dtype: str) -> Comparison:
    rows, names = (
        np.random.default_rng(2).permutation(size),
        pd.Series(range(size)).astype("str").radd("node-"),
    )
    parents = SHAPES["a random tree"](size)
    frame = pd.DataFrame({"id": names[rows].array, "parent": names[parents[rows]].array})
    frame.loc[rows == 0, "parent"] = None
    frame = frame.astype(dtype)

    def by_scipy(*_: object) -> Any:
        above = pd.Index(frame.id).get_indexer(frame.parent)
        children = np.flatnonzero(above >= 0)
        matrix = csr_array((np.ones(size - 1, bool), (above[children], children)), shape=(size, size))
        return breadth_first_order(matrix, above.argmin())[1]

    def named(_: object, above: Any) -> list[Any]:
        ids = frame.id.tolist()
        return [None if row < 0 else ids[row] for row in above.tolist()]

    ours = Entrant("herring", list, lambda *_: Forest(frame.id, frame.parent), 1)
    ours = replace(ours, answer=lambda _, forest: list(map(forest.parent, frame.id)))
    rival = Entrant("`get_indexer` and SciPy", list, by_scipy, 1, named)
    return Comparison(f"build from shuffled strings, of dtype `{dtype}`", ours, rival, 1)


def move_and_measure(moves: list[Move], forest: Any, calls: int) -> list[float]:
    answers = []
    for node, parent, u, v in moves[:calls]:
        forest.move(node, parent)
        answers.append(forest.distance(u, v))
    return answers


def by_parent_array(parents: Any, moves: list[Move]) -> list[int]:
    tree, answers = below_root(parents), []
    for node, parent, u, v in moves:
        tree[node] = parent
        answers.append(tree.distance(u, v))
    return answers


def climb(moves: list[Move], parents: list[int], _: int) -> list[int]:
    """It does not check that a move makes no cycle."""
    answers = []
    for node, parent, u, v in moves:
        parents[node] = parent
        above = {u: 0}
        while (next_up := parents[u]) != u:
            above[next_up], u = len(above), next_up
        steps = 0
        while v not in above:
            v, steps = parents[v], steps + 1
        answers.append(steps + above[v])
    return answers


def shuffled_forest(parents: Any) -> Any:
    rows = np.random.default_rng(2).permutation(len(parents))
    forest = Forest(rows, parents[rows])
    forest.sum(0)  # the first query works out every summary
    return forest


def move_comparisons(size: int) -> Iterator[Comparison]:
    pairs = [(stop, start) for start, stop in spans(CALLS, size - 1, 1)]
    moves = [
        (*pair, u, v) for pair, u, v in zip(pairs, draws(CALLS, size, 3), draws(CALLS, size, 4), strict=True)
    ]
    ranges = zip(spans(CALLS, 2 * size, 5), spans(CALLS, 2 * size, 7), draws(CALLS, 2 * size, 9), strict=True)
    edits = [(start, stop, to % (2 * size - stop + start + 1), *other) for (start, stop), other, to in ranges]

    def summed_treap() -> IntTreap:
        treap = IntTreap(np.arange(2 * size))
        treap.sum()
        return treap

    def move_and_sum(treap: IntTreap, _: int) -> list[int]:
        answers = []
        for start, stop, to, first, end in edits:
            treap.move(start, stop, to)
            answers.append(treap.sum(first, end))
        return answers

    rival = Entrant("`IntTreap.move` and `sum`, at 2n", summed_treap, move_and_sum, CALLS)
    for shape, make in SHAPES.items():
        ours = Entrant(
            "herring", partial(shuffled_forest, make(size)), partial(move_and_measure, moves), CALLS
        )
        expected = partial(by_parent_array, make(size), moves)
        yield Comparison(f"`move`, then `distance`, on {shape}", ours, rival, 1 / 2, expected)
    rival = Entrant("a list of parents", make(size).tolist, partial(climb, moves), CALLS)
    yield Comparison(f"the same on {shape}", ours, rival, 1)


def phylogeny(size: int) -> list[int]:
    """A binary tree whose leaves lie about 100 deep: one of the latest leaves splits at each step."""
    rng, parents, leaves = Random(1), [0], [0]
    while len(parents) < size:
        leaf = leaves.pop(len(leaves) - 1 - int(len(leaves) * rng.random() / 4))
        leaves += len(parents), len(parents) + 1
        parents += leaf, leaf
    return parents


def phylogeny_comparison(size: int) -> Comparison:
    """A clade moves under its grandparent, so the tree stays deep. Then two leaves are measured."""
    parents, rng, moves = phylogeny(size), Random(2), []
    leaves, moved = sorted({*range(len(parents))} - {*parents}), list(parents)
    for node in rng.choices(range(1, len(parents)), k=CALLS // 4):
        moved[node] = moved[moved[node]]
        moves.append((node, moved[node], *rng.sample(leaves, 2)))
    depth = Forest(range(len(parents)), parents).table()["depth"].mean()

    def swift_tree() -> tuple[Any, list[Any]]:
        tree, nodes = Tree(), [Node(edge_length=1) for _ in parents]
        tree.root = nodes[0]
        for node, parent in zip(nodes[1:], parents[1:], strict=True):
            nodes[parent].add_child(node)
        return tree, nodes

    def on_swift(state: tuple[Any, list[Any]], _: int) -> list[float]:
        (tree, nodes), answers = state, []
        for node, parent, u, v in moves:
            nodes[node].parent.remove_child(nodes[node])
            nodes[parent].add_child(nodes[node])
            answers.append(tree.distance_between(nodes[u], nodes[v]))
        return answers

    return Comparison(
        f"the same on a phylogeny of n / 10 nodes, {depth:.0f} deep on average",
        Entrant(
            "herring",
            partial(shuffled_forest, np.array(parents)),
            partial(move_and_measure, moves),
            len(moves),
        ),
        Entrant("TreeSwift", swift_tree, on_swift, len(moves)),
        5,
    )


def still_comparisons(size: int) -> Iterator[Comparison]:
    parents, (us, vs) = SHAPES["a random tree"](size), np.random.default_rng(3).integers(size, size=(2, size))
    forest, tree = shuffled_forest(parents), below_root(parents)
    rival = Entrant("`SqrtParentArray.lca_many`", list, lambda *_: tree.lca_many(us, vs), size)
    for call, single in ("lca_many", tree.lca), ("distance_many", tree.distance):
        run = partial(lambda call, *_: getattr(forest, call)(us, vs), call)
        ours = Entrant("herring", list, run, size, lambda _, answers: answers.tolist())
        expected = partial(lambda single: list(map(single, us, vs)), single)
        yield Comparison(f"`{call}` on an unedited tree, per item", ours, rival, 1 / 2.5, expected)


def comparisons(size: int) -> Iterator[Comparison]:
    yield from (build_comparison(size, dtype) for dtype in ("str", "object"))
    yield from move_comparisons(size)
    yield phylogeny_comparison(size // 10)
    yield from still_comparisons(size)


def footprints(size: int) -> Iterator[Footprint]:
    forest, nodes = shuffled_forest(SHAPES["a random tree"](size)), np.arange(size)
    yield Footprint("as built", sys.getsizeof(forest) / size, 200)
    forest.lca_many(nodes, nodes)
    yield Footprint("with the LCA index", sys.getsizeof(forest) / size, 200)
    for parent, node in spans(size, size - 1, 1):
        forest.move(node, parent)
    yield Footprint("after n moves", sys.getsizeof(forest) / size, 200)
    forest.lca_many(nodes, nodes)
    yield Footprint("after n moves, with the LCA index", sys.getsizeof(forest) / size, 200)
    for node in range(size - size // 17, size):
        forest.remove(node)
    forest.lca_many(nodes[: size // 2], nodes[: size // 2])
    yield Footprint(
        "the same, with the most gaps that removals can leave", sys.getsizeof(forest) / len(forest), 200
    )
    for node in range(size // 10, size - size // 17):
        forest.remove(node)
    yield Footprint(
        "for each node left, once nine in ten are removed", sys.getsizeof(forest) / len(forest), 200
    )


HOSTILE_SHAPES = {**SHAPES, "all roots": np.arange}
HOSTILE_CALLS = "`add`, from empty", "`parent`", "`move`, `distance`", "an edit, n / 10 `lca`", "`remove`"


def hostile_seconds(shape: str, size: int) -> Iterator[float]:
    """For each of HOSTILE_CALLS. The fourth is for each query, so it shows what building the index costs."""
    parents, forest = HOSTILE_SHAPES[shape](size).tolist(), Forest[int]()
    us, vs = draws(size // 10, size, 1), draws(size // 10, size, 2)
    above = [None if parent == node else parent for node, parent in enumerate(parents)]

    def timed(call: Callable[..., object], *columns: Any) -> tuple[float, list[object]]:
        began = time.perf_counter()
        answers = list(map(call, *columns))
        return (time.perf_counter() - began) / len(answers), answers

    yield timed(forest.add, range(size), above)[0]
    seconds, answers = timed(forest.parent, us)
    yield seconds
    moving, distances = timed(lambda u, v: forest.move(u, above[u]) or forest.distance(u, v), us, vs)
    yield moving
    seconds, tops = timed(forest.lca, us, vs)
    yield seconds
    tree = SqrtParentArray([-1, *(0 if parent is None else parent + 1 for parent in above)])
    right_tops = [top - 1 if top else None for top in tree.lca_many(np.add(us, 1), np.add(vs, 1))]
    right_distances = [
        None if top is None else tree.distance(u + 1, v + 1) for top, u, v in zip(tops, us, vs, strict=True)
    ]
    if (answers, tops, distances) != ([above[u] for u in us], right_tops, right_distances):
        raise SystemExit(f"{shape}: Forest and SqrtParentArray give different answers")
    yield timed(forest.remove, np.random.default_rng(4).permutation(size)[: size // 2].tolist())[0]
