"""Rules, truth, bridges and groups, each against the slow way of working it out."""

import copy
import random
from itertools import combinations

import numpy as np
import pytest
from structures import round_trip

from herring import Components

each_seed = pytest.mark.parametrize("seed", range(40))


class Case:
    """A graph with ties, loops and repeated edges, from which some keys and edges have been removed."""

    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        size, levels, self.descending = rng.choice([4, 12, 30]), rng.choice([1, 4, 1000]), seed % 2 == 1
        self.keys = rng.sample([*range(size), *"abc"], size)
        self.edges = [
            (*rng.choices(self.keys, k=2), rng.randrange(levels)) for _ in range(rng.randrange(2 * size))
        ]
        self.graph = self.build(self.edges)
        if rng.random() < 0.5:
            self.graph.count(), self.graph.remove(gone := self.keys.pop(rng.randrange(size)))
            self.edges = [edge for edge in self.edges if gone not in edge[:2]]

    def build(self, edges):
        columns = ([edge[part] for edge in edges] for part in range(3))
        return Components(*columns, descending=self.descending, keys=self.keys)

    def in_order(self):
        return sorted(range(len(self.edges)), key=lambda row: self.edges[row][2] * (-1) ** self.descending)

    def clusters(self, edges):
        found = {key: {key} for key in self.keys}
        for u, v, _ in edges:
            found.update(dict.fromkeys(merged := found[u] | found[v], merged))
        return found

    def memberships(self, groups):
        ids = self.rng.choices(self.keys, k=self.rng.randrange(2 * len(self.keys)))
        return ids, self.rng.choices([None, *range(groups)], k=len(ids))


def rows(table):
    return list(zip(*(column.tolist() for column in table.values()), strict=True))


@each_seed
def test_constrained_leaves_out_each_edge_that_would_break_a_rule(seed):
    case = Case(seed)
    ids, groups = case.memberships(case.rng.choice([2, 60]))
    pairs = [case.rng.sample(case.keys, 2) for _ in range(case.rng.choice([0, 2, 9]))]
    forbidden = [{u, v} for u, v in pairs] + [
        {u, v}
        for (u, ours), (v, theirs) in combinations(zip(ids, groups, strict=True), 2)
        if u != v and ours == theirs and ours is not None
    ]
    kept = []
    for row in case.in_order():
        cluster = case.clusters(case.edges[each] for each in [*kept, row])[case.edges[row][0]]
        kept += [row] * (not any(pair <= cluster for pair in forbidden))
    apart = [u for u, _ in pairs], [v for _, v in pairs]
    spare = range(
        100, 100 + case.rng.choice([0, 60, 70])
    )  # groups of one, so that the rules have high numbers
    result = case.graph.constrained(
        apart=apart, one_per=([case.keys[0]] * len(spare) + ids, [*spare, *groups])
    )
    result._check()
    assert result == case.build([case.edges[row] for row in sorted(kept)])
    assert case.graph == case.build(case.edges) == case.graph.constrained()
    for at in {weight for *_, weight in case.edges}:
        assert not any(result.connected(*pair, at) for pair in forbidden)


def test_large_sets_of_rules_that_clash_again_and_again():
    """Three blocks, in which each key has a group to itself. Only the first two blocks share one."""
    keys, rng = np.arange(300), np.random.default_rng(1)
    inner, (us, vs) = keys[keys % 100 > 0], rng.integers(300, size=(2, 500))
    graph = Components(np.r_[inner - 1, us], np.r_[inner, vs], np.r_[inner * 0, 1:501], keys=keys)
    result = graph.constrained(one_per=(keys, np.where(keys == 150, 90, keys)))
    assert sorted(result.sizes().tolist()) == [100, 200] and not result.connected(0, 100)


def test_a_constrained_graph_and_its_copies_take_no_edges():
    graph = Components([*"abc"], [*"bcd"])
    result = graph.constrained(apart=(["a"], ["b"]))
    for twin in result, result.copy(), copy.deepcopy(result), round_trip(result), result.constrained():
        with pytest.raises(TypeError, match="add edges to the first graph"):
            twin.add_edge("a", "new")
        with pytest.raises(TypeError, match="add edges to the first graph"):
            twin.add_edges(["a"], ["new"])
        with pytest.raises(TypeError, match="add edges to the first graph"):
            twin.set_weight("b", "c", None)
        with pytest.raises(TypeError, match="add edges to the first graph"):
            twin.set_weights(["b"], ["c"], None)
        assert twin.groups() == [["a"], ["b", "c", "d"]]
    result.add("new"), result.remove_edge("b", "c"), graph.add_edge("a", "d")
    assert result.count() == 4


