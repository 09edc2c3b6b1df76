"""Threads that share a structure get what some serial order of their calls would give."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest
from concurrency import switching_often

from herring import Components, Forest, KeyedDSU, PersistentDSU, SqrtParentArray

pytestmark = pytest.mark.usefixtures("long_loops")

SIZE = 300
NODES = np.arange(SIZE)
UNIONS = [
    "s.union(u, v)",
    "s.union_many(us, vs)",
    "s.union_many(us, vs)",
    "s.rollback(0)",
    "s.connected_many(us, vs)",
    "s.labels()",
    "s.size(u)",
    "s.members(u)",
]
SUBJECTS = {
    "PersistentDSU": (lambda: PersistentDSU(SIZE, values=NODES % 50), [*UNIONS, "s.distinct(u)"]),
    "KeyedDSU": (lambda: KeyedDSU(NODES[::2]), [*UNIONS, "s.add(u)", "len(s)"]),
    "Components": (
        lambda: Components(NODES, NODES // 9, NODES),
        [
            "s.add_edge(u, v, u)",
            "s.add_edges(us, vs + 99, vs)",
            "s.remove_edges(NODES[u::2], NODES[u::2] // 9, missing_ok=True)",
            "s.remove(u)",
            "s.remove_many(us[:9], missing_ok=True)",
            "s.set_weights(us, vs, vs)",
            "s.label(u, 150)",
            "s.trim(v)",
            "s.labels(v)",
            "s.count(v)",
            "s.merges()",
            "s.joined_at_many(us // 9, vs // 9)",
            "s.path(u, v)",
        ],
    ),
    "Forest": (
        lambda: Forest(NODES, NODES // 2, values=NODES),
        [
            "s.move(max(u, v), min(u, v))",
            "s.move_many(NODES[u:], NODES[u:] // (2 + v % 5))",
            "s.add(-u, v)",
            "s.reroot(u)",
            "s.lca_many(us, vs)",
            "s.depth_many(us)",
            "s.set_value_many(us, vs)",
            "s.inherit(us, vs, 'max')",
            "s.levels(us, max_depth=3)",
            "s.sum(u // 20)",
            "s.table()",
        ],
    ),
    "SqrtParentArray": (
        lambda: SqrtParentArray(range(-1, SIZE - 1)),
        ["s.hoist(1, u + 1)", "s.shift(u + 1, SIZE, 2)", "s.append(u)", "s.lca_many(us, vs)", "s.depth(u)"],
    ),
}


def plain(result):
    if isinstance(result, dict):
        return [plain(column) for column in result.values()]
    return repr(result.tolist() if isinstance(result, np.ndarray) else result)


def draw_call(rng, codes):
    code = compile(rng.choice(codes), "call", "eval")
    us, vs = np.random.default_rng(rng.randrange(2**32)).integers(SIZE, size=(2, SIZE // 2))
    scope = {**globals(), "u": rng.randrange(SIZE), "v": rng.randrange(SIZE), "us": us, "vs": vs}

    def call(subject):
        try:
            return plain(eval(code, {**scope, "s": subject}))
        except (KeyError, ValueError) as error:
            return type(error)

    return call


def has_serial_order(state, histories, end):
    """Whether the threads' lists of calls, each with its result, can be interleaved so as to reach `end`."""
    if not any(histories):
        return state._payload() == end
    for thread, history in enumerate(histories):
        if history:
            (call, result), after = history[0], state.copy()
            rest = [*histories[:thread], history[1:], *histories[thread + 1 :]]
            if call(after) == result and has_serial_order(after, rest, end):
                return True
    return False


@pytest.mark.parametrize("kind", SUBJECTS)
def test_some_serial_order_gives_the_same_results(kind):
    (build, codes), rng, start = SUBJECTS[kind], random.Random(1), threading.Barrier(3)

    def work(calls):
        start.wait()
        return [(call, call(subject)) for call in calls]

    with switching_often(), ThreadPoolExecutor(3) as pool:
        for _ in range(60):
            subject = build()
            histories = list(pool.map(work, [[draw_call(rng, codes) for _ in range(3)] for _ in range(3)]))
            subject._check()
            assert has_serial_order(build(), histories, subject._payload())


def test_half_of_a_batch_has_no_serial_order():
    def batch(dsu):
        dsu.union_many([0, 1], [1, 2])

    batch(end := PersistentDSU(3))
    found = [
        has_serial_order(PersistentDSU(3), [[(batch, None)], [(PersistentDSU.count, count)]], end._payload())
        for count in (1, 2, 3)
    ]
    assert found == [True, False, True]


@pytest.mark.parametrize(
    "call",
    [
        "Components(column, column[::-1]).labels()",
        "Components(column, column, column).merges()",
        "Components.from_groups(column, column).count()",
        "Components(keys=nodes).connected_many(column, column, column)",
        "KeyedDSU().union_many(column, column)",
        "PersistentDSU(size, values=column).union_many(column, column)",
        "Forest(nodes, column, values=column).lca_many(column, column)",
        "Forest(nodes, nodes // 2).rollup(column, column)",
        "Forest(nodes, nodes // 2).inherit(column, column, keys=column)",
        "Forest(nodes, nodes // 2).set_value_many(column, column)",
        "Forest.from_edges(nodes[1:], column[1:])",
        "SqrtParentArray(range(-1, size)).lca_many(column, column)",
    ],
)
def test_a_column_that_another_thread_rewrites_gives_some_answer(call):
    size, is_over = 20_000, threading.Event()
    nodes = np.arange(size)
    column, contents = nodes // 2, [nodes // 2, nodes // 3, nodes << 40, nodes // 2, -nodes, nodes // 3]

    def rewrite():
        while not is_over.is_set():
            np.copyto(column, random.choice(contents))

    with switching_often(), ThreadPoolExecutor(1) as pool:
        pool.submit(rewrite)
        try:
            for _ in range(40):
                with suppress(LookupError, ValueError, OverflowError):
                    eval(call, {**globals(), "size": size, "nodes": nodes, "column": column})
        finally:
            is_over.set()
    column[:] = nodes // 2
    eval(call, {**globals(), "size": size, "nodes": nodes, "column": column})
