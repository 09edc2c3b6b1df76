"""Ctrl-C, or a signal handler that tries to edit, at each place where a long call looks for signals."""

import itertools

import numpy as np
import pytest
from concurrency import ctrl_c_at, signalled

from herring import Components, Forest, KeyedDSU, PersistentDSU, SqrtParentArray

pytestmark = pytest.mark.usefixtures("loops")

SIZE = 9000
RNG = np.random.default_rng(1)
US, VS = RNG.integers(SIZE, size=(2, 2 * SIZE))
WEIGHTS, NODES = RNG.random(2 * SIZE), np.arange(SIZE)


def graph():
    return Components(US, VS, WEIGHTS, keys=NODES)


def sorted_graph():
    (built := graph()).merges()
    return built


def cut_graph():
    """Its searches take several thousand steps, and a component has lost its first key."""
    size = 12 * SIZE
    tail = np.r_[0, size - SIZE // 2 : size]
    built = Components(
        np.r_[tail[:-1], 1 : size - SIZE], np.r_[tail[1:], 2 : size - SIZE + 1], keys=range(size)
    )
    built.path(1, 2)
    built.remove_edges([0, SIZE // 2], [tail[1], SIZE // 2 + 1])
    return built


def unions():
    (built := KeyedDSU(NODES)).union_many(US, VS)
    return built


def forest():
    return Forest(NODES, NODES // 2, values=NODES)


def valued_unions():
    """The last union moves half of the values."""
    built, half = PersistentDSU(2 * SIZE, values=US), np.full(SIZE, SIZE)
    built.union_many(np.r_[half - SIZE, half], np.arange(2 * SIZE), [1] * 2 * SIZE)
    built.union(0, SIZE, 2)
    return built


def lone_values():
    return PersistentDSU(SIZE, values=NODES % 99)


def parent_array():
    return SqrtParentArray(np.r_[-1, NODES[1:] // 2])


GRAPH_READS = ["s.labels(0.7)", "s.count(0.7)", "s.members(1, 0.9)", "s.labels(max_size=9)", "s.merges()"]
COLUMN_READS = [
    "s.leaves()",
    "s.depth_many([3] * 999)",
    "s.ancestor_at_many([3, 6] * 999, 1)",
    "s.is_ancestor_many([3] * 999, [6] * 999)",
    "s.rollup([3, 6] * 999, [1, 2] * 999)",
    "s.inherit([3, 6] * 999, [1, 2] * 999, 'sum')",
    "s.inherit([3, 6] * 999, [1, 2] * 999, keys=NODES)",
    "s.levels(max_depth=2)",
    "s.value_many(NODES)",
    "s.from_edges(NODES[1:], NODES[1:] // 3).table()",
    "s.spanned([3, 6, 13] * 3000).table()",
]
LINKAGE_READS = [
    "s.edges(NODES[8:])",
    "s.labels(0.7, previous=(NODES, -NODES // 3))",
    "s.from_groups(VS % 99, US).edges()",
    "s.bridges(0.7)",
    "s.merges(truth=(NODES[8:], NODES[8:] % 5))",
    "s.constrained(one_per=(NODES[8:], NODES[8:] % 99)).edges()",
]
READS = {
    graph: [
        *GRAPH_READS,
        "s.joined_at(1, 2)",
        "s.path(1, 2)",
        "s.edges()",
        "s.linkage(fill=9)",
        *LINKAGE_READS,
    ],
    sorted_graph: ["s.labels(0.7)", "s.members(1, 0.9)", "s.labels(max_size=9)"],
    cut_graph: ["s.size(1)", "s.label(12 * SIZE - 1)"],
    unions: ["s.groups(SIZE)", "s.members(1)", "s.connected(1, 2, SIZE)", "s.find_many([1, 2], SIZE)"],
    parent_array: ["s.lca_many(US, VS)"],
    forest: [
        "s.table()",
        "s.descendants(1)",
        "s.lca_many([3] * 999, [6] * 999)",
        "s.lca(*[3] * 999)",
        *COLUMN_READS,
    ],
}
EVERY_READ = [(build, read) for build in READS for read in READS[build]]
EDITS = [
    (graph, "s.add_edges(US + 99, VS, WEIGHTS)"),
    (graph, "s.remove_edges(US, VS)"),
    (graph, "s.set_weights(US, VS + 99 * (US % 2), WEIGHTS)"),
    (graph, "s.remove_many(US)"),
    (graph, "s.trim(0.2, drop_keys=True)"),
    (graph, "s.remove_edges(US + NODES[-1] * (US % 2), VS, missing_ok=True)"),
    (graph, "s.__init__(US, VS + 99, WEIGHTS)"),
    (unions, "s.union_many(US + SIZE, VS + SIZE // 2)"),
    (unions, "s.rollback(99)"),
    (valued_unions, "s.rollback(0)"),
    (lone_values, "s.union_many(US, VS)"),
    (forest, "s.__init__(NODES, NODES // 3)"),
    (forest, "s.prune(1)"),
    (forest, "s.set_value_many(NODES, 0.5)"),
    (forest, "s.move_many(NODES[1:], NODES[1:] // 3)"),
]
HANDLERS_EDITS = {
    **dict.fromkeys([graph, sorted_graph], "s.add_edge(-1, 5, 0.0)"),
    cut_graph: "s.add_edge(0, 5)",
    unions: "s.union(-1, 5)",
    **dict.fromkeys([valued_unions, lone_values], "s.add(5)"),
    forest: "s.add(-1, 0)",
    parent_array: "s.shift(2, SIZE, 3)",
}


def function_of(code):
    return eval(f"lambda s: ({code})", globals())


def plain(result):
    if isinstance(result, tuple):
        return list(map(plain, result))
    if isinstance(result, dict):
        return {name: plain(column) for name, column in result.items()}
    return result.tolist() if isinstance(result, np.ndarray) else result


def some_looks(build, call):
    subject, looks = build(), itertools.count()
    with signalled(lambda: next(looks)):
        call(subject)
    count = next(looks)
    assert count > 1
    return range(1, count, 1 + count // 8)


@pytest.mark.parametrize(("build", "read"), EVERY_READ)
def test_ctrl_c_stops_a_read_and_loses_nothing(build, read):
    read = function_of(read)
    expected = plain(read(build()))
    for look in some_looks(build, read):
        subject = build()
        with pytest.raises(KeyboardInterrupt), ctrl_c_at(look):
            read(subject)
        subject._check()
        assert plain(read(subject)) == expected
        subject._check()


def test_the_cut_graph_gets_replacement_edges_and_is_not_rebuilt():
    assert (subject := cut_graph()).size(1) == SIZE // 2 == subject._check()[3] - 1


@pytest.mark.parametrize(("build", "call"), EDITS)
def test_an_edit_that_ctrl_c_stops_changes_nothing_and_can_be_tried_again(build, call):
    call, edited = function_of(call), build()
    call(edited)
    before, after, stopped = build()._payload(), edited._payload(), []
    for look in some_looks(build, call):
        subject = build()
        with pytest.raises(KeyboardInterrupt), ctrl_c_at(look):
            call(subject)
        subject._check()
        stopped.append(subject._payload() == before)
        if stopped[-1]:
            call(subject)
        assert subject._payload() == after
        subject._check()
    assert all(stopped)


@pytest.mark.parametrize(("build", "call"), EVERY_READ + EDITS)
def test_a_handler_is_refused_or_comes_before_or_after_the_call(build, call):
    """It may use the structure while the arguments are converted, or the result."""
    call, edit, first, last = function_of(call), function_of(HANDLERS_EDITS[build]), build(), build()
    edit(first)
    expected = [(plain(call(first)), first._payload()), (plain(call(last)), None)]
    refused = (expected[1][0], last._payload())
    edit(last)
    expected[1] = (expected[1][0], last._payload())

    def handler():
        if next(looks) == look:
            try:
                edit(subject)
            except RuntimeError as error:
                errors.append(str(error))

    for look in some_looks(build, call):  # noqa: B007
        subject, looks, errors = build(), itertools.count(1), []
        with signalled(handler):
            result = call(subject)
        subject._check()
        assert (plain(result), subject._payload()) in ([refused] if errors else expected)
        assert all("in the middle of a call in this thread" in error for error in errors)


@pytest.mark.parametrize("then", ["s.union(0, SIZE)", "s.add(5)", "s.rollback(1)", "s.copy()"])
def test_distinct_values_are_right_after_a_rollback_that_was_stopped(then):
    for look in some_looks(valued_unions, function_of("s.rollback(0)")):
        subject = valued_unions()
        with pytest.raises(KeyboardInterrupt), ctrl_c_at(look):
            subject.rollback(0)
        function_of(then)(subject)
        subject.union(SIZE, 0)
        subject._check()
        assert subject.distinct(0) == len(set(US)) and subject.distinct(0, 1) == len(set(US[:SIZE]))


def test_ctrl_c_stops_from_groups():
    call = function_of("Components.from_groups(US, VS)")
    for look in some_looks(int, call):
        with pytest.raises(KeyboardInterrupt), ctrl_c_at(look):
            call(None)


def test_ctrl_c_stops_many_small_edge_replacements():
    subject = Components(NODES * 2, NODES * 2 + 1, keys=range(80 * SIZE))
    subject.add_edges(*[np.full(8 * SIZE, -1)] * 2)
    subject.count(), subject.path(0, 1), subject.remove_edges(NODES * 2, NODES * 2 + 1)
    with pytest.raises(KeyboardInterrupt), ctrl_c_at(2):
        subject.count()
    assert 0 < subject._check()[3] < SIZE and subject.count() == 80 * SIZE + 1


def test_a_pass_that_is_stopped_is_not_taken_up_again():
    """It passed over the first edge, since a later one that ties stood in for it. A sort swaps those."""
    graph = Components([0, 0, 3], [1, 2, 1], [1, 1, 1], keys=range(4 * SIZE))
    graph.add_edges(NODES + 9, NODES + 10, [1] * SIZE)
    graph.add_edges([2, 2, 0], [3, 1, 3], [1, 1, 1])
    graph.merges(), graph.remove_edge(0, 1), graph.connected(0, 1)
    before = graph.__sizeof__()

    def interrupt():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), signalled(interrupt):
        graph.count(1)
    assert graph.__sizeof__() == before
    graph.merges(), graph._check()
