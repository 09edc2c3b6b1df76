"""Every integer argument that takes a batch goes through one reader."""

import array
import ctypes

import pytest

from herring import IntTreap, PersistentDSU, SqrtParentArray


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("code", ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8"])
def test_numpy_integers_of_any_width_order_and_stride(code, order):
    np = pytest.importorskip("numpy")
    limits = np.iinfo(code)
    values = [limits.min, 0, 1, 100, min(limits.max, 2**63 - 1)]
    numbers = np.array(values, order + code)
    unaligned = np.frombuffer(b"\0" + numbers.tobytes(), order + code, offset=1)  # read-only too
    assert IntTreap(numbers) == IntTreap(unaligned) == values
    assert IntTreap(numbers[::-2]) == values[::-2]
    assert IntTreap(np.broadcast_to(numbers[3], 4)) == [100] * 4


@pytest.mark.parametrize(
    ("making", "error", "message"),
    [
        ("np.array([2**63], 'u8')", OverflowError, "does not fit in 64 bits"),
        ("np.zeros((2, 2), int)", TypeError, "must be one-dimensional, but has 2 dimensions"),
        ("np.array(5)", TypeError, "unsized|0 dimensions"),
        ("np.array([1.0])", TypeError, r"items\[0\] must be an integer, not float64"),
        ("np.array([1], 'datetime64[s]')", TypeError, "must be an integer"),
    ],
)
def test_other_arrays_are_refused_with_the_cause(making, error, message):
    with pytest.raises(error, match=message):
        IntTreap(eval(making, {"np": pytest.importorskip("numpy")}))


@pytest.mark.parametrize(
    "source",
    [b"\1\2", array.array("h", [1, 2]), (ctypes.c_int * 2)(1, 2), memoryview(b"\1\0\2")[::2], {1: 0, 2: 0}],
    ids=lambda source: type(source).__name__,
)
def test_the_standard_librarys_buffers(source):
    assert IntTreap(source) == [1, 2]


def test_results_are_buffers():
    assert SqrtParentArray([-1, 0, 1]).lca_many(b"\2", b"\1") == array.array("q", [1])
    assert PersistentDSU(2).connected_many([], []).format == "?"
