"""A threshold sees a float32 or a float16 just as NumPy 2's comparison does, and rounds no other number."""

import math
import operator
import random

import numpy as np
import pytest
from structures import round_trip

from herring import Components, KeyedDSU, PersistentDSU

pytestmark = pytest.mark.parametrize("width", [np.float32, np.float16])


def draw_narrow(rng, width):
    """Often a zero, a subnormal, a power of two or a neighbour of one."""
    limits = np.finfo(width)
    least = float(limits.smallest_subnormal)
    power = 2.0 ** rng.randint(limits.minexp - limits.nmant, limits.maxexp - 1)
    sizes = [
        0.0,
        least * rng.randint(1, 5),
        float(limits.tiny),
        power,
        power,
        rng.random(),
        rng.randint(1, 60_000),
    ]
    number = width(rng.choice([*sizes, float(limits.max)]) * rng.choice([-1, 1]))
    return np.nextafter(number, width(rng.choice([0, 1]))) if rng.random() < 0.3 else number


def around(number):
    """The number, the ends of the interval that rounds to it, and the doubles and integers beside those."""
    with np.errstate(over="ignore"):
        below, above = (float(np.nextafter(number, type(number)(end))) for end in (-math.inf, math.inf))
    exact = float(number)
    below, above = (2 * exact - above, above) if math.isinf(below) else (below, above)
    above = 2 * exact - below if math.isinf(above) else above
    points = [exact, (below + exact) / 2, (exact + above) / 2]
    points += [math.nextafter(point, end) for point in points for end in (-math.inf, math.inf)]
    return points + [int(point) + step for point in points[:3] if abs(point) < 2**52 for step in (-1, 0, 1)]


def sees(at, weight, compare):
    """NumPy 2 rounds a Python number to the array's type. NumPy 1 does not always, so this spells it out."""
    if not isinstance(weight, np.floating):
        return compare(weight, at)
    with np.errstate(over="ignore"):
        expected = bool(compare(weight, type(weight)(float(at))))
        assert np.__version__.startswith("1.") or compare(np.array([weight]), at)[0] == expected
    return expected


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("seed", range(20))
def test_weights(seed, descending, width):
    rng, compare = random.Random(seed), operator.ge if descending else operator.le
    narrow = [draw_narrow(rng, width) for _ in range(8)]
    thresholds = [point for number in narrow for point in around(number)]
    others = [*rng.sample(thresholds, 5), draw_narrow(rng, np.float16), 2**53 + 1] if seed % 4 else []
    weights = [*others, *narrow] if seed % 2 else [*narrow, *others]
    graph, leaves = Components(descending=descending), range(1, len(weights) + 1)
    for part in [others, np.array(narrow)] if seed % 2 else [narrow, others]:
        start = max(len(graph), 1)
        graph.add_edges([0] * len(part), range(start, start + len(part)), part)
    twin = round_trip(graph)
    assert [graph.joined_at(0, leaf) for leaf in leaves] == [np.array(w).item() for w in weights]
    for at in [*thresholds, 2**53, 2**53 + 1]:
        expected = [sees(at, weight, compare) for weight in weights]
        assert graph.connected_many([0] * len(leaves), leaves, at).tolist() == expected, (at, weights)
        assert graph.count(at) == twin.count(at) == 1 + expected.count(False)
    twin.trim(at := rng.choice(thresholds))
    assert twin.edges()["v"].tolist() == [leaf for leaf in leaves if sees(at, weights[leaf - 1], compare)]


@pytest.mark.parametrize("make", [PersistentDSU, lambda size: KeyedDSU(range(size))])
@pytest.mark.parametrize("seed", range(20))
def test_times(seed, make, width):
    rng = random.Random(seed)
    narrow = sorted(draw_narrow(rng, width) for _ in range(8))
    thresholds = [point for number in narrow for point in around(number)]
    # Each other number follows the narrow floats that it sees, so it may not be less than one.
    others = sorted(rng.sample(thresholds, 5)) if seed % 2 else []
    others = [at for at in others if all(sees(at, t, operator.le) == (float(t) <= at) for t in narrow)]
    times = list(narrow)
    for other in others:
        times.insert(sum(sees(other, time, operator.le) for time in times), other)
    dsu, leaves = make(len(times) + 1), range(1, len(times) + 1)
    dsu.union_many([0] * len(times), leaves, times if others else np.array(times))
    twin = round_trip(dsu)
    assert [dsu.joined_at(0, leaf) for leaf in leaves] == [np.array(time).item() for time in times]
    for at in thresholds:
        expected = [sees(at, time, operator.le) for time in times]
        assert dsu.connected_many([0] * len(times), leaves, at).tolist() == expected, (at, times)
        assert dsu.count(at) == twin.count(at) == 1 + expected.count(False)
    twin.rollback(at := rng.choice(thresholds))
    assert twin.groups() == round_trip(twin).groups() == dsu.groups(at)


def test_a_narrow_time_that_ties_with_an_earlier_double_is_refused(width):
    dsu = PersistentDSU(3)
    dsu.union(0, 1, 0.5)
    with pytest.raises(ValueError, match=r"0\.5"):
        dsu.union(1, 2, width(0.5))
    assert (dsu.count(), dsu.time) == (2, 0.5)
