import copy
import math
import re
import sys
from fractions import Fraction

import pytest

from herring import KeyedDSU, PersistentDSU


def three_joined():
    dsu = PersistentDSU(5)
    dsu.union_many([0, 1], [1, 2], [10, 20])
    return dsu


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("PersistentDSU(-1)", ValueError, "n is -1"),
        ("PersistentDSU(2**31)", OverflowError, "past the limit of 2147483647"),
        ("dsu.__init__(2, values=[1])", ValueError, "values must have the same length, but have 2 and 1"),
        ("PersistentDSU(1, values=[2**63])", OverflowError, f"values[0] is {2**63}, which does not fit"),
        ("PersistentDSU(2, values={0: 7, 1: 7})", TypeError, "values must be a column, not a dict"),
        ("dsu.union_many([3], [4], {30: 40})", TypeError, "times must be a column, not a dict"),
        ("dsu.find_many([3], {0: 40})", TypeError, "at must be a column, not a dict"),
        ("PersistentDSU(1, values=[1]).add()", ValueError, "needs one"),
        ("dsu.add(7)", ValueError, "without values="),
        ("dsu.runs(0)", ValueError, "without values="),
        ("dsu.union(3, 5)", IndexError, "element 5 is out of range: it must be between 0 and 4"),
        ("dsu.union(3, 4.0)", TypeError, None),
        (
            "dsu.union(3, 4, 19.5)",
            ValueError,
            "time is 19.5, which is before 20: times never decrease here. Sort timestamps or distances "
            "first. For scores where higher is closer, use Components(..., descending=True)",
        ),
        ("dsu.union(3, 4, math.nan)", ValueError, "time is missing"),
        ("dsu.union(3, 4, math.inf)", ValueError, "time is inf, but must be finite"),
        ("dsu.union(3, 4, 2**63)", OverflowError, f"time is {2**63}"),
        ("dsu.union(3, 4, '21')", TypeError, "time must be one int, float or date, not str"),
        ("dsu.union(3, 4, Fraction(64, 3))", TypeError, "not Fraction"),
        ("dsu.union_many([3, 0], [4, 3], [30, 25])", ValueError, "times[1] is 25, which is before 30"),
        ("dsu.union_many([3, 0], [4, 3], [30, math.nan])", ValueError, "times[1] is missing"),
        ("dsu.union_many([3, 0], [4, 3], [30])", ValueError, "us and times must have the same length"),
        ("dsu.union_many([3, 0], [4])", ValueError, "us and vs must have the same length"),
        ("dsu.union_many([3, 0], [4, -1])", IndexError, "vs[1] = -1 is out of range"),
        ("dsu.connected(0, 1, math.nan)", ValueError, "at is missing"),
        ("dsu.connected_many([0], [1], [1, 2])", ValueError, "us and at must have the same length"),
        ("dsu.find_many([0, 5])", IndexError, "us[1] = 5"),
        ("dsu.rollback(math.nan)", ValueError, "time is missing"),
        ("dsu.rollback(None)", TypeError, "time is missing"),
        ("dsu.linkage()", ValueError, "3 components are still apart"),
        ("dsu.linkage(fill=15)", ValueError, "fill is 15, which is before the last merge at 20"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, error, message):
    dsu = three_joined()
    with pytest.raises(error, match=message and re.escape(message)):
        exec(call, {"math": math, "Fraction": Fraction, "PersistentDSU": PersistentDSU, "dsu": dsu})
    assert (dsu.groups(), dsu.time) == ([[0, 1, 2], [3], [4]], 20)


def test_a_batch_that_would_overflow_the_clock_changes_nothing():
    dsu = PersistentDSU(3)
    dsu.union(0, 0, 2**63 - 2)
    with pytest.raises(OverflowError):
        dsu.union_many([0, 1], [1, 2])
    assert (dsu.count(), dsu.time) == (3, 2**63 - 2)


def test_each_query_of_a_batch_can_have_its_own_time():
    assert list(three_joined().connected_many([0] * 4, [2] * 4, [19, 20, math.inf, 19.9])) == [0, 1, 1, 0]
    assert list(three_joined().find_many([], at=[])) == []


@pytest.mark.parametrize(
    "edges",
    [
        [(v, v - 1) for v in range(1, 1024)],
        [(v - 1, v) for v in range(1, 1024)],
        [(u + 2**power, u) for power in range(10) for u in range(0, 1024, 2 ** (power + 1))],
    ],
    ids=["chain", "reversed chain", "equal halves"],
)
def test_the_check_stays_logarithmic(edges):
    dsu = PersistentDSU(1024)
    dsu.union_many(*zip(*edges, strict=True))
    assert dsu.count() == 1 and 1 <= dsu._check() <= 10


def test_memory_is_within_48_bytes_and_does_not_grow_with_unions():
    dsu = PersistentDSU(5000)
    for _ in range(5000):
        dsu.add()
        assert sys.getsizeof(dsu) <= 48 * len(dsu)
    before = sys.getsizeof(dsu)
    dsu.union_many([0] * 50_000, [1] * 50_000)
    assert sys.getsizeof(dsu) == before


