"""Code as users write it. mypy checks it, and test_typical_use.py runs it."""

from typing import assert_type

import numpy as np
from numpy.typing import NDArray

from herring import (
    Components,
    Cursor,
    FloatTreap,
    Forest,
    Handle,
    ImplicitTreap,
    IntTreap,
    SortedTreap,
    WeightedTreap,
)

text = WeightedTreap("one\ntwo", weight=lambda letter: letter == "\n")
line: int = text.sum(0, 5)
heights = WeightedTreap([1.5, 2.0], weight=float)
offset: float = heights.sum()

mark = text.handle(0)
stored: Handle[str] = mark
caret = assert_type(text.cursor(0), Cursor[str])
letter = assert_type(mark.value, str)
marks: list[Handle] = [mark, ImplicitTreap([1]).handle(0)]
if (owner := mark.owner) is not None:
    line = owner.bisect_sum(0)

counts = IntTreap(np.arange(3))
counts.append(np.int64(3))
counts.insert(0, np.uint8(3))
counts[0] = np.int64(4)
counts[np.int64(1)] += 1
counts[1:2] = np.arange(2)
counts[[0, 1]] = 5
counts.remove(np.int64(5))
first = assert_type(counts[np.int64(0)], int)
some = assert_type(counts[[0, 1]], NDArray[np.int64])
rest = assert_type(counts[1:], IntTreap)

priorities = FloatTreap([1, 2.5, np.float32(3)])
drawn = priorities.bisect_sum_many(np.array([0.5, 0.25]) * priorities.sum())
priorities[drawn] = assert_type(priorities[drawn], NDArray[np.float64]) / 2
priorities.append(np.float32(1))

board = SortedTreap([(70, "bo"), (95, "ann")], key=lambda entry: -entry[0])
board += [(80, "cy")]
podium = assert_type(board[:3], list[tuple[int, str]])
winner = assert_type(next(board.irange_key(max_key=-90)), tuple[int, str])

staff = Forest(["ann", "bo"], [None, "ann"], values=[5, 7])
payroll: int = staff.sum("ann")
steps: int | None = staff.distance("ann", "bo")
bosses = assert_type(staff.spanned(staff.leaves()), Forest[str])
totals = staff.rollup(["bo"], [1.5], how="max")["value"]

people = Components(["a", "b"], ["b", "c"], [0.9, 0.5], descending=True)
name = assert_type(people.constrained(apart=(["a"], ["c"])).label("b", at=0.7), str)
households = assert_type(Components.from_groups(["x", "x"], [1, 2]), Components[int])


def mistakes() -> None:
    """An ignore that is not needed is an error too."""
    counts.append(0.5)  # type: ignore[arg-type]
    board.add("di")  # type: ignore[arg-type]
    text.append(1)  # type: ignore[arg-type]
    staff.rollup(["bo"], [1], "mean")  # type: ignore[arg-type]
