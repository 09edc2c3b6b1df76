"""Inputs for The Red Herring Fallacy. The size is both n and q, or their sums over the cases.

A broom is a long path, the handle, with many nodes hanging off its deep end, the bristles. A hoist
of the bristles moves each a single step and leaves the handle as deep as it was.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import sqrt

from herring.problems._generating import Dice, Row, Shapes

SHAPES = Shapes()
HOIST, SHIFT, ASK = 1, 2, 3


def _one_case(parents: list[int], query: Callable[[int], Row]) -> Iterator[Row]:
    n = len(parents)
    yield from ([1], [n, n], parents)
    yield from map(query, range(n))


def _deep_tree(dice: Dice, n: int, reach: int) -> list[int]:
    return [-1] + [max(1, node - dice.between(1, reach)) for node in range(2, n + 1)]


def _interleaved_paths(n: int, paths: int) -> list[int]:
    return [-1] + [max(1, node - paths) for node in range(2, n + 1)]


def _with_bristles(dice: Dice, handle: list[int], n: int) -> list[int]:
    """Fills up to `n` nodes with ones that hang off the handle's deepest twentieth."""
    end = len(handle)
    return handle + [dice.between(end - end // 20, end) for _ in range(n - end)]


def _broom(dice: Dice, n: int) -> list[int]:
    return _with_bristles(dice, _deep_tree(dice, n // 2, 1), n)


def _ask(dice: Dice, n: int) -> Row:
    return ASK, dice.between(1, n), dice.between(1, n)


def _most_of(dice: Dice, low: int, high: int) -> tuple[int, int]:
    """A range that leaves out up to an eighth of `low..high` at each end."""
    slack = (high - low) // 8
    return low + dice.between(0, slack), high - dice.between(0, slack)


def _sweep(dice: Dice, parents: list[int]) -> Iterator[Row]:
    """Asks take turns with hoists of most of the second half."""
    n = len(parents)
    return _one_case(parents, lambda i: _ask(dice, n) if i % 2 else (HOIST, *_most_of(dice, n // 2 + 1, n)))


def _gentle_query(dice: Dice, n: int) -> Row:
    """Edits of every width, few and small enough that a deep tree does not collapse at once."""
    if not dice.one_in(3):
        return _ask(dice, n)
    ends = dice.span(2, n, 2 << dice.between(0, dice.between(0, n.bit_length())))
    return (HOIST, *ends) if dice.one_in(2) else (SHIFT, *ends, dice.between(1, min(3, n - 1)))


@SHAPES.add("a random tree, and queries of all kinds over random ranges")
def random(dice: Dice, n: int) -> Iterator[Row]:
    def query(_: int) -> Row:
        kind = dice.between(1, 3)
        if kind == ASK:
            return _ask(dice, n)
        ends = dice.span(2, n)
        return (HOIST, *ends) if kind == HOIST else (SHIFT, *ends, dice.between(1, n - 1))

    return _one_case([-1] + [dice.between(1, node) for node in range(1, n)], query)


@SHAPES.add("a deep tree, worn down slowly by edits of every width")
def gentle(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case(_deep_tree(dice, n, dice.between(1, 3)), lambda _: _gentle_query(dice, n))


@SHAPES.add("up to 100 cases of different sizes in one file")
def many_cases(dice: Dice, size: int) -> Iterator[Row]:
    cases = min(100, size // 2, 2 + size // 12)

    def shares(least: int) -> list[int]:
        spare = size - least * cases
        cuts = sorted(dice.between(0, spare) for _ in range(cases - 1))
        return [least + stop - start for start, stop in pairwise([0, *cuts, spare])]

    yield [cases]
    for n, q in zip(shares(2), shares(1), strict=True):
        yield from ([n, q], _deep_tree(dice, n, dice.between(1, 3)))
        yield from (_gentle_query(dice, n) for _ in range(q))


@SHAPES.add("a deep tree that is never edited")
def deep_lca(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case(_deep_tree(dice, n, 3), lambda _: _ask(dice, n))


@SHAPES.add("about sqrt(n) interleaved paths, so that every step leaves its block")
def strided(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case(_interleaved_paths(n, round(sqrt(n))), lambda _: _ask(dice, n))


@SHAPES.add("a path, and long ranges shifted by 1")
def wide_shifts(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case(
        _deep_tree(dice, n, 1), lambda i: _ask(dice, n) if i % 2 else (SHIFT, *dice.span(2, n), 1)
    )


@SHAPES.add("a path, and a short edit before every ask")
def narrow_edits(dice: Dice, n: int) -> Iterator[Row]:
    def query(i: int) -> Row:
        if i % 2:
            return _ask(dice, n)
        return (HOIST, *dice.span(2, n, 4)) if i % 4 else (SHIFT, *dice.span(2, n, 20), 1)

    return _one_case(_deep_tree(dice, n, 1), query)


@SHAPES.add("every hoist moves half the nodes one step up a path that never changes")
def broom(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case(_broom(dice, n), lambda i: _ask(dice, n) if i % 2 else (HOIST, n // 2 + 1, n))


@SHAPES.add("a broom whose path is edited between any two hoists")
def broom_shaken(dice: Dice, n: int) -> Iterator[Row]:
    def query(i: int) -> Row:
        if i % 50 == 49:
            return _ask(dice, n)
        return (SHIFT, *dice.span(2, max(2, n // 2), 1), 1) if i % 2 else (HOIST, n // 2 + 1, n)

    return _one_case(_broom(dice, n), query)


@SHAPES.add("a broom whose hoists each cover a different range")
def broom_ragged(dice: Dice, n: int) -> Iterator[Row]:
    return _sweep(dice, _broom(dice, n))


@SHAPES.add("a broom with a third layer of nodes below the hoisted ones")
def broom_layered(dice: Dice, n: int) -> Iterator[Row]:
    handle, hoisted = max(1, n * 2 // 5), n - n // 6
    parents = _with_bristles(dice, _deep_tree(dice, handle, 1), hoisted)
    parents += [dice.between(handle + 1, hoisted) for _ in range(n - hoisted)]
    return _one_case(
        parents, lambda i: _ask(dice, n) if i % 2 else (HOIST, *_most_of(dice, handle + 1, hoisted))
    )


@SHAPES.add("a broom whose path has side branches all along it")
def broom_bushy(dice: Dice, n: int) -> Iterator[Row]:
    return _sweep(dice, _with_bristles(dice, _deep_tree(dice, n // 2, 2), n))


@SHAPES.add("a broom on two interleaved paths")
def broom_interleaved(dice: Dice, n: int) -> Iterator[Row]:
    return _sweep(dice, _with_bristles(dice, _interleaved_paths(n // 2, 2), n))


@SHAPES.add("a broom whose hoisted nodes are also shifted")
def broom_shifted(dice: Dice, n: int) -> Iterator[Row]:
    def query(i: int) -> Row:
        if i % 4 == 3:
            return _ask(dice, n)
        return (SHIFT, *dice.span(n // 2 + 1, n), 1) if i % 2 else (HOIST, *_most_of(dice, n // 2 + 1, n))

    return _one_case(_broom(dice, n), query)


@SHAPES.add("a broom whose path has ranges shifted and hoisted all along it")
def broom_rattled(dice: Dice, n: int) -> Iterator[Row]:
    def query(i: int) -> Row:
        if i % 2 == 0:
            return HOIST, *_most_of(dice, n // 2 + 1, n)
        if i % 10 == 9:
            return _ask(dice, n)
        # Mostly short ranges, or the handle would not stay deep.
        if dice.one_in(8):
            return HOIST, *dice.span(2, max(2, n // 2), 2)
        return SHIFT, *dice.span(2, max(2, n // 2), 600 if dice.one_in(500) else 3), 1

    return _one_case(_broom(dice, n), query)


@SHAPES.add("bristles all along a path that is edited between any two hoists, so that none can wait")
def broom_scattered(dice: Dice, n: int) -> Iterator[Row]:
    half = max(1, n // 2)
    parents = _deep_tree(dice, half, 1) + [dice.between(1, half) for _ in range(n - half)]

    def query(i: int) -> Row:
        if i % 50 == 49:
            return _ask(dice, n)
        return (SHIFT, *dice.span(2, max(2, half), 1), 1) if i % 2 else (HOIST, *_most_of(dice, half + 1, n))

    return _one_case(parents, query)
