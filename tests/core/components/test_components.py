import math
import random
import re
import sys
from datetime import UTC, date, datetime, timedelta
from fractions import Fraction

import numpy as np
import pytest
from structures import round_trip

from herring import Components, KeyedDSU

NOON = datetime(2026, 3, 1, 12)


def scored():
    return Components(["a", "b"], ["b", "c"], [0.9, 0.5], descending=True, keys=["z"])


def one_edge(weight):
    return Components([0], [1], None if weight is None else [weight])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        *((f"graph.{read}('typo')", KeyError, "typo") for read in ("label", "size", "members", "remove")),
        *(
            (f"graph.{read}('a', 'typo')", KeyError, "typo")
            for read in ("connected", "joined_at", "path", "remove_edge")
        ),
        ("graph.connected_many(['a', 'a'], ['b', 'typo'])", KeyError, "vs[1] is not known"),
        ("graph.labels(keys=['a', 'typo'])", KeyError, "keys[1] is not known"),
        ("graph.remove_edge('a', 'c')", KeyError, "('a', 'c')"),
        ("graph.remove_edges(['a', 'a'], ['b', 'c'])", KeyError, "no edge between us[1] and vs[1]"),
        ("graph.add_edge('new', [], 1)", TypeError, None),
        ("graph.add_edge('new', 'a')", TypeError, "weight must be given, since the earlier ones are numbers"),
        (
            "graph.add_edge('new', 'a', NOON)",
            TypeError,
            "weight cannot be naive dates, since the earlier ones are numbers",
        ),
        ("graph.add_edge('new', 'a', '0.5')", TypeError, "weight must be one int, float or date, not str"),
        ("graph.add_edge('new', 'a', Fraction(1, 3))", TypeError, "not Fraction"),
        ("graph.add_edge('new', 'a', timedelta(1))", TypeError, "not timedelta"),
        ("graph.add_edge('new', 'a', math.inf)", ValueError, "weight is inf, but must be finite"),
        ("graph.add_edge('new', 'a', 2**63)", OverflowError, "does not fit in 64 bits"),
        ("graph.add_edges(['new'], ['a'])", TypeError, "weights must be given"),
        ("graph.add_edges(['x', 'y'], ['a', 'a'], [1, NOON])", TypeError, "weights[1] cannot be naive dates"),
        ("graph.add_edges(['x', 'y'], ['a', 'a'], np.array([1, np.inf]))", ValueError, "weights[1] is inf"),
        ("graph.add_edges(['x'], ['a'], np.array([1], 'm8[s]'))", TypeError, "weights[0] must be one int"),
        ("graph.add_edges(['x', 'y'], ['a'], [1, 1])", ValueError, "us and vs must have the same length"),
        ("graph.add_edges(['x', 'y'], ['a', 'a'], [1])", ValueError, "but have 2 and 1 items"),
        ("graph.add_edges(range(2**31), range(2**31))", OverflowError, "past the limit of 2147483647"),
        ("graph.__init__([1], [None])", ValueError, "vs[0] is missing"),
        ("graph.connected('a', 'b', math.nan)", ValueError, "at is missing"),
        ("graph.connected_many(['a'], ['b'], [1, 2])", ValueError, "us and at must have the same length"),
        *(
            (f"graph.{read}", TypeError, "at cannot be naive dates")
            for read in (
                "trim(NOON)",
                "labels(NOON)",
                "count(NOON)",
                "size('a', NOON)",
                "connected('a', 'a', NOON)",
            )
        ),
        ("graph.connected_many([], [], NOON)", TypeError, "at cannot be naive dates"),
        ("graph.labels(max_size=0)", ValueError, "max_size is 0, but must be at least 1"),
        ("graph.groups(min_size=1.5)", TypeError, None),
        ("graph.edges(['a', 'typo'])", KeyError, "keys[1] is not known"),
        ("graph.has_edge('a', None)", ValueError, "v is missing"),
        ("graph.constrained(apart=(['a', 'b'], ['c', 'b']))", ValueError, "us[1] and vs[1] are both 'b'"),
        ("graph.constrained(apart=[('a', 'c'), ('b', 'z')])", TypeError, "as in apart=(us, vs)"),
        ("graph.constrained(one_per={'a': 1, 'b': 1})", TypeError, "as in one_per=(ids, groups)"),
        ("graph.merges(truth=(['a'], [1], [1]))", TypeError, "as in truth=(ids, classes)"),
        (
            "graph.merges(truth=([*'aba'], [1, 1, 2]))",
            ValueError,
            "classes[2] is a second class for the id 'a'",
        ),
        ("graph.linkage(fill=1)", ValueError, "never fall: give height="),
        (
            "graph.linkage(height=lambda s: 0.8999999 - s, fill=1)",
            ValueError,
            "the edge between 'a' and 'b' has the weight 0.9 and the height -",
        ),
        ("graph.linkage(height=np.negative, fill=1)", ValueError, "start at 0 or more"),
        ("graph.linkage(height=lambda s: s.astype(str), fill=1)", ValueError, "not numbers: give height="),
        ("graph.linkage(height=np.sum, fill=1)", ValueError, "there are 2 merges"),
        ("graph.linkage(height=lambda s: 1 - s)", ValueError, "2 components are still apart: give fill="),
        ("graph.linkage(height=lambda s: 1 - s, fill=0.25)", ValueError, "must be finite and at least 0.5"),
        ("graph.linkage(height=lambda s: 1 - s, fill='1')", TypeError, "fill must be a number, not str"),
        (
            "graph.linkage(height=lambda s: 1 - s, fill=math.nan)",
            ValueError,
            "fill is nan, but must be finite",
        ),
        ("graph.count(np.array([0.9, 0.8]))", TypeError, "at must be one int, float or date, not ndarray"),
        ("graph.labels(max_size=2.0)", TypeError, "max_size must be an integer, not float"),
        ("hash(graph)", TypeError, None),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, error, message):
    graph = scored()
    with pytest.raises(error, match=message and re.escape(message)):
        exec(call, {**globals(), "graph": graph, "Fraction": Fraction, "math": math, "timedelta": timedelta})
    assert graph == scored()


