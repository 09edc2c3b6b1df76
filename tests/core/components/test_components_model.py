"""Components against a list of edges that is searched afresh for every answer."""

import copy
import math
import pickle
import random
from collections import Counter
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from herring import Components


class Model:
    """Weights and thresholds are plain numbers here."""

    def __init__(self, descending):
        self.sign, self.keys, self.edges = -1 if descending else 1, {}, []

    def add_edge(self, u, v, weight):
        self.keys.update({u: None, v: None})
        self.edges.append((u, v, weight))

    def between(self, u, v):
        return [edge for edge in self.edges if {edge[0], edge[1]} == {u, v}]

    def remove_edge(self, u, v):
        self.edges = [edge for edge in self.edges if {edge[0], edge[1]} != {u, v}]

    def remove(self, key):
        del self.keys[key]
        self.edges = [edge for edge in self.edges if key not in edge[:2]]

    def seen(self, at):
        return [edge for edge in self.edges if at is None or self.sign * edge[2] <= self.sign * at]

    def distances(self, start, at):
        neighbours, distances, queue = {}, {start: 0}, [start]
        for u, v, _ in self.seen(at):
            neighbours.setdefault(u, []).append(v)
            neighbours.setdefault(v, []).append(u)
        for key in queue:
            for other in neighbours.get(key, ()):
                if other not in distances:
                    distances[other] = distances[key] + 1
                    queue.append(other)
        return distances

    def members(self, key, at):
        reached = self.distances(key, at)
        return [other for other in self.keys if other in reached]

    def groups(self, at):
        return [group for key in self.keys if (group := self.members(key, at))[0] == key]

    def thresholds(self):
        return sorted({weight for *_, weight in self.edges}, key=lambda weight: self.sign * weight)

    def joined_at(self, u, v):
        return next((at for at in self.thresholds() if u != v and v in self.distances(u, at)), None)

    def capped_label(self, key, at, max_size):
        stricter = [each for each in self.thresholds() if at is None or self.sign * each <= self.sign * at]
        groups = [[key], *(self.members(key, each) for each in stricter)]
        return [group for group in groups if len(group) <= max_size][-1][0]

    def merges(self):
        groups, rows, largest = {key: {key} for key in self.keys}, [], 1
        for u, v, weight in sorted(self.edges, key=lambda edge: self.sign * edge[2]):
            if groups[u] is not groups[v]:
                groups.update(dict.fromkeys(merged := groups[u] | groups[v], merged))
                largest = max(largest, len(merged))
                rows.append((u, v, weight, len(merged), len(self.keys) - len(rows) - 1, largest))
        return rows


def rows_of(table, plain):
    columns = (map(plain, column) if name == "weight" else column.tolist() for name, column in table.items())
    return list(zip(*columns, strict=True))


def nanoseconds(given):
    if isinstance(given, datetime) and given.tzinfo:
        given = given.astimezone(UTC).replace(tzinfo=None)
    given = np.datetime64(given)
    return (
        int(given.astype("int64"))
        if given.dtype == "M8[ns]"
        else 1000 * int(given.astype("M8[us]").view("i8"))
    )


def number(given):
    return given.item() if isinstance(given, np.generic) else given


NOON, EAST = datetime(2026, 3, 1, 12), timezone(timedelta(hours=2))
NUMPY_DATES = [np.datetime64("2026-03-01T12:00:00.000000001"), np.datetime64("1969-12-31T23:59:59.999999999")]
# For each kind: its weights, of which the first settles the kind; more thresholds; and what the model holds.
KINDS = {
    "small": ([1, 2, 3], [0, 2.5, math.inf, -math.inf], number),
    "distinct": ([index / 64 for index in range(-20, 44)], [0.3], number),
    "mixed": (
        [1, 1.0, 0.0, -0.0, -2.5, 2**53, 2.0**53, 2**53 + 1, 2**63 - 1, -(2**63), 2.0**63, 1e300, -5e-324],
        [2**63, 2**63 + 1, 10**400, -(10**400)],
        number,
    ),
    "float32": (
        [*np.float32([0.95, 0.1, 1, 2**24])],
        [0.5, 0.95, 0.1],
        lambda given: float(np.float32(given)),
    ),
    "naive": ([NOON, NOON.date(), datetime(1700, 1, 1, 0, 0, 0, 1), *NUMPY_DATES], [date.max], nanoseconds),
    "far": ([datetime.max, date.min, datetime.max - timedelta.resolution, NOON], NUMPY_DATES, nanoseconds),
    "zoned": ([NOON.replace(tzinfo=UTC), NOON.replace(tzinfo=EAST), np.datetime64(NOON)], [], nanoseconds),
    "absent": ([None], [], lambda given: number(given or 0)),
}
KEYS = st.sampled_from([*range(9), "a", "b", (1, 2), 2**70])
NUMBERS = st.integers(0, 1000)


