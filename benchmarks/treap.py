"""The treaps against list, NumPy, ropey-py, pyrsistent and SortedList."""

import sys
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import Any

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
from pyrsistent import pvector
from ropey_py import Rope
from sortedcontainers import SortedList

from benchmarks.measure import Comparison, Entrant, Footprint, Scaling, calling, draws, spans
from herring import FloatTreap, ImplicitTreap, IntTreap, WeightedTreap

TARGET_SIZES = [10**6]
CALLS, SLOW_CALLS = 200_000, 300


class Pieces:
    """A sequence as views of arrays, which checks long runs of edits sooner than a list can."""

    def __init__(self, elements: Any) -> None:
        self.pieces = [np.array(elements)]

    def cut(self, *indices: int) -> list[int]:
        """For ascending indices, the number of the piece that begins at each."""
        if len(self.pieces) > 300:
            self.pieces = [np.concatenate(self.pieces)]
        numbers = []
        for index in indices:
            starts = [0, *accumulate(map(len, self.pieces[:-1]))]
            number = bisect_right(starts, index) - 1
            piece, offset = self.pieces[number], index - starts[number]
            self.pieces[number : number + 1] = piece[:offset], piece[offset:]
            numbers.append(number + 1)
        return numbers

    def insert(self, index: int, element: object) -> None:
        [number] = self.cut(index)
        self.pieces.insert(number, np.array([element]))

    def __delitem__(self, index: int) -> None:
        first, last = self.cut(index, index + 1)
        del self.pieces[first:last]

    def reverse(self, start: int, stop: int) -> None:
        first, last = self.cut(start, stop)
        self.pieces[first:last] = [piece[::-1] for piece in reversed(self.pieces[first:last])]


def by_pieces(elements: Any, run: Callable[[Any, int], None], calls: int) -> list[Any]:
    run(model := Pieces(elements), calls)
    return np.concatenate(model.pieces).tolist()


def listed(sequence: Any, _: object) -> list[Any]:
    return list(sequence)


