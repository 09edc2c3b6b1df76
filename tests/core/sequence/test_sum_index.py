"""The index of sums gives the tree's very answers, and goes when the shape changes."""

import math
import sys
from bisect import bisect_right
from itertools import accumulate
from random import Random

import numpy as np
import pytest
from allocation import check_every_failure, leaked_bytes
from concurrency import in_threads
from structures import weighing

from herring import FloatTreap, IntTreap
from herring._core.sequence.shared import _use_blocks_of

FLOATS = {
    "even": lambda rng: rng.random(),
    "equal": lambda rng: 0.7,
    "mostly zeros": lambda rng: rng.random() if rng.random() < 0.02 else rng.choice([0.0, -0.0]),
    "every scale": lambda rng: math.ldexp(rng.random(), rng.randrange(-1080, 1000)),
    "past 2^53": lambda rng: rng.random() * 2**55,
    "overflowing": lambda rng: 1.7e308 if rng.random() < 0.01 else 1.0,
    "subnormal": lambda rng: rng.randrange(99) * 5e-324,
}
INTEGERS = {
    "small": lambda rng: rng.randrange(3),
    "around 2^53 in all": lambda rng: rng.getrandbits(53) if rng.random() < 0.002 else rng.getrandbits(20),
    "large": lambda rng: rng.getrandbits(53),
}
CASES = [
    *((kind, name) for kind in (FloatTreap, weighing) for name in FLOATS),
    *((kind, name) for kind in (IntTreap, weighing) for name in INTEGERS),
]


@pytest.fixture(params=[(4, 300), (40, 900), (0, 5000)], ids=["tiny blocks", "small blocks", "usual blocks"])
def size(request):
    limit, size = request.param
    usual = _use_blocks_of(limit)
    yield size
    _use_blocks_of(usual)


def pay_for_index(seq):
    bare = sys.getsizeof(seq)
    for _ in range(300):
        sum_or_infinity(seq, 0, 1)
    assert sys.getsizeof(seq) > bare
    return seq


def without_index(seq):
    """This edit moves nothing, but drops the index and what was paid toward one."""
    seq.cut(0, 0)
    return seq


def sum_or_infinity(seq, start, stop):
    try:
        return seq.sum(start, stop)
    except OverflowError:
        return math.inf


def any_range(rng, seq):
    start = rng.choice([0, rng.randrange(len(seq))])
    return start, rng.choice([len(seq), rng.randint(start, len(seq)), min(len(seq), start + 20)])


