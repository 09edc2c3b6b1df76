"""The same calls give the same floats, though no two treaps have the same shape."""

import copy
import math
import pickle
from fractions import Fraction
from functools import partial
from random import Random

import pytest

from herring import FloatTreap, WeightedTreap
from herring._core.sequence.shared import _use_blocks_of

weighted = partial(WeightedTreap, weight=abs)
DRAWS = {
    "even": lambda rng: rng.random(),
    "few values": lambda rng: rng.choice([0.0, 0.0, 0.1, 0.7]),
    "three scales": lambda rng: rng.choice([1e100, 1e50, 1.0, 0.1]),
    "near scales": lambda rng: 2.0 ** rng.randrange(-90, 90),
    "every scale": lambda rng: math.ldexp(rng.random(), rng.randrange(-1080, 1000)),
    "past 2^53": lambda rng: rng.random() * 2**55,
    "overflowing": lambda rng: rng.choice([1.0, 1.0, 1e306, 1.7e308 if rng.random() < 0.05 else 0.0]),
    "subnormal": lambda rng: rng.randrange(99) * 5e-324,
}


@pytest.fixture(params=[(4, 150), (0, 4000)], ids=["tiny blocks", "usual blocks"])
def size(request):
    limit, size = request.param
    usual = _use_blocks_of(limit)
    yield size
    _use_blocks_of(usual)


def any_range(rng, seq):
    return sorted(rng.sample(range(len(seq) + 1), 2))


def edited(rng, seq, draw):
    start, stop = any_range(rng, seq)
    match rng.randrange(9):
        case 0:
            seq.insert(start, draw(rng))
        case 1:
            seq[start:stop] = [draw(rng) for _ in range(stop - start)]
        case 2:
            seq.move(start, stop, rng.randrange(len(seq) - stop + start + 1))
        case 3:
            head = seq.cut(0, start)
            seq.join(head)
        case 4:
            return rng.choice([copy.copy, lambda seq: pickle.loads(pickle.dumps(seq))])(seq)
        case 5 | 6 if isinstance(seq, FloatTreap):
            seq.fill(start, stop, draw(rng))
        case _:
            seq.reverse(start, stop)
    return seq


def sum_or_infinity(seq, start, stop):
    try:
        return seq.sum(start, stop)
    except OverflowError:
        return math.inf


def searches(rng, seq):
    """At boundaries and just beside them, where rounding decides."""
    edges = [sum_or_infinity(seq, 0, rng.randrange(len(seq) + 1)) for _ in range(10)]
    totals = [edge * (1 + step * 2.0**-52) for edge in edges for step in (-(2**10), -1, 0, 1)]
    found = [*map(seq.bisect_sum, totals)]
    assert seq.bisect_sum_many(totals).tolist() == found
    return found


def answers(kind, draw, size, seed, *, is_signed, reads_early):
    """`reads_early` changes only which summaries are stale when an edit comes."""
    rng, found = Random(seed), []

    def draw_one(rng):
        return draw(rng) * (rng.choice([-1, 1]) if is_signed else 1)

    seq = kind([draw_one(rng) for _ in range(size)])
    for _ in range(12):
        for _ in range(3):
            if reads_early:
                sum_or_infinity(seq, 0, None)
            seq = edited(rng, seq, draw_one)
        found += [sum_or_infinity(seq, *any_range(rng, seq)) for _ in range(10)]
        found += [sum_or_infinity(seq, 0, None), *([] if is_signed else searches(rng, seq))]
    return found


@pytest.mark.parametrize(("kind", "is_signed"), [(FloatTreap, True), (FloatTreap, False), (weighted, False)])
@pytest.mark.parametrize("numbers", DRAWS)
def test_the_same_calls_give_the_same_answers(kind, is_signed, numbers, size):
    run = partial(answers, kind, DRAWS[numbers], size, 1, is_signed=is_signed)
    assert run(reads_early=False) == run(reads_early=False) == run(reads_early=True)


@pytest.mark.parametrize("numbers", [name for name in DRAWS if name != "overflowing"])
def test_a_sum_is_right_to_within_rounding(numbers, size):
    rng = Random(2)
    seq = FloatTreap([DRAWS[numbers](rng) * rng.choice([-1, 1]) for _ in range(size)])
    for _ in range(20):
        seq = edited(rng, seq, DRAWS[numbers])
        start, stop = any_range(rng, seq)
        terms = list(seq[start:stop])
        assert abs(seq.sum(start, stop) - math.fsum(terms)) <= math.fsum(map(abs, terms)) * 2**-46


@pytest.mark.parametrize("value", [0.7, -0.1, 5e-324, 2.0**-1022, 1e300, 2.0**14, math.nextafter(2**14, 0)])
def test_equal_floats_sum_to_their_product_with_or_without_a_fill(value, size):
    filled = FloatTreap(range(size))
    filled.sum()
    filled.fill(0, size, value)
    for seq in filled, FloatTreap([value] * size):
        assert [seq.sum(), seq.sum(1, size - 2)] == [float(Fraction(value) * k) for k in (size, size - 3)]


@pytest.mark.usefixtures("tiny_blocks")
def test_blocks_that_overflow_both_ways_do_not_cancel():
    with pytest.raises(OverflowError):
        FloatTreap([1.7e308, 1.6e308, 1.5e308, -1.7e308, -1.6e308, -1e308]).sum()
