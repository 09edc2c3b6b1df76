"""Groups against a model that has an edge for each two of their ids."""

import copy
import random
from itertools import combinations

import numpy as np
import pytest
from structures import round_trip
from test_components_model import Model, check_key, check_pair, number, rows_of

from herring import Components

WEIGHT = 2


class GroupModel(Model):
    """`rows` has (key, group) for each id of each group, and `pairs` has the other edges."""

    def __init__(self, descending, keys, columns, ids):
        self.sign, self.keys = -1 if descending else 1, dict.fromkeys([*keys, *ids])
        self.rows, self.pairs = [], []
        for place, column in enumerate(columns):
            cells = zip(ids, column, strict=True)
            self.rows += dict.fromkeys((key, (place, group)) for key, group in cells if group is not None)

    def members_of(self, group):
        return [key for key, other in self.rows if other == group]

    def earlier(self, key, group):
        return (members := self.members_of(group))[: members.index(key)]

    @property
    def edges(self):
        return [(u, v, WEIGHT) for v, group in self.rows for u in self.earlier(v, group)] + self.pairs

    @property
    def shown(self):
        return [(u, v, WEIGHT) for v, group in self.rows for u in self.earlier(v, group)[:1]] + self.pairs

    def add_edge(self, u, v, weight):
        self.keys.update({u: None, v: None})
        self.pairs.append((u, v, weight))

    def groups_with(self, u, v):
        return [group for key, group in self.rows if key == u != v and v in self.members_of(group)]

    def is_fixed(self, u, v):
        return any(len(self.members_of(group)) > 2 for group in self.groups_with(u, v))

    def remove_edge(self, u, v):
        gone = self.groups_with(u, v)
        self.rows = [row for row in self.rows if row[1] not in gone]
        self.pairs = [edge for edge in self.pairs if {*edge[:2]} != {u, v}]

    def remove(self, key):
        del self.keys[key]
        self.rows = [row for row in self.rows if row[0] != key]
        self.pairs = [edge for edge in self.pairs if key not in edge[:2]]

    def trim(self, at):
        self.rows = self.rows if self.sign * WEIGHT <= self.sign * at else []
        self.pairs = [edge for edge in self.pairs if self.sign * edge[2] <= self.sign * at]

    def bridges(self):
        found = []
        for edge in (shown := self.shown):
            u, v, _ = edge
            rest = copy.deepcopy(self)
            rest.remove_edge(u, v)
            strongest = min((e for e in shown if {*e[:2]} == {u, v}), key=lambda e: self.sign * e[2])
            if edge is strongest and not self.is_fixed(u, v) and v not in rest.members(u, None):
                found.append((*edge, len(rest.members(u, None)), len(rest.members(v, None))))
        return found

    def constrain(self, forbidden):
        """Each id tries every earlier one of its group, and the group splits into those that joined."""
        clusters, parts, kept = {key: {key} for key in self.keys}, {}, set()

        def merges(u, v):
            if any(pair <= clusters[u] | clusters[v] for pair in forbidden):
                return False
            clusters.update(dict.fromkeys(merged := clusters[u] | clusters[v], merged))
            return True

        steps = [(WEIGHT, row) for row in self.rows] + [(e[2], place) for place, e in enumerate(self.pairs)]
        for _, step in sorted(steps, key=lambda step: self.sign * step[0]):
            if type(step) is int:
                kept |= {step} if merges(*self.pairs[step][:2]) else set()
            else:
                joined = [u for u in self.earlier(*step) if merges(u, step[0])]
                parts[step] = parts[joined[0], step[1]] if joined else step
        self.rows = [(row[0], parts[row]) for row in self.rows]
        self.pairs = [edge for place, edge in enumerate(self.pairs) if place in kept]


def some_rules(rng, keys):
    """The first groups have one id each, so that the others are past the rules that are bits, or not."""
    ids, spare = rng.choices(keys, k=rng.randrange(2 * len(keys))), rng.choice([0, 62, 70])
    sources = rng.choices(range(rng.choice([2, 4, 30])), k=len(ids))
    apart = [rng.sample(keys, 2) for _ in range(rng.randrange(4))]
    tagged = combinations(zip(ids, sources, strict=True), 2)
    forbidden = [{*pair} for pair in apart] + [{u, v} for (u, a), (v, b) in tagged if a == b and u != v]
    one_per = [keys[0]] * spare + ids, [*range(100, 100 + spare), *sources]
    return {"apart": ([u for u, _ in apart], [v for _, v in apart]), "one_per": one_per}, forbidden


def edit(rng, graph, model, takes_edges):
    keys, action, weight = [key for key in model.keys if key < 100], rng.random(), rng.randrange(1, 4)
    u, v = rng.choice(model.edges)[:2] if model.edges and rng.random() < 0.7 else rng.choices(keys, k=2)
    if action < 0.3:
        gone = [u, *rng.choices(keys, k=rng.choice([0, 0, 2]))]
        graph.remove_many(gone) if gone[1:] else graph.remove(u)
        for key in set(gone):
            model.remove(key)
    elif action < 0.33:
        graph.trim(weight), model.trim(weight)
    elif action < 0.6 and takes_edges:
        graph.add_edge(u, v, weight), model.add_edge(u, v, weight)
    elif model.is_fixed(u, v):
        calls = [lambda: graph.remove_edge(u, v), lambda: graph.remove_edges([v], [u], missing_ok=True)]
        calls += [lambda: graph.set_weight(u, v, 1), lambda: graph.set_weights([u], [v], [1])] * takes_edges
        with pytest.raises(ValueError, match=r"group of three or more.*constrained"):
            rng.choice(calls)()
    elif action < 0.8 and takes_edges:
        graph.set_weight(u, v, weight), model.remove_edge(u, v), model.add_edge(u, v, weight)
    else:
        graph.remove_edges([u], [v], missing_ok=True), model.remove_edge(u, v)


