"""The key table, through KeyedDSU. Keys behave as in a dict, and their methods may do anything."""

import gc
import itertools
import math
import random
import sys
import weakref
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from structures import round_trip

from herring import Components, KeyedDSU


class Key:
    """Equal by name, with any hash, and a hook that runs in each comparison."""

    def __init__(self, name, hashed=1, hook=None):
        self.name, self.hashed, self.hook = name, hashed, hook

    def __hash__(self):
        return self.hashed

    def __eq__(self, other):
        if hook := self.hook or getattr(other, "hook", None):
            hook()
        return isinstance(other, Key) and self.name == other.name


def test_keys_behave_as_in_a_dict():
    keys = [1, 1.0, True, -1, -2, (1, 2), *range(0, 2**70, 2**61 - 1), "one"]
    dsu = KeyedDSU(keys)
    assert list(dsu) == list(dict.fromkeys(keys))
    assert dsu.find(1.0) == 1 and math.nan not in dsu and None not in dsu


# Several share a hash with -1, 0 or 1, or share their 64 bits with another.
INTEGERS = [0, 1, -1, -2, 2, 2**53 - 1, 2**61 - 2, 2**61 - 1, 2**61, -(2**61), -(2**61) - 1, 2**62 - 1]
INTEGERS += [2**63 - 1, 2**63, -(2**63), -(2**63) - 1, 2**64 - 2, 2**64 - 1, 2**64, 2**64 + 1, -(2**64)]
INTEGERS += [8 * (2**61 - 1), 8 * (2**61 - 1) + 1, 9 * (2**61 - 1) + 1]


class Subclass(int):
    pass


def spellings(number):
    """Every type that can hold it, and that may be an id."""
    found = [number, Subclass(number), Fraction(number), Decimal(number)]
    found += [
        kind(number) for kind in (np.int64, np.uint64) if np.iinfo(kind).min <= number <= np.iinfo(kind).max
    ]
    found += [float(number), complex(number)] if abs(number) < 2**53 else []
    return found + ([bool(number), np.bool_(number)] if number in (0, 1) else [])


@pytest.mark.parametrize("number", INTEGERS)
@pytest.mark.parametrize("kind", [KeyedDSU, Components])
def test_equal_numbers_of_any_type_are_one_key(number, kind):
    others = [other for other in INTEGERS if other != number]
    for first, second in itertools.product(spellings(number), repeat=2):
        keyed = kind(keys=[*others, first])
        assert second in keyed and second not in kind(keys=others)
        keyed.add(second)
        assert list(keyed) == list(kind(keys=[*others, first, second])) == [*others, number]
        assert keyed.connected_many([first, others[0]], [second, second]).tolist() == [True, False]


@pytest.mark.parametrize("seed", range(20))
def test_numbers_come_and_go_as_in_a_dict(seed):
    rng, graph, model = random.Random(seed), Components(), {}
    for _ in range(150):
        numbers = rng.sample(INTEGERS, 3)
        keys = [rng.choice(spellings(number)) for number in numbers]
        step = rng.choice(["add", "batch", "array", "remove", "remove", "remove", "copy"])
        if step == "add":
            graph.add(keys[0])
            model[numbers[0]] = None
        elif step in ("batch", "array"):
            if step == "array":
                limits = np.iinfo(rng.choice(["int64", "uint64"]))
                numbers = [number for number in numbers if limits.min <= number <= limits.max]
                keys = np.array(numbers, limits.dtype)
            graph.add_edges(keys, keys)
            model |= dict.fromkeys(numbers)
        elif step == "copy":
            graph = rng.choice([round_trip, Components.copy])(graph)
        elif numbers[0] in model:
            graph.remove(keys[0])
            del model[numbers[0]]
        graph._check()
        assert list(graph) == graph.labels().tolist() == list(model)
        assert [n for n in INTEGERS if rng.choice(spellings(n)) in graph] == [
            n for n in INTEGERS if n in model
        ]


def test_a_numpy_integer_and_a_tuple_are_not_compared():
    dsu = KeyedDSU()
    assert dsu.union(np.int64(60400), (0, 33245)) is True
    assert list(round_trip(dsu)) == [60400, (0, 33245)]


def test_only_keys_of_equal_hash_are_compared():
    """Among this many, about ten pairs share the 32 bits that a slot holds, whatever the seed."""
    keys = [Key(None, hashed, pytest.fail) for hashed in range(300_000)]
    assert len(KeyedDSU(keys)) == len(keys)


@pytest.mark.parametrize("stride", [1, 832_040, 1_346_269, 2**20, 2**32, 2**44, 10**9, 2**61 - 2])
def test_no_stride_of_integers_piles_up(stride):
    assert KeyedDSU(range(0, 20_000 * stride, stride))._check() < 500


def test_keys_survive_many_admissions_that_fail():
    dsu = KeyedDSU()
    for key in range(300):
        with pytest.raises(TypeError):
            dsu.union_many([*range(-key - 1, 0), []], range(key + 2))
        dsu.add(key)
        assert [other for other in range(-key - 1, key + 3) if other in dsu] == list(range(key + 1))


def test_a_cycle_through_a_key_is_collected():
    dsu = KeyedDSU()
    dsu.add((dsu, watched := Key(0)))
    watched = weakref.ref(watched)
    del dsu
    gc.collect()
    assert watched() is None


def test_no_reference_is_leaked_or_lost():
    def use(key):
        dsu.add(key), dsu.union(key, key), dsu.union_many([key] * 100, [stored] * 100), key in dsu
        dsu.find(key), dsu.find_many([key]), dsu.connected(key, key), dsu.size(key), dsu.members(key)
        dsu.labels(), dsu.groups(), dsu.copy()
        with suppress(TypeError):
            KeyedDSU().union_many([key, []], [key, key])

    def counts():
        return [sys.getrefcount(key) for key in keys]

    keys = stored, equal, absent = Key(0), Key(0), Key(1)
    before = counts()
    dsu = KeyedDSU([stored, equal])
    use(stored), use(equal)
    with suppress(KeyError):
        dsu.find_many([equal, absent])
    assert absent not in dsu and counts() == [before[0] + 1, *before[1:]]
    dsu = None
    assert counts() == before
