"""Every batch, by every kind of column, by every rule. A failure says which column of which batch."""

import itertools
import math
import re
from datetime import UTC, timedelta
from decimal import Decimal
from functools import cache

import numpy as np
import pytest
from batches import BATCHES, CLASSES, IDS, NOON, PLACES, places, seen
from holders import HOLDERS, Tensor, held, holders_of, nw, pa, pd, pl

from herring import Components

USUAL = places(samples=["int"]) + places("edge")
every_holder = pytest.mark.parametrize("holder", HOLDERS)


def check_each(chosen, check):
    faults = []
    for place in chosen:
        try:
            check(place)
        except (Exception, pytest.fail.Exception) as error:
            faults.append(f"{place}: {type(error).__name__}: {' '.join(str(error).split())}")
    assert chosen
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def check_refused(place, column, error, message):
    """In the message, {} is the column's name."""
    it = place.fresh()
    with pytest.raises(error, match=message.replace("{}", place.name)):
        place.call(it, column)
    assert seen(it) == place.at_first


def check_refused_alone(place, cell, error, message):
    if place.batch.each:
        it = place.fresh()
        # One node is read as Python reads an index, and in its words.
        pattern = None if place.role.name == "node" else message.replace("{}", place.single_name)
        with pytest.raises(error, match=pattern):
            place.call_one(it, 1, cell)
        assert seen(it) == place.at_first


def holding(holder, chosen, cells=lambda place: place.cells):
    """Edges and labels are not read as cells, so a list of a library's scalars is not the same to them."""
    is_wrapped = holder in ("Arrow, scalars", "pandas, scalars", "dicts")
    chosen = [place for place in chosen if not (is_wrapped and place.role.name in ("edge", "label"))]
    return [place for place in chosen if HOLDERS[holder].can_hold(cells(place))]


@cache
def _column(holder, cells, _types):
    return held(holder, cells)


def column_of(holder, cells):
    """Made once, so a batch that wrote into its column would fail the next."""
    return iter(cells) if holder == "iterator" else _column(holder, tuple(cells), repr(cells))


def test_every_method_that_is_named_as_a_batch_is_in_the_matrix():
    called = {
        (type(batch.make(IDS["int"], [1, 2])), name)
        for batch in BATCHES
        for name in re.findall(r"^it\.(\w+)", batch.call)
    }
    named = {
        (kind, name)
        for kind in CLASSES.values()
        for name in dir(kind)
        if re.fullmatch(r"[a-z_]+_many|(add|remove)_edges|set_weights", name)
        and kind.__name__ != "WeightedTreap"
    }
    assert named and named - called == set()


# The same data gives the same result.


@every_holder
def test_every_column_gives_what_a_list_does(holder):
    def check(place):
        assert place.outcome(column_of(holder, place.cells)) == place.from_a_list

    check_each(holding(holder, PLACES), check)


@pytest.mark.parametrize(
    "holder", ["list", "NumPy", "NumPy, records", "tensor", "masked", "pandas, nullable", "polars", "Arrow"]
)
def test_single_calls_on_a_columns_own_cells_give_what_the_batch_does(holder):
    def check(place):
        ours, theirs = place.fresh(), place.fresh()
        answers = place.call(theirs, place.cells)
        cells = column_of(holder, place.cells)
        singles = [place.call_one(ours, row, cell) for row, cell in enumerate(cells)]
        assert seen(ours) == seen(theirs)
        assert answers is None or (type(answers) is np.ndarray and answers.tolist() == singles)

    # polars drops nanoseconds and a float's width from the cells that it gives.
    lost = ("nanoseconds", "float32") if holder == "polars" else ()
    chosen = [place for place in PLACES if place.batch.each and place.sample not in lost]
    if holder == "tensor" or (holder == "Arrow" and not hasattr(pa.scalar(1), "__index__")):  # no indices
        chosen = [place for place in chosen if place.role.name != "node"]
    check_each(holding(holder, chosen), check)


