"""A forest's sums against `int` and `math.fsum`, through edits, with and without the LCA index."""

import math
from random import Random

import pytest

from herring import Forest
from herring._core.sequence.shared import _use_blocks_of

SIZE = 150
DRAWS = {
    "large integers": lambda rng: rng.choice([1, 2**53, -(2**53), rng.randrange(2**53)]),
    "cents": lambda rng: rng.randrange(-(10**6), 10**6) / 100,
    "mostly zeros": lambda rng: rng.choice([0.0, -0.0, 0.0, rng.uniform(0.1, 1)]),
    "wide": lambda rng: rng.choice([1, 2**36, -(2**36), 2**36]) * rng.uniform(1, 2),
    "any sizes": lambda rng: rng.choice([0.0, 0.0, 1, 1, 1, -1]) * 10 ** rng.uniform(-60, 60),
    "cancelling": lambda rng: rng.choice([1e100, -1e100, 1e50, -1e50, 1.0, 0.1, 2.0**-53, 1e-300]),
    "huge": lambda rng: rng.uniform(-8e305, 8e305),
    "subnormal": lambda rng: rng.randrange(10**6) * 5e-324,
}


@pytest.fixture(params=[4, 0], autouse=True)
def any_blocks(request):
    usual = _use_blocks_of(request.param)
    yield
    _use_blocks_of(usual)


def edited_forests(rng, draw):
    """One forest, again after each few edits. Its last edit drops the LCA index."""
    parents = [None, *(max(0, node - rng.choice([1, 1, 2, 40])) for node in range(1, SIZE))]
    lengths, values = ([draw(rng) for _ in parents] for _ in range(2))
    forest = Forest(range(SIZE), parents, lengths=lengths, values=values)
    for new in range(SIZE, SIZE + 12):
        yield forest
        moved, above, removed, top, changed = rng.sample(list(forest)[1:], 5)
        if not forest.is_ancestor(moved, above):
            forest.move(moved, above)
        forest.remove(removed)
        forest.reroot(top)
        forest.set_value(changed, draw(rng))
        forest.set_length(changed, draw(rng))
        forest.add(new, above, length=draw(rng), value=draw(rng))


def lengths_between(forest, u, v):
    path = forest.path(u, v)
    path.remove(min(path, key=forest.depth))
    return [*map(forest.length, path)]


def results_and_terms(rng, forest):
    nodes = list(forest)
    pairs = [rng.choices(nodes, k=2) for _ in range(10)] + [[nodes[-1]] * 2]
    for is_indexed in False, True:
        assert forest._check() == is_indexed
        for u, v in pairs:
            yield forest.distance(u, v), lengths_between(forest, u, v)
            yield forest.path_sum(u, v), [*map(forest.value, forest.path(u, v))]
            yield forest.sum(u), [*map(forest.value, [u, *forest.descendants(u)])]
        assert forest._check() == is_indexed
        forest.lca_many(nodes, nodes)
    if isinstance(forest.length(nodes[0]), float):
        for (u, v), distance in zip(pairs, forest.distance_many(*zip(*pairs, strict=True)), strict=True):
            yield distance.item(), lengths_between(forest, u, v)
    table = forest.table()
    for u, _ in pairs:
        yield table["root_distance"][forest.index(u)].item(), lengths_between(forest, u, nodes[0])
        yield table["subtree_sum"][forest.index(u)].item(), [*map(forest.value, [u, *forest.descendants(u)])]
    if isinstance(forest.length(nodes[0]), float):
        totals = forest.rollup(nodes * 2, [*table["value"], *table["length"]])["value"]
        for u, v in pairs:
            below = [u, *forest.descendants(u)]
            yield totals[forest.index(u)].item(), [*map(forest.value, below), *map(forest.length, below)]
            top = forest.lca(u, v)
            yield forest.spanned([top, u]).length(u), lengths_between(forest, u, top)


@pytest.mark.parametrize("numbers", DRAWS)
@pytest.mark.parametrize("seed", range(2))
def test_a_result_is_the_exact_sum_rounded_once(numbers, seed):
    rng = Random(seed)
    for forest in edited_forests(rng, DRAWS[numbers]):
        for result, terms in results_and_terms(rng, forest):
            expected = sum(terms) if numbers == "large integers" else math.fsum(terms) + 0.0
            assert repr(result) == repr(expected)


def test_a_short_path_is_not_lost_beside_a_long_branch():
    forest = Forest(list("raxb"), [None, *"rrr"], lengths=[0, 1.0, 1e17, 2.0])
    assert forest.distance("a", "b") == 3


def test_a_column_of_floats_refuses_only_the_integers_that_it_would_round():
    forest = Forest(range(4), [None, 0, 0, 0], lengths=[0, 2**53, 1, 2])
    for rows in 1, 50:
        assert forest.distance_many([1] * rows, [3] * rows).tolist() == [2**53 + 2] * rows
        with pytest.raises(OverflowError, match=r"would round the distance between us\[0\]"):
            forest.distance_many([1] * rows, [2] * rows)
    assert forest.distance(1, 2) == 2**53 + 1


@pytest.mark.parametrize(("sign", "limit"), [(1, 2**63 - 1), (-1, -(2**63))])
def test_a_table_holds_every_total_of_64_bits_and_no_other(sign, limit):
    values = [0, limit - sign * 1023 * 2**53, *[sign * 2**53] * 1023]
    forest = Forest(range(len(values)), [0] * len(values), values=values)
    assert forest.table()["subtree_sum"].tolist()[0] == limit
    forest.set_value(0, sign)
    assert forest.sum(0) == limit + sign
    with pytest.raises(OverflowError, match="too large for 64 bits: give floats"):
        forest.table()


def test_a_path_is_right_even_beside_an_overflow():
    amounts = [0, 0.5, 1e308, 1e308, 0]
    forest = Forest(range(5), [None, 0, 0, 2, 0], lengths=amounts, values=amounts)
    assert (forest.distance(1, 4), forest.path_sum(1, 4), forest.distance(0, 2)) == (0.5, 0.5, 1e308)
    assert forest.distance_many([3] * 9, [3] * 9).tolist() == [0] * 9