def test_single_linkage_equals_scipys():
    np, hierarchy = pytest.importorskip("numpy"), pytest.importorskip("scipy.cluster.hierarchy")
    distances = pytest.importorskip("scipy.spatial.distance").pdist(np.random.default_rng(1).random((60, 2)))
    order, dsu = np.argsort(distances), PersistentDSU(60)
    dsu.union_many(*(ends[order] for ends in np.triu_indices(60, 1)), distances[order])
    assert dsu.linkage() == hierarchy.linkage(distances, "single").tolist()
    dsu.rollback(0.1)
    rows = dsu.linkage(fill=5)
    assert hierarchy.is_valid_linkage(rows) and len(hierarchy.dendrogram(rows, no_plot=True)["leaves"]) == 60
    clusters = hierarchy.fcluster(rows, 1, "distance").tolist()
    assert [clusters.index(cluster) for cluster in clusters] == list(dsu.labels())


def test_linkage_joins_what_is_apart_in_order():
    assert three_joined().linkage(30) == [[0, 1, 10, 2], [2, 5, 20, 3], [3, 6, 30, 4], [4, 7, 30, 5]]
    assert PersistentDSU(0).linkage() == PersistentDSU(1).linkage() == []


def test_numpy_times_and_results():
    np = pytest.importorskip("numpy")
    dsu = PersistentDSU(4)
    dsu.union_many([0, 1], [1, 2], np.array([0.25, 9, 0.5], "float32")[::2])
    dsu.union_many([2], [3], np.array([2**53 + 1]))
    assert (dsu.joined_at(0, 2), dsu.joined_at(0, 3)) == (0.5, 2**53 + 1)
    mask = np.asarray(dsu.connected_many([0, 0], [1, 2], np.float64(0.3)))
    assert (mask.dtype, mask.tolist()) == (bool, [True, False])
    assert np.asarray(dsu.find_many([2, 2], np.array([0.4, 9, 0.5])[::2])).tolist() == [2, 0]
    with pytest.raises(TypeError, match="cannot be dates, since the earlier ones are numbers"):
        dsu.union_many([0], [1], np.array(["2020-01-01"], "datetime64[D]"))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        *((f"dsu.{read}('typo')", KeyError) for read in ("find", "size", "members")),
        *((f"dsu.{read}('a', 'typo')", KeyError) for read in ("connected", "joined_at")),
        ("dsu.find_many(['a', 'typo'])", KeyError),
        ("dsu.connected_many(['a'], ['typo'])", KeyError),
        ("dsu.union('typo', 'new', 0)", ValueError),
        ("dsu.union('typo', [])", TypeError),
        ("dsu.union_many(['typo', 'new'], ['a', []])", TypeError),
        ("dsu.union_many(['typo', 'new'], ['a', 'b'], [5, 4])", ValueError),
        ("dsu.add('typo', 1)", ValueError),
    ],
)
def test_a_call_that_raises_admits_no_key(call, error):
    dsu = KeyedDSU(["a", "b"])
    dsu.union("a", "b")
    with pytest.raises(error):
        exec(call)
    assert list(dsu) == ["a", "b"] and "typo" not in dsu
    dsu.union("new", "typo")
    assert dsu.groups() == [["a", "b"], ["new", "typo"]]


def test_keys_with_values():
    dsu = KeyedDSU(["a", "b"], values={"b": 6, "a": 5})
    assert dsu.add("c", 8) == dsu.add("c", 8) == "c"
    dsu.union_many(["a", "b"], ["b", "c"])
    assert (dsu.runs("a"), dsu.runs("a", at=1), dsu.distinct("c")) == (2, 1, 3)
    with pytest.raises(KeyError):
        dsu.union("a", "unknown")
    with pytest.raises(ValueError, match="'c' has the value 8, not 9"):
        dsu.add("c", 9)
    with pytest.raises(ValueError, match="'a' has the value 1, not 2"):
        KeyedDSU(["a", "a"], values=[1, 2])


@pytest.mark.parametrize("size", [0, 1, 200])
def test_a_copy_and_its_original_grow_apart(size):
    original = KeyedDSU(map(str, range(size)), values=[63 * number // 2 for number in range(size)])
    original.union_many(map(str, range(1, size)), map(str, range(size - 1)))
    original.rollback(size // 2)
    twin, replayed = original.copy(), copy.deepcopy(original)
    original.rollback(0)
    original.add("only here", 1)
    for each in twin, replayed:
        for number in range(50):
            each.union(each.add((number,), 31 * number), next(iter(each)))
        each._check()
    assert "only here" not in twin and (0,) not in original
    assert twin.time == replayed.time
    for at in None, size // 4:
        assert twin.labels(at) == replayed.labels(at)
        assert [twin.runs(key, at) for key in twin] == [replayed.runs(key, at) for key in twin]


@pytest.mark.parametrize("make", [PersistentDSU, lambda size: KeyedDSU(range(size))])
def test_times_do_not_go_back_after_a_narrow_float(make):
    np = pytest.importorskip("numpy")
    for narrow, earlier in (np.float32(2**30), 2**30 - 20), (np.float16(1), np.float32(0.9999)):
        dsu = make(4)
        with pytest.raises(ValueError, match="times never decrease"):
            dsu.union_many([0, 1], [1, 2], [narrow, earlier])
        dsu.union(0, 1, narrow)
        for _ in range(2):
            with pytest.raises(ValueError, match="times never decrease"):
                dsu.union(1, 2, earlier)
            dsu.union(2, 3, 2**31)
            dsu.rollback(earlier)  # which sees the narrow float, and so keeps it
            assert dsu.time == dsu.joined_at(0, 1) == float(narrow)
        assert dsu.union(1, 2, float(narrow))