@every_holder
def test_an_empty_column_is_an_empty_list(holder):
    def check(place):
        place = place.beside(lambda cells: [])
        column = held(holder, place.cells)
        empty = iter(()) if holder == "iterator" else type(column)() if holder == "deque" else None
        empty = Tensor(column.cells[:0]) if holder == "tensor" else column[:0] if empty is None else empty
        assert place.outcome(empty) == place.outcome([])

    fixed = ("SqrtParentArray(", "PersistentDSU(3", "to_dot", "None, -2")
    chosen = places(samples=["int", "text", "bytes", "uuid", "tuple", "naive"])
    check_each(holding(holder, [p for p in chosen if not any(c in p.batch.call for c in fixed)]), check)


# Missing cells. Row 1 of a column that gives them a meaning holds the value that means the same.

MISSING = r"^{}\[1\] is missing: drop .* or fill them in"
MISSING_ALONE = r"^{} is missing: give a value"


def check_missing(place, column, error):
    if place.role.null is None and "move_many" in place.batch.call:  # no id means what a missing parent does
        assert place.outcome(column) == place.outcome(place.with_cell(None)) != place.from_a_list
    elif place.role.null is None:
        assert place.outcome(column) == place.from_a_list
    else:
        check_refused(place, column, error, MISSING)


@pytest.mark.parametrize("holder", [name for name, holder in HOLDERS.items() if holder.has_nulls])
def test_a_null(holder):
    def check(place):
        column = column_of(holder, place.with_cell(None))
        if place.role.name == "label":
            assert place.outcome(column) == place.outcome(place.with_cell(None))
        elif place.role.name == "edge":
            check_refused(place, column, TypeError, r"^{}\[1\] must be a pair of labels, but is None")
        else:
            check_missing(place, column, ValueError if holder == "masked" else place.role.null)

    check_each(holding(holder, PLACES, lambda place: place.with_cell(None)), check)


@pytest.mark.parametrize("holder", holders_of([0.5]))
def test_nan_among_floats(holder):
    column = column_of(holder, [1.0, math.nan, 2.0])
    is_null = holder in ("pandas, sparse", "pandas, categorical") or "<NA>" in repr(column) + repr(
        column.to_native() if holder.startswith("narwhals") else ""
    )

    def check(place):
        column = column_of(holder, place.with_cell(math.nan))
        if place.name == "totals" and not is_null:
            check_refused(place, column, ValueError, r"^{}\[1\] is nan, but must be a number")
        else:
            check_missing(place, column, place.role.null if is_null else ValueError)

    check_each(places("id", "group", "time", "at", "float", samples=["float"]), check)


@pytest.mark.parametrize("holder", ["NumPy", "pandas", "polars", "Arrow"])
def test_the_gap_that_turned_integers_into_floats_is_named(holder):
    def check(place):
        check_missing(place, column_of(holder, list(map(float, place.with_cell(math.nan)))), TypeError)

    check_each([p for p in places("node", "integer", samples=["int"]) if p.name != "totals"], check)


NULLS = {
    "None": lambda: None,
    "NaT": lambda: np.datetime64("NaT", "s"),
    "NaT as a duration": lambda: np.timedelta64("NaT", "s"),
    "masked": lambda: np.ma.masked,
    "Decimal": lambda: Decimal("nan"),
    "signalling Decimal": lambda: Decimal("snan"),
    "pandas' NaT": lambda: pd.NaT,
    "pandas' NA": lambda: pd.NA,
    "Arrow's null": lambda: pa.scalar(None),
    "Arrow's null integer": lambda: pa.scalar(None, pa.int64()),
}
NANS = {"NaN": lambda: math.nan, "float32": lambda: np.float32("nan"), "float64": lambda: np.float64("nan")}


@pytest.mark.parametrize("name", NULLS | NANS)
def test_every_missing_scalar(name):
    cell = (NULLS | NANS)[name]()

    def check(place):
        error = ValueError if name in NANS and place.role.name not in ("node", "integer") else place.role.null
        if name in NANS and place.name == "totals":
            return check_refused(place, place.with_cell(cell), error, r"^{}\[1\] is (nan|missing)")
        check_missing(place, place.with_cell(cell), error)
        if not (cell is None and place.name in ("at", "times", "weights")):  # it is then left out
            check_refused_alone(place, cell, error, MISSING_ALONE)

    check_each([place for place in USUAL if place.role.name not in ("label", "edge")], check)


