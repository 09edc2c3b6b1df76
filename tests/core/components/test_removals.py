"""Removals from components large enough to leave tombstones, against a graph that is built afresh."""

import gc
import pickle
import random
import sys
from collections import Counter
from functools import partial
from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from herring import Components

SIZE, WIDTH = 144, 12
SHAPES = {
    "random": lambda rng: [(rng.randrange(SIZE), rng.randrange(SIZE)) for _ in range(2 * SIZE)],
    "tree": lambda rng: [(key, rng.randrange(max(0, key - 20), key)) for key in range(1, SIZE)],
    "grid": lambda rng: [(key, key + step) for step in (1, WIDTH) for key in range(SIZE - step)],
    "cycle": lambda rng: [(key, (key + 1) % SIZE) for key in range(SIZE)],
    "hubs": lambda rng: [(rng.randrange(3), key) for key in range(SIZE) for _ in range(1 + key % 2)],
}
LEVELS = 1, 3, 2**40
SEEDS = st.integers(0, 2**32)
REACHED = Counter()


def tombstones(graph):
    return graph._check()[3]


def has_timeline(graph):
    return graph._check()[2]


def table(columns):
    return {name: column.tolist() for name, column in columns.items()}


class Machine(RuleBasedStateMachine):
    def __init__(self, shape, levels):
        super().__init__()
        self.shape, self.levels, self.keys = shape, levels, list(range(SIZE))

    @initialize(seed=SEEDS)
    def build(self, seed):
        """Beside many loops, searches may run longer, and gaps are seldom closed."""
        self.rng = random.Random(seed)
        self.edges = [(u, v, self.rng.randrange(self.levels)) for u, v in SHAPES[self.shape](self.rng)]
        self.loops = np.full(self.rng.choice([0, 3000, 3000]), -1)
        self.graph, self.gone = self.fresh(), []

    def fresh(self):
        us, vs, weights = np.array(self.edges, int).reshape(-1, 3).T
        return Components(*(np.r_[self.loops, part] for part in (us, vs, weights)), keys=[-1, *self.keys])

    def add(self, u, v, weight):
        self.graph.add_edge(u, v, weight)
        self.edges.append((u, v, weight))
        self.keys += [key for key in dict.fromkeys((u, v)) if key not in self.keys]

    def forget(self, is_gone):
        self.gone += filter(is_gone, self.edges)
        self.edges = [edge for edge in self.edges if not is_gone(edge)]

    def remove(self, edges):
        if edges:
            self.graph.remove_edges([edge[0] for edge in edges], [edge[1] for edge in edges])
            pairs = {frozenset(edge[:2]) for edge in edges}
            self.forget(lambda edge: frozenset(edge[:2]) in pairs)

    def some_edges(self, count):
        return self.rng.sample(self.edges, min(count, len(self.edges)))

    @rule(count=st.sampled_from([1, 1, 2, 5]))
    def remove_edges(self, count):
        self.remove(self.some_edges(count))

    @rule()
    def remove_the_strongest(self):
        self.remove(sorted(self.edges, key=lambda edge: edge[2])[:1])

    @rule()
    def cut_the_first_key_off(self):
        self.remove([edge for edge in self.edges if self.keys[0] in edge[:2]][:3])

    @rule()
    def remove_a_key(self):
        key = self.keys.pop(self.rng.randrange(len(self.keys)))
        self.graph.remove(key)
        self.forget(lambda edge: key in edge[:2])

    @rule(count=st.integers(1, 6))
    def bring_back(self, count):
        for _ in range(min(count, len(self.gone))):
            self.add(*self.gone.pop())

    @rule()
    def add_an_edge(self):
        self.add(self.rng.randrange(SIZE + 9), self.rng.randrange(SIZE), self.rng.randrange(self.levels))

    @rule()
    def replace_edges_with_no_read_between(self):
        for edge in self.some_edges(3):
            if edge in self.edges:
                self.remove([edge])
                self.add(*edge[:2], self.rng.randrange(self.levels))

    @rule()
    def fail_and_return(self):
        for edge in self.some_edges(12):
            if edge in self.edges:
                self.remove([edge])
                before = tombstones(self.graph)  # closing the gaps would have cleared them by now
                assert self.graph.joined_at(*edge[:2]) == self.fresh().joined_at(*edge[:2])
                REACHED["cleared when many"] += before > 0.75 * SIZE and tombstones(self.graph) == 0
                self.add(*edge)

    @rule()
    def use_another_view(self):
        call = self.rng.choice(["labels", "labels", "members", "path", "path", "merges", "trim", "pickle"])
        fresh, (u, v), at = self.fresh(), self.rng.sample(self.keys, 2), self.rng.randrange(self.levels)
        REACHED[call] += tombstones(self.graph) > 0
        if call == "labels":
            assert self.graph.labels(at).tolist() == fresh.labels(at).tolist()
        elif call == "members":
            assert self.graph.members(u, at) == fresh.members(u, at)
        elif call == "path":
            assert self.graph.path(u, v) == fresh.path(u, v)
        elif call == "merges":
            assert table(self.graph.merges()) == table(fresh.merges()) and tombstones(self.graph) == 0
        elif call == "trim":
            self.graph.trim(at := self.levels * 0.95)
            self.forget(lambda edge: edge[2] > at)
        else:
            assert pickle.dumps(self.graph) == pickle.dumps(fresh)

    @invariant()
    def agrees(self):
        """These reads need only the tree, so its tombstones stay."""
        self.graph._check()
        fresh, others = self.fresh(), self.rng.sample(self.keys, len(self.keys))
        for at in None, 0, self.levels // 3, self.levels // 2:
            ours, theirs = (each.connected_many(self.keys, others, at) for each in (self.graph, fresh))
            assert np.array_equal(ours, theirs)
        ours, theirs = (each.joined_at_many(self.keys[1:], self.keys[:-1]) for each in (self.graph, fresh))
        assert np.array_equal(ours, theirs, equal_nan=True) and self.graph.count() == fresh.count()
        for key in others[:8]:
            assert (self.graph.size(key), self.graph.label(key)) == (fresh.size(key), fresh.label(key))
        if tombstones(self.graph) and self.graph.size(others[0]) > 0.7 * SIZE:
            REACHED["tombstones in a large component", self.levels] += 1


