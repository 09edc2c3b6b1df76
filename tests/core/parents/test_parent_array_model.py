"""SqrtParentArray against a plain list of parents."""

import copy
import pickle
import random

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from herring import SqrtParentArray


class Model(list):
    def shift(self, start, stop, amount):
        self[start:stop] = [max(0, parent - amount) for parent in self[start:stop]]

    def hoist(self, start, stop, *, simultaneous=False):
        source = self.copy() if simultaneous else self
        for node in range(start, stop):
            self[node] = max(0, source[source[node]])

    def ancestors(self, node):
        chain = [node]
        while chain[-1]:
            chain.append(self[chain[-1]])
        return chain

    def lca(self, *nodes):
        return max(set.intersection(*(set(self.ancestors(node)) for node in nodes)))

    def path(self, u, v):
        top = self.lca(u, v)
        return [w for w in self.ancestors(u) if w >= top] + [w for w in self.ancestors(v) if w > top][::-1]


def layered_parents(rng, size):
    """Stretches that are deep paths, or hang off an earlier window, so that hoists can be deferred."""
    parents = [-1]
    while len(parents) < size:
        first, reach = len(parents), rng.choice([1, 1, 2, 5])
        low, hangs = rng.randrange(first), first > 1 and rng.random() < 0.6
        for node in range(first, min(size, first + rng.randint(1, size // 2 + 1))):
            parents.append(rng.randint(max(low, first - 9), first - 1) if hangs else max(0, node - reach))
    return parents


def compare_queries(tree, model, u, v, k):
    path, above = model.path(u, v), model.ancestors(u)
    assert tree.lca(u, v) == model.lca(u, v)
    assert tree.depth(u) == len(above) - 1
    assert tree.distance(u, v) == len(path) - 1
    assert tree.is_ancestor(v, u) == (v in above)
    assert tree.ancestor(u, k) == (above[k] if k < len(above) else None)
    assert tree.jump(u, v, k) == (path[k] if k < len(path) else None)
    assert tree.path(u, v) == path


NUMBERS = st.integers(0, 1000)


class Machine(RuleBasedStateMachine):
    @initialize(seed=NUMBERS, size=st.integers(2, 70), bits=st.integers(1, 3), edits=st.integers(1, 30))
    def build(self, seed, size, bits, edits):
        self.sizes = bits, edits
        self.model = Model(layered_parents(random.Random(seed), size))
        self.tree = SqrtParentArray(self.model)
        self.tree._use_blocks_of(*self.sizes)

    def span(self, first, second):
        return sorted(len(self.model) - end % len(self.model) for end in (first, second))

    @rule(first=NUMBERS, second=NUMBERS, amount=st.sampled_from([0, 1, 1, 2, 7, 2**70]))
    def shift(self, first, second, amount):
        for subject in self.tree, self.model:
            subject.shift(*self.span(first, second), amount)

    @rule(first=NUMBERS, second=NUMBERS, simultaneous=st.booleans(), times=st.integers(1, 9))
    def hoist(self, first, second, simultaneous, times):
        for subject in [self.tree, self.model] * times:
            subject.hoist(*self.span(first, second), simultaneous=simultaneous)

    @rule(node=NUMBERS, back=NUMBERS)
    def move(self, node, back):
        node = 1 + node % (len(self.model) - 1)
        self.tree[node] = self.model[node] = node - 1 - back % node

    @rule(back=NUMBERS)
    def append(self, back):
        self.model.append(len(self.model) - 1 - back % len(self.model))
        assert self.tree.append(self.model[-1]) == len(self.model) - 1

    @rule(u=NUMBERS, v=NUMBERS, k=st.integers(0, 20), times=st.sampled_from([1, 1, 30]))
    def ask(self, u, v, k, times):
        for step in range(times):
            compare_queries(self.tree, self.model, (u + step) % len(self.model), v % len(self.model), k)

    @rule(nodes=st.lists(NUMBERS, min_size=2, max_size=5))
    def ask_many(self, nodes):
        nodes = [node % len(self.model) for node in nodes]
        assert self.tree.lca(*nodes) == self.model.lca(*nodes)
        assert list(self.tree.lca_many(nodes, nodes[::-1])) == list(map(self.model.lca, nodes, nodes[::-1]))
        assert [self.tree[node] for node in nodes] == [self.model[node] for node in nodes]

    @rule(clone=st.sampled_from([copy.copy, copy.deepcopy, lambda tree: pickle.loads(pickle.dumps(tree))]))
    def replace_with_a_copy(self, clone):
        self.tree = clone(self.tree)
        self.tree._use_blocks_of(*self.sizes)

    @invariant()
    def agrees(self):
        assert self.tree._check() == self.model


TestMachine = Machine.TestCase


@pytest.mark.parametrize("seed", range(150))
def test_hoists_that_pile_up_while_their_ancestors_are_edited(seed):
    rng = random.Random(seed)
    size = rng.randint(40, 400)
    model = Model(layered_parents(rng, size))
    tree = SqrtParentArray(model)
    tree._use_blocks_of(rng.randint(1, 4), rng.choice([2, 7, 20, 60]))
    cuts = [node for node in range(2, size) if model[node] < node - 5] or [1]
    favourites = [(rng.choice(cuts), rng.choice([size, rng.randint(1, size)])) for _ in range(3)]
    for _ in range(150):
        node, action = rng.randrange(1, size), rng.random()
        if action < 0.7:
            start, stop = sorted(min(size, end + rng.randrange(4)) for end in rng.choice(favourites))
            simultaneous = rng.random() < 0.5
            for subject in tree, model:
                subject.hoist(start, stop, simultaneous=simultaneous)
        elif action < 0.8:
            stop = min(size, node + rng.choice([1, 3, 50]))
            for subject in tree, model:
                subject.shift(node, stop, 1)
        elif action < 0.9:
            tree[node] = model[node] = max(0, node - rng.choice([1, 2, 30]))
        else:
            compare_queries(tree, model, node, rng.randrange(size), rng.randrange(30))
        assert tree._check() == model
    assert list(tree) == model
