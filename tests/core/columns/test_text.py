"""Arrow's text is read without Python's strings. A list of the same strings is the model."""

import ctypes
import random
import sys
from unittest.mock import MagicMock

import numpy as np
import pytest
from allocation import check_every_failure
from holders import pa, pd, pl

from herring import Components, Forest, KeyedDSU
from herring._core.columns import tables

HOLDERS = {
    "string": lambda words: pa.array(words, pa.string()),
    "large string": lambda words: pa.array(words, pa.large_string()),
    "a slice": lambda words: pa.array(["before", None, *words, None, "after"])[2:-2],
    "chunks": lambda words: pa.chunked_array([[], words[:3], [], words[3:]], pa.string()),
    "tiny chunks": lambda words: pa.chunked_array([[word] for word in words], pa.string()),
    "views": lambda words: pa.array(["before", None, *words], pa.string_view())[2:],
    "polars": lambda words: pl.Series(["before", None, *words], dtype=pl.String)[2:],
    "pandas": lambda words: pd.Series(pa.array(words, pa.string()), dtype="string[pyarrow]"),
}


@pytest.fixture(params=HOLDERS)
def hold(request):
    return HOLDERS[request.param]


def near_twins(rng, count):
    """Of every length around a word's and two words', and often apart by one letter."""
    return [
        "".join(rng.choices("a\0\xe9\U0001f41f", [30, 1, 1, 1], k=rng.randint(1, 27))) for _ in range(count)
    ]


@pytest.mark.parametrize(("different", "rows"), [(1, 0), (1, 1), (3, 70), (500, 600), (9000, 20_000)])
def test_the_results_are_a_lists(hold, different, rows):
    rng = random.Random(rows)
    words = near_twins(rng, different)
    us, vs = rng.choices(words, k=rows), rng.choices(words, k=rows)
    graph, model = Components(hold(us), hold(vs), keys=words[:2]), Components(us, vs, keys=words[:2])
    assert graph == model
    assert Components(hold(us), vs, keys=words[:2]) == Components(us, hold(vs), keys=words[:2]) == model

    unions, listed = KeyedDSU(words[:2]), KeyedDSU(words[:2])
    unions.union_many(hold(us), hold(vs))
    listed.union_many(us, vs)
    assert (list(unions), unions.groups(rows // 9)) == (list(listed), listed.groups(rows // 9))
    assert unions.find_many(hold(vs), rows // 9).tolist() == listed.find_many(vs, rows // 9).tolist()

    nodes = list(dict.fromkeys(words))
    tree = Forest(nodes, [nodes[(row - 1) // 2] if row else None for row in range(len(nodes))])
    assert tree.lca_many(hold(us), hold(vs)).tolist() == tree.lca_many(us, vs).tolist()


def test_errors_name_the_first_row_at_fault(hold):
    graph = Components(["a", "b"], ["b", "c"])
    with pytest.raises(KeyError, match="x") as caught:
        graph.connected_many(hold(["a", "a", "a", "y"]), hold(["b", "b", "x", "x"]))
    assert caught.value.__notes__ == ["vs[2] is not known: add it first, or drop such rows"]
    with pytest.raises(KeyError, match=r"'a'.*'c'"):
        graph.remove_edges(hold(["a", "b", "a"]), hold(["b", "c", "c"]))
    for missing in "", None:
        with pytest.raises(ValueError, match=r"us\[2\] is missing"):
            graph.add_edges(hold(["d", "d", missing, missing]), hold(["e"] * 4))
    assert graph == Components(["a", "b"], ["b", "c"])


@pytest.mark.parametrize(("kind", "edit"), [(Components, "add_edges"), (KeyedDSU, "union_many")])
def test_a_batch_that_runs_out_of_memory_changes_nothing(kind, edit, monkeypatch):
    """The columns are opened beforehand, since the interpreter can lose a failure inside narwhals."""
    us, vs = pa.array([f"key {row % 20}" for row in range(50)]), pa.array(["old", "new"] * 25)
    opened = {"us": tables.plain_column(us, "us", False), "vs": tables.plain_column(vs, "vs", False)}
    monkeypatch.setattr(tables, "plain_column", lambda source, name, may_be_masked: opened[name])
    assert check_every_failure(
        lambda: kind(keys=["old"]), lambda keyed: getattr(keyed, edit)(us, vs), kind.groups
    )


@pytest.mark.parametrize("offsets", [[0, 3, 1, 4], [0, -5, 2, 4], [0, 2**31 - 1, 2, 4]])
def test_damaged_offsets_are_refused(offsets):
    buffers = [None, pa.py_buffer(np.array(offsets, "i4")), pa.py_buffer(b"abcd")]
    with pytest.raises(ValueError, match="damaged"):
        Components(pa.Array.from_buffers(pa.string(), 3, buffers), [1, 2, 3])


def test_a_library_that_fails_is_quoted(monkeypatch):
    message = ctypes.create_string_buffer(b"the disk is gone")
    fail = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_void_p)(lambda *_: 5)
    explain = ctypes.CFUNCTYPE(ctypes.c_void_p, ctypes.c_void_p)(lambda _: ctypes.addressof(message))
    stream = (ctypes.c_void_p * 5)(*(ctypes.cast(call, ctypes.c_void_p) for call in (fail, fail, explain)))
    signature = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.c_char_p, ctypes.c_void_p)
    capsule_name = b"arrow_array_stream"

    class Failing(list):
        def __arrow_c_stream__(self, schema):
            return signature(("PyCapsule_New", ctypes.pythonapi))(stream, capsule_name, None)

    monkeypatch.setattr(tables, "plain_column", lambda *_: tables._InArrow(Failing("a"), "text"))
    with pytest.raises(ValueError, match="holds keys could not hand it over: the disk is gone"):
        KeyedDSU(pa.array(["a"]))


def test_too_many_rows_are_refused_before_any_is_read():
    column = pa.chunked_array([pa.array(["a"] * 2**16)] * 2**15)
    for call in Components, KeyedDSU().union_many:
        with pytest.raises(OverflowError, match="past the limit"):
            call(column, column)


@pytest.mark.parametrize("stand_in", [MagicMock(), None])
def test_a_stand_in_for_pyarrow_is_ignored(stand_in, monkeypatch):
    words = [np.str_("b"), np.array("a")]
    monkeypatch.setitem(sys.modules, "pyarrow", stand_in)
    assert KeyedDSU(range(2)).find_many(range(2)).tolist() == [0, 1]
    assert KeyedDSU(["a", "b"]).find_many(words).tolist() == ["b", "a"]


def test_an_extension_type_is_not_taken_at_its_word():
    class Named(pa.ExtensionType):
        def __init__(self):
            super().__init__(pa.large_string(), "named")

        def __arrow_ext_serialize__(self):
            return b""

        @classmethod
        def __arrow_ext_deserialize__(cls, storage, serialized):
            return cls()

        def __str__(self):
            return "string"

    column = pa.chunked_array([Named().wrap_array(pa.array(["a", "b"], pa.large_string()))])
    assert KeyedDSU(["a", "b"]).find_many(column).tolist() == ["a", "b"]


def test_text_that_is_not_utf_8_is_no_id():
    column = pa.array([b"\xff", b"a"]).view(pa.string())
    with pytest.raises(UnicodeDecodeError):
        Components(column, [1, 2])
    with pytest.raises(UnicodeDecodeError):
        KeyedDSU(column)
