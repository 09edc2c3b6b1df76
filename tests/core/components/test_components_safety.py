"""Callbacks and threads that use a Components in the middle of a call."""

import gc
import itertools
import sys
import weakref
from contextlib import suppress

import pytest
from concurrency import ROUNDS, in_threads
from meddling import fail, meddled_with

from herring import Components

MEDDLES = {
    "raise": fail,
    "start again": lambda graph: graph.__init__(),
    "remove everything": lambda graph: [graph.remove(key) for key in graph],
    "collect": lambda graph: gc.collect(0),
}
CALLS = [
    "graph.add(Key(20))",
    "graph.remove(Key(3))",
    "graph.add_edge(Key(20), Key(3), Key(4))",
    "graph.add_edge(Key(20), Key(20), 1)",
    "graph.add_edges([Key(20), Key(1)], [Key(21), Key(20)], [Key(2), 3])",
    "graph.remove_edge(Key(1), Key(2))",
    "graph.remove_edges([Key(1), Key(5)], [Key(2), Key(4)])",
    "graph.remove_edges([Key(1), Key(30)], [Key(2), Key(4)], missing_ok=True)",
    "graph.has_edge(Key(1), Key(2)), graph.has_edge(Key(30), Key(32))",
    "graph.edges([Key(7), Key(2)])",
    "graph.bridges(Key(4))",
    "graph.constrained(apart=([Key(1)], [Key(4)]), one_per=([Key(5), Key(7)], [Key(0), Key(0)]))._check()",
    "graph.merges(truth=([Key(1), Key(2)], [Key(0), Key(0)]))",
    "graph.labels(keys=[Key(7), Key(2)], codes=True)",
    "graph.trim(Key(4))",
    "graph.connected(Key(1), Key(7), Key(9))",
    "graph.connected_many([Key(1)], [Key(7)], [Key(9)])",
    "graph.joined_at_many([Key(1)], [Key(7)])",
    "graph.path(Key(1), Key(7))",
    "graph.label(Key(7))",
    "graph.members(Key(7), Key(8))",
    "graph.labels(keys=[Key(7), Key(2)], max_size=Key(3))",
    "graph.groups(Key(3))",
    "graph.copy() == type(graph)(keys=map(Key, range(11)))",
    "graph.__init__([Key(1)], [Key(2)], [0])",
]


@pytest.mark.parametrize("meddle", MEDDLES)
@pytest.mark.parametrize("call", CALLS)
def test_a_callback_that_raises_or_edits_leaves_the_graph_sound(call, meddle):
    def build(Key):
        return Components(map(Key, range(8)), map(Key, range(1, 9)), range(8), keys=["x", "y"])

    for graph in meddled_with(
        build, lambda graph, Key: exec(call, {"graph": graph, "Key": Key}), MEDDLES[meddle]
    ):
        graph._check()
        assert graph.groups(4) == graph.copy().groups(4) and len(set(graph)) == len(graph)


def test_references_are_neither_leaked_nor_lost_and_cycles_are_collected():
    class Key:
        pass

    key = Key()
    before = sys.getrefcount(key)
    graph = Components([key, 1], [1, key], keys=[key])
    graph.labels(), graph.edges(), graph.merges(), graph.groups(), graph.path(1, key), graph.members(1)
    graph.label(1), graph.copy(), graph.linkage(), graph.edges([key]), graph.bridges(), graph.has_edge(key, 1)
    (
        graph.constrained(one_per=([key], [key])),
        graph.merges(truth=([key], [key])),
        graph.from_groups([key], [key]),
    )
    assert sys.getrefcount(key) == before + 1
    graph.remove(key)
    assert sys.getrefcount(key) == before
    graph.add(key)
    key.graph, watched = graph, weakref.ref(key)
    del graph, key
    gc.collect()
    assert watched() is None


@pytest.mark.usefixtures("loops")
def test_threads_share_a_graph():
    graph, names = Components(range(50), range(1, 51), [1] * 50), itertools.count()

    def step(rng):
        own, other, anchor = f"key {next(names)}", f"key {next(names)}", rng.randrange(51)
        graph.add_edge(own, anchor, 2)
        graph.add_edges([own, "shared"], [other, anchor], [3, 9])
        assert graph.joined_at(other, 0) == 3 and graph.size(own, 1) == 1 and graph.label(own, 2) == 0
        assert graph.connected_many([own, other], [50, 50], 2).tolist() == [True, False]
        graph.remove_edge(anchor, own)
        assert graph.members(other) == [own, other] and graph.path(own, 0) is None
        if rng.random() < 0.1:
            graph.trim(5)
            assert graph.labels(3, keys=[other, 50]).tolist() == [own, 0] and graph.sizes(1)[0] == 51
        with suppress(KeyError):
            graph.remove("shared")
        graph.remove(own)
        graph.remove(other)

    in_threads(step)
    graph._check()
    assert next(names) == 8 * ROUNDS and graph == Components(range(50), range(1, 51), [1] * 50)


def test_a_long_batch_ends_while_other_threads_remove_its_keys():
    graph, rows = Components(), [(row % 20,) for row in range(3000)]

    def step(rng):
        if rng.random() < 0.005:
            graph.add_edges(rows, rows[::-1])
        graph.add(key := rng.choice(rows))
        with suppress(KeyError):
            graph.remove(key)

    in_threads(step)
    graph._check()
    assert len(set(graph)) == len(graph) <= 20


@pytest.mark.usefixtures("loops")
def test_threads_admit_the_same_keys_once():
    graph = Components()

    def step(rng):
        keys = [(rng.randrange(20 * ROUNDS),) for _ in range(8)]
        graph.add_edges(keys[:4], keys[4:]) if rng.random() < 0.5 else graph.add_edge(*keys[:2])

    in_threads(step)
    graph._check()
    assert len(set(graph)) == len(graph) == len({*graph.edges()["u"], *graph.edges()["v"]})
