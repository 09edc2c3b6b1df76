"""The rules for columns, through Components. One table gives one result, whoever holds it."""

import array
import math
import re
from collections import deque
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import numpy as np
import pytest
from commands import run

from herring import Components

pd, pl, pa = map(pytest.importorskip, ["pandas", "polars", "pyarrow"])


def arrow(values):
    return pa.array(values, pa.uint64() if 2**63 in values else None)


def masked(values):
    filler = next(value for value in values if value is not None)
    return np.ma.array(
        [filler if value is None else value for value in values], mask=[v is None for v in values]
    )


HOLDERS = {
    "list": list,
    "iterator": iter,
    "deque": deque,
    "object array": lambda values: np.array(values, object),
    "masked array": masked,
    "pandas objects": lambda values: pd.Series(values, range(len(values), 0, -1), object),
    "pandas nullable": lambda values: pd.Series(pd.array(values)),
    "pandas array": pd.array,
    "pandas index": lambda values: pd.Index(pd.array(values)),
    "pandas categorical": lambda values: pd.Series(pd.array(values), dtype="category"),
    "pandas on Arrow": lambda values: pd.Series(pd.arrays.ArrowExtensionArray(arrow(values))),
    "polars": lambda values: pl.from_arrow(arrow(values)),
    "polars chunks": lambda values: (whole := pl.from_arrow(arrow(values)))[:1].append(whole[1:]),
    "Arrow": arrow,
    "Arrow chunks": lambda values: pa.chunked_array([arrow(values)[:1], arrow(values)[1:]]),
    "Arrow dictionary": lambda values: arrow(values).dictionary_encode(),
    "Arrow scalars": lambda values: list(arrow(values)),
}
WITHOUT_NULLS = {
    "NumPy": np.array,
    "NumPy scalars": lambda values: list(np.array(values)),
    "pandas": pd.Series,
}
every_holder = pytest.mark.parametrize("holder", [*HOLDERS, *WITHOUT_NULLS])
NOON = datetime(2026, 3, 1, 12)


def held(holder, values):
    return {**HOLDERS, **WITHOUT_NULLS}[holder](values)


def typed(values):
    return [(type(value), value) for value in values]


@every_holder
@pytest.mark.parametrize(
    ("ids", "dtype"),
    [([5, -1, 0, 7], "int64"), ([2**63 - 1, 2**53 + 1, 2**53, -(2**63)], "int64"), (list("abcé"), "object")],
)
def test_ids_come_back_as_pythons_own(ids, dtype, holder):
    a, b, c, d = ids
    graph = Components(held(holder, [a, c]), held(holder, [b, b]), [2, 1], keys=held(holder, [d, d]))
    assert graph == Components([a, c], [b, b], [2, 1], keys=[d]) and typed(graph) == typed([d, a, b, c])
    labels = graph.labels(1, keys=held(holder, ids))
    assert (labels.dtype, typed(labels.tolist())) == (dtype, typed([a, b, b, d]))
    assert graph.connected_many(held(holder, [a, a]), held(holder, [c, d])).tolist() == [True, False]


@every_holder
def test_whole_floats_are_read_as_integers(holder):
    assert typed(Components(keys=held(holder, [3.0, 2.5, 2.0**53 - 1]))) == typed([3, 2.5, 2**53 - 1])
    with pytest.raises(ValueError, match=r"keys\[1\] is 9007199254740992.0, a float too large"):
        Components(keys=held(holder, [3.0, 2.0**53]))


@every_holder
@pytest.mark.parametrize(
    ("weights", "dtype"),
    [
        ([3, 2**53 + 1], "int64"),
        ([0.1, 0.25], "float64"),
        ([False, True], "int64"),
        ([NOON, NOON + timedelta(microseconds=1)], "datetime64[us]"),
        ([date(2026, 3, 1), date(2026, 3, 2)], "datetime64[us]"),
        ([NOON.replace(tzinfo=UTC), datetime.fromisoformat("2026-03-01T12:00-02:00")], "datetime64[us]"),
    ],
)
def test_weights_are_the_same_whoever_holds_them(weights, dtype, holder):
    graph = Components(["a", "b"], ["b", "c"], held(holder, weights))
    assert graph == Components(["a", "b"], ["b", "c"], weights) and graph.edges()["weight"].dtype == dtype
    assert graph.connected_many(["a", "a"], ["c", "c"], held(holder, weights)).tolist() == [False, True]
    assert graph.count(weights[0]) == 2


