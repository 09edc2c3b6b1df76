"""The widths, orders and limits of numbers that the matrix's samples do not reach."""

import ctypes
import operator
from datetime import date
from decimal import Decimal
from math import inf

import numpy as np
import pytest
from holders import pa, pd

import herring
from herring import Components, FloatTreap, IntTreap, KeyedDSU, PersistentDSU


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_integers_of_any_width_order_and_stride(code, order):
    limits = np.iinfo(code)
    values = [limits.min, -1 if limits.min else 2, 1, 100, min(limits.max, 2**63 - 1)]
    numbers = np.array(values, order + code)
    unaligned = np.frombuffer(b"\0" + numbers.tobytes(), order + code, offset=1)
    assert IntTreap(numbers) == IntTreap(unaligned) == list(KeyedDSU(unaligned)) == values
    assert Components(range(5), range(5), numbers).edges()["weight"].tolist() == values
    assert FloatTreap(numbers) == list(map(float, values))
    assert IntTreap(numbers[::-2]) == values[::-2]
    assert IntTreap(np.broadcast_to(numbers[3], 4)) == [100] * 4


@pytest.mark.parametrize("code", ["<f2", ">f2", "<f4", ">f4", "<f8", ">f8", "g"])
def test_floats_of_any_width_and_order(code):
    dsu, numbers = PersistentDSU(3), np.array([-0.25, 9, 1.5], code)[::2]
    dsu.union_many([0, 1], [1, 2], numbers)
    assert [dsu.joined_at(0, 1), dsu.joined_at(0, 2)] == FloatTreap(numbers) == [-0.25, 1.5]


@pytest.mark.parametrize(
    "source",
    [b"\1\2", bytearray([1, 2]), np.bytes_(b"\1\2"), (ctypes.c_int * 2)(1, 2), memoryview(b"\1\0\2")[::2]],
    ids=lambda source: type(source).__name__,
)
def test_bytes_and_other_buffers_are_integers(source):
    assert IntTreap(source) == [1, 2]


class TensorCell:
    """It has `__index__` whatever it holds."""

    __dlpack__, ndim = None, 0

    def __init__(self, number):
        self.item, self.number = lambda: number, number

    def __index__(self):
        return operator.index(self.number)

    def __float__(self):
        return float(self.number)

    def __array__(self, dtype=None, copy=None):
        return np.array(self.number, dtype)


@pytest.mark.parametrize("number", [2.5, 2, True])
@pytest.mark.parametrize(
    "call",
    [
        "Forest([1], [None], values=[x]).value(1)",
        "Forest([1], [None]).rollup([1], [x])['value']",
        "WeightedTreap([x], weight=lambda cell: cell).sum()",
        "FloatTreap([x])",
        "IntTreap([1, 1, 1]).bisect_sum(x)",
        "IntTreap([1, 2, 3]).bisect_left(x)",
        "Components([1], [2], [x]).connected_many([1], [2], x)",
        "PersistentDSU(3).find(x)",
        "PersistentDSU(3).find_many([x])",
    ],
)
def test_a_tensors_cell_is_the_number_that_it_holds(call, number):
    def outcome(x):
        try:
            return repr(eval(call, {**{name: getattr(herring, name) for name in herring.__all__}, "x": x}))
        except TypeError:
            return "refused"

    assert outcome(TensorCell(number)) == outcome(number)


def test_a_decimal_without_a_fraction_is_an_exact_integer():
    numbers = [Decimal(2**53 + 1), Decimal("6.00"), Decimal("1E+3")]
    assert IntTreap(numbers) == [2**53 + 1, 6, 1000]
    assert Components([1], [2], numbers[:1]).joined_at(1, 2) == 2**53 + 1
    assert repr(Components([1], [2], numbers[1:2]).joined_at(1, 2)) == "6.0"
    with pytest.raises(TypeError, match="not Decimal"):
        IntTreap([Decimal("1E+999999999")])


def test_dates_are_no_integers():
    with pytest.raises(TypeError, match=r"items\[0\] must be an integer, not datetime64"):
        IntTreap(np.array([1], "M8[ns]"))


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
@pytest.mark.parametrize("fill", [0, 0.0, np.uint64(0)], ids=repr)
def test_a_sparse_fill_value_does_not_round_integers(fill, dtype):
    column = pd.Series([0, 2**60 + 1], dtype=dtype).astype(pd.SparseDtype(dtype, fill))
    assert Components(column, [1, 2], column).joined_at(2**60 + 1, 2) == 2**60 + 1


def test_a_long_column_of_nulls_is_refused_at_its_first_row():
    with pytest.raises(TypeError, match=r"us\[0\] is missing"):
        PersistentDSU(2).find_many(pa.nulls(10_000))


def test_what_only_resembles_a_librarys_column_is_iterated():
    class Rows(list):
        def to_pylist(self):
            return [{"id": number} for number in self]

        def __getattr__(self, name):
            raise KeyError(name) if name in ("dtype", "array", "type") else AttributeError(name)

    assert IntTreap(Rows([1, 2])) == list(KeyedDSU(Rows([1, 2]))) == [1, 2]


@pytest.mark.parametrize(
    "call",
    [
        "Components(first, range(16), column)",
        "Components(first, column)",
        "KeyedDSU(first, values=column)",
        "Forest(first, [None] * 16, lengths=column)",
        "SqrtParentArray([-1, *range(15)]).lca_many(first, column)",
        "PersistentDSU(16).union_many(first, range(16), column)",
    ],
)
def test_an_array_that_a_callback_shortens(call):
    column = np.zeros(16, "int8")

    def first():
        yield from range(16)
        column.resize(2, refcheck=False)

    with pytest.raises(ValueError, match="changed its length"):
        eval(
            call, {**{name: getattr(herring, name) for name in herring.__all__}, **locals(), "first": first()}
        )


@pytest.mark.parametrize("hold", [list, iter])
def test_an_infinite_at_goes_with_dates(hold):
    day, dsu = date(2026, 3, 1), KeyedDSU()
    dsu.union(0, 1, day)
    for linked in dsu, Components([0], [1], [day]):
        for at in [inf, -inf], [inf, date(2020, 1, 1)], [day, -inf], np.array([inf, -inf]):
            assert linked.connected_many([0, 0], [1, 1], hold(at)).tolist() == [True, False]
        with pytest.raises(TypeError, match=r"at\[1\] cannot be numbers"):
            linked.connected_many([0, 0], [1, 1], hold([inf, 7]))
