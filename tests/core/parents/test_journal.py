"""Edits that wait, against the statement's own loops, with tiny blocks and a tiny journal."""

import copy
import random
import sys

import pytest
from allocation import check_every_failure, leaked_bytes
from structures import round_trip

from herring import SqrtParentArray
from herring.problems._generating import generate
from herring.problems._problem import load
from herring.problems._reader import Reader
from herring.problems.fallacy._generators import ASK, HOIST, SHIFT
from herring.problems.fallacy._naive import Tree


class Pair:
    """A tree and its model. The queries count from 1, as in the statement."""

    def __init__(self, parents, bits, edits):
        self.model, self.sizes = Tree(parents, False), (bits, edits)
        self.most_pending = 0
        self.adopt(SqrtParentArray(self.parents()))

    def adopt(self, tree):
        self.tree = tree
        tree._use_blocks_of(*self.sizes)

    def parents(self):
        return [-1, *(parent - 1 for parent in self.model.a[2:])]

    def apply(self, kind, first, second, amount=0, simultaneous=False):
        self.model.simultaneous = simultaneous
        answer = self.model.apply(kind, first, second, amount)
        if kind == ASK:
            assert self.tree.lca(first - 1, second - 1) == answer - 1
        elif kind == HOIST:
            self.tree.hoist(first - 1, second, simultaneous=simultaneous)
        else:
            self.tree.shift(first - 1, second, amount)
        self.most_pending = max(self.most_pending, self.tree._pending_edits())
        if not self.tree._pending_edits():
            self.check()

    def assign(self, node, parent):
        self.model.a[node], self.tree[node - 1] = parent, parent - 1

    def append(self, parent):
        self.model.a.append(parent)
        self.tree.append(parent - 1)

    def check(self):
        assert self.tree._check() == self.parents()


HOSTILE = [shape for shape in load("fallacy").shapes if shape.startswith(("sweep", "broom", "creeping-h"))]


@pytest.mark.parametrize("simultaneous", [False, True])
@pytest.mark.parametrize(("bits", "edits"), [(1, 9), (2, 30), (3, 100)])
@pytest.mark.parametrize("shape", HOSTILE)
def test_the_hostile_shapes(shape, bits, edits, simultaneous):
    size = 5000 if shape == "creeping-hoists" else 300
    (case,) = load("fallacy").parse(Reader(generate("fallacy", shape, size, seed=edits)))
    pair = Pair(case.start, bits, edits)
    for query in case.queries[:300]:
        pair.apply(*query, simultaneous=simultaneous)
    assert pair.most_pending > 1 and list(pair.tree) == pair.parents()


def brooms(rng, count):
    """Brooms that hang off earlier nodes, as do a few of their bristles. Also the bristles' ranges."""
    parents, zones = [-1], []
    for _ in range(count):
        parents.append(rng.randint(max(1, len(parents) - rng.choice([0, 30])), len(parents)))
        reach = rng.choice([1, 1, 1, 2, 40])
        for _ in range(rng.randint(20, 150)):
            parents.append(max(1, len(parents) + 1 - rng.randint(1, reach)))
        end, spread = len(parents), rng.choice([0, 5, 60])
        for _ in range(rng.randint(30, 120)):
            is_stray = rng.random() < 0.03
            parents.append(rng.randint(1, len(parents)) if is_stray else max(1, end - rng.randint(0, spread)))
        zones.append((end + 1, len(parents)))
    return parents, zones


@pytest.mark.parametrize("seed", range(200))
def test_every_kind_of_call_while_edits_wait(seed):
    rng = random.Random(seed)
    parents, zones = brooms(rng, rng.randint(1, 3))
    pair = Pair(parents, rng.randint(1, 3), rng.choice([3, 12, 40, 100]))
    shift_rate, other_rate = rng.choice([0, 0.1, 0.5]), rng.choice([0.02, 0.1, 0.4])
    simultaneous_rate, slack = rng.choice([0, 0.5, 1]), rng.choice([0, 2, 12])
    for _ in range(250):
        size = len(pair.model.a) - 1
        first, last = rng.choice(zones)
        node = rng.choice([rng.randint(2, size), max(2, pair.model.a[rng.randint(first, last)] - 2)])
        ends = max(2, first + rng.randint(-slack, slack)), min(size, last + rng.randint(-slack, slack))
        action = rng.randrange(20) if rng.random() < other_rate else None
        if action in range(7):
            ends = node, min(size, node + rng.choice([0, 0, 3, 60, size]))
        if action is None or action < 7:
            kind = SHIFT if rng.random() < (shift_rate if action is None else 0.5) else HOIST
            amount = rng.choice([1] * 30 + [3, 200, 2**31 - 1])
            pair.apply(kind, *ends, amount, simultaneous=rng.random() < simultaneous_rate)
        elif action < 12:
            pair.apply(ASK, node, rng.randint(first, last))
            assert pair.tree[last - 1] == pair.model.a[last] - 1
        elif action < 15:
            pair.assign(node, rng.choice([node - 1, rng.randint(1, node - 1)]))
        elif action < 17:
            pair.append(rng.choice([size, node]))
        elif action < 19:
            pair.check()
        else:
            pair.adopt(rng.choice([copy.copy, round_trip])(pair.tree))
    assert list(pair.tree) == pair.parents()


