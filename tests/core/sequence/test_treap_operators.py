"""With an operand from another library, each operator does to a treap what it does to a list."""

import operator
import warnings
from collections import UserList
from functools import partial

import numpy as np
import pytest

from herring import FloatTreap, ImplicitTreap, IntTreap, WeightedTreap


class Subclass(IntTreap):
    pass


KINDS = {
    "objects": ImplicitTreap,
    "weighted": partial(WeightedTreap, weight=abs),
    "integers": IntTreap,
    "floats": FloatTreap,
    "subclass": Subclass,
}
OPERANDS = {
    "numpy": [
        *("lib.int64(2)", "lib.int64(-1)", "lib.uint8(2)", "lib.float64(0.5)", "lib.float32(2)", "lib.True_"),
        *("lib.array(2)", "lib.array(0.5)", "lib.array([2])", "lib.array([1, 10])", "lib.array([0.5, 2.0])"),
        *("lib.array([1, 2, 3])", "lib.array([True, False])", "lib.array([[1, 2], [3, 4]])", "lib.array([])"),
    ],
    "pandas": [
        "lib.Series([1, 10])",
        "lib.Series([0.5, 2.0])",
        "lib.Series([1, 2, 3])",
        "lib.Index([1, 10])",
    ],
    "polars": ["lib.Series([1, 10])", "lib.Series([0.5, 2.0])", "lib.Series([1, 2, 3])", "lib.Series([2])"],
    "builtins": ["2", "True", "0.5", "None", "2**64", "-(2**64)"],
}
OPERATORS = ["add", "iadd", "mul", "imul", "sub", "isub", "truediv", "eq", "ne", "lt", "le", "gt", "ge"]


def described(result, seq):
    """A treap and a list are described alike."""
    if isinstance(result, type(seq)):
        return "the same sequence" if result is seq else "a new sequence", list(result)
    return type(result), repr(result)


def outcome(call, seq, operand):
    with warnings.catch_warnings(action="ignore"):
        try:
            result = described(call(seq, operand), seq)
        except BaseException as error:  # old polars panics if the lengths differ, and that is no Exception
            result = type(error)
    return result, list(seq), repr(operand)


def reflected(call):
    return lambda seq, operand: call(operand, seq)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("library", OPERANDS)
def test_operators_do_what_a_lists_do(kind, library):
    names = {"lib": pytest.importorskip(library)}
    calls = {name: getattr(operator, name) for name in OPERATORS}
    calls |= {f"reflected {name}": reflected(call) for name, call in calls.items()}
    found, expected = {}, {}
    for operand in OPERANDS[library]:
        for name, call in calls.items():
            seq = KINDS[kind]([1, 2])
            expected[name, operand] = outcome(call, list(seq), eval(operand, names))
            found[name, operand] = outcome(call, seq, eval(operand, names))
    assert found == expected


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("library", ["numpy", "pandas", "polars"])
@pytest.mark.parametrize("call", [operator.iadd, operator.imul])
def test_an_operator_on_a_slice_works_on_each_element(kind, library, call):
    def update(seq, operand):
        seq[0:2] = call(seq[0:2], operand)

    lib, seq = pytest.importorskip(library), KINDS[kind]([1, 2, 3, 4])
    operand = np.array([10, 20]) if lib is np else lib.Series([10, 20])
    assert outcome(update, list(seq), operand) == outcome(update, seq, operand)


@pytest.mark.parametrize(("items", "dtype"), [([1, 2], object), (["a", "b"], object), (["a", "b"], "string")])
@pytest.mark.parametrize("call", [operator.eq, operator.ne, operator.le])
def test_a_treap_is_compared_with_each_object_of_a_series(items, dtype, call):
    series = pytest.importorskip("pandas").Series(items, dtype=dtype)
    assert outcome(call, ImplicitTreap(items), series) == outcome(call, items, series)


@pytest.mark.parametrize("kind", KINDS)
def test_the_other_operand_is_asked_first(kind):
    seq = KINDS[kind]([1])
    assert type(operator.iadd(seq, UserList([2]))) is type(operator.iadd([1], UserList([2])))
    assert seq == [1]


def test_a_subclass_can_override_an_operator():
    class Doubling(IntTreap):
        def __iadd__(self, items):
            return super().__iadd__(items * 2)

    assert operator.iadd(Doubling([1]), [2]) == [1, 2, 2]


@pytest.mark.parametrize("name", ["__add__", "__iadd__", "__mul__", "__rmul__", "__imul__"])
def test_an_operator_refuses_to_be_called_on_what_is_no_treap(name):
    with pytest.raises(TypeError):
        getattr(IntTreap, name)([1], [1] if "add" in name else 2)
