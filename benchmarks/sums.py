"""Sums in a treap that keeps its shape, against sum trees of a fixed size; and in one that does not."""

import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from acl_cpp.fenwicktree import fenwick_tree
from starr import SumTreeArray

from benchmarks.measure import Comparison, Entrant, Footprint, draws, spans
from benchmarks.treap import summed
from herring import FloatTreap, IntTreap

TARGET_SIZES = [10**6]
ROWS, ROUNDS = 500_000, 100_000


def replay_comparison(size: int, batch: int) -> Comparison:
    """Both draw the same rows: with NumPy's global generator, and at a power of two, as starr needs."""
    rng, rounds = np.random.default_rng(4), ROWS // batch
    start, updates = rng.random(1 << size.bit_length()), rng.random((rounds, batch))

    def replay(draw: Any, buffer: Any, _: int) -> float:
        np.random.seed(1)
        seen = 0.0
        for priorities in updates:
            indices = draw(buffer)
            seen += buffer[indices].sum()
            buffer[indices] = priorities
        return seen

    def from_treap(buffer: FloatTreap) -> Any:
        return buffer.bisect_sum_many(np.random.rand(batch) * buffer.sum())

    from_starr = partial(SumTreeArray.sample, nsamples=batch)
    return Comparison(
        f"a replay buffer: draw {batch:,}, read and set them",
        Entrant("herring", partial(summed, FloatTreap, start), partial(replay, from_treap), rounds),
        Entrant("starr", partial(SumTreeArray, start), partial(replay, from_starr), rounds),
        1 / 0.8,
    )


def fenwick_comparison(size: int) -> Comparison:
    numbers = draws(size, 10**9, 1)
    rounds = list(zip(draws(ROUNDS, size, 2), draws(ROUNDS, 10**9, 3), spans(ROUNDS, size, 4), strict=True))

    def filled_tree() -> Any:
        tree = fenwick_tree(size)
        for index, number in enumerate(numbers):
            tree.add(index, number)
        return tree

    def on_treap(sequence: IntTreap, _: int) -> int:
        seen = 0
        for index, delta, (start, stop) in rounds:
            sequence[index] += delta
            seen ^= sequence.sum(start, stop)
        return seen

    def on_tree(tree: Any, _: int) -> int:
        seen = 0
        for index, delta, (start, stop) in rounds:
            tree.add(index, delta)
            seen ^= tree.sum(start, stop)
        return seen

    return Comparison(
        "add to one element, then a range's sum",
        Entrant("herring", partial(summed, IntTreap, numbers), on_treap, ROUNDS),
        Entrant("acl-cpp-python", filled_tree, on_tree, ROUNDS),
        1 / 2,
    )


def insertion_comparison(size: int, sums_between: int) -> Comparison:
    """Each insertion drops the index of sums. The rival's insertions come first, so it keeps its index."""
    numbers, ranges = np.array(draws(size, 10**9, 1)), spans(ROUNDS, size, 4)
    places = draws(ROUNDS // sums_between, size, 5)

    def mixed(sequence: IntTreap, _: int) -> None:
        for turn, place in enumerate(places):
            sequence.insert(place, turn)
            for start, stop in ranges[turn * sums_between : (turn + 1) * sums_between]:
                sequence.sum(start, stop)

    def apart(sequence: IntTreap, _: int) -> None:
        for turn, place in enumerate(places):
            sequence.insert(place, turn)
        for start, stop in ranges:
            sequence.sum(start, stop)

    ours = Entrant("herring", partial(summed, IntTreap, numbers), mixed, ROUNDS, lambda state, _: state.sum())
    rival = Entrant("the insertions first", ours.prepare, apart, ROUNDS, ours.answer)
    return Comparison(f"a range's sum, with an insertion after every {sums_between:,}", ours, rival)


def comparisons(size: int) -> Iterator[Comparison]:
    yield replay_comparison(size, 256)
    yield replay_comparison(size, 4096)
    yield fenwick_comparison(size)
    for sums_between in 1, 100, 5000:
        yield insertion_comparison(size, sums_between)


def footprints(size: int) -> Iterator[Footprint]:
    sequence = FloatTreap(np.ones(size))
    bare = sys.getsizeof(sequence)
    sequence.bisect_sum_many(np.arange(size))
    yield Footprint("the index of sums", (sys.getsizeof(sequence) - bare) / size, 4)
