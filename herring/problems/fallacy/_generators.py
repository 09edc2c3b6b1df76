"""Inputs for The Red Herring Fallacy. The size is the most that n and q each add up to.

A broom is a long path, the handle, with many nodes hanging off its deep end, the bristles. A hoist
of the bristles moves each a single step and leaves the handle as deep as it was. In a sweep, each
hoist also takes in the deepest node that is left of the handle.
"""

from collections.abc import Callable, Iterator
from itertools import pairwise
from math import sqrt

from herring.problems._generating import Dice, Row, Shapes

SHAPES = Shapes()
HOIST, SHIFT, ASK = 1, 2, 3
MOST_CASES = 100

TreeAndQueries = tuple[list[int], list[Row]]


def _cases(*cases: TreeAndQueries) -> Iterator[Row]:
    yield [len(cases)]
    for parents, queries in cases:
        yield from ([len(parents), len(queries)], parents, *queries)


def _one_case(parents: list[int], query: Callable[[int], Row]) -> Iterator[Row]:
    return _cases((parents, [query(i) for i in range(len(parents))]))


def _shares(dice: Dice, total: int, count: int, least: int) -> list[int]:
    spare = total - least * count
    cuts = sorted(dice.between(0, spare) for _ in range(count - 1))
    return [least + stop - start for start, stop in pairwise([0, *cuts, spare])]


def _deep_tree(dice: Dice, n: int, reach: int) -> list[int]:
    return [-1] + [max(1, node - dice.between(1, reach)) for node in range(2, n + 1)]


def _interleaved_paths(n: int, paths: int) -> list[int]:
    return [-1] + [max(1, node - paths) for node in range(2, n + 1)]


def _path(n: int) -> list[int]:
    return _interleaved_paths(n, 1)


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


