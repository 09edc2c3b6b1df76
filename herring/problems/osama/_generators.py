"""Inputs for Osama-utiful Components. The size is the most that n is, and q is at most twice that."""

from collections.abc import Iterator
from math import gcd, isqrt

from herring.problems._generating import Dice, Row, Shapes
from herring.problems.osama._coding import ASK, EDGE, spelling

SHAPES = Shapes()
# Enough different keys that one of them can nearly always spell a given time.
KEYS = 24


def _plain_edge(u: int, v: int, n: int) -> Row:
    """With x = 0 the key is 1, and decoding only adds 1 modulo n."""
    return EDGE, u - 1 or n, v - 1 or n, 0


def _plain_ask(u: int, t: int, n: int) -> Row:
    """For 2 <= t <= n + 1, and no later than the query itself."""
    return ASK, u - 1 or n, t - 1, 0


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


def _all_encoded(dice: Dice, n: int, q: int) -> Iterator[Row]:
    """Edges give way to asks."""
    yield from ([n, q], _values(dice, n, n))
    for i in range(1, q + 1):
        yield _encoded(dice, ASK if dice.between(1, q) <= i else EDGE, n, i)


def _odd_values(count: int) -> list[int]:
    return list(range(1, 2 * count, 2))


def _with_known_keys(values: list[int]) -> tuple[list[int], list[Row]]:
    """Changes the first few values, and gives the first queries: the answer to query 2j is j + 1."""
    n, count = len(values), min(KEYS, len(values) // 4)
    queries: list[Row] = []
    for j in range(1, count + 1):
        queries += [_plain_edge(j, j + 1, n), _plain_ask(1, 2 * j, n)]
    return _odd_values(count + 1) + values[count + 1 :], queries


def _ask_about(u: int, t: int, n: int, i: int) -> Row:
    """Query i, somewhere after those of `_with_known_keys`. If no key spells u and t, it asks for others."""
    for j in range(min(KEYS, n // 4) + 1):
        if (second := spelling(t, j + 1, i, n, n)) and (first := spelling(u, j + 1, n, n, n)):
            return ASK, first, second, 2 * j
    return ASK, n, n, i - 1


def _one_great_merge(first: list[int], second: list[int]) -> Iterator[Row]:
    """Builds a component of each list of values, joins them, and asks about both just before and after."""
    n, border = len(first) + len(second), len(first) + 1
    edges = [_plain_edge(v, v - 1, n) for v in sorted(range(2, n + 1), key=border.__eq__)]
    asks = [_plain_ask(u, max(2, t), n) for t in (n - 1, n - 2) for u in (1, n)][: n + 1]
    yield from ([n, len(edges) + len(asks)], first + second, *edges, *asks)


@SHAPES.add("random values and random edges")
def random(dice: Dice, n: int) -> Iterator[Row]:
    return _case(dice, _values(dice, n, n), _random_edges(dice, n))


@SHAPES.add("edges too are encoded with earlier answers")
def encoded(dice: Dice, n: int) -> Iterator[Row]:
    return _all_encoded(dice, n, 2 * n)


@SHAPES.add("loops, repeated edges and a handful of different values")
def repeats(dice: Dice, n: int) -> Iterator[Row]:
    edges: list[tuple[int, int]] = []
    for u, v in _random_edges(dice, n):
        if edges and dice.one_in(4):
            edges.append(edges[dice.between(0, len(edges) - 1)][::-1])
        else:
            edges.append((u, u) if dice.one_in(5) else (u, v))
    return _case(dice, _values(dice, n, 5), edges, 0.6)


@SHAPES.add("all the vertices, and a single ask about the last", is_minimal=True)
def one_query(dice: Dice, n: int) -> Iterator[Row]:
    yield from ([n, 1], _values(dice, n, n), (ASK, n - 1 or n, n, 0))


@SHAPES.add("all the vertices, and a few queries about the last ones", is_minimal=True)
def few_queries(dice: Dice, n: int) -> Iterator[Row]:
    q = isqrt(n)
    yield from ([n, q], [n - dice.between(0, q - 1) for _ in range(n)])
    for i in range(1, q + 1):
        u, v = (dice.extreme(n - q // 3, n) for _ in range(2))
        yield _plain_edge(u, v, n) if i % 2 else _plain_ask(u, dice.extreme(2, i), n)


@SHAPES.add("one vertex, and all the queries")
def one_vertex(dice: Dice, size: int) -> Iterator[Row]:
    yield from ([1, 2 * size], [1])
    yield from ((dice.between(EDGE, ASK), 1, 1, i - 1) for i in range(1, 2 * size + 1))


@SHAPES.add("a few vertices, and all the queries")
def few_vertices(dice: Dice, size: int) -> Iterator[Row]:
    return _all_encoded(dice, isqrt(size), 2 * size)


@SHAPES.add("every number favours the ends of its bounds, both as written and as meant")
def extremes(dice: Dice, n: int) -> Iterator[Row]:
    def query(i: int) -> Row:
        if i % 16 == 0 or i == 2 * n:
            return _ask_about(dice.extreme(1, n), dice.extreme(1, i), n, i)
        if i % 16 == 15:
            return _plain_edge(dice.extreme(1, n), dice.extreme(1, n), n)
        return ASK if i % 3 else EDGE, dice.extreme(1, n), dice.extreme(1, n), dice.extreme(0, i - 1)

    values, queries = _with_known_keys([dice.extreme(1, n) for _ in range(n)])
    yield from ([n, 2 * n], values, *queries)
    yield from map(query, range(len(queries) + 1, 2 * n + 1))


@SHAPES.add("nearly all edges, of which only the last n join anything, and asks about the latest times")
def late_edges(dice: Dice, n: int) -> Iterator[Row]:
    values, queries = _with_known_keys(dice.sample(1, n, n))
    edges = 2 * n - 1 - min(KEYS, n // 4)
    queries += [_plain_edge(1, 1, n)] * (edges - len(queries) - (n - 1))
    queries += [_plain_edge(v - 1, v, n) for v in range(2, n + 1)]
    yield from ([n, 2 * n], values, *queries)
    for i in range(edges + 1, 2 * n + 1):
        yield _ask_about(n if i % 2 else 1, i if i == 2 * n else dice.extreme(n, i), n, i)


@SHAPES.add("a component with all the odd values: the most runs, the largest products and the longest output")
def most_runs(dice: Dice, n: int) -> Iterator[Row]:
    runs = (n + 1) // 2
    yield from ([n, 2 * n], _odd_values(runs) + [1] * (n - runs))
    yield from (_plain_edge(v, v - 1, n) for v in range(2, runs + 1))
    ask = _plain_ask(runs, max(2, runs), n)
    for i in range(runs, 2 * n):
        yield ask if (i - runs) % 50 < 49 else (ASK, dice.extreme(1, n), dice.extreme(1, n), i - 1)
    yield ASK, n, 1, 2 * n - 1  # its time is late only if the largest x gives the right key


@SHAPES.add("the odd values meet the even ones in one merge, which closes n / 2 runs")
def closing_merge(dice: Dice, n: int) -> Iterator[Row]:
    return _one_great_merge(_odd_values((n + 1) // 2), list(range(2, n + 1, 2)))


@SHAPES.add("the odd values join a larger component of ones in one merge, which opens n / 2 runs")
def opening_merge(dice: Dice, n: int) -> Iterator[Row]:
    return _one_great_merge([1] * (n // 2 + 1), list(range(3, n + 1, 2)))


@SHAPES.add("one component of all the vertices, each with the value n")
def equal_values(dice: Dice, n: int) -> Iterator[Row]:
    yield from ([n, 2 * n], [n] * n)
    yield from (_plain_edge(v, v - 1, n) for v in range(2, n + 1))
    yield from (_plain_ask(1, t, n) for t in range(2, n + 2))
    yield ASK, n, n, 2 * n - 1


@SHAPES.add("nothing but edges, on values that are all 1", is_minimal=True)
def only_edges(dice: Dice, n: int) -> Iterator[Row]:
    yield from ([n, 2 * n], [1] * n)
    yield from ((EDGE, n, i % n + 1, i - 1) for i in range(1, 2 * n + 1))


@SHAPES.add("nothing but asks, each encoded with the one before: the longest input", is_minimal=True)
def only_asks(dice: Dice, n: int) -> Iterator[Row]:
    yield from ([n, 2 * n], [n] * n)
    yield from ((ASK, n, n, i - 1) for i in range(1, 2 * n + 1))


@SHAPES.add("at most 200 different values, so that runs keep closing up")
def few_values(dice: Dice, n: int) -> Iterator[Row]:
    return _case(dice, _values(dice, n, 200), _random_edges(dice, n))


@SHAPES.add("an answer near n / 2 is the key, so that products pass 2^32 at the largest size")
def big_products(dice: Dice, n: int) -> Iterator[Row]:
    # A key with no factor in common with n can decode to any vertex.
    key = next(key for key in range((n + 1) // 2, 0, -1) if gcd(key, n) == 1)
    yield from ([n, 2 * n], _odd_values(key) + [dice.between(1, n) for _ in range(n - key)])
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