@pytest.mark.parametrize("dtype", ["int64", "float32", "float64"])
def test_a_sparse_column_is_read_as_its_dense_one(dtype):
    dense = pd.Series([0, 3, 0, 2], dtype=dtype)
    sparse = dense.astype(pd.SparseDtype(dtype, 0))
    graph = Components(sparse, [5, 6, 7, 8], sparse)
    assert graph == Components(dense, [5, 6, 7, 8], dense) and graph.edges()["weight"].dtype == dtype


@pytest.mark.parametrize("dtype", [pd.SparseDtype("uint64", 0), "UInt64", "category"])
def test_unsigned_integers_are_not_rounded(dtype):
    column = pd.Series([0, 2**60 + 1], dtype="uint64").astype(dtype)
    assert Components(column, [1, 2], column).joined_at(2**60 + 1, 2) == 2**60 + 1


@pytest.mark.parametrize("fill", [0, 0.0, np.uint64(0)], ids=repr)
def test_a_sparse_fill_value_does_not_round_integers(fill):
    column = pd.Series([0, 2**60 + 1]).astype(pd.SparseDtype("int64", fill))
    assert Components(column, [1, 2], column).joined_at(2**60 + 1, 2) == 2**60 + 1


@every_holder
@pytest.mark.parametrize("ids", [[NOON, datetime(1960, 1, 1)], [NOON.replace(tzinfo=UTC)] * 2])
def test_dates_as_ids(ids, holder):
    assert list(Components(keys=held(holder, ids))) == list(dict.fromkeys(ids))


@pytest.mark.parametrize(
    "hold", [np.array, list, pd.Series, pl.Series, pa.array, lambda ids: list(pd.Series(ids))]
)
def test_dates_as_ids_keep_their_nanoseconds(hold):
    ids = np.array([1, 2], "M8[ns]")
    graph = Components(hold(ids), ids)
    assert list(graph) == list(ids) and graph.count() == 2


@pytest.mark.parametrize(
    "hold", [np.array, list, pd.Series, pl.Series, pa.array, memoryview, lambda f: list(pa.array(f))]
)
def test_float32_is_the_same_whoever_holds_it(hold):
    assert Components([0], [1], hold(np.array([0.95], "f4")), descending=True).count(0.95) == 1
    assert typed(Components(keys=hold(np.array([2**24 - 1], "f4")))) == typed([2**24 - 1])
    with pytest.raises(ValueError, match=r"keys\[0\] is .* a float too large"):
        Components(keys=hold(np.array([2**24], "f4")))


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize(
    ("column", "values"),
    [("us", [2**63 - 1, 5]), ("vs", ["x", "y"]), ("weights", [1, 2]), ("weights", [0.5, 2.5])],
)
def test_a_null_is_refused_by_column_and_row_and_changes_nothing(column, values, holder):
    graph = Components([1], [2], [3])
    columns = {"us": [7, 8, 9], "vs": [8, 9, 7], "weights": [1, 1, 1], column: held(holder, [*values, None])}
    with pytest.raises(ValueError, match=rf"{column}\[2\] is missing"):
        graph.add_edges(**columns)
    assert graph == Components([1], [2], [3])


@pytest.mark.parametrize(
    "missing",
    [
        None,
        math.nan,
        "",
        np.str_(""),
        np.float32("nan"),
        np.datetime64("NaT", "s"),
        pd.NaT,
        pd.NA,
        np.ma.masked,
        pa.scalar(None),
        Decimal("nan"),
    ],
    ids=repr,
)
def test_everything_that_is_missing(missing):
    graph = Components([1], [2], [3])
    for call, place in [
        (lambda: graph.add_edges([5, missing], [6, 7], [1, 1]), "us[1]"),
        (lambda: graph.add_edges([5, 6], [6, 7], [1, missing]), "weights[1]"),
        (lambda: graph.connected_many([1, 1], [2, 2], [1, missing]), "at[1]"),
        (lambda: graph.labels(keys=[missing]), "keys[0]"),
        (lambda: graph.add_edge(5, missing, 1), "v"),
        (lambda: graph.add(missing), "key"),
    ]:
        with pytest.raises(ValueError, match=re.escape(f"{place} is missing")):
            call()
    assert graph == Components([1], [2], [3]) and missing not in graph