def _ragged_hoists(dice: Dice, parents: list[int]) -> Iterator[Row]:
    """Asks take turns with hoists of most of the second half."""
    n = len(parents)
    return _one_case(parents, lambda i: _ask(dice, n) if i % 2 else (HOIST, *_most_of(dice, n // 2 + 1, n)))


def _gentle_query(dice: Dice, n: int) -> Row:
    """Edits of every width, few and small enough that a deep tree does not collapse at once."""
    if not dice.one_in(3):
        return _ask(dice, n)
    ends = dice.span(2, n, 2 << dice.between(0, dice.between(0, n.bit_length())))
    return (HOIST, *ends) if dice.one_in(2) else (SHIFT, *ends, dice.between(1, min(3, n - 1)))


def _gentle_case(dice: Dice, n: int, q: int) -> TreeAndQueries:
    return _deep_tree(dice, n, dice.between(1, 3)), [_gentle_query(dice, n) for _ in range(q)]


def _least_cases(dice: Dice, count: int) -> list[TreeAndQueries]:
    return [(_path(2), [_ask(dice, 2)]) for _ in range(count)]


def _huge_and_least_cases(dice: Dice, size: int) -> list[TreeAndQueries]:
    others = min(MOST_CASES - 1, size // 4)
    return [_gentle_case(dice, size - 2 * others, size - others), *_least_cases(dice, others)]


def _creeping(dice: Dice, n: int, kind: int) -> Iterator[Row]:
    """Each edit moves the bristles one step up a handle that outlasts them all, so each shows at the end."""
    handle = n - 1 - n // 100
    edit = (HOIST, handle + 1, n) if kind == HOIST else (SHIFT, handle + 1, n, 1)
    parents = _path(handle) + [handle] * (n - handle)
    edits = handle - 2 - n // 1000
    return _one_case(parents, lambda i: edit if i < edits else (ASK, handle, dice.extreme(handle + 1, n)))


def _probe(dice: Dice, other: int, node: int) -> Iterator[Row]:
    """Reads the node's parent with an ask, and at times through an edit first."""
    if dice.one_in(3):
        yield (HOIST, node, node) if dice.one_in(2) else (SHIFT, node, node, 1)
    yield ASK, other, node


def _shifts_by(total: int, first: int, n: int) -> list[Row]:
    """As few shifts of `first..n` as add up to `total`."""
    count, rest = divmod(total, n - 1)
    return [(SHIFT, first, n, x) for x in [n - 1] * count + [rest] if x]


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
    count = min(MOST_CASES, size // 2, 2 + size // 12)
    sizes = zip(_shares(dice, size, count, 2), _shares(dice, size, count, 1), strict=True)
    return _cases(*(_gentle_case(dice, n, q) for n, q in sizes))


@SHAPES.add("cases that end with wide edits, which a later case must not see")
def leftovers(dice: Dice, size: int) -> Iterator[Row]:
    def case(n: int, q: int) -> TreeAndQueries:
        parents, queries = _gentle_case(dice, n, q - q // 2)
        queries += [(SHIFT, 2, n, dice.extreme(1, n - 1))] * (q // 2)
        if dice.one_in(3):
            queries[-1] = HOIST, 2, n
        return parents, queries

    count = min(12, size // 2, 2 + size // 30)
    return _cases(*map(case, _shares(dice, size, count, 2), _shares(dice, size, count, 1)))


@SHAPES.add("up to 100 cases, each with two nodes and one query")
def tiny_cases(dice: Dice, size: int) -> Iterator[Row]:
    return _cases(*_least_cases(dice, min(MOST_CASES, size // 2)))


@SHAPES.add("one case that is as large as it can be, and then up to 99 tiny ones")
def huge_first(dice: Dice, size: int) -> Iterator[Row]:
    return _cases(*_huge_and_least_cases(dice, size))


@SHAPES.add("up to 99 tiny cases, and then one that is as large as it can be")
def huge_last(dice: Dice, size: int) -> Iterator[Row]:
    return _cases(*reversed(_huge_and_least_cases(dice, size)))


@SHAPES.add("a path, and a single ask at its deep end", is_minimal=True)
def one_query(dice: Dice, n: int) -> Iterator[Row]:
    return _cases((_path(n), [(ASK, n, n - 1)]))


@SHAPES.add("two nodes, and all the queries")
def two_nodes(dice: Dice, q: int) -> Iterator[Row]:
    return _cases(_gentle_case(dice, 2, q))


@SHAPES.add("a path whose queries favour the ends of their bounds")
def extremes(dice: Dice, n: int) -> Iterator[Row]:
    flattening = n - n // 4

    def query(i: int) -> Row:
        if i >= flattening:  # the asks search for a parent that the last node has wrongly kept
            return (HOIST, 2, n) if i == flattening else (ASK, n, n - (i - flattening))
        if i % 4 < 3:
            return ASK, dice.extreme(1, n), dice.extreme(1, n)
        if i > n // 2 and dice.one_in(1 + n // 20):
            return SHIFT, 2, n, 1
        first = dice.extreme(2, n)
        ends = first, min(n, first + dice.between(0, 1))
        return (HOIST, *ends) if dice.one_in(2) else (SHIFT, *ends, 1)

    return _one_case(_path(n), query)


@SHAPES.add("wide shifts by n - 1, which add up past 2^31, 2^32 and 2^33 at the largest size")
def piled_shifts(dice: Dice, n: int) -> Iterator[Row]:
    # No ask interrupts a pile, since it may make a solution settle its lazy sums. The first half stays a path
    # until the first pile is over, so that any parent but the root shows in an answer.
    half = n // 2
    asks = [query for _ in range(1 + n // 1000) for query in _probe(dice, half, dice.extreme(half + 1, n))]
    # Many solutions turn lazy only when every parent lies outside its block.
    queries: list[Row] = [(SHIFT, half + 1, n, 1)] * (n // 80)
    # A sum that wraps at 2^32 is then small again, and one that wraps at 2^31 is negative after the second.
    queries += [*asks, *_shifts_by(min(2**32, n * 9 // 20 * (n - 1)), half + 1, n), *asks]
    queries += [*_shifts_by(n // 3 * (n - 1), 2, n), *asks]
    queries += [
        _ask(dice, n) if i % 50 == 1 else (SHIFT, 2, n, n - 1) for i in range(n - len(queries), 0, -1)
    ]
    return _cases((_path(n), queries[:n]))


@SHAPES.add("nearly every query shifts the same nodes by 1, and asks follow")
def creeping_shifts(dice: Dice, n: int) -> Iterator[Row]:
    return _creeping(dice, n, SHIFT)


@SHAPES.add("nearly every query hoists the same nodes one step, and asks follow")
def creeping_hoists(dice: Dice, n: int) -> Iterator[Row]:
    return _creeping(dice, n, HOIST)


@SHAPES.add("nothing but hoists of the whole tree", is_minimal=True)
def only_hoists(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case(_path(n), lambda _: (HOIST, 2, n))


@SHAPES.add("nothing but shifts of the whole tree by n - 1", is_minimal=True)
def only_shifts(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case(_path(n), lambda _: (SHIFT, 2, n, n - 1))


@SHAPES.add("a star, and nothing but asks whose answer is n: the longest output", is_minimal=True)
def only_asks(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case([-1] + [1] * (n - 1), lambda _: (ASK, n, n))


@SHAPES.add("the longest queries that there are, and then one ask")
def long_lines(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case(_path(n), lambda i: (SHIFT, n, n, n - 1) if i < n - 1 else (ASK, n - 1, n))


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
    return _ragged_hoists(dice, _broom(dice, n))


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
    return _ragged_hoists(dice, _with_bristles(dice, _deep_tree(dice, n // 2, 2), n))


@SHAPES.add("a broom on two interleaved paths")
def broom_interleaved(dice: Dice, n: int) -> Iterator[Row]:
    return _ragged_hoists(dice, _with_bristles(dice, _interleaved_paths(n // 2, 2), n))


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


@SHAPES.add("bristles all along a path that is edited between any two hoists")
def broom_scattered(dice: Dice, n: int) -> Iterator[Row]:
    half = max(1, n // 2)
    parents = _deep_tree(dice, half, 1) + [dice.between(1, half) for _ in range(n - half)]

    def query(i: int) -> Row:
        if i % 50 == 49:
            return _ask(dice, n)
        return (SHIFT, *dice.span(2, max(2, half), 1), 1) if i % 2 else (HOIST, *_most_of(dice, half + 1, n))

    return _one_case(parents, query)


def _long_broom(dice: Dice, n: int, handle: int) -> list[int]:
    return _path(handle) + [dice.between(handle - handle // 5, handle) for _ in range(n - handle)]


def _swept(dice: Dice, n: int, i: int, first: int, last: int) -> Row:
    """Each hoist starts one node earlier, so it takes in the node that the last one left its range under."""
    return _ask(dice, n) if i % 1000 == 999 or i == n - 1 else (HOIST, max(2, first - i), max(2, last))


@SHAPES.add("a path whose hoists each start one node earlier: the most steps that hoists can take")
def sweep(dice: Dice, n: int) -> Iterator[Row]:
    return _one_case(_path(n), lambda i: _swept(dice, n, i, n, n))


@SHAPES.add("a sweep whose hoisted nodes have many different parents")
def sweep_bristles(dice: Dice, n: int) -> Iterator[Row]:
    handle = n * 3 // 5
    return _one_case(_long_broom(dice, n, handle), lambda i: _swept(dice, n, i, handle, n))


@SHAPES.add("a sweep with bristles, in which every fifth edit is a shift")
def sweep_shifted(dice: Dice, n: int) -> Iterator[Row]:
    handle = n * 3 // 5

    def query(i: int) -> Row:
        return _swept(dice, n, i, handle, n) if i % 5 else (SHIFT, max(2, handle - i), n, 1)

    return _one_case(_long_broom(dice, n, handle), query)


@SHAPES.add("a sweep with bristles, and a short path below them that is hoisted now and then")
def sweep_pinned(dice: Dice, n: int) -> Iterator[Row]:
    handle, tail = n // 2, max(1, n // 100)

    def query(i: int) -> Row:
        node = n - i // 64 % tail
        return _swept(dice, n, i, handle, n - tail) if i % 64 else (HOIST, node, node)

    return _one_case(_long_broom(dice, n - tail, handle) + list(range(n - tail, n)), query)


@SHAPES.add("a sweep with bristles and shifts, whose every edit comes in two parts that meet anywhere")
def sweep_split(dice: Dice, n: int) -> Iterator[Row]:
    handle = n * 3 // 5
    queries: list[Row] = []
    for step in range(n // 2):
        first = max(2, handle + 1 - step)
        cut = dice.between(first, n)
        for ends in (cut, n), (first, max(first, cut - 1)):
            queries.append((HOIST, *ends) if step % 4 else (SHIFT, *ends, 1))
        if step % 500 == 499:
            queries.append(_ask(dice, n))
    return _cases((_long_broom(dice, n, handle), [*queries[: n - 1], _ask(dice, n)]))


@SHAPES.add("two interleaved paths that are shifted as a whole now and then, and asks at their deep ends")
def whole_shifts(dice: Dice, n: int) -> Iterator[Row]:
    def query(i: int) -> Row:
        return (SHIFT, 2, n, 1) if i % 100 == 1 else (ASK, *dice.span(n - n // 200, n))

    return _one_case(_interleaved_paths(n, 2), query)
