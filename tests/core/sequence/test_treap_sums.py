"""`sum` and `bisect_sum` agree with each other, and with `int` for integer weights."""

import math
from bisect import bisect_right
from itertools import accumulate
from random import Random

import numpy as np
import pytest

from herring import FloatTreap, IntTreap, WeightedTreap
from herring._core.sequence.shared import _use_blocks_of

DRAWS = {
    "equal": lambda rng: 18.4,
    "with zeros": lambda rng: rng.choice([0.0, rng.random()]),
    "uneven": lambda rng: 10 ** rng.uniform(-20, 0),
    "past 2^53": lambda rng: rng.random() * 2**50,
    "huge": lambda rng: rng.random() * 1e305,
    "tiny": lambda rng: rng.random() * 1e-307,
}


def weighted(weights):
    return WeightedTreap(weights, weight=abs)


@pytest.fixture(params=[4, 0], autouse=True)
def any_blocks(request):
    usual = _use_blocks_of(request.param)
    yield
    _use_blocks_of(usual)


def edit(rng, seq, draw):
    for _ in range(3):
        start, stop = sorted(rng.sample(range(len(seq)), 2))
        seq.insert(start, draw(rng))
        del seq[stop]
        seq.move(start, stop, rng.randrange(len(seq) - stop + start))
        seq.sum(0, stop)  # so that what follows meets summaries that are fresh, and others that are stale
        seq.reverse(*sorted(rng.sample(range(len(seq)), 2)))
        if isinstance(seq, FloatTreap):
            seq.fill(start, stop, draw(rng))


@pytest.mark.parametrize("kind", [FloatTreap, weighted])
@pytest.mark.parametrize("numbers", DRAWS)
def test_a_total_gets_the_same_answer_in_a_batch_as_alone(kind, numbers):
    rng, draw = Random(2), DRAWS[numbers]
    seq = kind([draw(rng) for _ in range(1500)])
    for _ in range(4):
        edit(rng, seq, draw)
        totals = [0, -0.0, seq.sum(), math.inf, *(rng.random() * seq.sum() for _ in range(500))]
        for index in rng.sample(range(len(seq)), 200):
            totals.append(seq.sum(0, index) * (1 + rng.choice([-1, 1]) * 2.0 ** -rng.randrange(38, 54)))
        assert list(seq.bisect_sum_many(totals)) == [*map(seq.bisect_sum, totals)]


@pytest.mark.parametrize(("kind", "bits"), [(IntTreap, 2), (IntTreap, 62), (weighted, 2), (weighted, 53)])
def test_a_batch_of_integer_totals_is_exact_at_every_boundary(kind, bits):
    rng = Random(3)

    def draw(rng):
        return rng.choice([0, 1, rng.getrandbits(bits)])

    seq = kind([draw(rng) for _ in range(1500)])
    edit(rng, seq, draw)
    sums = [*accumulate(seq)]
    totals = [max(0, total + step) for total in sums for step in (-1, 0, 1)]
    assert list(seq.bisect_sum_many(totals)) == [bisect_right(sums, total) for total in totals]


@pytest.mark.parametrize("kind", [FloatTreap, weighted])
@pytest.mark.parametrize("numbers", DRAWS)
def test_bisect_sum_undoes_sum(kind, numbers):
    rng, draw = Random(1), DRAWS[numbers]
    seq = kind([draw(rng) for _ in range(1500)])
    for _ in range(8):
        edit(rng, seq, draw)
        indices = rng.sample(range(len(seq)), 300)
        totals = [seq.sum(0, index) for index in indices]
        whole, found = seq.sum(), [*map(seq.bisect_sum, totals)]
        assert list(seq.bisect_sum_many(totals)) == found and seq.bisect_sum(whole) == len(seq)
        for index, total, place in zip(indices, totals, found, strict=True):
            assert place == index or seq[index] <= whole / 2**40
            assert total >= whole or seq[place] > 0
            assert total == 0 or seq.bisect_sum(total * (1 - 2**-44)) < index


@pytest.mark.parametrize("kind", [FloatTreap, weighted])
def test_floats_that_add_up_exactly_have_sharp_boundaries(kind):
    seq = kind([2.0**50, 1.0, 0.0, 0.5, 1.0])
    totals = [2**50, 2**50 + 1, 2**50 + 1.5, 2**50 + 2.5]
    assert list(seq.bisect_sum_many(totals)) == [1, 3, 4, 5]
    assert [seq.bisect_sum(math.nextafter(total, 0)) for total in totals] == [0, 1, 3, 4]


@pytest.mark.parametrize("most", [2**30, 2**45, 2**53])
def test_integer_weights_are_exact(most):
    def draw(rng):
        return rng.choice([0, 1, most, rng.randrange(most)])

    rng = Random(most)
    seq = weighted([draw(rng) for _ in range(3000)])
    for _ in range(8):
        edit(rng, seq, draw)
        sums = [0, *accumulate(seq)]
        for _ in range(100):
            start, stop = sorted(rng.sample(range(len(sums)), 2))
            assert repr(seq.sum(start, stop)) == repr(sums[stop] - sums[start])
        totals = [max(0, total + step) for total in [*rng.sample(sums, 100), sums[-1]] for step in (-1, 0, 1)]
        totals += [*map(float, totals), 2**84, 10**400, math.inf]
        expected = [bisect_right(sums, total) - 1 for total in totals]
        assert [*map(seq.bisect_sum, totals)] == list(seq.bisect_sum_many(totals)) == expected


@pytest.mark.parametrize("dtype", [np.int64, np.uint64])
def test_numpy_totals_are_not_rounded(dtype):
    seq, totals = weighted([2**53, 1, 1, 1]), np.arange(2**53 - 1, 2**53 + 4, dtype=dtype)
    assert [*map(seq.bisect_sum, totals)] == list(seq.bisect_sum_many(totals)) == [0, 1, 2, 3, 4]