def edit(places: list[tuple[int, int]], element: object, sequence: Any, calls: int) -> None:
    """An insertion and a deletion are two calls."""
    for added, removed in places[: calls // 2]:
        sequence.insert(added, element)
        del sequence[removed]


def edit_rope(places: list[tuple[int, int]], rope: Rope, calls: int) -> None:
    for added, removed in places[: calls // 2]:
        rope.insert(added, "x")
        rope.remove(removed, removed + 1)


def insert(indices: list[int], sequence: Any, calls: int) -> None:
    for index in indices[:calls]:
        sequence.insert(index, "x")


def read(indices: list[int], sequence: Any, calls: int) -> list[Any]:
    return [sequence[index] for index in indices[:calls]]


def append(sequence: Any, calls: int) -> None:
    for number in range(calls):
        sequence.append(number)


def iterate(sequence: Any, _: int) -> Any:
    for element in sequence:  # noqa: B007
        pass
    return element


def reverse(ranges: list[tuple[int, int]], sequence: Any, calls: int) -> None:
    for start, stop in ranges[:calls]:
        sequence.reverse(start, stop)


def reverse_slices(ranges: list[tuple[int, int]], array: Any, calls: int) -> None:
    for start, stop in ranges[:calls]:
        array[start:stop] = array[start:stop][::-1]


def random_places(size: int) -> list[tuple[int, int]]:
    return list(zip(draws(CALLS // 2, size, 1), draws(CALLS // 2, size, 2), strict=True))


def list_comparisons(size: int) -> Iterator[Comparison]:
    text, places = "".join(chr(97 + code) for code in draws(size, 26, 3)), random_places(size)
    ours = Entrant("herring", partial(ImplicitTreap, text), partial(edit, places, "x"), CALLS, listed)
    rope = Entrant("ropey-py", partial(Rope, text), partial(edit_rope, places), CALLS)
    rope = replace(rope, answer=lambda got, _: list(got.as_str()))
    yield Comparison("insert or delete", ours, rope, 1)
    yield Comparison(
        "insert or delete",
        ours,
        replace(ours, name="list", prepare=partial(list, text), calls=600),
        expected=partial(by_pieces, list(text), ours.run, CALLS),
    )
    inserting = partial(insert, draws(CALLS, size, 1))
    yield Comparison(
        "the first 200,000 insertions", replace(ours, run=inserting), replace(rope, run=inserting), 1
    )

    numbers = list(range(size))
    for work, run, calls in (
        ("`seq[i]`", partial(read, draws(CALLS, size, 4)), CALLS),
        ("iteration", iterate, size),
    ):
        ours = Entrant("herring", partial(ImplicitTreap, numbers), run, calls)
        yield Comparison(work, ours, replace(ours, name="list", prepare=numbers.copy), 1 / 3)
    ours = Entrant("herring", ImplicitTreap, append, size, listed)
    yield Comparison("`append`", ours, replace(ours, name="list", prepare=list), 1 / 3)


def aggregating(array: Any, method: str) -> Callable[[int, int], Any]:
    reduce = getattr(np.ndarray, method)
    return lambda start, stop: reduce(array[start:stop])


def range_comparisons(size: int) -> Iterator[Comparison]:
    array, ranges = np.array(draws(size, 10**9, 5)), spans(50_000, size, 6)
    yield Comparison(
        "`reverse` of a range",
        Entrant(
            "herring", partial(ImplicitTreap, array.tolist()), partial(reverse, ranges), len(ranges), listed
        ),
        Entrant("NumPy", array.copy, partial(reverse_slices, ranges), SLOW_CALLS, listed),
        60,
        partial(by_pieces, array, partial(reverse, ranges), len(ranges)),
    )
    for method, target in ("sum", 50), ("min", 30), ("max", 30):
        columns = list(zip(*ranges, strict=True))
        ours = calling("herring", lambda name=method: getattr(IntTreap(array), name), *columns)
        rival = replace(calling("NumPy", partial(aggregating, array, method), *columns), calls=SLOW_CALLS)
        yield Comparison(f"`IntTreap.{method}` of a range", ours, rival, target)


def reversals_and_sums() -> Comparison:
    array, ranges = np.array(draws(200_000, 10**9, 5)), spans(50_000, 200_000, 6)
    rounds = list(zip(ranges[::2], ranges[1::2], strict=True))

    def on_treap(sequence: IntTreap, calls: int) -> list[int]:
        sums = []
        for (start, stop), (first, last) in rounds[: calls // 2]:
            sequence.reverse(start, stop)
            sums.append(sequence.sum(first, last))
        return sums

    def on_array(array: Any, calls: int) -> list[int]:
        sums = []
        for (start, stop), (first, last) in rounds[: calls // 2]:
            array[start:stop] = array[start:stop][::-1]
            sums.append(array[first:last].sum())
        return sums

    return Comparison(
        "`reverse` and `sum` in turn, on 200,000 integers",
        Entrant("herring", partial(IntTreap, array), on_treap, len(ranges)),
        Entrant("NumPy", array.copy, on_array, 2000),
    )


def assign(places: list[tuple[int, Any]], sequence: Any, calls: int) -> None:
    for index, value in places[:calls]:
        sequence[index] = value


def bisect_sums(totals: list[Any], sequence: Any, calls: int) -> list[int]:
    return [sequence.bisect_sum(total) for total in totals[:calls]]


def summed(kind: Any, elements: Any) -> Any:
    """A treap whose summaries have been worked out."""
    sequence = kind(elements)
    sequence.sum()
    return sequence


def float_comparisons(size: int) -> Iterator[Comparison]:
    """Both hold the same whole numbers, small enough that sums of floats are exact."""
    array, ranges = np.array(draws(size, 10**6, 5)), spans(50_000, size, 6)
    totals, places = draws(50_000, int(array.sum()), 7), random_places(size)

    def entrants(kind: Any, number: Any) -> Iterator[tuple[str, Entrant]]:
        name, prepare = f"`{kind.__name__}`", partial(summed, kind, array)
        for method in "sum", "min":
            bound = lambda method=method: getattr(prepare(), method)  # noqa: E731
            yield f".{method}` of a range", calling(name, bound, *zip(*ranges, strict=True))
        yield (
            ".bisect_sum`",
            Entrant(name, prepare, partial(bisect_sums, [*map(number, totals)]), len(totals)),
        )
        values = [(index, number(value)) for index, value in places]
        yield "` assignment", Entrant(name, prepare, partial(assign, values), len(values), listed)

    for (work, ours), (_, rival) in zip(entrants(FloatTreap, float), entrants(IntTreap, int), strict=True):
        yield Comparison(f"`FloatTreap{work}", ours, rival, 1 / 1.2)


def order_comparisons(size: int) -> Iterator[Comparison]:
    array, ranges = np.array(draws(size, 10**9, 5)), spans(50_000, size, 6)
    yield Comparison(
        "`IntTreap.argmin` of a range",
        calling("herring", lambda: summed(IntTreap, array).argmin, *zip(*ranges, strict=True)),
        calling("`IntTreap.min`", lambda: summed(IntTreap, array).min, *zip(*ranges, strict=True)),
        1 / 2,
        lambda: [start + array[start:stop].argmin() for start, stop in ranges],
    )
    ordered, added = sorted(array.tolist()), draws(50_000, 10**9, 8)

    def on_treap(sequence: IntTreap, calls: int) -> None:
        for number in added[:calls]:
            sequence.insert(sequence.bisect_right(number), number)

    def on_sorted_list(sequence: SortedList, calls: int) -> None:
        for number in added[:calls]:
            sequence.add(number)

    yield Comparison(
        "`insert(bisect_right(x), x)`",
        Entrant("herring", partial(IntTreap, ordered), on_treap, len(added), listed),
        Entrant("`SortedList.add`", partial(SortedList, ordered), on_sorted_list, len(added), listed),
        1.5,
    )


def two_opt() -> Comparison:
    """Reverses the stretch of a tour between two cities that are given by name."""
    cities = 100_000
    moves = list(zip(draws(50_000, cities, 7), draws(50_000, cities, 8), strict=True))

    def with_handles() -> tuple[Any, ...]:
        tour = ImplicitTreap(range(cities))
        return tour, [tour.handle(city) for city in range(cities)]

    def on_treap(state: tuple[Any, ...], calls: int) -> None:
        tour, handles = state
        for first, second in moves[:calls]:
            start, end = tour.position(handles[first]), tour.position(handles[second])
            if start > end:
                start, end = end, start
            tour.reverse(start, end + 1)

    def on_arrays(state: tuple[Any, ...], calls: int) -> None:
        tour, positions, counting = state
        for first, second in moves[:calls]:
            start, end = positions[first], positions[second]
            if start > end:
                start, end = end, start
            tour[start : end + 1] = tour[start : end + 1][::-1]
            positions[tour[start : end + 1]] = counting[start : end + 1]

    ours = Entrant("herring", with_handles, on_treap, len(moves), lambda state, _: list(state[0]))
    rival = Entrant("NumPy", lambda: [np.arange(cities) for _ in range(3)], on_arrays, 2000, ours.answer)
    return Comparison("a 2-opt move on 100,000 cities", ours, rival, 10)


def column_comparisons(size: int) -> Iterator[Comparison]:
    numbers = np.random.default_rng(1).integers(size, size=size)

    def building(name: str, column: Any) -> Entrant:
        return Entrant(name, list, lambda *_: IntTreap(column), 1, lambda _, treap: list(treap))

    columns = {
        "pandas": pd.Series(numbers),
        "pandas' `Int64`": pd.Series(numbers, dtype="Int64"),
        "polars": pl.Series(numbers),
        "Arrow": pa.array(numbers),
    }
    for name, column in columns.items():
        ours, rival = building("herring", column), building("the same from NumPy", numbers)
        yield Comparison(f"an `IntTreap` from {name}", ours, rival, 1 / 1.5)


def old_versions(size: int) -> Comparison:
    numbers, places = list(range(size)), draws(10_000, size, 1)

    def on_treap(versions: list[Any], calls: int) -> None:
        for place in places[:calls]:
            versions.append(versions[-1].copy())
            versions[-1][place] = -1

    def on_vector(versions: list[Any], calls: int) -> None:
        for place in places[:calls]:
            versions.append(versions[-1].set(place, -1))

    def first_and_last(versions: list[Any], _: object) -> list[Any]:
        return [*versions[0], *versions[-1]]

    return Comparison(
        "set an element, and keep the old version",
        Entrant("herring", lambda: [IntTreap(numbers)], on_treap, 10, first_and_last),
        Entrant("pyrsistent", lambda: [pvector(numbers)], on_vector, len(places), first_and_last),
    )


def loading_comparisons(size: int) -> Iterator[Comparison]:
    text = "".join("abcdefghijklmnopqrstuvwxyz    \n"[code] for code in draws(size, 31, 3))
    rival = Entrant("ropey-py", list, lambda *_: Rope(text), 1, lambda _, rope: rope.as_str())
    for unit, load in (
        ("characters", lambda *_: ImplicitTreap(text)),
        ("lines", lambda *_: WeightedTreap(text.splitlines(keepends=True), weight=len)),
    ):
        ours = Entrant("herring", list, load, 1, lambda _, treap: "".join(treap))
        yield Comparison(f"loading a text as {unit}", ours, rival)


def comparisons(size: int) -> Iterator[Comparison]:
    yield from list_comparisons(size)
    yield from range_comparisons(size)
    yield from float_comparisons(size)
    yield from order_comparisons(size)
    yield from column_comparisons(size)
    yield old_versions(size)
    yield from loading_comparisons(size)


def footprints(size: int) -> Iterator[Footprint]:
    for kind in ImplicitTreap, IntTreap:
        sequence = kind(range(size))
        yield Footprint(f"`{kind.__name__}` as built", sys.getsizeof(sequence) / size, 11)
        for start, stop in spans(333_334, size, 9):
            sequence.insert(start, 0)
            del sequence[size - stop]
            sequence.reverse(start, stop)
        yield Footprint(f"`{kind.__name__}` after a million edits", sys.getsizeof(sequence) / size, 18)
    yield Footprint("`WeightedTreap` as built", sys.getsizeof(WeightedTreap(range(size), weight=abs)) / size)


def scalings(size: int) -> Iterator[Scaling]:
    places, ranges = random_places(size), spans(50_000, size, 6)
    array = np.arange(size)

    for work, calls, run in (
        ("insert or delete", CALLS, partial(edit, places, 0)),
        ("`reverse` of a range", len(ranges), partial(reverse, ranges)),
    ):
        entrant = Entrant("herring", partial(IntTreap, array), run, calls, listed)
        yield Scaling(work, "log n", entrant, partial(by_pieces, array, run))
    sums = calling("herring", lambda: IntTreap(array).sum, *zip(*ranges, strict=True))
    yield Scaling(
        "`IntTreap.sum` of a range",
        "log n",
        sums,
        lambda calls: [(start + stop - 1) * (stop - start) // 2 for start, stop in ranges[:calls]],
    )
