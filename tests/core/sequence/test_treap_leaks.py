"""Nodes and handles go when their elements do."""

import sys

import pytest
from allocation import check_every_failure, leaked_bytes
from structures import TREAP_MAKERS

CALLS = [
    "pass",
    "seq._restore(seq._payload())",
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
    "seq.cursor(3).index = 9",
    "cursors = [*map(seq.cursor, range(9))]; del seq[2:7]",
]
pytestmark = [
    pytest.mark.usefixtures("tiny_blocks"),
    pytest.mark.parametrize("kind", TREAP_MAKERS),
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


def test_no_memory_is_kept(kind, call):
    function = as_function(call)
    assert leaked_bytes(lambda: [function(with_handles(kind)) for _ in range(20)]) < 20 * 8


def test_no_memory_is_kept_when_it_runs_out(kind, call):
    function = as_function(call)
    leaked = leaked_bytes(lambda: check_every_failure(lambda: with_handles(kind), function, lambda seq: None))
    assert leaked < 64  # keeping the tally takes 32 bytes, and the least that could leak as many again


def test_only_a_live_handle_is_held(kind, call):
    seq = with_handles(kind)
    handles = [seq.handle(index) for index in range(0, 40, 3)]
    before = list(map(sys.getrefcount, handles))
    as_function(call)(seq)
    dead = [not handle.alive for handle in handles]
    assert list(map(sys.getrefcount, handles)) == [old - lost for old, lost in zip(before, dead, strict=True)]
    del seq
    assert list(map(sys.getrefcount, handles)) == [old - 1 for old in before]