def test_rules_for_unknown_ids():
    graph = Components([*"ab"], [*"bc"])
    rules = {"apart": ([*"xxa"], [*"xbc"]), "one_per": ([*"yb"], [1, 1])}
    assert graph.constrained(**rules, missing_ok=True).groups() == [["a", "b"], ["c"]]
    with pytest.raises(KeyError):
        graph.constrained(**rules)


def test_a_constrained_graph_keeps_its_class():
    class People(Components):
        pass

    assert type(People([*"abc"], [*"bcd"]).constrained(apart=(["a"], ["b"]))) is People


@each_seed
def test_precision_and_recall_count_pairs(seed):
    case = Case(seed)
    truth = dict(zip(*case.memberships(case.rng.choice([1, 3, 30])), strict=True))
    ids = [*truth, *truth][: len(truth) + 2]  # a repeated row changes nothing
    table = case.graph.merges(truth=(ids, [truth[key] for key in ids]))
    pairs = list(combinations([key for key in truth if truth[key] is not None], 2))
    same = {(u, v) for u, v in pairs if truth[u] == truth[v]}
    assert [row[:6] for row in rows(table)] == rows(case.graph.merges())
    for count, (*_, precision, recall) in enumerate(rows(table), 1):
        clusters = case.clusters(row[:3] for row in rows(table)[:count])
        joined = {(u, v) for u, v in pairs if v in clusters[u]}
        assert precision == (len(joined & same) / len(joined) if joined else 1)
        assert recall == (len(joined & same) / len(same) if same else 1)


def test_pairs_are_counted_past_32_bits():
    keys = np.arange(200_000)
    table = Components(keys[:-1], keys[1:]).merges(truth=(keys, keys // 100_000))
    assert (table["precision"][-1], table["recall"][-1]) == (99_999 / 199_999, 1)


@each_seed
def test_bridges_are_the_pairs_whose_removal_splits(seed):
    case = Case(seed)
    for at in None, *case.rng.choices([0, *(weight for *_, weight in case.edges)], k=2):
        seen = [e for e in case.edges if at is None or (e[2] >= at if case.descending else e[2] <= at)]
        expected = []
        for edge in seen:
            u, v, weight = edge
            strongest = (max if case.descending else min)(
                (e for e in seen if {*e[:2]} == {u, v}), key=lambda e: e[2]
            )
            parts = case.clusters(other for other in seen if {*other[:2]} != {u, v})
            if edge is strongest and v not in parts[u]:
                expected.append((u, v, weight, len(parts[u]), len(parts[v])))
        table = case.graph.bridges(at)
        assert rows(table) == expected and list(table) == ["u", "v", "weight", "u_side", "v_side"]


def test_a_long_chain_has_only_bridges_and_a_ring_none():
    keys = np.random.default_rng(1).permutation(300_000)
    graph = Components(keys[:-1], keys[1:], keys=np.arange(300_000))
    assert np.array_equal(graph.bridges()["u_side"], np.arange(1, 300_000))
    graph.add_edge(keys[0], keys[-1])
    assert rows(graph.bridges()) == []


@each_seed
def test_from_groups_joins_each_id_to_its_groups_first(seed):
    case = Case(seed)
    (ids, groups), firsts, edges = case.memberships(case.rng.choice([1, 8])), {}, []
    for key, group in dict.fromkeys(zip(ids, groups, strict=True)):
        if group is not None and firsts.setdefault(group, key) != key:
            edges.append((firsts[group], key))
    graph = Components.from_groups(groups, ids, keys=case.keys[:2])
    graph._check()
    assert graph == Components([u for u, _ in edges], [v for _, v in edges], keys=[*case.keys[:2], *ids])


def test_groups_never_clash_with_keys_even_in_spelling():
    assert Components.from_groups(["1", "2", "1"], [1, 2, 3]).groups() == [[1, 3], [2]]
    assert Components.from_groups([2, 3, 4], [1, 2, 3]).count() == 3


def test_codes_number_the_parts_that_max_size_leaves():
    graph = Components([*"abc"], [*"bcd"], [1, 3, 2], keys=["gone", "z", *range(9)])
    graph.remove("gone")
    codes = graph.labels(keys=[*"dzab"], max_size=2, codes=True)
    assert codes.dtype == "int64" and codes.tolist() == [11, 0, 10, 10]


def test_has_edge_admits_no_key():
    graph = Components([1], [2])
    assert graph.has_edge(2, 1) and not graph.has_edge(1, 1) and not graph.has_edge(1, 3) and len(graph) == 2
    with pytest.raises(ValueError, match="beside the id 2"):
        graph.has_edge(1, "2")
