"""Callbacks, signal handlers and threads that edit a Forest in the middle of a call."""

import gc
import itertools
import sys
import weakref

import numpy as np
import pytest
from concurrency import ROUNDS, ctrl_c_at, in_threads, signalled
from meddling import fail, meddled_with

from herring import Forest

pytestmark = pytest.mark.usefixtures("tiny_blocks")


def churn(forest):
    """Enough for the homes to move, and the nodes to be numbered afresh."""
    for node in range(100, 160):
        forest.add(node, 100 if node > 100 else None)
    if "spare" in forest:
        forest.remove("spare")
    forest.prune(100)


MEDDLES = {
    "raise": fail,
    "start again": lambda forest: forest.__init__(),
    "prune everything": lambda forest: [forest.prune(root) for root in forest.children()],
    "churn": churn,
    "reroot": lambda forest: [forest.reroot(node) for node in forest],
    "index": lambda forest: forest.lca_many(list(forest) * 3, list(forest) * 3),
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
    "forest == forest.copy()",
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


@pytest.mark.parametrize("when", range(1, 6))
def test_a_call_finds_its_ids_again_if_a_callback_has_them_numbered_afresh(when):
    class Id(int):
        __hash__ = int.__hash__

        def __eq__(self, other):
            if next(comparisons) == when:
                churn(forest)
            return int(self) == other

    forest, comparisons = (
        Forest(range(8), [node // 2 for node in range(8)], roots=["spare"]),
        itertools.count(1),
    )
    forest.move(Id(7), Id(2), before=Id(5))
    assert (
        forest.path(Id(7), Id(6)) == [7, 2, 1, 3, 6]
        and forest.children(2) == [4, 7, 5]
        and "spare" not in forest
    )


def test_lca_of_many_survives_the_removal_of_an_ancestor_that_it_was_not_given():
    class Id(int):
        def __hash__(self):
            if 2 in forest:
                forest.remove(2)
            return int.__hash__(self)

    forest = Forest(range(8), [node // 2 for node in range(8)])
    assert forest.lca(4, 5, Id(6)) == 1


def test_a_node_removed_during_a_batch_is_a_key_error():
    forest, us = Forest(range(8), [node // 2 for node in range(8)]), np.full(100_000, 7)

    def remove_once_under_way():
        if forest._check():  # the index is there, so rows are being answered
            forest.remove(7)

    with pytest.raises(KeyError, match="is not known"), signalled(remove_once_under_way):
        forest.distance_many(us, us)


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


def test_ctrl_c_stops_a_long_build_and_changes_nothing():
    forest, nodes = Forest([1], [None]), np.arange(10**6)
    with pytest.raises(KeyboardInterrupt), ctrl_c_at(5):
        forest.__init__(nodes, nodes // 2)
    assert list(forest) == [1]


def test_a_signal_handler_may_edit_during_a_batch():
    forest, names = Forest(range(1000), [node // 2 for node in range(1000)]), itertools.count(1000)
    us = np.arange(400_000) % 499 + 1

    def meddle():
        forest.add(name := next(names), 5)
        forest.remove(name)

    with signalled(meddle):
        distances = forest.distance_many(2 * us, 2 * us + 1)
    assert set(distances) == {2} and next(names) > 1001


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
