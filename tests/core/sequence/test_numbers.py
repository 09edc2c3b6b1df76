"""What the model cannot see of IntTreap and FloatTreap."""

import array
import bisect
import math
import re
from fractions import Fraction

import numpy as np
import pytest
from structures import round_trip

from herring import FloatTreap, IntTreap

both_kinds = pytest.mark.parametrize("kind", [IntTreap, FloatTreap])


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("seq.append(math.nan)", ValueError, "the element is missing"),
        ("seq[0] = '1'", TypeError, "the element must be a real number, not str"),
        ("seq.extend([1, math.inf])", ValueError, "items[1] is inf, but must be finite"),
        ("seq.extend(np.array([1, np.nan], 'f4'))", ValueError, "items[1] is missing"),
        ("seq.extend([10**400])", OverflowError, None),
        ("seq.extend(np.zeros((2, 2)))", TypeError, "must be one column, but has 2 dimensions"),
        ("seq.extend(np.array(['1.5']))", TypeError, "items[0] must be a real number, not str"),
        ("seq.fill(0, 1, -math.inf)", ValueError, "value is -inf"),
        ("seq.add(0, 1, 1)", AttributeError, None),
        ("seq.join(IntTreap([1]))", TypeError, "elements of IntTreap into FloatTreap"),
        ("IntTreap(seq)", TypeError, "items[0] must be an integer"),
        ("seq.argmax(1, 1)", ValueError, "an empty range has no max"),
        ("seq.bisect_sum(1)", ValueError, "one is -1.5"),
        ("seq.bisect_left('a')", TypeError, None),
        ("seq.bisect_left(math.nan)", ValueError, "x is missing"),
        ("IntTreap().bisect_right(np.float32('nan'))", ValueError, "x is missing"),
        ("IntTreap([1]).bisect_left(pytest.importorskip('pandas').NA)", TypeError, "x is missing"),
        ("seq.bisect_sum_many({1, 2})", TypeError, "totals is read by position"),
        ("seq.bisect_sum_many({1: 2})", TypeError, "totals must be a column, not a dict"),
        ("IntTreap({1: 2})", TypeError, "items must be a column, not a dict"),
        ("seq.extend({1: 2})", TypeError, "items must be a column, not a dict"),
        ("seq[::-1] = {1, 2}", TypeError, "items is read by position"),
        ("IntTreap([1]).bisect_sum_many([0, 0.5])", TypeError, "totals[1] must be an integer, not float"),
        ("IntTreap([1]).bisect_sum(0.5)", TypeError, "total must be an integer, not float"),
        ("IntTreap(['a'])", TypeError, "items[0] must be an integer, not str"),
        ("seq.extend(['a'])", TypeError, "items[0] must be a real number, not str"),
        ("FloatTreap([1e308] * 2).sum()", OverflowError, "or a partial sum is"),
        ("np.argmax(seq, axis=1)", ValueError, "axis is 1"),
        ("IntTreap([1]).bisect_sum_many(np.array([0, -1]))", ValueError, "totals[1] is -1"),
        ("np.sum(seq, axis=1)", ValueError, "axis is 1, but a treap has one dimension"),
        ("np.min(seq, out=np.zeros(()))", TypeError, "out must be None"),
        ("seq.__array__(copy=False)", ValueError, "must copy"),
    ],
)
def test_a_bad_call_names_its_cause_and_changes_nothing(call, error, message):
    seq = FloatTreap([-1.5, 2])
    with pytest.raises(error, match=message and re.escape(message)):
        exec(call, {**globals(), "seq": seq})
    assert seq == [-1.5, 2]


def test_floats_keep_every_bit():
    values = [0.0, -0.0, 5e-324, -5e-324, 1.7976931348623157e308, -1.7976931348623157e308, 0.1]
    seq = FloatTreap(values)
    for twin in seq, round_trip(seq), FloatTreap(np.array(values, ">f8")), np.asarray(seq).tolist():
        assert list(map(repr, twin)) == list(map(repr, values))
    assert (seq.argmin(0, 3), seq.argmax(1, 4), seq.min(), repr(FloatTreap().sum())) == (
        0,
        2,
        values[5],
        "0.0",
    )
    assert FloatTreap([-0.0, 0.0]).argmax() == 0


@pytest.mark.parametrize(
    "source",
    [np.array([1, -2], code) for code in ("f2", "f4", "f8", "i1", "i8", "O")]
    + [IntTreap([1, -2]), array.array("d", [1, -2]), (Fraction(1), Fraction(-2))],
    ids=repr,
)
def test_floats_come_from_any_real_numbers(source):
    assert repr(FloatTreap(source)) == "FloatTreap([1.0, -2.0])"


