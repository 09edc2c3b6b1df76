"""Measures the inputs of a default `herring stress` against the statements' bounds."""

from collections import Counter
from itertools import accumulate, groupby, pairwise
from types import SimpleNamespace

import numpy as np
import pytest
from commands import PROBLEMS

from herring.cli._schedule import schedule
from herring.cli._stress import read_call
from herring.problems._problem import load

N = 100_000
HOIST = EDGE = ADD = 1
SHIFT = REVERSE = OSAMA_ASK = 2
ASK = 3


def default_runs(name):
    """The seed, the shape and the size of each."""
    problem, _, options = read_call([name, "--", "program"])
    plan = schedule(problem, list(problem.shapes), options.runs, options.max_size)
    return [(seed, *run) for seed, run in enumerate(plan, options.seed)]


def default_input(name, shape, size):
    """An input that a default run has, and its answers."""
    seed = next(seed for seed, *run in default_runs(name) if run == [shape, size])
    data = load(name).shapes[shape].generate(size, seed)
    return data, list(map(int, load(name).solver.solve(data).split()))


def rows_of(data):
    return [tuple(map(int, line.split())) for line in data.splitlines()]


def ends(numbers):
    return min(numbers), max(numbers)


def kinds(queries):
    return Counter(query[0] for query in queries)


def depth(parents):
    """`parents` are those of node 2 and up."""
    depths = [0, 0]
    for parent in parents:
        depths.append(depths[parent] + 1)
    return max(depths)


@pytest.mark.parametrize(
    ("name", "slowest"), list(zip(PROBLEMS, ["broom", "chain", "path"], strict=True)), ids=PROBLEMS
)
def test_the_bounds_come_before_the_inputs_that_may_time_out(name, slowest):
    full = [shape for _, shape, size in default_runs(name)[:100] if size == N]
    assert set(full) == set(load(name).shapes)
    assert max(full.index("extremes"), full.index("only-asks")) < full.index(slowest)


def fallacy(shape, size=N):
    data, answers = default_input("fallacy", shape, size)
    rows, cases = iter(rows_of(data)), []
    for _ in range(*next(rows)):
        n, q = next(rows)
        cases.append(
            SimpleNamespace(n=n, q=q, parents=next(rows)[1:], queries=[next(rows) for _ in range(q)])
        )
    sizes = [(case.n, case.q) for case in cases]
    return SimpleNamespace(**vars(cases[0]), cases=cases, sizes=sizes, answers=answers, length=len(data))


@pytest.mark.parametrize(
    ("shape", "size", "sizes"),
    [
        ("one-query", 2, [(2, 1)]),
        ("one-query", N, [(N, 1)]),
        ("two-nodes", N, [(2, N)]),
        ("tiny-cases", N, [(2, 1)] * 100),
        ("huge-first", N, [(N - 198, N - 99)] + [(2, 1)] * 99),
        ("huge-last", N, [(2, 1)] * 99 + [(N - 198, N - 99)]),
    ],
)
def test_fallacy_sizes(shape, size, sizes):
    found = fallacy(shape, size)
    assert found.sizes == sizes and found.answers


def test_fallacy_spreads_both_totals_over_100_cases():
    sizes = fallacy("many-cases").sizes
    assert len(sizes) == 100 and np.sum(sizes, axis=0).tolist() == [N, N]


def test_fallacy_cases_leave_wide_shifts_behind_for_deep_trees():
    cases = fallacy("leftovers").cases
    left = [case.queries[-1000:-1].count((SHIFT, 2, case.n, case.queries[-2][-1])) for case in cases]
    assert any(
        count == 999 and depth(case.parents) > 1000 for count, case in zip(left, cases[1:], strict=False)
    )
    assert {before.n < after.n for before, after in pairwise(cases)} == {True, False}


def test_fallacy_arguments_reach_both_ends():
    found = fallacy("extremes")
    queries = {*found.queries, *fallacy("whole-shifts").queries}
    assert found.sizes == [(N, N)] and depth(found.parents) == N - 1 and ends(found.answers) == (1, N)
    assert {(ASK, u, v) for u in (1, N) for v in (1, N)} <= queries
    for span in (2, 2), (2, N), (N, N):
        assert {(HOIST, *span), (SHIFT, *span, 1)} <= queries