def test_the_state_machine():
    """With every weight tied, with many ties, and with none."""
    examples = settings(max_examples=settings().max_examples // 12)
    for shape, levels in product(SHAPES, LEVELS):
        run_state_machine_as_test(partial(Machine, shape, levels), settings=examples)
    goals = [("tombstones in a large component", levels) for levels in LEVELS]
    goals += ["cleared when many", "labels", "members", "path", "merges", "trim", "pickle"]
    assert [goal for goal in goals if not REACHED[goal]] == []


@pytest.mark.parametrize("shape", SHAPES)
@pytest.mark.parametrize("seed", range(3))
def test_a_path_is_a_shortest_one(shape, seed):
    sparse = pytest.importorskip("scipy.sparse")
    us, vs = zip(*SHAPES[shape](rng := random.Random(seed)), strict=True)
    matrix = sparse.coo_matrix(([1] * len(us), (us, vs)), shape=(SIZE, SIZE))
    hops = sparse.csgraph.shortest_path(matrix, directed=False, unweighted=True)
    graph = Components(us, vs, keys=range(SIZE))
    for u, v in ((rng.randrange(SIZE), rng.randrange(SIZE)) for _ in range(1000)):
        chain = graph.path(u, v)
        assert hops[u, v] == (np.inf if chain is None else len(chain))
        assert all(hops[a, b] == 1 for a, b, _ in chain or ())


def triangles():
    """In each, the edge of weight 3 is redundant."""
    firsts = np.repeat(np.arange(0, 900, 3), 3)
    graph = Components(firsts + [0, 1, 0] * 300, firsts + [1, 2, 2] * 300, [1, 2, 3] * 300)
    graph.merges()
    return graph


@pytest.mark.parametrize(
    "edit",
    [
        "graph.add_edge(0, 2, 2)",
        "graph.add_edges([0, 3, 5], [0, 4, 3], [0, 1, 9])",
        "graph.remove_edge(0, 2)",
        "graph.remove_edges(range(0, 900, 3), range(2, 900, 3))",
        "graph.trim(2)",
        "graph.add_edge(0, 5, 1), graph.remove_edge(0, 5)",
        "graph.add('alone')",
    ],
)
def test_an_edit_that_changes_no_merge_keeps_the_timeline(edit):
    exec(edit, {"graph": (graph := triangles())})
    assert graph.connected(0, 2, 2) and graph.size(0, 1) == 2 and has_timeline(graph)
    assert table(graph.merges()) == table(graph.copy().merges())


@pytest.mark.parametrize("edit", ["graph.add_edge(0, 2, 1)", "graph.remove_edge(0, 1)", "graph.trim(1)"])
def test_an_edit_that_changes_a_merge_does_not(edit):
    exec(edit, {"graph": (graph := triangles())})
    assert graph.size(2, 2) == graph.copy().size(2, 2) and not has_timeline(graph)


def test_of_tied_edges_the_oldest_takes_a_removed_ones_place():
    graph = Components([0, 2, 0, 0, 1, 1], [1, 3, 2, 3, 2, 3], [0, 0, 1, 1, 1, 1], keys=range(200))
    graph.merges()
    graph.remove_edge(0, 2)
    assert graph.connected(0, 2) and table(graph.merges())["v"] == [1, 3, 3] and graph.merges()["u"][2] == 0


@pytest.mark.parametrize("gap", [0, 5000])
def test_a_component_that_loses_its_first_key_takes_the_next(gap):
    keys = [0, *range(gap + 1, gap + 50)]
    graph = Components(keys[:-1] + [-1] * 200, keys[1:] + [-1] * 200, keys=range(gap + 50))
    graph.merges()
    for first, second in pairwise(keys[:21]):
        assert graph.label(keys[-1]) == first
        graph.remove_edge(first, second)
    assert tombstones(graph) >= 19


def test_memory_stays_within_the_manuals_bytes_in_an_endless_stream():
    rng, size, counts, sizes = random.Random(1), 3000, [], []
    parents = [rng.randrange(max(0, key - 300), key) for key in range(1, size)]
    graph = Components(range(1, size), parents, [rng.random() for _ in parents])
    for step in range(20_000):
        key = rng.randrange(1, size)
        graph.remove_edge(key, parents[key - 1])
        assert not graph.connected(key, 0)
        graph.add_edge(key, parents[key - 1], rng.random())
        sizes.append(sys.getsizeof(graph))
        if step % 500 == 0:
            counts.append(tombstones(graph))
    assert max(counts) > size // 2 and max(sizes) <= (41 + 120) * size


def test_tombstones_are_cleared_although_most_keys_have_no_edge():
    graph, counts = Components(range(0, 100, 2), range(1, 100, 2), keys=range(1500)), []
    graph.add_edges([-1] * 20, [-1] * 20)
    for step in range(4000):
        graph.count(), graph.remove_edge(key := step % 50 * 2, key + 1)
        assert not graph.connected(key, key + 1)
        graph.add_edge(key, key + 1)
        counts += [tombstones(graph)] if step % 100 == 0 else []
    assert any(earlier > 1000 > 200 > later for earlier, later in pairwise(counts))


@pytest.mark.parametrize(("cuts", "expected"), [([5], 6), ([900], 0), (range(9, 1500, 9), 0)])
def test_edge_replacement_gives_up_once_a_rebuild_is_cheaper(cuts, expected):
    graph = Components(range(3999), range(1, 4000))
    graph.merges()
    graph.remove_edges(cuts, [key + 1 for key in cuts])
    assert (graph.count(), tombstones(graph)) == (len(cuts) + 1, expected)


@pytest.mark.parametrize("read", ["graph.connected(0, 1)", "graph.path(5, 150)", "graph.members(3, 0.9)"])
def test_a_finalizer_may_edit_at_any_allocation(read):
    """Before Python 3.12, a collection can start whenever an object that it tracks is made."""

    class Garbage:
        def __del__(self):
            graph.trim(-1)

    code, usual = compile(read, read, "eval"), gc.get_threshold()
    for delay in range(1, 12):
        graph = Components(range(200), range(1, 201), [0.5] * 200)
        graph.path(0, 1), graph.remove_edge(0, 1)
        scope = {"graph": graph}
        gc.collect(0)
        garbage = Garbage()
        garbage.cycle = garbage
        del garbage
        gc.set_threshold(delay)
        try:
            eval(code, scope)
        finally:
            gc.set_threshold(*usual)
        gc.collect(0)
        graph._check()
        assert graph.count() == 201


def test_a_sliding_window_with_fresh_ids_stays_bounded():
    graph, sizes = Components(descending=True), []
    for time in range(20_000):
        graph.add_edge(2 * time, 2 * time + 1, time)
        if time % 100 == 0:
            graph.trim(time - 100, drop_keys=True)
            sizes.append(sys.getsizeof(graph))
    assert len(graph) < 500 and max(sizes[100:]) <= max(sizes[:100])