class Machine(RuleBasedStateMachine):
    @initialize(
        kind=st.sampled_from(list(KINDS)),
        descending=st.booleans(),
        keys=st.lists(KEYS, max_size=4),
        bystanders=st.sampled_from([0, 0, 150]),
    )
    def build(self, kind, descending, keys, bystanders):
        """Among many bystanders, edits are worked in one by one; otherwise most start afresh."""
        self.weights, self.more, self.plain = KINDS[kind]
        keys = [*keys, *range(100, 100 + bystanders)]
        first = None if kind == "absent" else self.weights[:1]
        self.graph, self.model = (
            Components([0], [1], first, descending=descending, keys=keys),
            Model(descending),
        )
        self.model.keys = dict.fromkeys(keys)
        self.model.add_edge(0, 1, self.plain(self.weights[0]))

    def weight(self, choice):
        return self.weights[choice % len(self.weights)]

    def threshold(self, choice):
        """As the graph gets it, and as the model does."""
        choices = [None, *self.more, *self.weights]
        at = choices[choice % len(choices)]
        return at, None if at is None else self.plain(at)

    def key(self, choice):
        keys = [key for key in self.model.keys if key not in range(101, 250)]
        return keys[choice % len(keys)]

    has_keys = precondition(lambda self: self.model.keys)
    has_edges = precondition(lambda self: self.model.edges)

    @rule(key=KEYS)
    def add(self, key):
        self.graph.add(key)
        self.model.keys[key] = None

    @rule(rows=st.lists(st.tuples(KEYS, KEYS, NUMBERS), min_size=1, max_size=8), at_once=st.booleans())
    def add_edges(self, rows, at_once):
        rows = [(u, v, self.weight(choice)) for u, v, choice in rows]
        us, vs, weights = zip(*rows, strict=True)
        if at_once:
            self.graph.add_edges(us, vs, None if self.weights == [None] else weights)
        for u, v, weight in rows:
            if not at_once:
                self.graph.add_edge(u, v, weight)
            self.model.add_edge(u, v, self.plain(weight))

    @has_keys
    @rule(choice=NUMBERS)
    def remove(self, choice):
        if (key := self.key(choice)) != 100:
            self.graph.remove(key)
            self.model.remove(key)

    @rule(keys=st.lists(KEYS, max_size=4))
    def add_many(self, keys):
        self.graph.add_many(keys)
        self.model.keys.update(dict.fromkeys(keys))

    @rule(keys=st.lists(KEYS, max_size=4))
    def remove_many(self, keys):
        if unknown := [row for row, key in enumerate(keys) if key not in self.model.keys]:
            with pytest.raises(KeyError, match=rf"keys\[{unknown[0]}\]"):
                self.graph.remove_many(keys)
        self.graph.remove_many(keys, missing_ok=bool(unknown))
        for key in self.model.keys.keys() & keys:
            self.model.remove(key)

    @rule(rows=st.lists(st.tuples(KEYS, KEYS, NUMBERS), min_size=1, max_size=8))
    def set_weights(self, rows):
        rows = [(u, v, self.weight(choice)) for u, v, choice in rows]
        us, vs, weights = zip(*rows, strict=True)
        if len(rows) == 1:
            self.graph.set_weight(*rows[0])
        else:
            self.graph.set_weights(us, vs, None if self.weights == [None] else weights)
        for u, v, weight in rows:
            self.model.remove_edge(u, v)
            self.model.add_edge(u, v, self.plain(weight))

    @has_edges
    @rule(choices=st.lists(NUMBERS, min_size=1, max_size=3))
    def remove_edges(self, choices):
        pairs = [
            self.model.edges[choice % len(self.model.edges)][:2][:: 1 - choice % 3 // 2 * 2]
            for choice in choices
        ]
        if len(pairs) == 1:
            self.graph.remove_edge(*pairs[0])
        else:
            self.graph.remove_edges(*zip(*pairs, strict=True))
        for pair in pairs:
            self.model.remove_edge(*pair)

    @has_edges
    @rule(first=NUMBERS, second=NUMBERS)
    def remove_no_edge(self, first, second):
        u, v, (known_u, known_v, _) = self.key(first), self.key(second), self.model.edges[0]
        if not self.model.between(u, v):
            with pytest.raises(KeyError):
                self.graph.remove_edge(u, v)
            with pytest.raises(KeyError, match=r"us\[1\]"):
                self.graph.remove_edges([known_u, u], [known_v, v])

    @rule(pairs=st.lists(st.tuples(KEYS, KEYS), max_size=4))
    def remove_edges_if_any(self, pairs):
        assert [self.graph.has_edge(*pair) for pair in pairs] == [any(self.model.between(*p)) for p in pairs]
        self.graph.remove_edges([u for u, _ in pairs], [v for _, v in pairs], missing_ok=True)
        for pair in pairs:
            self.model.remove_edge(*pair)

    @has_keys
    @rule(choices=st.lists(NUMBERS, max_size=3))
    def read_some_edges(self, choices):
        keys = list(map(self.key, choices))
        touching = [edge for edge in self.model.edges if edge[0] in keys or edge[1] in keys]
        assert rows_of(self.graph.edges(keys), self.plain) == touching

    @rule(choice=NUMBERS, drop_keys=st.booleans())
    def trim(self, choice, drop_keys):
        at, plain = self.threshold(choice)
        self.graph.trim(at, drop_keys=drop_keys)
        before, self.model.edges = self.model.edges, self.model.seen(plain)
        had, have = ({key for edge in edges for key in edge[:2]} for edges in (before, self.model.edges))
        for key in had - have if drop_keys else ():
            self.model.remove(key)

    @rule(clone=st.sampled_from([copy.copy, copy.deepcopy, lambda graph: pickle.loads(pickle.dumps(graph))]))
    def replace_with_a_copy(self, clone):
        self.graph, original = clone(self.graph), self.graph
        assert self.graph == original

    @has_keys
    @rule(first=NUMBERS, second=NUMBERS, choice=NUMBERS)
    def read_a_pair(self, first, second, choice):
        check_pair(
            self.graph, self.model, self.key(first), self.key(second), *self.threshold(choice), self.plain
        )

    @has_keys
    @rule(first=NUMBERS, choice=NUMBERS, call=st.sampled_from(["label", "size", "members"]))
    def read_a_key(self, first, choice, call):
        check_key(self.graph, self.model, call, self.key(first), *self.threshold(choice))

    @has_keys
    @rule(choices=st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), max_size=4))
    def read_columns(self, choices):
        rows = [(self.key(u), self.key(v), *self.threshold(at)) for u, v, at in choices]
        rows = [row for row in rows if row[2] is not None]
        us, vs, ats = ([row[column] for row in rows] for column in range(3))
        expected = [v in self.model.distances(u, plain) for u, v, _, plain in rows]
        assert self.graph.connected_many(us, vs, ats).tolist() == expected
        assert self.graph.labels(keys=us).tolist() == [self.model.members(u, None)[0] for u in us]
        singly = list(map(self.graph.joined_at, us, vs))
        if any(type(weight) is int and float(weight) != weight for weight in singly):
            with pytest.raises(OverflowError):
                self.graph.joined_at_many(us, vs)
        else:
            assert [None if each != each else each for each in self.graph.joined_at_many(us, vs)] == singly

    @rule(choice=NUMBERS, size=st.integers(1, 5))
    def read_everything(self, choice, size):
        at, plain = self.threshold(choice)
        groups = self.model.groups(plain)
        large = [group for group in groups if len(group) >= size]
        assert (self.graph.count(at), self.graph.count(at, min_size=size)) == (len(groups), len(large))
        assert (self.graph.groups(at), self.graph.groups(at, min_size=size)) == (groups, large)
        assert self.graph.sizes(at).tolist() == sorted(map(len, groups), reverse=True)
        labels = {key: group[0] for group in groups for key in group}
        assert self.graph.labels(at).tolist() == [labels[key] for key in self.model.keys]
        keys = [key for key in self.model.keys if key not in range(101, 250)]
        capped = [self.model.capped_label(key, plain, size) for key in keys]
        assert self.graph.labels(at, keys=keys, max_size=size).tolist() == capped
        assert rows_of(self.graph.merges(), self.plain) == self.model.merges()
        codes = {key: code for code, group in enumerate(groups) for key in group}
        assert self.graph.labels(at, codes=True).tolist() == [codes[key] for key in self.model.keys]
        assert self.graph.labels(at, keys=keys[-1:], codes=True).tolist() == [codes[key] for key in keys[-1:]]

    @invariant()
    def agrees(self):
        """None of this builds a view."""
        views = self.graph._check()
        assert list(self.graph) == list(self.model.keys) and len(self.graph) == len(self.model.keys)
        assert rows_of(self.graph.edges(), self.plain) == self.model.edges
        assert self.graph._check() == views


