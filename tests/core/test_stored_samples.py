"""Stored pickles that hold unusual keys, times or weights. Never rewrite the files: add new ones."""

import copy
import math
import pickle
from datetime import UTC, datetime
from pathlib import Path

import numpy as np
import pytest
from structures import round_trip

from herring import Components, Forest, KeyedDSU, PersistentDSU

NOON = datetime(2026, 3, 1, 12)
NANOSECOND = np.datetime64(1, "ns")
SCORES = np.float32([0.7, 0.9, 0.95])


def stored(name):
    return pickle.loads((Path(__file__).parent.with_name("pickles") / f"{name}.pickle").read_bytes())


def with_copies(structure):
    return [structure, structure.copy(), copy.deepcopy(structure), round_trip(round_trip(structure))]


# Each is a path through its keys. They are all the unusual ones that its class took in format 1.
ODD_KEYS = {
    "KeyedDSU": [
        None,
        "",
        b"",
        math.nan,
        ("erp", None),
        2.0,
        1e18,
        ("erp", 1e18),
        7,
        "7",
        NANOSECOND,
        "last",
    ],
    "Components": [b"", ("erp", None), 2, ("erp", 1e18), 7, "7", NANOSECOND, "last"],
    "Forest": [b"", ("erp", None), 2, ("erp", 1e18), 7, "7", NANOSECOND, "last"],
}


@pytest.mark.parametrize("kind", ODD_KEYS)
def test_keys_that_are_now_refused_or_converted_are_still_found(kind):
    for subject in with_copies(stored(f"{kind}-odd-keys-1")):
        subject._check()
        keys = list(subject)
        assert repr(keys) == repr(ODD_KEYS[kind]) and all(key in subject for key in keys)
        if kind == "Forest":
            assert list(map(subject.depth, keys)) == list(range(len(keys)))
            assert subject.lca_many(keys, ["last"] * len(keys)).tolist() == keys
            assert [subject.parent(key) for key in keys] == [None, *keys[:-1]]
        else:
            assert [subject.joined_at(keys[0], key) for key in keys[1:]] == list(range(1, len(keys)))
            assert subject.connected_many(keys, keys[::-1]).all()
            assert subject.groups() == [keys] == [subject.members(keys[1])]


@pytest.mark.parametrize("kind", ["Components", "Forest"])
def test_such_a_key_can_be_removed_and_is_then_refused(kind):
    subject = stored(f"{kind}-odd-keys-1")
    keys = list(subject)
    while keys:
        subject.remove(keys.pop(0))
        for twin in with_copies(subject):
            twin._check()
            assert list(twin) == keys and all(key in twin for key in keys)
    with pytest.raises(ValueError, match="is missing"):
        subject.add(("erp", None))


def test_a_stored_odd_key_lets_no_other_in():
    subject = stored("KeyedDSU-odd-keys-1")
    for key in float("nan"), ("crm", None), 2e18:
        with pytest.raises(ValueError, match=r"us\[1\]"):
            subject.union_many([None, key], ["new", "new"])
    assert subject.union(None, "new") and len(subject) == len(ODD_KEYS["KeyedDSU"]) + 1


def test_arrows_scalars_that_were_stored_as_keys_open_whole():
    pa, dsu = pytest.importorskip("pyarrow"), KeyedDSU()
    dsu._restore((["a", pa.scalar("a")], PersistentDSU(2)._payload(), ()))
    assert dsu.groups() == [["a"], [pa.scalar("a")]] and not dsu.copy().connected("a", pa.scalar("a"))


@pytest.mark.parametrize(
    ("name", "counts"),
    [("Components-float32-1", [5, 4, 3, 2, 1]), ("Components-float32-descending-1", [1, 2, 3, 4, 5])],
)
def test_float32_weights_of_format_1(name, counts):
    for graph in with_copies(stored(name)):
        graph._check()
        weights = graph.edges()["weight"]
        assert weights.dtype == "float32" and (weights == np.float32([0.95, 0.9, 0.7, 0.1, 3])).all()
        assert [graph.count(at) for at in (0.1, 0.7, 0.9, 0.95, 3)] == counts


