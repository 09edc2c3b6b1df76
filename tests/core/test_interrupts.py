"""Ctrl-C, or a signal handler that edits, at each place where a long call looks for signals."""

import itertools
from contextlib import suppress

import numpy as np
import pytest
from concurrency import ctrl_c_at, signalled

from herring import Components, Forest, KeyedDSU

SIZE = 9000
RNG = np.random.default_rng(1)
US, VS = RNG.integers(SIZE, size=(2, 2 * SIZE))
WEIGHTS, NODES = RNG.random(2 * SIZE), np.arange(SIZE)


def graph():
    return Components(US, VS, WEIGHTS, keys=NODES)


def sorted_graph():
    (built := graph()).merges()
    return built


def broken_graph():
    """Mending takes floods of several thousand steps, and the component has lost its first key."""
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


GRAPH_EDITS = [
    "s.add(-1)",
    "s.add_edge(-1, 5, 0.0)",
    "s.remove(7)",
    "s.trim(0.3)",
    "s.path(1, 2), s.merges()",
    "s.remove_edges([1], [2], missing_ok=True)",  # which only searches
]
EDITS = {
    graph: GRAPH_EDITS,
    sorted_graph: GRAPH_EDITS,
    broken_graph: ["s.add_edge(0, 5)", "s.remove(7)", "s.members(3)", "s.count()", "s.merges()"],
    unions: ["s.rollback(99)", "s.union(-1, 5)", "s.rollback(99), s.union_many(VS[::-1], US)"],
    forest: ["s.remove(7)", "s.prune(2)", "s.move(5, 3)", "s.set_value(0, 9), s.set_value(SIZE - 1, 9)"],
}
GRAPH_READS = ["s.labels(0.7)", "s.count(0.7)", "s.members(1, 0.9)", "s.labels(max_size=9)", "s.merges()"]
COLUMN_READS = [
    "s.leaves()",
    "s.depth_many([3] * 999)",
    "s.ancestor_at_many([3, 6] * 999, 1)",
    "s.is_ancestor_many([3] * 999, [6] * 999)",
    "s.rollup([3, 6] * 999, [1, 2] * 999)",
    "s.spanned([3, 6, 13] * 3000).table()",
]
LINKAGE_READS = [
    "s.edges(NODES[8:])",
    "s.bridges(0.7)",
    "s.merges(truth=(NODES[8:], NODES[8:] % 5))",
    "s.constrained(one_per=(NODES[8:], NODES[8:] % 99)).edges()",
]
READS = {
    graph: [*GRAPH_READS, "s.joined_at(1, 2)", "s.path(1, 2)", "s.edges()", *LINKAGE_READS],
    sorted_graph: ["s.labels(0.7)", "s.members(1, 0.9)", "s.labels(max_size=9)"],
    broken_graph: ["s.size(1)", "s.label(12 * SIZE - 1)"],
    unions: ["s.groups(SIZE)", "s.members(1)", "s.connected(1, 2, SIZE)", "s.find_many([1, 2], SIZE)"],
    forest: [
        "s.table()",
        "s.descendants(1)",
        "s.lca_many([3] * 999, [6] * 999)",
        "s.lca(*[3] * 999)",
        *COLUMN_READS,
    ],
}
EVERY_READ = [(build, read) for build in READS for read in READS[build]]


def function_of(code):
    return eval(f"lambda s: ({code})", globals())


def plain(result):
    if isinstance(result, dict):
        return {name: plain(column) for name, column in result.items()}
    return result.tolist() if isinstance(result, np.ndarray) else result


