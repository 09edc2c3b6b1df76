"""WeightedTreap, and sampling from it or from a FloatTreap."""

import copy
import gc
import itertools
import math
import pickle
import random
import re
import weakref
from fractions import Fraction

import numpy as np
import pytest
from structures import observe, round_trip, weighing

from herring import FloatTreap, ImplicitTreap, WeightedTreap

samplers = pytest.mark.parametrize("kind", [weighing, FloatTreap])


def itself(item):
    return item


@pytest.mark.parametrize(
    "edit", ["seq.append(bad)", "seq[0] = bad", "seq[:1] = [0.5, bad]", "seq[::-1] = [0.5, bad]"]
)
@pytest.mark.parametrize(
    ("bad", "error", "message"),
    [
        (-1, ValueError, "a weight is -1, but must not be negative"),
        (-(2**60), ValueError, f"a weight is {-(2**60)}, but must not be negative"),
        (-1e-300, ValueError, "must not be negative"),
        (math.nan, ValueError, "a weight is missing"),
        (math.inf, ValueError, "must be finite"),
        (2**53 + 1, OverflowError, "exact only to 2^53"),
        (np.int64(2**53 + 1), OverflowError, "exact only to 2^53"),
        ("1", TypeError, "a weight must be a real number, not str"),
        (None, TypeError, "a weight is missing"),
        (1j, TypeError, "not complex"),
        (np.complex64(1), TypeError, "not complex"),
        (np.str_("1"), TypeError, "not str"),
        (np.datetime64(1, "ns"), TypeError, "not datetime64"),
    ],
)
def test_a_bad_weight_changes_nothing(edit, bad, error, message):
    seq = WeightedTreap([1, 2], weight=itself)
    with pytest.raises(error, match=re.escape(message)):
        exec(edit, {"seq": seq, "bad": bad})
    assert observe(seq) == ([1, 2], ["1", "2"])


def test_it_needs_a_function_and_joins_only_its_own_class():
    seq = weighing([-1])
    assert isinstance(seq, ImplicitTreap) and WeightedTreap[str].__origin__ is WeightedTreap
    for call in WeightedTreap, lambda: seq.__init__([2], weight=5), lambda: seq.__init__("a", weight=abs):
        with pytest.raises(TypeError):
            call()
    for first, second in itertools.permutations([seq, ImplicitTreap([1])]):
        with pytest.raises(TypeError, match="cannot move the elements"):
            first.join(second)
    assert observe(seq) == ([-1], ["1"])


def test_results_are_integers_until_a_float_is_given():
    seq = WeightedTreap([True, np.True_, np.uint8(3), 2**53 - 5], weight=itself)
    assert (repr(seq.sum()), repr(seq.weight(1)), repr(seq.sum(0, 0))) == (str(2**53), "1", "0")
    whole = seq[:2]
    seq[3] = 2.0
    del seq[3]
    pieces = [seq, seq[:1], seq * 0, seq * 2, seq.cut(0, 1), copy.copy(seq), round_trip(seq), seq + whole]
    assert {type(piece.sum()) for piece in pieces} == {float} and type(whole.sum()) is int
    whole.join(seq[:0])
    assert type(whole.sum()) is int
    whole.join(seq)
    assert repr(whole.weight(0)) == "1.0"
    whole.__init__([1], weight=abs)
    assert type(whole.sum()) is int


@pytest.mark.parametrize("weight", [np.float32(0.5), np.float64(0.5), np.array(0.5), Fraction(1, 2)])
def test_other_real_numbers_are_floats(weight):
    assert repr(WeightedTreap([weight], weight=itself).sum()) == "0.5"