@both_kinds
def test_bisection_compares_any_number_exactly(kind, tiny_blocks):
    seq = kind([-(2**63), -3, 0, 0, 2, 2, 2, 2**53, 2**53 + 2, 2**62])
    values = list(seq)
    for x in [*values, -0.0, 2.0, 2.5, 2**53 + 1, 2**63, -(2**70), math.inf, Fraction(-5, 2), True]:
        assert seq.bisect_left(x) == bisect.bisect_left(values, x)
        assert seq.bisect_right(x) == bisect.bisect_right(values, x)
    assert (seq.bisect_left(np.int8(2)), seq.bisect_right(np.float32(2)), kind().bisect_right(1)) == (4, 7, 0)


def test_bisection_sees_additions_that_wait(tiny_blocks):
    seq = IntTreap(range(100))
    seq.add(30, 100, 1000)
    assert [seq.bisect_left(x) for x in (29, 500, 1030, 1077, 2000)] == [29, 30, 30, 77, 100]


@both_kinds
def test_numpys_functions(kind):
    seq = kind([3, -1, 4, -1, 5, 5])
    functions = np.sum, np.min, np.max, np.argmin, np.argmax
    assert [each(seq) for each in functions] == [each(seq, axis=0) for each in functions] == [15, -1, 5, 1, 4]
    copied = np.asarray(seq)
    copied[0] = 9
    assert (copied.tolist(), seq[0], np.mean(seq)) == ([9, -1, 4, -1, 5, 5], 3, 2.5)
    assert copied.dtype == np.asarray(kind()).dtype == ("i8" if kind is IntTreap else "f8")
    assert np.array(seq, "f4").dtype == "f4"


@both_kinds
@pytest.mark.parametrize("totals", [[0, 3, 9], np.array([0, 3, 9], "u1"), range(0, 10, 4)], ids=repr)
def test_many_totals(kind, totals):
    assert kind([0, 3, 2]).bisect_sum_many(totals).tolist() == [1, 2, 3]


def test_float_totals_from_an_array():
    assert list(FloatTreap([0.5, 0.5]).bisect_sum_many(np.array([0.25, 0.5, -0.0], "f4"))) == [0, 1, 0]


@pytest.mark.parametrize(("number", "dtype"), [(300, "i1"), (2**31, "i4"), (-1, "u8"), (300, "u1")])
def test_a_narrower_dtype_does_not_wrap_around(number, dtype):
    for convert in np.array, np.asarray:
        with pytest.raises(OverflowError):
            convert(IntTreap([number]), dtype=dtype)
    with pytest.raises(OverflowError):
        np.zeros(1, dtype)[:] = IntTreap([number])
    fitting = np.array(IntTreap([7]), dtype)
    assert (fitting.tolist(), fitting.dtype) == ([7], dtype)


def test_numpy_sees_what_a_subclass_iterates_over():
    class Doubled(IntTreap):
        def __iter__(self):
            return (2 * number for number in super().__iter__())

    assert np.asarray(Doubled([1, 2])).tolist() == [2, 4]


@both_kinds
def test_numpy_gets_its_own_integers_for_indices(kind):
    seq = kind([1, 3])
    assert (np.argmin(seq).item(), np.argmax(seq).item(), np.argmax(seq).dtype) == (0, 1, np.intp)
    assert type(seq.argmin()) is type(seq.argmax(0, 2)) is int


@both_kinds
def test_an_array_of_no_dimensions_is_a_number(kind):
    assert [kind([1, 3]).bisect_left(np.array(x)) for x in (2.5, 3.5, 3, True)] == [1, 2, 1, 0]


def test_unsigned_arrays_past_63_bits():
    large = np.array([1, 2**63], "u8")
    assert FloatTreap(large) == [1, 2.0**63]
    for kind in IntTreap, FloatTreap:
        assert list(kind([2**62] * 4).bisect_sum_many(large)) == [0, 2]


@both_kinds
def test_totals_that_a_callback_shortens(kind):
    class Shortening:
        def __index__(self):
            totals.pop()
            return 1

    totals = [Shortening(), 2, 3]
    with pytest.raises(ValueError, match="totals changed its length"):
        kind([1, 2]).bisect_sum_many(totals)


@both_kinds
def test_an_extended_slice_reads_one_row_too_many_at_most(kind):
    seq, rows = kind([1, 2, 3]), iter(range(100))
    with pytest.raises(ValueError, match="items and the slice must have the same length, but have over 2"):
        seq[0:3:2] = rows
    assert (seq, next(rows)) == ([1, 2, 3], 3)


@both_kinds
def test_arrows_scalar_is_found_as_its_value_is(kind):
    scalar = pytest.importorskip("pyarrow").scalar
    seq = kind([1, 2, 2])
    assert scalar(2.0) in seq and scalar(None) not in seq
    assert (seq.index(scalar(2)), seq.count(scalar(2))) == (1, 2)
    seq.remove(scalar(1))
    assert seq == [2, 2]
