"""SqrtParentArray against PyRival's LCA, and against walking a list of parents."""

import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from random import Random
from typing import Any

from pyrival.graphs.lca import LCA

from benchmarks.commands import baseline_output
from benchmarks.measure import Comparison, Entrant, Footprint, Scaling, calling, draws, spans
from herring import SqrtParentArray

TARGET_SIZES = [10**5, 10**6]


class ParentList(list[int]):
    def lca(self, u: int, v: int) -> int:
        while u != v:
            if u > v:
                u = self[u]
            else:
                v = self[v]
        return u

    def depth(self, v: int) -> int:
        depth = 0
        while v:
            v, depth = self[v], depth + 1
        return depth

    def ancestor(self, v: int, k: int) -> int | None:
        while k and v:
            v, k = self[v], k - 1
        return None if k else v


def shallow(size: int) -> list[int]:
    rng = Random(1)
    return [-1, *(rng.randrange(node) for node in range(1, size))]


def deep(size: int) -> list[int]:
    rng = Random(1)
    return [-1, *(max(0, node - rng.randint(1, 3)) for node in range(1, size))]


def static_comparisons(shape: str, parents: list[int], with_build: bool) -> Iterator[Comparison]:
    size = len(parents)
    children: list[list[int]] = [[] for _ in parents]
    for node in range(1, size):
        children[parents[node]].append(node)
    rival, us, vs = LCA(0, children), draws(size, size, 2), draws(size, size, 3)
    yield Comparison(
        f"`lca`, static {shape} tree",
        calling("herring", lambda: SqrtParentArray(parents).lca, us, vs),  # its index is built on the clock
        calling("PyRival", lambda: rival, us, vs),
        5,
    )
    if with_build:
        ours = Entrant("herring", list, lambda *_: SqrtParentArray(parents).lca, 1)
        ours = replace(ours, answer=lambda _, lca: list(map(lca, us[:1000], vs)))
        yield Comparison("build", ours, replace(ours, name="PyRival", run=lambda *_: LCA(0, children)), 20)


def between_edits(method: str, *columns: list[int]) -> Callable[[Any, int], list[Any]]:
    """One leaf or subtree is moved before every query."""

    def run(tree: Any, calls: int) -> list[Any]:
        query, answers = getattr(tree, method), []
        for arguments in zip(*columns, strict=True):
            tree[arguments[0]] = arguments[0] // 2
            answers.append(query(*arguments))
        return answers

    return run


def comparisons(size: int) -> Iterator[Comparison]:
    parents = shallow(size)
    yield from static_comparisons("deep", deep(size), False)
    yield from static_comparisons("random", parents, True)
    us, vs = [1 + node for node in draws(50_000, size - 1, 4)], draws(50_000, size, 5)
    for method, columns in ("lca", [us, vs]), ("depth", [us]), ("ancestor", [us, draws(len(us), 12, 6)]):
        ours = Entrant("herring", partial(SqrtParentArray, parents), between_edits(method, *columns), len(us))
        rival = replace(ours, name="a list", prepare=partial(ParentList, parents))
        yield Comparison(f"`{method}` between edits, random tree", ours, rival, 1)


def footprints(size: int) -> Iterator[Footprint]:
    tree = SqrtParentArray(deep(size))
    yield Footprint("as built", sys.getsizeof(tree) / size, 16)
    tree.lca_many(draws(size, size, 1), draws(size, size, 2))
    yield Footprint("with the LCA index", sys.getsizeof(tree) / size, 48)


def scalings(size: int) -> Iterator[Scaling]:
    path = list(range(-1, size - 1))
    broom = [*path[: size // 2], *(size // 2 - 1 - back for back in draws(size // 2, size // 40, 1))]
    count = max(2000, size // 100)  # the bound is amortised, so the calls must grow with the tree
    us, vs, ranges = draws(count, size, 2), draws(count, size, 3), spans(count, size - 1, 4)

    def shifts(tree: Any, calls: int) -> list[int]:
        rounds = zip(ranges[:calls], us, vs, strict=False)
        return [tree.shift(start + 1, stop + 1, 1) or tree.lca(u, v) for (start, stop), u, v in rounds]

    def hoists(tree: Any, calls: int) -> list[int]:
        return [tree.hoist(size // 2, size) or tree.lca(u, v) for u, v in zip(us[:calls], vs, strict=False)]

    def shifts_in_cpp(calls: int) -> list[int]:
        rounds = zip(ranges[:calls], us, vs, strict=False)
        queries = (f"2 {start + 2} {stop + 1} 1 3 {u + 1} {v + 1}" for (start, stop), u, v in rounds)
        case = " ".join([f"1 {size} {2 * calls} -1", *map(str, range(1, size)), *queries])
        return [int(answer) - 1 for answer in baseline_output("fallacy", case.encode()).split()]

    def hoists_by_formula(calls: int) -> list[int]:
        """Each hoist moves every bristle one node up the handle."""

        def on_handle(node: int, hoists: int) -> int:
            return node if node < size // 2 else max(0, broom[node] - hoists)

        rounds = enumerate(zip(us[:calls], vs, strict=False), 1)
        return [u if u == v else min(on_handle(u, done), on_handle(v, done)) for done, (u, v) in rounds]

    for work, parents, run, expected in (
        ("`shift` + `lca`, a path", path, shifts, shifts_in_cpp),
        ("`hoist` + `lca`, a broom", broom, hoists, hoists_by_formula),
    ):
        yield Scaling(
            work, "√n", Entrant("herring", partial(SqrtParentArray, parents), run, len(us)), expected
        )
