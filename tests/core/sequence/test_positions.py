"""A column of positions as a subscript, against NumPy."""

import itertools
import random

import numpy as np
import pytest
from concurrency import signalled

from herring import FloatTreap, ImplicitTreap, IntTreap


@pytest.mark.parametrize("kind", [IntTreap, FloatTreap])
@pytest.mark.parametrize("seed", range(10))
def test_reading_and_setting_among_pending_reversals_and_fills(kind, seed, tiny_blocks):
    rng, model = random.Random(seed), np.arange(-30, 30, dtype="int64" if kind is IntTreap else "float64")
    seq = kind(model)
    for _ in range(60):
        start, stop = sorted(rng.choices(range(61), k=2))
        if rng.random() < 0.7:
            seq.reverse(start, stop)
            model[start:stop] = model[start:stop][::-1]
        else:
            seq.fill(start, stop, start)
            model[start:stop] = start
        indices = rng.choices(range(-60, 60), k=rng.choice([0, 1, 5, 80]))
        assert seq[indices].dtype == model.dtype and np.array_equal(seq[indices], model[indices])
        is_one = rng.random() < 0.3
        values = [-4] * len(indices) if is_one else rng.choices(range(-9, 9), k=len(indices))
        seq[indices] = -4 if is_one else values
        for index, value in zip(indices, values, strict=True):
            model[index] = value
        assert (seq.sum(start, stop), seq.min()) == (model[start:stop].sum(), model.min())
        seq._check()
    assert list(seq) == model.tolist()


def test_a_position_out_of_range_names_its_row_and_nothing_is_set():
    seq = IntTreap([1, 2, 3])
    for call in seq.__getitem__, lambda indices: seq.__setitem__(indices, 0):
        with pytest.raises(
            IndexError, match=r"indices\[1\] = -4 is out of range: it must be between -3 and 2"
        ):
            call([0, -4])
    assert seq == [1, 2, 3]


def test_handles_and_cursors_stay_and_one_position_is_no_column():
    seq = IntTreap([1, 2, 3])
    mark, caret = seq.handle(1), seq.cursor(2)
    seq[seq[[0, 1]]] += 10
    assert (mark.value, caret.index, seq[np.int64(2)], seq[np.array(2)]) == (12, 2, 13, 13)


def test_a_treap_of_objects_takes_no_column():
    with pytest.raises(TypeError, match="must be integers or slices, not list"):
        ImplicitTreap("ab")[[0]]


def test_a_tuple_is_no_subscript():
    with pytest.raises(TypeError, match="not tuple"):
        IntTreap(range(9))[1, 3]


@pytest.mark.parametrize("kind", [IntTreap, FloatTreap])
def test_many_totals_in_a_large_treap_keep_their_rows(kind):
    rng = np.random.default_rng(1)
    elements = rng.integers(2**17, size=2**17 + 5)
    totals = rng.integers(elements.sum(), size=70_000)
    assert np.array_equal(
        kind(elements).bisect_sum_many(totals), elements.cumsum().searchsorted(totals, "right")
    )


def test_in_a_long_column_the_last_wins():
    seq, model = IntTreap(range(5000)), list(range(5000))
    indices = np.random.default_rng(1).integers(-5000, 5000, size=70_000)
    seq[indices] = range(len(indices))
    for row, index in enumerate(indices):
        model[index] = row
    assert seq == model and seq.sum() == sum(model) and np.array_equal(seq[indices], np.array(model)[indices])


@pytest.mark.parametrize("call", ["seq[rows]", "seq.bisect_sum_many(rows)"])
def test_a_long_read_goes_on_when_a_handler_rebuilds_the_tree(call):
    seq, looks = IntTreap([1] * 5000), itertools.count()
    rows = np.random.default_rng(1).integers(5000, size=140_000)
    with signalled(lambda: (next(looks), seq.__init__([1] * 5000))):
        found = eval(call, {"seq": seq, "rows": rows})
    assert np.array_equal(found, np.ones_like(rows) if call == "seq[rows]" else rows) and next(looks) > 1
