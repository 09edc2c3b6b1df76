"""Inputs for Ziftawi's Tree. The size is q."""

from collections.abc import Callable, Iterator
from math import isqrt

from herring.problems._generating import Dice, Row, Shapes

SHAPES = Shapes()
ADD, REVERSE, ASK = 1, 2, 3
LARGEST_VALUE = 100_000


def _case(
    dice: Dice, q: int, kind: Callable[[int], int], parent: Callable[[int], int], largest: int = LARGEST_VALUE
) -> Iterator[Row]:
    """`kind` is given the query's index, and `parent` the number of nodes so far."""
    yield dice.between(1, largest), q
    nodes = 1
    for i in range(q):
        chosen = kind(i)
        if chosen == ADD:
            yield ADD, parent(nodes), dice.between(1, largest)
            nodes += 1
        elif chosen == REVERSE:
            yield REVERSE, *dice.span(1, nodes)
        else:
            yield ASK, dice.between(1, nodes)


def _growing_first(dice: Dice, q: int) -> Callable[[int], int]:
    """Adds give way to reversals, and those to asks, so that even a short input tests something."""
    return lambda i: ADD if dice.between(0, q // 2) >= i else REVERSE if dice.between(0, q) > i else ASK


def _extreme_query(dice: Dice, nodes: int) -> Row:
    if dice.one_in(3):
        return REVERSE, *sorted(dice.extreme(1, nodes) for _ in range(2))
    return ASK, dice.extreme(1, nodes)


def _crowded(dice: Dice, q: int, parent: Callable[[int], int]) -> Iterator[Row]:
    """The tree takes all but a few of the queries, which then favour the ends of their bounds."""
    nodes = q + 1 - min(q, 2 * isqrt(q))
    yield dice.extreme(1, LARGEST_VALUE), q
    yield from ((ADD, parent(count), dice.extreme(1, LARGEST_VALUE)) for count in range(1, nodes))
    yield from (_extreme_query(dice, nodes) for _ in range(q + 1 - nodes))


def _piled(dice: Dice, q: int, percent: int) -> Iterator[Row]:
    """The last `percent` of the reversals are equal. They are odd in number, so that their loss shows."""
    nodes = isqrt(q)
    reversals = max(0, q + 1 - 2 * nodes)
    whole = min(reversals, reversals * percent // 100 | 1)
    yield 1, q
    yield from ((ADD, dice.between(1, node), dice.between(1, LARGEST_VALUE)) for node in range(1, nodes))
    yield from ((REVERSE, *dice.span(1, nodes)) for _ in range(reversals - whole))
    yield from [(REVERSE, 1, nodes)] * whole
    yield from ((ASK, node) for node in range(1, nodes + 1))


@SHAPES.add("a random tree, and queries of all kinds")
def random(dice: Dice, q: int) -> Iterator[Row]:
    return _case(dice, q, lambda _: dice.between(1, 3), lambda nodes: dice.between(1, nodes))


@SHAPES.add("values from 1 to 9, so that many are equal")
def tiny_values(dice: Dice, q: int) -> Iterator[Row]:
    return _case(dice, q, _growing_first(dice, q), lambda nodes: dice.between(1, nodes), 9)


@SHAPES.add("every node is a child of one of the first three")
def stars(dice: Dice, q: int) -> Iterator[Row]:
    return _case(dice, q, _growing_first(dice, q), lambda nodes: dice.between(1, min(3, nodes)))


@SHAPES.add("nearly all adds, and every number favours the ends of its bounds")
def extremes(dice: Dice, q: int) -> Iterator[Row]:
    return _crowded(dice, q, lambda nodes: dice.extreme(1, nodes))


@SHAPES.add("nearly all adds, each of a child of the root")
def wide_star(dice: Dice, q: int) -> Iterator[Row]:
    return _crowded(dice, q, lambda _: 1)


@SHAPES.add("a path of q nodes, and one ask at its deep end", is_minimal=True)
def last_node(dice: Dice, q: int) -> Iterator[Row]:
    yield 1, q
    yield from ((ADD, node, dice.between(2, LARGEST_VALUE)) for node in range(1, q))
    yield ASK, q


@SHAPES.add("a star of q - 1 nodes, one reversal of them all, and one ask")
def last_position(dice: Dice, q: int) -> Iterator[Row]:
    nodes = max(1, q - 1)
    queries = [*((ADD, 1, node) for node in range(2, nodes + 1)), (REVERSE, 1, nodes), (ASK, 1)]
    yield from [(1, q), *queries[-q:]]


@SHAPES.add("nearly all a path, then leaves from its root downwards, between reversals and asks")
def late_leaves(dice: Dice, q: int) -> Iterator[Row]:
    nodes = spine = 1 + max(0, q * 99 // 100 - 3)
    rest = q + 1 - spine
    yield 1, q
    yield from ((ADD, node, node + 1) for node in range(1, spine))
    for i in range(rest):
        if i % 4 == 0:  # downwards, so that each leaf goes after all that is left of the path
            yield ADD, 1 + spine * i // rest, dice.between(1, LARGEST_VALUE)
            nodes += 1
        elif i % 4 == 2:
            yield REVERSE, *dice.span(1, nodes)
        else:
            yield ASK, nodes if i % 4 == 1 else dice.between(1, nodes)


@SHAPES.add("a small tree, nearly every query the same reversal, and only then asks")
def piled_reversals(dice: Dice, q: int) -> Iterator[Row]:
    return _piled(dice, q, 99)


@SHAPES.add("a small tree, random reversals, as many equal ones, and only then asks")
def half_piled(dice: Dice, q: int) -> Iterator[Row]:
    return _piled(dice, q, 50)


@SHAPES.add("nothing but adds, which make a path of q + 1 nodes: the longest input", is_minimal=True)
def only_adds(dice: Dice, q: int) -> Iterator[Row]:
    yield LARGEST_VALUE, q
    yield from ((ADD, node, LARGEST_VALUE) for node in range(1, q + 1))


@SHAPES.add("nothing but adds, which give the root q children", is_minimal=True)
def only_leaves(dice: Dice, q: int) -> Iterator[Row]:
    yield from [(1, q)] + [(ADD, 1, 1)] * q


@SHAPES.add("one node, and nothing but reversals", is_minimal=True)
def only_reversals(dice: Dice, q: int) -> Iterator[Row]:
    yield from [(1, q)] + [(REVERSE, 1, 1)] * q


@SHAPES.add("one node with the largest value, and nothing but asks: the longest output", is_minimal=True)
def only_asks(dice: Dice, q: int) -> Iterator[Row]:
    yield from [(LARGEST_VALUE, q)] + [(ASK, 1)] * q


@SHAPES.add("a path, which overflows a small stack in a recursive walk")
def path(dice: Dice, q: int) -> Iterator[Row]:
    return _case(dice, q, lambda i: ADD if i < 0.8 * q else dice.between(2, 3), lambda nodes: nodes)


@SHAPES.add("a path, then leaves added all along it between reversals")
def comb(dice: Dice, q: int) -> Iterator[Row]:
    spine = 1 + q // 3

    def parent(nodes: int) -> int:
        return nodes if nodes < spine else dice.between(1, spine)

    return _case(dice, q, lambda i: ADD if i + 1 < spine else dice.between(1, 3), parent)


@SHAPES.add("a deep tree, then little but long reversals")
def reversals(dice: Dice, q: int) -> Iterator[Row]:
    def kind(i: int) -> int:
        return ADD if i < 0.4 * q else REVERSE if i % 10 else ASK

    return _case(dice, q, kind, lambda nodes: dice.between(max(1, nodes - 50), nodes))
