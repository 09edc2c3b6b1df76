"""Dates as times. The model is the same history with each date as its count of nanoseconds."""

import math
import random
from datetime import UTC, date, datetime, timedelta, timezone

import numpy as np
import pytest
from structures import round_trip

from herring import KeyedDSU, PersistentDSU

pytestmark = pytest.mark.parametrize("make", [PersistentDSU, lambda size: KeyedDSU(range(size))])

DAY = 86_400 * 10**9
NOON = datetime(2026, 3, 1, 12)


def naive(count):
    return datetime(1970, 1, 1) + timedelta(microseconds=count // 1000)


def zoned(count):
    return naive(count).replace(tzinfo=UTC).astimezone(timezone(timedelta(hours=count % 23 - 11)))


# Each is the nanoseconds in a step, and the date of a count of them.
SORTS = {
    "nanoseconds": (1, lambda count: np.datetime64(count, "ns")),
    "naive": (1000, naive),
    "zoned": (1000, zoned),
    "days": (DAY, lambda count: naive(count).date()),
}


def nanoseconds(moment):
    return int(moment.astype("M8[ns]").astype("int64")) if isinstance(moment, np.datetime64) else moment


@pytest.mark.parametrize("sort", SORTS)
@pytest.mark.parametrize("seed", range(6))
def test_dates_behave_as_their_counts(seed, sort, make):
    rng, (step, dated) = random.Random(seed), SORTS[sort]
    dsu, model, clock = make(12), make(12), [-20_000, 0, 20_000][seed % 3] * DAY
    for _ in range(40):
        action = rng.choice(["union", "batch", "rollback", "pickle"])
        us, vs = rng.choices(range(12), k=3), rng.choices(range(12), k=3)
        counts = sorted(clock + step * rng.randrange(4) for _ in us)
        if action == "union":
            clock = counts[0]
            assert dsu.union(us[0], vs[0], dated(clock)) == model.union(us[0], vs[0], clock)
        elif action == "batch":
            clock = counts[-1]
            dsu.union_many(us, vs, map(dated, counts)), model.union_many(us, vs, counts)
        elif action == "rollback":
            clock -= step * rng.randrange(5)
            dsu.rollback(dated(clock)), model.rollback(clock)
        else:
            dsu = rng.choice([round_trip, type(dsu).copy])(dsu)
        dsu._check()
        past = [clock - step * rng.randrange(-1, 8) for _ in us]
        assert nanoseconds(dsu.time) == model.time
        assert [dsu.groups(dated(at)) for at in past] == list(map(model.groups, past))
        assert (
            dsu.connected_many(us, vs, map(dated, past)).tolist()
            == model.connected_many(us, vs, past).tolist()
        )
        assert [nanoseconds(dsu.joined_at(u, 0)) for u in us] == [model.joined_at(u, 0) for u in us]


def test_linkage_gives_seconds_since_1970(make):
    dsu = make(4)
    dsu.union_many([0, 1], [1, 2], [datetime(1970, 1, 1, 0, 0, 1, 500_000), date(1970, 1, 2)])
    assert dsu.linkage(date(1970, 1, 3)) == [[0, 1, 1.5, 2], [2, 4, 86_400, 3], [3, 5, 172_800, 4]]


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda dsu: dsu.union(1, 2), TypeError, "time"),
        (lambda dsu: dsu.union_many([1], [2]), TypeError, "time"),
        (lambda dsu: dsu.union(1, 2, date(2026, 3, 1)), ValueError, "2026-03-01T12"),
        (lambda dsu: dsu.union_many([1, 1], [2, 2], [NOON, date(2026, 3, 1)]), ValueError, r"times\[1\]"),
        (lambda dsu: dsu.rollback(0), TypeError, "cannot be numbers"),
        (lambda dsu: dsu.rollback(NOON.replace(tzinfo=UTC)), TypeError, "cannot be zoned dates"),
        (lambda dsu: dsu.count(0), TypeError, "at cannot be numbers"),
        (lambda dsu: dsu.linkage(5), TypeError, "fill cannot be numbers"),
    ],
)
def test_a_refusal_changes_nothing_and_outlasts_a_pickle(call, error, message, make):
    dsu = make(3)
    dsu.union(0, 1, NOON)
    for subject in dsu, round_trip(dsu):
        with pytest.raises(error, match=message):
            call(subject)
        assert (subject.groups(), subject.time) == ([[0, 1], [2]], np.datetime64(NOON))


def test_the_infinities_lie_beyond_dates(make):
    dsu = make(2)
    dsu.union(0, 1, NOON)
    assert (dsu.count(-math.inf), dsu.count(math.inf)) == (2, 1)
    dsu.rollback(math.inf)
    assert (dsu.count(), round_trip(dsu).time) == (1, np.datetime64(NOON))
    dsu.rollback(-math.inf)
    assert (dsu.count(), round_trip(dsu).time) == (2, -math.inf)
