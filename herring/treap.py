"""Lists with O(log n) edits, reversal and stable handles."""

from _collections_abc import MutableSequence  # collections.abc takes longer to import than herring
from _thread import get_ident

from herring._core.sequence.cursor import Cursor, place_cursor
from herring._core.sequence.numbers import FloatTreapCore, IntTreapCore
from herring._core.sequence.objects import ObjectTreapCore, WeightedTreapCore
from herring._core.sequence.shared import Handle
from herring._core.sequence.sorted_treap import SortedTreapCore
from herring._core.sequence.treap import TreapCore
from herring._stored import Stored

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, Literal, NoReturn, Self, SupportsIndex, TypeVar

    _Element = TypeVar("_Element")

__all__ = ["Cursor", "FloatTreap", "Handle", "ImplicitTreap", "IntTreap", "SortedTreap", "WeightedTreap"]

_SHOWN = 20
# Each treap whose repr is under way, with the thread that asked, since a treap may contain itself.
_being_shown: set[tuple[int, int]] = set()


def _listed(treap: "Any", core: "Any", count: int) -> str | None:
    """None within the treap's own repr. Reads through the compiled class, whatever a subclass overrides."""
    visit = id(treap), get_ident()
    if visit in _being_shown:
        return None
    try:
        _being_shown.add(visit)
        first = zip(range(count), core.__iter__(treap), strict=False)
        return ", ".join([repr(element) for _, element in first])
    finally:
        _being_shown.discard(visit)


class _Treap(Stored):
    """What every treap that is edited by position adds to its compiled class."""

    __slots__ = ()

    def _plain_copy(self: "Any") -> "Any":
        return TreapCore.copy(self)

    def __repr__(self: "Any") -> str:
        name, size = type(self).__name__, TreapCore.__len__(self)
        shown = _listed(self, TreapCore, min(size, _SHOWN))
        if shown is None:
            return f"{name}([...])"
        return f"<{name} of {size} elements: [{shown}, ...]>" if size > _SHOWN else f"{name}([{shown}])"

    def cursor(
        self: "Iterable[_Element]", index: "SupportsIndex", *, gravity: "Literal['left', 'right']" = "right"
    ) -> "Cursor[_Element]":
        """A place between elements that moves with the edits around it. O(log c), among c cursors.

        >>> text = ImplicitTreap("ac")
        >>> before, after = text.cursor(1, gravity="left"), text.cursor(1)
        >>> text.insert(1, "b")
        >>> before.index, after.index
        (1, 2)
        """
        return place_cursor(self, index, gravity)


def _array_that_fits(numbers: "list[Any]", dtype: "Any") -> "Any":
    """A cast wraps around where this raises, and so does NumPy 1 when it reads a list."""
    import numpy

    if numbers and numpy.dtype(dtype).kind in "iu":
        limits = numpy.iinfo(dtype)
        for extreme in min(numbers), max(numbers):
            if not limits.min <= int(extreme) <= limits.max:
                raise OverflowError(f"{extreme} does not fit in {limits.dtype}")
    return numpy.array(numbers, dtype)


class _NumberTreap(_Treap):
    __slots__ = ()
    _dtype: str

    def __array__(self: "Any", dtype: "Any" = None, copy: bool | None = None) -> "Any":
        """A copy for NumPy, made without boxing the elements. O(n)."""
        import numpy

        if copy is False:
            raise ValueError("a treap's elements do not lie in one array, so NumPy must copy them")
        is_wide = dtype is None or numpy.dtype(dtype) in (self._dtype, "float64")
        if not is_wide or type(self).__iter__ is not TreapCore.__iter__:
            return _array_that_fits(list(self), dtype)
        return numpy.asarray(numpy.frombuffer(self._native_bytes(), self._dtype), dtype)


class ImplicitTreap(ObjectTreapCore["_Element"], _Treap):
    """A mutable sequence that behaves as `list` does, with O(log n) edits anywhere.

    >>> seq = ImplicitTreap("abcde")
    >>> mark = seq.handle(1)
    >>> seq.reverse(0, 4)
    >>> seq, seq.position(mark)
    (ImplicitTreap(['d', 'c', 'b', 'a', 'e']), 2)
    """

    __slots__ = ("__weakref__",)