def test_edits_return_none():
    graph = scored()
    results = (
        graph.add("y"),
        graph.add_edge("y", "z", 1),
        graph.add_edges([], []),
        graph.remove_edge("z", "y"),
    )
    assert {*results, graph.remove_edges([], []), graph.remove("y"), graph.trim(None)} == {None}
    assert graph == scored() and repr(graph) == "<Components: 4 keys, 2 edges, descending>"


def test_equality_is_of_contents_in_order():
    graph = Components([1, 2], [2, 3], [1, 2**53 + 1])
    assert graph == Components([1.0, 2], [2, 3], [1.0, 2**53 + 1]) and graph != [1, 2, 3]
    assert graph != Components([1, 2], [2, 3], [1, 2.0**53])
    assert graph != Components([1, 2], [2, 3], [1, 2**53 + 1], descending=True)
    assert graph != Components([1, 2], [2, 3], [1, 2**53 + 1], keys=[2])
    assert graph != Components([2, 1], [3, 2], [2**53 + 1, 1], keys=[1, 2, 3])
    assert one_edge(0) != one_edge(datetime(1970, 1, 1))


def test_the_first_edge_settles_the_weights_for_good():
    graph = Components()
    assert graph.count(NOON) == graph.count(0.5) == 0
    with pytest.raises(ValueError):
        graph.add_edges([0, 1], [1, 2], [0.5, None])
    graph.add_edge(0, 1, np.datetime64(NOON))
    assert graph.connected(0, 1, NOON) and graph.connected(0, 1, NOON.replace(tzinfo=UTC))
    graph.add_edge(0, 1, NOON.replace(tzinfo=UTC))
    graph.remove_edge(0, 1)
    for subject in graph, round_trip(graph):
        for weight in 1, None, NOON, NOON.date():
            with pytest.raises(TypeError, match="the earlier ones are zoned dates"):
                subject.add_edge(0, 1, weight)


