"""Every integer argument that takes a batch goes through one reader."""

import array
import ctypes

import pytest

from herring import IntTreap, KeyedDSU, PersistentDSU, SqrtParentArray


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
        ("np.array(5)", TypeError, None),
        ("np.array([1.0])", TypeError, r"items\[0\] must be an integer, not float64"),
        ("np.array([1], 'datetime64[s]')", TypeError, "must be an integer"),
        ("np.datetime64(5, 's')", TypeError, "must be one-dimensional, but has 0 dimensions"),
        ("np.timedelta64(5, 's')", TypeError, "must be one-dimensional, but has 0 dimensions"),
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


@pytest.mark.parametrize("code", ["<f4", ">f4", "<f8", ">f8", "f2"])
def test_floats_of_any_width_and_order_are_times(code):
    dsu = PersistentDSU(3)
    dsu.union_many([0, 1], [1, 2], pytest.importorskip("numpy").array([-0.25, 9, 1.5], code)[::2])
    assert (dsu.joined_at(0, 1), dsu.joined_at(0, 2)) == (-0.25, 1.5)


@pytest.mark.parametrize("length", [2**59, 2**60, 2**61, 2**61 + 1, 2**62, 2**63 - 1])
@pytest.mark.parametrize(
    "call",
    [
        "PersistentDSU(2).find_many(huge)",
        "PersistentDSU(2).find_many([0], huge)",
        "PersistentDSU(2).union_many([0], [1], huge)",
        "SqrtParentArray([-1]).lca_many(huge, huge)",
        "KeyedDSU([0], values=huge)",
        "IntTreap(huge)",
    ],
)
def test_a_length_whose_size_in_bytes_would_wrap_around_is_refused(call, length):
    np = pytest.importorskip("numpy")
    with pytest.raises((MemoryError, OverflowError)):
        eval(call, {**globals(), "huge": np.broadcast_to(np.int8(0), length)})


@pytest.mark.parametrize("chunked", [False, True])
def test_arrow_columns_are_read_as_their_values(chunked):
    pa = pytest.importorskip("pyarrow")
    column = (lambda values: pa.chunked_array([values])) if chunked else pa.array
    dsu = KeyedDSU(column(["a", "b"]))
    dsu.union_many(column(["a"]), column(["b"]), column([0.5]))
    assert dsu.groups() == [["a", "b"]] and dsu.find_many(column(["b"]), column([0.25])) == ["b"]
    assert list(dsu.connected_many(column(["a"]), column(["b"]))) == [True]
    assert KeyedDSU(column([7, 8]), values=column([1, 1])).distinct(7) == 1


def test_arrows_single_values_are_the_same_keys_as_its_columns():
    pa = pytest.importorskip("pyarrow")
    names = pa.array(["a", "b"])
    for dsu in (
        KeyedDSU(names),
        KeyedDSU(list(names), values={"a": 1, "b": 2}),
        KeyedDSU(names, values=dict.fromkeys(names, 1)),
    ):
        assert dsu.union(names[0], "b", pa.scalar(0.5)) and dsu.connected(*names) and names[1] in dsu
        assert (list(dsu), dsu.size(names[0]), dsu.find_many(names)) == (["a", "b"], 2, ["a", "a"])
    assert len(KeyedDSU(pa.array([1, 2], pa.time64("ns")))) == len(KeyedDSU(pa.array([[0], [1]]))) == 2
    with pytest.raises(TypeError, match=r"at\[0\] must be an int or a float"):
        PersistentDSU(2).find_many([0], pa.array([None], pa.int64()))


def test_a_stored_keyed_dsu_with_arrows_wrappers_for_keys_opens_whole():
    pa, dsu = pytest.importorskip("pyarrow"), KeyedDSU()
    dsu._restore((list(pa.array(["a", "b"])), PersistentDSU(2)._payload()))
    assert dsu.find_many(pa.array(["b"])) == ["b"]
    dsu._restore((["a", pa.scalar("a")], PersistentDSU(2)._payload()))
    assert dsu.groups() == [["a"], [pa.scalar("a")]] and not dsu.copy().connected("a", pa.scalar("a"))


