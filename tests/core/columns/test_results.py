"""Every batch returns a NumPy array, whose type does not depend on the rows that were asked for."""

import numpy as np
import pytest
from batches import NOON, TIMES
from holders import pd, pl, typed

from herring import (
    Components,
    FloatTreap,
    Forest,
    IntTreap,
    KeyedDSU,
    PersistentDSU,
    SqrtParentArray,
    WeightedTreap,
)


@pytest.mark.parametrize("rows", [[], [1], [1, 0]])
@pytest.mark.parametrize(
    ("call", "dtype"),
    [
        (lambda rows: PersistentDSU(2).find_many(rows), "int64"),
        (lambda rows: PersistentDSU(len(rows)).labels(), "int64"),
        (lambda rows: PersistentDSU(2).connected_many(rows, rows), "bool"),
        (lambda rows: KeyedDSU([0, 1]).connected_many(rows, rows), "bool"),
        (lambda rows: Components([0], [1]).connected_many(rows, rows), "bool"),
        (lambda rows: Components(keys=rows).sizes(), "int64"),
        (lambda rows: Forest([0, 1], [None, 0]).distance_many(rows, rows), "float64"),
        (lambda rows: SqrtParentArray([-1, 0]).lca_many(rows, rows), "int64"),
        (lambda rows: IntTreap([1, 2]).bisect_sum_many(rows), "int64"),
        (lambda rows: FloatTreap([1, 2]).bisect_sum_many(rows), "int64"),
        (lambda rows: WeightedTreap([1, 2], weight=abs).bisect_sum_many(rows), "int64"),
    ],
)
def test_a_result_is_an_array_of_the_callers_own(call, dtype, rows):
    result = call(rows)
    assert (type(result), result.dtype, result.shape) == (np.ndarray, dtype, (len(rows),))
    assert result.flags.writeable and result.flags.aligned and not np.shares_memory(result, call(rows))


@pytest.mark.parametrize(
    ("other", "dtype"),
    [
        (-(2**63), "int64"),
        (2**63 - 1, "int64"),
        (2**63, "uint64"),
        (2**64 - 1, "uint64"),
        (2**64, "object"),
        (-(2**63) - 1, "object"),
        (0.5, "object"),
        ("a", "object"),
        ((1, 2), "object"),
    ],
)
@pytest.mark.parametrize("rows", [[], [1]])
def test_an_array_of_ids_suits_all_the_structures_ids(other, dtype, rows):
    keys = [1, other]
    graph, forest = Components(rows, rows, keys=keys), Forest(keys, [None, 1])
    results = [graph.labels(keys=rows), graph.edges()["u"], graph.edges()["v"]]
    for result in *results, KeyedDSU(keys).find_many(rows), forest.lca_many(rows, rows):
        assert (result.dtype, typed(result.tolist())) == (dtype, typed(rows))
    for result in graph.labels(), forest.table()["id"]:
        assert (result.dtype, typed(result.tolist())) == (dtype, typed(keys))


def test_the_type_of_ids_follows_the_keys_that_are_left():
    graph = Components(keys=[1, 2**63, -1, "a"])
    for key, dtype in [("a", "object"), (-1, "uint64"), (2**63, "int64")]:
        graph.remove(key)
        assert (graph.labels().dtype, graph.labels().tolist()) == (dtype, list(graph))


def test_an_array_of_ids_with_a_none_holds_objects():
    result = Forest(roots=[1, 2**62 + 1]).lca_many([1, 2**62 + 1], [2**62 + 1] * 2)
    assert (result.dtype, result.tolist()) == (object, [None, 2**62 + 1])


@pytest.mark.parametrize(
    ("sample", "dtype"),
    [
        *((sample, "int64") for sample in ("int", "large", "bool")),
        *((sample, "float64") for sample in ("float", "decimal")),
        *((sample, "datetime64[us]") for sample in ("naive", "zoned", "day")),
        ("float32", "float32"),
        ("nanoseconds", "datetime64[ns]"),
    ],
)
def test_the_type_of_weights(sample, dtype):
    graph = Components(range(4), range(1, 5), TIMES[sample])
    for result in graph.edges()["weight"], graph.merges()["weight"]:
        assert result.dtype == dtype
    if sample != "large":  # a pair that is apart needs NaN or NaT
        joined = graph.joined_at_many([0] * 4, range(1, 5))
        assert joined.dtype == ("float64" if dtype == "int64" else dtype)
        assert (joined == graph.edges()["weight"]).all()


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", ["float16", "float32"])
def test_a_narrow_weight_compares_as_it_did_in_its_column(dtype, descending):
    scores = np.array([0.95, 0.1], dtype)
    graph = Components([1, 3], [2, 4], scores, descending=descending)
    joined = graph.joined_at_many([1, 1, 3, 3], [3, 2, 3, 4])
    assert joined.dtype == graph.merges()["weight"].dtype == dtype
    assert graph.joined_at_many([1], [3]).dtype == graph.joined_at_many([], []).dtype == dtype
    assert np.array_equal(joined, [np.nan, scores[0], np.nan, scores[1]], equal_nan=True)


@pytest.mark.parametrize("library", [pd, pl], ids=["pandas", "polars"])
def test_a_table_goes_into_a_frame_as_it_is(library):
    for graph in Components(["a", "b"], ["b", "c"], [NOON] * 2), Components([1, 2], [2, 3], [1, 0.5]):
        for table in graph.edges(), graph.merges():
            assert library.DataFrame(table).shape == (2, len(table))
        frame = library.DataFrame(graph.edges())
        assert Components(frame["u"], frame["v"], frame["weight"]) == graph