def some_looks(build, call):
    subject, looks = build(), itertools.count()
    with signalled(lambda: next(looks)):
        call(subject)
    count = next(looks)
    assert count > 1
    return range(1, count, 1 + count // 12)


@pytest.mark.parametrize(("build", "read"), EVERY_READ)
def test_ctrl_c_stops_a_read_and_loses_nothing(build, read):
    read = function_of(read)
    expected = plain(read(build()))
    for look in some_looks(build, read):
        subject = build()
        with pytest.raises(KeyboardInterrupt), ctrl_c_at(look):
            read(subject)
        assert plain(read(subject)) == expected
    subject._check()


def test_the_broken_graph_is_mended_and_not_rebuilt():
    assert (subject := broken_graph()).size(1) == SIZE // 2 == subject._check()[3] - 1


@pytest.mark.parametrize(
    ("build", "read", "edit"), [(*each, e) for each in EVERY_READ for e in EDITS[each[0]]]
)
def test_a_read_sees_all_of_a_handlers_edit_or_none(build, read, edit):
    read, edit, edited = function_of(read), function_of(edit), build()
    edit(edited)
    expected = plain(read(build())), plain(read(edited))
    for look in some_looks(build, read):
        subject, looks = build(), itertools.count(1)
        with signalled(lambda: next(looks) == look and edit(subject)):  # noqa: B023
            result = read(subject)
        assert plain(result) in expected and plain(read(subject)) == expected[1]
    subject._check()


@pytest.mark.parametrize(("build", "read"), EVERY_READ)
def test_a_read_ends_although_a_handler_edits_at_every_look(build, read):
    subject, keys = build(), itertools.count(SIZE)
    edit = subject.add if build is not unions else lambda _: subject.rollback(subject.time - 1)
    with signalled(lambda: edit(next(keys))):
        function_of(read)(subject)
    subject._check()
    assert next(keys) > SIZE


@pytest.mark.parametrize(
    ("build", "call"),
    [
        (graph, "s.add_edges(US + 99, VS, WEIGHTS)"),
        (graph, "s.remove_edges(US, VS)"),
        (graph, "s.remove_edges(US + NODES[-1] * (US % 2), VS, missing_ok=True)"),
        (graph, "s.__init__(US, VS + 99)"),
        (forest, "s.__init__(NODES, NODES // 3)"),
        (forest, "s.prune(1)"),
        (forest, "s.move_many(NODES[1:], NODES[1:] // 3)"),
    ],
)
def test_ctrl_c_leaves_all_of_an_edit_or_none(build, call):
    call, edited = function_of(call), build()
    call(edited)
    outcomes = []
    for look in some_looks(build, call):
        subject = build()
        with suppress(KeyboardInterrupt), ctrl_c_at(look):
            call(subject)
        outcomes.append([build()._payload(), edited._payload()].index(subject._payload()))
    subject._check()
    assert outcomes[0] == 0


@pytest.mark.parametrize("call", ["s.members(1)", "s.size(1, 0.9)", "s.labels(max_size=9)", "s.count(0.7)"])
def test_a_read_ends_although_a_handler_changes_a_merge_at_every_look(call):
    subject, looks = graph(), itertools.count()

    def strengthen():
        look = next(looks)
        assert look < 300
        subject.add_edge(1, 2, -look)

    with signalled(strengthen):
        function_of(call)(subject)
    assert next(looks) > 0


@pytest.mark.parametrize("read", ["s.path(0, 2 * SIZE - 1)", "s.members(0)"])
def test_a_search_starts_again_if_a_handler_has_used_the_marks(read):
    def line():
        keys = np.arange(2 * SIZE)
        (built := Components(keys[:-1], keys[1:], keys=range(20 * SIZE))).path(0, 1)
        built.add_edge(-1, -2)
        return built

    read = function_of(read)
    for look in some_looks(line, read):
        subject, looks = line(), itertools.count(1)
        subject.count()
        with signalled(lambda: next(looks) == look and subject.path(1, 2 * SIZE - 2)):  # noqa: B023
            result = read(subject)
        assert result == read(line())


@pytest.mark.parametrize("call", ["s.rollup([SIZE - 1], [1])", "s.move_many(NODES[9:], NODES[9:] - 2)"])
def test_a_handler_may_remove_a_node_from_a_long_path_during_a_batch(call):
    def path():
        return Forest(NODES, np.maximum(NODES - 1, 0))

    call, first, last = function_of(call), path(), path()
    first.remove(5)
    expected = [plain(call(first)), plain(call(last))]
    last.remove(5)
    for look in some_looks(path, call):
        subject, looks = path(), itertools.count(1)
        with signalled(lambda: next(looks) == look and subject.remove(5)):  # noqa: B023
            result = call(subject)
        subject._check()
        assert plain(result) in expected and subject in (first, last)


def test_ctrl_c_stops_many_small_mends():
    subject = Components(NODES * 2, NODES * 2 + 1, keys=range(80 * SIZE))
    subject.add_edges(*[np.full(8 * SIZE, -1)] * 2)
    subject.count(), subject.path(0, 1), subject.remove_edges(NODES * 2, NODES * 2 + 1)
    with pytest.raises(KeyboardInterrupt), ctrl_c_at(2):
        subject.count()
    assert 0 < subject._check()[3] < SIZE and subject.count() == 80 * SIZE + 1


def test_a_batch_that_a_handler_starts_and_abandons_leaves_no_edge():
    subject, zeros = Components([0], [1]), np.zeros(SIZE, int)

    def start_another():
        for look in range(1, 99):
            with suppress(KeyboardInterrupt), ctrl_c_at(look):
                Components.add_edges(scratch := Components(), NODES, NODES)
                break
        with suppress(KeyboardInterrupt), ctrl_c_at(look - 2):
            subject.add_edges(NODES, NODES)
        assert len(scratch) == SIZE

    for look in range(1, 99):
        looks = itertools.count(1)
        with signalled(lambda: next(looks) == look and start_another()):  # noqa: B023
            subject.add_edges(zeros, zeros + 1)
        assert len(subject) == 2 and subject.edges()["v"].tolist() == [1] * (1 + look * SIZE)
        if next(looks) < look:
            break


@pytest.mark.parametrize(
    "call", ["s.add_edges(-2 - NODES, NODES, NODES)", "s.remove_edges(-2 - NODES, NODES, missing_ok=True)"]
)
def test_a_batch_with_new_ids_ends_although_a_handler_adds_a_key_at_every_look(call):
    subject, looks = graph(), itertools.count(SIZE)

    def add_a_key():
        key = next(looks)
        assert key < SIZE + 300
        subject.add(key)

    with signalled(add_a_key):
        function_of(call)(subject)
    assert next(looks) > SIZE


@pytest.mark.parametrize(
    "call",
    [
        "s.remove_edge(US[0], VS[0])",
        "s.remove_edges(US[:9], VS[:9])",
        "s.remove(7)",
        "s.path(1, 2)",
        "s.label(1, 0.5)",
    ],
)
def test_a_call_ends_although_a_handler_keeps_dropping_the_lists(call):
    subject, looks = Components(*np.tile([US, VS], 8), np.tile(WEIGHTS, 8)), itertools.count()

    def compact():
        assert next(looks) < 300
        subject.add_edge(0, 1, 9.0), subject.trim(1)

    with signalled(compact):
        function_of(call)(subject)
    assert next(looks) > 0


def test_a_lca_index_that_a_handler_builds_does_not_outlast_renumbering():
    subject, leaves, looks = forest(), NODES[SIZE - 2000 :], itertools.count()

    class Remover:
        """The batch that looks it up keeps the gaps from being closed."""

        def __hash__(self):
            for leaf in range(5000, 6000):
                if leaf in subject:
                    subject.remove(leaf)
            return 0

        def __eq__(self, other):
            return other == 0

    def remove_and_index():
        subject.lca_many([Remover()], [0])
        subject.lca_many(leaves, leaves)

    with signalled(lambda: next(looks) or remove_and_index()):
        subject.descendants(0)
    assert subject.lca_many(leaves, leaves ^ 1).tolist() == (leaves // 2).tolist()
