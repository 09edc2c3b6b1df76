"""The key table, through KeyedDSU. Keys behave as in a dict, and their methods may do anything."""

import gc
import math
import os
import random
import signal
import sys
import threading
import weakref
from contextlib import suppress

import pytest
from structures import round_trip

from herring import KeyedDSU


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
    keys = [1, 1.0, True, -1, -2, (1, 2), math.nan, None, *range(0, 2**70, 2**61 - 1), "1"]
    dsu = KeyedDSU(keys)
    assert list(dsu) == list(dict.fromkeys(keys))
    assert dsu.find(1.0) == 1 and math.nan in dsu and float("nan") not in dsu


def test_a_numpy_integer_and_a_tuple_are_not_compared():
    np, dsu = pytest.importorskip("numpy"), KeyedDSU()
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


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("call", ["add", "union", "union_many"])
def test_keys_that_a_comparison_admits_count_as_admitted_first(call, seed):
    rng, dsu, admitted = random.Random(seed), KeyedDSU(), {}

    def draw(hook=None):
        name = rng.randrange(60)
        return Key(name, name % 3, hook)

    def meddle():
        if armed and rng.random() < 0.3:
            armed.clear()
            admitted[dsu.add(draw()).name] = None
            armed.append(True)

    armed = [True]
    for _ in range(12):
        us, vs = ([draw(meddle) for _ in range(5 if call == "union_many" else 1)] for _ in range(2))
        arguments = {"add": us, "union": us + vs, "union_many": [us, vs]}[call]
        getattr(dsu, call)(*arguments)
        pairs = list(zip(us, us if call == "add" else vs, strict=True))
        admitted.update((key.name, None) for pair in pairs for key in pair)
        assert [key.name for key in dsu] == list(admitted)
        assert all(dsu.connected(u, v) for u, v in pairs)
        dsu._check()


@pytest.mark.parametrize(
    "meddle", ["dsu.__init__('ab')", "dsu.rollback(0)", "dsu.union(object(), 'a')", "dsu.add(object())"]
)
def test_a_key_that_edits_at_every_comparison_leaves_the_structure_sound(meddle):
    def key(name):
        return Key(name, hook=lambda: exec(meddle, {"dsu": dsu}))

    dsu = KeyedDSU([key(0), "a"])
    assert key(1) not in dsu
    dsu.union(key(2), key(0))
    dsu.union_many([key(3), "a"], [key(4), key(2)])
    dsu._check()
    assert sum(map(len, dsu.groups())) == len(dsu) == len(list(dsu))
    assert "__init__" in meddle or [each.name for each in dsu if isinstance(each, Key)] == [0, 2, 3, 4]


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


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("method", ["__hash__", "__eq__"])
@pytest.mark.parametrize("call", ["dsu.add(key)", "dsu.union(key, 2)", "dsu.union_many([2], [key])"])
def test_a_child_forked_while_a_thread_is_inside_a_key_can_use_the_structure(call, method):
    inside, forked = threading.Event(), threading.Event()

    def wait(*_):
        inside.set()
        return forked.wait()

    slow = type("Slow", (), {"__hash__": lambda _: 1, method: wait})
    dsu = KeyedDSU([1])
    thread = threading.Thread(target=exec, args=(call, {"dsu": dsu, "key": slow()}))
    thread.start()
    inside.wait()
    if (child := os.fork()) == 0:
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            dsu.union("a", "b")
            os._exit(0 if dsu.copy().groups() == [[1], ["a", "b"]] else 1)
        finally:
            os._exit(2)
    forked.set()
    thread.join()
    assert os.waitpid(child, 0)[1] == 0
