"""What the model does not show about Forest's batches: refusals, types and exactness."""

import math
import re
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pytest

from herring import Components, Forest


def staff():
    return Forest([*"abcd"], [None, "a", "b", "a"])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("move_many([*'bcb'], [*'ddd'])", ValueError, "vs[2] is 'b', a repeat: it is vs[0] too"),
        ("move_many([*'db'], [*'cc'])", ValueError, "vs[1] is 'b', which cannot move under 'c'"),
        ("move_many([*'cb'], ['a', 'typo'])", KeyError, "parents[1] is not known"),
        (
            "rollup(['a'], [1], 'mean')",
            ValueError,
            "how is 'mean', but must be 'sum', 'min', 'max' or 'count'",
        ),
        ("rollup([*'bd'], [2**62, 2**62])", OverflowError, "too large for 64 bits"),
        ("rollup([*'bdd'], [1e308, 1e308, 1e308])", OverflowError, "too large for a float"),
        ("rollup(['a'], [2**63])", OverflowError, "values[0] is 9223372036854775808"),
        ("rollup(['a', 'typo'], [1, 2])", KeyError, "ids[1] is not known"),
        ("rollup(['a'], [1], keys=['a', 'typo'])", KeyError, "keys[1] is not known"),
        ("inherit(['a'], [1], 'count')", ValueError, "must be 'nearest', 'sum', 'product', 'min' or 'max'"),
        ("inherit(['a', None], [*'xy'])", ValueError, "ids[1] is missing"),
        ("inherit([*'ab'], [2**62, 2**62], 'sum')", OverflowError, "a sum is too large for 64 bits"),
        ("inherit([*'ab'], [2**32, 2**31], 'product')", OverflowError, "a product is too large for 64 bits"),
        ("inherit([*'ab'], [1e200, 1e200], 'product')", OverflowError, "too large for a float"),
        ("inherit([*'ab'], [1, 'x'], 'max')", TypeError, "values[1]"),
        ("levels(['a', 'typo'])", KeyError, "vs[1] is not known"),
        ("levels(max_depth=-1)", ValueError, "max_depth"),
        ("set_value_many(['a', 'typo'], 5)", KeyError, "vs[1] is not known"),
        ("set_value_many([*'ab'], [5, float('inf')])", ValueError, "values[1]"),
        ("from_edges([*'abc'], [*'bca'])", ValueError, "us[1] and vs[1] are 'b' and 'c', whose edge is on"),
        ("from_edges([*'ab'], [*'ba'])", ValueError, "us[1] and vs[1] are 'b' and 'a', whose edge is on"),
        ("from_edges(['a'], ['a'])", ValueError, "is on a cycle"),
        ("from_edges([*'ab'], [*'bc'], roots=[*'ca'])", ValueError, "the roots 'c' and 'a' are in one tree"),
        ("ancestor_at('c', -1)", ValueError, "depth"),
        ("ancestor_at_many(['c'], 1.0)", TypeError, "integer"),
        ("ancestor_at_many(['c'], [1])", TypeError, "depth must be one integer"),
        ("leaves('typo')", KeyError, "typo"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, error, message):
    with pytest.raises(error, match=re.escape(message)):
        eval(f"tree.{call}", {"tree": (tree := staff())})
    assert tree == staff()


@pytest.mark.parametrize("hold", [list, np.array])
def test_integers_stay_exact_in_a_rollup(hold):
    values = [2**62 + 1, 2**62 + 3, -(2**62), 2**53 + 1]
    for how, fold in {"sum": sum, "min": min, "max": max}.items():
        table = staff().rollup([*"cccd"], hold(values), how)
        assert table["value"].tolist() == [fold(values), fold(values[:3]), fold(values[:3]), values[3]]


@pytest.mark.parametrize(
    "factors", [[2**31 + 1, 2**31 + 3], [-(2**32), 2**31], [3, 2**61 + 1], [-7, -(3**37)]]
)
def test_a_product_of_integers_is_exact(factors):
    assert staff().inherit([*"ab"], factors, "product", keys=["c"])["value"].tolist() == [math.prod(factors)]


def test_a_product_past_64_bits_can_come_back_to_zero():
    assert staff().inherit([*"aab"], [2**62, 2**62, 0], "product", keys=["c"])["value"].tolist() == [0]


@pytest.mark.parametrize(
    ("value", "fill", "dtype", "filled"),
    [
        (5, -1, "int64", -1),
        (5, None, "object", None),
        (5.0, 1, "float64", 1.0),
        (5, 0.5, "float64", 0.5),
        (2**60 + 1, 0.5, "object", 0.5),
        (0.5, None, "float64", math.nan),
        (True, False, "bool", False),
        (True, 0, "bool", False),
        (True, -1, "int64", -1),
        (True, None, "object", None),
        (5, False, "int64", 0),
        (date(2020, 1, 1), date.max, "datetime64[D]", date.max),
        (datetime(2020, 1, 1, 12), None, "datetime64[us]", None),
        ("x", "", "object", ""),
        ((1, 2), (), "object", ()),
    ],
)
def test_a_fill_keeps_the_columns_type_where_it_can(value, fill, dtype, filled):
    column = staff().inherit(["b"], [value], keys=[*"dc"], fill=fill)["value"]
    assert column.dtype == dtype and repr(column.tolist()[0]) == repr(filled) and column[1] == value


