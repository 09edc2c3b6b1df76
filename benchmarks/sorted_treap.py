"""SortedTreap against sortedcontainers, and against polars for rolling medians."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from random import Random
from string import ascii_lowercase
from typing import Any

import numpy as np
import polars as pl
from sortedcontainers import SortedList

from benchmarks.measure import Comparison, Entrant, Footprint, draws
from herring import SortedTreap

TARGET_SIZES = [1000, 10**6]
ROUNDS = 20_000


def word(rng: Random) -> str:
    return "".join(rng.choices(ascii_lowercase, k=12))


# Each with the speed-up that is aimed for in `add` and `remove`.
ITEMS: dict[str, tuple[Callable[[Random], Any], float]] = {
    "integers": (lambda rng: rng.randrange(10**9), 2),
    "random strings": (word, 2),
    "`(score, name)`": (lambda rng: (rng.randrange(10**4), word(rng)), 2),
    "strings that share 20 letters": (lambda rng: "https://example.org/" + word(rng), 1),
}


def add_and_remove(changes: list[tuple[Any, Any]], sequence: Any, calls: int) -> None:
    for added, removed in changes[: calls // 2]:
        sequence.add(added)
        sequence.remove(removed)


def rank_between_edits(changes: list[tuple[Any, Any]], indices: list[int], sequence: Any, calls: int) -> Any:
    found = []
    for (added, removed), index in zip(changes[: calls // 4], indices, strict=True):
        sequence.add(added)
        found.append(sequence.index(removed))
        sequence.remove(removed)
        found.append(sequence[index])
    return found


def look_up(values: list[Any], sequence: Any, calls: int) -> list[bool]:
    return [value in sequence for value in values[:calls]]


def read_ranges(bounds: list[tuple[Any, Any]], sequence: Any, calls: int) -> list[Any]:
    return [list(sequence.irange(least, most)) for least, most in bounds[:calls]]


def turnover(rng: Random, items: list[Any], draw: Callable[[Random], Any]) -> list[tuple[Any, Any]]:
    """Pairs of a new item and one that is there by then."""
    present, changes = items.copy(), []
    for place in draws(ROUNDS, len(items), 2):
        changes.append((draw(rng), present[place]))
        present[place] = changes[-1][0]
    return changes


def item_comparisons(size: int, name: str) -> Iterator[Comparison]:
    rng, (draw, target) = Random(1), ITEMS[name]
    items = [draw(rng) for _ in range(size)]
    changes, ordered, starts = turnover(rng, items, draw), sorted(items), draws(ROUNDS, size - 9, 3)
    kinds = {"herring": SortedTreap, "`SortedList`": SortedList}

    def race(work: str, run: Callable[[Any, int], Any], calls: int, target: float) -> Comparison:
        ours, rival = (
            Entrant(who, kind(items).copy, run, calls, lambda state, result: (list(state), result))
            for who, kind in kinds.items()
        )
        return Comparison(f"{work}, {name}", ours, rival, target)

    yield race("`add` and `remove`", partial(add_and_remove, changes), 2 * ROUNDS, target)
    ranking = partial(rank_between_edits, changes, starts)
    yield race("`index` and `seq[i]`, between edits", ranking, 4 * ROUNDS, 1 / 0.3)
    values = [value for change in changes for value in change]
    yield race("`in`", partial(look_up, values), len(values), 1)
    bounds = [(ordered[start], ordered[start + 9]) for start in starts]
    yield race("`irange` of ten", partial(read_ranges, bounds), ROUNDS, 1)
    ours, rival = (
        Entrant(who, list, lambda kept, _, kind=kind: kept.append(kind(items)), 1, lambda kept, _: kept[0][:])
        for who, kind in kinds.items()
    )
    yield Comparison(f"building from unsorted items, {name}", ours, rival, 1)


def rolling_medians(size: int, window: int = 101) -> Comparison:
    column = pl.Series(np.random.default_rng(1).random(size))

    def on_treap(numbers: list[float], _: int) -> list[float]:
        recent, medians = SortedTreap(numbers[: window - 1]), []
        for oldest, newest in zip(numbers, numbers[window - 1 :], strict=False):
            recent.add(newest)
            medians.append(recent[window // 2])
            recent.remove(oldest)
        return medians

    def on_polars(column: pl.Series, _: int) -> pl.Series:
        return column.rolling_median(window)

    return Comparison(
        f"a rolling median of {window}, for each row",
        Entrant("herring", column.to_list, on_treap, size),
        Entrant("polars", column.clone, on_polars, size, lambda _, medians: medians.drop_nulls().to_list()),
    )


def comparisons(size: int) -> Iterator[Comparison]:
    for name in ITEMS:
        yield from item_comparisons(size, name)
    yield rolling_medians(size)


def footprints(size: int) -> Iterator[Footprint]:
    yield Footprint("`SortedTreap` as built", sys.getsizeof(SortedTreap(range(size))) / size, 20)
    yield Footprint("the same with `key`", sys.getsizeof(SortedTreap(range(size), key=abs)) / size, 30)