def check_key(graph, model, call, key, at, plain):
    members = model.members(key, plain)
    assert (
        getattr(graph, call)(key, at) == {"label": members[0], "size": len(members), "members": members}[call]
    )


def check_pair(graph, model, u, v, at, plain_at, plain):
    assert graph.connected(u, v, at) is (v in model.distances(u, plain_at))
    joined, chain, expected = graph.joined_at(u, v), graph.path(u, v), model.joined_at(u, v)
    if expected is None:
        assert (joined, chain) == (None, [] if u == v else None)
        return
    assert plain(joined) == expected and len(chain) == model.distances(u, expected)[v]
    assert [u, *(b for _, b, _ in chain)] == [*(a for a, _, _ in chain), v]
    for a, b, weight in chain:
        strongest = min(model.sign * edge[2] for edge in model.between(a, b))
        assert model.sign * plain(weight) == strongest <= model.sign * expected


TestMachine = Machine.TestCase


@pytest.mark.parametrize("seed", range(24))
def test_long_runs_of_edits_on_graphs_large_enough_for_every_way_of_catching_up(seed):
    rng, views = random.Random(seed), Counter()
    size, reach, levels = rng.choice([60, 300]), rng.choice([3, 8, 300]), rng.choice([1, 4, 25])
    graph, model = Components(descending=seed % 2), Model(seed % 2)

    def add_edge():
        u = rng.randrange(size)
        edge = u, u // reach * reach + rng.randrange(reach), rng.randrange(levels)
        graph.add_edge(*edge)
        model.add_edge(*edge)

    for _ in range(500):
        for _ in range(rng.choice([1, 1, 2]) if len(model.edges) > size else size // 2):
            add_edge()
        u, v, weight = rng.choice(model.edges)
        at, action = rng.choice([None, weight]), rng.random()
        if action < 0.5:
            graph.remove_edge(u, v)
            model.remove_edge(u, v)
        elif action < 0.7:
            graph.remove(u)
            model.remove(u)
        elif action < 0.71:
            graph.trim(weight)
            model.edges = model.seen(weight)
        u, v = rng.choice(list(model.keys)), rng.choice(list(model.keys))
        views[graph._check()] += 1
        if rng.random() < 0.6:
            check_key(graph, model, rng.choice(["label", "size", "members"]), u, at, at)
        if rng.random() < 0.3:
            check_pair(graph, model, u, rng.choice([v, *model.members(u, None)]), at, at, number)
        if rng.random() < 0.03:
            assert rows_of(graph.merges(), number) == model.merges()
        views[graph._check()] += 1
    assert len(views) >= 4


@pytest.mark.parametrize("thresholds", [[5], [5, None], [2, 4, 6, 8, None]], ids=str)
@pytest.mark.parametrize("seed", range(4))
def test_a_few_thresholds_while_edges_come_and_go(seed, thresholds):
    """The large components are too large to search, so passes answer, and are kept."""
    rng, graph, model = random.Random(seed), Components(), Model(False)
    for step in range(300):
        for _ in range(1 if step else 500):
            edge = rng.randrange(150 + step), rng.randrange(150), rng.randrange(10)
            graph.add_edge(*edge), model.add_edge(*edge)
        u, v, _ = rng.choice(model.edges)
        if rng.random() < 0.2:
            graph.remove_edge(u, v), model.remove_edge(u, v)
        if rng.random() < 0.1 * (seed % 2):
            graph.merges()
        at = rng.choice(thresholds)
        check_key(graph, model, rng.choice(["label", "size", "members"]), u, at, at)
        if rng.random() < 0.05:
            assert graph.count(at) == len(model.groups(at))
    graph._check()


@pytest.mark.parametrize("spread", ["floats", "ties", "huge integers", "both signs"])
def test_a_large_build_sorts_as_python_does(spread):
    rng, size = random.Random(1), 3000
    draw = {
        "floats": rng.random,
        "ties": lambda: rng.randrange(3),
        "huge integers": lambda: 2**62 + rng.randrange(5000),
        "both signs": lambda: rng.choice([-1, 0.0, 1]) * 2 ** rng.uniform(-900, 900),
    }[spread]
    model = Model(True)
    for _ in range(3 * size):
        model.add_edge(rng.randrange(size), rng.randrange(size), draw())
    graph = Components(*zip(*model.edges, strict=True), descending=True)
    assert rows_of(graph.merges(), number) == model.merges()
