"""Lists with O(log n) edits, reversal and stable handles."""

from _collections_abc import MutableSequence  # collections.abc takes longer to import than herring

from herring._core.sequence.numbers import IntTreapCore
from herring._core.sequence.objects import ObjectTreapCore
from herring._core.sequence.shared import Handle
from herring._core.sequence.treap import TreapCore
from herring._stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import TypeVar

    _Element = TypeVar("_Element")

__all__ = ["Handle", "ImplicitTreap", "IntTreap"]


class ImplicitTreap(ObjectTreapCore["_Element"], Stored):
    """A mutable sequence that behaves as `list` does, with O(log n) edits anywhere.

    >>> seq = ImplicitTreap("abcde")
    >>> mark = seq.handle(1)
    >>> seq.reverse(0, 4)
    >>> seq, seq.position(mark)
    (ImplicitTreap(['d', 'c', 'b', 'a', 'e']), 2)
    """

    __slots__ = ("__weakref__",)
    _plain_copy = TreapCore.copy


class IntTreap(IntTreapCore, Stored):
    """The same sequence over unboxed 64-bit integers, with sums, extremes and range updates.

    >>> seq = IntTreap([3, 1, 4, 1, 5])
    >>> seq.add(0, 2, 10)
    >>> seq.sum(1, 4), seq.max(), seq.bisect_sum(24)
    (16, 13, 2)
    """

    __slots__ = ("__weakref__",)
    _plain_copy = TreapCore.copy


MutableSequence.register(ImplicitTreap)
MutableSequence.register(IntTreap)
