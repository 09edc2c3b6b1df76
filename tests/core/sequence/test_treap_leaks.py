"""Nodes and handles go when their elements do."""

import gc
import sys
import tracemalloc

import pytest
from allocation import check_every_failure

from herring import ImplicitTreap, IntTreap

CALLS = [
    "pass",
    "seq.__init__(range(30))",
    "seq.clear()",
    "seq.insert(9, 7)",
    "seq.pop(9), seq.pop(9), seq.pop(9), seq.pop(9)",
    "seq[3:5] = [1]",
    "seq[3:38] = range(9)",
    "del seq[::2]",
    "del seq[::-1]",
    "seq *= 0",
    "seq *= 3",
    "seq.reverse(2, 37)",
    "seq.move(2, 9, 11)",
    "seq.cut(2, 17)",
    "seq.splice(6, seq.split(21))",
    "seq.sort(reverse=True)",
]
pytestmark = [
    pytest.mark.usefixtures("tiny_blocks"),
    pytest.mark.parametrize("kind", [ImplicitTreap, IntTreap]),
    pytest.mark.parametrize("call", CALLS),
]


def with_handles(kind):
    seq = kind(range(40))
    for index in range(0, 40, 3):
        seq.handle(index)
    return seq


def as_function(call):
    exec(f"def function(seq): {call}", scope := {})
    return scope["function"]


def bytes_kept_by(work, times):
    """For each run of it, in the better of two series, since the interpreter fills caches once."""
    tracemalloc.start()
    try:
        traced = []
        for _ in range(3):
            for _ in range(times):
                work()
            gc.collect(1)
            traced.append(tracemalloc.get_traced_memory()[0])
        return min(traced[1] - traced[0], traced[2] - traced[1]) / times
    finally:
        tracemalloc.stop()


def test_no_memory_is_kept(kind, call):
    function = as_function(call)
    assert bytes_kept_by(lambda: function(with_handles(kind)), 50) < 8  # the least that can leak


def test_no_memory_is_kept_when_it_runs_out(kind, call):
    function = as_function(call)

    def sweep():
        check_every_failure(lambda: with_handles(kind), function, lambda seq: None)

    assert bytes_kept_by(sweep, 4) < 64  # a node alone takes as much


def test_only_a_live_handle_is_held(kind, call):
    seq = with_handles(kind)
    handles = [seq.handle(index) for index in range(0, 40, 3)]
    before = list(map(sys.getrefcount, handles))
    as_function(call)(seq)
    dead = [not handle.alive for handle in handles]
    assert list(map(sys.getrefcount, handles)) == [old - lost for old, lost in zip(before, dead, strict=True)]
    del seq
    assert list(map(sys.getrefcount, handles)) == [old - 1 for old in before]
