"""CPython's own tests of `list`, where the standard library has them."""

import pytest

from herring import ImplicitTreap

list_tests = pytest.importorskip("test.list_tests")
looks_for_list = pytest.mark.skip(reason="looks for the word 'list', or a list's repr")


@pytest.mark.usefixtures("tiny_blocks")
class TestAsList(list_tests.CommonTest):
    type2test = ImplicitTreap

    @looks_for_list
    def test_getitem_error(self): ...

    @looks_for_list
    def test_setitem_error(self): ...

    @looks_for_list
    def test_repr(self): ...

    def test_setitem(self):
        self.assertRaisesRegex = lambda error, _: self.assertRaises(error)  # its pattern has the word too
        super().test_setitem()

    def test_reverse(self):
        """Its last line expects reverse(42) to be a TypeError, but here 42 is the start of a range."""
        with pytest.raises(IndexError, match="start 42"):
            super().test_reverse()


def test_a_subclass_with_its_own_addition_still_extends_in_place():
    class Summable(ImplicitTreap):
        def __radd__(self, other):
            return self

    seq = same = Summable([1])
    seq += (2,)
    assert seq is same and seq == [1, 2]