def waiting_broom(hoists=20):
    tree = SqrtParentArray([*range(-1, 59), *(59 - node % 9 for node in range(60))])
    tree._use_blocks_of(2, 30)
    for _ in range(hoists):
        tree.hoist(60, 120)
    return tree


@pytest.mark.parametrize("clone", [copy.copy, copy.deepcopy, round_trip, list])
def test_a_copy_has_the_edits_that_wait(clone):
    tree = waiting_broom()
    assert tree._pending_edits() == 20
    assert list(clone(tree))[60:] == list(tree)[60:] == [39 - node % 9 for node in range(60)]


def test_a_read_through_a_long_chain_of_pending_hoists_does_not_recurse_that_deep():
    size = 300_000
    tree = SqrtParentArray([*range(-1, 100_000), *[5] * (size - 100_001)])
    tree._use_blocks_of(8, 100)
    for _ in range(3):
        tree.hoist(100_001, size)
    tree.hoist(10, 100_001)
    assert tree._pending_edits() == 4
    assert (tree[100_000], tree[size - 1], tree._pending_edits()) == (8, 2, 0)


def flushed_lengths(parents, ranges):
    tree = SqrtParentArray(parents)
    for start, stop in ranges:
        pending = tree._pending_edits()
        tree.hoist(start, stop)
        if tree._pending_edits() < pending:
            yield pending + 1


def test_the_journal_starts_short_and_grows_where_that_pays():
    size, rng = 60_000, random.Random(1)
    shallow = [-1, *map(rng.randrange, range(1, size))]
    assert next(flushed_lengths(shallow, [sorted(rng.sample(range(1, size), 2)) for _ in range(999)])) < 50
    sweep = [(start, size) for start in range(size - 1, size // 2, -1)]
    assert list(flushed_lengths(range(-1, size - 1), sweep))[-1] > 200


def test_the_journals_memory_is_counted_and_goes_with_a_copy():
    tree, plain = waiting_broom(35), sys.getsizeof(waiting_broom(0))
    assert sys.getsizeof(tree) > plain + 16 * len(tree)
    tree.copy()
    assert sys.getsizeof(tree) == plain


def hoist_and_shift(tree):
    for _ in range(16):
        tree.hoist(60, 120)
        tree.shift(57, 110, 1)


@pytest.mark.parametrize("hoists", [0, 20])
@pytest.mark.parametrize(
    "call",
    [hoist_and_shift, list, lambda tree: tree.lca_many([119] * 200, [70] * 200)],
    ids=["edits", "list", "reads"],
)
def test_running_out_of_memory_loses_no_edit(call, hoists):
    check_every_failure(lambda: waiting_broom(hoists), call, SqrtParentArray._check)
    assert leaked_bytes(lambda: [call(waiting_broom(hoists)) for _ in range(20)]) < 20 * 16


@pytest.mark.parametrize("simultaneous", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_hoists_that_read_deferred_nodes_at_several_times(seed, simultaneous):
    """The bristles climb a flat handle, whose upper half stays still while its lower half is edited."""
    rng = random.Random(seed)
    handle = [-1, *(max(1, node - 4) for node in range(2, 401))]
    pair = Pair(handle + [rng.randint(350, 400) for _ in range(200)], 2, 150)
    for _ in range(150):
        first, last = rng.choice([(401, 600), (rng.randint(300, 340), rng.randint(360, 400)), (2, 2), (2, 2)])
        kind = SHIFT if last <= 400 and rng.random() < 0.8 else HOIST
        pair.apply(kind, first, last, 1, simultaneous=simultaneous)
    assert pair.most_pending > 100 and list(pair.tree) == pair.parents()


def test_the_largest_shift_after_hoists_that_are_replayed():
    tree = waiting_broom(10)
    tree.shift(45, 50, 1)
    for _ in range(10):
        tree.hoist(60, 120)
    tree.shift(60, 120, 2**31 - 1)
    assert list(tree)[60:] == [0] * 60