@pytest.mark.parametrize(
    ("sample", "blank", "holder"),
    [
        (sample, blank, holder)
        for sample, blank in [("text", ""), ("bytes", b""), ("tuple", ("", 1)), ("tuple", (None, 1))]
        for holder in holders_of([blank])
        if blank != (None, 1) or holder != "NumPy, records"
    ],
    ids=repr,
)
def test_an_id_that_is_empty_or_has_a_missing_part(sample, blank, holder):
    def check(place):
        check_missing(place, column_of(holder, place.with_cell(blank)), ValueError)

    check_each(places("id", "group", samples=[sample]), check)


@pytest.mark.parametrize(
    "cell",
    ["", b"", np.str_(""), ("erp", None), ("erp", math.nan), (1, ("a", "")), (np.ma.masked,)],
    ids=repr,
)
def test_a_single_id_that_is_empty_or_has_a_missing_part(cell):
    def check(place):
        check_missing(place, place.with_cell(cell), ValueError)
        check_refused_alone(place, cell, ValueError, MISSING_ALONE)

    check_each(places("id", "group", samples=["int"]), check)


@pytest.mark.parametrize(
    "hold", [np.array, list, lambda dates: pd.Series(dates)], ids=["NumPy", "list", "pandas"]
)
def test_nat_inside_an_array(hold):
    def check(place):
        check_missing(place, hold(np.array(place.with_cell("NaT"), "M8[ns]")), place.role.null)

    check_each(places("id", "group", "time", "at", samples=["naive"]), check)


# What is no column.

TABLES = {
    "pandas": lambda: pd.DataFrame({"a": [0, 1, 2]}),
    "polars": lambda: pl.DataFrame({"a": [0, 1, 2]}),
    "lazy polars": lambda: pl.LazyFrame({"a": [0, 1, 2]}),
    "Arrow": lambda: pa.table({"a": [0, 1, 2]}),
    "Arrow's batch": lambda: pa.record_batch({"a": [0, 1, 2]}),
    "narwhals": lambda: nw.from_native(pl.DataFrame({"a": [0, 1, 2]})),
    "DuckDB": lambda: pytest.importorskip("duckdb").sql("from range(3)"),
}


@pytest.mark.parametrize("name", TABLES)
def test_a_whole_table(name):
    table, message = TABLES[name](), r"^{} must be one column, not a whole \w+: pass one, as table\S*\['id'\]"
    pairs = r"^{} must be pairs, not a whole \w+: pass zip"
    chosen = [place for place in USUAL if not place.role.may_be_table]
    check_each(chosen, lambda p: check_refused(p, table, TypeError, pairs if p.name == "edges" else message))


def test_the_advice_for_a_database_relation_works():
    table = pytest.importorskip("duckdb").sql("select 7 id")
    with pytest.raises(TypeError) as refusal:
        Components(keys=table)
    assert list(Components(keys=eval(str(refusal.value).split(" as ")[-1], {"table": table}))) == [7]


@pytest.mark.parametrize("shape", [(3, 1), (1, 3), (3, 2, 2)])
def test_an_array_of_more_dimensions(shape):
    message = f"^{{}} must be one column, but has {len(shape)} dimensions: pass one"
    chosen = [place for place in USUAL if place.role.name != "edge" and not place.role.may_be_table]
    for column in np.zeros(shape, int), Tensor(np.zeros(shape, int)):
        check_each(chosen, lambda place, column=column: check_refused(place, column, TypeError, message))


@pytest.mark.parametrize("value", ["abc", 7, 0.5, np.int64(7), np.datetime64(5, "s")], ids=repr)
def test_one_value(value):
    message = "^{} must be (a column, such as a list or an array|one column, but has 0 dimensions)"
    chosen = [place for place in USUAL if not place.role.may_be_one_value]
    check_each(chosen, lambda place: check_refused(place, value, TypeError, message))


def test_an_array_without_dimensions():
    chosen = [place for place in USUAL if not place.role.may_be_one_value]
    check_each(chosen, lambda place: check_refused(place, np.array(7), TypeError, "."))