def test_fallacy_shifts_pile_up_undisturbed_and_are_then_asked_about():
    found = fallacy("piled-shifts")
    runs = (list(run) for _, run in groupby(found.queries, lambda query: query[:3]))
    piles = [sum(x for *_, x in run) for run in runs if len(run) > N // 4]
    # In 32 bits the first is as if it were not there, and the second is negative.
    assert piles[0] == 2**32 and 2**31 + N < piles[1] < 2**32 - N
    totals = accumulate(query[3] if query[0] == SHIFT and query[2] == N else 0 for query in found.queries)
    asked_at = {total >> 31 for total, query in zip(totals, found.queries, strict=True) if query[0] == ASK}
    assert asked_at == {0, 2, 3, 4} and (SHIFT, 2, N, N - 1) in found.queries


@pytest.mark.parametrize(("shape", "kind"), [("creeping-hoists", HOIST), ("creeping-shifts", SHIFT)])
def test_fallacy_answers_show_every_one_of_a_pile_of_edits(shape, kind):
    found = fallacy(shape)
    edits = kinds(found.queries)[kind]
    assert edits > 0.98 * N and set(found.answers) == {found.parents[-1] - edits} != {1}


@pytest.mark.parametrize(("shape", "kind"), [("only-hoists", HOIST), ("only-shifts", SHIFT)])
def test_fallacy_edits_of_one_kind(shape, kind):
    assert kinds(fallacy(shape).queries) == {kind: N}


def test_fallacy_lengths():
    star = fallacy("only-asks")
    assert star.answers == [N] * N and depth(star.parents) == 1
    longest = fallacy("long-lines")
    assert longest.length > len("2 100000 100000 99999\n") * N + 588_000 and longest.answers


def osama(shape, size=N):
    data, answers = default_input("osama", shape, size)
    numbers = np.fromstring(data, np.int64, sep=" ")
    n, q = numbers[:2].tolist()
    kind, first, second, x = numbers[2 + n :].reshape(q, 4).T
    is_ask, i = kind == OSAMA_ASK, np.arange(1, q + 1)
    keys = np.ones(q + 1, np.int64)
    keys[1:][is_ask] = answers
    key = keys[x]
    u, other = first * key % n + 1, second * key % np.where(is_ask, i, n) + 1
    columns = {"i": i, "first": first, "second": second, "x": x, "key": key, "u": u, "other": other}
    asks, edges = (
        SimpleNamespace(**{name: column[chosen] for name, column in columns.items()})
        for chosen in (is_ask, ~is_ask)
    )
    values = numbers[2 : 2 + n]
    return SimpleNamespace(
        sizes=(n, q), values=values, asks=asks, edges=edges, answers=answers, length=len(data)
    )


def merge_times(found):
    """The numbers of the queries that join two components."""
    parents, times = list(range(found.sizes[0] + 1)), []

    def root(vertex):
        while parents[vertex] != vertex:
            parents[vertex] = parents[parents[vertex]]
            vertex = parents[vertex]
        return vertex

    for i, u, v in zip(
        found.edges.i.tolist(), found.edges.u.tolist(), found.edges.other.tolist(), strict=True
    ):
        if root(u) != root(v):
            parents[root(u)] = root(v)
            times.append(i)
    return times


@pytest.mark.parametrize(
    ("shape", "size", "sizes", "has_varied_answers"),
    [
        ("one-query", 1, (1, 1), False),
        ("one-query", N, (N, 1), False),
        ("one-vertex", N, (1, 2 * N), False),
        ("few-queries", N, (N, 316), True),
        ("few-vertices", N, (316, 2 * N), True),
    ],
)
def test_osama_sizes(shape, size, sizes, has_varied_answers):
    found = osama(shape, size)
    assert found.sizes == sizes and found.answers and (len(set(found.answers)) > 5) == has_varied_answers


def test_osama_arguments_reach_both_ends():
    found = osama("extremes")
    asks, edges = found.asks, found.edges
    assert found.sizes == (N, 2 * N) and ends(found.values) == (1, N)
    for column in asks.first, asks.second, asks.u, edges.first, edges.second, edges.u, edges.other:
        assert ends(column) == (1, N)
    for queries in asks, edges:
        is_late = queries.i > 2 * N - 1000
        assert (queries.x[is_late] == 0).any()
        assert ((queries.x == queries.i - 1) & (queries.key > 1))[is_late].any()
    is_late = asks.i > 2 * N - 1000
    assert (asks.other == 1)[is_late].any() and (asks.other == asks.i)[is_late].any()
    assert (edges.u == edges.other).any()


def test_osama_is_asked_about_its_last_merge():
    found = osama("late-edges")
    times = merge_times(found)
    assert len(found.edges.i) > 2 * N - 100 and len(times) == N - 1 and times[-1] > 2 * N - 100
    assert found.asks.other[-1] == 2 * N and len(set(found.values)) > N - 100
    assert len(set(found.answers[-20:])) > 1


def test_osama_runs_and_products_reach_their_most():
    found = osama("most-runs")
    assert max(found.answers) == N // 2 and found.answers.count(N // 2) > 1.4 * N
    for written in found.asks.first, found.asks.second:
        assert max(written * found.asks.key) == N * N // 2
    assert (found.asks.x[-1], found.asks.key[-1], found.answers[-1]) == (2 * N - 1, N // 2, N // 2)


@pytest.mark.parametrize(
    ("shape", "before", "after"),
    [("closing-merge", [N // 2] * 2, 1), ("opening-merge", [1, N // 2 - 1], N // 2)],
)
def test_osama_is_asked_about_a_merge_that_changes_the_most_runs(shape, before, after):
    found = osama(shape)
    last = merge_times(found)[-1]
    assert found.asks.other.tolist() == [last, last, last - 1, last - 1]
    assert found.answers == [after, after, *before]
    assert found.edges.other[-1] >= N // 2  # the first component is no smaller, so it takes the other in


def test_osama_edges_have_products_past_32_bits():
    edges = osama("big-products").edges
    assert min(max(edges.first * edges.key), max(edges.second * edges.key)) > 2**32


def test_osama_is_asked_about_every_size_of_a_component_of_one_value():
    found = osama("equal-values")
    times = merge_times(found)
    assert set(found.values) == {N} and len(times) == N - 1 and set(times[1:]) <= set(found.asks.other)


def test_osama_is_asked_about_a_component_of_all_the_values():
    found = osama("chain")
    times = merge_times(found)
    assert len(set(found.values)) == N and len(times) == N - 1 and max(found.asks.other) > times[-1]


def test_osama_queries_of_one_kind():
    edges, asks = osama("only-edges"), osama("only-asks")
    assert len(edges.edges.i) == len(asks.answers) == 2 * N and set(edges.values) == {1}
    assert (asks.asks.x == asks.asks.i - 1).all() and asks.length > 5_188_000


def ziftawi(shape, size=N):
    data, answers = default_input("ziftawi", shape, size)
    (x, q), *queries = rows_of(data)
    parents = [query[1] for query in queries if query[0] == ADD]
    assert q == size
    return SimpleNamespace(x=x, queries=queries, parents=parents, nodes=len(parents) + 1, answers=answers)


@pytest.mark.parametrize("size", [1, N])
@pytest.mark.parametrize(
    ("shape", "x", "query"),
    [("only-leaves", 1, (ADD, 1, 1)), ("only-reversals", 1, (REVERSE, 1, 1)), ("only-asks", N, (ASK, 1))],
)
def test_ziftawi_queries_of_one_kind(shape, x, query, size):
    found = ziftawi(shape, size)
    assert (found.x, found.queries) == (x, [query] * size)


def test_ziftawi_has_the_deepest_tree_and_the_deepest_that_can_be_asked_about():
    assert depth(ziftawi("only-adds").parents) == N
    found = ziftawi("last-node")
    assert depth(found.parents) == N - 1 and found.queries[-1] == (ASK, N) and found.answers != [found.x]


def test_ziftawi_arguments_reach_both_ends():
    found = ziftawi("extremes")
    last = found.nodes
    assert last > 0.99 * N and ends(found.answers) == (1, N)
    assert {(REVERSE, 1, 1), (REVERSE, 1, last), (REVERSE, last, last), (ASK, 1), (ASK, last)} <= set(
        found.queries
    )
    assert 1 in found.parents[-100:] and any(
        found.parents[node - 2] == node - 1 for node in range(last - 100, last)
    )


def test_ziftawi_is_asked_about_a_wide_star():
    found = ziftawi("wide-star")
    assert found.parents.count(1) > 0.99 * N and len(set(found.answers)) > 20


def test_ziftawi_shows_the_widest_reversal_that_can_be_asked_about():
    found = ziftawi("last-position")
    assert found.queries[-2:] == [(REVERSE, 1, N - 1), (ASK, 1)] and set(found.parents) == {1}
    assert [y for *_, y in found.queries[:-2]].index(*found.answers) == N - 3 and found.answers != [found.x]


def test_ziftawi_adds_leaves_after_deep_branches_of_every_size_and_is_then_asked():
    found = ziftawi("late-leaves")
    spine = next(node for node, parent in enumerate(found.parents, 1) if parent != node)
    late = found.parents[spine - 1 :]
    assert spine > 0.98 * N and late[0] == 1 and late == sorted(set(late))
    assert {(spine - parent) >> 15 for parent in late} == {0, 1, 2, 3}
    # Before any reversal, an ask shows whether the first leaf went to the very end.
    assert found.queries[spine] == (ASK, spine + 1) and found.answers[0] == found.queries[spine - 1][2]
    assert min(kinds(found.queries[spine:]).values()) > 200 and len(set(found.answers)) > 200


# In 16 bits with a sign, both counts are negative. Without one, the second has wrapped.
@pytest.mark.parametrize(("shape", "least"), [("half-piled", 2**15), ("piled-reversals", 2**16 + 2**15)])
def test_ziftawi_reversals_pile_up_before_every_node_is_asked_about(shape, least):
    found = ziftawi(shape)
    runs = [(kind, len(list(run))) for kind, run in groupby(query[0] for query in found.queries)]
    assert runs == [(ADD, 315), (REVERSE, N - 631), (ASK, 316)] and len(set(found.answers)) > 300
    streak = len(list(next(groupby(reversed(found.queries[:-316])))[1]))
    assert least < streak < least + 2**15 and streak % 2 == 1
