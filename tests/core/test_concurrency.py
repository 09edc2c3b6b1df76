"""Threads that share a structure, and signals in the middle of a call."""

import itertools
import sysconfig
from contextlib import suppress

import pytest
from commands import run
from concurrency import ROUNDS, ctrl_c_at, in_threads, signalled

from herring import ImplicitTreap, IntTreap, KeyedDSU, PersistentDSU, SqrtParentArray
from herring.problems._generating import generate
from herring.problems.fallacy._loop import solve


@pytest.mark.skipif(not sysconfig.get_config_var("Py_GIL_DISABLED"), reason="needs a free-threaded Python")
def test_importing_leaves_the_gil_off():
    modules = ", ".join(f"herring.problems.{name}._loop" for name in ("fallacy", "osama", "ziftawi"))
    program = f"from herring import *; import sys, {modules}; print(sys._is_gil_enabled(), end='')"
    assert run("python", "-c", program) == (0, "False", "")


def test_threads_share_a_tree():
    tree = SqrtParentArray(range(-1, 499))

    def step(rng):
        start, stop = sorted(rng.sample(range(101, 500), 2))
        tree.hoist(start, stop) if rng.random() < 0.5 else tree.shift(start, stop, 1)
        tree[start] = start - 1
        assert tree.lca(tree.append(99), 60) == tree.depth(60) == 60

    in_threads(step)
    assert len(tree._check()) == 500 + 4 * ROUNDS


def test_threads_share_the_union_finds():
    dsu, keyed = PersistentDSU(1, values=[0]), KeyedDSU()

    def step(rng):
        assert dsu.union(0, element := dsu.add(rng.randrange(500))) and dsu.size(element, at=0) == 1
        keyed.union(key := str(rng.randrange(ROUNDS)), "hub")
        assert keyed.connected(key, "hub") and keyed.find(key, at=0) == key
        with suppress(ValueError):
            keyed.union(object(), key, time=-1)

    in_threads(step)
    assert (dsu.size(0), dsu.time, dsu.distinct(0)) == (4 * ROUNDS + 1, 4 * ROUNDS, 500)
    assert len(set(keyed)) == len(keyed) == keyed.size("hub") <= ROUNDS + 1


@pytest.mark.parametrize(
    "call", ["ImplicitTreap(endless)", "SqrtParentArray(endless)", "KeyedDSU(endless)", "solve(hostile)"]
)
def test_signal_handlers_run_during_a_long_call(call):
    scope = {**globals(), "solve": solve, "endless": itertools.repeat(0, 10**6)}
    scope["ImplicitTreap"] = ImplicitTreap
    scope["hostile"] = generate("fallacy", "broom-scattered", 50_000) if "solve" in call else None
    code = compile(call, "call", "eval")
    with pytest.raises(KeyboardInterrupt), ctrl_c_at(5):
        eval(code, scope)


def test_only_a_call_that_looks_for_signals_is_signalled():
    """The tests of Ctrl-C rest on this."""
    dsu, looks = PersistentDSU(50_000), []
    with signalled(lambda: looks.append(None)):
        for element in range(100):
            dsu.union(0, element)
    assert not looks
    with signalled(lambda: looks.append(None)):
        dsu.union_many(range(49_999), range(1, 50_000))
    assert len(looks) > 5


@pytest.mark.parametrize("kind", [ImplicitTreap, IntTreap])
def test_threads_remove_their_own_values_from_a_treap(kind):
    treap, values = kind(range(-20, 0)), itertools.count()

    def step(rng):
        treap.insert(rng.randrange(20), value := next(values))
        treap.remove(value)

    in_threads(step)
    assert list(treap) == list(range(-20, 0))
