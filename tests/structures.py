"""One small example of each structure, and what can be seen of it."""

import math
import pickle

from herring import (
    Components,
    FloatTreap,
    Forest,
    ImplicitTreap,
    IntTreap,
    KeyedDSU,
    PersistentDSU,
    SortedTreap,
    SqrtParentArray,
    WeightedTreap,
)

TIMES = [-1.5, 7, 2**53 + 1, 2**53 + 1]


def parent_array():
    tree = SqrtParentArray([-1, *range(39), *[39] * 60])
    tree.shift(10, 35, 1)
    tree.hoist(40, 100)
    return tree


def dsu():
    built = PersistentDSU(6, values=[1, 2, 4, -(2**63), 2, 2**63 - 1])
    built.union_many([0, 2, 0, 4], [1, 3, 2, 4], TIMES)
    return built


def keyed():
    built = KeyedDSU(["alone"])
    built.union_many(["a", (1, 2), "a", "loop"], ["b", 3, 3, "loop"], TIMES)
    return built


def components():
    built = Components(["a", (1, 2), "a", 3], ["b", 3, 3, 3], TIMES, descending=True, keys=["gone", "alone"])
    built.add_edges(["b", "gone", "b"], [3, "a", "a"], [0.5, 1, 7.0])
    built.remove_edge(3, "b")
    built.remove("gone")
    return built


def forest():
    built = Forest(["a", (1, 2), 3, *range(10, 50)], ["top", "a", None, 3, *range(10, 49)], roots=["top"])
    built.add("gone", "a", value=5)
    built.add("b", "gone", length=2.5, value=-(2**53))
    built.remove("gone")
    built.move(30, "a", before="b")
    return built


def objects():
    seq = ImplicitTreap([None, "text", 2.5, (1, 2), *range(20)])
    seq.reverse(2, 15)
    return seq


def integers():
    seq = IntTreap([-(2**63), 2**63 - 1, *range(20)])
    seq.add(5, 20, 100)
    return seq


def weighted():
    seq = WeightedTreap([-2.5, 3j, True, *range(20)], weight=abs)
    seq.reverse(2, 15)
    return seq


def floats():
    seq = FloatTreap([-0.0, 5e-324, -1.5e308, *range(19)])
    seq.fill(5, 20, 0.1)
    return seq


def sorted_items():
    seq = SortedTreap([2.5, -3, 3j, 2**70, *range(20)], key=abs)
    seq.add(-7)
    return seq


def weighing(items=()):
    return WeightedTreap(items, weight=abs)


# Each makes a treap of its kind from integers.
TREAP_MAKERS = [ImplicitTreap, weighing, IntTreap, FloatTreap]

EXAMPLES = {
    SqrtParentArray: parent_array,
    PersistentDSU: dsu,
    KeyedDSU: keyed,
    Components: components,
    Forest: forest,
    ImplicitTreap: objects,
    WeightedTreap: weighted,
    IntTreap: integers,
    FloatTreap: floats,
    SortedTreap: sorted_items,
}


def observe(structure):
    """Also checks the invariants."""
    structure._check()
    if isinstance(structure, Forest):
        return structure._payload(), list(map(structure.depth, structure))
    if isinstance(structure, Components):
        return structure._payload(), structure.groups(), structure.merges()["largest"].tolist()
    if isinstance(structure, PersistentDSU | KeyedDSU):
        past = [structure.groups(at) for at in [-math.inf, *TIMES, None]]
        return past, repr(structure.time), structure._payload()
    if isinstance(structure, WeightedTreap):
        return list(structure), [repr(structure.weight(index)) for index in range(len(structure))]
    if isinstance(structure, SortedTreap):
        return list(structure), structure.key
    return list(structure)


def round_trip(structure):
    return pickle.loads(pickle.dumps(structure))
