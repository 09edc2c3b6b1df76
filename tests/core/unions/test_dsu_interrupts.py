import itertools
import random

import pytest
from concurrency import signalled

from herring import PersistentDSU


@pytest.mark.parametrize("has_values", [True, False])
def test_ctrl_c_stops_a_rollback_at_a_state_that_the_structure_was_in(has_values):
    size, rng = 100_000, random.Random(1)
    values = [rng.randrange(size) for _ in range(size)] if has_values else None
    dsu = PersistentDSU(size, values=values)
    dsu.union_many(range(size - 1), range(1, size))

    def interrupt_once_under_way():
        if 0 < dsu.time < size - 1:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), signalled(interrupt_once_under_way):
        dsu.rollback(0)
    dsu._check()
    assert 1 < dsu.size(0) == dsu.time < size
    assert not has_values or dsu.distinct(0) == len(set(values[: dsu.time]))
    dsu.rollback(0)
    assert (dsu.count(), dsu.time) == (size, 0)


@pytest.mark.parametrize("then", ["dsu.union(0, half)", "dsu.add(5)", "dsu.rollback(1)", "dsu = dsu.copy()"])
def test_ctrl_c_stops_a_rollback_in_the_middle_of_one_large_merge(then):
    half, rng = 100_000, random.Random(1)
    values = [rng.randrange(3 * half) for _ in range(2 * half)]
    dsu, signals = PersistentDSU(2 * half, values=values), itertools.count(1)
    dsu.union_many([0] * half + [half] * half, range(2 * half), [1] * 2 * half)
    dsu.union(0, half, 2)

    def interrupt():
        if dsu.count() == 2 and next(signals) == 2:  # a first might come just after the call
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt), signalled(interrupt):
        dsu.rollback(1)
    assert (dsu.distinct(0), dsu.distinct(half)) == (len(set(values[:half])), len(set(values[half:])))
    exec(then, scope := {"dsu": dsu, "half": half})
    scope["dsu"].union(half, 0)
    assert scope["dsu"].distinct(0) == len(set(values))
    scope["dsu"]._check()