@pytest.mark.parametrize("kind", ["PersistentDSU", "KeyedDSU"])
@pytest.mark.parametrize(
    ("state", "time", "groups", "next_time"),
    [
        ("empty", -math.inf, [], None),
        ("rolled-back", 2.5, [[0, 1, 2], [3]], 3.5),
        ("rolled-back-before-all", 0, [[0], [1], [2], [3]], 1),
        ("rolled-back-wholly", -math.inf, [[0], [1], [2], [3]], 1),
    ],
)
def test_the_clock_of_format_1(kind, state, time, groups, next_time):
    for dsu in with_copies(stored(f"{kind}-{state}-1")):
        dsu._check()
        assert (type(dsu).__name__, repr(dsu.time), dsu.groups()) == (kind, repr(time), groups)
        assert not groups or (dsu.union(0, 3) and repr(dsu.time) == repr(next_time))


NAMED = [{"x": 1, "y": 2}, {"x": 2, "y": 1}]


@pytest.mark.parametrize("kind", [Components, Forest, KeyedDSU])
def test_the_fields_of_format_3(kind):
    for subject in with_copies(stored(f"{kind.__name__}-fields-3")):
        assert list(subject) == [(1, 2), (2, 1)] and all(key in subject for key in NAMED)
        with pytest.raises(ValueError, match="one order"):
            subject.size({"y": 2, "x": 1})


def test_the_groups_of_format_3():
    for graph in with_copies(stored("Components-groups-3")):
        graph.remove("a")
        assert graph.groups(0.9) == [["b", "c", "d"], ["e"]] and graph.has_edge("c", "d")


def test_a_constrained_graph_of_format_3():
    for graph in with_copies(stored("Components-constrained-3")):
        assert graph.groups() == [["a", "b"], ["c"]]
        with pytest.raises(TypeError, match="constrained"):
            graph.add_edge("a", "c")


@pytest.mark.parametrize("kind", [Components, Forest, KeyedDSU])
def test_twins_of_format_2_open_whole_and_let_no_third_in(kind):
    for subject in with_copies(stored(f"{kind.__name__}-twins-2")):
        assert list(subject) == [7, "7", b"7", ("crm", 7), ("crm", "7")]
        assert all(subject.size(key) == 1 for key in subject)
        with pytest.raises(ValueError, match="beside the id"):
            subject.add("007")


def united(dsu, times):
    dsu.union_many([0, 1, 2], [1, 2, 3], times)
    return dsu


TIMES = {
    "naive": [datetime(1960, 1, 1), NOON, datetime(9999, 1, 1)],
    "zoned": [moment.replace(tzinfo=UTC) for moment in (datetime(1960, 1, 1), NOON, NOON)],
    "nanoseconds": np.datetime64(NOON, "ns") + np.arange(3).astype("m8[ns]"),
    "float32": SCORES,
    "mixed": [np.float16(0.1), SCORES[0], 2**53 + 1],
}
MAKERS = {
    "PersistentDSU": lambda times: united(PersistentDSU(4), times),
    "KeyedDSU": lambda times: united(KeyedDSU(), times),
    "Components": lambda times: Components([0, 1, 2], [1, 2, 3], times),
}


@pytest.mark.parametrize("sort", TIMES)
@pytest.mark.parametrize("kind", MAKERS)
def test_dates_and_narrow_floats_of_format_2(kind, sort):
    expected = MAKERS[kind](TIMES[sort])
    for subject in with_copies(stored(f"{kind}-{sort}-2")):
        subject._check()
        assert subject._payload() == expected._payload()
        assert [subject.joined_at(0, v) for v in (1, 2, 3)] == [expected.joined_at(0, v) for v in (1, 2, 3)]
        assert [subject.count(at) for at in TIMES[sort]] == [3, 1 if sort == "zoned" else 2, 1]