def test_bytes_are_no_column_of_ids():
    message = "^{} must be a column, such as a list or an array, not one bytes"
    check_each(
        places("id", "group", samples=["int"]), lambda place: check_refused(place, b"abc", TypeError, message)
    )


@pytest.mark.parametrize(
    ("kind", "make", "message"),
    [
        (set, set, "^{} is read by position, so it cannot be a set: pass a list"),
        (set, frozenset, "^{} is read by position, so it cannot be a frozenset: pass a list"),
        (dict, dict.fromkeys, r"^{} must be a column, not a dict: pass its keys\(\) or its values\(\)"),
    ],
)
def test_a_set_or_a_mapping(kind, make, message):
    def check(place):
        if kind not in place.role.takes:
            check_refused(place, make(place.cells), TypeError, message)
        elif place.role.is_paired:  # values by key
            assert (
                place.outcome(dict(zip(place.lists["keys"], place.cells, strict=True))) == place.from_a_list
            )
        else:
            assert place.outcome(given := make(place.cells)) == place.outcome(list(given))

    check_each([place for place in USUAL if not (kind is dict and place.role.may_be_table)], check)


# Lengths.

PAIRED = [
    p for p in USUAL if p.role.is_paired and p.batch.call not in ("SqrtParentArray(parents)", "it[indices]")
]


@pytest.mark.parametrize("holder", holders_of([1]))
@pytest.mark.parametrize("rows", [1, 2, 4])
def test_a_column_of_another_length(rows, holder):
    message = r"^(?=.*\b{}\b).* must have the same length, but have .* items"

    def check(place):
        check_refused(place, column_of(holder, (place.cells * 2)[:rows]), ValueError, message)

    check_each(PAIRED, check)


@pytest.mark.parametrize("others", [list, iter])
def test_an_endless_column_is_refused_after_one_row_too_many(others):
    def endless(cells):
        yield from itertools.islice(itertools.cycle(cells), 4)
        raise AssertionError("it was read too far")

    def check(place):
        place = place.beside(others)
        check_refused(place, endless(place.cells), ValueError, r"^(?=.*\b{}\b).* same length.* over 3")

    check_each(PAIRED, check)


@pytest.mark.parametrize("length", [2**31, 2**59, 2**61 + 1, 2**63 - 1])
def test_a_length_past_the_limit_is_refused_before_any_row_is_read(length):
    huge = np.broadcast_to(np.int8(0), length)
    check_each(USUAL, lambda place: check_refused(place, huge, OverflowError, "past the limit"))


# Booleans, and other numbers in the wrong place.


@pytest.mark.parametrize("holder", holders_of([True]))
def test_booleans_are_no_nodes(holder):
    message = r"^{}\[0\] is a boolean, not the number of a node or an element: .*flatnonzero"
    check_each(
        places("node"),
        lambda place: check_refused(place, held(holder, [False, False, True]), TypeError, message),
    )


@pytest.mark.parametrize("cell", [True, np.True_, np.array(False)], ids=repr)
def test_one_boolean_is_no_node(cell):
    def check(place):
        check_refused(place, place.with_cell(cell), TypeError, r"^{}\[1\] is a boolean")
        check_refused_alone(place, cell, TypeError, "^{} .*bool")

    check_each(places("node"), check)


def test_booleans_to_store_are_0_and_1():
    def check(place):
        assert place.from_a_list == place.outcome(list(map(int, place.cells)))

    # The greatest of booleans is a boolean, since it is neither stored nor added up.
    check_each([place for place in places(samples=["bool"]) if "'max'" not in place.batch.call], check)


@pytest.mark.parametrize("holder", holders_of([0.5]))
def test_floats_are_no_integers(holder):
    def check(place):
        column = held(holder, list(map(float, place.cells)))
        check_refused(place, column, TypeError, r"^{}\[0\] must be an integer, not float")

    check_each(places("node", "integer", samples=["int"]), check)


