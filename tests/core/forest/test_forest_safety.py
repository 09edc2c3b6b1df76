"""Callbacks and threads that use a Forest in the middle of a call."""

import gc
import itertools
import sys
import weakref

import pytest
from concurrency import ROUNDS, in_threads
from meddling import fail, meddled_with

from herring import Forest

pytestmark = pytest.mark.usefixtures("tiny_blocks")


MEDDLES = {
    "raise": fail,
    "start again": lambda forest: forest.__init__(),
    "prune everything": lambda forest: [forest.prune(root) for root in forest.children()],
    "collect": lambda forest: gc.collect(0),
}
CALLS = [
    "forest.add(Id(20), Id(1), before=Id(3), length=Id(2), value=Id(2))",
    "forest.move(Id(7), Id(1), before=Id(2))",
    "forest.remove(Id(3))",
    "forest.prune(Id(1))",
    "forest.reroot(Id(7))",
    "forest.set_length(Id(7), Id(2))",
    "forest.ancestor(Id(7), Id(2))",
    "forest.node_at(Id(3))",
    "forest.lca(Id(7), Id(4), Id(5))",
    "forest.path(Id(7), Id(4))",
    "forest.lca_many([Id(7)], [Id(4)])",
    "forest.distance_many([Id(7)], [Id(4)])",
    "forest.render(Id(1), max_depth=Id(1))",
    "forest.set_value_many([Id(7), Id(4)], [Id(2), 3])",
    "forest.inherit([Id(1)], [5], keys=[Id(7), Id(30)], missing_ok=True)",
    "forest.levels([Id(7)], max_depth=Id(2))",
    "forest == type(forest).from_edges([Id(0)], [Id(1)], roots=[Id(1)])",
    "forest.__init__([Id(1), Id(2)], [Id(2), None], values=[Id(1), 2])",
]


@pytest.mark.parametrize("meddle", MEDDLES)
@pytest.mark.parametrize("call", CALLS)
def test_a_callback_that_raises_or_edits_leaves_the_forest_sound(call, meddle):
    def build(Id):
        return Forest(map(Id, range(8)), [Id(node // 2) for node in range(8)], roots=["spare"])

    for forest in meddled_with(
        build, lambda forest, Id: exec(call, {"forest": forest, "Id": Id}), MEDDLES[meddle]
    ):
        forest._check()
        assert forest == forest.copy() and len(set(forest)) == len(forest)


def test_references_are_neither_leaked_nor_lost_and_cycles_are_collected():
    class Id:
        pass

    node = Id()
    before = sys.getrefcount(node)
    forest = Forest([node, 1], [None, node])
    forest.parent(1), forest.path(1, node), forest.lca_many([1], [node]), forest.table(), forest.copy()
    assert sys.getrefcount(node) == before + 1
    for delete in forest.remove, forest.prune:
        delete(node)
        assert sys.getrefcount(node) == before
        forest.add(node, 1)
    node.forest, watched = forest, weakref.ref(node)
    del forest, node, delete
    gc.collect()
    assert watched() is None


@pytest.mark.usefixtures("loops")
def test_threads_share_a_forest():
    forest, names = Forest(range(60), [None, *range(59)]), itertools.count()

    def step(rng):
        own, leaf, anchor = f"node {next(names)}", f"node {next(names)}", rng.randrange(60)
        forest.add(own, value=2)
        forest.add(leaf, own, value=3)
        forest.reroot(leaf)
        forest.move(leaf, anchor)
        assert forest.depth(own) == anchor + 2 and forest.sum(leaf) == 5 and forest.lca(own, 59) == anchor
        assert forest.distance_many([own] * 12, [0] * 12).tolist() == [anchor + 2] * 12
        forest.prune(leaf) if rng.random() < 0.5 else [forest.remove(leaf), forest.remove(own)]
        private = Forest(range(9), [0] * 9)
        assert private.size(0) == 9

    in_threads(step)
    forest._check()
    assert next(names) == 8 * ROUNDS and forest == Forest(range(60), [None, *range(59)])
