"""Inputs for Osama-utiful Components. The size is n, and q is twice that."""

from collections.abc import Iterator
from math import gcd

from herring.problems._generating import Dice, Row, Shapes

SHAPES = Shapes()
EDGE, ASK = 1, 2


def _plain_edge(u: int, v: int, n: int) -> Row:
    """With x = 0 the key is 1, and decoding only adds 1 modulo n."""
    return EDGE, u - 1 or n, v - 1 or n, 0


def _encoded(dice: Dice, kind: int, n: int, i: int) -> Row:
    """Any numbers within the bounds decode to some query."""
    return kind, dice.between(1, n), dice.between(1, n), dice.between(0, i - 1)


def _case(dice: Dice, values: list[int], edges: list[tuple[int, int]], share: float = 1) -> Iterator[Row]:
    """Adds `edges` as given within the first `share` of the queries; the rest are asks."""
    n = len(values)
    yield from ([n, 2 * n], values)
    adds = set(dice.sample(1, round(2 * n * share), len(edges)))
    pending = iter(edges)
    for i in range(1, 2 * n + 1):
        yield _plain_edge(*next(pending), n) if i in adds else _encoded(dice, ASK, n, i)


def _values(dice: Dice, n: int, largest: int) -> list[int]:
    return [dice.between(1, min(n, largest)) for _ in range(n)]


def _random_edges(dice: Dice, n: int) -> list[tuple[int, int]]:
    return [(dice.between(1, n), dice.between(1, n)) for _ in range(n)]


@SHAPES.add("random values and random edges")
def random(dice: Dice, n: int) -> Iterator[Row]:
    return _case(dice, _values(dice, n, n), _random_edges(dice, n))


@SHAPES.add("edges too are encoded with earlier answers")
def encoded(dice: Dice, n: int) -> Iterator[Row]:
    yield from ([n, 2 * n], _values(dice, n, n))
    for i in range(1, 2 * n + 1):
        yield _encoded(dice, ASK if dice.between(1, 2 * n) <= i else EDGE, n, i)


@SHAPES.add("loops, repeated edges and a handful of different values")
def repeats(dice: Dice, n: int) -> Iterator[Row]:
    edges: list[tuple[int, int]] = []
    for u, v in _random_edges(dice, n):
        if edges and dice.one_in(4):
            edges.append(edges[dice.between(0, len(edges) - 1)][::-1])
        else:
            edges.append((u, u) if dice.one_in(5) else (u, v))
    return _case(dice, _values(dice, n, 5), edges, 0.6)


@SHAPES.add("at most 200 different values, so that runs keep closing up")
def few_values(dice: Dice, n: int) -> Iterator[Row]:
    return _case(dice, _values(dice, n, 200), _random_edges(dice, n))


@SHAPES.add("an answer near n / 2 is the key, so that products pass 2^32 at the largest size")
def big_products(dice: Dice, n: int) -> Iterator[Row]:
    # A key with no factor in common with n can decode to any vertex.
    key = next(key for key in range((n + 1) // 2, 0, -1) if gcd(key, n) == 1)
    yield from ([n, 2 * n], [*range(1, 2 * key, 2), *(dice.between(1, n) for _ in range(n - key))])
    yield from (_plain_edge(dice.between(1, v - 1), v, n) for v in range(2, key + 1))
    yield ASK, n, key - 1 or 1, 0  # query number `key` asks for vertex 1 now, and its answer is `key`
    for _ in range(2 * n - key):
        yield EDGE if dice.one_in(8) else ASK, dice.between(1, n), dice.between(1, n), key


@SHAPES.add("one component grows a vertex at a time: the worst case without union by size")
def chain(dice: Dice, n: int) -> Iterator[Row]:
    edges = [(v - 1, v) if v <= n // 2 else (v, v - 1) for v in range(2, n + 1)]
    return _case(dice, dice.sample(1, n, n), edges, 0.52)


@SHAPES.add("only equal-sized components meet: the worst case for small-to-large merging")
def balanced(dice: Dice, n: int) -> Iterator[Row]:
    widths = [1 << power for power in range(n.bit_length())]
    edges = [(u, u + width) for width in widths for u in range(1, n - width + 1, 2 * width)]
    return _case(dice, dice.sample(1, n, n), edges, 0.52)