def test_an_item_is_weighed_when_it_is_stored_and_never_again(tiny_blocks):
    seq = WeightedTreap(([0] * length for length in range(12)), weight=len)
    for item in seq:
        item.clear()
    seq.sort(key=id)
    seq.reverse(2, 9)
    seq *= 2
    for twin in seq, seq[:], seq[::-1], seq * 1, copy.copy(seq), copy.deepcopy(seq), round_trip(seq):
        assert twin.sum() == 132
    other = WeightedTreap(weight=lambda item: 1000)
    other.join(seq.cut(0, 12))
    other.extend(seq[:2])
    seq[:] = seq
    piece = seq.split(3)
    piece.append("four")
    assert (other.sum(), seq.sum(), piece.sum()) == (2066, 0, 4)


def test_it_pickles_only_if_its_function_does():
    seq = WeightedTreap("ab", weight=lambda letter: 1)
    assert copy.deepcopy(seq).sum() == 2
    with pytest.raises((AttributeError, pickle.PicklingError)):
        round_trip(seq)


def test_a_cycle_through_the_function_is_collected():
    class Buffer(WeightedTreap):
        def __init__(self):
            super().__init__("ab", weight=self.width)

        def width(self, letter):
            return 1

    watched = weakref.ref(Buffer())
    gc.collect()
    assert watched() is None and not any(type(each) is Buffer for each in gc.get_objects())


@samplers
@pytest.mark.parametrize("size", [3, 40, 3000])
@pytest.mark.parametrize("seed", range(8))
def test_a_sampler_never_draws_a_weight_of_zero(kind, size, seed):
    rng, decades = random.Random(seed), 12 if seed % 2 else 0.5

    def weight():
        return rng.choice([0.0, -0.0, 10 ** rng.uniform(-decades, decades)])

    seq = kind([0.0, *(weight() for _ in range(size)), 0.1, 0.0])
    for _ in range(150):
        start, stop = sorted(rng.sample(range(len(seq)), 2))
        seq[start], seq[stop] = weight(), weight()
        seq.reverse(start, stop)
        if kind is FloatTreap and rng.random() < 0.2:
            seq.fill(start, stop, weight())
        whole, part = seq.sum(), seq.sum(0, stop)
        totals = [0, math.nextafter(whole, 0), rng.random() * whole, part, math.nextafter(part, 0)]
        assert all(seq[index] > 0 for index in seq.bisect_sum_many(each for each in totals if each < whole))
        assert seq.bisect_sum(whole) == len(seq) and whole == pytest.approx(math.fsum(seq), rel=1e-12)
    for index in range(len(seq)):
        seq[index] = 0
    assert seq.sum() == 0 and seq.bisect_sum(0) == len(seq)


@samplers
def test_rounding_does_not_build_up(kind):
    seq = kind([0.25] * 2000)
    for index in range(2000):
        seq[index] = 1e300
        seq.sum()
        seq[index] = 0.25
    assert seq.sum() == 500


@samplers
def test_totals_and_sums_past_the_largest_float(kind):
    seq = kind([1e308, 0.0, 1e308])
    assert [*seq.bisect_sum_many([1e307, 1.5e308, math.inf, 10**400])] == [0, 2, 3, 3]
    with pytest.raises(OverflowError, match="too large for a float"):
        seq.sum()
    for total in math.nan, -1e-9, -(10**400):
        with pytest.raises(ValueError, match=r"totals\[1\] is"):
            seq.bisect_sum_many([0, total])


def test_numpy_sum_says_why_it_is_refused():
    with pytest.raises(TypeError, match="could mean the weights or the items"):
        np.sum(weighing([1, 2]))


@samplers
def test_the_middle_of_a_row_is_found_in_that_row(kind):
    seq = kind([18.2] * 1000)
    assert list(seq.bisect_sum_many(seq.sum(0, row) + 9.1 for row in range(1000))) == list(range(1000))


def test_starting_again_moves_cursors_and_kills_handles_before_anything_is_freed():
    class Old:
        def __del__(self):
            seen.append((list(seq), repr(seq.sum()), handle.alive, end.index))

    seq, seen = WeightedTreap([Old()], weight=lambda item: 0.5), []
    handle, end = seq.handle(0), seq.cursor(1)
    seq.__init__([-1, -2], weight=abs)
    assert seen == [([-1, -2], "3", False, 2)]
