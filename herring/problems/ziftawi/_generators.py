"""Inputs for Ziftawi's Tree. The size is q."""

from collections.abc import Callable, Iterator

from herring.problems._generating import Dice, Row, Shapes

SHAPES = Shapes()
ADD, REVERSE, ASK = 1, 2, 3


def _case(
    dice: Dice, q: int, kind: Callable[[int], int], parent: Callable[[int], int], largest: int = 100_000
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


@SHAPES.add("a random tree, and queries of all kinds")
def random(dice: Dice, q: int) -> Iterator[Row]:
    return _case(dice, q, lambda _: dice.between(1, 3), lambda nodes: dice.between(1, nodes))


@SHAPES.add("values from 1 to 9, so that many are equal")
def tiny_values(dice: Dice, q: int) -> Iterator[Row]:
    return _case(dice, q, _growing_first(dice, q), lambda nodes: dice.between(1, nodes), 9)


@SHAPES.add("every node is a child of one of the first three")
def stars(dice: Dice, q: int) -> Iterator[Row]:
    return _case(dice, q, _growing_first(dice, q), lambda nodes: dice.between(1, min(3, nodes)))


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