@pytest.mark.parametrize("holder", holders_of([2**63]))
def test_an_integer_past_63_bits_is_not_wrapped_around(holder):
    def check(place):
        column = held(holder, [0, 2**64 - 1, 1])
        errors = (OverflowError, IndexError, ValueError) if place.role.name == "node" else OverflowError
        check_refused(
            place, column, errors, r"^{}\[1\] is 18446744073709551615, which does not fit in 64 bits"
        )

    chosen = places("node", "integer", "time", samples=["int"])
    check_each([place for place in chosen if place.name != "totals"], check)


@pytest.mark.parametrize("holder", holders_of([0.5]))
def test_infinity_is_not_stored(holder):
    def check(place):
        column = held(holder, place.with_cell(math.inf))
        check_refused(place, column, ValueError, r"^{}\[1\] is inf, but must be finite")

    check_each(
        [place for place in places("time", "float", samples=["float"]) if place.name != "totals"], check
    )


@pytest.mark.parametrize(
    ("holder", "cells"),
    [(holder, cells) for cells in (["1"] * 3, [timedelta(1)] * 3) for holder in holders_of(cells)],
)
def test_text_and_durations_are_no_numbers(holder, cells):
    def check(place):
        check_refused(place, column_of(holder, cells), TypeError, r"^{}\[0\] must be .*, not \w+")

    check_each(places("node", "integer", "float", "time", "at", samples=["int"]), check)


def test_a_decimal_time_is_its_float():
    def check(place):
        assert place.from_a_list == place.outcome(list(map(float, place.cells)))

    check_each(places(samples=["decimal"]), check)


@pytest.mark.parametrize("holder", holders_of([Decimal(1)]))
def test_a_decimal_is_not_added_up(holder):
    def check(place):
        message = "must be .*, not Decimal: give whole cents, or floats"
        check_refused(place, held(holder, [Decimal("0.1")] * 3), TypeError, r"^{}\[0\] " + message)
        check_refused_alone(place, Decimal("0.1"), TypeError, "^{} " + message)

    chosen = places("integer", "float", samples=["int"])
    check_each([place for place in chosen if (place.name, place.role.name) != ("totals", "float")], check)


# Ids that could be misread.


@pytest.mark.parametrize(
    ("holder", "cells"),
    [
        (holder, cells)
        for cells in (
            [1.0, 2.0**53, 2.0],
            list(np.float32([1, -(2**24), 2])),
            [("a", 1.0), ("a", 1e18), ("b", 1.0)],
        )
        for holder in holders_of(cells)
    ],
)
def test_a_float_id_that_may_have_been_rounded(holder, cells):
    message = r"(is|has) \S+, a float too large to tell one id from the next: read such ids as integers"

    def check(place):
        check_refused(place, column_of(holder, cells), ValueError, r"^{}\[1\] " + message)
        check_refused_alone(place, cells[1], ValueError, "^{} " + message)

    check_each(places("id", "group", samples=["int"]), check)


@pytest.mark.parametrize("holder", holders_of([np.datetime64(1, "ns")]))
def test_an_id_finer_than_a_microsecond(holder):
    cells, message = list(np.array([1000, 1001, 2000], "M8[ns]")), "is .* cannot hold: round such ids"

    def check(place):
        check_refused(place, column_of(holder, cells), ValueError, r"^{}\[1\] " + message)
        check_refused_alone(place, cells[1], ValueError, "^{} " + message)

    check_each(places("id", "group", samples=["naive"]), check)


def test_an_id_that_cannot_be_hashed():
    def check(place):
        for cell in [2], (2, [3]):
            check_refused(place, place.with_cell(cell), TypeError, r"^{}\[1\] cannot be an id: ")

    check_each(places("id", "group", samples=["int"]), check)


TWINS = r"is (\d+, beside the id '\d+'|'\d+', beside the id \d+): give all such ids one type.* tuples"


@cache
def meeting_others():
    """Columns of ids that meet keys, or another column."""
    return [
        place
        for place in places("id", samples=["int"])
        if place.fresh() is not None or sum(role.name == "id" for role in place.batch.columns.values()) > 1
    ]