def read(rng, graph, model):
    u, v = rng.choices([key for key in model.keys if key < 100], k=2)
    at, action = rng.choice([None, 1, 2, 3]), rng.random()
    assert graph.has_edge(u, v) == any(model.between(u, v))
    assert rows_of(graph.edges([u]), number) == [edge for edge in model.shown if u in edge[:2]]
    if action < 0.4:
        check_key(graph, model, rng.choice(["label", "size", "members"]), u, at, at)
    elif action < 0.8:
        check_pair(graph, model, u, v, at, at, number)
    elif action < 0.9:
        assert rows_of(graph.merges(), number) == model.merges()
    else:
        assert rows_of(graph.bridges(), number) == model.bridges()


@pytest.mark.parametrize("seed", range(120))
def test_groups_through_edits_rules_copies_and_pickles(seed):
    """Among many bystanders and their loops, edits are worked in one by one, and leave gaps."""
    rng = random.Random(seed)
    size, bystanders = rng.choice([8, 24]), range(100, rng.choice([100, 300]))
    ids = rng.choices(range(size), k=2 * size) if seed % 3 else rng.sample(range(size), size)
    columns = [
        rng.choices([None, *range(rng.choice([1, 4, 12]))], k=len(ids)) for _ in range(rng.randint(1, 3))
    ]
    graph = Components.from_groups(
        dict(enumerate(columns)), ids, keys=bystanders, weight=WEIGHT, descending=seed % 2
    )
    model, takes_edges = GroupModel(seed % 2, bystanders, columns, ids), True
    for key in bystanders[:60]:
        graph.add_edge(key, key, 1 + 2 * (seed % 2)), model.add_edge(key, key, 1 + 2 * (seed % 2))
    for _ in range(30):
        if len(keys := [key for key in model.keys if key < 100]) < 4:
            break
        action = rng.random()
        if action < 0.06:
            rules, forbidden = some_rules(rng, keys)
            graph, takes_edges = graph.constrained(**rules), False
            model.constrain(forbidden)
        elif action < 0.12:
            graph = rng.choice([copy.copy, round_trip])(graph)
        elif action < 0.55:
            edit(rng, graph, model, takes_edges)
        else:
            read(rng, graph, model)
        graph._check()
        assert list(graph) == list(model.keys) and rows_of(graph.edges(), number) == model.shown


@pytest.mark.parametrize("seed", range(40))
def test_rules_that_split_a_group_into_many(seed):
    rng, ids = random.Random(seed), [*range(40)]
    columns = [rng.choices(range(15), k=40), [0] * 40, rng.choices(range(2), k=40)]
    graph = Components.from_groups(np.array(columns).T, ids, weight=WEIGHT)
    model, (rules, forbidden) = GroupModel(False, [], columns, ids), some_rules(rng, ids)
    model.constrain(forbidden)
    assert rows_of(graph.constrained(**rules).edges(), number) == model.shown


TABLE = {"email": ["a", "a", None, "b", "7"], "phone": [7, 8, 8, 9, None]}


@pytest.mark.parametrize(
    "groups",
    [
        "TABLE",
        "pd.DataFrame(TABLE)",
        "pd.DataFrame(TABLE).set_axis(['same', 'same'], axis=1)",
        "pl.DataFrame(TABLE)",
        "pa.table(TABLE)",
        "pa.record_batch(TABLE)",
        "nw.from_native(pl.DataFrame(TABLE))",
        "np.array([*TABLE.values()], object).T",
        "np.array([[1, 7], [1, 8], [7, 8], [2, 9], [3, 1]], 'uint64')",
        "np.ma.masked_equal([[1, 7], [1, 8], [0, 8], [0, 9], [0, 0]], 0)",
    ],
)
def test_each_column_has_its_own_groups(groups):
    libraries = {"nw": "narwhals", "pa": "pyarrow", "pd": "pandas", "pl": "polars"}
    used = {short: pytest.importorskip(name) for short, name in libraries.items() if f"{short}." in groups}
    graph = Components.from_groups(eval(groups, {**globals(), **used}), [*"vwxyz"])
    assert graph.groups() == [[*"vwx"], ["y"], ["z"]]


@pytest.mark.parametrize(
    ("groups", "name"),
    [({"a": [1, 2], "b": [1.0, 1e300]}, r"\['b'\]"), (np.array([[1, 1], [2, 1e300]]), r"\[:, 1\]")],
)
def test_a_bad_cell_is_named_by_its_column(groups, name):
    with pytest.raises(ValueError, match=rf"^groups{name}\[1\] has 1e\+300"):
        Components.from_groups(groups, [1, 2])


def test_a_table_without_columns_joins_nobody():
    assert Components.from_groups({}, [1, 2]).groups() == [[1], [2]]


@pytest.mark.parametrize("numbers", [[0, 0, 0, 0], [1, 1, 1], [-2, 0, 0], [0, 0, 0]])
def test_a_pickle_whose_groups_are_not_stars_is_refused(numbers):
    *others, _ = Components([1, 1, 1], [2, 3, 2])._payload()
    with pytest.raises(ValueError, match="damaged"):
        Components().__setstate__((3, (*others, np.array(numbers, "<i4").tobytes()), None))


def test_groups_that_have_gone_give_their_memory_back():
    graph = Components.from_groups(np.arange(30_000) // 3, range(30_000))
    graph.remove_many(range(3, 30_000))
    assert graph.has_edge(1, 2) and graph.__sizeof__() < 3000