@pytest.mark.parametrize(
    "column",
    [
        np.array([1, math.nan]),
        np.array(["2026-01-01", "NaT"], "M8[ns]"),
        np.array(["a", ""]),
        pd.Series(pd.to_datetime(["2026-01-01", None], utc=True)),
        pd.Series(["a", None], dtype="str"),
        pl.Series(["a", None], dtype=pl.Categorical),
        pl.Series([1.0, math.nan]),
    ],
    ids=lambda column: str(column.dtype),
)
def test_what_is_missing_inside_an_array(column):
    with pytest.raises(ValueError, match=r"vs\[1\] is missing"):
        Components([1, 2], column)
    if "a" not in list(column)[:1]:
        with pytest.raises(ValueError, match=r"weights\[1\] is missing"):
            Components([1, 2], [3, 4], column)


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (np.array([2**63, 1], "u8"), [2**63, 1]),
        (np.array([1, 9, 2], ">i2")[::2], [1, 2]),
        (np.array([b"a", b"b"]), [b"a", b"b"]),
        (np.array(["a", "b"], "T" if hasattr(np.dtypes, "StringDType") else "U"), ["a", "b"]),  # NumPy 2
        (np.array(["2026-03-01T12"], "M8[ns]"), [NOON]),
        (array.array("h", [1, 2]), [1, 2]),
        (range(2), [0, 1]),
        ({"a": 0, "b": 0}.keys(), ["a", "b"]),
        ({7}, [7]),
        (pd.Series(["a"], ["columns"]), ["a"]),
        (pd.MultiIndex.from_tuples([(1, "a"), (2, "b")]), [(1, "a"), (2, "b")]),
        (pl.Series(["b", "a"], dtype=pl.Categorical), ["b", "a"]),
        (pl.Series(["b", "a"], dtype=pl.Enum(["a", "b"])), ["b", "a"]),
        (pl.Series([2**100], dtype=pl.Int128), [2**100]),
        (pa.array(map(str, range(20_000))), list(map(str, range(20_000)))),
        (pa.array(["a"], pa.string_view()), ["a"]),
        (pa.table(pl.DataFrame({"a": pl.Series(["b", "a"], dtype=pl.Categorical)}))["a"], ["b", "a"]),
    ],
    ids=lambda column: type(column).__name__,
)
def test_other_columns_of_keys(column, expected):
    graph = Components(keys=column)
    assert typed(graph) == typed(expected) and graph.labels().tolist() == expected


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("ab", "us must be a column, such as a list or an array, not str"),
        (b"ab", "not bytes"),
        ({1: 2, 3: 4}, "not dict"),
        (7, "not int"),
        (np.int64(7), "not int64"),
        ({1, 2}, "us is read by position, so it cannot be a set"),
        (pd.DataFrame({"a": [1, 2]}), "us must be one column, not a whole DataFrame"),
        (pl.DataFrame({"a": [1, 2]}), "not a whole DataFrame"),
        (pa.table({"a": [1, 2]}), "not a whole Table"),
        (np.zeros((2, 1)), "us must be one-dimensional, but has 2 dimensions"),
        (np.array(5), "but has 0 dimensions"),
        ([1, [2]], "us[1] cannot be an id: "),
        ([1, (2, [3])], "us[1] cannot be an id"),
    ],
    ids=lambda column: type(column).__name__,
)
def test_what_is_no_column(column, message):
    with pytest.raises(TypeError, match=re.escape(message)):
        Components(column, [1, 2])


def test_a_table_goes_into_pandas_and_polars_as_it_is():
    for graph in Components(["a", "b"], ["b", "c"], [NOON] * 2), Components([1, 2], [2, 3], [1, 0.5]):
        for table in graph.edges(), graph.merges():
            assert pd.DataFrame(table).shape == pl.DataFrame(table).shape == (2, len(table))
        frame = pl.DataFrame(graph.edges())
        assert Components(frame["u"], frame["v"], frame["weight"]) == graph


def test_numpy_is_loaded_by_the_first_call_that_needs_it():
    program = """
import sys
from herring import Components
graph = Components([1], [2], [0.5])
graph.add_edge(2, 3, 1)
print(graph.groups(0.5), graph.path(1, 2), "numpy" in sys.modules, end=" ")
print(graph.labels(), "pandas" in sys.modules, end="")
"""
    assert run("python", "-c", program) == (0, "[[1, 2], [3]] [(1, 2, 0.5)] False [1 1 1] False", "")