def test_an_edge_without_a_weight_weighs_0():
    graph = one_edge(None)
    assert (graph.joined_at(0, 1), graph.count()) == (0, 1)
    with pytest.raises(TypeError, match="the edges have no weights"):
        graph.add_edge(0, 1, 0)


def test_float32_scores_are_seen_as_numpy_sees_them():
    scores = np.array([0.95, 0.9, 0.7], "float32")
    graph = Components([0, 1, 2], [1, 2, 3], scores, descending=True)
    assert [4 - graph.count(at) for at in (0.95, 0.9, 0.7, 1e300)] == [1, 2, 3, 0]
    assert graph.edges()["weight"].dtype == "float32" and graph.joined_at(0, 1) == float(scores[0])
    graph.add_edge(0, 1, 1e300)
    assert graph.joined_at(0, 1) == 1e300


def test_numbers_come_back_as_they_were_given():
    graph = Components([0, 1, 2], [1, 2, 3], [1, 2.0, 2**53 + 1])
    assert [repr(graph.joined_at(0, v)) for v in (1, 2, 3)] == ["1", "2.0", str(2**53 + 1)]
    assert graph.edges()["weight"].tolist() == [1, 2.0, 2**53 + 1]
    assert repr(graph.joined_at_many([0, 0], [1, 0]).tolist()) == "[1.0, nan]"
    with pytest.raises(OverflowError, match=r"us\[1\] and vs\[1\] join at 9007199254740993"):
        graph.joined_at_many([0, 0], [1, 3])


@pytest.mark.parametrize("unit", ["Y", "M", "D", "h", "15m", "s", "ms", "us", "ns"])
def test_dates_compare_exactly_across_units(unit):
    new_year, tick = np.datetime64("1966-01-01", unit), np.timedelta64(1, "ns")
    for graph in one_edge(new_year), Components([0], [1], np.array([new_year])):
        assert repr(graph.joined_at(0, 1)) == repr(np.datetime64("1966-01-01", "us"))
        assert graph.connected(0, 1, date(1966, 1, 1)) and not graph.connected(0, 1, new_year - tick)


@pytest.mark.parametrize("count", [-(2**63) + 1, -1, 1, 2**63 - 1])
def test_every_nanosecond_comes_back(count):
    given = np.datetime64(count, "ns")
    graph = round_trip(Components([0], [1], np.array([given]), descending=True))
    assert graph.joined_at(0, 1) == graph.edges()["weight"][0] == graph.joined_at_many([0], [1])[0] == given


def test_pandas_timestamps():
    pd = pytest.importorskip("pandas")
    fine = pd.Timestamp("2026-03-01 14:00:00.000000001+02:00")
    assert one_edge(fine).joined_at(0, 1) == np.datetime64("2026-03-01T12:00:00.000000001")
    far = np.datetime64("10500-01-01", "s")
    assert one_edge(pd.Timestamp(far)).joined_at(0, 1) == far
    with pytest.raises(TypeError, match="the earlier ones are zoned dates"):
        Components([0], [1], pd.Series([fine])).count(NOON)


@pytest.mark.parametrize(
    "weights",
    [
        [np.datetime64(1, "ps")],
        np.array([1000, 1], "M8[ps]"),
        [np.datetime64(2**62, "s")],
        np.array([0, 2**62], "M8[D]"),
        np.array([0, 2**58], "M8[us]"),
        [np.datetime64(1, "ns"), date(1500, 1, 1)],
    ],
)
def test_dates_that_cannot_be_held_exactly(weights):
    with pytest.raises(OverflowError, match=rf"weights\[{len(weights) - 1}\]"):
        Components(range(len(weights)), range(len(weights)), weights)