@pytest.mark.parametrize("holder", holders_of(["7"]))
@pytest.mark.parametrize("spell", ["{}".format, "{:05}".format], ids=["plain", "padded"])
def test_strings_that_spell_the_integers_they_meet(spell, holder):
    def check(place):
        check_refused(
            place, column_of(holder, list(map(spell, place.cells))), ValueError, r"^\w+\[\d\] " + TWINS
        )
        check_refused_alone(place, spell(place.cells[1]), ValueError, TWINS)

    check_each(meeting_others(), check)


@pytest.mark.parametrize("holder", holders_of([7]))
@pytest.mark.parametrize("spell", ["{}".format, "{:05}".format], ids=["plain", "padded"])
def test_integers_that_the_strings_they_meet_spell(spell, holder, monkeypatch):
    monkeypatch.setitem(IDS, "spelled", list(map(spell, IDS["int"])))

    def check(place):
        cells, place = place.cells, type(place)(place.batch, place.name, "spelled")
        check_refused(place, column_of(holder, cells), ValueError, r"^\w+\[\d\] " + TWINS)
        check_refused_alone(place, cells[1], ValueError, TWINS)

    check_each(meeting_others(), check)


@pytest.mark.parametrize("holder", holders_of([7]))
def test_an_unknown_id_is_named_with_its_row(holder):
    def check(place):
        it = place.fresh()
        with pytest.raises(KeyError) as caught:
            place.call(it, held(holder, place.with_cell(99)))
        assert repr(caught.value.args) == "(99,)" and seen(it) == place.at_first
        assert caught.value.__notes__ == [f"{place.name}[1] is not known: add it first, or drop such rows"]

    admitting = ("add", "add_edge", "set_weight", "union")
    chosen = [p for p in meeting_others() if p.fresh() is not None and p.batch.each not in admitting]
    check_each([place for place in chosen if not re.search("missing_ok|previous", place.batch.call)], check)


# Times of the wrong sort.


OTHER_SORTS = [
    ("int", NOON, "give all of them one type"),
    ("naive", 5, "give all of them one type"),
    ("naive", NOON.replace(tzinfo=UTC), "give both a time zone, or neither"),
    ("zoned", NOON + timedelta(1), "give both a time zone, or neither"),
]


@pytest.mark.parametrize(("sample", "other", "remedy"), OTHER_SORTS)
def test_times_of_two_sorts(sample, other, remedy):
    def check(place):
        check_refused(place, place.with_cell(other), TypeError, r"^{}\[1\] cannot be .*: " + remedy)
        check_refused_alone(place, other, TypeError, "^{} cannot be .*: " + remedy)

    check_each(places("time", "at", samples=[sample]), check)


@pytest.mark.parametrize(
    ("sample", "other", "holder"),
    [(sample, other, holder) for sample, other, _ in OTHER_SORTS for holder in holders_of([other])],
)
def test_a_column_of_another_sort_than_the_structures(sample, other, holder):
    # NumPy's dates do not say whether they have a zone, so they go with either.
    is_open = sample == "zoned" and re.fullmatch("NumPy(?!, objects).*|masked|tensor", holder)

    def check(place):
        column = column_of(holder, [other] * 3)
        if is_open:
            assert place.outcome(column) == place.outcome([other.replace(tzinfo=UTC)] * 3)
        else:
            check_refused(place, column, TypeError, r"^{}\[0\] cannot be .*: give")

    check_each([p for p in places("time", "at", samples=[sample]) if p.fresh() is not None], check)


@pytest.mark.parametrize(
    "call",
    [
        "connected('a', 'b', 0.5)",
        "connected_many(['a'], ['b'], 0.5)",
        "connected_many(['a'], ['b'], [0.5])",
        "connected_many(['a'], ['b'], np.array([0.5]))",
        *(f"{name}('a', 0.5)" for name in ("label", "size", "members")),
        *(f"{name}(0.5)" for name in ("labels", "count", "sizes", "groups", "trim")),
    ],
)
@pytest.mark.parametrize("descending", [False, True])
def test_at_on_a_graph_without_weights(call, descending):
    graph = Components(["a"], ["b"], descending=descending)
    with pytest.raises(TypeError, match=r"^at(\[0\])? cannot be .* the edges have no weights: leave it out"):
        eval(f"graph.{call}", {"graph": graph, "np": np})
    assert graph == Components(["a"], ["b"], descending=descending)