@pytest.mark.parametrize(
    ("unit", "fill", "is_typed"),
    [
        ("ns", np.datetime64("9999-12-31"), False),
        ("ns", date(9999, 12, 31), False),
        ("D", np.datetime64("2000-01-01", "ns"), True),
        ("D", date(2000, 1, 1), True),
        ("D", datetime(2000, 1, 1, 12), False),
        ("s", datetime(2000, 1, 1, 12), True),
    ],
)
def test_a_date_that_fills_changes_neither_itself_nor_the_others(unit, fill, is_typed):
    values = np.array(["9999-12-31" if unit == "D" else "2020-01-01"], f"M8[{unit}]")
    column = staff().inherit(["b"], values, keys=[*"dc"], fill=fill)["value"]
    assert (column.dtype == values.dtype) == is_typed and str(column[1]) == str(values[0])
    assert column[0] == np.datetime64(fill) if is_typed else column[0] is fill


def test_inherited_values_keep_their_zone_their_decimals_and_their_fields():
    pl = pytest.importorskip("polars")
    noon = datetime(2020, 1, 1, 12, tzinfo=UTC)
    for values in (
        [noon, noon],
        [Decimal("10.00"), Decimal("10.50")],
        [{"x": 1, "y": "a"}, {"x": 2, "y": "b"}],
    ):
        for column in values, pl.Series(values):
            found = staff().inherit([*"ab"], column, keys=[*"dc"])["value"].tolist()
            assert found == values and list(map(type, found)) == list(map(type, values))


@pytest.mark.parametrize("labels", [[*"abc", None], [None, *"abc"]])
@pytest.mark.parametrize("ids", [[None, *"cba"], ["c", None, *"ba"]])
def test_a_reordered_series_is_refused_among_missing_ids(ids, labels):
    values = pytest.importorskip("pandas").Series(range(4), labels)
    with pytest.raises(ValueError, match="another order"):
        staff().rollup(ids, values, missing_ok=True)


@pytest.mark.parametrize("hold", [list, np.array, lambda flags: np.array(flags, object)])
@pytest.mark.parametrize(
    ("call", "how", "expected"),
    [("inherit", "min", "0100"), ("inherit", "max", "0110"), ("rollup", "max", "1100")],
)
def test_the_extremes_of_booleans_are_booleans(call, how, expected, hold):
    column = getattr(staff(), call)([*"bc"], hold([True, False]), how, keys=[*"abcd"], fill=False)["value"]
    assert column.dtype == bool and column.tolist() == [digit == "1" for digit in expected]


@pytest.mark.parametrize("how", ["nearest", "max"])
@pytest.mark.parametrize(
    ("values", "fill", "dtype"),
    [([], False, bool), ([None], False, bool), ([], 0, "int64"), (np.zeros(0), None, "float64")],
)
def test_a_report_without_facts_keeps_its_type(values, fill, dtype, how):
    assert staff().inherit(["b"] * len(values), values, how, keys=["c"], fill=fill)["value"].dtype == dtype


def test_too_many_levels_are_refused():
    tree = Forest(range(1001), [None, *range(1000)])
    with pytest.raises(ValueError, match="1001 columns: give a max_depth"):
        tree.levels()
    assert len(tree.levels([999])) == len(tree.levels([1000], max_depth=999)) == 1000


def test_the_merges_of_a_graph_make_a_forest():
    merges = Components([*"abca"], [*"bcad"], [1, 2, 3, 4]).merges()
    tree = Forest.from_edges(merges["u"], merges["v"], lengths=merges["weight"], roots=["d"])
    assert list(tree) == [*"dabc"] and tree.distance("c", "d") == 7


def test_floats_are_rounded_once_and_anything_can_be_counted():
    values = [0.1] * 10 + [1e10, -1e10]
    assert staff().rollup(["c"] * 12, values)["value"].tolist() == [math.fsum(values)] * 3
    assert staff().rollup([*"cdd"], ["x", None, ""], "count")["value"].tolist() == [2, 1, 1, 1]
    assert staff().rollup([*"cd"], np.array([math.inf, math.nan]), "count")["value"].tolist() == [1, 1, 1]


@pytest.mark.parametrize("repeats", [1, 100])
def test_ancestors_stay_integers_unless_a_row_has_none(repeats):
    tree = Forest(np.arange(200), np.arange(200) // 2)
    assert tree.ancestor_at_many([5, 199] * repeats, 2).dtype == "int64"
    assert tree.ancestor_at_many([1, 199] * repeats, 2).tolist() == [None, 3] * repeats


def test_a_spanned_branch_is_exact_or_refused():
    class Tree(Forest):
        pass

    tree = Tree([0, 1, 2, 3], [None, 0, 1, 2], lengths=[9, 2**53, -1, 2])
    assert type(part := tree.spanned([0, 2])) is Tree and (part.length(0), part.length(2)) == (0, 2**53 - 1)
    with pytest.raises(OverflowError, match=r"longer than 2\^53"):
        tree.spanned([0, 3])


def test_a_long_path_is_turned_over_at_once():
    nodes = np.arange(100_000)
    tree = Forest(nodes, np.maximum(nodes - 1, 0))
    tree.move_many(nodes, [*range(1, 100_000), None])
    assert np.array_equal(tree.depth_many(nodes), nodes[::-1])
    assert tree.rollup([0], [7])["value"].tolist() == [7] * 100_000


def test_a_forests_own_table_moves_nothing():
    table = (tree := staff()).table()
    tree.move_many(table["id"], table["parent"])
    assert tree == staff()


@pytest.mark.parametrize("cells", [[2**60 + 1, 7, 3], [0.5, 7, 3], np.array([5, 7, 3], "M8[D]")])
def test_a_masked_fact_is_passed_over(cells):
    values = np.ma.array(cells, mask=[False, True, False])
    for how in ["count"] if values.dtype.kind == "M" else ["min", "sum", "count"]:
        table, expected = (
            staff().rollup([*"cdc"], values, how),
            staff().rollup([*"cc"], list(cells[::2]), how),
        )
        assert table["value"].tolist() == expected["value"].tolist() and len(table["id"]) == 3