@pytest.mark.parametrize(
    "removal", ["graph.remove_edge(0, 1)", "graph.remove(0)", "graph.trim(date(2000, 1, 1))"]
)
def test_a_removed_edges_nanoseconds_no_longer_rule_out_far_dates(removal):
    graph = Components([0], [1], [np.datetime64(1, "ns")], descending=True)
    exec(removal)
    graph.add_edge(0, 1, date(3000, 1, 1))
    assert graph.joined_at(0, 1) == np.datetime64("3000-01-01")


def test_labels_of_a_few_keys_after_an_edit_build_no_timeline():
    graph = Components(range(1000), [key // 4 * 4 for key in range(1000)], [1] * 1000)
    graph.merges()
    graph.add_edge("late", 7, 2)
    assert graph.labels(keys=["late"]).tolist() == [4] and graph.labels(1, keys=["late", 7]).tolist() == [
        "late",
        4,
    ]
    assert not graph._check()[2]


def test_single_linkage_equals_scipys():
    hierarchy = pytest.importorskip("scipy.cluster.hierarchy")
    distances = pytest.importorskip("scipy.spatial.distance").pdist(np.random.default_rng(1).random((60, 2)))
    graph = Components(*np.triu_indices(60, 1), -distances, descending=True, keys=["gone"])
    graph.remove("gone")
    assert np.array_equal(graph.linkage(height=np.negative), hierarchy.linkage(distances, "single"))
    graph.trim(-0.1)
    rows = graph.linkage(height=np.negative, fill=5)
    clusters = hierarchy.fcluster(rows, 1, "distance").tolist()
    assert hierarchy.is_valid_linkage(rows) and list(map(clusters.index, clusters)) == graph.labels().tolist()


@pytest.mark.filterwarnings("ignore:invalid value")
@pytest.mark.parametrize("height", [lambda score: 1 - score, np.arccos])
def test_a_cosine_above_1_is_named_with_its_remedy(height):
    graph = Components([*"ab"], [*"bc"], np.float32([0.5, 1.0000001]), descending=True)
    with pytest.raises(
        ValueError, match=r"'b' and 'c' has the weight 1\.0000001 .*clip the weights"
    ) as caught:
        graph.linkage(height=height)
    remedy = eval(str(caught.value).rpartition("height=")[2])
    assert graph.linkage(height=remedy)[:, 2].tolist() == [0, 0.5]


def test_so_is_a_distance_below_0():
    graph = Components([1, 2], [2, 3], [-2e-7, 0.5])
    with pytest.raises(ValueError, match="1 and 2 has the weight -2e-07") as caught:
        graph.linkage()
    assert graph.linkage(height=eval(str(caught.value).rpartition("height=")[2]))[:, 2].tolist() == [0, 0.5]


def test_an_empty_graph():
    graph = Components()
    assert (graph.count(), graph.groups(), graph.linkage().shape, graph.labels().dtype) == (
        0,
        [],
        (0, 4),
        "int64",
    )
    assert {len(column) for column in [*graph.edges().values(), *graph.merges().values(), graph.sizes()]} == {
        0
    }


def test_memory_is_within_40_bytes_an_edge_and_120_a_key():
    us, vs = np.random.default_rng(1).integers(20_000, size=(2, 80_000))
    graph = Components(us, vs, us, keys=range(20_000))
    graph.path(us[0], vs[0])
    assert graph._check() == (True, True, True, 0)
    assert sys.getsizeof(graph) <= 40 * 80_000 + 120 * 20_000


def test_memory_is_bounded_in_a_stream():
    rng, graph, sizes = random.Random(1), Components(descending=True), []
    for time in range(30_000):
        graph.add_edge(time, time - rng.randrange(min(time, 50) + 1), time)
        assert graph.size(time, time - 20) <= 51
        if time >= 200:
            graph.remove(time - 200)
        if time % 100 == 0:
            graph.trim(time - 100)
            sizes.append((graph.count(time), sys.getsizeof(graph))[1])
    assert len(graph) == 200 and max(sizes) < 50_000


def test_no_class_can_be_a_keyed_dsu_too():
    with pytest.raises(TypeError):
        type("Both", (Components, KeyedDSU), {})