def reshape(rng, twins, draw):
    (start, stop), other, value = any_range(rng, twins[0]), any_range(rng, twins[0]), draw(rng)
    for seq in twins:
        seq.insert(start, value)
        seq.reverse(*other)
        if hasattr(seq, "fill"):
            seq.fill(start, (start + stop) // 2, value)


def set_some(rng, twins, draw):
    indices = rng.choices(range(len(twins[0])), k=rng.choice([1, 30]))
    values, is_batch = [draw(rng) for _ in indices], rng.random() < 0.5
    for seq in twins:
        if is_batch and hasattr(seq, "fill"):
            seq[indices] = values
        else:
            for index, value in zip(indices, values, strict=True):
                seq[index] = value


@pytest.mark.parametrize(("kind", "numbers"), CASES)
def test_it_gives_the_answers_of_the_tree(kind, numbers, size):
    rng, draw = Random(1), (FLOATS | INTEGERS)[numbers]
    start = [draw(rng) for _ in range(size)]
    indexed, plain = twins = kind(start), kind(start)
    for _ in range(4):
        reshape(rng, twins, draw)
        pay_for_index(indexed)
        for _ in range(15):
            set_some(rng, twins, draw)
            ranges = [any_range(rng, plain) for _ in range(6)]
            sums = [sum_or_infinity(without_index(plain), *each) for each in ranges]
            assert repr([sum_or_infinity(indexed, *each) for each in ranges]) == repr(sums)
            totals = [0, *sums, *(type(total)(total * rng.random()) for total in sums)]
            totals += [math.nextafter(total, 0) if numbers in FLOATS else max(0, total - 1) for total in sums]
            found = [without_index(plain).bisect_sum(total) for total in totals]
            assert [*map(indexed.bisect_sum, totals)] == indexed.bisect_sum_many(totals).tolist() == found
        assert indexed == plain and indexed._check()[1] == plain._check()[1]


@pytest.mark.parametrize("bits", [5, 40, 44, 52, 62])
def test_signed_integers_stay_exact_as_they_grow(bits, size):
    rng, model = Random(bits), [1] * size
    seq = pay_for_index(IntTreap(model))
    for _ in range(300):
        index, value = rng.randrange(size), rng.randrange(-(2**bits), 2**bits)
        seq.add(index, index + 1, value - model[index])
        seq.fill(index // 2, index // 2 + 1, -value)
        model[index], model[index // 2] = value, -value
        start, stop = any_range(rng, seq)
        assert (seq.sum(start, stop), seq.min()) == (sum(model[start:stop]), min(model))


def test_signed_floats_get_the_sums_of_the_tree(size):
    rng = Random(2)
    start = [rng.gauss(0, 1) for _ in range(size)]
    indexed, plain = twins = pay_for_index(FloatTreap(start)), FloatTreap(start)
    for _ in range(100):
        set_some(rng, twins, lambda rng: rng.gauss(0, 1e9))
        span = any_range(rng, plain)
        assert indexed.sum(*span) == without_index(plain).sum(*span)


@pytest.mark.parametrize("kind", [IntTreap, FloatTreap])
def test_a_negative_element_is_refused_only_while_it_is_there(kind):
    seq = pay_for_index(kind([2] * 2000))
    for index in 1500, [1500]:
        seq[index] = -1
        for search in lambda: seq.bisect_sum(3), lambda: seq.bisect_sum_many([3]):
            with pytest.raises(ValueError, match="one is -1"):
                search()
        seq[index] = 0
        assert seq.bisect_sum(3001) == 1501


def test_integer_weights_can_turn_into_floats():
    seq = pay_for_index(weighing([1] * 2000))
    assert seq.bisect_sum(7.5) == 7
    seq[0] = 0.5
    assert (seq.sum(), seq.bisect_sum(7.5)) == (1999.5, 8)


EDITS = [
    "seq.insert(5, 9)",
    "seq.pop(700)",
    "seq[5:7] = 8, 9",
    "seq.reverse(3, 9)",
    "seq.rotate(600)",
    "seq.add(5, 1500, 2)",
    "seq.fill(5, 9, 0)",
    "seq.sort()",
    "seq.split(900)",
    "IntTreap().join(seq)",
    "seq.__init__(range(900))",
]


@pytest.mark.parametrize("edit", EDITS)
def test_no_other_edit_leaves_it_out_of_date(edit):
    seq = pay_for_index(IntTreap([number % 7 for number in range(2000)]))
    exec(edit, {"seq": seq, "IntTreap": IntTreap})
    sums = [0, *accumulate(seq)]
    assert [seq.sum(0, stop) for stop in range(len(sums))] == sums
    assert seq.bisect_sum_many(sums).tolist() == [bisect_right(sums, total) - 1 for total in sums]


def test_sets_keep_it_and_insertions_free_it():
    seq = IntTreap(range(5000))
    bare, indexed = sys.getsizeof(seq), sys.getsizeof(pay_for_index(seq))
    seq[5] += 1
    seq[[1, 4000]] = 0
    seq.add(7, 8, 1)
    assert sys.getsizeof(seq) == indexed
    for _ in range(20):
        seq.insert(0, 1)
        assert [seq.sum() for _ in range(20)] and sys.getsizeof(seq) == bare


@pytest.mark.parametrize("size", [512, 1000, 50_000])
def test_it_takes_at_most_four_bytes_an_element(size):
    seq = FloatTreap(range(4 * size))
    del seq[::2], seq[::2]
    bare = sys.getsizeof(seq)
    seq.bisect_sum_many(range(1000))
    assert 0 < sys.getsizeof(seq) - bare <= 4 * size


def test_it_is_optional_and_is_freed():
    def use(seq):
        assert seq.bisect_sum_many(range(99))[-1] == 98

    check_every_failure(lambda: IntTreap([1] * 2000), use, list)
    assert leaked_bytes(lambda: [use(IntTreap([1] * 2000)) for _ in range(20)]) < 20 * 16


def test_threads_sum_while_others_set_and_reshape(tiny_blocks):
    seq = IntTreap([1] * 60)

    def step(rng):
        seq[rng.randrange(60)] = 1
        if rng.random() < 0.01:
            seq.rotate(7)
        assert (seq.sum(3, 50), seq.bisect_sum(41)) == (47, 41)

    in_threads(step)


@pytest.mark.parametrize("call", ["sum", "min", "argmax", "bisect_left", "bisect_right"])
@pytest.mark.parametrize("column", [np.arange(3), [1, 2]], ids=["array", "list"])
def test_a_column_is_refused_with_what_the_call_takes(call, column):
    for seq in IntTreap(range(9)), FloatTreap(range(9)):
        with pytest.raises(TypeError, match=r"be one (integer|number), not a column"):
            getattr(seq, call)(column)
