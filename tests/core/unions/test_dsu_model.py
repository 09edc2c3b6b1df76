"""PersistentDSU and KeyedDSU against a replay of the edge list."""

import copy
import math
import pickle
import random

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from herring import KeyedDSU, PersistentDSU

LOW, HIGH = -(2**63), 2**63 - 1
# Words of the value sets begin 63 apart, counting from the smallest 64-bit integer.
WORD_START = LOW % 63
VALUES = st.builds(
    lambda base, offset: max(LOW, min(HIGH, base + offset)),
    st.sampled_from([0, 64, -64, WORD_START, WORD_START - 63, WORD_START + 63, 2**40, LOW, LOW + 63, HIGH]),
    st.integers(-3, 3),
)
TIMES = sorted(
    [LOW, float(LOW), LOW + 1, -2.5, 0, 0.0, 0.5, 1, 1.0, 2, 7, 2**53, 2.0**53, 2**53 + 1, 2**53 + 2]
    + [1_700_000_000_000_000_000 + offset for offset in (-1, 0, 0.0, 1, 2, 129, 256.0)]
    + [HIGH - 1, HIGH, 2.0**63, 1e300]
)
READ_TIMES = st.sampled_from([None, -math.inf, math.inf, 2**63, 2**63 + 1, LOW - 1, 10**400, *TIMES])
NUMBERS = st.integers(0, 100)


def replay(size, edges, at):
    """Each element's representative."""
    roots = list(range(size))
    for u, v, time in edges:
        if at is None or time <= at:
            kept, absorbed = sorted([roots[u], roots[v]], key=roots.count, reverse=True)
            roots = [kept if root == absorbed else root for root in roots]
    return roots


def count_runs(values):
    return sum(value - 1 not in values for value in values)


class Machine(RuleBasedStateMachine):
    """The keyed structure names element `e` by `str(e)`."""

    @initialize(values=st.lists(VALUES, min_size=1, max_size=14), has_values=st.booleans())
    def build(self, values, has_values):
        self.values, self.has_values, self.edges, self.clock = values, has_values, [], -math.inf
        self.dsu = PersistentDSU(len(values), values=values if has_values else None)
        self.keyed = KeyedDSU(map(str, range(len(values))), values=values if has_values else None)

    def roots(self, at=None):
        return replay(len(self.values), self.edges, at)

    @rule(u=NUMBERS, v=NUMBERS, ahead=st.none() | st.integers(0, 4))
    def union(self, u, v, ahead):
        u, v = u % len(self.values), v % len(self.values)
        later = [time for time in TIMES if time >= self.clock]
        given = None if ahead is None else later[min(ahead, len(later) - 1)]
        time = given if given is not None else 1 if self.clock == -math.inf else self.clock + 1
        if given is None and (time == self.clock or (isinstance(time, int) and time > HIGH)):
            with pytest.raises(OverflowError, match="give a time"):
                self.dsu.union(u, v)
            return
        merges = self.roots()[u] != self.roots()[v]
        assert self.dsu.union(u, v, given) is self.keyed.union(str(u), str(v), given) is merges
        self.edges.append((u, v, time))
        self.clock = time

    @rule(pairs=st.lists(st.tuples(NUMBERS, NUMBERS), min_size=2, max_size=6), ahead=st.integers(0, 1))
    def unite_several(self, pairs, ahead):
        for u, v in pairs:
            self.union(u, v, ahead)

    @rule(value=VALUES)
    def add(self, value):
        assert self.dsu.add(value if self.has_values else None) == len(self.values)
        self.keyed.add(str(len(self.values)), value if self.has_values else None)
        self.values = [*self.values, value]

    @rule(time=st.sampled_from([-math.inf, math.inf, *TIMES]))
    def rollback(self, time):
        self.dsu.rollback(time)
        self.keyed.rollback(time)
        self.edges = [edge for edge in self.edges if edge[2] <= time]
        self.clock = min(self.clock, time)

    @rule(clone=st.sampled_from([copy.copy, copy.deepcopy, lambda dsu: pickle.loads(pickle.dumps(dsu))]))
    def replace_with_copies(self, clone):
        self.dsu, self.keyed = clone(self.dsu), clone(self.keyed)

    @rule(at=READ_TIMES)
    def read(self, at):
        roots = self.roots(at)
        elements, keys = range(len(roots)), list(self.keyed)
        groups = sorted([e for e in elements if roots[e] == root] for root in set(roots))
        assert self.dsu.groups(at) == groups
        assert self.keyed.groups(at) == [list(map(str, group)) for group in groups]
        assert self.dsu.count(at) == self.keyed.count(at) == len(groups)
        assert list(self.dsu.labels(at)) == [roots.index(root) for root in roots]
        assert self.keyed.labels(at) == {str(e): str(roots.index(roots[e])) for e in elements}
        assert list(self.dsu.find_many(elements, at)) == roots
        assert list(self.keyed.find_many(keys, None if at is None else [at] * len(keys))) == list(
            map(str, roots)
        )
        mask = [first == second for first, second in zip(roots, reversed(roots), strict=True)]
        assert list(self.dsu.connected_many(elements, elements[::-1], at)) == mask
        assert list(self.keyed.connected_many(keys, keys[::-1], at)) == mask
        for group in groups:
            self.read_group(group, roots, at)

    def read_group(self, group, roots, at):
        values = {self.values[e] for e in group}
        for subject, name in (self.dsu, int), (self.keyed, str):
            u = name(group[-1])
            assert subject.find(u, at) == name(roots[group[0]])
            assert subject.connected(u, name(0), at) == (0 in group)
            assert subject.size(u, at) == len(group)
            assert subject.members(u, at) == list(map(name, group))
            if self.has_values:
                assert (subject.distinct(u, at), subject.runs(u, at)) == (len(values), count_runs(values))

    @rule(u=NUMBERS, v=NUMBERS)
    def joined_at(self, u, v):
        u, v = u % len(self.values), v % len(self.values)
        expected = -math.inf if u == v else None
        for count, (*_, time) in enumerate(self.edges, 1):
            roots = replay(len(self.values), self.edges[:count], None)
            if expected is None and roots[u] == roots[v]:
                expected = time
        assert repr(self.dsu.joined_at(u, v)) == repr(self.keyed.joined_at(str(u), str(v))) == repr(expected)

    @invariant()
    def agrees_now(self):
        """Most reads file the log, so they are left to the rules, and unfiled steps can pile up."""
        assert repr(self.dsu.time) == repr(self.keyed.time) == repr(self.clock)
        assert 2 ** self.dsu._check() <= len(self.values)
        self.keyed._check()
        assert list(self.dsu.find_many(range(len(self.values)))) == self.roots()


