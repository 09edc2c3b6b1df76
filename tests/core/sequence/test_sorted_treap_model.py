"""SortedTreap against a list and `bisect`, with keys whose abbreviations mislead."""

import math
from bisect import bisect_left, bisect_right, insort
from collections import namedtuple
from fractions import Fraction
from random import Random

import pytest

from herring import SortedTreap
from herring._core.sequence.shared import _use_blocks_of


def descending(base):
    return type("Descending", (base,), {"__lt__": base.__gt__, "__gt__": base.__lt__})


Pair = namedtuple("Pair", "score name")
DOWN = {base: descending(base) for base in (int, float, str, bytes, tuple)}
EDGES = [
    0,
    0.0,
    -0.0,
    True,
    5e-324,
    -5e-324,
    0.5,
    math.inf,
    -math.inf,
    1.7e308,
    10**400,
    10**400 + 1,
    -(10**400),
]
LETTERS = "\0a\x7f\x80\xff\u0100\u3fff\u4000\ud800\udfff\uffff\U00010000\U0001f41f\U0010ffff"


def number(rng):
    if rng.random() < 0.3:
        return rng.choice(EDGES)
    integer = rng.choice([-1, 1]) * rng.choice([0, 2**30, 2**53, 2**63]) + rng.randrange(-3, 4)
    return rng.choice([int, float])(integer)


def text(rng):
    return "a" * rng.choice([0, 0, 5, 6, 7, 20]) + "".join(rng.choices(LETTERS, k=rng.randrange(4)))


def blob(rng):
    return b"\xff" * rng.choice([0, 7, 8]) + bytes(rng.choices([0, 127, 128, 255], k=rng.randrange(3)))


def seldom(rare, usual):
    return lambda rng: rare(rng) if rng.random() < 0.02 else usual(rng)


DRAWS = {
    "few integers": lambda rng: rng.randrange(4),
    "numbers": number,
    "text": text,
    "bytes": blob,
    "pairs": lambda rng: rng.choice([tuple, Pair._make])((number(rng), text(rng))),
    "nested tuples": lambda rng: ((text(rng),), number(rng))[: rng.randint(1, 2)],
    "empty tuples": seldom(lambda rng: (), lambda rng: (number(rng),)),
    "a change of type": seldom(lambda rng: Fraction(rng.randrange(-9, 9), 3), number),
    "descending integers": lambda rng: DOWN[int](rng.randrange(50)),
    "descending floats": lambda rng: DOWN[float](rng.randrange(50)),
    "descending text": lambda rng: DOWN[str](text(rng)),
    "descending bytes": lambda rng: DOWN[bytes](blob(rng)),
    "descending tuples": lambda rng: DOWN[tuple]([rng.randrange(50)]),
    "tuples of descending integers": lambda rng: (DOWN[int](rng.randrange(50)),),
}


@pytest.fixture(params=[(4, 20), (0, 700)], ids=["tiny blocks", "usual blocks"])
def size(request):
    limit, size = request.param
    usual = _use_blocks_of(limit)
    yield size
    _use_blocks_of(usual)


def identities(items):
    """Equal items must keep their order too."""
    return list(map(id, items))


def any_bound(rng, model):
    return rng.choice([None, rng.randint(-len(model) - 2, len(model) + 2)])


def edit(rng, seq, model, draw):
    value = draw()
    match rng.randrange(12):
        case 0:
            added = [draw() for _ in range(rng.choice([0, 1, 5, 40]))]
            seq.update(iter(added))
            model[:] = sorted(model + added, key=seq.key)
        case 1 if rng.random() < 0.3:
            part = slice(any_bound(rng, model), any_bound(rng, model), rng.choice([None, 2, -1, -7]))
            del seq[part], model[part]
        case 2 if model:
            index = rng.randrange(-len(model), len(model))
            assert seq.pop(index) is model.pop(index)
        case 3 | 4 | 5:
            seq.discard(value)
            if value in model:
                model.remove(value)
        case _:
            seq.add(value)
            insort(model, value, key=seq.key)


def check_searches(rng, seq, model, value):
    key_of = seq.key or (lambda item: item)
    left, right = (search(model, key_of(value), key=key_of) for search in (bisect_left, bisect_right))
    assert (seq.bisect_left(value), seq.bisect_key_left(key_of(value))) == (left, left)
    assert (seq.bisect_right(value), seq.bisect(value)) == (right, right)
    assert (seq.bisect_key_right(key_of(value)), seq.bisect_key(key_of(value))) == (right, right)
    assert (value in seq, seq.count(value)) == (value in model, model.count(value))
    start, stop = any_bound(rng, model), any_bound(rng, model)
    if value in model[start:stop]:
        assert seq.index(value, start, stop) == model.index(
            value, *slice(start, stop).indices(len(model))[:2]
        )
    else:
        with pytest.raises(ValueError, match="is not in"):
            seq.index(value, start, stop)


def check_ranges(rng, seq, model, draw):
    key_of, step = seq.key or (lambda item: item), rng.choice([1, -1])
    start, stop = any_bound(rng, model), any_bound(rng, model)
    assert seq[start : stop : 3 * step] == model[start : stop : 3 * step]
    assert list(seq.islice(start, stop, reverse=step < 0)) == model[start:stop][::step]
    values, inclusive = (
        [rng.choice([None, draw(), draw()]) for _ in range(2)],
        rng.choices([True, False], k=2),
    )
    low, high = (None if value is None else key_of(value) for value in values)
    inside = [
        item
        for item in model
        if low is None or (not key_of(item) < low if inclusive[0] else low < key_of(item))
        if high is None or (not high < key_of(item) if inclusive[1] else key_of(item) < high)
    ]
    assert list(seq.irange(*values, inclusive, step < 0)) == inside[::step]
    assert list(seq.irange_key(low, high, inclusive, step < 0)) == inside[::step]


@pytest.mark.parametrize("has_key", [False, True])
@pytest.mark.parametrize("keys", DRAWS)
def test_every_call_agrees_with_a_sorted_list(keys, has_key, size):
    rng, key = Random(keys), (lambda item: item[1]) if has_key else None

    def draw():
        return [rng.randrange(3), DRAWS[keys](rng)] if has_key else DRAWS[keys](rng)

    items = [draw() for _ in range(size)]
    seq, model = SortedTreap(items, key), sorted(items, key=key)
    for turn in range(300):
        edit(rng, seq, model, draw)
        check_searches(rng, seq, model, draw())
        if turn % 10 == 0:
            check_ranges(rng, seq, model, draw)
            assert identities(seq) == identities(model) == identities(reversed(seq))[::-1]
            seq._check()
            seq = seq.copy() if turn % 50 == 0 else seq


@pytest.mark.parametrize("order", [1, -1])
def test_a_sliding_window_keeps_its_blocks_a_quarter_full(order):
    seq = SortedTreap()
    for turn in range(5000):
        seq.add(order * turn)
        seq.discard(order * (turn - 1500) * (turn % 9 > 0))
    assert min(seq._check()[1][1:-1]) >= 64
