import pytest
from allocation import check_every_failure, leaked_bytes
from structures import (
    components,
    dsu,
    floats,
    forest,
    integers,
    keyed,
    objects,
    observe,
    parent_array,
    sorted_items,
    weighted,
)

from herring import Components, PersistentDSU

TREAP_CALLS = [
    "s.__init__(range(30))",
    "s.append(7)",
    "s.insert(9, 7)",
    "s.extend(iter(range(40)))",
    "s[3:18] = [1, 2, 3, 4, 5, 6]",
    "s[4:6] = [1]",
    "s[1:6:2] = [1, 2, 3]",
    "s.pop(9)",
    "del s[2:21]",
    "del s[::-1]",
    "s[1:]",
    "s *= 2",
    "s + s",
    "s.reverse(2, 17)",
    "s.rotate(5)",
    "s.move(2, 9, 11)",
    "s.cut(2, 17)",
    "s.split(6)",
    "s.splice(6, s[:7])",
    "s.handle(20)",
    "s.cursor(20)",
    "s.sort(key=str)",
    "s._restore(s._payload())",
]
NUMBER_CALLS = [*TREAP_CALLS, "s[[1, -2] * 10]", "s[[1, -2] * 10] = range(20)"]


def unsorted_components():
    """It has no views yet, and is too large for a pass's arrays to fit inside their objects."""
    return Components(range(200), [key // 5 * 5 for key in range(200)], range(200), keys=["text"])


def mended_components():
    """Its views are built, and the next read must replace edges in a small part of them."""
    built = unsorted_components()
    built.labels(max_size=9)
    built.remove_edge(0, 1)
    built.add_edge(2, 7, 0)
    return built


def grouped_components():
    return Components.from_groups({"a": [0, 1, 2] * 30, "b": sorted([*range(30)] * 3)}, range(90))


def broken_grid():
    """Its frontiers outgrow the arrays that they start with, and key 0 is cut off."""
    us, vs = [*range(399), *range(380)], [*range(1, 400), *range(20, 400)]
    built = Components(us, vs, [index * 37 % 101 for index in range(779)], keys=range(1000))
    built.path(0, 1)
    built.remove_edges([0, 0, 131, 172], [1, 20, 132, 173])
    return built


CALLS = {
    parent_array: [
        "s.__init__([-1, 0])",
        "s.append(3)",
        "s.lca_many([99, 98], [50, 20])",
        "s.path(99, 3)",
        "s.copy()",
        "iter(s)",
    ],
    dsu: [
        "s.__init__(2, values=[1, 2])",
        "s.add(5)",
        "s.union_many([4, 5], [5, 0], [1e16, 1e17])",
        "s.connected_many([0], [1], [7])",
        "s.find_many([0])",
        "s.members(0)",
        "s.groups()",
        "s.linkage(1e20)",
        "s.copy()",
    ],
    keyed: [
        "s.__init__([*'xyz'])",
        "type(s)([*'xyz'], values=dict.fromkeys('xyz', 1))",
        "s.add('new')",
        "s.union('new', 'newer')",
        "s.union_many([*'stuvw'], [*'vwxyz'])",
        "s.labels()",
        "s.copy()",
    ],
    forest: [
        "s.__init__([1, 2], [None, 1], lengths=[1, 2], values=[3, 4])",
        "s.add('new', 35, length=0.5)",
        "s.move(35, 12, before=13)",
        "s.reroot(49)",
        "s.reroot(31)",
        "s.reroot(11)",
        "s.prune(33)",
        "s.prune(47)",  # this is enough to close the gaps
        "s.path(49, 'b')",
        "s.descendants('top')",
        "s.lca_many([49] * 20, ['b'] * 20)",
        "s.distance_many([49] * 20, ['b'] * 20)",
        "s.leaves()",
        "s.depth_many([49] * 20)",
        "s.ancestor_at_many([49] * 20, 1)",
        "s.is_ancestor_many([49], ['b'])",
        "s.rollup([49, 'b'] * 10, range(20))",
        "s.rollup([49], [0.5], 'max')",
        "s.rollup([49, 'gone'], [1, 2], keys=[49, 48], missing_ok=True)",
        "s.inherit([33, 'b'] * 10, range(20), 'sum')",
        "s.inherit([33], [0.5], 'product', keys=[49])",
        "s.inherit([33], ['x'])",
        "s.levels([49] * 20, max_depth=2)",
        "s.levels(max_depth=0)",
        "s.value_many([49] * 20)",
        "s.set_value_many([49, 'b'] * 10, range(20))",
        "s.from_edges(range(30), range(1, 31), lengths=range(30), roots=[7])",
        "s.spanned([49, 'b', 20])",
        "s.move_many([49], ['b'])",
        "s.move_many(range(20, 49), [None] * 29)",
        "s.copy()",
    ],
    unsorted_components: [
        "s.count(7)",
        "s.labels(7)",
        "s.labels(7, codes=True)",
        "s.has_edge(0, 1)",
        "s.remove_edges([0, 999], [1, 2], missing_ok=True)",
        "s.constrained(apart=([0] * 40, range(5, 45)), one_per=(range(200), [0, 1, 2, None] * 50))",
        "s.from_groups([*range(20)] * 2, range(40), keys=['z'])",
        "s.from_groups({'a': [*'xy'] * 20, 'b': range(40)}, [*range(20)] * 2, weight=1)",
        "s.size(0, 7)",
        "s.groups(7, min_size=2)",
        "s.labels(previous=(range(30), range(300, 330)))",
        "s.remove_many(range(100))",
        "s.trim(7, drop_keys=True)",
        "s.set_weights(range(30), range(1, 31), range(30))",
    ],
    grouped_components: [
        "s.remove_many([0, 4, 8])",
        "s.path(3, 60)",
        "s.has_edge(3, 6)",
        "s.constrained(one_per=(range(90), [0, 1] * 45))",
        "s.copy()",
        "s._restore(s._payload())",
    ],
    # NumPy's own operators lose a failed allocation's error, which rules out `edges`, `merges` and `sizes`.
    mended_components: [
        "s.connected(0, 7)",
        "s.connected_many([0], [7], [3])",
        "s.members(0, 3)",
        "s.labels()",
        "s.labels(keys=[0], max_size=2)",
    ],
    broken_grid: ["s.label(399)", "s.path(1, 399)"],
    components: [
        "s.__init__(['x'], ['y'], [1], keys=['z'])",
        "s.add('new')",
        "s.add_edge('new', 'newer', 1.5)",
        "s.add_edges(range(30), range(1, 31), range(30))",
        "s.add_many(range(30))",
        "s.set_weight('a', 'b', 2)",
        "s.set_weight('a', 'new', 2)",
        "s.remove('a')",
        "s.remove_edge('a', 'b')",
        "s.remove_edges(['a', 3], ['b', 3])",
        "s.connected('a', 'b')",
        "s.path('b', (1, 2))",
        "s.members('b', 7)",
        "s.label('b')",
        "s.groups()",
        "s.copy()",
    ],
    objects: TREAP_CALLS,
    weighted: [
        "s.__init__(range(30), weight=float)",
        *TREAP_CALLS[1:],
        "s.bisect_sum_many(range(20))",
        "s.bisect_sum(10**400)",
    ],
    integers: NUMBER_CALLS,
    floats: NUMBER_CALLS,
    sorted_items: [
        "s.__init__([(1, 'b'), (1, 'a')] * 20)",
        "s.add(-12)",
        "s.add(2**2000)",
        "s.update(range(-30, 30))",
        "s.remove(2**70)",
        "del s[2:21]",
        "del s[::-2]",
        "s[1:]",
        "s *= 2",
        "s + s",
        "list(s.irange(3, 9))",
        "s._restore(s._payload())",
    ],
}


def as_function(call):
    exec(f"def function(s): {call}", scope := {})
    return scope["function"]


@pytest.mark.parametrize(("build", "call"), [(build, call) for build in CALLS for call in CALLS[build]])
def test_a_call_succeeds_or_raises_memory_error_and_changes_nothing(build, call, tiny_blocks):
    handles = []

    def with_handles():
        subject = build()
        handles[:] = (
            [subject.handle(index) for index in range(0, 18, 2)] if hasattr(subject, "handle") else []
        )
        return subject

    def observe_all(subject):
        return observe(subject), [handle.alive and subject.position(handle) for handle in handles]

    failures = check_every_failure(with_handles, as_function(call), observe_all)
    assert failures or call in ("s.append(7)", "s.insert(9, 7)", "s.pop(9)")  # these can fit in a block


@pytest.mark.parametrize(("build", "call"), [(build, call) for build in CALLS for call in CALLS[build]])
def test_a_call_leaks_nothing(build, call, tiny_blocks):
    function = as_function(call)
    assert leaked_bytes(lambda: [function(build()) for _ in range(20)]) < 20 * 16


def test_the_tree_works_without_its_optional_memory():
    testcapi, tree = pytest.importorskip("_testcapi"), parent_array()
    expected = [*list(tree)[:39], 30, *[tree.ancestor(99, 8)] * 60]
    hoists, reads = iter(range(7)), iter(range(200))
    hoist, depth = tree.hoist, tree.depth
    testcapi.set_nomemory(0)
    try:
        for _ in hoists:
            hoist(40, 100)
        tree[39] = 30
        for _ in reads:
            depth(99)
    finally:
        testcapi.remove_mem_hooks()
    assert tree._check() == expected


def test_unions_and_rollbacks_need_no_memory():
    testcapi, subject = pytest.importorskip("_testcapi"), PersistentDSU(3, values=[1, 900, 2])
    union, rollback = subject.union, subject.rollback
    testcapi.set_nomemory(0)
    try:
        union(0, 1)
        rollback(0)
        union(0, 2)
    finally:
        testcapi.remove_mem_hooks()
    assert (subject.groups(), subject.runs(0)) == ([[0, 2], [1]], 1)