TestMachine = Machine.TestCase


@pytest.mark.parametrize("spread", [3, 200, 5000, 2**63])
@pytest.mark.parametrize("seed", range(3))
def test_long_histories_with_values_survive_a_walk_over_versions(spread, seed):
    rng = random.Random(seed)
    values = [rng.randrange(-spread, spread) for _ in range(150)]
    dsu, states = PersistentDSU(len(values), values=values), [[{e} for e in range(len(values))]]
    for _ in range(700):
        if rng.random() < 0.02:
            del states[rng.randint(len(states) // 2 + 1, len(states)) :]
            dsu.rollback(len(states) - 1)
        u, v = rng.randrange(len(values)), rng.randrange(len(values))
        dsu.union(u, v, len(states))
        merged = states[-1][u] | states[-1][v]
        states.append([merged if e in merged else group for e, group in enumerate(states[-1])])
        for at in len(states) - 1, rng.randrange(len(states)):
            held = {values[e] for e in states[at][u]}
            expected = len(states[at][u]), len(held), count_runs(held)
            assert (dsu.size(u, at), dsu.distinct(u, at), dsu.runs(u, at)) == expected
    dsu._check()


@pytest.mark.parametrize("seed", range(10))
def test_long_stretches_of_the_log_are_indexed_at_once(seed):
    rng, dsu, edges = random.Random(seed), PersistentDSU(40), []
    for _ in range(12):
        for _ in range(rng.choice([1, 5, 60])):
            edges.append((dsu.add(), rng.randrange(len(dsu)), len(edges)))
            dsu.union(*edges[-1])
        dsu._check()
        at = rng.randrange(len(edges))
        if rng.random() < 0.3:
            dsu.rollback(at)
            del edges[at + 1 :]
        elif rng.random() < 0.6:
            assert list(dsu.find_many(range(len(dsu)), at)) == replay(len(dsu), edges, at)
        dsu._check()


@pytest.mark.parametrize("size", [4, 8, 100, 1000])
@pytest.mark.parametrize("gap", [63, 1000, 2**50])
def test_interleaved_sparse_values_fit_in_the_nodes_that_were_set_aside(size, gap):
    rng, dsu = random.Random(size), PersistentDSU(size, values=range(0, size * gap, gap))
    dsu.union_many(range(size - 2), range(2, size))
    for _ in range(3):
        dsu.union_many(*([rng.randrange(size) for _ in range(4 * size)] for _ in range(2)))
        assert dsu.distinct(0) == dsu.runs(0) == dsu.size(0)
        dsu._check()
        dsu.rollback(0)