def test_arrow_scalars_without_a_plain_value_stay_keys():
    pa = pytest.importorskip("pyarrow")
    for key in pa.scalar(float("nan")), pa.scalar(2**62, pa.timestamp("s")):
        assert KeyedDSU([key]).find(key) is key


@pytest.mark.parametrize("unions", [PersistentDSU(2), KeyedDSU(range(2))])
@pytest.mark.parametrize("name", ["us", "vs", "times"])
def test_one_number_is_no_batch(unions, name):
    with pytest.raises(TypeError, match=f"{name} must be iterable, .* not int"):
        unions.union_many(**{"us": [0], "vs": [1], "times": [5], name: 1})


def test_a_mask_is_refused_with_its_remedy():
    with pytest.raises(TypeError, match=r"items\[0\] .* NumPy's bool.* astype\(int\)"):
        IntTreap(pytest.importorskip("numpy").array([True, False]))


@pytest.mark.parametrize("hold", [lambda column: column, list])
@pytest.mark.parametrize("call", ["find_many(mask)", "find_many([0, 1], mask)"])
def test_numpys_masks_are_no_ids_and_no_times(call, hold):
    mask = hold(pytest.importorskip("numpy").array([True, False]))
    with pytest.raises(TypeError, match=r"\[0\] must be an int.* not .*bool"):
        eval(call, {"find_many": PersistentDSU(2).find_many, "mask": mask})


@pytest.mark.parametrize("hold", [lambda column: column, list])
def test_arrows_masks_are_no_ids(hold):
    with pytest.raises(TypeError, match=r"us\[0\] must be an integer, not .*BooleanScalar"):
        PersistentDSU(2).find_many(hold(pytest.importorskip("pyarrow").array([True, False])))


def test_arrows_nulls_are_refused_at_the_first_row():
    pa = pytest.importorskip("pyarrow")
    with pytest.raises(TypeError, match=r"us\[0\] must be an integer"):
        PersistentDSU(2).find_many(pa.Array.from_buffers(pa.null(), 2**40, [None]))


def test_integers_that_are_not_arrows_are_read_by_iterating():
    class Rows(list):
        def to_pylist(self):
            return [{"id": number} for number in self]

    assert IntTreap(Rows([1, 2])) == [1, 2]


@pytest.mark.parametrize("hold", [lambda column: column, list, lambda column: column.dictionary_encode()])
def test_arrows_integers_are_read_as_their_plain_values(hold):
    pa = pytest.importorskip("pyarrow")
    assert IntTreap(hold(pa.array([5, 7, 5]))) == [5, 7, 5]
    with pytest.raises(TypeError, match=r"items\[1\] must be an integer, not NoneType"):
        IntTreap(hold(pa.array([5, None])))


def test_numpys_bytes_are_bytes():
    assert IntTreap(pytest.importorskip("numpy").bytes_(b"ab")) == [97, 98]


def test_results_are_buffers():
    assert SqrtParentArray([-1, 0, 1]).lca_many(b"\2", b"\1") == array.array("q", [1])
    assert PersistentDSU(2).connected_many([], []).format == "?"


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
def test_a_pandas_column_gives_the_keys_that_iterating_it_does(dtype):
    column = pytest.importorskip("pandas").Series(["b", None, "a", "", None, "b"], dtype=dtype)
    assert list(map(repr, KeyedDSU(column))) == list(map(repr, dict.fromkeys(column)))
    assert KeyedDSU(list(column)).find_many(column) == list(column)


def test_what_only_resembles_a_pandas_column_is_iterated():
    class Attributes(dict):
        __getattr__ = dict.__getitem__

    class Lowered(pytest.importorskip("pandas").Series):
        def __iter__(self):
            return map(str.lower, super().__iter__())

    assert list(KeyedDSU(Attributes(a=1, b=2))) == ["a", "b"]
    assert list(KeyedDSU(Lowered(["A", "a"]))) == ["a"]