class WeightedTreap(WeightedTreapCore["_Element"], ImplicitTreap["_Element"]):
    """An ImplicitTreap that keeps `weight(item)` beside each item, and sums and searches the weights.

    >>> words = WeightedTreap(["one", "fish"], weight=len)
    >>> words.insert(1, "red")
    >>> words.sum(), words.weight(2), words[words.bisect_sum(4)]
    (10, 4, 'red')
    """

    __slots__ = ()


class IntTreap(IntTreapCore, _NumberTreap):
    """A list of 64-bit integers with O(log n) edits, and sums, extremes and updates of any range.

    >>> seq = IntTreap([3, 1, 4, 1, 5])
    >>> seq.add(0, 2, 10)
    >>> seq.sum(1, 4), seq.max(), seq.bisect_sum(24)
    (16, 13, 2)

    A subscript may be a list or a column of positions, at O(log n) each. Where one repeats, the last wins.

    >>> seq[[0, -1]] = 7, 8
    >>> seq[[4, 0, 1]].tolist()
    [8, 7, 11]
    """

    __slots__ = ("__weakref__",)
    _dtype = "int64"


class FloatTreap(FloatTreapCore, _NumberTreap):
    """A list of finite floats with O(log n) edits, and sums, extremes and fills of any range.

    As in an IntTreap, a subscript may be a list or a column of positions.

    >>> heights = FloatTreap([20.5, 31.0, 20.5])
    >>> heights.sum(0, 2), heights.argmax(), heights.bisect_sum(60)
    (51.5, 1, 2)
    """

    __slots__ = ("__weakref__",)
    _dtype = "float64"


class SortedTreap(SortedTreapCore["_Element"], Stored):
    """A list that keeps itself sorted, with the calls of sortedcontainers' SortedList and SortedKeyList.

    >>> board = SortedTreap([(70, "bo"), (95, "ann")], key=lambda entry: -entry[0])
    >>> board.add((80, "cy"))
    >>> board[:2], board.index((70, "bo"))
    ([(95, 'ann'), (80, 'cy')], 2)

    Items with equal keys stay in the order of their arrival. A key must not change while it is stored.
    Loading a pickle or making a deep copy calls `key` again, before an object that holds the treap is whole.
    """

    __slots__ = ("__weakref__",)

    def _plain_copy(self) -> "Self":
        return SortedTreapCore.copy(self)

    def copy(self) -> "Self":
        """A shallow copy, with a subclass's attributes, made without comparing anything. O(n)."""
        return Stored.__copy__(self)

    def __repr__(self) -> str:
        shown = _listed(self, SortedTreapCore, SortedTreapCore.__len__(self))
        order = "" if self.key is None or shown is None else f", key={self.key!r}"
        return "..." if shown is None else f"{type(self).__name__}([{shown}]{order})"

    def __add__(self, other: "Iterable[_Element]") -> "Self":
        return SortedTreap.__iadd__(SortedTreap.copy(self), other)

    def __iadd__(self, other: "Iterable[_Element]") -> "Self":
        SortedTreapCore.update(self, other)
        return self

    def __mul__(self, num: "SupportsIndex") -> "Self":
        return SortedTreap.__imul__(SortedTreap.copy(self), num)

    def __imul__(self, num: "SupportsIndex") -> "Self":
        self._repeat(num)
        return self

    __radd__ = __add__
    __rmul__ = __mul__

    def append(self, value: object) -> "NoReturn":
        """Raises NotImplementedError, since an item's key decides its place. O(1)."""
        raise NotImplementedError("a SortedTreap decides where an item goes: use add(value)")

    def insert(self, index: object, value: object) -> "NoReturn":
        """Raises NotImplementedError, as `append` does. O(1)."""
        SortedTreap.append(self, value)

    def extend(self, values: object) -> "NoReturn":
        """Raises NotImplementedError, as `append` does. O(1)."""
        raise NotImplementedError("a SortedTreap decides where items go: use update(values)")

    def reverse(self) -> "NoReturn":
        """Raises NotImplementedError, since the keys always ascend. O(1)."""
        raise NotImplementedError("a SortedTreap is always in ascending order: use reversed(seq)")


MutableSequence.register(SortedTreap)
MutableSequence.register(ImplicitTreap)
MutableSequence.register(IntTreap)
MutableSequence.register(FloatTreap)
